//! The commands for what is kept with a task or a project.

mod attachment;
mod comment;
mod doc;
mod label;
mod memory;
mod plan;

use clap::Subcommand;

use super::{Call, Group};
use crate::model::Result;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum NotesCommand {
    /// Write and read a task's versioned plans
    Plan(Group<plan::PlanCommand>),
    /// Write and read a task's comments
    Comment(Group<comment::CommentCommand>),
    /// Make labels, and put them on tasks
    Label(Group<label::LabelCommand>),
    /// Keep files with a task or a doc
    #[command(visible_alias = "attach")]
    Attachment(Group<attachment::AttachmentCommand>),
    /// Write and read what a project remembers
    Memory(Group<memory::MemoryCommand>),
    /// Write and read a project's versioned docs
    Doc(Group<doc::DocCommand>),
}

impl NotesCommand {
    pub fn run(self, call: Call) -> Result<()> {
        match self {
            Self::Plan(group) => call.on_board(|session| group.command.run(session)),
            Self::Comment(group) => call.on_board(|session| group.command.run(session)),
            Self::Label(group) => call.on_board(|session| group.command.run(session)),
            Self::Attachment(group) => call.on_board(|session| group.command.run(session)),
            Self::Memory(group) => call.on_board(|session| group.command.run(session)),
            Self::Doc(group) => call.on_board(|session| group.command.run(session)),
        }
    }
}
