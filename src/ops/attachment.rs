//! Files kept with a task or a doc. Their contents travel beside the request, as a stream.

use std::io::{Read, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Outcome, Query, Reader, Upload, Writer, core::Subject};
use crate::{
    model::{
        Attachment, AttachmentOwner, DocumentKind, Entity, EventAction, Id, Result, TaskNumber, limits,
        text::quote,
    },
    store::{AttachmentRow, DocumentRow, Key, ProjectRow},
};

/// The task or doc that attachments belong to.
struct Owner {
    project: Key<ProjectRow>,
    task: Option<TaskNumber>,
    doc: Option<Key<DocumentRow>>,
    id: Id,
}

impl Owner {
    fn present(&self, row: AttachmentRow) -> Attachment {
        Attachment {
            id: row.id,
            name: row.name,
            mime_type: row.mime_type,
            size: row.size,
            linked_type: if self.task.is_some() { Entity::Task } else { Entity::Doc },
            linked_id: self.id,
            actor: row.actor,
            created_at: row.created_at,
        }
    }

    fn subject(&self, attachment: Id) -> Subject {
        Subject { project: Some(self.project), task: self.task, entity: Entity::Attachment, id: attachment }
    }
}

impl Reader<'_> {
    fn owner(&self, owner: AttachmentOwner) -> Result<Owner> {
        Ok(match owner {
            AttachmentOwner::Task(task) => {
                let task = self.task(task)?;
                Owner { project: task.project, task: Some(task.key), doc: None, id: task.id }
            }
            AttachmentOwner::Doc(id) => {
                let doc = self.document(DocumentKind::Doc, id)?;
                Owner { project: doc.project, task: None, doc: Some(doc.key), id }
            }
        })
    }

    fn attachment(&self, id: Id) -> Result<(AttachmentRow, Owner)> {
        let row: AttachmentRow = self.by_id("attachment", id)?;
        let owner = match row.task {
            Some(task) => AttachmentOwner::Task(task.into()),
            None => AttachmentOwner::Doc(self.store.get::<DocumentRow>(row.doc.unwrap_or(Key::NEW))?.id),
        };
        Ok((row, self.owner(owner)?))
    }

    pub(super) fn attachments(&self, owner: AttachmentOwner) -> Result<Vec<Attachment>> {
        let owner = self.owner(owner)?;
        Ok(self
            .store
            .attachments_of(owner.task, owner.doc)?
            .into_iter()
            .map(|row| owner.present(row))
            .collect())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct File {
    pub name: String,
    pub mime_type: String,
    /// How many bytes of the stream are its contents.
    pub size: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddAttachment {
    pub owner: AttachmentOwner,
    #[serde(flatten)]
    pub file: File,
}

impl Upload for AddAttachment {
    type Reply = Attachment;

    fn run(self, writer: &mut Writer, contents: &mut dyn Read) -> Result<Attachment> {
        let File { name, mime_type, size } = self.file;
        limits::title("file name", &name)?;
        limits::title("MIME type", &mime_type)?;
        limits::ATTACHMENT.check(&quote(&name), size)?;
        let owner = writer.owner(self.owner)?;
        let row = AttachmentRow {
            key: Key::NEW,
            id: writer.new_id(),
            live: true,
            task: owner.task,
            doc: owner.doc,
            name,
            mime_type,
            size: size.try_into().unwrap_or(u32::MAX),
            actor: writer.caller.actor.clone(),
            created_at: writer.now,
        };
        let row = writer.create(row)?;
        writer.store.write_contents(&row, contents)?;
        let to = owner.task.map_or_else(|| format!("doc {}", owner.id), |task| format!("task {task}"));
        writer.announce(
            owner.subject(row.id),
            EventAction::Created,
            format!("Added attachment {} to {to}", quote(&row.name)),
        )?;
        Ok(owner.present(row))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FetchAttachment {
    pub id: Id,
    /// All of it, if there is none.
    pub most_bytes: Option<u64>,
}

impl FetchAttachment {
    pub(super) fn run(self, reader: &Reader, to: &mut dyn Write) -> Result<Attachment> {
        let (row, owner) = reader.attachment(self.id)?;
        reader.store.read_contents(&row, self.most_bytes.unwrap_or(u64::MAX), to)?;
        Ok(owner.present(row))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowAttachment {
    pub id: Id,
}

impl Query for ShowAttachment {
    type Reply = Attachment;

    fn run(self, reader: &Reader) -> Result<Attachment> {
        reader.attachment(self.id).map(|(row, owner)| owner.present(row))
    }
}

/// Newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListAttachments {
    pub owner: AttachmentOwner,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attachments {
    pub attachments: Vec<Attachment>,
}

impl Query for ListAttachments {
    type Reply = Attachments;

    fn run(self, reader: &Reader) -> Result<Attachments> {
        Ok(Attachments { attachments: reader.attachments(self.owner)? })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeleteAttachment {
    pub id: Id,
}

impl Command for DeleteAttachment {
    type Reply = Outcome;

    fn run(self, writer: &mut Writer) -> Result<Outcome> {
        let (row, owner) = writer.attachment(self.id)?;
        writer.save(&row, &AttachmentRow { live: false, ..row.clone() })?;
        writer.announce(
            owner.subject(row.id),
            EventAction::Deleted,
            format!("Deleted attachment {}", quote(&row.name)),
        )?;
        Ok(Outcome::deleted(Entity::Attachment, row.id))
    }
}
