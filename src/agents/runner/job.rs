//! One run, on a thread of its own: the worktree, the setup, the agent, and what it leaves behind.
//! It never touches the board.

use std::{
    ffi::OsString,
    io::{self, BufRead, BufReader, Read, Write},
    path::PathBuf,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
    time::{Duration, Instant},
};

use super::Site;
use crate::{
    agents::{
        EditedPrompt, keeper,
        presets::{Errand, environment},
        processes::{end_all, exit_code},
        prompt::{self, Setting},
        repo::{Repository, Worktree},
        station::{Posting, brief},
        stream::Transcript,
    },
    model::{Branch, Error, Result, Run, text},
    ops::{context::Context, runs::Ending, work::Assignment},
    workspace::Phase,
};

/// What reaches a job while it waits for a child.
pub(super) enum Nudge {
    /// The run's lease has been renewed.
    Renewed,
    Stop(Ending),
    Exited(io::Result<std::process::ExitStatus>),
}

#[derive(Clone, Default)]
pub(super) struct SharedTranscript(Arc<Mutex<Transcript>>);

impl SharedTranscript {
    pub fn get(&self) -> MutexGuard<'_, Transcript> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Job {
    pub site: Arc<Site>,
    pub run: Run,
    pub assignment: Assignment,
    pub context: Context,
    pub branches: Vec<(Repository, Branch)>,
    pub program: PathBuf,
    pub cost_limit: Option<f64>,
    pub transcript: SharedTranscript,
    pub nudges: (Sender<Nudge>, Receiver<Nudge>),
}

/// How an agent that was started ended.
pub(super) enum Finish {
    Exited(i32),
    Cut(Ending),
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        Self::SetupFailed(error.message)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leftovers {
    AfterAnExit,
    AfterAKill,
}

/// Sandboxed agents cannot commit, and others forget to. Says whether there was anything.
pub(super) fn commit_leftovers(worktrees: &[Worktree], run: &Run, when: Leftovers) -> Result<bool> {
    let message = format!(
        "{}: {}\n\nLeft uncommitted by {} in run {}.",
        run.task,
        text::start(&text::line(&run.title), 60),
        run.actor,
        run.id
    );
    let mut has_committed = false;
    for worktree in worktrees.iter().filter(|worktree| worktree.is_own) {
        if when == Leftovers::AfterAKill {
            worktree.clear_stale_locks()?;
        }
        has_committed |= worktree.commit_leftovers(&message)?;
    }
    Ok(has_committed)
}

impl Job {
    pub fn carry_out(self) -> Finish {
        let deadline = Instant::now().checked_add(self.site.plan.limits.time.length);
        let (worktrees, arguments) = match self.prepare(deadline) {
            Ok(prepared) => prepared,
            Err(ending) => return Finish::Cut(ending),
        };
        self.transcript.get().start_afresh();
        self.transcript.get().note(&format!("starting {}", self.run.agent));
        let command =
            [self.program.clone().into()].into_iter().chain(arguments.into_iter().map(OsString::from));
        let finish = match worktrees.first().map(|own| self.supervise(own, command.collect(), deadline)) {
            Some(Ok(code)) => Finish::Exited(code),
            Some(Err(ending)) => Finish::Cut(ending),
            None => Finish::Cut(Ending::SetupFailed("it has no branch".to_owned())),
        };
        let when =
            if matches!(finish, Finish::Exited(0)) { Leftovers::AfterAnExit } else { Leftovers::AfterAKill };
        match commit_leftovers(&worktrees, &self.run, when) {
            Ok(true) => self.transcript.get().say("· committed what the agent left uncommitted"),
            Ok(false) => {}
            Err(error) => {
                self.transcript.get().uncommitted =
                    Some(format!("What the agent left is not committed: {error}"))
            }
        }
        finish
    }

    /// The worktrees, and the agent's arguments.
    fn prepare(&self, deadline: Option<Instant>) -> Result<(Vec<Worktree>, Vec<String>), Ending> {
        let (workspace, task) = (&self.site.workspace, &self.assignment.task);
        let mut worktrees = Vec::new();
        for (repository, branch) in &self.branches {
            let worktree = repository.worktree(branch)?;
            worktree.catch_up(!self.assignment.builds_on.is_empty())?;
            self.transcript.get().say(&format!("· on the branch {}", branch.name));
            worktree.set_up(|command| {
                self.transcript.get().note("running the setup command");
                match self.supervise(&worktree, command.into_iter().map(OsString::from).collect(), deadline) {
                    Ok(0) => Ok(()),
                    Ok(code) => Err(Ending::SetupFailed(format!("the setup command exited with {code}"))),
                    Err(Ending::Exited(reason)) => {
                        Err(Ending::SetupFailed(format!("during the setup, {reason}")))
                    }
                    Err(ending) => Err(ending),
                }
            })?;
            worktrees.push(worktree);
        }
        let Some(own) = worktrees.first() else { return Ok(Default::default()) };
        let setting = Setting {
            task: task.number,
            context: &self.context,
            database: &workspace.database,
            worktrees: &worktrees,
            condition: &own.condition()?,
            skill: Some(&self.run.skill),
        };
        let (claim, prompt) = (self.run.id.to_string(), prompt::write(Phase::Work, &setting));
        let posting = Posting {
            workspace,
            task,
            phase: Phase::Work,
            claim: claim.clone(),
            session: None,
            prompt,
            if_edited: EditedPrompt::Keep,
        };
        let (prompt_file, notes) = brief(own, posting)?;
        notes.iter().for_each(|note| self.transcript.get().note(note));
        let errand = Errand {
            workspace,
            task,
            actor: &self.run.actor,
            claim: &claim,
            worktrees: &worktrees,
            prompt_file,
            cost_limit: self.cost_limit,
            skill: Some(&self.run.skill),
        };
        let arguments = self.site.plan.agent.headless(&errand)?;
        Ok((worktrees, arguments))
    }

    /// Runs a command under a keeper until it exits or must be ended. Nothing of it is left running afterwards.
    fn supervise(
        &self,
        worktree: &Worktree,
        command: Vec<OsString>,
        deadline: Option<Instant>,
    ) -> Result<i32, Ending> {
        let (site, run) = (&self.site, self.run.id.to_string());
        if let Some(Nudge::Stop(ending)) =
            self.nudges.1.try_iter().find(|nudge| matches!(nudge, Nudge::Stop(_)))
        {
            return Err(ending);
        }
        let start = || {
            let (output, sink) = io::pipe()?;
            let mut keeper = keeper::kept(&site.own_program, command);
            keeper.current_dir(&worktree.path).env("PWD", &worktree.path).env("PATH", &site.path);
            keeper.envs(environment(&site.workspace, &self.assignment.task, &self.run.actor, &run));
            keeper
                .env("BACKLOG_REPO", &worktree.repository.root)
                .env_remove("CLAUDECODE")
                .env_remove("CLAUDE_CODE_SESSION_ID");
            io::Result::Ok((keeper.stdout(sink.try_clone()?).stderr(sink).spawn()?, output))
        };
        let (mut keeper, output) =
            start().map_err(|cause| Ending::Unavailable(format!("cannot start a process: {cause}")))?;
        let (mut leash, to_job, transcript) =
            (keeper.stdin.take(), self.nudges.0.clone(), self.transcript.clone());
        thread::spawn(move || to_job.send(Nudge::Exited(keeper.wait())).ok());
        let (is_reading, has_read) = channel::<()>();
        thread::spawn(move || {
            read_lines(output, &transcript);
            drop(is_reading);
        });
        let mut cut = None;
        let status = loop {
            match self.nudges.1.recv_timeout(Duration::from_millis(200)) {
                Ok(Nudge::Exited(status)) => break status.ok(),
                Ok(Nudge::Stop(ending)) => cut = cut.or(Some(ending)),
                // If the keeper is gone, its exit is on its way here.
                Ok(Nudge::Renewed) => drop(leash.as_mut().map(|leash| leash.write_all(b"."))),
                Err(_) => {}
            }
            cut = cut.or_else(|| self.limit_reached(deadline).map(Ending::Exited));
            leash.take_if(|_| cut.is_some());
        };
        if status.and_then(|status| status.code()).is_none() {
            end_all(&run, None);
        }
        // Something that has escaped may hold the pipe open for good.
        has_read.recv_timeout(Duration::from_secs(2)).ok();
        cut.map_or(Ok(status.and_then(exit_code).unwrap_or(1)), Err)
    }

    fn limit_reached(&self, deadline: Option<Instant>) -> Option<String> {
        let spent = self.transcript.get().cost_usd;
        match self.cost_limit.filter(|limit| spent.is_some_and(|spent| spent > *limit)) {
            Some(limit) => Some(format!("it reached its cost limit of ${limit:.2}")),
            None => deadline
                .filter(|deadline| *deadline <= Instant::now())
                .map(|_| format!("it reached its time limit of {}", self.site.plan.limits.time)),
        }
    }
}

fn read_lines(output: impl Read, transcript: &SharedTranscript) {
    // Room for a tool's result with a screenshot in it.
    const LONGEST: u64 = 16 * 1024 * 1024;
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while output.by_ref().take(LONGEST).read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
        transcript.get().take_line(&String::from_utf8_lossy(&line));
        line.clear();
    }
}

impl Finish {
    /// `wrote` says whether the agent wrote to the board.
    pub fn ending(self, transcript: &Transcript, wrote: bool) -> Ending {
        let code = match self {
            Self::Exited(code) => code,
            // An agent may sit out its whole time retrying a model that it cannot reach.
            Self::Cut(Ending::Exited(limit)) => {
                return transcript.trouble(false).map_or(Ending::Exited(limit), Ending::Unavailable);
            }
            Self::Cut(ending) => return ending,
        };
        if let Some(trouble) = transcript.trouble(code != 0 || !wrote) {
            return Ending::Unavailable(trouble);
        }
        let how = match code {
            _ if code == i32::from(keeper::FENCED) => {
                return Ending::Interrupted("the runner could not reach the board".to_owned());
            }
            _ if code == i32::from(keeper::NOT_FOUND) && !wrote => {
                return Ending::Unavailable("a program was not found; see `backlog run log`".to_owned());
            }
            129..=160 => format!("the agent was killed by signal {}", code - 128),
            _ => format!("the agent exited with {code}"),
        };
        let failure = transcript.failure.iter().map(|failure| format!(": {failure}"));
        let denied = transcript.denied.iter().map(|denied| format!("; it was not allowed {denied}"));
        Ending::Exited([how].into_iter().chain(failure).chain(denied).collect())
    }
}
