//! The runner: it takes ready tasks, and has an agent work on each in a worktree of its own.
//!
//! This thread alone talks to the board. Each run has a thread (`job`), and each agent a keeper.

mod dispatch;
mod job;
mod recovery;

use std::{
    collections::BTreeMap,
    ffi::OsString,
    io::IsTerminal,
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    time::{Duration, Instant},
};

pub use recovery::close_dead_runs;
use schemars::JsonSchema;
use serde::Serialize;
use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGTERM},
    iterator::Signals,
};

use self::{
    dispatch::Obstacles,
    job::{Finish, Nudge, SharedTranscript},
    recovery::Presence,
};
use super::{Agent, is_on_path, own_program, processes::host_name, repo::Push};
use crate::{
    model::{
        Caller, Error, ErrorCode, HEARTBEAT, Hold, Id, Result, Run, RunOutcome, RunnerState, SkillName,
        TaskNumber, TaskRef, TimeSpan,
    },
    ops::{
        Handle,
        comment::AddComment,
        project::ShowCurrentProject,
        runs::{Beat, EndRun, Ended, Ending, Intake, Retire, ShowRun, ShowRunners},
    },
    workspace::Workspace,
};

pub struct Plan {
    pub agent: Agent,
    pub skill: SkillName,
    pub intake: Intake,
    pub jobs: usize,
    /// Ends when nothing is ready or running.
    pub drain: bool,
    pub limits: Limits,
}

#[derive(Clone)]
pub struct Limits {
    pub time: TimeSpan,
    pub cost: Option<f64>,
    /// For the runs of any 24 hours.
    pub total_cost: Option<f64>,
    pub retry_after: Duration,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Summary {
    /// In the order in which they ended.
    pub runs: Vec<Run>,
    /// Ready tasks that were passed over.
    pub holds: Vec<Hold>,
    /// Why other ready tasks were not started.
    pub waiting: Option<String>,
}

/// What all of a runner's jobs share.
struct Site {
    workspace: Workspace,
    plan: Plan,
    /// Found at the start: after an upgrade, the system would name a deleted file.
    own_program: PathBuf,
    /// A `PATH` on which `backlog` is this program.
    path: OsString,
}

enum Event {
    Finished(Id, Finish),
    Pushed(TaskNumber, Result<Option<String>>),
    Signal,
}

struct Active {
    transcript: SharedTranscript,
    nudge: Sender<Nudge>,
}

struct Pause {
    reason: String,
    until: Option<Instant>,
}

struct Runner<'a> {
    id: Id,
    host: String,
    site: Arc<Site>,
    handle: &'a mut Handle,
    caller: Caller,
    tell: &'a mut dyn FnMut(String),
    events: (Sender<Event>, Receiver<Event>),
    active: BTreeMap<Id, Active>,
    /// Runs whose agents are gone, and that the board has yet to hear of.
    finished: Vec<EndRun>,
    pushes: usize,
    obstacles: Obstacles,
    pause: Option<Pause>,
    /// The last run to end wrote nothing to the board.
    is_in_doubt: bool,
    is_stopping: bool,
    /// What the board was last told, and when.
    reported: (RunnerState, Option<Instant>),
    ended: Vec<Run>,
}

/// Runs until it is stopped, or with `drain` until there is nothing to do. `tell` is given a line for each thing that happens.
pub fn run(
    workspace: Workspace,
    handle: &mut Handle,
    caller: &Caller,
    plan: Plan,
    tell: &mut dyn FnMut(String),
) -> Result<Summary> {
    let caller =
        Caller { actor: plan.agent.actor(&caller.actor), unconfirmed: false, claim: None, ..caller.clone() };
    let (id, own_program, events) = (Id(ulid::Ulid::generate()), own_program()?, channel());
    let folders = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let own_folder = own_program.parent().filter(|_| !is_on_path(&own_program)).map(PathBuf::from);
    let path = std::env::join_paths(own_folder.into_iter().chain(std::env::split_paths(&folders)))
        .unwrap_or(folders);
    // Under nohup the output is no terminal, and a hang-up is not meant to end it.
    let hangup = std::io::stdout().is_terminal().then_some(SIGHUP);
    let signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup));
    let (mut signals, to_runner) =
        (signals.map_err(|cause| Error::io("watch for signals", &cause))?, events.0.clone());
    std::thread::spawn(move || signals.forever().try_for_each(|_| to_runner.send(Event::Signal)).ok());
    let state = RunnerState {
        host: host_name(),
        project: handle.read(&caller, ShowCurrentProject {})?.project.map(|project| project.alias),
        assignee: plan.intake.assignee.clone(),
        jobs: plan.jobs,
        running: 0,
        paused: None,
        waiting: None,
        holds: Vec::new(),
    };
    let presence = Presence::announce(&workspace.home, id)?;
    let mut runner = Runner {
        id,
        host: state.host.clone(),
        site: Arc::new(Site { workspace, plan, own_program, path }),
        handle,
        caller,
        tell,
        events,
        active: BTreeMap::new(),
        finished: Vec::new(),
        pushes: 0,
        obstacles: Obstacles::default(),
        pause: None,
        is_in_doubt: false,
        is_stopping: false,
        reported: (state, None),
        ended: Vec::new(),
    };
    let outcome = runner.work();
    runner.abandon_jobs();
    if runner.finished.is_empty() && runner.handle.write(&runner.caller, Retire { runner: id }).is_ok() {
        presence.withdraw();
    }
    outcome.and_then(|()| runner.conclude())
}

impl Runner<'_> {
    fn work(&mut self) -> Result<()> {
        const TICK: Duration = Duration::from_millis(200);
        self.report()?;
        let (mut looked_at, mut trouble) = (None::<Instant>, None);
        loop {
            let has_changed = self.handle.changed();
            let is_due = looked_at.is_none_or(|at| at.elapsed() >= HEARTBEAT);
            match has_changed.and_then(|has_changed| self.step(is_due || has_changed)) {
                Ok(true) => return Ok(()),
                Ok(false) if is_due => (looked_at, trouble) = (Some(Instant::now()), None),
                Ok(false) => {}
                // The agents go on meanwhile, for as long as their keepers let them.
                Err(error) if error.code.will_pass() && !(self.is_stopping && self.active.is_empty()) => {
                    if trouble.as_ref() != Some(&error.message) {
                        (self.tell)(trouble.insert(error.message).clone());
                    }
                    looked_at = None;
                }
                Err(error) => return Err(error),
            }
            let first = self.events.1.recv_timeout(TICK).ok();
            for event in first.into_iter().chain(self.events.1.try_iter()).collect::<Vec<_>>() {
                self.take(event);
                looked_at = None;
            }
            if self.pause.take_if(|pause| pause.until.is_some_and(|until| until <= Instant::now())).is_some()
            {
                looked_at = None;
            }
        }
    }

    /// Says whether the runner is done. With `looks`, it reads the board again.
    fn step(&mut self, looks: bool) -> Result<bool> {
        while let Some(request) = self.finished.first().cloned() {
            match self.handle.write(&self.caller, request) {
                // The task was purged meanwhile.
                Err(error) if error.code == ErrorCode::NotFound => {}
                ended => self.take_ended(ended?, true),
            }
            self.finished.remove(0);
            // The next one to end must find a pause on the board.
            self.report_if_due()?;
        }
        if looks && !self.is_stopping {
            let open = self.handle.read(&self.caller, ShowRunners {})?.runs;
            let is_wanted = |id: &Id| open.iter().any(|run| run.id == *id && run.stopped_by.is_none());
            self.stop(
                &self.active.keys().copied().filter(|id| !is_wanted(id)).collect::<Vec<_>>(),
                "it was stopped",
            );
            // The answer to starting one may have been lost on the way.
            for run in open.iter().filter(|run| run.runner == self.id && !self.active.contains_key(&run.id)) {
                let ending = Ending::Interrupted("the runner could not reach the board".to_owned());
                self.finished.push(EndRun { run: run.id, ending, news: None, if_seen_at: None });
            }
            for ended in close_dead_runs(self.handle, &self.caller, &self.site.workspace.home, Some(self.id))?
            {
                self.take_ended(ended, false);
            }
            self.fill_slots()?;
        }
        self.report_if_due()?;
        let is_idle = self.active.is_empty() && self.finished.is_empty() && self.pushes == 0;
        Ok(is_idle && (self.is_stopping || (self.site.plan.drain && looks)))
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Signal => {
                self.is_stopping = true;
                (self.tell)("stopping".to_owned());
                self.stop(&self.active.keys().copied().collect::<Vec<_>>(), "the runner was stopped");
            }
            Event::Finished(run, finish) => {
                let Some(active) = self.active.remove(&run) else { return };
                let shown = self.handle.read(&self.caller, ShowRun { run: TaskRef::Id(run) }).ok();
                let (mut transcript, wrote) =
                    (active.transcript.get(), shown.as_ref().is_some_and(|run| run.wrote));
                shown
                    .zip(transcript.uncommitted.take())
                    .into_iter()
                    .for_each(|(run, warning)| self.warn(run.task, warning));
                let ending = match finish.ending(&transcript, wrote) {
                    // A service manager signals the agents along with the runner.
                    Ending::Exited(_) | Ending::SetupFailed(_) if self.is_stopping => {
                        Ending::Interrupted("the runner was stopped".to_owned())
                    }
                    ending => ending,
                };
                self.finished.push(EndRun {
                    run,
                    ending,
                    news: Some(transcript.news(run)),
                    if_seen_at: None,
                });
            }
            Event::Pushed(task, outcome) => {
                self.pushes -= 1;
                match outcome {
                    Ok(branch) => branch
                        .into_iter()
                        .for_each(|branch| (self.tell)(format!("{task} pushed as {branch}"))),
                    Err(error) => self.warn(task, error.message),
                }
            }
        }
    }

    /// Says it on the task too, where it will be seen in the morning.
    fn warn(&mut self, task: TaskNumber, body: String) {
        (self.tell)(format!("{task}: {body}"));
        self.handle.write(&self.caller, AddComment { task: task.into(), body, role: None }).ok();
    }

    fn take_ended(&mut self, Ended { run, status, fault, to_push }: Ended, is_own: bool) {
        let reason = if run.reason.is_empty() { String::new() } else { format!(" ({})", run.reason) };
        (self.tell)(format!("{} is in {}: {}{reason}", run.task, status.title(), run.outcome.words()));
        if is_own {
            self.is_in_doubt = !run.wrote;
            if let Some(fault) = fault {
                self.pause_for(fault, None);
            } else if run.outcome == RunOutcome::Unavailable {
                self.pause_for(run.reason.clone(), Some(self.site.plan.limits.retry_after));
            }
        }
        // The board has told us what to push, whoever moved the task.
        self.handle.take_pushes();
        for push in Push::all_of(run.task, to_push) {
            let (site, to_runner) = (self.site.clone(), self.events.0.clone());
            self.pushes += 1;
            std::thread::spawn(move || {
                let pushed =
                    push.send(&site.workspace.home).map(|is_pushed| is_pushed.then_some(push.branch.name));
                to_runner.send(Event::Pushed(push.task, pushed)).ok()
            });
        }
        self.ended.push(run);
    }

    fn stop(&self, runs: &[Id], reason: &str) {
        for active in runs.iter().filter_map(|run| self.active.get(run)) {
            active.nudge.send(Nudge::Stop(Ending::Interrupted(reason.to_owned()))).ok();
        }
    }

    fn state(&self) -> RunnerState {
        RunnerState {
            running: self.active.len(),
            paused: self.pause.as_ref().map(|pause| pause.reason.clone()),
            waiting: self.obstacles.waiting(),
            holds: self
                .obstacles
                .holds
                .iter()
                .map(|(task, reason)| Hold { task: *task, reason: reason.clone() })
                .collect(),
            ..self.reported.0.clone()
        }
    }

    fn report_if_due(&mut self) -> Result<()> {
        const LOG_DELAY: Duration = Duration::from_millis(400);
        let has_news = self.active.values().any(|active| active.transcript.get().has_news());
        let is_due =
            self.reported.1.is_none_or(|at| at.elapsed() >= if has_news { LOG_DELAY } else { HEARTBEAT });
        if is_due || self.state() != self.reported.0 { self.report() } else { Ok(()) }
    }

    /// Renews the leases, and sends the logs.
    fn report(&mut self) -> Result<()> {
        let runs: Vec<_> =
            self.active.iter().map(|(run, active)| active.transcript.get().news(*run)).collect();
        let state = self.state();
        let pulse = self
            .handle
            .write(&self.caller, Beat { runner: self.id, state: state.clone(), runs: runs.clone() });
        for (active, news) in self.active.values().zip(runs) {
            match &pulse {
                Ok(_) => drop(active.nudge.send(Nudge::Renewed)),
                Err(_) => active.transcript.get().resend(news.log),
            }
        }
        self.stop(&pulse?.stop, "it was stopped");
        let (before, _) = std::mem::replace(&mut self.reported, (state.clone(), Some(Instant::now())));
        let paused = state.paused.filter(|reason| before.paused.as_ref() != Some(reason));
        let waiting = state.waiting.filter(|reason| before.waiting.as_ref() != Some(reason));
        let holds = state.holds.iter().filter(|hold| !before.holds.contains(hold));
        (paused.map(|reason| format!("paused: {reason}")).into_iter())
            .chain(waiting.map(|reason| format!("waiting: {reason}")))
            .chain(holds.map(|hold| format!("{} {}", hold.task, hold.reason)))
            .for_each(&mut self.tell);
        Ok(())
    }

    /// After an error of the board's, ends the agents. Whoever next looks at the board closes their runs.
    fn abandon_jobs(&mut self) {
        self.stop(&self.active.keys().copied().collect::<Vec<_>>(), "the runner failed");
        while !self.active.is_empty()
            && let Ok(event) = self.events.1.recv()
        {
            self.take(event);
        }
    }

    fn conclude(self) -> Result<Summary> {
        let RunnerState { paused, waiting, holds, .. } = self.state();
        let hint = "put that right, unblock any task whose setup failed, and start the runner again";
        let paused = paused
            .map(|reason| Error::new(ErrorCode::Failed, format!("the runner cannot go on: {reason}"), hint));
        match paused.or(self.obstacles.unusable.into_values().next()) {
            Some(error) if !self.is_stopping => Err(error),
            _ => Ok(Summary { runs: self.ended, holds, waiting }),
        }
    }
}
