//! Closing a task and merging its branches. All that can fail is tried before anything is changed.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Git, Repository, Worktree};
use crate::{
    agents::station::dismiss,
    model::{Alias, Branch, Caller, Error, Result, Task},
    ops::{
        Handle,
        work::{CheckMerge, Complete, GetAssignment},
    },
    workspace::Home,
};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Merged {
    pub project: Alias,
    pub branch: String,
    pub base: String,
    /// Where the base is now.
    pub commit: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Completed {
    #[serde(flatten)]
    pub task: Task,
    pub merged: Vec<Merged>,
    /// The branches that still have work which their base lacks.
    pub unmerged: Vec<String>,
}

/// The branches with work that their base lacks, each with that base. A repository that is not on this machine has none.
pub fn unmerged(home: &Home, branches: &[Branch]) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for branch in branches {
        if let Ok(repository) = Repository::of(home, branch)
            && !repository.has_merged(branch)?
        {
            found.push((branch.name.clone(), repository.base_of(branch)?));
        }
    }
    Ok(found)
}

pub fn complete(
    handle: &mut Handle,
    caller: &Caller,
    home: &Home,
    closing: Complete,
    merge: bool,
) -> Result<Completed> {
    let branches = handle.read(caller, GetAssignment { task: closing.task })?.branches;
    // Found now, since a person's own checkout is back on the base after the merge.
    let worktrees = super::worktrees_of(home, &branches);
    let mut merged = Vec::new();
    if merge {
        let task = handle.write(caller, CheckMerge(closing.clone()))?.number;
        if branches.is_empty() {
            return Err(Error::invalid(format!("{task} has no branch to merge"), "leave out --merge"));
        }
        let landings: Vec<_> =
            branches.iter().map(|branch| Landing::prepare(home, branch)).collect::<Result<_>>()?;
        merged = landings.into_iter().flatten().map(Landing::land).collect::<Result<_>>()?;
    }
    let task = handle.write(caller, closing).map_err(|error| match merged.first() {
        Some(Merged { branch, base, .. }) => {
            error.at(format_args!("{branch} is merged into {base}, but the task is not closed"))
        }
        None => error,
    })?;
    // The task is closed whatever git says now, and what is left over does no harm.
    worktrees.iter().for_each(|worktree| drop(dismiss(worktree, task.id)));
    let unmerged =
        unmerged(home, &branches).unwrap_or_default().into_iter().map(|(branch, _)| branch).collect();
    Ok(Completed { task, merged, unmerged })
}

/// A branch that has been rebased on the side, so that its base has only to move forward.
struct Landing {
    repository: Repository,
    branch: Branch,
    worktree: Option<Worktree>,
    base: String,
    /// Where the base is checked out.
    base_checkout: Option<PathBuf>,
    commit: String,
}

impl Landing {
    /// None if the base has all of it already.
    fn prepare(home: &Home, branch: &Branch) -> Result<Option<Self>> {
        let (repository, name) = (Repository::of(home, branch)?, &branch.name);
        let worktree = repository.find_worktree(branch)?;
        worktree.iter().try_for_each(check_all_is_in_the_branch)?;
        let tip = repository.tip(name)?.ok_or_else(|| {
            Error::not_found(
                format!("there is no branch {name} in {}", repository.root.display()),
                "fetch it, or close the task without merging",
            )
        })?;
        let base = repository.base_of(branch)?;
        let onto = repository.base_tip(&base)?;
        if repository.is_in_base(&base, &tip)? {
            return Ok(None);
        }
        if let Some(pushed) = repository.fetched(name)
            && !repository.contains(&tip, &pushed)?
        {
            let message = format!("{}/{name} has commits that the branch here lacks", repository.remote());
            return Err(Error::conflict(message, "pull them into the branch first; nothing was changed"));
        }
        let commit = if repository.is_ancestor(&onto, &tip)? {
            tip
        } else {
            rebased(&repository, name, &tip, &base, &onto)?
        };
        let base_checkout =
            repository.checkouts()?.into_iter().find(|listed| listed.branch.as_ref() == Some(&base));
        let base_checkout = base_checkout.map(|listed| listed.path);
        if let Some(checkout) = &base_checkout {
            // Without a fresh index, a file that was only touched counts as changed.
            Git::new(checkout, ["update-index", "-q", "--refresh"]).run().ok();
            Git::new(checkout, ["read-tree", "--dry-run", "-m", "-u", "HEAD", &commit]).run().map_err(
                |error| {
                    let message =
                        format!("uncommitted work in {} is in the way ({error})", checkout.display());
                    Error::conflict(message, "commit or stash it; nothing was changed")
                },
            )?;
        }
        Ok(Some(Self { repository, branch: branch.clone(), worktree, base, base_checkout, commit }))
    }

    fn land(self) -> Result<Merged> {
        let Self { repository, branch, worktree, base, base_checkout, commit } = self;
        // Both ways only ever move the base forward.
        match base_checkout {
            Some(checkout) => Git::new(
                &checkout,
                ["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", &commit],
            ),
            None => repository.git([
                "fetch",
                "--quiet",
                "--no-write-fetch-head",
                "--no-tags",
                ".",
                &format!("{commit}:refs/heads/{base}"),
            ]),
        }
        .run()?;
        // The work is in the base now. If the branch cannot follow, it still counts as merged.
        match &worktree {
            Some(worktree) => worktree.git(["reset", "--quiet", "--keep", &commit]),
            None => repository.git(["update-ref", &format!("refs/heads/{}", branch.name), &commit]),
        }
        .run()
        .ok();
        if let Some(own) = worktree.filter(|worktree| !worktree.is_own) {
            own.git(["switch", "--quiet", "--end-of-options", &base]).run().ok();
        }
        Ok(Merged { project: branch.project, branch: branch.name, base, commit })
    }
}

fn check_all_is_in_the_branch(worktree: &Worktree) -> Result<()> {
    let (changes, submodules) = (worktree.changes()?, worktree.unpushed_submodules()?);
    let (what, hint) = match () {
        () if !worktree.is_on_branch() => {
            (format!("is not on {}", worktree.branch.name), "bring its work onto that branch")
        }
        () if !changes.is_empty() => {
            (format!("has {}", super::prune::describe(&changes)), "commit or remove that")
        }
        () if !submodules.is_empty() => {
            (format!("has the only copy of commits in {}", submodules.join(", ")), "push those")
        }
        () => return Ok(()),
    };
    Err(Error::conflict(
        format!("{} {what}", worktree.path.display()),
        format!("{hint} first; nothing was changed"),
    ))
}

/// A branch that has merge commits gets the base merged in instead. It is done in a scratch worktree, so that a conflict touches no branch and no one's files.
fn rebased(repository: &Repository, name: &str, tip: &str, base: &str, onto: &str) -> Result<String> {
    let scratch = tempfile::Builder::new().prefix("backlog-rebase-").tempdir();
    let scratch = scratch.map_err(|cause| Error::io("make a folder to rebase in", &cause))?;
    let (folder, _lock) = (scratch.path(), repository.lock()?);
    repository
        .git(["worktree", "add", "--quiet", "--detach"])
        .args([folder.as_os_str(), tip.as_ref()])
        .run()?;
    let rebase = match repository.has_merge_commits(onto, tip) {
        Ok(false) => Git::new(
            folder,
            ["-c", "rebase.updateRefs=false", "-c", "rerere.enabled=false", "rebase", "--quiet", onto],
        ),
        _ => Git::new(folder, ["merge", "--quiet", "--ff", "-m", &format!("Merge {base} into {name}"), onto]),
    };
    let outcome = rebase.signed(folder).run().and_then(|_| Git::new(folder, ["rev-parse", "HEAD"]).run());
    let conflicts =
        Git::new(folder, ["diff", "-z", "--name-only", "--diff-filter=U"]).entries().unwrap_or_default();
    repository.git(["worktree", "remove", "--force"]).args([folder]).run()?;
    if conflicts.is_empty() {
        return outcome;
    }
    Err(Error::conflict(
        format!("{name} conflicts with {base} in {}", conflicts.join(", ")),
        format!("nothing was changed; merge {base} into the branch, or send the task back for the agent to"),
    ))
}
