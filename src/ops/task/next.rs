//! The task to take next.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Selection;
use crate::{
    model::{Card, Result, Status, Task, TaskNumber, TaskSort},
    ops::{Command, Query, Reader, Writer, core::Detail},
    store::{Lane, LaneSize, TaskRow, Window, tasks_in},
};

/// The first ready task in the board's order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NextTask {
    /// Empty means unassigned.
    pub assignee: Option<String>,
    /// Any of these.
    pub labels: Vec<String>,
}

/// Finds the first ready task and moves it to Doing, in one step, so that no one else gets it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClaimNext(pub NextTask);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Next {
    /// Null when nothing is ready. The other keys then say why.
    pub task: Option<Task>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The first few tasks in To do, each with what it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting: Option<Vec<Card>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_total: Option<usize>,
}

impl NextTask {
    pub(in crate::ops) fn lanes(reader: &Reader) -> Result<Vec<LaneSize>> {
        // Handing an agent another repository's task would send it to work in the wrong place.
        if reader.is_astray()? {
            reader.required_project()?;
        }
        Self::lanes_in_scope(reader)
    }

    fn lanes_in_scope(reader: &Reader) -> Result<Vec<LaneSize>> {
        let projects = reader.projects_in_scope()?;
        let mut lanes =
            reader.store.lanes(projects.first().filter(|_| projects.len() == 1).map(|only| only.key))?;
        let keys: HashSet<_> = projects.iter().map(|project| project.key).collect();
        lanes.retain(|lane| keys.contains(&lane.project));
        Ok(lanes)
    }

    fn selection(&self, ready: bool) -> Selection {
        Selection {
            assignee: self.assignee.clone(),
            labels: self.labels.clone(),
            ready: Some(ready),
            ..Selection::default()
        }
    }

    /// The first ready task in a project that has room in Doing, and why the others have none.
    fn first(&self, reader: &Reader, lanes: &[LaneSize]) -> Result<(Option<TaskNumber>, Vec<String>)> {
        let (mut ready, mut full) = (self.selection(true).filter(reader, lanes)?, Vec::new());
        for lane in std::mem::take(&mut ready.lanes) {
            match reader.doing_is_full(&*reader.project_of(lane.project)?)? {
                Some(reason) => full.push(reason),
                None => ready.lanes.push(lane),
            }
        }
        Ok((reader.store.first_task(&ready)?, full))
    }

    pub(in crate::ops) fn recommended(reader: &Reader) -> Result<Option<TaskNumber>> {
        Ok(Self::default().first(reader, &Self::lanes_in_scope(reader)?)?.0)
    }

    /// The task, or else the reply that explains why there is none.
    fn find(&self, reader: &Reader) -> Result<Result<TaskRow, Next>> {
        const EXPLAINED: usize = 10;
        let lanes = Self::lanes(reader)?;
        let (first, full) = self.first(reader, &lanes)?;
        if let Some(first) = first {
            return Ok(Ok(reader.store.get(first)?));
        }
        let window = Window { offset: 0, limit: EXPLAINED };
        let (waiting, total) = reader.store.list_tasks(
            &self.selection(false).filter(reader, &lanes)?,
            TaskSort::Priority,
            window,
        )?;
        let size = |status| tasks_in(&lanes, status, &[Lane::Active]);
        let counts = [
            (total, "waiting in To do"),
            (size(Status::Todo), if full.is_empty() { "ready but outside the filter" } else { "ready" }),
            (size(Status::Doing), "in Doing"),
            (size(Status::Review), "in To test"),
            (size(Status::Blocked), "in Blocked"),
        ];
        let parts: Vec<_> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, place)| format!("{count} {place}"))
            .collect();
        let state = if parts.is_empty() { "there are no open tasks".to_owned() } else { parts.join(", ") };
        Ok(Err(Next {
            task: None,
            message: Some(format!(
                "{}: {state}",
                if full.is_empty() { "nothing is ready".to_owned() } else { full.join("; ") }
            )),
            waiting: Some(reader.present_cards(&waiting)?),
            waiting_total: Some(total),
        }))
    }
}

impl Query for NextTask {
    type Reply = Next;

    fn run(self, reader: &Reader) -> Result<Next> {
        match self.find(reader)? {
            Ok(task) => {
                Ok(Next { task: Some(reader.present_task(task, Detail::Single)?), ..Next::default() })
            }
            Err(nothing) => Ok(nothing),
        }
    }
}

impl Command for ClaimNext {
    type Reply = Next;

    fn run(self, writer: &mut Writer) -> Result<Next> {
        let task = match self.0.find(writer)? {
            Ok(task) => task,
            Err(nothing) => return Ok(nothing),
        };
        let claimed = writer.in_status(task.clone(), Status::Doing)?;
        writer.save_task(&task, claimed, None)?;
        Ok(Next { task: Some(writer.reply_task(task.key)?), ..Next::default() })
    }
}
