//! A whole workspace as a flat run of entries, with nothing left out. Entries name each other by
//! id, and each comes after the ones that it names, except for a task's links.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Achieved, Actor, Alias, CloseBy, ColumnLimits, Entity, EventAction, EventDetail, GoalPart, Id, Mark,
    Priority, Report, Role, RunOutcome, SkillName, Status, Tags, TaskType, Timestamp,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "snake_case")]
pub enum Entry {
    Workspace(Header),
    Project(ProjectEntry),
    Label(LabelEntry),
    Task(Box<TaskEntry>),
    Comment(Box<CommentEntry>),
    Time(TimeEntry),
    Progress(ProgressEntry),
    Branch(BranchEntry),
    Run(Box<RunEntry>),
    Assessment(Box<AssessmentEntry>),
    Document(DocumentEntry),
    Memory(MemoryEntry),
    Attachment(AttachmentEntry),
    Event(EventEntry),
}

/// The first entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    /// The highest task number that was ever given out.
    pub last_number: i64,
}

impl Header {
    pub const FORMAT: u32 = 2;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProjectEntry {
    pub id: Id,
    pub alias: Alias,
    pub name: String,
    pub description: String,
    pub repo_path: String,
    pub close_by: CloseBy,
    pub limits: ColumnLimits,
    pub qa_rounds: u32,
    pub judge_rounds: u32,
    #[serde(default)]
    pub push: bool,
    pub archived_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LabelEntry {
    pub id: Id,
    pub project: Id,
    pub name: String,
    pub color: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskEntry {
    pub id: Id,
    pub seq: Option<i64>,
    pub project: Id,
    pub title: String,
    pub description: String,
    #[serde(rename = "type")]
    pub kind: TaskType,
    pub status: Status,
    pub priority: Priority,
    /// None for a task that was never placed by hand.
    pub rank: Option<Bytes>,
    pub assignee: String,
    pub holder: Option<Actor>,
    pub reviewed: bool,
    pub started_in_run: bool,
    pub cycle: u32,
    pub status_since: Timestamp,
    pub marks: Vec<Mark>,
    pub parent: Option<Id>,
    pub needs: Vec<Id>,
    pub labels: Vec<String>,
    pub due_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub archived_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub actor: Actor,
    pub source: String,
    pub external_ref: String,
    pub project_path: String,
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<GoalPart>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<super::origin::Origin>,
    pub extra: BTreeMap<String, serde_json::Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CommentEntry {
    pub id: Id,
    pub task: Id,
    pub role: Option<Role>,
    pub actor: Actor,
    pub created_at: Timestamp,
    pub body: String,
    pub report: Option<Report>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TimeEntry {
    pub id: Id,
    pub task: Id,
    pub seconds: u32,
    pub note: String,
    pub actor: Actor,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProgressEntry {
    pub id: Id,
    pub task: Id,
    pub next: String,
    pub body: String,
    pub actor: Actor,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BranchEntry {
    pub task: Id,
    pub project: Id,
    pub name: String,
    pub base: String,
}

/// A run that is under way is written as lost: no runner would ever close its copy.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunEntry {
    pub id: Id,
    pub task: Id,
    pub runner: Id,
    pub actor: Actor,
    pub agent: String,
    pub skill: SkillName,
    pub host: String,
    pub cycle: u32,
    pub attempt: u32,
    pub outcome: RunOutcome,
    pub charged: bool,
    pub wrote: bool,
    pub stopped_by: Option<Actor>,
    pub started_at: Timestamp,
    pub seen_at: Timestamp,
    pub turns: Option<u32>,
    pub cost_usd: Option<f64>,
    pub action: String,
    pub reason: String,
    pub log: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AssessmentEntry {
    pub id: Id,
    pub project: Id,
    pub task: Option<Id>,
    pub run: Option<Id>,
    pub skill: SkillName,
    pub goal: Achieved,
    pub reason: String,
    pub surprises: Vec<String>,
    pub critiques: Vec<String>,
    pub follow_ups: Vec<Id>,
    pub actor: Actor,
    pub created_at: Timestamp,
}

/// A plan if it has a task, else a doc.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DocumentEntry {
    pub id: Id,
    pub project: Id,
    pub task: Option<Id>,
    pub source: String,
    pub actor: Actor,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Oldest first. The last is the current one.
    pub versions: Vec<VersionEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VersionEntry {
    pub id: Id,
    pub title: String,
    pub body: String,
    pub change_note: String,
    pub actor: Actor,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MemoryEntry {
    pub id: Id,
    pub project: Id,
    pub key: Option<String>,
    pub tags: Tags,
    pub body: String,
    pub actor: Actor,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AttachmentEntry {
    pub id: Id,
    /// The id of a task or of a doc.
    pub owner: Id,
    pub name: String,
    pub mime_type: String,
    pub actor: Actor,
    pub created_at: Timestamp,
    pub data: Bytes,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EventEntry {
    pub id: Id,
    pub project: Option<Id>,
    pub task: Option<Id>,
    pub entity: Entity,
    pub entity_id: Id,
    pub action: EventAction,
    pub summary: String,
    pub detail: EventDetail,
    pub actor: Actor,
    pub created_at: Timestamp,
}

/// Written as base64.
#[derive(Debug, Clone, PartialEq)]
pub struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&base64::display::Base64Display::new(&self.0, &base64::prelude::BASE64_STANDARD))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        base64::Engine::decode(&base64::prelude::BASE64_STANDARD, String::deserialize(from)?)
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}
