//! Making a task's worktree, and telling what is in it. Nothing here discards anything.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Git, Repository, checkout_of, folder_name};
use crate::{
    model::{Branch, Error, Result, keywords, text::quote},
    workspace::checkout_holding,
};

/// Made in a worktree's git folder once its files are copied and its setup has passed.
const READY: &str = "backlog-ready";

keywords! {
    WorktreeState, "state" {
        New = "new",
        Clean = "clean",
        Dirty = "dirty",
        /// Clean, but the base has commits that it lacks.
        Behind = "behind",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Condition {
    pub state: WorktreeState,
    /// How many files are changed or untracked.
    pub changes: usize,
    /// How many of the base's commits the branch lacks.
    pub behind: usize,
}

#[derive(Clone)]
pub struct Worktree {
    pub repository: Repository,
    pub branch: Branch,
    pub path: PathBuf,
    pub git_dir: PathBuf,
    is_new: bool,
}

impl Repository {
    pub(super) fn worktree_at(&self, path: &Path, branch: &Branch, is_new: bool) -> Result<Worktree> {
        let (path, git_dir) = checkout_holding(path).filter(|(root, _)| root == path).ok_or_else(|| {
            Error::invalid(format!("{} is no longer a checkout", path.display()), "run `git worktree repair`")
        })?;
        Ok(Worktree { repository: self.clone(), branch: branch.clone(), path, git_dir, is_new })
    }

    /// Where the branch is checked out, be that the main checkout.
    pub fn find_worktree(&self, branch: &Branch) -> Result<Option<Worktree>> {
        let checkouts = self.lock().and_then(|_lock| self.checkouts())?;
        let found = checkout_of(&checkouts, branch).filter(|listed| listed.path.exists());
        found.map(|listed| self.worktree_at(&listed.path, branch, false)).transpose()
    }

    /// The folder for this repository's worktrees.
    fn worktrees_folder(&self) -> Result<PathBuf> {
        let Some(chosen) = &self.home.config.agent.worktrees else { return self.home.worktrees_folder() };
        let (folder, home) = (self.home.resolve(chosen)?, self.home.resolve("~".as_ref())?);
        let mut temporary =
            [std::env::temp_dir()].into_iter().chain(["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from));
        // With the home folder itself in such a place, there is nowhere better.
        if !folder.starts_with(home) && temporary.any(|temporary| folder.starts_with(temporary)) {
            return Err(Error::invalid(
                format!(
                    "{} is a temporary folder, from which uncommitted work would vanish",
                    folder.display()
                ),
                "set worktrees under [agent] to a folder that lasts",
            ));
        }
        Ok(folder)
    }

    /// A name from the board becomes an argument and a folder, so it must be no more than a name.
    fn check_name(&self, name: &str) -> Result<()> {
        if name.starts_with('-')
            || !self.git(["check-ref-format", &format!("refs/heads/{name}")]).says_yes()?
        {
            return Err(Error::invalid(format!("{} is not a branch name", quote(name)), "add the task anew"));
        }
        Ok(())
    }

    /// Where a new branch starts: on what another machine has pushed of it, or else on the base.
    fn start_of(&self, branch: &Branch) -> Result<Option<String>> {
        self.check_name(&branch.name)?;
        if self.local(&branch.name).is_some() {
            return Ok(None);
        }
        self.fetched(&branch.name).map_or_else(|| self.base_tip(&self.base_of(branch)?), Ok).map(Some)
    }

    /// The branch's own worktree, which is made if need be.
    pub fn worktree(&self, branch: &Branch) -> Result<Worktree> {
        let (name, lock) = (&branch.name, self.lock()?);
        match checkout_of(&self.checkouts()?, branch) {
            Some(listed) if listed.is_main => return Err(in_main_checkout(name, &listed.path)),
            Some(listed) if listed.path.exists() => return self.worktree_at(&listed.path, branch, false),
            // Its folder was deleted by hand, and git still counts the branch as checked out there.
            Some(listed) => drop(self.git(["worktree", "remove"]).args([&listed.path]).run()?),
            None => {}
        }
        let (start, folder) = (self.start_of(branch)?, self.worktrees_folder()?);
        // Another board may have a project of the same name.
        let places = (1..)
            .map(|nth| if nth == 1 { self.project.to_string() } else { format!("{}-{nth}", self.project) });
        let path = places
            .map(|place| folder.join(place).join(folder_name(name)))
            .find(|path| !path.exists())
            .unwrap_or_default();
        drop(crate::ops::lock_folder(&folder)?);
        let add = self.git(["worktree", "add", "--quiet"]).holding(&lock)?;
        match start {
            Some(start) => add.args(["--no-track", "-b", name]).args([path.as_os_str(), start.as_ref()]),
            None => add.args([path.as_os_str(), name.as_ref()]),
        }
        .run()?;
        self.worktree_at(&path.canonicalize().unwrap_or(path), branch, true)
    }

    /// The checkout that holds `folder`, if it is one of this repository's.
    pub fn checkout_at(&self, folder: &Path, branch: &Branch) -> Result<Worktree> {
        let root = checkout_holding(folder).map(|(root, _)| root);
        match self.checkouts()?.iter().find(|listed| Some(&listed.path) == root.as_ref()) {
            Some(listed) => self.worktree_at(&listed.path, branch, false),
            None => Err(Error::invalid(
                format!("this folder is not in the repository of project {}", self.project),
                format!("go to {}, or use `backlog launch`", self.root.display()),
            )),
        }
    }
}

pub(in crate::agents) fn in_main_checkout(branch: &str, path: &Path) -> Error {
    Error::conflict(
        format!("{branch} is checked out in {}, where a person works", path.display()),
        "switch that checkout to another branch, or use `backlog work` there",
    )
}

impl Worktree {
    pub(super) fn git<const N: usize>(&self, arguments: [&str; N]) -> Git {
        Git::new(&self.path, arguments)
    }

    pub fn is_linked(&self) -> bool {
        self.git_dir.join("commondir").exists()
    }

    pub(super) fn is_on_branch(&self) -> bool {
        self.git(["symbolic-ref", "-q", "HEAD"])
            .run()
            .is_ok_and(|head| head == format!("refs/heads/{}", self.branch.name))
    }

    /// Checks the branch out here. Git carries uncommitted changes over, or refuses.
    pub fn switch(&mut self) -> Result<()> {
        let name = self.branch.name.as_str();
        let start = self.repository.start_of(&self.branch)?;
        let switch = self.git(["switch", "--quiet", "--no-overwrite-ignore"]);
        match &start {
            Some(start) => switch.args(["--no-track", "-c", name, start]),
            None => switch.args([name]),
        }
        .run()?;
        self.is_new = start.is_some();
        Ok(())
    }

    /// Each changed or untracked file, after git's two letters for its state.
    pub(super) fn changes(&self) -> Result<Vec<String>> {
        self.git([
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=normal",
            "--ignore-submodules=none",
        ])
        .entries()
    }

    fn base_tip(&self) -> Result<String> {
        self.repository.base_tip(&self.repository.base_of(&self.branch)?)
    }

    pub fn condition(&self) -> Result<Condition> {
        if self.is_new {
            return Ok(Condition { state: WorktreeState::New, changes: 0, behind: 0 });
        }
        let changes = self.changes()?.len();
        let behind = self
            .git(["rev-list", "--count", &format!("HEAD..{}", self.base_tip()?)])
            .run()?
            .parse()
            .unwrap_or(0);
        let state = match (changes, behind) {
            (0, 0) => WorktreeState::Clean,
            (0, _) => WorktreeState::Behind,
            _ => WorktreeState::Dirty,
        };
        Ok(Condition { state, changes, behind })
    }

    /// Brings in the base's new commits, if that takes no merge; or with `may_merge`, if the merge is clean.
    pub fn catch_up(&self, may_merge: bool) -> Result<()> {
        if self.condition()?.state == WorktreeState::Behind && self.is_on_branch() {
            let how = if may_merge { "--ff" } else { "--ff-only" };
            let message = format!("Merge {}", self.repository.base_of(&self.branch)?);
            if self
                .git(["merge", "--quiet", how, "-m", &message, &self.base_tip()?])
                .signed(&self.path)
                .run()
                .is_err()
            {
                // There is nothing to abort if it never began.
                self.git(["merge", "--abort"]).run().ok();
            }
        }
        Ok(())
    }

    /// Commits whatever an agent left, unless it was in the middle of a merge or a rebase.
    pub fn commit_leftovers(&self, message: &str) -> Result<bool> {
        if !self.is_on_branch() || self.git_dir.join("MERGE_HEAD").exists() || self.changes()?.is_empty() {
            return Ok(false);
        }
        self.git(["add", "--all"]).run()?;
        self.git(["commit", "--quiet", "-m", message]).signed(&self.path).run().map(|_| true)
    }

    /// A git that was killed leaves locks, which would make every later command here fail.
    /// Only for a worktree in which nothing is running.
    pub fn clear_stale_locks(&self) -> Result<()> {
        let branch = self.repository.common_dir()?.join(format!("refs/heads/{}.lock", self.branch.name));
        self.repository.check_name(&self.branch.name)?;
        for lock in [self.git_dir.join("index.lock"), self.git_dir.join("HEAD.lock"), branch] {
            fs::remove_file(lock).ok();
        }
        Ok(())
    }

    pub fn is_tracked(&self, file: &str) -> Result<bool> {
        Ok(!self.git(["ls-files", "--", file]).run()?.is_empty())
    }

    /// Keeps a file at the root out of every commit, without touching `.gitignore`.
    pub fn ignore(&self, file: &str) -> Result<()> {
        if self.git(["check-ignore", "--quiet", file]).says_yes()? {
            return Ok(());
        }
        let folder = self.repository.common_dir()?.join("info");
        let append = || {
            fs::create_dir_all(&folder)?;
            fs::File::options()
                .append(true)
                .create(true)
                .open(folder.join("exclude"))?
                .write_all(format!("\n/{file}\n").as_bytes())
        };
        append().map_err(|cause| Error::io(format_args!("write in {}", folder.display()), &cause))
    }

    /// The ignored files in a checkout that the `copy` setting names.
    fn copied_files(&self, checkout: &Path) -> Result<Vec<String>> {
        let patterns = &self.repository.settings.copy.0;
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        Git::new(checkout, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"])
            .args(patterns)
            .entries()
    }

    /// Those of the copied files that have been changed here since.
    pub(super) fn edited_copies(&self) -> Result<Vec<String>> {
        let modified = |path: PathBuf| fs::symlink_metadata(path).and_then(|file| file.modified()).ok();
        let Some(ready) = modified(self.git_dir.join(READY)) else { return Ok(Vec::new()) };
        let mut files = self.copied_files(&self.path)?;
        files.retain(|file| modified(self.path.join(file)) > Some(ready));
        Ok(files)
    }

    /// Copies the configured files and has `run` run the setup command, unless both have been done.
    pub fn set_up<E: From<Error>>(&self, run: impl FnOnce(Vec<String>) -> Result<(), E>) -> Result<(), E> {
        let (ready, source) = (self.git_dir.join(READY), &self.repository.root);
        if ready.exists() || !self.is_linked() {
            return Ok(());
        }
        for file in self.copied_files(source)? {
            copy_new(&source.join(&file), &self.path.join(&file))
                .map_err(|cause| Error::io(format_args!("copy {file}"), &cause))?;
            // The rule that ignores it may be one that is not committed, and a secret must not be.
            self.ignore(&file)?;
        }
        self.repository.settings.setup.as_ref().map(|setup| run(setup.arguments())).transpose()?;
        Ok(fs::write(&ready, "")
            .map_err(|cause| Error::io(format_args!("write {}", ready.display()), &cause))?)
    }
}

fn copy_new(from: &Path, to: &Path) -> io::Result<()> {
    if fs::symlink_metadata(to).is_ok() {
        return Ok(());
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to).map(drop)
}
