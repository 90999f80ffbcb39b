//! A project's git repository on this machine, and the branches and worktrees of its tasks.

mod diff;
mod git;
mod merge;
mod prune;
mod push;
mod setup;
mod worktree;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

pub use diff::{Patch, patch};
pub use merge::{Completed, Merged, complete, unmerged};
pub use prune::{Pruned, prune};
pub use push::{Push, due_pushes};
pub use worktree::{Condition, Worktree, WorktreeState};

use self::git::Git;
pub(super) use self::worktree::in_persons_checkout;
use crate::{
    model::{Alias, Branch, Caller, Error, Project, Result, text::quote},
    ops::{
        Handle,
        project::{ListProjects, UpdateProject},
        work::TaskBranches,
    },
    workspace::{Home, ProjectSettings, checkout_holding},
};

#[derive(Clone)]
pub struct Repository {
    pub project: Alias,
    /// The checkout that the project names.
    pub root: PathBuf,
    pub settings: ProjectSettings,
    home: Home,
}

/// A checkout, as `git worktree list` tells of it.
pub struct Listed {
    pub path: PathBuf,
    pub branch: Option<String>,
    pub is_main: bool,
}

impl Repository {
    /// `repo_path` is the project's, which the user's config may replace on this machine.
    pub fn open(home: &Home, project: &Alias, repo_path: &str) -> Result<Self> {
        let settings = home.config.projects.get(project.as_str()).cloned().unwrap_or_default();
        let hint = format!(
            "set `repo` under [projects.{project}] in your config, or for everyone run `backlog project update {project} --repo-path PATH`"
        );
        let path = match &settings.repo {
            Some(path) => home.resolve(path)?,
            None if repo_path.is_empty() => {
                return Err(Error::invalid(format!("project {project} has no repository"), hint));
            }
            None => PathBuf::from(repo_path),
        };
        // A relative path would mean another repository in each folder.
        let found = (path.is_absolute() && path.exists()).then(|| checkout_holding(&path)).flatten();
        let (root, _) = found.ok_or_else(|| {
            Error::invalid(
                format!("{}, the folder of project {project}, is not a git repository", path.display()),
                hint,
            )
        })?;
        Ok(Self { project: project.clone(), root, settings, home: home.clone() })
    }

    pub fn of(home: &Home, branch: &Branch) -> Result<Self> {
        Self::open(home, &branch.project, &branch.repo_path)
    }

    fn git<const N: usize>(&self, arguments: [&str; N]) -> Git {
        Git::new(&self.root, arguments)
    }

    fn remote(&self) -> &str {
        self.settings.remote.as_deref().unwrap_or("origin")
    }

    fn common_dir(&self) -> Result<PathBuf> {
        self.git(["rev-parse", "--path-format=absolute", "--git-common-dir"]).run().map(PathBuf::from)
    }

    /// Git trips over itself when worktrees are added, listed and removed at once.
    fn lock(&self) -> Result<File> {
        let path = self.common_dir()?.join("backlog.lock");
        let opened = File::options().read(true).append(true).create(true).open(&path);
        opened
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|cause| Error::io(format_args!("lock {}", path.display()), &cause))
    }

    /// The commit that a full ref names. Nothing in the name is read as a revision's syntax.
    fn commit_of(&self, full_name: &str) -> Option<String> {
        self.git(["show-ref", "--verify", "--hash", full_name]).run().ok()
    }

    fn local(&self, branch: &str) -> Option<String> {
        self.commit_of(&format!("refs/heads/{branch}"))
    }

    fn fetched(&self, branch: &str) -> Option<String> {
        self.commit_of(&format!("refs/remotes/{}/{branch}", self.remote()))
    }

    fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        self.git(["merge-base", "--is-ancestor", older, newer]).says_yes()
    }

    /// A branch's commit here, unless the remote's copy has all of that and more.
    fn tip(&self, branch: &str) -> Result<Option<String>> {
        Ok(match (self.local(branch), self.fetched(branch)) {
            (Some(local), Some(fetched)) if local != fetched && self.is_ancestor(&local, &fetched)? => {
                Some(fetched)
            }
            (local, fetched) => local.or(fetched),
        })
    }

    fn base_tip(&self, base: &str) -> Result<String> {
        self.tip(base)?.ok_or_else(|| {
            Error::invalid(
                format!("the base branch {} has no commit in {}", quote(base), self.root.display()),
                format!("commit something, or set base under [projects.{}] in your config", self.project),
            )
        })
    }

    /// The branch that tasks start from: the configured one, the remote's default, a usual name, or the present one.
    pub fn base(&self) -> Result<String> {
        let pointee = |name: &str, prefix: &str| {
            Some(self.git(["symbolic-ref", "-q", name]).run().ok()?.strip_prefix(prefix)?.to_owned())
        };
        let remote = format!("refs/remotes/{}/", self.remote());
        let usual =
            || ["main", "master", "trunk", "develop"].into_iter().find(|name| self.local(name).is_some());
        let only_other = || {
            let names =
                self.git(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]).run().ok()?;
            let others: Vec<_> = names.lines().filter(|name| !Branch::is_a_tasks(name)).collect();
            (others.len() == 1).then(|| others.concat())
        };
        let base = (self.settings.base.clone())
            .or_else(|| pointee(&format!("{remote}HEAD"), &remote))
            .or_else(|| usual().map(str::to_owned))
            .or_else(|| pointee("HEAD", "refs/heads/").filter(|name| !Branch::is_a_tasks(name)))
            .or_else(only_other);
        let base = base.ok_or_else(|| {
            Error::invalid(
                format!("it is not clear which branch of {} tasks start from", self.root.display()),
                format!("set base under [projects.{}] in your config", self.project),
            )
        })?;
        self.base_tip(&base).map(|_| base)
    }

    pub fn base_of(&self, branch: &Branch) -> Result<String> {
        // A base may have been renamed since, as from master to main.
        match &branch.base {
            Some(base) if self.tip(base)?.is_some() => Ok(base.clone()),
            _ => self.base(),
        }
    }

    /// The branch that a task has here, or else the one that it is to get.
    pub fn branch_for(&self, known: &[Branch], name: String) -> Result<Branch> {
        let made = known.iter().find(|branch| branch.project == self.project && branch.base.is_some());
        Ok(Branch {
            project: self.project.clone(),
            repo_path: self.root.to_string_lossy().into_owned(),
            base: Some(made.map_or_else(|| self.base(), |branch| self.base_of(branch))?),
            name: made.map_or(name, |branch| branch.name.clone()),
        })
    }

    /// Whether the base has all of a branch's work, be it merged, rebased or squashed. A branch that is gone has none.
    fn has_merged(&self, branch: &Branch) -> Result<bool> {
        let Some(tip) = self.tip(&branch.name)? else { return Ok(true) };
        self.is_in_base(&self.base_of(branch)?, &tip)
    }

    /// The base here and its copy on the remote may each have commits that the other lacks.
    fn is_in_base(&self, base: &str, tip: &str) -> Result<bool> {
        let own = self.base_tip(base)?;
        Ok(self.contains(&own, tip)?
            || self
                .fetched(base)
                .filter(|fetched| *fetched != own)
                .map_or(Ok(false), |fetched| self.contains(&fetched, tip))?)
    }

    /// A merge commit can hold changes of its own, which rebasing drops and `git cherry` does not see.
    fn has_merge_commits(&self, base: &str, tip: &str) -> Result<bool> {
        Ok(!self.git(["rev-list", "-1", "--merges", &format!("{base}..{tip}")]).run()?.is_empty())
    }

    fn contains(&self, base: &str, tip: &str) -> Result<bool> {
        let is_applied = |commit: &str| {
            Ok::<_, Error>(
                !self.git(["cherry", base, commit]).run()?.lines().any(|line| line.starts_with('+')),
            )
        };
        if self.is_ancestor(tip, base)? || (!self.has_merge_commits(base, tip)? && is_applied(tip)?) {
            return Ok(true);
        }
        let Ok(fork) = self.git(["merge-base", base, tip]).run() else { return Ok(false) };
        let tree = format!("{tip}^{{tree}}");
        let squash = self.git(["commit-tree", "--no-gpg-sign", "-m", "squashed", "-p", &fork, &tree]);
        // Dated alike every time, so that asking again and again leaves one loose object, not thousands.
        is_applied(&squash.dated().signed(&self.root).run()?)
    }

    pub fn checkouts(&self) -> Result<Vec<Listed>> {
        let mut listed: Vec<Listed> = Vec::new();
        for field in self.git(["worktree", "list", "--porcelain", "-z"]).entries()? {
            if let Some(path) = field.strip_prefix("worktree ") {
                listed.push(Listed { path: path.into(), branch: None, is_main: listed.is_empty() });
            } else if let Some((last, branch)) =
                listed.last_mut().zip(field.strip_prefix("branch refs/heads/"))
            {
                last.branch = Some(branch.to_owned());
            }
        }
        Ok(listed)
    }
}

fn folder_name(branch: &str) -> &Path {
    Path::new(branch.rsplit('/').next().unwrap_or(branch))
}

/// Where a branch is checked out. A worktree in the middle of a rebase is on no branch, and is known by its name.
pub fn checkout_of<'a>(checkouts: &'a [Listed], branch: &Branch) -> Option<&'a Listed> {
    let is_named = |listed: &&Listed| {
        branch.base.is_some() && !listed.is_main && listed.path.ends_with(folder_name(&branch.name))
    };
    checkouts
        .iter()
        .find(|listed| listed.branch.as_ref() == Some(&branch.name))
        .or_else(|| checkouts.iter().find(is_named))
}

/// Says which of the tasks that another builds on is not in its base branch yet.
pub fn missing_groundwork(home: &Home, builds_on: &[TaskBranches]) -> Result<Option<String>> {
    for (task, branch) in
        builds_on.iter().flat_map(|earlier| earlier.branches.iter().map(|branch| (earlier.task, branch)))
    {
        let Ok(repository) = Repository::of(home, branch) else { continue };
        let (Some(tip), base) = (repository.tip(&branch.name)?, repository.base_of(branch)?) else {
            continue;
        };
        if !repository.contains(&repository.base_tip(&base)?, &tip)? {
            return Ok(Some(match repository.is_in_base(&base, &tip)? {
                true => format!(
                    "waits for a pull: {task} is in {}/{base}, from which {base} has diverged",
                    repository.remote()
                ),
                false => format!("waits for {task} to be merged into {base}"),
            }));
        }
    }
    Ok(None)
}

/// The checkouts of those of the branches that have one on this machine.
pub fn worktrees_of(home: &Home, branches: &[Branch]) -> Vec<Worktree> {
    let find = |branch: &Branch| {
        let repository = Repository::of(home, branch).ok()?;
        repository
            .find_worktree(&Branch { base: Some(repository.base_of(branch).ok()?), ..branch.clone() })
            .ok()?
    };
    branches.iter().filter_map(find).collect()
}

/// Gives a project that has no repository the one that the user stands in, unless that is another project's. Says so.
pub(super) fn adopt(
    handle: &mut Handle,
    caller: &Caller,
    home: &Home,
    project: &mut Project,
) -> Result<Option<String>> {
    let is_placed =
        home.config.projects.get(project.alias.as_str()).is_some_and(|settings| settings.repo.is_some());
    let here = std::env::current_dir().ok().and_then(|folder| checkout_holding(&folder));
    let Some((root, _)) = here.filter(|_| project.repo_path.is_empty() && !is_placed) else {
        return Ok(None);
    };
    let checkouts = Repository::open(home, &project.alias, &root.to_string_lossy())?.checkouts()?;
    let is_here = |other: &Project| {
        checkouts.iter().any(|listed| Path::new(&other.repo_path).starts_with(&listed.path))
    };
    let is_taken = handle.read(caller, ListProjects::default())?.projects.iter().any(is_here);
    // A bare repository is listed first, but is no checkout.
    let main =
        checkouts.first().map(|main| &main.path).filter(|path| path.join(".git").exists()).unwrap_or(&root);
    let Some(main) = Some(main).filter(|_| !is_taken) else { return Ok(None) };
    let repo_path = Some(main.to_string_lossy().into_owned());
    *project = handle.write(
        caller,
        UpdateProject { project: project.alias.to_string(), repo_path, ..UpdateProject::default() },
    )?;
    Ok(Some(format!("project {} had no repository, and now has {}", project.alias, project.repo_path)))
}
