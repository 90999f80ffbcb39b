//! What a checkout was prepared for. It is kept in that checkout's own git folder, so it is never
//! committed, and no other worktree sees it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Existing, Location, checkout_holding, write_json};
use crate::model::{Id, Result, TaskNumber};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Work,
    Review,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub database: Location,
    pub task: TaskNumber,
    pub task_id: Id,
    pub phase: Phase,
    /// The branch of a person's own checkout, which they may leave at any time. None in a worktree that we made.
    pub borrowed_on: Option<String>,
    /// The `BACKLOG_RUN` of the agent that it is for.
    pub claim: String,
    pub prompt_file: String,
    /// The prompt as we wrote it, to tell whether it has been edited.
    pub prompt: String,
    /// The conversation that the stop hook holds, once that is known.
    pub session: Option<String>,
    /// How often the stop hook may still send that conversation back.
    pub iterations_left: u32,
}

impl Briefing {
    pub const FILE: &str = "backlog-briefing.json";

    /// One that cannot be read counts as none: it holds nothing that a new launch does not make again.
    pub fn load(git_dir: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(git_dir.join(Self::FILE)).ok()?).ok()
    }

    /// The same, unless a person has since taken their checkout to another branch.
    pub fn in_force(git_dir: &Path) -> Option<Self> {
        Self::load(git_dir).filter(|own| {
            own.borrowed_on.is_none() || own.borrowed_on == super::repository::branch_at(git_dir)
        })
    }

    pub fn here() -> Option<Self> {
        Self::in_force(&checkout_holding(&std::env::current_dir().ok()?)?.1)
    }

    pub fn save(&self, git_dir: &Path) -> Result<()> {
        write_json(&git_dir.join(Self::FILE), Existing::Replace, self)
    }

    pub(super) fn claim_on(self, database: &Location) -> Option<String> {
        (self.database == *database).then_some(self.claim)
    }
}
