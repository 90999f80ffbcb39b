//! The small process that stands between a runner and its agent.
//!
//! A runner that is killed cannot end its agents, so each has a keeper, which does so when its standard
//! input closes or falls silent. That is why another runner may take over a silent run without doubling it.

use std::{
    ffi::OsString,
    io::{self, Read},
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, Stdio},
    sync::mpsc::channel,
    thread,
};

use nix::unistd::setsid;

use super::processes::{end_all, exit_code};
use crate::{model::FENCE, workspace::variable};

const MARK: &str = "BACKLOG_KEEP";

/// The exit code of a shell that cannot find a program.
pub(super) const NOT_FOUND: u8 = 127;
/// The keeper heard nothing from its runner for too long.
pub(super) const FENCED: u8 = 121;

/// A command that runs `arguments` under a keeper. Its standard input must be written to now and then.
pub(super) fn kept(own_program: &Path, arguments: Vec<OsString>) -> Command {
    let mut command = Command::new(own_program);
    command.args(arguments).env(MARK, "1").stdin(Stdio::piped());
    command
}

/// If this process was started as a keeper, keeps the agent, and gives its exit code.
pub fn keep_if_asked() -> Option<u8> {
    variable(MARK)?;
    let run = variable("BACKLOG_RUN")?;
    let mut arguments = std::env::args_os().skip(1);
    let program = arguments.next()?;
    // Away from the runner's terminal, where an agent could wait for a password and Ctrl-C would get ahead of the runner.
    setsid().ok();
    let mut command = Command::new(&program);
    let mut agent =
        match command.args(arguments).env_remove(MARK).stdin(Stdio::null()).process_group(0).spawn() {
            Ok(agent) => agent,
            Err(cause) => {
                eprintln!("cannot run {}: {cause}", program.display());
                return Some(NOT_FOUND);
            }
        };
    let group = agent.id();
    // None is a sign of life from the runner.
    let (from_agent, events) = channel();
    let from_runner = from_agent.clone();
    thread::spawn(move || {
        let code = agent.wait().ok().and_then(exit_code);
        from_agent.send(Some(code.and_then(|code| code.try_into().ok()).unwrap_or(1))).ok();
    });
    thread::spawn(move || {
        while io::stdin().read(&mut [0; 64]).is_ok_and(|count| count > 0) && from_runner.send(None).is_ok() {}
        from_runner.send(Some(128 + 15)).ok();
    });
    let code = loop {
        if let Some(code) = events.recv_timeout(FENCE).unwrap_or(Some(FENCED)) {
            break code;
        }
    };
    end_all(&run, Some(group));
    Some(code)
}
