//! Lists of tasks.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{
        Actor, ActorKind, Priority, Result, Status, Task, TaskSort, TaskType, Timestamp, search::SearchQuery,
    },
    ops::{Query, Reader, core::Detail},
    store::{Among, Lane, LaneSize, TaskFilter, Window},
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
    /// Held by or assigned to one of these names, in any case, with or without `ai:` or `human:`.
    pub owners: Vec<String>,
    pub labels: Vec<String>,
    /// Further lists of labels, each of which must match too.
    pub label_groups: Vec<Vec<String>>,
    pub due_by: Option<Timestamp>,
    pub only_archived: bool,
    /// Of the task's creator.
    pub actor_kind: Option<ActorKind>,
    pub actor_name: Option<String>,
    pub source: Option<String>,
    /// Only tasks in To do that are ready, or, if false, that wait.
    pub ready: Option<bool>,
    pub include_archived: bool,
    /// Words in the title or the description.
    pub search: Option<String>,
}

impl Selection {
    /// The store's filter for those of `lanes`, which are all of their projects' lanes, that the selection covers.
    pub(in crate::ops) fn filter(&self, reader: &Reader, lanes: &[LaneSize]) -> Result<TaskFilter> {
        let covers = |lane: &&LaneSize| {
            let state_fits = match self.ready {
                Some(ready) => {
                    lane.status == Status::Todo
                        && lane.lane == if ready { Lane::Active } else { Lane::Waiting }
                }
                None if self.only_archived => lane.lane == Lane::Archived,
                None => self.include_archived || lane.lane != Lane::Archived,
            };
            state_fits && (self.statuses.is_empty() || self.statuses.contains(&lane.status))
        };
        Ok(TaskFilter {
            among: self
                .search
                .as_deref()
                .filter(|text| !text.trim().is_empty())
                .map(|text| matches(reader, text, lanes))
                .transpose()?,
            lanes: lanes.iter().filter(covers).copied().collect(),
            newest_first: !self.statuses.is_empty()
                && self.statuses.iter().all(|status| *status == Status::Done),
            priorities: self.priorities.clone(),
            kinds: self.types.clone(),
            assignee: self.assignee.clone(),
            owners: self.owners.iter().map(|name| Actor::named(name).name).collect(),
            labels: [&self.labels]
                .into_iter()
                .chain(&self.label_groups)
                .filter(|group| !group.is_empty())
                .cloned()
                .collect(),
            due_by: self.due_by,
            actor_kind: self.actor_kind,
            actor_name: self.actor_name.clone(),
            source: self.source.clone(),
        })
    }
}

fn matches(reader: &Reader, text: &str, lanes: &[LaneSize]) -> Result<Among> {
    let projects: BTreeSet<_> = lanes.iter().map(|lane| lane.project).collect();
    let (query, mut tasks) = (SearchQuery::parse(text), Vec::new());
    let only = projects.first().filter(|_| projects.len() == 1).copied();
    reader.store.each_matching_task(&query, only, |project, task| {
        if only.is_some() || projects.contains(&project) {
            tasks.push(task);
        }
    })?;
    tasks.extend(
        reader.task_named_by(text)?.filter(|task| projects.contains(&task.project)).map(|task| task.key),
    );
    tasks.sort();
    tasks.dedup();
    Ok(Among { tasks: tasks.into(), lanes: lanes.to_vec() })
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
        let filter = self.selection.filter(reader, &reader.store.lanes(reader.scope()?)?)?;
        let window = Window { offset: self.offset, limit: self.limit.unwrap_or(usize::MAX) };
        let text = self.selection.search.as_deref().unwrap_or_default();
        let Some(named) = reader.task_named_by(text)? else {
            let (numbers, total) = reader.store.list_tasks(&filter, self.sort, window)?;
            return Ok(TaskList {
                page: Page { count: numbers.len(), total },
                tasks: reader.present_tasks(&numbers)?,
            });
        };
        // A task that is asked for by number comes first whatever the filters. A bare number may also be a word, as 404 is.
        let is_word = text.trim().bytes().all(|byte| byte.is_ascii_digit());
        let mut numbers =
            if is_word { reader.store.list_tasks(&filter, self.sort, Window::ALL)?.0 } else { Vec::new() };
        numbers.retain(|number| *number != named.key);
        numbers.insert(0, named.key);
        let page = numbers.iter().skip(window.offset).take(window.limit);
        let tasks: Vec<_> = page
            .map(|number| reader.present_task(reader.store.get(*number)?, Detail::Single))
            .collect::<Result<_>>()?;
        Ok(TaskList { page: Page { count: tasks.len(), total: numbers.len() }, tasks })
    }
}
