//! How long work takes, and how much of it moves each day.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Status, TaskType, Timestamp, rough},
    store::{EventRow, Glance},
};

/// One change of status.
pub(super) struct Move<'a> {
    pub task: &'a Glance,
    pub event: &'a EventRow,
    pub from: Status,
    pub to: Status,
}

impl<'a> Move<'a> {
    /// Nothing if the event's task is not among `tasks`, which are in order of number.
    pub fn of(event: &'a EventRow, tasks: &'a [Glance]) -> Option<Self> {
        let task = tasks.get(tasks.binary_search_by_key(&event.task?, |task| task.key).ok()?)?;
        Some(Self { task, event, from: event.detail.0.from?, to: event.detail.0.to? })
    }
}

fn between(earlier: Timestamp, later: Timestamp) -> i64 {
    later.0.saturating_sub(earlier.0).max(0)
}

fn mean(nanos: &[i64]) -> i64 {
    let sum: i128 = nanos.iter().copied().map(i128::from).sum();
    sum.checked_div(nanos.len() as i128).and_then(|mean| mean.try_into().ok()).unwrap_or(0)
}

/// From creation to completion.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CycleTime {
    #[serde(rename = "type")]
    pub kind: TaskType,
    pub count: usize,
    pub average: String,
    pub average_nanos: i64,
    pub minimum: String,
    pub minimum_nanos: i64,
    pub maximum: String,
    pub maximum_nanos: i64,
}

pub(super) fn cycle_times<'a>(completed: impl Iterator<Item = &'a Glance>) -> Vec<CycleTime> {
    let mut by_name: BTreeMap<_, Vec<i64>> = BTreeMap::new();
    for task in completed {
        by_name
            .entry((task.kind.as_str(), task.kind))
            .or_default()
            .extend(task.completed_at.map(|done| between(task.created_at, done)));
    }
    let summary = |((_, kind), nanos): ((&str, TaskType), Vec<i64>)| {
        let [average_nanos, minimum_nanos, maximum_nanos] =
            [Some(&mean(&nanos)), nanos.iter().min(), nanos.iter().max()].map(|nanos| *nanos.unwrap_or(&0));
        let [average, minimum, maximum] = [average_nanos, minimum_nanos, maximum_nanos].map(rough);
        CycleTime {
            kind,
            count: nanos.len(),
            average,
            average_nanos,
            minimum,
            minimum_nanos,
            maximum,
            maximum_nanos,
        }
    };
    by_name.into_iter().map(summary).collect()
}

/// Declares each stage's three keys: how many, and their average as text and in nanoseconds.
macro_rules! stages {
    ($($(#[$doc:meta])* $stage:ident: $count:ident, $average:ident, $nanos:ident;)+) => {
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
        pub struct StatusLatency {
            $($(#[$doc])* pub $count: usize, pub $average: String, pub $nanos: i64,)+
        }

        #[derive(Default)]
        struct Samples {
            $($stage: Vec<i64>,)+
        }

        impl From<Samples> for StatusLatency {
            fn from(samples: Samples) -> Self {
                Self { $($count: samples.$stage.len(), $average: rough(mean(&samples.$stage)), $nanos: mean(&samples.$stage),)+ }
            }
        }
    };
}

stages! {
    /// From creation to each move from To do to Doing.
    start: todo_to_doing_count, todo_to_doing_average, todo_to_doing_average_nanos;
    /// From the first such move in the window to each move to Done.
    finish: doing_to_done_count, doing_to_done_average, doing_to_done_average_nanos;
    /// From the first such move in the window to each move to To test.
    submit: doing_to_review_count, doing_to_review_average, doing_to_review_average_nanos;
    /// Each stay in To test that began and ended in the window.
    review: in_review_count, in_review_average, in_review_average_nanos;
    /// Each stay in Blocked that began and ended in the window.
    blocked: in_blocked_count, in_blocked_average, in_blocked_average_nanos;
}

/// `moves` are oldest first.
pub(super) fn latency(moves: &[Move]) -> StatusLatency {
    let mut samples = Samples::default();
    let (mut started, mut last_moved) = (HashMap::new(), HashMap::new());
    for Move { task, event, from, to } in moves {
        let until_now = |since: &Timestamp| between(*since, event.created_at);
        match (from, to) {
            (Status::Todo, Status::Doing) => {
                samples.start.push(until_now(&task.created_at));
                started.entry(task.key).or_insert(event.created_at);
            }
            (_, Status::Done) => samples.finish.extend(started.get(&task.key).map(until_now)),
            (_, Status::Review) => samples.submit.extend(started.get(&task.key).map(until_now)),
            _ => {}
        }
        let stay = last_moved.insert(task.key, event.created_at).as_ref().map(until_now);
        match from {
            Status::Review => samples.review.extend(stay),
            Status::Blocked => samples.blocked.extend(stay),
            _ => {}
        }
    }
    samples.into()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DayFlow {
    /// `YYYY-MM-DD`
    pub date: String,
    pub created: usize,
    pub completed: usize,
}

pub(super) fn flow_by_day(tasks: &[Glance], since: Timestamp, now: Timestamp) -> Vec<DayFlow> {
    const DAY: i64 = 86_400_000_000_000;
    let oldest = tasks.iter().map(|task| task.created_at).min().unwrap_or(now);
    let start = since.max(oldest).max(now.minus(Duration::from_secs(89 * 86_400))).min(now);
    let first = start.0.div_euclid(DAY);
    let day = |number: i64| DayFlow {
        date: Timestamp(number.saturating_mul(DAY)).date().to_string(),
        created: 0,
        completed: 0,
    };
    let mut days: Vec<_> = (first..=now.0.div_euclid(DAY)).map(day).collect();
    let index = |at: Timestamp| usize::try_from(at.0.div_euclid(DAY) - first).ok().filter(|_| at >= since);
    for task in tasks {
        if let Some(day) = index(task.created_at).and_then(|index| days.get_mut(index)) {
            day.created += 1;
        }
        if let Some(day) = task.completed_at.and_then(index).and_then(|index| days.get_mut(index)) {
            day.completed += 1;
        }
    }
    days
}
