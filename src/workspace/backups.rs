//! Starting the daily backup, and going back to one.

use std::{
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::Workspace;
use crate::{
    model::{Error, Result},
    ops::{Backups, Handle},
};

const USUAL_COUNT: usize = 5;

impl Workspace {
    pub fn backups_to_keep(&self) -> usize {
        self.config.backups.unwrap_or(USUAL_COUNT)
    }

    /// After a write, another process makes the backup if one is due, so that no command waits for it.
    pub(super) fn back_up_after_writes(&self, handle: &mut Handle) {
        if self.backups_to_keep() == 0 {
            return;
        }
        let (backups, database) = (Backups::of(&self.database), self.database.clone());
        handle.after_each_write(move || {
            if backups.claim() {
                start_backup(&database).ok();
            }
        });
    }

    /// Puts a backup in the database's place. Gives where what it replaces is kept, if there was anything.
    pub fn restore(&self, backup: &Path) -> Result<Option<PathBuf>> {
        let scratch = tempfile::tempdir().map_err(|cause| Error::io("make a temporary folder", &cause))?;
        let aside = Self::backup_name(&self.database);
        Handle::open_copy(backup, scratch.path())?.restore(&self.caller()?, &self.database, &aside)?;
        Ok(aside.exists().then_some(aside))
    }
}

fn start_backup(database: &Path) -> std::io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["doctor", "backup", "--rotate", "--db"]).arg(database).process_group(0);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}
