//! One task, in full.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ShowTree, Tree};
use crate::{
    model::{
        Attachment, AttachmentOwner, Attention, Branch, Card, Checkpoint, Criterion, Event, Id, Result, Run,
        Task, TaskRef, Version,
    },
    ops::{Query, Reader, core::Detail, work::ShowProgress},
    store::EventFilter,
};

/// The task with its links, plans and comments, archived or not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowTask {
    pub task: TaskRef,
    pub with_plans: bool,
    pub with_comments: bool,
}

impl ShowTask {
    pub fn bare(task: impl Into<TaskRef>) -> Self {
        Self { task: task.into(), with_plans: false, with_comments: false }
    }

    pub fn whole(task: impl Into<TaskRef>) -> Self {
        Self { task: task.into(), with_plans: true, with_comments: true }
    }
}

impl Query for ShowTask {
    type Reply = Task;

    fn run(self, reader: &Reader) -> Result<Task> {
        let row = reader.task(self.task)?;
        Ok(Task {
            links: reader.present_links(&row)?,
            plans: if self.with_plans { reader.plans(&row)? } else { Vec::new() },
            comments: if self.with_comments { reader.comments(&row)? } else { Vec::new() },
            ..reader.present_task(row, Detail::Single)?
        })
    }
}

/// All that a screen shows of a task, in one request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OpenTask {
    pub task: TaskRef,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskDossier {
    /// Its plans are in `plans`.
    pub task: Task,
    pub plans: Vec<PlanHistory>,
    pub attachments: Vec<Attachment>,
    pub criteria: Vec<Criterion>,
    /// The time that is logged on it.
    pub seconds: u64,
    /// The tasks above and below it.
    pub tree: Tree,
    /// The latest, newest first.
    pub events: Vec<Event>,
    pub progress: Vec<Checkpoint>,
    pub runs: Vec<Run>,
    pub branches: Vec<Branch>,
    /// What a runner is doing about it.
    pub attention: Option<Attention>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlanHistory {
    pub id: Id,
    /// Oldest first.
    pub versions: Vec<Version>,
}

impl Query for OpenTask {
    type Reply = TaskDossier;

    fn run(self, reader: &Reader) -> Result<TaskDossier> {
        const EVENTS: usize = 500;
        let task = ShowTask { with_plans: false, ..ShowTask::whole(self.task) }.run(reader)?;
        let (row, plans) = (reader.task(self.task)?, reader.store.plans_of(task.number)?);
        Ok(TaskDossier {
            plans: plans
                .iter()
                .map(|plan| Ok(PlanHistory { id: plan.id, versions: reader.versions(plan)? }))
                .collect::<Result<_>>()?,
            attachments: reader.attachments(AttachmentOwner::Task(self.task))?,
            events: reader
                .events(&EventFilter { task: Some(task.number), ..EventFilter::default() }, EVENTS)?,
            criteria: reader.criteria(&row)?,
            progress: ShowProgress { task: self.task, limit: Some(EVENTS) }.run(reader)?.progress,
            runs: reader.present_runs(reader.store.runs_of(task.number)?)?,
            branches: reader.branches(&row)?,
            attention: reader.watch()?.noted(Card::from(&task)).attention,
            seconds: reader.store.seconds_on(task.number)?,
            tree: ShowTree { task: self.task }.run(reader)?,
            task,
        })
    }
}
