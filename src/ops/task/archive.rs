//! Taking tasks off the board.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Entity, Result, TaskRef},
    ops::{Command, Outcome, Writer},
    store::TaskRow,
};

/// Archives a task, or brings it back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ArchiveTask {
    pub task: TaskRef,
    pub archived: bool,
}

impl Command for ArchiveTask {
    type Reply = Outcome;

    fn run(self, writer: &mut Writer) -> Result<Outcome> {
        let task = writer.task(self.task)?;
        let archived_at = self.archived.then(|| task.archived_at.unwrap_or(writer.now));
        writer.save_task(&task, TaskRow { archived_at, ..task.clone() }, None)?;
        Ok(Outcome::new(if self.archived { "archive" } else { "unarchive" }, Entity::Task, task.id, task.key))
    }
}

/// Its subtasks stay, and move up to its parent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeleteTask {
    pub task: TaskRef,
}

impl Command for DeleteTask {
    type Reply = Outcome;

    fn run(self, writer: &mut Writer) -> Result<Outcome> {
        let task = writer.task(self.task)?;
        writer.save_task(&task, TaskRow { live: false, ..task.clone() }, None)?;
        for subtask in writer.store.subtasks_of(task.key)? {
            writer.save_task(&subtask, TaskRow { parent: task.parent, ..subtask.clone() }, None)?;
        }
        Ok(Outcome::new("delete", Entity::Task, task.id, task.key))
    }
}
