//! The commands for working on tasks in worktrees, by hand and by a runner.

mod context;
mod hook;
mod progress;
mod run;
mod runner;
mod status;
mod worktree;

use clap::Subcommand;

use super::{Call, Group};
use crate::{agents::Place, model::Result};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum WorkCommand {
    /// Print what an agent needs to start on a task or a project, within a budget
    Context(context::ContextArgs),
    /// List the open tasks with their worktrees, and recommend the next
    Status(status::StatusArgs),
    /// Print a task with its progress and its review
    Read(status::ReadArgs),
    /// Claim a task, give it a branch, a worktree and a prompt, and say how to start the agent
    Launch(worktree::LaunchArgs),
    /// Like launch, but in the present checkout
    Work(worktree::LaunchArgs),
    /// Move a task to To test, and turn its prompt into a reviewer's
    Review(worktree::ReviewArgs),
    /// Close a task, and if asked merge its branch
    Complete(worktree::CompleteArgs),
    /// Remove the worktrees of finished tasks, unless work would be lost
    Prune(worktree::PruneArgs),
    /// Save and show the checkpoint from which an agent resumes
    Progress(Group<progress::ProgressCommand>),
    /// Have an agent work on each ready task that is assigned to it
    Runner(runner::RunnerArgs),
    /// List, read and stop the runner's runs
    Run(Group<run::RunCommand>),
    /// Answer Claude Code's hooks
    Hook(Group<hook::HookCommand>),
}

impl WorkCommand {
    pub fn run(self, call: Call) -> Result<()> {
        match self {
            Self::Context(args) => call.on_board(|session| context::run(&args, session)),
            Self::Status(args) => call.on_board(|session| status::status(&args, session)),
            Self::Read(args) => call.on_board(|session| status::read(&args, session)),
            Self::Launch(args) => {
                call.on_board(|session| worktree::launch(&args, Place::OwnWorktree, session))
            }
            Self::Work(args) => {
                call.on_board(|session| worktree::launch(&args, Place::PresentCheckout, session))
            }
            Self::Review(args) => call.on_board(|session| worktree::review(args, session)),
            Self::Complete(args) => call.on_board(|session| worktree::complete(args, session)),
            Self::Prune(args) => call.on_board(|session| worktree::prune(&args, session)),
            Self::Progress(group) => call.on_board(|session| group.command.run(session)),
            Self::Runner(args) => call.on_board(|session| runner::run(args, session)),
            Self::Run(group) => call.on_board(|session| group.command.run(session)),
            Self::Hook(group) => group.command.run(call.output),
        }
    }
}
