//! A task's branches, and those that it builds on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Branch, Result, Status, Task, TaskNumber, TaskRef, limits},
    ops::{Query, Reader, Writer, core::Detail},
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
            let project = self.project_of(row.project)?;
            branches.extend(project.live.then(|| branch(&project, row.name, Some(row.base))));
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
