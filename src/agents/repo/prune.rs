//! Removing the worktrees of finished tasks, unless that would lose something.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Repository, Worktree, checkout_of, worktree::Change};
use crate::{
    agents::station::edited_prompt,
    model::{Result, TaskNumber},
    ops::work::TaskBranches,
    workspace::Home,
};

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Pruned {
    pub removed: Vec<Entry>,
    pub refused: Vec<Entry>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Entry {
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub branch: String,
    pub worktree: PathBuf,
    /// Why it was kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// `uncommitted changes in a.rs; untracked files: b.rs`
pub(super) fn describe(changes: &[Change]) -> String {
    const NAMED: usize = 5;
    let list = |lead: &str, untracked: bool| {
        let own = changes.iter().filter(|change| change.is_untracked == untracked);
        let files: Vec<_> = own.map(|change| change.file.as_str()).collect();
        let more =
            if files.len() > NAMED { format!(" and {} more", files.len() - NAMED) } else { String::new() };
        (!files.is_empty()).then(|| format!("{lead} {}{more}", files[..files.len().min(NAMED)].join(", ")))
    };
    let lists = [list("uncommitted changes in", false), list("untracked files:", true)];
    lists.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

impl Worktree {
    /// What would be lost with it.
    fn keepsakes(&self) -> Result<Option<String>> {
        let repository = &self.repository;
        let base = repository.base_of(&self.branch)?;
        let head = self.git(["rev-parse", "HEAD"]).run()?;
        let is_merged = repository.is_in_base(&base, &head)? && repository.has_merged(&self.branch)?;
        // Git deletes ignored files without a word.
        let edited: Vec<_> = edited_prompt(self).into_iter().chain(self.edited_copies()?).collect();
        let submodules = self.unpushed_submodules()?;
        let is_here = std::env::current_dir().is_ok_and(|here| here.starts_with(&self.path));
        let reasons = [
            Some(describe(&self.changes()?)).filter(|changes| !changes.is_empty()),
            (!is_merged).then(|| format!("unmerged commits, which {base} lacks")),
            (!edited.is_empty()).then(|| format!("edits to the ignored {}", edited.join(", "))),
            (!submodules.is_empty()).then(|| format!("unpushed commits in {}", submodules.join(", "))),
            is_here.then(|| "it is the present folder".to_owned()),
        ];
        Ok(reasons.into_iter().flatten().reduce(|all, next| format!("{all}; {next}")))
    }

    fn remove(&self) -> Result<()> {
        let (repository, name) = (&self.repository, &self.branch.name);
        // Git refuses for these, which have been looked at here.
        let force =
            (self.git_dir.join("modules").exists() || !self.setup_products().is_empty()).then_some("--force");
        repository
            .lock()
            .and_then(|_lock| repository.git(["worktree", "remove"]).args(force).args([&self.path]).run())?;
        // A branch that was rebased or squashed into the base is the only record of its own commits.
        if let Some(tip) = repository.local(name)
            && repository.is_ancestor(&tip, &repository.base_tip(&repository.base_of(&self.branch)?)?)?
        {
            repository.git(["branch", "--quiet", "-D", "--", name]).run().ok();
        }
        Ok(())
    }
}

/// Only worktrees that we made for these tasks are touched.
pub fn prune(home: &Home, finished: &[TaskBranches], dry_run: bool) -> Result<Pruned> {
    let (mut pruned, mut repositories) = (Pruned::default(), BTreeMap::new());
    for (task, branch) in finished.iter().flat_map(|own| own.branches.iter().map(|branch| (own.task, branch)))
    {
        let Ok(repository) = Repository::of(home, branch) else { continue };
        if !repositories.contains_key(&branch.project) {
            repositories.insert(branch.project.clone(), repository.checkouts()?);
        }
        let listed = repositories.get(&branch.project).and_then(|checkouts| checkout_of(checkouts, branch));
        let Some(path) = listed.filter(|listed| !listed.is_main).map(|listed| listed.path.clone()) else {
            continue;
        };
        let worktree = path.exists().then(|| repository.worktree_at(&path, branch, false));
        let is_own = match &worktree {
            Some(Ok(worktree)) => worktree.is_own,
            _ => repository.is_in_worktrees_folder(&path),
        };
        if !is_own {
            continue;
        }
        let attempt = || {
            let Some(worktree) = worktree.transpose()? else {
                return if dry_run {
                    Ok(None)
                } else {
                    repository.git(["worktree", "remove"]).args([&path]).run().map(|_| None)
                };
            };
            match worktree.keepsakes()? {
                None if !dry_run => worktree.remove().map(|()| None),
                reason => Ok(reason),
            }
        };
        let reason = attempt().unwrap_or_else(|error| Some(error.message));
        let list = if reason.is_some() { &mut pruned.refused } else { &mut pruned.removed };
        list.push(Entry { task, branch: branch.name.clone(), worktree: path, reason });
    }
    Ok(pruned)
}
