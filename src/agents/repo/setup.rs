//! Copying files into a new worktree and setting it up, and telling what that left from what was done there since.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use super::{Git, Worktree};
use crate::{
    model::{Error, Result},
    workspace::{Existing, write_json},
};

/// Written in a worktree's git folder once its setup has passed.
#[derive(Default, Serialize, Deserialize)]
struct Ready {
    /// Files that the setup changed or made and git does not ignore, such as a lock file.
    products: Vec<String>,
    /// Copied files that had been edited by then, as to make the setup pass.
    edited_copies: Vec<String>,
}

fn modified(path: PathBuf) -> Option<SystemTime> {
    fs::symlink_metadata(path).and_then(|file| file.modified()).ok()
}

fn copy_new(from: &Path, to: &Path) -> io::Result<()> {
    if fs::symlink_metadata(to).is_ok() {
        return Ok(());
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to).map(drop)
}

impl Worktree {
    fn ready_file(&self) -> PathBuf {
        self.git_dir.join("backlog-ready.json")
    }

    fn ready(&self) -> Option<(Ready, SystemTime)> {
        Some((serde_json::from_slice(&fs::read(self.ready_file()).ok()?).ok()?, modified(self.ready_file())?))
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

    /// The copied files that someone has changed here.
    pub(super) fn edited_copies(&self) -> Result<Vec<String>> {
        let (mut files, ready) = (self.copied_files(&self.path)?, self.ready());
        files.retain(|file| {
            let is_touched = |(ready, at): &(Ready, SystemTime)| {
                ready.edited_copies.contains(file) || modified(self.path.join(file)) > Some(*at)
            };
            ready.as_ref().is_none_or(is_touched)
                && fs::read(self.path.join(file)).ok() != fs::read(self.repository.root.join(file)).ok()
        });
        Ok(files)
    }

    /// What the setup left and no one has touched since. It is no one's work, so it is neither committed nor guarded.
    pub(super) fn setup_products(&self) -> std::collections::BTreeSet<String> {
        let Some((ready, at)) = self.ready() else { return Default::default() };
        ready
            .products
            .into_iter()
            .filter(|file| modified(self.path.join(file)).is_none_or(|time| time <= at))
            .collect()
    }

    /// Copies the configured files and has `run` run the setup command, unless both have been done.
    pub fn set_up<E: From<Error>>(&self, run: impl FnOnce(Vec<String>) -> Result<(), E>) -> Result<(), E> {
        if self.ready_file().exists() || !self.is_own {
            return Ok(());
        }
        let source = &self.repository.root;
        for file in self.copied_files(source)? {
            copy_new(&source.join(&file), &self.path.join(&file))
                .map_err(|cause| Error::io(format_args!("copy {file}"), &cause))?;
            // The rule that ignores it may be one that is not committed, and a secret must not be.
            self.ignore(&file)?;
        }
        let mut ready = Ready { edited_copies: self.edited_copies()?, products: Vec::new() };
        if let Some(setup) = &self.repository.settings.setup {
            let before = self.changes()?;
            run(setup.arguments())?;
            let made = self
                .changes()?
                .into_iter()
                .filter(|change| before.iter().all(|earlier| earlier.file != change.file));
            ready.products = made.map(|change| change.file).collect();
        }
        Ok(write_json(&self.ready_file(), Existing::Replace, &ready)?)
    }
}
