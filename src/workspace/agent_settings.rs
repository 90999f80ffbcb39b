//! The user's settings for agents, worktrees and the runner.

use std::{num::NonZeroUsize, path::PathBuf};

use serde::Deserialize;

use super::{Words, config::unless_unset};
use crate::model::{SkillName, TimeSpan, keywords};

keywords! {
    #[derive(Default)]
    Preset, "agent" {
        #[default]
        Claude = "claude" | "claude-code",
        Codex = "codex",
        Opencode = "opencode",
        Cursor = "cursor",
    }
}

/// A list of arguments, or one line for `sh`.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a command: a string, or a list of strings")]
pub enum CommandLine {
    Shell(String),
    Arguments(Vec<String>),
}

impl CommandLine {
    pub fn arguments(&self) -> Vec<String> {
        match self {
            Self::Shell(line) => vec!["/bin/sh".to_owned(), "-c".to_owned(), line.clone()],
            Self::Arguments(arguments) => arguments.clone(),
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    #[serde(deserialize_with = "unless_unset")]
    pub preset: Option<Preset>,
    /// Instead of a preset.
    pub command: Option<Vec<String>>,
    /// More arguments for the preset, such as a model.
    pub args: Vec<String>,
    /// The starts of further commands that Claude Code and Cursor may run, such as `cargo test`.
    pub allow: Words,
    /// How often the stop hook sends an agent back.
    pub iterations: Option<u32>,
    /// The folder that holds the worktrees.
    pub worktrees: Option<PathBuf>,
}

/// A limit of 0 is no limit.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunnerSettings {
    pub jobs: Option<NonZeroUsize>,
    #[serde(deserialize_with = "unless_unset")]
    pub skill: Option<SkillName>,
    #[serde(deserialize_with = "unless_unset")]
    pub time_limit: Option<TimeSpan>,
    pub cost_limit: Option<f64>,
    pub total_cost_limit: Option<f64>,
    pub review_limit: Option<u32>,
    /// How long a pause at a usage limit or a logout lasts.
    #[serde(deserialize_with = "unless_unset")]
    pub retry_after: Option<TimeSpan>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    /// The repository on this machine, if it is not where the board says.
    pub repo: Option<PathBuf>,
    pub base: Option<String>,
    pub remote: Option<String>,
    /// Ignored files to copy into a new worktree, as git pathspecs.
    pub copy: Words,
    pub setup: Option<CommandLine>,
}
