//! The neutral records that every reader produces and the one importer writes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Actor, Alias, Priority, Role, Status, Tags, TaskType, Timestamp, keywords,
    origin::{Aspect, Origin},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Where it stands in its source, for messages: `issues.jsonl:12`.
    pub at: String,
    pub item: Item,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Item {
    Task(Box<TaskRecord>),
    Memory(MemoryRecord),
    /// A second import knows it by its `source`.
    Doc(Draft),
    /// From a workspace like ours, with all that it knew.
    Entry(super::dump::Entry),
    /// A warning about the source as a whole.
    Remark(String),
    /// A record that could not be read, and why. It does not stop the rest.
    Unreadable(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskRecord {
    /// The task's id in its source, by which links name it and a second import knows it.
    pub foreign_id: String,
    pub id_kind: IdKind,
    /// For a source that has projects of ours.
    pub project: Option<Alias>,
    pub fields: TaskFields,
    pub author: Option<Actor>,
    /// Who has it, if it is in Doing. Without one, whoever imports it.
    pub holder: Option<Actor>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub archived: bool,
    pub comments: Vec<CommentRecord>,
    pub links: Vec<LinkRecord>,
    pub progress: Option<ProgressRecord>,
    pub extra: BTreeMap<String, serde_json::Value>,
    /// What the source has no field for, which a second import therefore leaves alone.
    pub unstated: Vec<Aspect>,
    pub mapped: Vec<Mapping>,
    pub warnings: Vec<String>,
    /// Set by the importer.
    #[serde(skip)]
    pub origin: Option<Origin>,
}

/// How far a foreign id can be trusted to name one task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum IdKind {
    #[default]
    Unique,
    /// Other tasks may have it too, as with the row numbers of two spreadsheets.
    Reused,
    /// Made of the source and the external ref, which a task that was added by hand may have too.
    Reference,
    /// The id of a task of ours, which may be on this very board.
    Ours,
}

/// What one of the source's words became here.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Mapping {
    pub field: Aspect,
    pub from: String,
    pub to: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProgressRecord {
    pub next: String,
    pub body: String,
}

/// What the author of a new task chooses.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskFields {
    pub title: String,
    pub description: String,
    #[serde(rename = "type")]
    pub kind: TaskType,
    pub status: Status,
    pub priority: Priority,
    pub assignee: String,
    pub due_at: Option<Timestamp>,
    pub source: String,
    pub external_ref: String,
    pub project_path: String,
    pub labels: Vec<String>,
    pub plans: Vec<Draft>,
}

/// The first version of a plan or a doc.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Draft {
    pub title: String,
    pub body: String,
    pub source: String,
    pub change_note: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CommentRecord {
    pub body: String,
    pub role: Option<Role>,
    pub author: Option<Actor>,
    pub created_at: Option<Timestamp>,
}

keywords! {
    LinkKind, "kind of link" {
        Needs = "needs",
        /// The other task needs this one.
        Blocks = "blocks",
        Parent = "parent",
        /// Any other kind. It makes nothing wait, and is only checked for leading somewhere.
        Related = "related",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinkRecord {
    pub kind: LinkKind,
    /// The other task's foreign id.
    pub target: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MemoryRecord {
    pub key: Option<String>,
    pub body: String,
    pub tags: Tags,
}
