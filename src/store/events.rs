//! Queries on the event log.

use super::{EventRow, Key, ProjectRow, Store, listing::Conditions};
use crate::model::{ActorKind, Entity, Result, TaskNumber};

#[derive(Debug, Clone, Default)]
pub struct EventFilter {
    pub project: Option<Key<ProjectRow>>,
    pub task: Option<TaskNumber>,
    pub entity: Option<Entity>,
    pub actor_kind: Option<ActorKind>,
    pub actor_name: Option<String>,
}

impl Store {
    /// Newest first.
    pub fn events(&self, filter: &EventFilter, limit: usize) -> Result<Vec<EventRow>> {
        let mut conditions = Conditions::default();
        conditions.optional("project = ?", filter.project.as_ref());
        conditions.optional("task = ?", filter.task.as_ref());
        conditions.optional("entity = ?", filter.entity.as_ref());
        conditions.actor(filter.actor_kind.as_ref(), filter.actor_name.as_ref());
        self.select(
            &format!("WHERE true{} ORDER BY key DESC LIMIT {limit}", conditions.sql),
            conditions.values.as_slice(),
        )
    }
}
