//! What plans and docs share: a text whose every change is a new version.

use super::{Reader, Subject, Writer};
use crate::{
    model::{
        Clash, DocumentKind, Error, EventAction, Id, Result, TaskNumber, Version, import::Draft, limits,
        text::quote,
    },
    ops::Outcome,
    store::{DocumentRow, Key, ProjectRow, TaskRow, VersionRow},
};

/// The next version of a document. What is left out is kept.
pub(in crate::ops) struct Revision {
    pub title: Option<String>,
    pub body: Option<String>,
    pub change_note: String,
    /// The version that the author saw, if a newer one should make this a conflict.
    pub if_version: Option<u32>,
}

impl Draft {
    pub(in crate::ops) fn check(&self, kind: DocumentKind) -> Result<()> {
        limits::title(&format!("{kind} title"), &self.title)?;
        match kind {
            DocumentKind::Plan => limits::body("plan", &self.body)?,
            DocumentKind::Doc => limits::text("doc", &self.body)?,
        }
        limits::short("source", &self.source)?;
        limits::text("change note", &self.change_note)
    }
}

impl Reader<'_> {
    pub(in crate::ops) fn document(&self, kind: DocumentKind, id: Id) -> Result<DocumentRow> {
        let document: DocumentRow = self.by_id(kind.as_str(), id)?;
        let orphan = document
            .task
            .map(|task| self.store.get::<TaskRow>(task))
            .transpose()?
            .is_some_and(|task| !task.live);
        if orphan || document.kind() != kind {
            return Err(Self::missing(kind.as_str(), id));
        }
        Ok(document)
    }

    /// Version 0 is the current one.
    pub(in crate::ops) fn version(&self, document: &DocumentRow, version: u32) -> Result<Version> {
        let number = if version == 0 { document.current_version } else { version };
        let row = self.store.version(document.key, number)?.ok_or_else(|| {
            Error::not_found(
                format!("{} {} has no version {number}", document.kind(), document.id),
                format!("its versions are 1 to {}", document.current_version),
            )
        })?;
        Ok(present_version(document, row))
    }

    pub(in crate::ops) fn versions(&self, document: &DocumentRow) -> Result<Vec<Version>> {
        Ok(self
            .store
            .versions_of(document.key)?
            .into_iter()
            .map(|row| present_version(document, row))
            .collect())
    }
}

fn present_version(document: &DocumentRow, row: VersionRow) -> Version {
    let id_if = |kind| (document.kind() == kind).then_some(document.id);
    Version {
        id: row.id,
        plan_id: id_if(DocumentKind::Plan),
        doc_id: id_if(DocumentKind::Doc),
        version: row.version,
        title: row.title,
        body: row.body,
        actor: row.actor,
        change_note: row.change_note,
        created_at: row.created_at,
    }
}

fn subject(document: &DocumentRow) -> Subject {
    Subject {
        project: Some(document.project),
        task: document.task,
        entity: document.kind().entity(),
        id: document.id,
    }
}

impl Writer<'_> {
    /// A plan if it has a task, else a doc.
    pub(in crate::ops) fn add_document(
        &mut self,
        project: Key<ProjectRow>,
        task: Option<TaskNumber>,
        draft: Draft,
    ) -> Result<DocumentRow> {
        let document = DocumentRow {
            key: Key::NEW,
            id: self.new_id(),
            live: true,
            project,
            task,
            current_version: 1,
            source: draft.source.clone(),
            actor: self.caller.actor.clone(),
            created_at: self.now,
            updated_at: self.now,
        };
        draft.check(document.kind())?;
        let document = self.create_under(task, document)?;
        let place = task.map(|task| format!(" on task {task}")).unwrap_or_default();
        self.announce(
            subject(&document),
            EventAction::Created,
            format!("Created {} {}{place}", document.kind(), quote(&draft.title)),
        )?;
        self.add_version(&document, draft)?;
        Ok(document)
    }

    pub(in crate::ops) fn revise(&mut self, before: &DocumentRow, revision: Revision) -> Result<DocumentRow> {
        let (kind, current) = (before.kind(), self.version(before, 0)?);
        if revision.if_version.is_some_and(|seen| seen != current.version) {
            let message =
                format!("{} has since written version {} of this {kind}", current.actor, current.version);
            let mut conflict = Error::conflict(message, "merge the two texts, and save again");
            let yours = revision.body.unwrap_or_default();
            conflict.clashes.push(Clash { field: "body".to_owned(), stored: current.body, yours });
            conflict.rev = Some(current.version);
            return Err(conflict);
        }
        let draft = Draft {
            title: revision.title.unwrap_or(current.title),
            body: revision.body.unwrap_or(current.body),
            change_note: revision.change_note,
            source: String::new(),
        };
        draft.check(kind)?;
        let after = DocumentRow {
            current_version: before.current_version.saturating_add(1),
            updated_at: self.now,
            ..before.clone()
        };
        self.save(before, &after)?;
        let summary = format!("Added {kind} version v{} {}", after.current_version, quote(&draft.title));
        self.announce(subject(&after), EventAction::VersionAdded, summary)?;
        self.add_version(&after, draft)?;
        Ok(after)
    }

    fn add_version(&mut self, document: &DocumentRow, draft: Draft) -> Result<()> {
        let version = VersionRow {
            key: Key::NEW,
            id: self.new_id(),
            live: true,
            document: document.key,
            version: document.current_version,
            actor: self.caller.actor.clone(),
            created_at: self.now,
            title: draft.title,
            change_note: draft.change_note,
            body: draft.body,
        };
        self.create_under(document.task, version)?;
        document.task.map_or(Ok(()), |task| self.note_activity(task))
    }

    pub(in crate::ops) fn delete_document(&mut self, kind: DocumentKind, id: Id) -> Result<Outcome> {
        let document = self.document(kind, id)?;
        let title = self.version(&document, 0)?.title;
        self.save(&document, &DocumentRow { live: false, ..document.clone() })?;
        self.announce(subject(&document), EventAction::Deleted, format!("Deleted {kind} {}", quote(&title)))?;
        Ok(Outcome::deleted(kind.entity(), id))
    }
}
