//! Running the `git` program.

use std::{
    ffi::OsStr,
    fs::File,
    io::{self, Read, Seek},
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, ExitStatus, Stdio},
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::{
    model::{Error, ErrorCode, Result, text},
    workspace::{variable, wait_at_most},
};

pub(super) struct Git {
    command: Command,
    verb: String,
}

impl Git {
    /// Hooks are off: those of a worktree may be files that an agent wrote.
    pub fn new<A: AsRef<OsStr>>(folder: &Path, arguments: impl IntoIterator<Item = A>) -> Self {
        Self::configured(folder, &["-c", "core.hooksPath=/dev/null"], arguments)
    }

    /// For a push from the user's own checkout, where Git LFS and the team's checks rely on hooks.
    pub fn with_hooks<A: AsRef<OsStr>>(folder: &Path, arguments: impl IntoIterator<Item = A>) -> Self {
        Self::configured(folder, &[], arguments)
    }

    fn configured<A: AsRef<OsStr>>(
        folder: &Path,
        settings: &[&str],
        arguments: impl IntoIterator<Item = A>,
    ) -> Self {
        let arguments: Vec<_> = arguments.into_iter().collect();
        let mut words = arguments.iter().map(|word| word.as_ref().to_string_lossy());
        let verb =
            words.find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or_default().into_owned();
        let mut command = Command::new("git");
        command.arg("-C").arg(folder).args(settings);
        command.args([
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.quotePath=false",
            "-c",
            "maintenance.auto=false",
        ]);
        command.args(arguments).envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")]);
        // A git hook that calls us sets these, and they would aim every command at its own checkout.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            command.env_remove(name);
        }
        // In a group of its own, Ctrl-C does not cut it short and leave half a worktree.
        command.stdin(Stdio::null()).process_group(0);
        Self { command, verb }
    }

    pub fn args<A: AsRef<OsStr>>(mut self, arguments: impl IntoIterator<Item = A>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Shares a lock with git, so that it is held until git ends even if we are killed first.
    pub fn holding(mut self, lock: &File) -> Result<Self> {
        self.command.stdin(lock.try_clone().map_err(|cause| Error::io("share a lock with git", &cause))?);
        Ok(self)
    }

    /// Signs commits as backlog on a machine where git knows no one.
    pub fn signed(mut self, folder: &Path) -> Self {
        if Self::new(folder, ["var", "GIT_COMMITTER_IDENT"]).run().is_err() {
            for role in ["AUTHOR", "COMMITTER"] {
                self.command
                    .env(format!("GIT_{role}_NAME"), "backlog")
                    .env(format!("GIT_{role}_EMAIL"), "backlog@localhost");
            }
        }
        self
    }

    pub fn dated(mut self) -> Self {
        self.command
            .envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2000-01-01T00:00:00Z")));
        self
    }

    /// What it prints, without the last line break.
    pub fn run(mut self) -> Result<String> {
        let output = self.command.output().map_err(unavailable)?;
        self.check(
            output.status,
            &[output.stderr, if output.status.success() { Vec::new() } else { output.stdout.clone() }]
                .concat(),
        )?;
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }

    /// The entries that a command with `-z` prints.
    pub fn entries(self) -> Result<Vec<String>> {
        Ok(self.run()?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// For a command that answers with its exit code.
    pub fn says_yes(mut self) -> Result<bool> {
        let output = self.command.output().map_err(unavailable)?;
        if output.status.code() == Some(1) {
            return Ok(false);
        }
        self.check(output.status, &output.stderr).map(|()| true)
    }

    /// The first `most` bytes that it prints, and whether there were more.
    pub fn start_of(mut self, most: usize) -> Result<(String, bool)> {
        let mut child =
            self.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(unavailable)?;
        let mut bytes = Vec::new();
        let read = child.stdout.take().map(|out| out.take(most as u64).read_to_end(&mut bytes));
        let output = child.wait_with_output().map_err(unavailable)?;
        read.transpose().map_err(unavailable)?;
        let is_cut = bytes.len() == most;
        if !is_cut {
            self.check(output.status, &output.stderr)?;
        }
        Ok((String::from_utf8_lossy(&bytes).into_owned(), is_cut))
    }

    /// For a command that talks to a remote. It never asks for a password, and never hangs for long.
    pub fn run_online(mut self, patience: Duration) -> Result<()> {
        if variable("SSH_ASKPASS").is_none() {
            self.command.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        }
        let mut run = || {
            // A file, since a lingering ssh master would hold a pipe open.
            let mut said = tempfile::tempfile()?;
            let mut child = self.command.stdout(Stdio::null()).stderr(said.try_clone()?).spawn()?;
            if wait_at_most(&mut child, patience)?.is_none() {
                kill_process_group(Pid::from_child(&child), Signal::KILL)?;
                return Ok((child.wait()?, format!("no answer in {}s", patience.as_secs()).into_bytes()));
            }
            let mut bytes = Vec::new();
            said.rewind().and_then(|()| said.read_to_end(&mut bytes))?;
            Ok((child.wait()?, bytes))
        };
        let (status, said) = run().map_err(unavailable)?;
        self.check(status, &said)
    }

    fn check(&self, status: ExitStatus, said: &[u8]) -> Result<()> {
        if status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(said);
        let lines = said.lines().filter(|line| !line.starts_with("hint:"));
        let words: Vec<_> =
            lines.map(|line| line.trim_start_matches("fatal: ").trim_start_matches("error: ")).collect();
        let message =
            format!("git {} failed: {}", self.verb, text::start(&text::squeezed(&words.join(" ")), 600));
        Err(Error::new(ErrorCode::Failed, message, "put that right in the repository, and try again"))
    }
}

fn unavailable(cause: io::Error) -> Error {
    Error::new(ErrorCode::Failed, format!("cannot run git: {cause}"), "install git 2.36 or later")
}
