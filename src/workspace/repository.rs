//! Finding the git repository that holds the current folder, and its other worktrees.
//! It reads git's own files: starting `git` would cost more than the rest of a command.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::model::{Checkout, Place};

/// A path that exists is stored as an absolute one, so that it means the same from every folder.
pub fn stored_repo_path(base: &Path, typed: String) -> String {
    let found = fs::canonicalize(base.join(&typed)).ok().filter(|_| !typed.is_empty());
    found.map_or(typed, |path| path.to_string_lossy().into_owned())
}

pub(super) fn current_place() -> Option<Place> {
    let folder = std::env::current_dir().ok()?;
    let mut checkouts = Vec::new();
    for root in folder.ancestors() {
        let Some(git_dir) = git_dir(root) else { continue };
        let within = folder.strip_prefix(root).ok()?;
        let common_dir = linked_path(&git_dir.join("commondir"), "").unwrap_or_else(|| git_dir.clone());
        checkouts.extend(
            worktrees(root, &git_dir, &common_dir)
                .into_iter()
                .map(|root| Checkout { folder: root.join(within), root }),
        );
        // A submodule is also part of the repository around it. Its git folder is named after it, below `modules`.
        if common_dir.ends_with(".git") || !common_dir.components().any(|part| part.as_os_str() == "modules")
        {
            break;
        }
    }
    Some(Place { folder, checkouts })
}

/// The branch that is checked out in the current folder.
pub fn current_branch() -> Option<String> {
    branch_at(&checkout_holding(&std::env::current_dir().ok()?)?.1)
}

pub(super) fn branch_at(git_dir: &Path) -> Option<String> {
    let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
    Some(head.strip_prefix("ref: refs/heads/")?.trim_end().to_owned())
}

/// The root of the checkout that a folder lies in, and that checkout's own git folder.
pub fn checkout_holding(folder: &Path) -> Option<(PathBuf, PathBuf)> {
    folder.ancestors().find_map(|root| Some((root.to_owned(), git_dir(root)?)))
}

fn git_dir(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    if fs::metadata(&dot_git).ok()?.is_dir() { Some(dot_git) } else { linked_path(&dot_git, "gitdir: ") }
}

/// The path that one of git's pointer files holds, which may be relative to that file.
fn linked_path(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    fs::canonicalize(file.parent()?.join(text.strip_prefix(prefix)?.trim_end())).ok()
}

/// The roots of all the repository's worktrees, the main one first.
fn worktrees(root: &Path, git_dir: &Path, common_dir: &Path) -> Vec<PathBuf> {
    let main = match common_dir.parent() {
        _ if git_dir == common_dir => root,
        Some(parent) if common_dir.ends_with(".git") => parent,
        _ => common_dir,
    };
    let entries = fs::read_dir(common_dir.join("worktrees")).into_iter().flatten().flatten();
    let linked =
        entries.filter_map(|entry| Some(linked_path(&entry.path().join("gitdir"), "")?.parent()?.to_owned()));
    [main.to_owned(), root.to_owned()].into_iter().chain(linked).collect()
}
