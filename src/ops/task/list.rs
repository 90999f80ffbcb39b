//! Lists of tasks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{ActorKind, Priority, Result, Status, Task, TaskSort, TaskType},
    ops::{Query, Reader},
    store::{Lane, LaneSize, TaskFilter, Window},
};

/// Conditions that all hold. Within a list any entry may match, and an empty list sets no condition.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Selection {
    pub statuses: Vec<Status>,
    pub types: Vec<TaskType>,
    pub priorities: Vec<Priority>,
    /// Empty means unassigned.
    pub assignee: Option<String>,
    pub labels: Vec<String>,
    /// Of the task's creator.
    pub actor_kind: Option<ActorKind>,
    pub actor_name: Option<String>,
    pub source: Option<String>,
    /// Only tasks in To do that are ready, or, if false, that wait.
    pub ready: Option<bool>,
    pub include_archived: bool,
}

impl Selection {
    /// The store's filter for those of `lanes` that the selection covers.
    pub(in crate::ops) fn filter(&self, lanes: &[LaneSize]) -> TaskFilter {
        let covers = |lane: &&LaneSize| {
            let state_fits = match self.ready {
                Some(ready) => {
                    lane.status == Status::Todo
                        && lane.lane == if ready { Lane::Active } else { Lane::Waiting }
                }
                None => self.include_archived || lane.lane != Lane::Archived,
            };
            state_fits && (self.statuses.is_empty() || self.statuses.contains(&lane.status))
        };
        TaskFilter {
            lanes: lanes.iter().filter(covers).copied().collect(),
            newest_first: !self.statuses.is_empty()
                && self.statuses.iter().all(|status| *status == Status::Done),
            priorities: self.priorities.clone(),
            kinds: self.types.clone(),
            assignee: self.assignee.clone(),
            labels: self.labels.clone(),
            actor_kind: self.actor_kind,
            actor_name: self.actor_name.clone(),
            source: self.source.clone(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListTasks {
    #[serde(flatten)]
    pub selection: Selection,
    pub sort: TaskSort,
    pub offset: usize,
    /// All of them, if there is none.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    /// How many are in this reply.
    pub count: usize,
    /// How many match.
    pub total: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskList {
    pub page: Page,
    pub tasks: Vec<Task>,
}

impl Query for ListTasks {
    type Reply = TaskList;

    fn run(self, reader: &Reader) -> Result<TaskList> {
        let filter = self.selection.filter(&reader.store.lanes(reader.scope()?)?);
        let window = Window { offset: self.offset, limit: self.limit.unwrap_or(usize::MAX) };
        let (numbers, total) = reader.store.list_tasks(&filter, self.sort, window)?;
        Ok(TaskList { page: Page { count: numbers.len(), total }, tasks: reader.present_tasks(&numbers)? })
    }
}
