//! Versioned texts: a task's plans and a project's docs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Entity, Id, Project, Timestamp, keyword::keywords};

keywords! {
    DocumentKind, "kind of document" {
        Plan = "plan",
        Doc = "doc",
    }
}

impl DocumentKind {
    pub fn entity(self) -> Entity {
        match self {
            Self::Plan => Entity::Plan,
            Self::Doc => Entity::Doc,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Version {
    pub id: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan_id: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doc_id: Option<Id>,
    pub version: u32,
    pub title: String,
    pub body: String,
    pub actor: Actor,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub change_note: String,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    pub id: Id,
    pub task_id: Id,
    pub current_version: u32,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub version: Version,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Doc {
    pub id: Id,
    pub project_id: Id,
    /// Only in a list that covers all projects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<Project>,
    pub title: String,
    pub current_version: u32,
    pub actor: Actor,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Left out of lists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
}
