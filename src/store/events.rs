//! The event log.

use rusqlite::params;

use super::{EventRow, Key, ProjectRow, Store, listing::Conditions};
use crate::model::{Actor, ActorKind, Entity, Id, Result, TaskNumber, Timestamp};

#[derive(Debug, Clone, Default)]
pub struct EventFilter {
    pub project: Option<Key<ProjectRow>>,
    pub task: Option<TaskNumber>,
    pub entity: Option<Entity>,
    pub actor_kind: Option<ActorKind>,
    pub actor_name: Option<String>,
    pub after: Option<Key<EventRow>>,
}

impl EventFilter {
    fn conditions(&self) -> Conditions<'_> {
        let mut conditions = Conditions::default();
        conditions.sql += " AND coalesce(project, 0) NOT IN (SELECT key FROM projects WHERE NOT live)";
        conditions.optional("project = ?", self.project.as_ref());
        conditions.optional("task = ?", self.task.as_ref());
        conditions.optional("entity = ?", self.entity.as_ref());
        conditions.optional("key > ?", self.after.as_ref());
        conditions.actor(self.actor_kind.as_ref(), self.actor_name.as_ref());
        conditions
    }
}

impl Store {
    /// The event that is left just before a purged one.
    pub fn place_of_purged(&self, id: Id) -> Result<Option<Key<EventRow>>> {
        self.value("SELECT after FROM purged_events WHERE id = ?", [id])
    }

    pub fn insert_event(&self, event: EventRow) -> Result<EventRow> {
        self.execute(
            "INSERT INTO event_counts VALUES (coalesce(?, 0), ?, ?, 1) ON CONFLICT DO UPDATE SET size = size + 1",
            params![event.project, event.entity, event.actor],
        )?;
        self.insert(event)
    }

    /// The newest, newest first; or with `after`, the ones that follow it, oldest first.
    pub fn events(&self, filter: &EventFilter, limit: usize) -> Result<Vec<EventRow>> {
        let conditions = filter.conditions();
        let order = if filter.after.is_some() { "ASC" } else { "DESC" };
        self.select(
            &format!("WHERE true{} ORDER BY key {order} LIMIT {limit}", conditions.sql),
            conditions.values.as_slice(),
        )
    }

    pub fn count_events(&self, filter: &EventFilter) -> Result<usize> {
        let conditions = filter.conditions();
        let from = if filter.task.is_none() && filter.after.is_none() {
            "sum(size) FROM event_counts"
        } else {
            "count(*) FROM events"
        };
        self.count(&format!("SELECT {from} WHERE true{}", conditions.sql), conditions.values.as_slice())
    }

    /// The task and the actor of the latest events after `after`.
    pub fn tasks_touched(&self, after: Key<EventRow>) -> Result<Vec<(TaskNumber, Actor)>> {
        self.rows("SELECT task, actor FROM events NOT INDEXED WHERE key > ? AND task IS NOT NULL ORDER BY key DESC LIMIT 500", [after], |row| row.try_into())
    }

    pub fn last_event(&self) -> Result<Option<EventRow>> {
        self.select_one("ORDER BY key DESC LIMIT 1", [])
    }

    /// The changes of status and of labels, oldest first.
    pub fn moves_and_labelling(&self, project: Key<ProjectRow>, since: Timestamp) -> Result<Vec<EventRow>> {
        self.select(
            "WHERE (action = 'status_changed' OR entity = 'label') AND project = ? AND created_at >= ? ORDER BY key",
            params![project, since],
        )
    }

    /// Newest first.
    pub fn status_changes_of(&self, task: TaskNumber) -> Result<Vec<EventRow>> {
        self.select("WHERE task = ? AND action = 'status_changed' ORDER BY key DESC", [task])
    }
}
