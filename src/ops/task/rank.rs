//! Placing a task by hand.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Error, Rank, Result, Status, Task, TaskRef},
    ops::{Command, Reader, Writer},
    store::TaskRow,
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    /// First of its priority.
    Top,
    Before(TaskRef),
    After(TaskRef),
}

/// Priority comes before rank, so a task that is placed beside another takes that one's priority.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RankTask {
    pub task: TaskRef,
    pub position: Position,
}

fn rankable(reader: &Reader, task: TaskRef) -> Result<TaskRow> {
    let task = reader.task(task)?;
    if task.status == Status::Done {
        return Err(Error::invalid(
            format!("{} is done, and Done is always newest first", task.key),
            "rank open tasks only",
        ));
    }
    Ok(task)
}

impl Command for RankTask {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let task = rankable(writer, self.task)?;
        let (store, number) = (writer.store, task.key);
        let neighbour = |other| match rankable(writer, other)? {
            other if other.key == number => {
                Err(Error::invalid(format!("{number} cannot be placed beside itself"), "name another task"))
            }
            other => Ok(other),
        };
        let (priority, low, high) = match self.position {
            Position::Top => {
                (task.priority, None, store.rank_after(task.priority, &Rank::default(), number)?)
            }
            Position::Before(other) => {
                let other = neighbour(other)?;
                (other.priority, store.rank_before(other.priority, &other.rank, number)?, Some(other.rank))
            }
            Position::After(other) => {
                let other = neighbour(other)?;
                let next = store.rank_after(other.priority, &other.rank, number)?;
                (other.priority, Some(other.rank), next)
            }
        };
        let in_place = low.as_ref().is_none_or(|low| *low < task.rank)
            && high.as_ref().is_none_or(|high| task.rank < *high);
        let rank = match (&low, &high) {
            (Some(low), Some(high)) if !in_place => Rank::between(low, high, number),
            (Some(last), None) if !in_place => Rank::behind(last, number),
            (None, Some(first)) if !in_place => Rank::ahead_of(first, number),
            _ => task.rank.clone(),
        };
        writer.save_task(&task, TaskRow { priority, rank, ..task.clone() }, None)?;
        writer.reply_task(number)
    }
}
