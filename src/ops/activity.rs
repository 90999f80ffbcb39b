//! Reading the event log.

use super::Reader;
use crate::{
    model::{Event, Result},
    store::{EventFilter, EventRow},
};

impl Reader<'_> {
    /// Newest first.
    pub(super) fn events(&self, filter: &EventFilter, limit: usize) -> Result<Vec<Event>> {
        self.store.events(filter, limit)?.into_iter().map(|row| self.present_event(row)).collect()
    }

    fn present_event(&self, row: EventRow) -> Result<Event> {
        Ok(Event {
            id: row.id,
            project_id: row
                .project
                .map(|project| self.project_of(project))
                .transpose()?
                .map(|project| project.id),
            entity: row.entity,
            entity_id: row.entity_id,
            task: row.task,
            action: row.action,
            summary: row.summary,
            actor: row.actor,
            payload: row.detail.0,
            created_at: row.created_at,
        })
    }
}
