//! Turning what an agent prints into a log that a person can read, and into turns, cost and trouble.
//! The four presets print JSON lines, each of their own kinds; any other line is kept as it is.

mod events;

use std::collections::VecDeque;

use serde_json::Value;

pub(super) use events::Content;
use events::{Block, Closing, Event, Item, Message};

use crate::{
    model::{Id, text},
    ops::runs::{LOG_BYTES, RunNews},
};

/// What an agent says when it cannot work on any task.
const TROUBLES: [(&str, &[&str]); 3] = [
    (
        "a usage limit",
        &[
            "usage limit",
            "hit your limit",
            "session limit",
            "weekly limit",
            "hour limit",
            "rate limit",
            "rate_limit",
            "quota",
            "credit balance",
            "too many requests",
            "(429)",
            "error: 429",
        ],
    ),
    (
        "not logged in",
        &[
            "not logged in",
            "logged out",
            "/login",
            "log in again",
            "sign in again",
            "api key",
            "x-api-key",
            "unauthorized",
            "authenticat",
            "(401)",
            "error: 401",
        ],
    ),
    (
        "the model is out of reach",
        &[
            "overloaded",
            "api error: 5",
            "unexpected status 5",
            "high demand",
            "unable to connect",
            "connection error",
            "connection refused",
            "stream disconnected",
        ],
    ),
];

#[derive(Default)]
pub(super) struct Transcript {
    /// What has not been sent to the board yet.
    unsent: String,
    action: Option<String>,
    turns: Option<u32>,
    pub cost_usd: Option<f64>,
    /// What the agent itself last reported as an error, unless it has gone on since.
    pub failure: Option<String>,
    /// The first command that it was not allowed to run.
    pub denied: Option<String>,
    /// Why what the agent left could not be committed.
    pub uncommitted: Option<String>,
    last_plain_lines: VecDeque<String>,
}

/// The argument that says most about a tool call.
fn gist(input: &Value) -> String {
    let telling = ["command", "file_path", "filePath", "path", "pattern", "url", "skill", "description"];
    let found = telling.iter().find_map(|key| input.get(key)?.as_str());
    text::start(&text::squeezed(found.unwrap_or_default()), 300)
}

impl Transcript {
    pub fn say(&mut self, words: &str) {
        self.unsent.extend([text::start(words.trim_end(), 4_000).as_str(), "\n"]);
        // Only the end would be kept anyway.
        if self.unsent.len() > 2 * LOG_BYTES {
            self.unsent.drain(..self.unsent.floor_char_boundary(LOG_BYTES));
        }
    }

    /// A remark of the runner's own.
    pub fn note(&mut self, words: &str) {
        self.say(&format!("· {words}"));
        self.action = Some(words.to_owned());
    }

    fn tell(&mut self, words: &str) {
        if let Some(first) = words.lines().find(|line| !line.trim().is_empty()) {
            self.action = Some(text::start(first.trim(), 200));
            self.say(words);
        }
    }

    fn act(&mut self, tool: &str, gist: &str) {
        let is_shell = ["bash", "shell"].iter().any(|name| tool.eq_ignore_ascii_case(name));
        let line = if is_shell { format!("$ {gist}") } else { format!("{tool} {gist}") };
        self.say(&format!("→ {line}"));
        (self.action, self.failure) = (Some(line), None);
    }

    fn complain(&mut self, words: &str) {
        self.say(&format!("✗ {}", text::start(&text::squeezed(words), 400)));
    }

    fn fail(&mut self, words: String) {
        if self.failure.as_ref() != Some(&words) {
            self.complain(&words);
        }
        self.failure = Some(text::start(&text::squeezed(&words), 300));
    }

    fn count_turn(&mut self) {
        (self.turns, self.failure) = (Some(self.turns.unwrap_or(0).saturating_add(1)), None);
    }

    pub fn take_line(&mut self, line: &str) {
        match serde_json::from_str(line) {
            Ok(event) => self.take_event(event),
            Err(_) => {
                // Of a line that was drawn over and over, as a progress bar is, the last drawing counts.
                let shown = line.trim_end().rsplit('\r').next().unwrap_or_default();
                let shown = text::start(&anstream::adapter::strip_str(shown).to_string(), 1_000);
                self.tell(&shown);
                self.last_plain_lines.extend((!shown.trim().is_empty()).then_some(shown));
                self.last_plain_lines.drain(..self.last_plain_lines.len().saturating_sub(3));
            }
        }
    }

    fn take_event(&mut self, event: Event) {
        match event {
            Event::Assistant { message: Message { content: Content::Text(text) } } => self.tell(&text),
            Event::Assistant { message: Message { content: Content::Blocks(blocks) } } => {
                blocks.into_iter().for_each(|block| self.take_block(block));
            }
            Event::User { message: Message { content: Content::Blocks(blocks) } } => {
                let results = blocks.into_iter().filter(|block| matches!(block, Block::ToolResult { .. }));
                results.for_each(|block| self.take_block(block));
            }
            Event::Result(closing) => self.close(closing),
            Event::ToolCall { subtype, tool_call } if subtype == "started" => {
                for (kind, call) in tool_call.iter().filter(|(_, call)| call.is_object()) {
                    self.act(kind.trim_end_matches("ToolCall"), &gist(&call["args"]));
                }
            }
            Event::ItemStarted { item: Item::CommandExecution { command, .. } } => {
                // Codex wraps each command in `bash -lc`.
                let inner =
                    shlex::split(&command).filter(|words| words.len() == 3 && words[1].ends_with('c'));
                self.act(
                    "shell",
                    &gist(&serde_json::json!({ "command": inner.map_or(command, |words| words[2].clone()) })),
                );
            }
            Event::ItemCompleted { item } => match item {
                Item::AgentMessage { text } => self.tell(&text),
                Item::CommandExecution { exit_code: Some(code @ 1..), aggregated_output, .. } => {
                    self.complain(&format!(
                        "exit {code}: {}",
                        aggregated_output.trim_end().lines().last().unwrap_or_default()
                    ));
                }
                Item::FileChange { changes } => {
                    changes.iter().for_each(|change| self.act("Edit", &gist(change)))
                }
                Item::McpToolCall { tool } => self.act(&tool, ""),
                Item::CommandExecution { .. } | Item::Other => {}
            },
            Event::TurnCompleted {} => self.count_turn(),
            Event::Error { message, error } => {
                let nested = ["/message", "/data/message", "/name", ""]
                    .iter()
                    .find_map(|place| error.pointer(place)?.as_str());
                self.fail(message.or(nested.map(str::to_owned)).unwrap_or_else(|| error.to_string()));
            }
            Event::Text { part } => self.tell(&part.text),
            Event::ToolUse { part } => {
                self.act(&part.tool, &gist(&part.state.input));
                if !part.state.error.is_empty() {
                    self.complain(&part.state.error);
                }
            }
            Event::StepFinish { part } => {
                self.count_turn();
                self.cost_usd = Some(self.cost_usd.unwrap_or(0.0) + part.cost);
            }
            Event::User { .. } | Event::ToolCall { .. } | Event::ItemStarted { .. } | Event::Chatter {} => {}
        }
    }

    fn take_block(&mut self, block: Block) {
        match block {
            Block::Text { text } => self.tell(&text),
            Block::ToolUse { name, input } => self.act(&name, &gist(&input)),
            Block::ToolResult { is_error: true, content } => {
                self.complain(&content.map(Content::text).unwrap_or_default())
            }
            Block::ToolResult { .. } | Block::Other => {}
        }
    }

    fn close(&mut self, closing: Closing) {
        (self.turns, self.cost_usd) =
            (closing.num_turns.or(self.turns), closing.total_cost_usd.or(self.cost_usd));
        let denied = closing.permission_denials.first();
        self.denied = denied.map(|denial| format!("{} {}", denial.tool_name, gist(&denial.tool_input)));
        if closing.is_error {
            let words = [closing.result, closing.errors.join("; "), closing.subtype];
            self.fail(words.into_iter().find(|words| !words.is_empty()).unwrap_or_default());
        }
    }

    /// Why the agent could not have worked on any task. What a tool printed never counts, since a task may
    /// well be about rate limits; and plain lines count only if `suspects_plain`, and only the last few.
    pub fn trouble(&self, suspects_plain: bool) -> Option<String> {
        let plain = self.last_plain_lines.iter().rev().filter(|_| suspects_plain);
        self.failure.iter().chain(plain).find_map(|words| {
            let lower = words.to_lowercase();
            let (kind, _) =
                TROUBLES.iter().find(|(_, signs)| signs.iter().any(|sign| lower.contains(sign)))?;
            Some(format!("{kind} ({})", text::start(words.trim(), 160)))
        })
    }

    /// Forgets what the setup command printed, which says nothing about the agent.
    pub fn start_afresh(&mut self) {
        (self.failure, self.last_plain_lines) = Default::default();
    }

    pub fn has_news(&self) -> bool {
        !self.unsent.is_empty()
    }

    pub fn news(&mut self, run: Id) -> RunNews {
        let log = std::mem::take(&mut self.unsent);
        RunNews { run, log, action: self.action.clone(), turns: self.turns, cost_usd: self.cost_usd }
    }

    /// Takes back a log that could not be sent.
    pub fn resend(&mut self, log: String) {
        self.unsent.insert_str(0, &log[log.floor_char_boundary(log.len().saturating_sub(LOG_BYTES))..]);
    }
}
