//! The automatic backups, which rotate in a folder beside the database.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use super::{
    error::damaged,
    open::{build_whole, connect_sparingly, copy_pages, folder_of},
};
use crate::{
    folder::{lock_folder, make_folder},
    model::{Error, Result},
};

const INTERVAL: Duration = Duration::from_hours(24);
/// So that a backup that keeps failing is not started by every command.
const RETRY_AFTER: Duration = Duration::from_hours(1);

#[derive(Clone)]
pub struct Backups {
    database: PathBuf,
    folder: PathBuf,
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|end| end == extension)
}

fn modified(path: &Path) -> io::Result<SystemTime> {
    path.metadata()?.modified()
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(|cause| Error::io(format_args!("remove {}", path.display()), &cause))
}

impl Backups {
    pub fn of(database: &Path) -> Self {
        Self { database: database.to_owned(), folder: database.with_added_extension("backups") }
    }

    /// Oldest first.
    fn automatic(&self) -> Vec<PathBuf> {
        entries(&self.folder).into_iter().filter(|path| ends_in(path, "db")).collect()
    }

    /// These, and those that migrations, resets and restores have left beside the database. Newest first.
    pub fn all(&self) -> Vec<(SystemTime, PathBuf)> {
        let lead = format!("{}.", self.database.file_name().unwrap_or_default().display());
        let is_own =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&lead));
        let beside = entries(folder_of(&self.database))
            .into_iter()
            .filter(|path| is_own(path) && ends_in(path, "bak"));
        let mut all: Vec<_> =
            beside.chain(self.automatic()).filter_map(|path| Some((modified(&path).ok()?, path))).collect();
        all.sort_by(|one, other| other.cmp(one));
        all
    }

    /// If one is due, marks it as begun, and says so. The first is due a day after the database was made.
    pub fn claim(&self) -> bool {
        let is_within = |time: io::Result<SystemTime>, span| {
            time.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < span))
        };
        let is_covered = match modified(&self.folder) {
            Err(_) => is_within(self.database.metadata().and_then(|file| file.created()), INTERVAL),
            tried => {
                is_within(tried, RETRY_AFTER)
                    || self.automatic().last().is_some_and(|newest| is_within(modified(newest), INTERVAL))
            }
        };
        let mark = || File::open(&self.folder)?.set_modified(SystemTime::now());
        !is_covered && make_folder(&self.folder).is_ok() && mark().is_ok()
    }

    /// Adds one, and keeps the newest `keep`. A damaged copy is refused, so that it never pushes out a sound one.
    pub fn rotate(&self, keep: usize) -> Result<PathBuf> {
        let _lock = lock_folder(&self.folder)?;
        let backup = self.folder.join(jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S.db").to_string());
        let source = connect_sparingly(&self.database)?;
        build_whole(&backup, |copy| {
            copy_pages(&source, copy)?;
            let verdict: String = copy.pragma_query_value(None, "quick_check", |row| row.get(0))?;
            if verdict == "ok" { Ok(()) } else { Err(damaged(verdict)) }
        })?;
        // Whatever else is here was left by a backup that was cut short.
        let kept: Vec<_> = self.automatic().into_iter().rev().take(keep).chain([backup.clone()]).collect();
        let is_ours = |path: &PathBuf| ends_in(path, "db") || super::open::is_draft(path);
        entries(&self.folder)
            .iter()
            .filter(|path| is_ours(path) && !kept.contains(path))
            .try_for_each(|path| remove(path))?;
        Ok(backup)
    }

    pub(super) fn discard(&self) -> Result<()> {
        let _lock = self.folder.exists().then(|| lock_folder(&self.folder)).transpose()?;
        self.automatic().iter().try_for_each(|path| remove(path))
    }
}
