//! Claiming a task for an agent that a person starts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Assignment, NewBranch};
use crate::{
    model::{Error, EventAction, Result, Status, TaskRef},
    ops::{Command, Writer, core::Subject},
};

/// Claims a task for an agent that is yet to be started. The claim does not expire.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    pub task: TaskRef,
    pub branches: Vec<NewBranch>,
    /// Only finds out whether the task can be claimed.
    #[serde(default)]
    pub dry_run: bool,
}

impl Command for Launch {
    type Reply = Assignment;

    fn run(self, writer: &mut Writer) -> Result<Assignment> {
        if self.dry_run { writer.rehearse(|writer| self.claim(writer)) } else { self.claim(writer) }
    }
}

impl Launch {
    fn claim(self, writer: &mut Writer) -> Result<Assignment> {
        let before = writer.task(self.task)?;
        let number = before.key;
        writer.check_no_other_run(number)?;
        if !before.standing().is_open() {
            let hint = "move it back to To do first, and unarchive it if need be";
            return Err(Error::refused(format!("{number} is finished"), hint));
        }
        if let Some(wait) = writer.stored_waits(&before)?.first().filter(|_| !writer.caller.is_person()) {
            let hint = "take a ready task; see `backlog status`";
            return Err(writer.caller.refusal(format!("{number} is not ready: it {wait}"), hint));
        }
        let mut after = writer.in_status(before.clone(), Status::Doing)?;
        if after.holder_run.is_none() {
            after.holder_run = Some(format!("launch-{}", writer.new_id()));
        }
        let is_new_claim = before.holder_run != after.holder_run;
        let task = writer.save_task(&before, after, None)?;
        if is_new_claim {
            writer.announce(Subject::task(&task), EventAction::Started, format!("Launched {number}"))?;
        }
        self.branches.into_iter().try_for_each(|branch| writer.add_branch(number, branch))?;
        writer.settle()?;
        writer.assignment(writer.task(number)?)
    }
}
