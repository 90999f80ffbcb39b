//! A task's branches, from the claim that starts them to the closing that ends them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Branch, Error, EventAction, Result, Status, Task, TaskNumber, TaskRef, limits},
    ops::{
        Command, Query, Reader, Writer,
        comment::AddComment,
        core::{Detail, Subject},
        delivery::{Accept, Seen},
    },
    store::{BranchRow, Key, ProjectRow, TaskRow},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskBranches {
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub branches: Vec<Branch>,
}

impl Reader<'_> {
    /// Those that were made for the task, its own project's first; or else the one that it was submitted from.
    pub(in crate::ops) fn branches(&self, task: &TaskRow) -> Result<Vec<Branch>> {
        let branch = |project: &ProjectRow, name, base| Branch {
            project: project.alias.clone(),
            repo_path: project.repo_path.clone(),
            name,
            base,
        };
        let mut branches = Vec::new();
        for row in self.store.branches_of(task.key)? {
            branches.push(branch(&*self.project_of(row.project)?, row.name, Some(row.base)));
        }
        if branches.is_empty()
            && task.reviewed
            && let Some(name) = self.history(task)?.submitted_branch()
        {
            branches.push(branch(&*self.project_of(task.project)?, name.to_owned(), None));
        }
        branches.retain(|branch| !Branch::is_shared(&branch.name));
        Ok(branches)
    }

    pub(in crate::ops) fn assignment(&self, task: TaskRow) -> Result<Assignment> {
        let mut builds_on = Vec::new();
        for number in [self.store.needs_of(task.key)?, self.store.subtask_numbers_of(task.key)?].concat() {
            let earlier = self.task(number)?;
            // Work that was given up is not waited for.
            if earlier.status == Status::Done {
                builds_on.push(TaskBranches { task: number, branches: self.branches(&earlier)? });
            }
        }
        builds_on.retain(|earlier| !earlier.branches.is_empty());
        Ok(Assignment {
            branches: self.branches(&task)?,
            builds_on,
            claim: task.holder_run.clone(),
            task: self.present_task(task, Detail::Single)?,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GetAssignment {
    pub task: TaskRef,
}

/// What it takes to prepare a checkout for a task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    pub task: Task,
    pub branches: Vec<Branch>,
    /// The finished dependencies and subtasks that have branches.
    pub builds_on: Vec<TaskBranches>,
    /// The run or the launch that holds it. An agent with this as its `BACKLOG_RUN` belongs to the claim.
    pub claim: Option<String>,
}

impl Query for GetAssignment {
    type Reply = Assignment;

    fn run(self, reader: &Reader) -> Result<Assignment> {
        reader.assignment(reader.task(self.task)?)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewBranch {
    /// The alias of the project whose repository has it.
    pub project: String,
    pub name: String,
    pub base: String,
}

impl Writer<'_> {
    /// A task keeps the first branch that it was given in each repository.
    pub(in crate::ops) fn add_branch(&mut self, task: TaskNumber, branch: NewBranch) -> Result<()> {
        let NewBranch { project, name, base } = branch;
        limits::title("branch", &name).and(limits::title("base branch", &base))?;
        let project = self.project(&project)?.key;
        if self.store.branches_of(task)?.iter().all(|known| known.project != project) {
            self.store.insert(BranchRow { key: Key::NEW, task, project, name, base })?;
        }
        Ok(())
    }
}

/// Claims a task for an agent that is yet to be started. The claim does not expire.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    pub task: TaskRef,
    pub branches: Vec<NewBranch>,
    /// Only finds out whether the task can be claimed.
    #[serde(default)]
    pub dry_run: bool,
}

impl Command for Launch {
    type Reply = Assignment;

    fn run(self, writer: &mut Writer) -> Result<Assignment> {
        if self.dry_run { writer.rehearse(|writer| self.claim(writer)) } else { self.claim(writer) }
    }
}

impl Launch {
    fn claim(self, writer: &mut Writer) -> Result<Assignment> {
        let before = writer.task(self.task)?;
        let number = before.key;
        writer.check_no_other_run(number)?;
        if !before.standing().is_open() {
            let hint = "move it back to To do first, and unarchive it if need be";
            return Err(Error::refused(format!("{number} is finished"), hint));
        }
        if let Some(wait) = writer.stored_waits(&before)?.first().filter(|_| !writer.caller.is_person()) {
            let hint = "take a ready task; see `backlog status`";
            return Err(writer.caller.refusal(format!("{number} is not ready: it {wait}"), hint));
        }
        let mut after = writer.in_status(before.clone(), Status::Doing)?;
        if after.holder_run.is_none() {
            after.holder_run = Some(format!("launch-{}", writer.new_id()));
        }
        let is_new_claim = before.holder_run != after.holder_run;
        let task = writer.save_task(&before, after, None)?;
        if is_new_claim {
            writer.announce(Subject::task(&task), EventAction::Started, format!("Launched {number}"))?;
        }
        self.branches.into_iter().try_for_each(|branch| writer.add_branch(number, branch))?;
        writer.settle()?;
        writer.assignment(writer.task(number)?)
    }
}

/// Closes a task under the closing rule. A person's closing of one in To test is its acceptance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Complete {
    pub task: TaskRef,
    #[serde(default)]
    pub note: String,
    /// Makes it a conflict if a task in To test has changed since.
    pub seen: Option<Seen>,
    /// Only finds out whether the task may be closed and its branch merged.
    #[serde(default)]
    pub dry_run: bool,
}

impl Complete {
    fn close(self, writer: &mut Writer) -> Result<Task> {
        let Self { task, note, seen, .. } = self;
        let before = writer.task(task)?;
        if seen.is_some() || (before.status == Status::Review && writer.caller.is_person()) {
            return Accept { task, note, seen }.run(writer);
        }
        writer.put_in(before.key, Status::Done)?;
        if !note.trim().is_empty() {
            AddComment { task, body: note, role: None }.run(writer)?;
        }
        writer.reply_task(before.key)
    }
}

impl Command for Complete {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        if !self.dry_run {
            return self.close(writer);
        }
        let task = writer.task(self.task)?;
        writer.check_no_other_run(task.key)?;
        // A person who closed it without merging has decided that too.
        if task.status == Status::Done && task.reviewed {
            writer.caller.require_person("merging a task that has been in To test")?;
        }
        writer.rehearse(|writer| self.close(writer))
    }
}

/// The tasks that are done, archived or deleted, have branches, and have no run under way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListFinished {
    /// Only this one, in whichever project.
    pub task: Option<TaskRef>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finished {
    pub tasks: Vec<TaskBranches>,
}

impl Query for ListFinished {
    type Reply = Finished;

    fn run(self, reader: &Reader) -> Result<Finished> {
        let running = reader.store.open_runs()?;
        let mut tasks = Vec::new();
        let only = self.task.map(|task| reader.task(task)).transpose()?;
        let scope = only.as_ref().map_or_else(|| reader.scope(), |task| Ok(Some(task.project)))?;
        for task in reader.store.finished_with_branch(scope)? {
            if only.as_ref().is_none_or(|only| only.key == task) && running.iter().all(|run| run.task != task)
            {
                tasks.push(TaskBranches { task, branches: reader.branches(&reader.store.get(task)?)? });
            }
        }
        Ok(Finished { tasks })
    }
}
