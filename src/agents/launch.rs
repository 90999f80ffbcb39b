//! Readying a task for an agent that a person starts by hand.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Agent, EditedPrompt,
    presets::Errand,
    prompt::{self, Setting},
    repo::{Condition, Repository, Worktree, in_persons_checkout, missing_groundwork},
    setup::{SetupFailure, run_setup},
    station::{Posting, brief, edited_prompt},
};
use crate::{
    model::{
        Alias, Branch, Caller, Error, Project, Result, Status, Submission, Task, TaskNumber, TaskRef, text,
    },
    ops::{
        Handle,
        context::GetContext,
        delivery::{HandOff, Submit},
        project::ShowProject,
        task::{MoveTasks, ShowTask},
        work::{GetAssignment, Launch, NewBranch},
    },
    workspace::{Briefing, Phase, Workspace, variable},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    OwnWorktree,
    PresentCheckout,
}

pub struct LaunchOrder<'a> {
    pub workspace: &'a Workspace,
    pub task: TaskRef,
    pub agent: Agent,
    /// Is given the path of a prompt that has been edited, before anything is changed.
    pub ask: &'a dyn Fn(&std::path::Path) -> Result<EditedPrompt>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Launched {
    #[serde(rename = "ref")]
    pub number: TaskNumber,
    pub task: Task,
    /// Left out only by the review of a task that has no checkout here.
    #[serde(flatten)]
    pub start: Option<Start>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Start {
    #[serde(flatten)]
    pub checkout: Checkout,
    pub also: Vec<Checkout>,
    pub prompt: PathBuf,
    /// The `BACKLOG_RUN` that makes an agent part of the claim.
    pub run: String,
    /// The shell line that starts the agent.
    pub command: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Checkout {
    pub project: Alias,
    pub branch: String,
    pub base: String,
    pub worktree: PathBuf,
    #[serde(flatten)]
    pub condition: Condition,
}

impl Checkout {
    fn of(worktree: &Worktree) -> Result<Self> {
        let Branch { project, name: branch, base, .. } = worktree.branch.clone();
        let (base, condition) = (base.unwrap_or_default(), worktree.condition()?);
        Ok(Self { project, branch, base, worktree: worktree.path.clone(), condition })
    }
}

impl From<&Branch> for NewBranch {
    fn from(branch: &Branch) -> Self {
        Self {
            project: branch.project.to_string(),
            name: branch.name.clone(),
            base: branch.base.clone().unwrap_or_default(),
        }
    }
}

/// The task's branch in its own project's repository, in those that it already has one in, and in those of `also`.
pub(super) fn plan_branches(
    workspace: &Workspace,
    task: &Task,
    known: &[Branch],
    also: &[Project],
) -> Result<Vec<(Repository, Branch)>> {
    let made = || known.iter().filter(|branch| branch.base.is_some());
    let name =
        made().next().map_or_else(|| Branch::name_for(task.number, &task.title), |first| first.name.clone());
    let projects =
        [&task.project].into_iter().chain(also).map(|project| (&project.alias, &project.repo_path));
    let mut planned: Vec<(Repository, Branch)> = Vec::new();
    for (alias, repo_path) in projects.chain(made().map(|branch| (&branch.project, &branch.repo_path))) {
        let repository = Repository::open(&workspace.home, alias, repo_path)?;
        if planned.iter().all(|(earlier, _)| earlier.root != repository.root) {
            let branch = repository.branch_for(known, name.clone())?;
            planned.push((repository, branch));
        }
    }
    Ok(planned)
}

pub fn launch(
    handle: &mut Handle,
    caller: &Caller,
    order: LaunchOrder,
    place: Place,
    also: &[String],
) -> Result<Launched> {
    let workspace = order.workspace;
    super::runner::close_dead_runs(handle, caller, &workspace.home, None)?;
    let mut assignment = handle.read(caller, GetAssignment { task: order.task })?;
    let mut notes =
        Vec::from_iter(super::repo::adopt(handle, caller, &workspace.home, &mut assignment.task.project)?);
    let also = also.iter().map(|alias| handle.read(caller, ShowProject { project: alias.clone() }));
    let planned =
        plan_branches(workspace, &assignment.task, &assignment.branches, &also.collect::<Result<Vec<_>>>()?)?;
    let mut present = None;
    let mut if_edited = EditedPrompt::Keep;
    if let Some((repository, branch)) = planned.first() {
        let existing = repository.find_worktree(branch)?;
        if place == Place::PresentCheckout {
            present = Some(present_checkout(
                handle,
                caller,
                repository,
                branch,
                existing.as_ref(),
                &assignment.task,
            )?);
        } else if let Some(main) = existing.as_ref().filter(|existing| !existing.is_own) {
            return Err(in_persons_checkout(&branch.name, &main.path));
        }
        if_edited = order.about_prompt(present.as_ref().or(existing.as_ref()))?;
    }
    notes.extend(assignment.task.waiting_for.iter().map(|wait| format!("{} {wait}", assignment.task.number)));
    notes.extend(
        missing_groundwork(&workspace.home, &assignment.builds_on)?
            .map(|wait| format!("{} {wait}", assignment.task.number)),
    );

    let claim = Launch {
        task: order.task,
        branches: planned.iter().map(|(_, branch)| branch.into()).collect(),
        dry_run: false,
    };
    if let Some(present) = &mut present {
        // The switch can be refused as well as the claim, and neither should be left without the other.
        handle.write(caller, Launch { dry_run: true, ..claim.clone() })?;
        present.switch()?;
    }
    let claimed = handle.write(caller, claim)?;
    let prepare = |(repository, branch): &(Repository, Branch)| {
        let worktree = present.take().map_or_else(|| repository.worktree(branch), Ok)?;
        worktree.set_up(|arguments| run_setup(&worktree, arguments)).map(|()| worktree)
    };
    let worktrees = match planned.iter().map(prepare).collect::<Result<Vec<_>, _>>() {
        Ok(worktrees) => worktrees,
        Err(failure) => return Err(block(handle, caller, claimed.task.number, failure)),
    };
    let session = variable("CLAUDE_CODE_SESSION_ID").filter(|_| place == Place::PresentCheckout);
    let posting = Posting {
        workspace,
        task: &claimed.task,
        phase: Phase::Work,
        claim: claimed.claim.clone().unwrap_or_default(),
        session,
        prompt: String::new(),
        if_edited,
    };
    order.post(handle, caller, &worktrees, posting, notes)
}

/// The checkout that the user stands in, if nothing speaks against working on the task there.
fn present_checkout(
    handle: &mut Handle,
    caller: &Caller,
    repository: &Repository,
    branch: &Branch,
    existing: Option<&Worktree>,
    task: &Task,
) -> Result<Worktree> {
    let here = std::env::current_dir().map_err(|cause| Error::io("find the present folder", &cause))?;
    let present = repository.checkout_at(&here, branch)?;
    if let Some(elsewhere) = existing.filter(|existing| existing.path != present.path) {
        let message = format!("{} has a worktree, {}", task.number, elsewhere.path.display());
        return Err(Error::conflict(message, format!("work there, with `backlog launch {}`", task.number)));
    }
    if let Some(other) = Briefing::in_force(&present.git_dir).filter(|briefing| briefing.task_id != task.id)
        && let Ok(held) = handle.read(caller, GetAssignment { task: TaskRef::Id(other.task_id) })
        && held.claim == Some(other.claim)
    {
        let message = format!("this checkout is being used for {}", other.task);
        return Err(Error::conflict(
            message,
            format!("finish that first, or use `backlog launch {}`", task.number),
        ));
    }
    Ok(present)
}

/// Hands the task off, so that it does not sit in Doing with no agent.
fn block(
    handle: &mut Handle,
    caller: &Caller,
    task: TaskNumber,
    SetupFailure(error, log): SetupFailure,
) -> Error {
    let handoff = HandOff {
        task: task.into(),
        why: format!("The worktree could not be prepared, so no agent was started: {error}."),
        todo: vec![format!("Mend the setup, then run `backlog launch {task}` again")],
        done: String::new(),
        log: log.clone(),
    };
    let status = handle.write(caller, handoff).map_or(Status::Doing, |task| task.status).title();
    let message = text::append(&error.message, &log).trim_end().to_owned();
    Error { message, hint: format!("{task} is in {status}; mend that, and launch it again"), ..error }
}

/// Moves a task to To test, and readies its checkout for a reviewer.
pub fn review(
    handle: &mut Handle,
    caller: &Caller,
    order: LaunchOrder,
    summary: Option<String>,
) -> Result<Launched> {
    let workspace = order.workspace;
    let assignment = handle.read(caller, GetAssignment { task: order.task })?;
    let worktrees = super::repo::worktrees_of(&workspace.home, &assignment.branches);
    let if_edited = order.about_prompt(worktrees.first())?;
    if let Some(summary) = summary {
        let branch = assignment.branches.first().map(|branch| branch.name.clone()).unwrap_or_default();
        handle.write(
            caller,
            Submit { task: order.task, submission: Submission { summary, details: String::new(), branch } },
        )?;
    } else {
        handle.write(caller, MoveTasks::one(order.task, Status::Review))?;
    }
    let task = handle.read(caller, ShowTask::bare(order.task))?;
    let claim = format!("review-{}", ulid::Ulid::generate());
    let posting = Posting {
        workspace,
        task: &task,
        phase: Phase::Review,
        claim,
        session: None,
        prompt: String::new(),
        if_edited,
    };
    order.post(handle, caller, &worktrees, posting, Vec::new())
}

impl LaunchOrder<'_> {
    fn about_prompt(&self, worktree: Option<&Worktree>) -> Result<EditedPrompt> {
        let edited = worktree.and_then(|worktree| Some(worktree.path.join(edited_prompt(worktree)?)));
        edited.map_or(Ok(EditedPrompt::Keep), |path| (self.ask)(&path))
    }

    /// Writes the prompt, and says how to start the agent.
    fn post(
        &self,
        handle: &mut Handle,
        caller: &Caller,
        worktrees: &[Worktree],
        posting: Posting,
        mut notes: Vec<String>,
    ) -> Result<Launched> {
        let (task, claim) = (posting.task, posting.claim.clone());
        let Some((own, others)) = worktrees.split_first() else {
            notes.push(format!("{} has no checkout here, so no prompt was written", task.number));
            return Ok(Launched { number: task.number, task: task.clone(), start: None, notes });
        };
        let checkout = Checkout::of(own)?;
        let context = handle.read(caller, GetContext { task: Some(self.task), budget: prompt::BUDGET })?;
        let setting = Setting {
            task: task.number,
            context: &context,
            database: &self.workspace.database,
            worktrees,
            condition: &checkout.condition,
            skill: None,
        };
        let (prompt_file, remarks) =
            brief(own, Posting { prompt: prompt::write(posting.phase, &setting), ..posting })?;
        notes.extend(remarks);
        let actor = self.agent.actor(&caller.actor);
        if caller.is_pinned && actor != caller.actor {
            notes.push(format!("your key acts only as {}, so put BACKLOG_SSH=\"ssh -i AGENTS_KEY\" before the agent's command", caller.actor));
        }
        let errand = Errand {
            workspace: self.workspace,
            task,
            actor: &actor,
            claim: &claim,
            worktrees,
            prompt_file,
            cost_limit: None,
            skill: None,
        };
        let start = Start {
            checkout,
            also: others.iter().map(Checkout::of).collect::<Result<_>>()?,
            prompt: own.path.join(prompt_file),
            command: self.agent.start_line(&errand),
            run: claim,
        };
        Ok(Launched { number: task.number, task: task.clone(), start: Some(start), notes })
    }
}
