//! `backlog doc`

use clap::Subcommand;

use super::plan;
use crate::{
    cli::{
        Session,
        input::Content,
        table::{cell, table},
    },
    model::{Doc, DocumentKind, Error, Id, Result},
    ops::{
        doc::{AddDoc, AppendDoc, ListDocs, ShowDoc, UpdateDoc},
        plan::{DeleteDocument, ShowHistory},
    },
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum DocCommand {
    /// Add a doc to the project
    #[command(after_help = "Example:\n  backlog doc add --title Runbook --from-file runbook.md")]
    Add {
        /// The doc's title
        #[arg(long, allow_hyphen_values = true)]
        title: String,
        #[command(flatten)]
        content: Content,
    },
    /// List docs, latest update first
    List,
    /// Show a doc
    Show {
        id: Id,
        /// An earlier version; 0 is the current one
        #[arg(long, default_value = "0", value_name = "N")]
        version: u32,
    },
    /// Add a version; what you leave out is kept
    Update {
        id: Id,
        /// A new title
        #[arg(long, allow_hyphen_values = true)]
        title: Option<String>,
        #[command(flatten)]
        content: Content,
        /// What changed, and why
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        change_note: Option<String>,
        /// Refuse if the doc is no longer at this version
        #[arg(long, value_name = "N")]
        if_version: Option<u32>,
    },
    /// Add a version with more text at the end
    Append {
        id: Id,
        #[command(flatten)]
        content: Content,
        /// What changed, and why
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        change_note: Option<String>,
    },
    /// List a doc's versions
    History { id: Id },
    /// Delete a doc with all its versions
    Delete { id: Id },
}

impl DocCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let saved = |doc: &Doc| format!("doc {} is at version {}", doc.id, doc.current_version);
        match self {
            Self::Add { title, content } => {
                session.change(AddDoc { title, body: content.optional()?.unwrap_or_default() }, saved)
            }
            Self::List => session.show(ListDocs {}, |list, canvas| {
                let row = |doc: &Doc| {
                    let project =
                        doc.project.as_ref().map(|project| cell(&project.alias)).unwrap_or_default();
                    [
                        cell(doc.id),
                        project,
                        cell(format!("v{}", doc.current_version)),
                        cell(doc.updated_at.ago(canvas.now)),
                        cell(&doc.title),
                    ]
                };
                table(
                    canvas,
                    ["ID", "PROJECT", "V", "UPDATED", "TITLE"],
                    list.docs.iter().map(row),
                    "No docs.",
                )
            }),
            Self::Show { id, version } => session.show(ShowDoc { id, version }, |doc, canvas| {
                doc.version.iter().flat_map(|version| plan::version(id, version, canvas)).collect()
            }),
            Self::Update { id, title, content, change_note, if_version } => {
                let (title, body) = (title.filter(|title| !title.is_empty()), content.optional()?);
                if title.is_none() && body.is_none() {
                    return Err(Error::usage(
                        "nothing to change was given",
                        "pass --title, --content or --from-file",
                    ));
                }
                session.change(
                    UpdateDoc { id, title, body, change_note: change_note.unwrap_or_default(), if_version },
                    saved,
                )
            }
            Self::Append { id, content, change_note } => session.change(
                AppendDoc { id, text: content.required()?, change_note: change_note.unwrap_or_default() },
                saved,
            ),
            Self::History { id } => session.show(ShowHistory { kind: DocumentKind::Doc, id }, plan::history),
            Self::Delete { id } => session.change_plainly(DeleteDocument { kind: DocumentKind::Doc, id }),
        }
    }
}
