//! A project's memory.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Outcome, Query, Reader, Writer, core::Subject};
use crate::{
    model::{
        Clash, Entity, Error, EventAction, Id, Memory, Project, Result, Tags, import::MemoryRecord, limits,
        text,
    },
    store::{Key, MemoryRow, ProjectRow},
};

impl Reader<'_> {
    /// Latest change first.
    pub(super) fn memory_of(&self, project: Key<ProjectRow>) -> Result<Vec<Memory>> {
        let mut rows = self.store.memory_of(project)?;
        rows.sort_by_key(|row| std::cmp::Reverse((row.updated_at, row.key)));
        rows.into_iter().map(|row| self.present_memory(row)).collect()
    }

    fn present_memory(&self, row: MemoryRow) -> Result<Memory> {
        Ok(Memory {
            id: row.id,
            project_id: self.project_of(row.project)?.id,
            project: None,
            key: row.theme,
            body: row.body,
            tags: row.tags,
            actor: row.actor,
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    }
}

/// A key as it is stored, so that it is found however it is typed.
pub(super) fn theme(key: &str) -> String {
    key.trim().to_lowercase()
}

impl MemoryRecord {
    fn check(&self) -> Result<()> {
        self.key.iter().try_for_each(|key| limits::title("key", key))?;
        limits::body("memory entry", &self.body)
    }
}

impl Writer<'_> {
    pub(super) fn add_memory(&mut self, project: Key<ProjectRow>, entry: MemoryRecord) -> Result<MemoryRow> {
        entry.check()?;
        let row = MemoryRow {
            key: Key::NEW,
            id: self.new_id(),
            live: true,
            project,
            theme: entry.key.as_deref().map(theme),
            tags: entry.tags,
            actor: self.caller.actor.clone(),
            created_at: self.now,
            updated_at: self.now,
            body: entry.body,
        };
        let row = self.create(row)?;
        self.announce(
            Subject::in_project(project, Entity::Memory, row.id),
            EventAction::Created,
            "Created memory entry".to_owned(),
        )?;
        Ok(row)
    }

    fn change_memory(
        &mut self,
        before: &MemoryRow,
        mut after: MemoryRow,
        action: EventAction,
        verb: &str,
    ) -> Result<Memory> {
        limits::body("memory entry", &after.body)?;
        if *before != after {
            after.updated_at = self.now;
            self.save(before, &after)?;
            self.announce(
                Subject::in_project(after.project, Entity::Memory, after.id),
                action,
                format!("{verb} memory entry"),
            )?;
        }
        self.present_memory(after)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddMemory {
    pub body: String,
    #[serde(default)]
    pub tags: Tags,
}

impl Command for AddMemory {
    type Reply = Memory;

    fn run(self, writer: &mut Writer) -> Result<Memory> {
        let project = writer.required_project()?;
        let row =
            writer.add_memory(project.key, MemoryRecord { key: None, body: self.body, tags: self.tags })?;
        writer.present_memory(row)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppendMemory {
    pub id: Id,
    pub text: String,
}

impl Command for AppendMemory {
    type Reply = Memory;

    fn run(self, writer: &mut Writer) -> Result<Memory> {
        limits::body("text to append", &self.text)?;
        let before: MemoryRow = writer.by_id("memory", self.id)?;
        let after = MemoryRow { body: text::append(&before.body, &self.text), ..before.clone() };
        writer.change_memory(&before, after, EventAction::Appended, "Appended to")
    }
}

/// Replaces the project's entry on a theme, or adds it, so that storing twice makes no duplicate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetMemory {
    pub key: String,
    pub body: String,
    /// Without any, a new entry is tagged with its key and an old one keeps its tags.
    pub tags: Option<Tags>,
}

impl Command for SetMemory {
    type Reply = Memory;

    fn run(self, writer: &mut Writer) -> Result<Memory> {
        let project = writer.required_project()?;
        let key = theme(&self.key);
        if let Some(old) = writer.store.memory_on_theme(project.key, &key)? {
            return UpdateMemory { id: old.id, body: Some(self.body), tags: self.tags, if_body: None }
                .run(writer);
        }
        let tags = self.tags.map_or_else(|| key.parse(), Ok)?;
        let row = writer.add_memory(project.key, MemoryRecord { key: Some(key), body: self.body, tags })?;
        writer.present_memory(row)
    }
}

/// Changes only what is given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UpdateMemory {
    pub id: Id,
    pub body: Option<String>,
    pub tags: Option<Tags>,
    /// The text that the caller saw. Replacing any other is a conflict.
    pub if_body: Option<String>,
}

impl Command for UpdateMemory {
    type Reply = Memory;

    fn run(self, writer: &mut Writer) -> Result<Memory> {
        let before: MemoryRow = writer.by_id("memory", self.id)?;
        if let (Some(seen), Some(yours)) = (&self.if_body, &self.body)
            && before.body != *seen
            && before.body != *yours
        {
            let clashes = vec![Clash { field: "body".to_owned(), stored: before.body, yours: yours.clone() }];
            return Err(Error {
                clashes,
                ..Error::conflict(
                    "the entry has changed since you opened it",
                    "merge the two texts, and save again",
                )
            });
        }
        let kept = before.clone();
        let after =
            MemoryRow { body: self.body.unwrap_or(kept.body), tags: self.tags.unwrap_or(kept.tags), ..kept };
        writer.change_memory(&before, after, EventAction::Updated, "Updated")
    }
}

/// Newest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListMemory {
    pub tag: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Memories {
    pub entries: Vec<Memory>,
}

impl Query for ListMemory {
    type Reply = Memories;

    fn run(self, reader: &Reader) -> Result<Memories> {
        let mut rows = Vec::new();
        for project in reader.projects_in_scope()? {
            rows.extend(reader.store.memory_of(project.key)?);
        }
        rows.retain(|row| self.tag.as_ref().is_none_or(|tag| tag.is_empty() || row.tags.has(tag)));
        rows.sort_by_key(|row| std::cmp::Reverse((row.created_at, row.key)));
        let across_projects = reader.scope()?.is_none();
        let present = |row: MemoryRow| {
            let project = Project::from(&*reader.project_of(row.project)?);
            Ok(Memory { project: across_projects.then(|| project.stub()), ..reader.present_memory(row)? })
        };
        Ok(Memories { entries: rows.into_iter().map(present).collect::<Result<_>>()? })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeleteMemory {
    pub id: Id,
}

impl Command for DeleteMemory {
    type Reply = Outcome;

    fn run(self, writer: &mut Writer) -> Result<Outcome> {
        let before: MemoryRow = writer.by_id("memory", self.id)?;
        writer.change_memory(
            &before,
            MemoryRow { live: false, ..before.clone() },
            EventAction::Deleted,
            "Deleted",
        )?;
        Ok(Outcome::deleted(Entity::Memory, self.id))
    }
}
