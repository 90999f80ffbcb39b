//! `backlog memory`

use clap::Subcommand;

use crate::{
    cli::{
        Session,
        input::Body,
        table::{blocks, entry},
    },
    model::{Error, Id, Memory, Result, Tags},
    ops::memory::{AddMemory, AppendMemory, DeleteMemory, ListMemory, SetMemory, UpdateMemory},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum MemoryCommand {
    /// Remember something for the project
    #[command(after_help = "Example:\n  backlog memory add \"Keys live in the vault.\" --tag arch,decisions")]
    Add {
        #[command(flatten)]
        body: Body,
        /// Tags; repeat it, or use commas
        #[arg(long)]
        tag: Vec<String>,
    },
    /// Replace the entry on a theme, or add it, so that storing twice makes no duplicate
    #[command(after_help = "Example:\n  backlog memory set arch --from-file architecture.md")]
    Set {
        /// The theme, such as arch or decisions
        key: String,
        #[command(flatten)]
        body: Body,
        /// Tags; without any, a new entry is tagged with its key
        #[arg(long)]
        tag: Vec<String>,
    },
    /// Change an entry's text or tags
    Update {
        id: Id,
        #[command(flatten)]
        body: Body,
        /// Its tags from now on; '' clears them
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

fn tags(flags: &[String]) -> Result<Option<Tags>> {
    (!flags.is_empty()).then(|| flags.join(",").parse()).transpose()
}

impl MemoryCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let saved = |entry: &Memory| format!("memory entry {} saved", entry.id);
        match self {
            Self::Add { body, tag } => session
                .change(AddMemory { body: body.required()?, tags: tags(&tag)?.unwrap_or_default() }, saved),
            Self::Set { key, body, tag } => {
                session.change(SetMemory { key, body: body.required()?, tags: tags(&tag)? }, saved)
            }
            Self::Update { id, body, tag } => match (body.optional()?, tags(&tag)?) {
                (None, None) => {
                    Err(Error::usage("nothing to change was given", "give a new text, --from-file or --tag"))
                }
                (body, tags) => session.change(UpdateMemory { id, body, tags, if_body: None }, saved),
            },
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
