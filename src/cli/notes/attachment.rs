//! `backlog attachment`

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::{
    cli::{
        Session,
        table::{cell, table},
    },
    model::{Attachment, AttachmentOwner, Error, Id, Result, TaskRef, text},
    ops::attachment::{DeleteAttachment, FetchAttachment, ListAttachments, ShowAttachment},
    workspace::{Existing, attach_file, safe_file_name, save_attachment},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum AttachmentCommand {
    /// Attach a file to a task or a doc
    #[command(after_help = "Example:\n  backlog attachment add screenshot.png --task TASK-4")]
    Add {
        /// The file; - is standard input
        file: PathBuf,
        #[command(flatten)]
        owner: OwnerArgs,
        /// The name to keep it under, instead of the file's
        #[arg(long)]
        name: Option<String>,
    },
    /// List attachments, newest first
    List(OwnerArgs),
    /// Save an attachment to a file
    Fetch {
        id: Id,
        /// The file to write or replace; - is standard output. Without it, a new file of the stored name
        #[arg(short, long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Delete an attachment
    Delete { id: Id },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct OwnerArgs {
    /// The task that it belongs to
    #[arg(long, value_name = "REF")]
    task: Option<TaskRef>,
    /// The doc that it belongs to
    #[arg(long, value_name = "ID")]
    doc: Option<Id>,
}

impl OwnerArgs {
    fn owner(&self) -> Result<AttachmentOwner> {
        let owner = self.task.map(AttachmentOwner::Task).or(self.doc.map(AttachmentOwner::Doc));
        owner.ok_or_else(|| Error::usage("no task or doc was given", "pass --task or --doc"))
    }
}

impl AttachmentCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Add { file, owner, name } => {
                let (handle, caller) = session.handle()?;
                let added = attach_file(handle, caller, owner.owner()?, &file, name)?;
                session.output.confirm(&added, |added| {
                    format!("attachment {} added: {}", added.id, text::line(&added.name))
                })
            }
            Self::List(owner) => session.show(ListAttachments { owner: owner.owner()? }, |list, canvas| {
                let row = |file: &Attachment| {
                    [
                        cell(file.id),
                        cell(text::size(file.size)),
                        cell(file.created_at.ago(canvas.now)),
                        cell(&file.name),
                    ]
                };
                table(
                    canvas,
                    ["ID", "SIZE", "ADDED", "NAME"],
                    list.attachments.iter().map(row),
                    "No attachments.",
                )
            }),
            Self::Fetch { id, out } => fetch(id, out, session),
            Self::Delete { id } => session.change_plainly(DeleteAttachment { id }),
        }
    }
}

fn fetch(id: Id, out: Option<PathBuf>, session: &mut Session) -> Result<()> {
    let (path, existing) = match out {
        Some(path) if path.as_os_str() == "-" => return print_contents(id, session),
        Some(path) if !path.is_dir() => (path, Existing::Replace),
        folder => (
            folder.unwrap_or_default().join(safe_file_name(&session.read(ShowAttachment { id })?.name)),
            Existing::Keep,
        ),
    };
    let (handle, caller) = session.handle()?;
    let saved = save_attachment(handle, caller, id, &path, existing)?;
    session.output.note(&format!("wrote {} to {}", text::size(saved.size), path.display()));
    session.output.show(&saved, |_, _| Vec::new())
}

fn print_contents(id: Id, session: &mut Session) -> Result<()> {
    let mut handle = session.take_handle()?;
    let mut fetch = |to: &mut dyn std::io::Write| {
        handle.fetch(&session.caller, FetchAttachment { id, most_bytes: None }, to).map(drop)
    };
    if !session.output.on_terminal {
        return session.output.stream(|out| Ok(fetch(out)))?;
    }
    let mut bytes = Vec::new();
    fetch(&mut bytes)?;
    session.output.stream(|out| out.write_all(text::block(&String::from_utf8_lossy(&bytes)).as_bytes()))
}
