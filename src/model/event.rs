//! The event log: what each write did, and who made it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Id, Status, TaskNumber, Timestamp, keyword::keywords};

keywords! {
    Entity, "kind" {
        Project = "project",
        Task = "task",
        Plan = "plan",
        Doc = "doc",
        Comment = "comment",
        Label = "label",
        Memory = "memory",
        Attachment = "attachment",
        Time = "time",
        Progress = "progress",
        Run = "run",
        Assessment = "assessment",
        Workspace = "workspace",
    }
}

keywords! {
    EventAction, "action" {
        Created = "created",
        Updated = "updated",
        StatusChanged = "status_changed",
        Archived = "archived",
        Unarchived = "unarchived",
        Deleted = "deleted",
        Restored = "restored",
        VersionAdded = "version_added",
        Appended = "appended",
        Attached = "attached",
        Detached = "detached",
        DependencyAdded = "dependency_added",
        DependencyRemoved = "dependency_removed",
        /// A receipt, a submission, a handoff or a question.
        Reported = "reported",
        Marked = "marked",
        /// A launch or a run.
        Started = "started",
        Ended = "ended",
        Imported = "imported",
        Undone = "undone",
        Redone = "redone",
        Purged = "purged",
    }
}

/// The facts of an event in a form that programs can read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EventDetail {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<TaskNumber>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    pub id: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_id: Option<Id>,
    pub entity: Entity,
    pub entity_id: Id,
    /// The task that it happened on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskNumber>,
    pub action: EventAction,
    pub summary: String,
    pub actor: Actor,
    /// A JSON object in a string, with `from`, `to`, `fields`, `label` or `needs`.
    #[serde(with = "json_in_a_string")]
    #[schemars(with = "String")]
    pub payload: EventDetail,
    pub created_at: Timestamp,
}

mod json_in_a_string {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use super::EventDetail;

    pub fn serialize<S: Serializer>(detail: &EventDetail, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&serde_json::to_string(detail).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<EventDetail, D::Error> {
        serde_json::from_str(&String::deserialize(from)?).map_err(de::Error::custom)
    }
}
