//! The commands for working on tasks in worktrees, by hand and by a runner.

pub(super) mod hook;
pub(super) mod progress;
pub(super) mod run;
pub(super) mod runner;
pub(super) mod status;
pub(super) mod worktree;
