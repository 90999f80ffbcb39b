//! Putting coding agents to work on this machine: worktrees, prompts, hooks, skills and the runner.
//!
//! Every command that is run from here comes from the user's own config or command line. The board
//! and the repositories are the agents' to write, so nothing in them is ever run.

pub mod hooks;
mod keeper;
mod launch;
mod presets;
mod processes;
mod prompt;
pub mod repo;
pub mod runner;
mod setup;
pub mod skills;
mod station;
mod stream;

pub use keeper::keep_if_asked;
pub use launch::{LaunchOrder, Launched, Place, launch, review};
pub use presets::Agent;
pub use station::EditedPrompt;

use std::path::PathBuf;

use crate::model::{Error, Result};

pub fn own_program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|cause| Error::io("find the backlog program", &cause))
}

/// Whether `backlog`, as a command, is this very program.
fn is_on_path(program: &std::path::Path) -> bool {
    which::which("backlog").is_ok_and(|found| found.canonicalize().ok() == program.canonicalize().ok())
}

/// What another program should run to get this one.
fn own_command() -> Result<String> {
    own_program().map(|program| {
        if is_on_path(&program) { "backlog".to_owned() } else { program.to_string_lossy().into_owned() }
    })
}

/// The words as a shell would have to be given them.
fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default()
}
