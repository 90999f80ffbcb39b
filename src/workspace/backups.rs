//! Starting the daily backup, and going back to one.

use std::{
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::Workspace;
use crate::{
    model::{Error, Result},
    ops::{Backups, LocalBoard},
};

const USUAL_COUNT: usize = 5;

impl Workspace {
    pub fn backups_to_keep(&self) -> usize {
        self.config.backups.unwrap_or(USUAL_COUNT)
    }

    /// After a write, another process makes the backup if one is due, so that no command waits for it.
    pub(super) fn back_up_after_writes(&self, database: &Path, board: &mut LocalBoard) {
        if self.backups_to_keep() == 0 {
            return;
        }
        // Found now: once an upgrade has replaced the file, the system no longer gives its name.
        let Ok(program) = std::env::current_exe() else { return };
        let (backups, database) = (Backups::of(database), database.to_owned());
        board.after_each_write(move || {
            if backups.claim() {
                start_backup(&program, &database).ok();
            }
        });
    }

    /// Puts a backup in the database's place. Gives where what it replaces is kept, if there was anything.
    pub fn restore(&self, backup: &Path) -> Result<Option<PathBuf>> {
        let scratch = tempfile::tempdir().map_err(|cause| Error::io("make a temporary folder", &cause))?;
        let database = self.file("restoring")?;
        let aside = Self::backup_name(database);
        let hint = "`backlog doctor restore` lists the backups; an export is for `backlog import`".to_owned();
        LocalBoard::open_copy(backup, scratch.path()).map_err(|error| Error { hint, ..error })?.restore(
            &self.caller()?,
            database,
            &aside,
        )?;
        Ok(aside.exists().then_some(aside))
    }
}

fn start_backup(program: &Path, database: &Path) -> std::io::Result<()> {
    let mut command = Command::new(program);
    command.args(["doctor", "backup", "--rotate", "--db"]).arg(database).process_group(0);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}
