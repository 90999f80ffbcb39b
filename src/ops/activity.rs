//! Reading the event log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Reader, task::Page};
use crate::{
    model::{ActorKind, Entity, Error, Event, Id, Result, TaskRef},
    store::{EventFilter, EventRow, Key},
};

/// The most events in one reply.
const MOST_EVENTS: usize = 10_000;

/// The newest events, newest first; or with `after`, the ones that follow it, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListEvents {
    pub task: Option<TaskRef>,
    pub entity: Option<Entity>,
    pub actor_kind: Option<ActorKind>,
    pub actor_name: Option<String>,
    /// An event's id. The id of all zeros stands for the start of the log.
    pub after: Option<Id>,
    /// At most, and if there is none, 10,000.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Events {
    pub page: Page,
    pub events: Vec<Event>,
    /// Pass this as `after` to go on from here without a gap.
    pub cursor: Id,
}

impl Query for ListEvents {
    type Reply = Events;

    fn run(self, reader: &Reader) -> Result<Events> {
        let position = |id: Id| match reader.store.find_by_id::<EventRow>(id)? {
            Some(event) => Ok(event.key),
            None if id == Id::NIL => Ok(Key::from(-1)),
            None => reader
                .store
                .place_of_purged(id)?
                .ok_or_else(|| Error::not_found(format!("event {id} not found"), "see `backlog activity`")),
        };
        let task = self.task.map(|task| reader.task(task)).transpose()?.map(|task| task.key);
        let filter = EventFilter {
            project: if task.is_some() { None } else { reader.scope()? },
            task,
            entity: self.entity,
            actor_kind: self.actor_kind,
            actor_name: self.actor_name,
            after: self.after.map(position).transpose()?,
        };
        let total = reader.store.count_events(&filter)?;
        // Knowing the total lets the scan stop at the last match.
        let events = reader.events(&filter, self.limit.unwrap_or(MOST_EVENTS).min(MOST_EVENTS).min(total))?;
        let cursor = match (self.after, events.last()) {
            (Some(after), last) if events.len() < total => last.map_or(after, |last| last.id),
            _ => reader.store.last_event()?.map_or(Id::NIL, |last| last.id),
        };
        Ok(Events { page: Page { count: events.len(), total }, events, cursor })
    }
}

impl Reader<'_> {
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
