//! The work log from which an agent resumes when it has lost its context.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Checkpoint, Entity, EventAction, Result, TaskNumber, TaskRef, import::ProgressRecord, limits},
    ops::{Command, Query, Reader, Writer, core::Subject, task::Page},
    store::{Key, ProgressRow, TaskRow},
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

impl ProgressRecord {
    pub(in crate::ops) fn check(&self) -> Result<()> {
        limits::body("next step", &self.next)?;
        limits::text("progress note", &self.body)
    }
}

impl Writer<'_> {
    pub(in crate::ops) fn add_progress(
        &mut self,
        task: &TaskRow,
        progress: ProgressRecord,
    ) -> Result<ProgressRow> {
        progress.check()?;
        let row = ProgressRow {
            key: Key::NEW,
            id: self.new_id(),
            live: true,
            task: task.key,
            actor: self.caller.actor.clone(),
            created_at: self.now,
            next: progress.next,
            body: progress.body,
        };
        let row = self.create_under(Some(task.key), row)?;
        let subject = Subject::on_task(task, Entity::Progress, row.id);
        self.announce(subject, EventAction::Created, format!("Saved progress on {}", task.key))?;
        self.note_activity(task.key)?;
        Ok(row)
    }
}

impl Command for SaveProgress {
    type Reply = Checkpoint;

    fn run(self, writer: &mut Writer) -> Result<Checkpoint> {
        let task = writer.task(self.task)?;
        writer.add_progress(&task, ProgressRecord { next: self.next, body: self.body }).map(Checkpoint::from)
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
