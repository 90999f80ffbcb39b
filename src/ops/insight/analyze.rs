//! `activity analyze`: a project's work within a window of time.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Since,
    duplicates::{Duplicate, duplicates},
    flow::{CycleTime, DayFlow, Move, StatusLatency, cycle_times, flow_by_day, latency},
};
use crate::{
    model::{ActorKind, Alias, Entity, Id, Result, Status, TaskNumber, TaskType, TimeSpan, Timestamp},
    ops::{Query, Reader},
    store::{Glance, TaskRow},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Analyze {
    pub since: Since,
    pub stale_after: TimeSpan,
    /// For each list of tasks, labels and duplicates. All, if there is none.
    pub limit: Option<usize>,
}

/// Archived tasks are left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Analysis {
    pub project: Alias,
    pub since: Since,
    pub since_at: Timestamp,
    pub generated_at: Timestamp,
    pub tasks: TaskCounts,
    pub cycle_time_by_type: Vec<CycleTime>,
    pub status_latency: StatusLatency,
    /// Tasks in Doing, by who holds them.
    pub wip_by_actor: Vec<Load>,
    pub no_completion_evidence: Vec<TaskNote>,
    pub reopened_tasks: Vec<TaskNote>,
    pub bug_followups: Vec<TaskNote>,
    pub stale_doing_tasks: Vec<TaskNote>,
    pub duplicates: Vec<Duplicate>,
    pub top_labels_by_churn: Vec<Churn>,
    pub human_vs_ai_closes: Vec<Closes>,
    pub stale_review_tasks: Vec<TaskNote>,
    pub stale_blocked_tasks: Vec<TaskNote>,
    /// The window's last 90 days at most, in UTC.
    pub flow_by_day: Vec<DayFlow>,
    /// The full length of each list that `limit` cut.
    pub totals: BTreeMap<String, usize>,
}

/// The first two are within the window, the rest as of now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskCounts {
    pub created: usize,
    pub completed: usize,
    pub todo: usize,
    pub doing: usize,
    pub review: usize,
    pub blocked: usize,
    pub done: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Load {
    pub actor_kind: ActorKind,
    pub actor_name: String,
    pub actor: String,
    pub count: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskNote {
    #[serde(rename = "ref")]
    pub number: TaskNumber,
    pub id: Id,
    pub title: String,
    pub status: Status,
    #[serde(rename = "type")]
    pub kind: TaskType,
    /// Who created it.
    pub actor: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    pub updated_at: Timestamp,
}

impl TaskNote {
    fn on(reader: &Reader, task: TaskNumber, detail: &str) -> Result<Self> {
        let task: TaskRow = reader.store.get(task)?;
        Ok(Self {
            number: task.key,
            id: task.id,
            title: task.title,
            status: task.status,
            kind: task.kind,
            actor: task.actor.to_string(),
            detail: detail.to_owned(),
            updated_at: task.updated_at,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Churn {
    pub label: String,
    pub count: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Closes {
    pub actor_kind: ActorKind,
    pub count: usize,
}

/// How often each value occurs: the most frequent first, and equals in their own order.
fn tally<T: Ord>(values: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}

/// Cuts lists to the limit, and remembers how long they were.
pub(super) struct Cutter<'a> {
    reader: &'a Reader<'a>,
    limit: usize,
    totals: BTreeMap<String, usize>,
}

impl Cutter<'_> {
    pub fn cut<T>(&mut self, name: &str, mut list: Vec<T>) -> Vec<T> {
        if list.len() > self.limit {
            self.totals.insert(name.to_owned(), list.len());
            list.truncate(self.limit);
        }
        list
    }

    /// The tasks in ascending order of `key`.
    fn notes<'a, K: Ord>(
        &mut self,
        name: &str,
        tasks: impl Iterator<Item = &'a Glance>,
        key: impl Fn(&Glance) -> K,
        detail: &str,
    ) -> Result<Vec<TaskNote>> {
        let mut tasks: Vec<_> = tasks.collect();
        tasks.sort_by_key(|task| key(task));
        self.cut(name, tasks).into_iter().map(|task| TaskNote::on(self.reader, task.key, detail)).collect()
    }
}

impl Query for Analyze {
    type Reply = Analysis;

    fn run(self, reader: &Reader) -> Result<Analysis> {
        let (store, now) = (reader.store, reader.now);
        let project = reader.required_project()?;
        let since_at = self.since.start(now);
        let in_window = |at: Timestamp| self.since == Since::All || at >= since_at;
        let tasks = store.tasks_on_board(project.key)?;
        let created = || tasks.iter().filter(|task| in_window(task.created_at));
        let completed = || tasks.iter().filter(|task| task.completed_at.is_some_and(in_window));
        let with = |status| tasks.iter().filter(move |task| task.status == status);

        let start = if self.since == Since::All { Timestamp(i64::MIN) } else { since_at };
        let events = store.moves_and_labelling(project.key, start)?;
        let moves: Vec<_> = events.iter().filter_map(|event| Move::of(event, &tasks)).collect();
        let labelling = events.iter().filter(|event| event.entity == Entity::Label);
        let churn = tally(labelling.filter_map(|event| event.detail.0.label.clone()));
        let mut documented: HashSet<_> = store.tasks_with_plans()?;
        let mut cutter = Cutter { reader, limit: self.limit.unwrap_or(usize::MAX), totals: BTreeMap::new() };
        let duplicates = duplicates(reader, project.key, &tasks, &mut cutter, &mut documented)?;
        let reopened = cutter
            .cut("reopened_tasks", moves.iter().rev().filter(|step| step.from == Status::Done).collect());
        let cutoff = now.minus(self.stale_after.length);
        let mut stale = |name, status| {
            cutter.notes(
                name,
                with(status).filter(|task| task.updated_at < cutoff),
                |task| task.updated_at,
                "",
            )
        };
        let mut closes =
            tally(moves.iter().filter(|step| step.to == Status::Done).map(|step| step.event.actor.kind));
        closes.sort_by_key(|(kind, _)| kind.as_str());

        Ok(Analysis {
            project: project.alias,
            since_at,
            generated_at: now,
            tasks: TaskCounts {
                created: created().count(),
                completed: completed().count(),
                todo: with(Status::Todo).count(),
                doing: with(Status::Doing).count(),
                review: with(Status::Review).count(),
                blocked: with(Status::Blocked).count(),
                done: with(Status::Done).count(),
            },
            cycle_time_by_type: cycle_times(completed()),
            status_latency: latency(&moves),
            wip_by_actor: tally(store.holders(project.key)?.into_iter())
                .into_iter()
                .map(|(holder, count)| Load {
                    actor_kind: holder.kind,
                    actor_name: holder.name.clone(),
                    actor: holder.to_string(),
                    count,
                })
                .collect(),
            stale_doing_tasks: stale("stale_doing_tasks", Status::Doing)?,
            stale_review_tasks: stale("stale_review_tasks", Status::Review)?,
            stale_blocked_tasks: stale("stale_blocked_tasks", Status::Blocked)?,
            no_completion_evidence: cutter.notes(
                "no_completion_evidence",
                completed().filter(|task| !documented.contains(&task.key)),
                |task| Reverse(task.completed_at),
                "done without comments or plans",
            )?,
            reopened_tasks: reopened
                .into_iter()
                .map(|step| TaskNote::on(reader, step.task.key, &step.event.summary))
                .collect::<Result<_>>()?,
            bug_followups: cutter.notes(
                "bug_followups",
                created().filter(|task| task.kind == TaskType::Bug),
                |task| Reverse(task.updated_at),
                "",
            )?,
            duplicates,
            top_labels_by_churn: cutter
                .cut("top_labels_by_churn", churn)
                .into_iter()
                .map(|(label, count)| Churn { label, count })
                .collect(),
            human_vs_ai_closes: closes
                .into_iter()
                .map(|(actor_kind, count)| Closes { actor_kind, count })
                .collect(),
            flow_by_day: flow_by_day(&tasks, since_at, now),
            totals: cutter.totals,
            since: self.since,
        })
    }
}
