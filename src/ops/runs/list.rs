//! Reading runs and their logs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Attention, Card, Error, LEASE, Result, Run, RunOutcome, Runner, TaskRef, Timestamp},
    ops::{Query, Reader, task::Page},
    store::{RunRow, TaskRow},
};

impl Reader<'_> {
    pub(in crate::ops) fn present_run(&self, row: RunRow) -> Result<Run> {
        let until = if row.outcome == RunOutcome::Running { self.now } else { row.seen_at };
        Ok(Run {
            id: row.id,
            task: row.task,
            title: self.store.get::<TaskRow>(row.task)?.title,
            runner: row.runner,
            actor: row.actor,
            agent: row.agent,
            skill: row.skill,
            host: row.host,
            attempt: row.attempt,
            outcome: row.outcome,
            charged: row.charged,
            wrote: row.wrote,
            unassessed: row.outcome.had_its_chance() && !self.store.is_assessed(row.id)?,
            reason: row.reason,
            stopped_by: row.stopped_by,
            started_at: row.started_at,
            seen_at: row.seen_at,
            seconds: row.started_at.seconds_until(until),
            turns: row.turns,
            cost_usd: row.cost_usd,
            action: row.action,
        })
    }

    pub(in crate::ops) fn present_runs(&self, rows: Vec<RunRow>) -> Result<Vec<Run>> {
        rows.into_iter().map(|row| self.present_run(row)).collect()
    }

    /// The run with this id, or the latest run of this task.
    pub(super) fn run(&self, name: TaskRef) -> Result<RunRow> {
        let missing = |message| Error::not_found(message, "see `backlog run list`");
        if let TaskRef::Id(id) = name
            && self.store.find_by_id::<TaskRow>(id)?.is_none()
        {
            return self.store.find_by_id(id)?.ok_or_else(|| missing(format!("run {id} not found")));
        }
        let task = self.task(name)?.key;
        self.store.runs_of(task)?.into_iter().next().ok_or_else(|| missing(format!("{task} has had no run")))
    }

    /// The runs under way, and the runners that serve the caller's project and have not long been silent.
    pub(in crate::ops) fn watch(&self) -> Result<Watch> {
        let mut watch = ShowRunners {}.run(self)?;
        watch.runners.retain(|runner| self.now <= runner.seen_at.plus(LEASE));
        if !watch.runners.is_empty()
            && let Some(project) = self.chosen_project()?
        {
            watch
                .runners
                .retain(|runner| runner.state.project.as_ref().is_none_or(|own| *own == project.alias));
        }
        Ok(watch)
    }
}

/// Every runner that has not said goodbye, and every run that has not been closed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowRunners {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Watch {
    pub runners: Vec<Runner>,
    pub runs: Vec<Run>,
    /// The time by the board's clock, which leases go by.
    pub now: Timestamp,
}

impl Query for ShowRunners {
    type Reply = Watch;

    fn run(self, reader: &Reader) -> Result<Watch> {
        let runs = reader.present_runs(reader.store.open_runs()?)?;
        Ok(Watch { runners: reader.store.runners()?, runs, now: reader.now })
    }
}

impl Watch {
    /// The card, with what a runner is doing about it.
    pub(in crate::ops) fn noted(&self, card: Card) -> Card {
        let running = self.runs.iter().find(|run| run.task == card.number);
        let alive = self.runners.iter().filter(|runner| runner.is_alive(self.now));
        let held = alive.flat_map(|runner| &runner.state.holds).find(|hold| hold.task == card.number);
        let attention = running
            .map(|run| Attention::Running(Box::new(run.clone())))
            .or(held.map(|hold| Attention::Held(hold.reason.clone())));
        Card { attention, ..card }
    }
}

/// Newest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListRuns {
    pub task: Option<TaskRef>,
    /// All of them, if there is none.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunList {
    pub page: Page,
    pub runs: Vec<Run>,
    pub runners: Vec<Runner>,
}

impl Query for ListRuns {
    type Reply = RunList;

    fn run(self, reader: &Reader) -> Result<RunList> {
        let limit = self.limit.unwrap_or(usize::MAX);
        let (mut rows, total) = match self.task {
            Some(task) => {
                let rows = reader.store.runs_of(reader.task(task)?.key)?;
                let total = rows.len();
                (rows, total)
            }
            None => reader.store.runs_in(reader.scope()?, limit)?,
        };
        rows.truncate(limit);
        let page = Page { count: rows.len(), total };
        Ok(RunList { page, runs: reader.present_runs(rows)?, runners: reader.watch()?.runners })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowRun {
    /// A run's id, or a task for its latest run.
    pub run: TaskRef,
}

impl Query for ShowRun {
    type Reply = Run;

    fn run(self, reader: &Reader) -> Result<Run> {
        reader.present_run(reader.run(self.run)?)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadLog {
    /// A run's id, or a task for its latest run.
    pub run: TaskRef,
    /// The `cursor` of the reply before, to get only what is new.
    #[serde(default)]
    pub after: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunLog {
    pub run: Run,
    pub text: String,
    /// How many bytes before `text` are no longer kept.
    pub dropped: u64,
    pub cursor: u64,
}

impl Query for ReadLog {
    type Reply = RunLog;

    fn run(self, reader: &Reader) -> Result<RunLog> {
        let run = reader.run(self.run)?;
        let pieces = reader.store.log_after(run.key, self.after)?;
        let cursor = pieces.last().map_or(self.after, |(upto, _)| upto.cast_unsigned());
        let text: String = pieces.into_iter().map(|(_, text)| text).collect();
        let dropped = cursor.saturating_sub(text.len() as u64).saturating_sub(self.after);
        Ok(RunLog { run: reader.present_run(run)?, text, dropped, cursor })
    }
}
