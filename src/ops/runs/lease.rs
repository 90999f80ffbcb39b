//! What keeps a run open, and what shuts its agent out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{
        Entity, Error, EventAction, Id, Result, Run, RunOutcome, RunnerState, TaskNumber, TaskRef, limits,
        text,
    },
    ops::{Command, Reader, Writer, core::Subject},
    store::{RunRow, TaskRow},
};

/// How much of a log's end is kept.
pub const LOG_BYTES: usize = 256 * 1024;

impl RunRow {
    fn is_wanted(&self) -> bool {
        self.outcome == RunOutcome::Running && self.stopped_by.is_none()
    }
}

impl Reader<'_> {
    /// A launch's claim also goes by the name of a run, but has no row.
    fn run_named(&self, name: Option<&str>) -> Result<Option<RunRow>> {
        name.and_then(|name| name.parse().ok()).map_or(Ok(None), |id| self.store.find_by_id(id))
    }

    /// The run that a write comes from. One that is over may write no more: its task may be another's by now.
    pub(in crate::ops) fn writing_run(&self) -> Result<Option<RunRow>> {
        match self.run_named(self.caller.run.as_deref())? {
            Some(run) if !run.is_wanted() => Err(Error::refused(
                format!("the run {} is over, and can no longer write to the board", run.id),
                "stop working, and exit",
            )),
            // An agent's MCP server may not be given its environment, but does start in its worktree.
            None => Ok(self.run_named(self.caller.claim.as_deref())?.filter(RunRow::is_wanted)),
            run => Ok(run),
        }
    }

    pub(in crate::ops) fn check_no_other_run(&self, task: TaskNumber) -> Result<()> {
        let is_other = |run: &RunRow| run.task == task && self.caller.run != Some(run.id.to_string());
        match self.store.open_runs()?.into_iter().find(is_other) {
            Some(run) => Err(Error::conflict(
                format!("{} is running on {task}, on {}", run.actor, run.host),
                format!("wait for it, or end it with `backlog run stop {task}`"),
            )),
            None => Ok(()),
        }
    }

    /// An agent's key speaks only for its own runs.
    pub(super) fn check_is_own(&self, run: &RunRow) -> Result<()> {
        if self.caller.is_pinned_agent() && run.actor != self.caller.actor {
            return Err(Error::refused(format!("the run {} is {}'s", run.id, run.actor), "ask a person"));
        }
        Ok(())
    }

    /// Runners are started by people, never by the agents that they run.
    pub(super) fn check_is_runner(&self) -> Result<()> {
        match &self.caller.run {
            Some(run) => {
                Err(Error::refused(format!("cannot act as a runner inside the run {run}"), "ask a person"))
            }
            None => Ok(()),
        }
    }
}

impl Writer<'_> {
    /// Whoever takes a task from under a run, or puts it away, ends that run.
    pub(in crate::ops) fn stop_displaced_run(&mut self, before: &TaskRow, after: &TaskRow) -> Result<()> {
        let is_displaced = before.holder_run != after.holder_run || !after.standing().is_open();
        if is_displaced
            && !self.caller.belongs_to(before.holder_run.as_deref())
            && let Some(run) = self.run_named(before.holder_run.as_deref())?
            && run.is_wanted()
            && run.task == before.key
        {
            self.store
                .update(&run, &RunRow { stopped_by: Some(self.caller.actor.clone()), ..run.clone() })?;
        }
        Ok(())
    }

    pub(in crate::ops) fn add_to_log(&mut self, run: &RunRow, mut text: &str) -> Result<()> {
        // The start of a log is dropped a piece at a time.
        const PIECE: usize = LOG_BYTES / 16;
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(PIECE));
            self.store.append_log(run.key, piece, LOG_BYTES)?;
            text = rest;
        }
        Ok(())
    }

    /// Takes in what an agent has done. Says whether its run should go on.
    pub(super) fn take_news(&mut self, news: RunNews) -> Result<bool> {
        let found = self.store.find_by_id::<RunRow>(news.run)?;
        let Some(run) = found.filter(|run| run.outcome == RunOutcome::Running) else { return Ok(false) };
        self.check_is_own(&run)?;
        limits::text("log", &news.log)?;
        self.add_to_log(&run, &news.log)?;
        let after = RunRow {
            seen_at: self.now,
            action: news.action.map_or(run.action.clone(), |action| text::start(&action, 200)),
            turns: news.turns.or(run.turns),
            cost_usd: news.cost_usd.filter(|cost| cost.is_finite() && *cost >= 0.0).or(run.cost_usd),
            ..run.clone()
        };
        self.store.update(&run, &after)?;
        Ok(run.is_wanted())
    }
}

/// What has happened in a run since its runner last reported.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunNews {
    pub run: Id,
    pub log: String,
    pub action: Option<String>,
    /// These two count from the start of the run.
    pub turns: Option<u32>,
    pub cost_usd: Option<f64>,
}

/// A runner's report. It renews the lease of each run that it names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Beat {
    pub runner: Id,
    pub state: RunnerState,
    pub runs: Vec<RunNews>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pulse {
    /// The runs whose agents must be ended.
    pub stop: Vec<Id>,
}

impl Command for Beat {
    type Reply = Pulse;

    fn run(self, writer: &mut Writer) -> Result<Pulse> {
        writer.check_is_runner()?;
        writer.store.put_runner(self.runner, writer.now, self.state)?;
        let mut stop = Vec::new();
        for news in self.runs {
            let run = news.run;
            stop.extend((!writer.take_news(news)?).then_some(run));
        }
        // Undo can bring back the claim of a run that has ended since.
        writer.unlogged(Writer::release_dead_claims)?;
        Ok(Pulse { stop })
    }
}

/// Takes a runner that has ended off the board.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retire {
    pub runner: Id,
}

impl Command for Retire {
    type Reply = ();

    fn run(self, writer: &mut Writer) -> Result<()> {
        writer.check_is_runner()?;
        writer.store.remove_runner(self.runner)
    }
}

/// Asks a run's runner to end it. The task then goes to Blocked, so that it is not started again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StopRun {
    /// A run's id, or a task for its latest run.
    pub run: TaskRef,
}

impl Command for StopRun {
    type Reply = Run;

    fn run(self, writer: &mut Writer) -> Result<Run> {
        let before = writer.run(self.run)?;
        if before.outcome != RunOutcome::Running {
            let message = format!("the run {} on {} has already ended", before.id, before.task);
            return Err(Error::conflict(message, "see `backlog run list`"));
        }
        writer.check_is_own(&before)?;
        let mut after = before.clone();
        if before.is_wanted() {
            after.stopped_by = Some(writer.caller.actor.clone());
            writer.store.update(&before, &after)?;
            let subject = Subject::on_task(&writer.store.get(before.task)?, Entity::Run, before.id);
            writer.announce(subject, EventAction::Updated, format!("Stopped the run on {}", before.task))?;
        }
        writer.present_run(after)
    }
}
