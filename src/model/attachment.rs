//! Files kept with a task or a doc.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Entity, Id, TaskRef, Timestamp};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AttachmentOwner {
    Task(TaskRef),
    Doc(Id),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attachment {
    pub id: Id,
    pub name: String,
    pub mime_type: String,
    pub size: u32,
    pub linked_type: Entity,
    pub linked_id: Id,
    pub actor: Actor,
    pub created_at: Timestamp,
}
