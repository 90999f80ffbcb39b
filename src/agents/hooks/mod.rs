//! Claude Code's hooks. They only read the board: leave to exit is one thing, and a task's status another.

mod conversation;
mod settings;

use std::path::PathBuf;

use serde::Serialize;

pub use self::conversation::HookInput;
pub(super) use self::settings::{install, uninstall};
use crate::{
    model::{Actor, Caller, Error, Result, Status, TaskNumber, TaskRef},
    ops::{
        Handle, Query,
        context::{GetContext, USUAL_BUDGET},
        work::GetAssignment,
    },
    workspace::{Briefing, Choices, Phase, Setup, Workspace, checkout_holding, variable},
};

/// Sends the agent back to work.
#[derive(Serialize)]
pub struct Block {
    decision: &'static str,
    reason: String,
}

/// A checkout that was prepared for an agent.
struct Station {
    briefing: Briefing,
    git_dir: PathBuf,
}

impl Station {
    /// The agent may have gone into another folder since it started.
    fn of(input: &HookInput) -> Option<Self> {
        let here = input.cwd.clone().or_else(|| std::env::current_dir().ok());
        here.into_iter().chain(variable("CLAUDE_PROJECT_DIR").map(PathBuf::from)).find_map(|folder| {
            let (_, git_dir) = checkout_holding(&folder)?;
            Some(Self { briefing: Briefing::in_force(&git_dir)?, git_dir })
        })
    }

    fn is_tasks_own(&self) -> bool {
        self.briefing.borrowed_on.is_none()
    }

    /// Whether this is the conversation that the checkout was prepared for.
    fn expects(&self, input: &HookInput) -> bool {
        let (briefing, Some(session)) = (&self.briefing, &input.session_id) else { return false };
        match (variable("BACKLOG_RUN"), &briefing.session) {
            (Some(run), _) => run == briefing.claim,
            (None, Some(own)) if own == session => true,
            (None, bound) => {
                input.opens_with(&briefing.prompt_file).unwrap_or(bound.is_none() && self.is_tasks_own())
            }
        }
    }

    fn open_board(&self) -> Result<Handle> {
        Workspace::find(Choices { db: Some(self.briefing.database.clone().into()), ..Choices::default() })?
            .open(Setup::Never)
    }

    fn read<Q: Query>(&self, handle: &mut Handle, query: impl FnOnce(TaskRef) -> Q) -> Result<Q::Reply> {
        handle.read(&Caller::new(Actor::ai("hook")), query(TaskRef::Id(self.briefing.task_id)))
    }

    /// Whether the work that it was prepared for is still to be done.
    fn is_due(&self, handle: &mut Handle) -> Result<bool> {
        let assignment = self.read(handle, |task| GetAssignment { task })?;
        Ok(assignment.task.archived_at.is_none()
            && match self.briefing.phase {
                Phase::Work => assignment.claim.as_ref() == Some(&self.briefing.claim),
                Phase::Review => assignment.task.status == Status::Review,
            })
    }
}

fn has_promise(message: &str) -> bool {
    let mut promises = message.split("<promise>").skip(1).filter_map(|rest| rest.split_once("</promise>"));
    promises.any(|(promise, _)| promise.trim() == "PHASE_DONE" || promise.trim_start().starts_with("BLOCKED"))
}

/// None lets the agent exit.
pub fn stop(input: &HookInput) -> Result<Option<Block>> {
    let Some(mut station) = Station::of(input).filter(|station| station.expects(input)) else {
        return Ok(None);
    };
    let is_unfinished = input.last_message().is_some_and(|message| !has_promise(&message));
    if !is_unfinished
        || station.briefing.iterations_left == 0
        || !station.is_due(&mut station.open_board()?)?
    {
        return Ok(None);
    }
    // Counted before the agent is sent back: if the count cannot be saved, there would be no end to it.
    let briefing = &mut station.briefing;
    (briefing.iterations_left, briefing.session) = (briefing.iterations_left - 1, input.session_id.clone());
    briefing.save(&station.git_dir)?;
    let Briefing { task, prompt_file, iterations_left, .. } = briefing;
    let reason = format!(
        "{task} is not finished. Read {prompt_file} again, run `backlog context {task}`, and go on. \
         Its last section says how to finish, and how to hand off if you need a person. \
         (You will be sent back at most {iterations_left} more times. A person ends this with `backlog hook release`.)"
    );
    Ok(Some(Block { decision: "block", reason }))
}

/// What to add to the conversation's context.
pub fn session_start(input: &HookInput) -> Result<Option<String>> {
    let station = Station::of(input).filter(|station| station.is_tasks_own() || station.expects(input));
    let Some(station) = station else { return Ok(None) };
    let mut handle = station.open_board()?;
    if !station.is_due(&mut handle)? {
        return Ok(None);
    }
    let context = station.read(&mut handle, |task| GetContext { task: Some(task), budget: USUAL_BUDGET })?;
    let Briefing { task, prompt_file, .. } = &station.briefing;
    Ok(Some(format!(
        "This checkout is for {task}. If you are to work on it, {prompt_file} says how.\n\n{context}"
    )))
}

/// Has the stop hook let every agent in the present checkout go, until the next launch.
pub fn release() -> Result<TaskNumber> {
    let station = Station::of(&HookInput::default());
    let Station { briefing, git_dir } = station.ok_or_else(|| {
        Error::not_found("no agent is held in this checkout", "run it in the task's worktree")
    })?;
    Briefing { iterations_left: 0, ..briefing.clone() }.save(&git_dir).map(|()| briefing.task)
}
