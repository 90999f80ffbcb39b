//! What a task's branch changes.

use super::Repository;
use crate::{
    model::{Branch, Error, Result},
    workspace::Home,
};

const MOST_BYTES: usize = 2 * 1024 * 1024;

#[derive(Debug, Clone, PartialEq)]
pub struct Patch {
    pub branch: String,
    pub base: String,
    /// A unified diff from where the branch left its base, with a worktree's uncommitted changes.
    pub text: String,
    /// Only the start of it is here.
    pub is_cut: bool,
    /// What is not committed, and so would not be merged.
    pub uncommitted: String,
}

pub fn patch(home: &Home, branch: &Branch) -> Result<Patch> {
    let repository = Repository::of(home, branch)?;
    let base = repository.base_of(branch)?;
    let tip = repository.tip(&branch.name)?.ok_or_else(|| {
        let message = format!("the branch {} is not in {}", branch.name, repository.root.display());
        Error::not_found(message, "it may have been merged and pruned, or be on another machine")
    })?;
    let diff = [
        "diff",
        "--no-ext-diff",
        "--no-textconv",
        "--no-color",
        "--no-prefix",
        "--find-renames",
        "--merge-base",
    ];
    let worktree = repository.find_worktree(branch)?.filter(|worktree| worktree.is_on_branch());
    let changes = worktree.as_ref().map(|worktree| worktree.changes()).transpose()?.unwrap_or_default();
    let from = repository.base_tip(&base)?;
    let (text, is_cut) = match worktree.filter(|_| !changes.is_empty()) {
        Some(worktree) => worktree.git(diff).args([from]),
        None => repository.git(diff).args([from, tip]),
    }
    .args(["--"])
    .start_of(MOST_BYTES)?;
    Ok(Patch {
        branch: branch.name.clone(),
        base,
        text,
        is_cut,
        uncommitted: super::prune::describe(&changes),
    })
}
