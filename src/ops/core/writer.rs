//! One write: its changes, each logged for undo, and its events.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    ops::Deref,
};

use serde::{Serialize, de::DeserializeOwned};

use super::Reader;
use crate::{
    model::{Entity, Error, ErrorCode, EventAction, EventDetail, Id, Result, TaskNumber},
    store::{EventRow, Json, Key, OperationRow, OperationState, ProjectRow, Record, RunRow, Table, TaskRow},
};

pub struct Writer<'a> {
    reader: Reader<'a>,
    ids: &'a mut dyn FnMut() -> Id,
    operation: Key<OperationRow>,
    /// How many changes have been logged for undo.
    steps: u32,
    logging: bool,
    announcing: bool,
    pub(super) judging: bool,
    headline: Option<Headline>,
    /// Made by this write. Undo hides such a task whole, so nothing under it needs logging.
    pub(super) new_tasks: HashSet<TaskNumber>,
    pub(super) pending: Pending,
    /// Tasks that have reached To test or Blocked in a project that pushes their branches.
    pub(super) to_push: BTreeSet<TaskNumber>,
}

/// The checks that the changes so far have made necessary.
#[derive(Default)]
pub(super) struct Pending {
    /// Tasks that may be part of a cycle now.
    pub relinked: BTreeSet<TaskNumber>,
    /// Tasks that may have become ready, or stopped being so.
    pub unsettled: BTreeSet<TaskNumber>,
    /// Tasks below which the same holds for every task.
    pub trees: BTreeSet<TaskNumber>,
    /// Rows to index for search.
    pub texts: BTreeMap<(Table, i64), super::indexing::Text>,
}

/// The write's first event, which stands for it in undo's messages, and how many more are like it.
struct Headline {
    event: EventRow,
    more: usize,
}

/// What an event is about.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Subject {
    pub project: Option<Key<ProjectRow>>,
    pub task: Option<TaskNumber>,
    pub entity: Entity,
    pub id: Id,
}

impl Subject {
    pub fn task(task: &TaskRow) -> Self {
        Self::on_task(task, Entity::Task, task.id)
    }

    pub fn on_task(task: &TaskRow, entity: Entity, id: Id) -> Self {
        Self { project: Some(task.project), task: Some(task.key), entity, id }
    }

    pub fn in_project(project: Key<ProjectRow>, entity: Entity, id: Id) -> Self {
        Self { project: Some(project), task: None, entity, id }
    }
}

impl<'a> Deref for Writer<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}

impl<'a> Writer<'a> {
    pub(in crate::ops) fn new(reader: Reader<'a>, ids: &'a mut dyn FnMut() -> Id) -> Result<Self> {
        let operation = reader.store.next_operation()?;
        Ok(Self {
            reader,
            ids,
            operation,
            steps: 0,
            logging: true,
            announcing: true,
            judging: true,
            headline: None,
            new_tasks: HashSet::new(),
            pending: Pending::default(),
            to_push: BTreeSet::new(),
        })
    }

    /// Gives the reply, and the tasks whose branches are now due to be pushed.
    pub(in crate::ops) fn carry_out<T: Serialize + DeserializeOwned>(
        mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, BTreeSet<TaskNumber>)> {
        let caller = self.caller;
        let unfit = |cause: serde_json::Error| {
            Error::new(
                ErrorCode::Conflict,
                format!("the request id has been used, and its reply does not fit or was purged ({cause})"),
                "use a new id for each request",
            )
        };
        if let Some(request_id) = &caller.request_id
            && let Some(earlier) = self.store.reply_to(&caller.actor, request_id)?
        {
            return serde_json::from_str(&earlier).map_err(unfit);
        }
        let run = self.writing_run()?;
        let is_in_run = run.is_some();
        let reply = work(&mut self)?;
        self.settle()?;
        self.update_index()?;
        // A write that changed nothing leaves no trace, so undo never spends a step on it.
        if let Some(Headline { event, more }) = self.headline {
            if let Some(run) = run {
                self.reader.store.update(&run, &RunRow { wrote: true, ..run.clone() })?;
            }
            self.reader.store.log_operation(OperationRow {
                key: self.operation,
                actor: caller.actor.clone(),
                run: caller.run.clone().unwrap_or_default(),
                state: if self.steps > 0 { OperationState::Done } else { OperationState::Closed },
                event: event.key,
                summary: if more > 0 { format!("{}, and {more} more", event.summary) } else { event.summary },
            })?;
        }
        // A run's branch is pushed by its runner, which first commits what the agent left.
        let outcome = (reply, if is_in_run { BTreeSet::new() } else { self.to_push });
        if let Some(request_id) = &caller.request_id {
            let kept = serde_json::to_string(&outcome).map_err(unfit)?;
            self.reader.store.keep_reply(&caller.actor, request_id, self.reader.now, &kept)?;
        }
        Ok(outcome)
    }

    /// Checks the structure and brings readiness up to date. Call it before presenting a changed task.
    pub(in crate::ops) fn settle(&mut self) -> Result<()> {
        self.check_structure()?;
        self.update_readiness()
    }

    pub(in crate::ops) fn new_id(&mut self) -> Id {
        (self.ids)()
    }

    /// Runs `work` without making its changes a step for undo.
    pub(in crate::ops) fn unlogged<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.without(|writer| &mut writer.logging, work)
    }

    /// Runs `work` without logging events.
    pub(in crate::ops) fn silently<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.without(|writer| &mut writer.announcing, work)
    }

    /// Runs a move that the rules themselves make, and that is therefore not judged.
    pub(in crate::ops) fn by_rule<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.without(|writer| &mut writer.judging, work)
    }

    fn without<T>(&mut self, switch: fn(&mut Self) -> &mut bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let was = std::mem::replace(switch(self), false);
        let value = work(self);
        *switch(self) = was;
        value
    }

    pub(in crate::ops) fn has_changed_anything(&self) -> bool {
        self.steps > 0
    }

    pub(in crate::ops) fn operation(&self) -> Key<OperationRow> {
        self.operation
    }

    /// Runs `work` to see what it would do, and takes all of it back. Call it before any other change.
    pub(in crate::ops) fn rehearse<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = self.reader.store.rehearse(|| work(self).and_then(|value| self.settle().map(|()| value)));
        (self.headline, self.pending, self.to_push) = Default::default();
        self.steps = 0;
        self.forget_projects();
        value
    }

    pub(in crate::ops) fn create<R: Record>(&mut self, row: R) -> Result<R> {
        self.create_under(None, row)
    }

    /// Creates a row that belongs to `task`, if there is one.
    pub(in crate::ops) fn create_under<R: Record>(&mut self, task: Option<TaskNumber>, row: R) -> Result<R> {
        if R::TABLE == Table::Projects {
            self.forget_projects();
        }
        let row = self.store.insert(row)?;
        self.note_text(&row, true);
        if !task.is_some_and(|task| self.is_new(task)) {
            self.log_creation(&row)?;
        }
        Ok(row)
    }

    pub(in crate::ops) fn is_new(&self, task: TaskNumber) -> bool {
        self.new_tasks.contains(&task)
    }

    /// Saves any row but a task's, which goes through `save_task`.
    pub(in crate::ops) fn save<R: Record>(&mut self, before: &R, after: &R) -> Result<()> {
        if R::TABLE == Table::Projects {
            self.forget_projects();
        }
        self.store.update(before, after)?;
        self.note_text(after, false);
        self.log_update(before, after)
    }

    pub(super) fn log_creation<R: Record>(&mut self, row: &R) -> Result<()> {
        if self.logging {
            self.reader.store.log_creation(self.operation, &mut self.steps, row)
        } else {
            Ok(())
        }
    }

    pub(super) fn log_update<R: Record>(&mut self, before: &R, after: &R) -> Result<()> {
        if self.logging {
            self.reader.store.log_update(self.operation, &mut self.steps, before, after)
        } else {
            Ok(())
        }
    }

    pub(in crate::ops) fn announce(
        &mut self,
        subject: Subject,
        action: EventAction,
        summary: String,
    ) -> Result<()> {
        self.announce_with(subject, action, summary, EventDetail::default())
    }

    pub(in crate::ops) fn announce_with(
        &mut self,
        subject: Subject,
        action: EventAction,
        summary: String,
        detail: EventDetail,
    ) -> Result<()> {
        if !self.announcing {
            return Ok(());
        }
        let event = EventRow {
            key: Key::NEW,
            id: self.new_id(),
            operation: self.operation,
            project: subject.project,
            task: subject.task,
            entity: subject.entity,
            entity_id: subject.id,
            action,
            actor: self.caller.actor.clone(),
            created_at: self.now,
            detail: Json(detail),
            summary,
        };
        let event = self.store.insert_event(event)?;
        match &mut self.headline {
            Some(first) if (first.event.entity, first.event.action) == (event.entity, event.action) => {
                first.more += 1
            }
            Some(first) if weight(&first.event) >= weight(&event) => {}
            _ => self.headline = Some(Headline { event, more: 0 }),
        }
        Ok(())
    }
}

/// What is made along with a task is not what a write is about, nor is each task of an import.
fn weight(event: &EventRow) -> u8 {
    match (event.entity, event.action) {
        (Entity::Project | Entity::Label, EventAction::Created) => 0,
        (Entity::Label, _) | (Entity::Plan, EventAction::Created) => 1,
        (_, EventAction::Imported | EventAction::Reported | EventAction::Marked) => 3,
        _ => 2,
    }
}
