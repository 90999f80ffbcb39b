//! Closing a run. The board says how it went; the runner only adds how the agent ended.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RunNews;
use crate::{
    model::{
        ATTEMPTS, Branch, Chore, Entity, EventAction, Handoff, Id, LEASE, Result, Run, RunOutcome, Status,
        TaskNumber, TaskRef, Timestamp, text,
    },
    ops::{Command, Reader, Writer, core::Subject},
    store::{Key, RunRow, TaskRow, TimeRow},
};

/// How many different tasks in a row may come to nothing before the fault is taken to be the agent's.
const SILENT_TASKS: usize = 3;

/// How the agent ended, in the runner's words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// By itself, or at a limit.
    Exited(String),
    SetupFailed(String),
    /// It could not work on any task, as at a usage limit.
    Unavailable(String),
    Interrupted(String),
    Lost(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EndRun {
    pub run: Id,
    pub ending: Ending,
    /// The last of it.
    pub news: Option<RunNews>,
    /// For closing another's run: it is left open if it has been heard of since.
    pub if_seen_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ended {
    pub run: Run,
    /// Where the task is now.
    pub status: Status,
    /// Why the runner should start nothing more.
    pub fault: Option<String>,
    pub to_push: Vec<Branch>,
}

impl RunRow {
    /// It had its chance, and wrote nothing to the board.
    pub(super) fn is_silent(&self) -> bool {
        !self.wrote
            && matches!(
                self.outcome,
                RunOutcome::Unfinished | RunOutcome::SetupFailed | RunOutcome::Unavailable
            )
    }
}

impl Reader<'_> {
    pub(super) fn attempts_spent(&self, task: &TaskRow) -> Result<u32> {
        let spent =
            self.store.runs_of(task.key)?.into_iter().filter(|run| run.charged && run.cycle == task.cycle);
        Ok(spent.count().try_into().unwrap_or(u32::MAX))
    }
}

/// What the end of a run comes to, and whether the task is still the run's to put somewhere.
fn judge(run: &RunRow, task: &TaskRow, ending: Ending, has_question: bool) -> (RunOutcome, String, bool) {
    let is_held = task.holder_run == Some(run.id.to_string()) && task.standing().is_open();
    let is_put_back = task.status == Status::Todo && task.cycle == run.cycle && task.standing().is_open();
    if let Some(stopper) = &run.stopped_by {
        let reason = if is_held { "stopped the run" } else { "stopped the run, or took the task" };
        return (RunOutcome::Stopped, format!("{stopper} {reason}"), is_held);
    }
    let (outcome, reason) = match ending {
        _ if task.status == Status::Blocked => (RunOutcome::HandedOff, String::new()),
        _ if !is_held && !is_put_back => (RunOutcome::Delivered, String::new()),
        _ if has_question => (RunOutcome::HandedOff, "the agent asked a question".to_owned()),
        Ending::Exited(reason) => (RunOutcome::Unfinished, reason),
        Ending::SetupFailed(reason) => (RunOutcome::SetupFailed, reason),
        Ending::Unavailable(reason) => (RunOutcome::Unavailable, reason),
        Ending::Interrupted(reason) => (RunOutcome::Interrupted, reason),
        Ending::Lost(reason) => (RunOutcome::Lost, reason),
    };
    (outcome, text::start(&reason, 1_000), is_held || is_put_back)
}

impl Command for EndRun {
    type Reply = Ended;

    fn run(self, writer: &mut Writer) -> Result<Ended> {
        writer.check_is_runner()?;
        self.news.map(|news| writer.take_news(news)).transpose()?;
        let run = writer.run(TaskRef::Id(self.run))?;
        let is_open =
            run.outcome == RunOutcome::Running && self.if_seen_at.is_none_or(|at| at == run.seen_at);
        let is_lost = matches!(self.ending, Ending::Lost(_)) && run.seen_at.plus(LEASE) < writer.now;
        let is_open = is_open && (is_lost || writer.check_is_own(&run).is_ok());
        let fault =
            if is_open { writer.unlogged(|writer| writer.close_run(&run, self.ending))? } else { None };
        let task: TaskRow = writer.store.get(run.task)?;
        let is_due = is_open
            && matches!(task.status, Status::Review | Status::Blocked)
            && writer.project_of(task.project)?.push;
        let to_push = if is_due { writer.branches(&task)? } else { Vec::new() };
        Ok(Ended {
            run: writer.present_run(writer.store.get(run.key)?)?,
            status: task.status,
            fault,
            to_push,
        })
    }
}

impl Writer<'_> {
    fn close_run(&mut self, open: &RunRow, ending: Ending) -> Result<Option<String>> {
        let task: TaskRow = self.store.get(open.task)?;
        // A lost run lasted until it was last heard of.
        let seen_at = if matches!(ending, Ending::Lost(_)) { open.seen_at } else { self.now };
        let has_question = self.store.open_questions_on(task.key)? > 0;
        let (outcome, reason, is_ours) = judge(open, &task, ending, has_question);
        let mut run = RunRow { outcome, reason, seen_at, ..open.clone() };
        let is_paused = self
            .store
            .runners()?
            .iter()
            .any(|runner| runner.id == run.runner && runner.state.paused.is_some());
        run.charged = matches!(outcome, RunOutcome::Unfinished | RunOutcome::Lost | RunOutcome::SetupFailed)
            && !(is_paused && run.is_silent());
        self.store.update(open, &run)?;
        let fault = self.forgive_silent_streak(run.runner)?;

        let summary = format!("Ended the run on {}: {}", task.key, outcome.words());
        self.announce(Subject::on_task(&task, Entity::Run, run.id), EventAction::Ended, summary)?;
        self.log_run_time(&run)?;
        if is_ours && let Some(handoff) = self.handoff_after(&run, &task)? {
            self.move_by_rule(task.key, Status::Blocked)?;
            self.add_handoff(&task, None, handoff)?;
        }
        self.release_dead_claims()?;
        Ok(fault)
    }

    /// If the runner's last runs all came to nothing, on enough different tasks, none of them counts.
    fn forgive_silent_streak(&mut self, runner: Id) -> Result<Option<String>> {
        let ended = self.store.runs_ended_by(runner, SILENT_TASKS * ATTEMPTS as usize * 2)?;
        let streak: Vec<_> =
            ended.iter().take_while(|run| !run.wrote).filter(|run| run.is_silent() && run.charged).collect();
        let tasks: Vec<_> = streak.iter().map(|run| run.task).collect::<BTreeSet<_>>().into_iter().collect();
        if tasks.len() < SILENT_TASKS {
            return Ok(None);
        }
        for run in &streak {
            self.store.update(*run, &RunRow { charged: false, ..(*run).clone() })?;
        }
        let last = streak.first().map(|run| run.reason.as_str()).unwrap_or_default();
        Ok(Some(format!(
            "the runs on {} wrote nothing to the board; last, {last}",
            TaskNumber::join(&tasks, ", ")
        )))
    }

    /// What to tell a person, unless the task is to be tried again.
    fn handoff_after(&self, run: &RunRow, task: &TaskRow) -> Result<Option<Handoff>> {
        let (number, reason) = (task.key, &run.reason);
        let read_log = format!("Read `backlog run log {number}`, and clear the way or reword the task");
        let (why, todo) = match run.outcome {
            RunOutcome::Stopped => (format!("{reason}."), "Unblock the task to have it run again".to_owned()),
            RunOutcome::HandedOff => (
                "The agent asked a question, and ended.".to_owned(),
                "Answer it, then unblock the task".to_owned(),
            ),
            RunOutcome::SetupFailed => (
                format!("The worktree could not be prepared, so no agent was started: {reason}."),
                "Mend the setup, then unblock the task".to_owned(),
            ),
            RunOutcome::Unfinished | RunOutcome::Lost if self.attempts_spent(task)? >= ATTEMPTS => {
                (format!("{ATTEMPTS} runs ended with the task unfinished. In the last, {reason}."), read_log)
            }
            _ => return Ok(None),
        };
        let log = if run.outcome == RunOutcome::HandedOff {
            String::new()
        } else {
            text::last_lines(&self.store.log_of(run.key)?)
        };
        Ok(Some(Handoff { why, todo: vec![Chore { text: todo, checked: false }], log, ..Handoff::default() }))
    }

    fn log_run_time(&mut self, run: &RunRow) -> Result<()> {
        let row = TimeRow {
            key: Key::NEW,
            id: self.new_id(),
            live: true,
            task: run.task,
            seconds: run.started_at.seconds_until(run.seen_at).max(1).try_into().unwrap_or(u32::MAX),
            actor: run.actor.clone(),
            created_at: self.now,
            note: format!("run {}", run.id),
        };
        self.create(row).map(drop)
    }

    /// Returns to To do whatever an ended run still holds: its own task, and any that its agent claimed.
    pub(super) fn release_dead_claims(&mut self) -> Result<()> {
        self.store
            .held_by_ended_runs()?
            .into_iter()
            .try_for_each(|task| self.move_by_rule(task, Status::Todo))
    }

    fn move_by_rule(&mut self, task: TaskNumber, status: Status) -> Result<()> {
        let before: TaskRow = self.store.get(task)?;
        let after = self.in_status(before.clone(), status)?;
        self.by_rule(|writer| writer.save_task(&before, after, None)).map(drop)
    }
}
