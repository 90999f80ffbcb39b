//! Pushing a task's branch, and nothing else.

use std::time::Duration;

use super::{Git, Repository};
use crate::{
    model::{Branch, Caller, Result, TaskNumber},
    ops::{Handle, work::GetAssignment},
    workspace::Home,
};

/// A branch that is due to be pushed. Sending it needs no database.
pub struct Push {
    pub task: TaskNumber,
    pub branch: Branch,
}

/// The branches of the tasks that the handle's writes have just brought to To test or Blocked.
pub fn due_pushes(handle: &mut Handle, caller: &Caller) -> Vec<Push> {
    let tasks = handle.take_pushes();
    // A task that is gone again has nothing to push.
    let assignments =
        tasks.into_iter().filter_map(|task| handle.read(caller, GetAssignment { task: task.into() }).ok());
    assignments.flat_map(|assignment| Push::all_of(assignment.task.number, assignment.branches)).collect()
}

impl Push {
    pub fn all_of(task: TaskNumber, branches: Vec<Branch>) -> Vec<Self> {
        branches.into_iter().map(|branch| Self { task, branch }).collect()
    }

    /// Says whether there was anything on this machine to push. It is never forced.
    pub fn send(&self, home: &Home) -> Result<bool> {
        let name = &self.branch.name;
        let Ok(repository) = Repository::of(home, &self.branch) else { return Ok(false) };
        if Branch::is_shared(name)
            || repository.local(name).is_none()
            || repository.base_of(&self.branch)? == *name
        {
            return Ok(false);
        }
        let refspec = format!("refs/heads/{name}:refs/heads/{name}");
        let only_this = [
            "push",
            "--quiet",
            "--no-follow-tags",
            "--recurse-submodules=no",
            "--",
            repository.remote(),
            &refspec,
        ];
        let pushed = Git::with_hooks(&repository.root, only_this).run_online(Duration::from_secs(120));
        pushed.map(|()| true).map_err(|error| error.at(format_args!("{name} was not pushed")))
    }
}

impl Repository {
    /// Learns what has been merged and pushed elsewhere. No local branch moves.
    pub fn fetch(&self) -> Result<()> {
        self.git(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", self.remote()])
            .run_online(Duration::from_secs(20))
    }
}
