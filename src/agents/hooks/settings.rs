//! Registering the hooks in one checkout's own Claude Code settings, beside whatever else is there.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    agents::{own_command, repo::Worktree, shell_words},
    model::{Error, Result},
    workspace::{Existing, read_text, write_json},
};

const FILE: &str = ".claude/settings.local.json";
const EVENTS: [(&str, &str); 2] = [("Stop", "stop"), ("SessionStart", "session-start")];

#[derive(Default, Serialize, Deserialize)]
struct Settings {
    #[serde(flatten)]
    others: Map<String, Value>,
    #[serde(default, skip_serializing_if = "std::collections::BTreeMap::is_empty")]
    hooks: std::collections::BTreeMap<String, Vec<Value>>,
}

fn group(command: String) -> Value {
    serde_json::json!({ "hooks": [{ "type": "command", "command": command, "timeout": 30 }] })
}

/// The file's path, and its settings without our hooks.
fn load(worktree: &Worktree) -> Result<(PathBuf, Settings)> {
    let path = worktree.path.join(FILE);
    // Through a link, the hooks would reach other checkouts too.
    if worktree.is_tracked(FILE)? || path.is_symlink() || worktree.path.join(".claude").is_symlink() {
        return Err(Error::refused(
            format!("{FILE} is tracked by git, or is a link"),
            "add the hooks to it yourself",
        ));
    }
    let text = if path.exists() { read_text(&path)? } else { "{}".to_owned() };
    let mut settings: Settings = serde_json::from_str(&text)
        .map_err(|cause| Error::invalid(format!("{FILE}: {cause}"), "correct the file"))?;
    for (event, name) in EVENTS {
        let is_ours = |entry: &Value| {
            let command = entry["hooks"][0]["command"].as_str().unwrap_or_default();
            command.ends_with(&format!(" hook {name}")) && *entry == group(command.to_owned())
        };
        settings.hooks.entry(event.to_owned()).or_default().retain(|entry| !is_ours(entry));
    }
    settings.hooks.retain(|_, entries| !entries.is_empty());
    Ok((path, settings))
}

pub(in crate::agents) fn install(worktree: &Worktree) -> Result<()> {
    let (path, mut settings) = load(worktree)?;
    let program = shell_words([own_command()?.as_str()]);
    for (event, name) in EVENTS {
        settings.hooks.entry(event.to_owned()).or_default().push(group(format!("{program} hook {name}")));
    }
    worktree.ignore(FILE)?;
    write_json(&path, Existing::Replace, &settings)
}

pub(in crate::agents) fn uninstall(worktree: &Worktree) -> Result<()> {
    let (path, settings) = load(worktree)?;
    if settings.others.is_empty() && settings.hooks.is_empty() {
        // The folder goes only if nothing else is in it.
        std::fs::remove_file(&path).and_then(|()| std::fs::remove_dir(worktree.path.join(".claude"))).ok();
        return Ok(());
    }
    write_json(&path, Existing::Replace, &settings)
}
