//! What each tool must be told in order to start the MCP server.

use serde::Serialize;
use serde_json::json;

use crate::{
    agents::own_command,
    model::{Result, keywords},
};

keywords! {
    McpClient, "tool" {
        Claude = "claude" | "claude-code",
        Codex = "codex",
        Cursor = "cursor",
        Opencode = "opencode",
        Gemini = "gemini" | "gemini-cli",
    }
}

#[derive(Serialize)]
pub struct Registration {
    /// Where it goes.
    pub file: &'static str,
    pub text: String,
}

/// `options` are passed on to the server, as `--db PATH` would be.
pub fn registration(client: McpClient, options: Vec<String>) -> Result<Registration> {
    let (program, arguments) =
        (own_command()?, [vec!["mcp".to_owned(), "serve".to_owned()], options].concat());
    let usual =
        || format!("{:#}", json!({ "mcpServers": { "backlog": { "command": program, "args": arguments } } }));
    let (file, text) = match client {
        McpClient::Claude => (".mcp.json", usual()),
        McpClient::Cursor => (".cursor/mcp.json", usual()),
        McpClient::Gemini => (".gemini/settings.json", usual()),
        McpClient::Opencode => {
            let command = [vec![program], arguments].concat();
            (
                "opencode.json",
                format!("{:#}", json!({ "mcp": { "backlog": { "type": "local", "command": command } } })),
            )
        }
        McpClient::Codex => {
            // Codex passes on no variable that is not listed, and the server would then write to another board, or outside its run.
            let passed = crate::agents::presets::TIES.into_iter().chain(["BACKLOG_SSH", "SSH_AUTH_SOCK"]);
            let (command, arguments, passed) = (
                toml_edit::Value::from(program),
                toml_edit::Array::from_iter(arguments),
                toml_edit::Array::from_iter(passed),
            );
            (
                "~/.codex/config.toml",
                format!(
                    "[mcp_servers.backlog]\ncommand = {command}\nargs = {arguments}\nenv_vars = {passed}"
                ),
            )
        }
    };
    Ok(Registration { file, text })
}
