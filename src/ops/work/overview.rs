//! Where the open work stands, and where one task does.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ShowProgress;
use crate::{
    model::{Branch, Card, Checkpoint, Result, Run, Runner, Status, Task, TaskRef, TaskSort},
    ops::{
        Query, Reader,
        delivery::{Filed, ListReceipts},
        task::{NextTask, Page, Selection, ShowTask},
    },
    store::{Lane, TaskRow, Window, tasks_in},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowStatus {
    /// For each column. All of its tasks, if there is none.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkStatus {
    pub page: Page,
    /// Those in Doing, To test, Blocked and To do, in that order.
    pub tasks: Vec<OpenWork>,
    pub counts: BTreeMap<Status, usize>,
    /// How many of those in To do are ready.
    pub ready: usize,
    /// What `task next` would offer.
    pub next: Option<Card>,
    pub runners: Vec<Runner>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OpenWork {
    #[serde(flatten)]
    pub card: Card,
    pub branches: Vec<Branch>,
}

impl Query for ShowStatus {
    type Reply = WorkStatus;

    fn run(self, reader: &Reader) -> Result<WorkStatus> {
        let store = reader.store;
        let lanes = store.lanes(reader.scope()?)?;
        let size = |status, kinds: &[Lane]| tasks_in(&lanes, status, kinds);
        let watch = reader.watch()?;
        let (mut tasks, mut total) = (Vec::new(), 0);
        for status in [Status::Doing, Status::Review, Status::Blocked, Status::Todo] {
            let filter =
                Selection { statuses: vec![status], ..Selection::default() }.filter(reader, &lanes)?;
            let window = Window { offset: 0, limit: self.limit.unwrap_or(usize::MAX) };
            let (numbers, in_column) = store.list_tasks(&filter, TaskSort::Priority, window)?;
            total += in_column;
            for number in numbers {
                let task: TaskRow = store.get(number)?;
                let branches = reader.branches(&task)?;
                tasks.push(OpenWork { card: watch.noted(reader.present_card(task)?), branches });
            }
        }
        Ok(WorkStatus {
            page: Page { count: tasks.len(), total },
            tasks,
            counts: Status::ALL.map(|status| (status, size(status, &[Lane::Active, Lane::Waiting]))).into(),
            ready: size(Status::Todo, &[Lane::Active]),
            next: reader.present_cards(NextTask::recommended(reader)?.as_slice())?.pop(),
            runners: watch.runners,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadTask {
    pub task: TaskRef,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskReading {
    pub task: Task,
    pub branches: Vec<Branch>,
    /// Newest first.
    pub progress: Vec<Checkpoint>,
    /// Oldest first.
    pub receipts: Vec<Filed>,
    /// Newest first.
    pub runs: Vec<Run>,
}

impl Query for ReadTask {
    type Reply = TaskReading;

    fn run(self, reader: &Reader) -> Result<TaskReading> {
        let row = reader.task(self.task)?;
        Ok(TaskReading {
            task: ShowTask::whole(self.task).run(reader)?,
            branches: reader.branches(&row)?,
            progress: ShowProgress { task: self.task, limit: None }.run(reader)?.progress,
            receipts: ListReceipts { task: self.task }.run(reader)?.receipts,
            runs: reader.present_runs(reader.store.runs_of(row.key)?)?,
        })
    }
}
