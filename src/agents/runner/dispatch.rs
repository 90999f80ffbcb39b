//! Finding the next task that can be started here, and starting it.

use std::{
    collections::BTreeMap,
    sync::mpsc::channel,
    time::{Duration, Instant},
};

use super::{
    Active, Event, Pause, Runner,
    job::{Job, SharedTranscript},
};
use crate::{
    agents::{
        launch::plan_branches,
        prompt,
        repo::{Repository, adopt, missing_groundwork},
    },
    model::{Alias, Branch, Error, ErrorCode, HEARTBEAT, Result, TaskNumber},
    ops::{
        context::GetContext,
        runs::{EndRun, Ending, FindWork, StartRun},
        work::Assignment,
    },
};

/// What keeps ready tasks from being started. Git is asked again only now and then.
#[derive(Default)]
pub(super) struct Obstacles {
    pub holds: BTreeMap<TaskNumber, String>,
    /// Projects whose repository cannot be used.
    pub unusable: BTreeMap<Alias, Error>,
    /// A full column.
    pub on_the_board: Option<String>,
    since: Option<Instant>,
    fetched: BTreeMap<Alias, Instant>,
}

impl Obstacles {
    pub fn waiting(&self) -> Option<String> {
        self.unusable.values().map(ToString::to_string).next().or(self.on_the_board.clone())
    }
}

impl Runner<'_> {
    /// Starts runs until every slot is taken or nothing more can be started.
    pub(super) fn fill_slots(&mut self) -> Result<()> {
        if self.obstacles.since.is_none_or(|since| since.elapsed() >= HEARTBEAT) {
            let fetched = std::mem::take(&mut self.obstacles.fetched);
            self.obstacles = Obstacles { since: Some(Instant::now()), fetched, ..Obstacles::default() };
        }
        let (limits, began) = (self.site.plan.limits.clone(), Instant::now());
        while self.active.len() < self.site.plan.jobs && self.pause.is_none() {
            // With very many tasks to pass over, the leases must not wait for the last of them.
            if began.elapsed() > HEARTBEAT {
                self.report()?;
            }
            let search = FindWork {
                intake: self.site.plan.intake.clone(),
                skip: self.obstacles.holds.keys().copied().collect(),
                skip_projects: self.obstacles.unusable.keys().cloned().collect(),
            };
            let offer = self.handle.read(&self.caller, search)?;
            self.obstacles.on_the_board = offer.obstacle;
            // The runs under way will show whether it is the task or the agent that is at fault.
            let is_too_soon = offer.is_doubtful && self.is_in_doubt && !self.active.is_empty();
            let Some(mut assignment) = offer.assignment.filter(|_| !is_too_soon) else { break };
            let left = limits.total_cost.map(|total| total - offer.spent_usd);
            if let Some(total) = limits.total_cost.filter(|_| left.is_some_and(|left| left < 0.01)) {
                let reason = format!(
                    "the runs of the last 24 hours cost ${:.2}, and the limit is ${total:.2}",
                    offer.spent_usd
                );
                self.pause_for(reason, Some(limits.retry_after));
                break;
            }
            let cost_limit = limits.cost.into_iter().chain(left).reduce(f64::min);
            match self.branches_for(&mut assignment) {
                Ok(Ok(branches)) => self.start(assignment, branches, cost_limit)?,
                Ok(Err(reason)) => drop(self.obstacles.holds.insert(assignment.task.number, reason)),
                Err(error) if error.code.will_pass() => return Err(error),
                Err(error) => drop(self.obstacles.unusable.insert(assignment.task.project.alias, error)),
            }
        }
        Ok(())
    }

    /// The task's branches, or why it has to wait. An error is about its whole project.
    fn branches_for(
        &mut self,
        assignment: &mut Assignment,
    ) -> Result<Result<Vec<(Repository, Branch)>, String>> {
        const FETCH_EVERY: Duration = Duration::from_secs(60);
        let (site, project) = (self.site.clone(), &mut assignment.task.project);
        let home = &site.workspace.home;
        if let Some(note) = adopt(self.handle, &self.caller, home, project)? {
            (self.tell)(note);
        }
        let repository = Repository::open(home, &project.alias, &project.repo_path)?;
        // Where branches are pushed, they may well be merged on the remote.
        if project.push
            && self.obstacles.fetched.get(&project.alias).is_none_or(|at| at.elapsed() > FETCH_EVERY)
        {
            repository.fetch().unwrap_or_else(|error| (self.tell)(error.message));
            self.obstacles.fetched.insert(project.alias.clone(), Instant::now());
        }
        repository.base()?;
        let plan = || match missing_groundwork(home, &assignment.builds_on)? {
            Some(wait) => Ok(Err(wait)),
            None => plan_branches(&site.workspace, &assignment.task, &assignment.branches, &[]).map(Ok),
        };
        Ok(plan().unwrap_or_else(|error| Err(error.message)))
    }

    fn start(
        &mut self,
        offered: Assignment,
        branches: Vec<(Repository, Branch)>,
        cost_limit: Option<f64>,
    ) -> Result<()> {
        let plan = &self.site.plan;
        let program = match plan.agent.program() {
            Ok(program) => program,
            Err(error) => {
                self.pause_for(format!("{}; {}", error.message, error.hint), Some(HEARTBEAT));
                return Ok(());
            }
        };
        let request = StartRun {
            task: offered.task.number,
            rev: offered.task.rev,
            intake: plan.intake.clone(),
            runner: self.id,
            agent: plan.agent.name(),
            skill: plan.skill.clone(),
            host: self.host.clone(),
            branches: branches.iter().map(|(_, branch)| branch.into()).collect(),
        };
        let started = match self.handle.write(&self.caller, request) {
            // Another runner, or a person, was quicker.
            Err(error) if error.code == ErrorCode::Conflict => return Ok(()),
            // That is about this task alone, which would otherwise be offered again at once.
            Err(error)
                if matches!(error.code, ErrorCode::NotFound | ErrorCode::Refused | ErrorCode::Invalid) =>
            {
                self.obstacles.holds.insert(offered.task.number, error.message);
                return Ok(());
            }
            started => started?,
        };
        let (run, task) = (started.run.id, started.run.task);
        let context = match self
            .handle
            .read(&self.caller, GetContext { task: Some(task.into()), budget: prompt::BUDGET })
        {
            Ok(context) => context,
            Err(error) => {
                let ending = Ending::Interrupted(error.message);
                self.finished.push(EndRun { run, ending, news: None, if_seen_at: None });
                return Ok(());
            }
        };
        (self.tell)(format!("{task} started, attempt {}: {}", started.run.attempt, started.run.title));
        let (transcript, nudges) = (SharedTranscript::default(), channel());
        self.active.insert(run, Active { transcript: transcript.clone(), nudge: nudges.0.clone() });
        let job = Job {
            site: self.site.clone(),
            run: started.run,
            assignment: started.assignment,
            context,
            branches,
            program,
            cost_limit,
            transcript,
            nudges,
        };
        let to_runner = self.events.0.clone();
        std::thread::spawn(move || to_runner.send(Event::Finished(run, job.carry_out())).ok());
        Ok(())
    }

    /// Without a time, it lasts until the runner is started again.
    pub(super) fn pause_for(&mut self, reason: String, time: Option<Duration>) {
        if self.pause.as_ref().is_none_or(|pause| pause.until.is_some()) {
            self.pause =
                Some(Pause { reason, until: time.and_then(|time| Instant::now().checked_add(time)) });
        }
    }
}
