//! What Claude Code tells a hook of its conversation.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::PathBuf,
};

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct HookInput {
    pub(super) session_id: Option<String>,
    pub(super) cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    last_assistant_message: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "isMeta", default)]
    is_meta: bool,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    content: crate::agents::stream::Content,
}

impl HookInput {
    /// What one side has said, without tool calls and their results. None if there is no transcript.
    fn said_by(&self, role: &'static str) -> Option<impl Iterator<Item = String>> {
        let path = self.transcript_path.as_ref().filter(|path| path.is_file())?;
        let entries = BufReader::new(File::open(path).ok()?).lines().map_while(Result::ok);
        let own = entries
            .filter_map(|line| serde_json::from_str::<Entry>(&line).ok())
            .filter(move |entry| entry.message.role == role && !entry.is_meta);
        Some(own.map(|entry| entry.message.content.text()).filter(|text| !text.is_empty()))
    }

    /// Whether the user opened the conversation by naming this file. None if there is no telling.
    pub(super) fn opens_with(&self, file: &str) -> Option<bool> {
        Some(self.said_by("user")?.next()?.contains(file))
    }

    pub(super) fn last_message(&self) -> Option<String> {
        self.last_assistant_message.clone().or_else(|| self.said_by("assistant")?.last())
    }
}
