//! Making a task's worktree, and telling what is in it. Nothing here discards anything.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Git, Repository, checkout_of, folder_name};
use crate::{
    folder::make_folder,
    model::{Branch, Error, Result, keywords, text::quote},
    workspace::{Existing, checkout_holding, write_text},
};

/// In the git folder of a worktree that we made. Any other checkout is a person's, and is never removed or committed in.
const OWN: &str = "backlog-made";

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
    /// We made it, for this branch.
    pub is_own: bool,
    is_new: bool,
}

pub(super) struct Change {
    pub file: String,
    pub is_untracked: bool,
    is_conflict: bool,
}

impl Repository {
    pub(super) fn worktree_at(&self, path: &Path, branch: &Branch, is_new: bool) -> Result<Worktree> {
        let (path, git_dir) = checkout_holding(path).filter(|(root, _)| root == path).ok_or_else(|| {
            Error::invalid(format!("{} is no longer a checkout", path.display()), "run `git worktree repair`")
        })?;
        // The folder tells it too, in case we were killed before we could leave the mark.
        let is_own = git_dir.join(OWN).exists()
            || (self.is_in_worktrees_folder(&path) && path.ends_with(folder_name(&branch.name)));
        Ok(Worktree { repository: self.clone(), branch: branch.clone(), path, git_dir, is_own, is_new })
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

    pub(super) fn is_in_worktrees_folder(&self, path: &Path) -> bool {
        self.worktrees_folder()
            .ok()
            .and_then(|folder| folder.canonicalize().ok())
            .is_some_and(|folder| path.starts_with(folder))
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
            Some(listed) if listed.path.exists() => {
                let worktree = self.worktree_at(&listed.path, branch, false)?;
                return if worktree.is_own {
                    Ok(worktree)
                } else {
                    Err(in_persons_checkout(name, &listed.path))
                };
            }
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
        make_folder(&folder)?;
        let add = self.git(["worktree", "add", "--quiet"]).holding(&lock)?;
        match start {
            Some(start) => add.args(["--no-track", "-b", name]).args([path.as_os_str(), start.as_ref()]),
            None => add.args([path.as_os_str(), name.as_ref()]),
        }
        .run()?;
        let worktree = self.worktree_at(&path.canonicalize().unwrap_or(path), branch, true)?;
        write_text(&worktree.git_dir.join(OWN), Existing::Replace, "").map(|()| worktree)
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

pub(in crate::agents) fn in_persons_checkout(branch: &str, path: &Path) -> Error {
    Error::conflict(
        format!("{branch} is checked out in {}, where a person works", path.display()),
        "switch that checkout to another branch, or use `backlog work` there",
    )
}

impl Worktree {
    pub(super) fn git<const N: usize>(&self, arguments: [&str; N]) -> Git {
        Git::new(&self.path, arguments)
    }

    pub fn is_on_branch(&self) -> bool {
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

    /// The changed and untracked files, but for what the setup left.
    pub(super) fn changes(&self) -> Result<Vec<Change>> {
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=none",
        ];
        let change = |entry: String| {
            let (state, file) = entry.split_at_checked(3)?;
            let is_conflict = state.contains('U') || matches!(state, "AA " | "DD ");
            Some(Change { file: file.to_owned(), is_untracked: state == "?? ", is_conflict })
        };
        let products = self.setup_products();
        Ok(self
            .git(status)
            .entries()?
            .into_iter()
            .filter_map(change)
            .filter(|change| !products.contains(&change.file))
            .collect())
    }

    /// The submodules and nested repositories whose commit no remote has, so that it exists only in this worktree.
    pub(super) fn unpushed_submodules(&self) -> Result<Vec<String>> {
        let entries = self.git(["ls-files", "-z", "--stage"]).entries()?;
        let links = entries
            .iter()
            .filter(|entry| entry.starts_with("160000 "))
            .filter_map(|entry| Some(entry.split_once('\t')?.1));
        let is_unpushed = |link: &&str| {
            let unpushed = || {
                Git::new(
                    &self.path.join(link),
                    ["rev-list", "-1", "HEAD", "--branches", "--not", "--remotes"],
                )
                .run()
            };
            self.path.join(link).join(".git").exists() && !unpushed().is_ok_and(|commit| commit.is_empty())
        };
        Ok(links.filter(is_unpushed).map(str::to_owned).collect())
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

    /// Brings in what others have pushed to the branch, and the base's new commits if that takes no merge
    /// or `needs_base`. A merge that is not clean is left to the agent.
    pub fn catch_up(&self, needs_base: bool) -> Result<()> {
        if self.is_new || !self.is_on_branch() || !self.changes()?.is_empty() {
            return Ok(());
        }
        let pushed = self
            .repository
            .fetched(&self.branch.name)
            .map(|commit| (commit, "--ff", self.branch.name.clone()));
        let base = (
            self.base_tip()?,
            if needs_base { "--ff" } else { "--ff-only" },
            self.repository.base_of(&self.branch)?,
        );
        for (commit, how, name) in pushed.into_iter().chain([base]) {
            if self
                .git(["merge", "--quiet", how, "-m", &format!("Merge {name}"), &commit])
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

    /// Commits whatever an agent left. Says whether there was anything; what cannot be committed is an error.
    pub fn commit_leftovers(&self, message: &str) -> Result<bool> {
        let (name, changes) = (&self.branch.name, self.changes()?);
        let is_midway = ["MERGE_HEAD", "rebase-merge", "rebase-apply"]
            .iter()
            .any(|mark| self.git_dir.join(mark).exists());
        let left = |how: String| {
            Err(Error::conflict(format!("{} {how}", self.path.display()), "put that right by hand"))
        };
        if is_midway || changes.iter().any(|change| change.is_conflict) {
            return left("is in the middle of a merge or a rebase".to_owned());
        }
        if !self.is_on_branch() {
            // An agent that made a branch of its own on top of the task's has still done the task.
            if !self.git(["merge-base", "--is-ancestor", &format!("refs/heads/{name}"), "HEAD"]).says_yes()? {
                return left(format!("is not on {name}"));
            }
            self.git(["switch", "--quiet", "-C", name]).run()?;
        }
        if changes.is_empty() {
            return Ok(false);
        }
        self.git(["add", "--all"]).run()?;
        let products: Vec<_> = self.setup_products().into_iter().collect();
        for some in products.chunks(200) {
            self.git(["--literal-pathspecs", "reset", "--quiet", "--"]).args(some).run()?;
        }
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
}
