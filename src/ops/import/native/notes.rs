//! A dump's plans, docs, memory and attachments.

use super::{Importer, Sought};
use crate::{
    model::{
        Error, Result,
        dump::{AttachmentEntry, DocumentEntry, MemoryEntry},
        limits,
    },
    store::{AttachmentRow, DocumentRow, Key, MemoryRow, VersionRow},
};

impl Importer<'_, '_> {
    pub(super) fn take_document(&mut self, entry: DocumentEntry) -> Result<()> {
        entry.versions.iter().try_for_each(|version| {
            limits::text("text", &version.body).and(limits::short("title", &version.title))
        })?;
        let current_version = u32::try_from(entry.versions.len()).ok().filter(|count| *count > 0);
        let current_version =
            current_version.ok_or_else(|| Error::invalid("it has no version", "export again"))?;
        let task = entry.task.map(|task| self.task_number(task)).transpose()?;
        let project =
            task.map_or_else(|| self.project_key(entry.project), |task| Ok(self.writer.task(task)?.project))?;
        let document = match self
            .seek(entry.id, |row: &DocumentRow| Ok(row.task == task && (row.live || task.is_some())))?
        {
            Sought::Present(document) => document.key,
            Sought::Absent(id) => {
                let DocumentEntry { source, actor, created_at, updated_at, versions, .. } = entry;
                let row = DocumentRow {
                    key: Key::NEW,
                    id,
                    live: true,
                    project,
                    task,
                    current_version,
                    source,
                    actor,
                    created_at,
                    updated_at,
                };
                let document = self.writer.create_under(task, row)?.key;
                for (version, old) in (1..).zip(versions) {
                    let Sought::Absent(id) = self.seek(old.id, |_: &VersionRow| Ok(false))? else { continue };
                    let (actor, created_at, title, change_note, body) =
                        (old.actor, old.created_at, old.title, old.change_note, old.body);
                    self.writer.create_under(
                        task,
                        VersionRow {
                            key: Key::NEW,
                            id,
                            live: true,
                            document,
                            version,
                            actor,
                            created_at,
                            title,
                            change_note,
                            body,
                        },
                    )?;
                }
                *if task.is_some() { &mut self.report.plans } else { &mut self.report.docs } += 1;
                document
            }
        };
        self.restored.docs.extend(task.is_none().then_some((entry.id, document)));
        Ok(())
    }

    pub(super) fn take_memory_entry(&mut self, entry: MemoryEntry) -> Result<()> {
        limits::text("memory entry", &entry.body)?;
        let project = self.project_key(entry.project)?;
        let same_theme = entry
            .key
            .as_deref()
            .map(|theme| self.writer.store.memory_on_theme(project, theme))
            .transpose()?
            .flatten();
        let (Sought::Absent(id), None) = (self.seek(entry.id, |row: &MemoryRow| Ok(row.live))?, same_theme)
        else {
            return Ok(());
        };
        let MemoryEntry { key: theme, tags, body, actor, created_at, updated_at, .. } = entry;
        self.report.memory += 1;
        self.writer
            .create(MemoryRow {
                key: Key::NEW,
                id,
                live: true,
                project,
                theme,
                tags,
                actor,
                created_at,
                updated_at,
                body,
            })
            .map(drop)
    }

    pub(super) fn take_attachment(&mut self, entry: AttachmentEntry) -> Result<()> {
        limits::ATTACHMENT.check("the attachment", entry.data.0.len() as u64)?;
        let doc = self.restored.docs.get(&entry.owner).copied();
        let task = doc.is_none().then(|| self.task_number(entry.owner)).transpose()?;
        let Sought::Absent(id) =
            self.seek(entry.id, |row: &AttachmentRow| Ok((row.task, row.doc) == (task, doc)))?
        else {
            return Ok(());
        };
        let AttachmentEntry { name, mime_type, actor, created_at, data, .. } = entry;
        let size = data.0.len().try_into().unwrap_or(u32::MAX);
        let row = self.writer.create_under(
            task,
            AttachmentRow {
                key: Key::NEW,
                id,
                live: true,
                task,
                doc,
                name,
                mime_type,
                size,
                actor,
                created_at,
            },
        )?;
        self.report.attachments += 1;
        self.writer.store.write_contents(&row, &mut data.0.as_slice())
    }
}
