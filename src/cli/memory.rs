//! `backlog memory`

use clap::Subcommand;

use super::{
    Session,
    input::Body,
    table::{blocks, entry},
};
use crate::{
    model::{Id, Memory, Result},
    ops::memory::{AddMemory, AppendMemory, DeleteMemory, ListMemory},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum MemoryCommand {
    /// Remember something for the project
    #[command(after_help = "Example:\n  backlog memory add \"Keys live in the vault.\" --tag arch,decisions")]
    Add {
        #[command(flatten)]
        body: Body,
        /// Tags; repeat it, or use commas
        #[arg(long)]
        tag: Vec<String>,
    },
    /// Add text to the end of an entry
    Append {
        id: Id,
        #[command(flatten)]
        body: Body,
    },
    /// Show entries, newest first
    List {
        /// Only entries with this tag
        #[arg(long)]
        tag: Option<String>,
    },
    /// Delete an entry
    Delete { id: Id },
}

impl MemoryCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let saved = |entry: &Memory| format!("memory entry {} saved", entry.id);
        match self {
            Self::Add { body, tag } => {
                session.change(AddMemory { body: body.required()?, tags: tag.join(",").parse()? }, saved)
            }
            Self::Append { id, body } => session.change(AppendMemory { id, text: body.required()? }, saved),
            Self::List { tag } => session.show(ListMemory { tag }, |list, canvas| {
                let entries = list
                    .entries
                    .iter()
                    .map(|memory| entry(canvas, canvas.memory_heading(memory), memory.id, &memory.body));
                blocks(canvas, entries, "No memory entries.")
            }),
            Self::Delete { id } => session.change_plainly(DeleteMemory { id }),
        }
    }
}
