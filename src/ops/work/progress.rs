//! The work log from which an agent resumes when it has lost its context.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Checkpoint, Entity, EventAction, Result, TaskNumber, TaskRef, limits},
    ops::{Command, Query, Reader, Writer, core::Subject, task::Page},
    store::{Key, ProgressRow},
};

impl From<ProgressRow> for Checkpoint {
    fn from(ProgressRow { id, task, next, body, actor, created_at, .. }: ProgressRow) -> Self {
        Self { id, task, next, body, actor, created_at }
    }
}

/// Adds to the log. No earlier entry is changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SaveProgress {
    pub task: TaskRef,
    pub next: String,
    #[serde(default)]
    pub body: String,
}

impl Command for SaveProgress {
    type Reply = Checkpoint;

    fn run(self, writer: &mut Writer) -> Result<Checkpoint> {
        limits::body("next step", &self.next)?;
        limits::text("progress note", &self.body)?;
        let task = writer.task(self.task)?;
        let row = ProgressRow {
            key: Key::NEW,
            id: writer.new_id(),
            live: true,
            task: task.key,
            actor: writer.caller.actor.clone(),
            created_at: writer.now,
            next: self.next,
            body: self.body,
        };
        let row = writer.create(row)?;
        let subject = Subject::on_task(&task, Entity::Progress, row.id);
        writer.announce(subject, EventAction::Created, format!("Saved progress on {}", task.key))?;
        writer.note_activity(task.key)?;
        Ok(row.into())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowProgress {
    pub task: TaskRef,
    /// All of it, if there is none.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkLog {
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub page: Page,
    /// Newest first. The first is the checkpoint.
    pub progress: Vec<Checkpoint>,
}

impl Query for ShowProgress {
    type Reply = WorkLog;

    fn run(self, reader: &Reader) -> Result<WorkLog> {
        let task = reader.task(self.task)?.key;
        let (rows, total) = reader.store.progress_of(task, self.limit.unwrap_or(usize::MAX))?;
        let page = Page { count: rows.len(), total };
        Ok(WorkLog { task, page, progress: rows.into_iter().map(Checkpoint::from).collect() })
    }
}
