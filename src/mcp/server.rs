//! The protocol. Only this file and `stdio` know the SDK.

use std::sync::{Arc, Mutex, PoisonError};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
    },
    service::RequestContext,
};
use serde::Serialize;

use super::{
    stdio::Stdio,
    tool::{Board, Tool},
};
use crate::{
    model::{Actor, Error, ErrorCode, Result},
    workspace::Workspace,
};

const INSTRUCTIONS: &str = "A kanban board shared with people. Take work with task_next (claim: true), read it with context, \
    and check its criteria with receipt_add. End with task_submit, or with task_handoff if only a person can go on.";

struct Server {
    tools: Vec<Tool>,
    board: Mutex<Board>,
    /// The actor that was named at the start. Without one, it is the client.
    named_actor: Option<Actor>,
}

/// Serves until standard input ends.
pub fn serve(workspace: Workspace) -> Result<()> {
    let server = Server {
        tools: super::tools(),
        named_actor: workspace.named_actor()?,
        board: Mutex::new(Board::new(workspace)?),
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|cause| Error::io("start the server", &cause))?;
    // Served directly, so that a script may call a tool without a handshake first.
    let ended = runtime
        .block_on(async { rmcp::service::serve_directly(server, Stdio::open(), None).waiting().await });
    ended.map(drop).map_err(|cause| {
        Error::new(ErrorCode::Failed, format!("the server stopped: {cause}"), "start it again")
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("backlog", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: &Tool| {
            // No write is destructive: undo takes any of them back.
            let hints = if tool.writes {
                ToolAnnotations::new().destructive(false)
            } else {
                ToolAnnotations::new().read_only(true)
            };
            rmcp::model::Tool::new(tool.name, tool.description, Arc::new(tool.schema()))
                .with_annotations(hints.open_world(false))
        };
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        #[derive(Serialize)]
        struct Failure {
            error: Error,
        }
        let tool = self.tools.iter().find(|tool| tool.name == request.name);
        let tool = tool
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None))?;
        let mut board = self.board.lock().unwrap_or_else(PoisonError::into_inner);
        let client = || context.client_info().and_then(|client| format!("ai:{}", client.name).parse().ok());
        board.act_as(self.named_actor.clone().or_else(client).unwrap_or_else(|| Actor::ai("mcp")));
        let outcome = tool.call(&mut board, request.arguments.unwrap_or_default());
        board.start_pushes();
        let is_error = outcome.is_err();
        let json = outcome
            .or_else(|error| super::tool::reply(&Failure { error }))
            .map_err(|error| ErrorData::internal_error(error.message, None))?;
        // Some clients show the model only the text, and others only the structure.
        let structure = serde_json::from_str(&json).ok();
        let content = vec![ContentBlock::text(json)];
        let mut result =
            if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
        result.structured_content = structure;
        Ok(result.into())
    }
}
