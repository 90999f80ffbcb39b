//! Running a worktree's setup command for a launch by hand.

use std::{
    io::{Read, Seek},
    process::{Command, Stdio},
};

use super::repo::Worktree;
use crate::model::{Error, ErrorCode, Result, text};

/// A failure to prepare a worktree, with what the setup command printed.
pub(super) struct SetupFailure(pub Error, pub String);

impl From<Error> for SetupFailure {
    fn from(error: Error) -> Self {
        Self(error, String::new())
    }
}

pub(super) fn run_setup(worktree: &Worktree, arguments: Vec<String>) -> Result<(), SetupFailure> {
    let run = || {
        // A file, since a server that the command starts would hold a pipe open.
        let (mut log, mut printed) = (tempfile::tempfile()?, Vec::new());
        let mut command = Command::new(arguments.first().map_or("", String::as_str));
        command
            .args(arguments.iter().skip(1))
            .current_dir(&worktree.path)
            .env("BACKLOG_REPO", &worktree.repository.root);
        let status =
            command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).status()?;
        let length = log.stream_position()?;
        log.seek(std::io::SeekFrom::Start(length.saturating_sub(8_192)))?;
        log.read_to_end(&mut printed).map(|_| (status, printed))
    };
    let (status, printed) = run().map_err(|cause| Error::io("run the setup command", &cause))?;
    if status.success() {
        return Ok(());
    }
    let log = text::last_lines(&anstream::adapter::strip_str(&String::from_utf8_lossy(&printed)).to_string());
    Err(SetupFailure(
        Error::new(ErrorCode::Failed, format!("the setup command ended with {status}"), ""),
        log,
    ))
}
