//! The reply of a command that has no object to show, such as a delete.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Entity, Id};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub ok: bool,
    /// The subcommand.
    pub action: String,
    pub entity: Entity,
    pub id: Id,
    /// `TASK-N`, a project's alias, or the id.
    #[serde(rename = "ref")]
    pub name: String,
    pub message: String,
}

impl Outcome {
    /// `action` is a verb that takes a `d` in the past: archive, unarchive, delete.
    pub fn new(action: &str, entity: Entity, id: Id, name: impl ToString) -> Self {
        let name = name.to_string();
        let noun = if entity == Entity::Memory { "memory entry" } else { entity.as_str() };
        Self {
            ok: true,
            action: action.to_owned(),
            entity,
            id,
            message: format!("{noun} {action}d: {name}"),
            name,
        }
    }

    pub(super) fn deleted(entity: Entity, id: Id) -> Self {
        Self::new("delete", entity, id, id)
    }
}
