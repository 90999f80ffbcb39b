//! A project's docs. History and deleting are shared with plans.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Query, Reader, Writer, core::Revision};
use crate::{
    model::{Doc, DocumentKind, Id, Project, Result, import::Draft, limits, text},
    store::DocumentRow,
};

impl Reader<'_> {
    fn present_doc(&self, row: &DocumentRow, version: u32) -> Result<Doc> {
        let version = self.version(row, version)?;
        Ok(Doc {
            id: row.id,
            project_id: self.project_of(row.project)?.id,
            project: None,
            title: version.title.clone(),
            current_version: row.current_version,
            actor: row.actor.clone(),
            created_at: row.created_at,
            updated_at: row.updated_at,
            version: Some(version),
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddDoc {
    pub title: String,
    #[serde(default)]
    pub body: String,
}

impl Command for AddDoc {
    type Reply = Doc;

    fn run(self, writer: &mut Writer) -> Result<Doc> {
        let project = writer.required_project()?;
        let doc = writer.add_document(
            project.key,
            None,
            Draft { title: self.title, body: self.body, ..Draft::default() },
        )?;
        writer.present_doc(&doc, 0)
    }
}

/// Adds a version. What is left out is kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UpdateDoc {
    pub id: Id,
    pub title: Option<String>,
    pub body: Option<String>,
    #[serde(default)]
    pub change_note: String,
    /// Makes it a conflict if the doc is no longer at this version.
    pub if_version: Option<u32>,
}

impl Command for UpdateDoc {
    type Reply = Doc;

    fn run(self, writer: &mut Writer) -> Result<Doc> {
        let Self { id, title, body, change_note, if_version } = self;
        let doc = writer.document(DocumentKind::Doc, id)?;
        let doc = writer.revise(&doc, Revision { title, body, change_note, if_version })?;
        writer.present_doc(&doc, 0)
    }
}

/// Adds a version with more text at the end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppendDoc {
    pub id: Id,
    pub text: String,
    #[serde(default)]
    pub change_note: String,
}

impl Command for AppendDoc {
    type Reply = Doc;

    fn run(self, writer: &mut Writer) -> Result<Doc> {
        limits::body("text to append", &self.text)?;
        let current = writer.version(&writer.document(DocumentKind::Doc, self.id)?, 0)?;
        let body = Some(text::append(&current.body, &self.text));
        UpdateDoc { id: self.id, title: None, body, change_note: self.change_note, if_version: None }
            .run(writer)
    }
}

/// Latest update first, without their texts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListDocs {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Docs {
    pub docs: Vec<Doc>,
}

impl Query for ListDocs {
    type Reply = Docs;

    fn run(self, reader: &Reader) -> Result<Docs> {
        let across_projects = reader.scope()?.is_none();
        let mut docs = Vec::new();
        for project in reader.projects_in_scope()? {
            let stub = across_projects.then(|| Project::from(&*project).stub());
            for row in reader.store.docs_of(project.key)? {
                docs.push((
                    row.key,
                    Doc { project: stub.clone(), version: None, ..reader.present_doc(&row, 0)? },
                ));
            }
        }
        docs.sort_by_key(|(key, doc)| std::cmp::Reverse((doc.updated_at, *key)));
        Ok(Docs { docs: docs.into_iter().map(|(_, doc)| doc).collect() })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowDoc {
    pub id: Id,
    /// 0 is the current version.
    #[serde(default)]
    pub version: u32,
}

impl Query for ShowDoc {
    type Reply = Doc;

    fn run(self, reader: &Reader) -> Result<Doc> {
        reader.present_doc(&reader.document(DocumentKind::Doc, self.id)?, self.version)
    }
}
