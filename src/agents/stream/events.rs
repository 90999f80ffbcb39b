//! The JSON lines that the four presets print, as far as we read them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(untagged)]
pub(in crate::agents) enum Content {
    Text(String),
    Blocks(Vec<Block>),
}

impl Content {
    /// Without tool calls and their results.
    pub fn text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Blocks(blocks) => {
                let texts = blocks
                    .into_iter()
                    .filter_map(|block| if let Block::Text { text } = block { Some(text) } else { None });
                texts.collect::<Vec<_>>().join("\n")
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(in crate::agents) enum Block {
    Text {
        text: String,
    },
    ToolUse {
        name: String,
        input: Value,
    },
    ToolResult {
        #[serde(default)]
        is_error: bool,
        content: Option<Content>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Message {
    pub content: Content,
}

#[derive(Deserialize)]
pub(super) struct Denial {
    pub tool_name: String,
    pub tool_input: Value,
}

/// Claude Code's and Cursor's last line.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Closing {
    pub subtype: String,
    pub is_error: bool,
    pub result: String,
    pub errors: Vec<String>,
    pub num_turns: Option<u32>,
    pub total_cost_usd: Option<f64>,
    pub permission_denials: Vec<Denial>,
}

/// A step of Codex's.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Item {
    AgentMessage {
        text: String,
    },
    CommandExecution {
        command: String,
        exit_code: Option<i32>,
        #[serde(default)]
        aggregated_output: String,
    },
    FileChange {
        changes: Vec<Value>,
    },
    McpToolCall {
        tool: String,
    },
    #[serde(other)]
    Other,
}

/// A step of OpenCode's.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Part {
    pub text: String,
    pub tool: String,
    pub state: ToolState,
    pub cost: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolState {
    pub input: Value,
    pub error: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Event {
    Assistant {
        message: Message,
    },
    User {
        message: Message,
    },
    Result(Closing),
    ToolCall {
        subtype: String,
        tool_call: BTreeMap<String, Value>,
    },
    #[serde(rename = "item.started")]
    ItemStarted {
        item: Item,
    },
    #[serde(rename = "item.completed")]
    ItemCompleted {
        item: Item,
    },
    #[serde(rename = "turn.completed")]
    TurnCompleted {},
    #[serde(alias = "turn.failed")]
    Error {
        message: Option<String>,
        #[serde(default)]
        error: Value,
    },
    Text {
        part: Part,
    },
    ToolUse {
        part: Part,
    },
    StepFinish {
        part: Part,
    },
    #[serde(
        rename = "system",
        alias = "rate_limit_event",
        alias = "tool_progress",
        alias = "thinking",
        alias = "thread.started",
        alias = "turn.started",
        alias = "item.updated",
        alias = "step_start",
        alias = "reasoning"
    )]
    Chatter {},
}
