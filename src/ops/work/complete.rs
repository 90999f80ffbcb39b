//! Closing a task whose branch may be merged.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Result, Status, Task, TaskRef},
    ops::{
        Command, Writer,
        comment::AddComment,
        delivery::{Accept, Seen},
    },
};

/// Closes a task under the closing rule. A person's closing of one in To test is its acceptance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Complete {
    pub task: TaskRef,
    #[serde(default)]
    pub note: String,
    /// Makes it a conflict if a task in To test has changed since.
    pub seen: Option<Seen>,
}

impl Command for Complete {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let Self { task, note, seen } = self;
        let before = writer.task(task)?;
        if seen.is_some() || (before.status == Status::Review && writer.caller.is_person()) {
            return Accept { task, note, seen }.run(writer);
        }
        writer.put_in(before.key, Status::Done)?;
        if !note.trim().is_empty() {
            AddComment { task, body: note, role: None }.run(writer)?;
        }
        writer.reply_task(before.key)
    }
}

/// Finds out whether the caller may merge a task's branch and then close it. It changes nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckMerge(pub Complete);

impl Command for CheckMerge {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let task = writer.task(self.0.task)?;
        writer.check_no_other_run(task.key)?;
        // A person who closed it without merging has decided that too.
        if task.status == Status::Done && task.reviewed {
            writer.caller.require_person("merging a task that has been in To test")?;
        }
        writer.rehearse(|writer| self.0.run(writer))
    }
}
