//! The commands for looking over the board and changing its tasks.

mod activity;
pub(super) mod board;
mod dependency;
mod search;

use clap::Subcommand;

use super::{Call, Group, task};
use crate::{
    model::Result,
    ops::undo::{Redo, Undo},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TriageCommand {
    /// Open the board; without a terminal, print it
    Board(board::BoardArgs),
    /// Open a throw-away board with sample work
    Demo(board::BoardArgs),
    /// Add, list, show, change and claim tasks
    #[command(visible_alias = "t")]
    Task(Group<task::TaskCommand>),
    /// Search tasks, comments, plans, docs and memory
    Search(search::SearchArgs),
    /// Make a task wait for others
    Dep(Group<dependency::DepCommand>),
    /// Show, follow or analyze what has happened
    Activity(activity::ActivityArgs),
    /// Take back your last change; repeat to go further back
    Undo,
    /// Make again the change that you last undid
    Redo,
}

impl TriageCommand {
    pub fn run(self, call: Call) -> Result<()> {
        match self {
            Self::Board(args) => call.on_board(|session| board::run(&args, session)),
            Self::Demo(args) => board::demo(&args, call.choices, call.output),
            Self::Task(group) => call.on_board(|session| group.command.run(session)),
            Self::Search(args) => call.on_board(|session| search::run(&args, session)),
            Self::Dep(group) => call.on_board(|session| group.command.run(session)),
            Self::Activity(args) => call.on_board(|session| activity::run(args, session)),
            Self::Undo => call.on_board(|session| session.change(Undo {}, |reply| reply.message.clone())),
            Self::Redo => call.on_board(|session| session.change(Redo {}, |reply| reply.message.clone())),
        }
    }
}
