//! Choosing a runner's next task, and claiming it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{
        Alias, Entity, Error, EventAction, Id, Result, Run, RunOutcome, SkillName, Status, TaskNumber,
        TaskSort, limits,
    },
    ops::{
        Command, Query, Reader, Writer,
        core::Subject,
        task::{NextTask, Selection},
        work::{Assignment, NewBranch},
    },
    store::{Key, Lane, ProjectRow, RunRow, TaskRow, Window, tasks_in},
};

/// Which tasks a runner takes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Intake {
    /// None stands for any ready task.
    pub assignee: Option<String>,
    /// How many of a project's tasks may be in To test, or on their way there.
    pub review_limit: Option<u32>,
}

impl Intake {
    /// Why no run may start in the project now.
    fn obstacle(&self, reader: &Reader, project: &ProjectRow) -> Result<Option<String>> {
        let lanes = reader.store.lanes(Some(project.key))?;
        let mut bound_for_review = tasks_in(&lanes, Status::Review, &[Lane::Active]);
        for run in reader.store.open_runs()? {
            let task: TaskRow = reader.store.get(run.task)?;
            bound_for_review += usize::from(task.project == project.key && task.status == Status::Doing);
        }
        match self.review_limit.filter(|limit| bound_for_review >= *limit as usize) {
            Some(limit) => Ok(Some(format!("To test in {} is at its limit of {limit}", project.alias))),
            None => reader.doing_is_full(project),
        }
    }

    fn selection(&self) -> Selection {
        Selection {
            owners: self.assignee.iter().cloned().collect(),
            ready: Some(true),
            ..Selection::default()
        }
    }
}

/// The ready task to start next: the first in the board's order, except that one whose last run came
/// to nothing goes after the others. A broken agent then shows on three tasks before it uses up one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FindWork {
    pub intake: Intake,
    pub skip: Vec<TaskNumber>,
    pub skip_projects: Vec<Alias>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Offer {
    pub assignment: Option<Assignment>,
    /// The task's last run came to nothing.
    pub is_doubtful: bool,
    /// What keeps ready tasks from being offered.
    pub obstacle: Option<String>,
    /// What the caller's runs of the last 24 hours have cost.
    pub spent_usd: f64,
}

impl Query for FindWork {
    type Reply = Offer;

    fn run(self, reader: &Reader) -> Result<Offer> {
        const LOOKED_AT: usize = 16;
        let store = reader.store;
        let day_ago = reader.now.minus(Duration::from_secs(86_400));
        let mut offer =
            Offer { spent_usd: store.cost_since(&reader.caller.actor, day_ago)?, ..Offer::default() };
        let mut ready = self.intake.selection().filter(reader, &NextTask::lanes(reader)?)?;
        for lane in std::mem::take(&mut ready.lanes) {
            let project = reader.project_of(lane.project)?;
            match self.intake.obstacle(reader, &project)? {
                _ if self.skip_projects.contains(&project.alias) => {}
                None => ready.lanes.push(lane),
                obstacle if store.first_task(&ready.within(lane))?.is_some() => offer.obstacle = obstacle,
                Some(_) => {}
            }
        }
        let window = Window { offset: 0, limit: self.skip.len().saturating_add(LOOKED_AT) };
        let mut candidates = Vec::new();
        for number in store.list_tasks(&ready, TaskSort::Priority, window)?.0 {
            let task = reader.task(number)?;
            let last = store.runs_of(number)?.into_iter().next();
            if self.skip.contains(&number)
                || last.as_ref().is_some_and(|run| run.outcome == RunOutcome::Running)
            {
                continue;
            }
            let failed_at =
                last.filter(|run| run.cycle == task.cycle && run.is_silent()).map(|run| run.seen_at);
            candidates.push((failed_at, task));
        }
        if let Some((failed_at, task)) = candidates.into_iter().min_by_key(|(failed_at, _)| *failed_at) {
            (offer.assignment, offer.is_doubtful) = (Some(reader.assignment(task)?), failed_at.is_some());
        }
        Ok(offer)
    }
}

/// Claims an offered task for a new run. It is a conflict if the task has changed since, or there is no longer room.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartRun {
    pub task: TaskNumber,
    /// The revision that was offered.
    pub rev: u32,
    pub intake: Intake,
    pub runner: Id,
    pub agent: String,
    pub skill: SkillName,
    pub host: String,
    pub branches: Vec<NewBranch>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Started {
    pub run: Run,
    pub assignment: Assignment,
}

impl Command for StartRun {
    type Reply = Started;

    fn run(self, writer: &mut Writer) -> Result<Started> {
        writer.check_is_runner()?;
        limits::title("agent", &self.agent).and(limits::short("host", &self.host))?;
        let before = writer.task(self.task)?;
        writer.check_no_other_run(self.task)?;
        let has_changed = (before.rev, before.status, before.lane) != (self.rev, Status::Todo, Lane::Active);
        let obstacle = self.intake.obstacle(writer, &*writer.project_of(before.project)?)?;
        if let Some(obstacle) = obstacle.or(has_changed.then(|| format!("{} has changed", self.task))) {
            return Err(Error::conflict(obstacle, "look for work again"));
        }
        let run = RunRow {
            key: Key::NEW,
            id: writer.new_id(),
            task: self.task,
            runner: self.runner,
            actor: writer.caller.actor.clone(),
            agent: self.agent,
            skill: self.skill,
            host: self.host,
            cycle: before.cycle,
            attempt: writer.attempts_spent(&before)?.saturating_add(1),
            outcome: RunOutcome::Running,
            charged: false,
            wrote: false,
            stopped_by: None,
            started_at: writer.now,
            seen_at: writer.now,
            turns: None,
            cost_usd: None,
            action: String::new(),
            reason: String::new(),
        };
        let run = writer.store.insert(run)?;
        let after = TaskRow {
            holder_run: Some(run.id.to_string()),
            started_in_run: true,
            ..writer.in_status(before.clone(), Status::Doing)?
        };
        // Taking the claim back would not stop the agent, so it is no step for undo.
        let task = writer.unlogged(|writer| writer.save_task(&before, after, None))?;
        let summary = format!("Started {} on {}, attempt {}", run.agent, task.key, run.attempt);
        writer.announce(Subject::on_task(&task, Entity::Run, run.id), EventAction::Started, summary)?;
        self.branches.into_iter().try_for_each(|branch| writer.add_branch(task.key, branch))?;
        Ok(Started { run: writer.present_run(run)?, assignment: writer.assignment(task)? })
    }
}
