//! Time spent on tasks.

use std::{cmp::Reverse, collections::BTreeMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{
        Actor, Entity, Error, EventAction, Id, Result, TaskNumber, TaskRef, TimeSpan, Timestamp,
        hours_and_minutes, limits,
    },
    ops::{Command, Query, Reader, Writer, core::Subject, insight::Since},
    store::{Key, TaskRow, TimeRow},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LogTime {
    pub task: TaskRef,
    pub time: TimeSpan,
    #[serde(default)]
    pub note: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Logged {
    pub id: Id,
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub seconds: u32,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    pub actor: Actor,
    pub created_at: Timestamp,
    /// Everyone's time on this task so far.
    pub task_seconds: u64,
}

impl Command for LogTime {
    type Reply = Logged;

    fn run(self, writer: &mut Writer) -> Result<Logged> {
        const YEAR: u64 = 366 * 86_400;
        limits::short("note", &self.note)?;
        let seconds = Some(self.time.length.as_secs_f64().round() as u64)
            .filter(|seconds| (1..=YEAR).contains(seconds))
            .and_then(|seconds| seconds.try_into().ok());
        let seconds: u32 = seconds.ok_or_else(|| {
            Error::invalid(format!("{} is not between a second and a year", self.time), "write 1h30m or 45m")
        })?;
        let task = writer.task(self.task)?;
        let (id, actor, created_at) = (writer.new_id(), writer.caller.actor.clone(), writer.now);
        writer.create(TimeRow {
            key: Key::NEW,
            id,
            live: true,
            task: task.key,
            seconds,
            actor: actor.clone(),
            created_at,
            note: self.note.clone(),
        })?;
        writer.announce(
            Subject::on_task(&task, Entity::Time, id),
            EventAction::Created,
            format!("Logged {} on {}", hours_and_minutes(seconds.into()), task.key),
        )?;
        Ok(Logged {
            id,
            task: task.key,
            seconds,
            note: self.note,
            actor,
            created_at,
            task_seconds: writer.store.seconds_on(task.key)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SumTime {
    pub task: Option<TaskRef>,
    pub since: Since,
}

/// Each list has the largest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TimeTotals {
    pub seconds: u64,
    pub by_task: Vec<Total>,
    pub by_actor: Vec<Total>,
    pub by_project: Vec<Total>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Total {
    /// A ref, an actor or an alias.
    pub name: String,
    /// The task's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    pub seconds: u64,
}

impl Query for SumTime {
    type Reply = TimeTotals;

    fn run(self, reader: &Reader) -> Result<TimeTotals> {
        let only = self.task.map(|task| reader.task(task)).transpose()?.map(|task| task.key);
        let scope = if only.is_some() { None } else { reader.scope()? };
        let mut sums: [BTreeMap<(String, String), u64>; 3] = Default::default();
        for (number, actor, seconds) in reader.store.time_sums(only, self.since.start(reader.now))? {
            let task: TaskRow = reader.store.get(number)?;
            if task.live && scope.is_none_or(|project| project == task.project) {
                let names = [
                    (number.to_string(), task.title),
                    (actor.to_string(), String::new()),
                    (reader.project_of(task.project)?.alias.to_string(), String::new()),
                ];
                sums.iter_mut()
                    .zip(names)
                    .for_each(|(sum, name)| *sum.entry(name).or_default() += seconds.cast_unsigned());
            }
        }
        let [by_task, by_actor, by_project] = sums.map(|sum| {
            let mut totals: Vec<_> =
                sum.into_iter().map(|((name, title), seconds)| Total { name, title, seconds }).collect();
            totals.sort_by_key(|total| Reverse(total.seconds));
            totals
        });
        Ok(TimeTotals {
            seconds: by_project.iter().map(|total| total.seconds).sum(),
            by_task,
            by_actor,
            by_project,
        })
    }
}
