//! A request's view of the board, and finding things by the names that callers use.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use crate::{
    model::{Caller, Error, Id, Result, TaskRef, Timestamp},
    store::{Key, ProjectRow, Record, Store, TaskRow},
};

pub struct Reader<'a> {
    pub(in crate::ops) store: &'a Store,
    pub(in crate::ops) caller: &'a Caller,
    pub(in crate::ops) now: Timestamp,
    /// Nearly every row leads to its project, and there are few.
    projects: RefCell<HashMap<Key<ProjectRow>, Rc<ProjectRow>>>,
    live_projects: RefCell<Option<Rc<[Rc<ProjectRow>]>>>,
}

impl<'a> Reader<'a> {
    pub(in crate::ops) fn new(store: &'a Store, caller: &'a Caller, now: Timestamp) -> Self {
        Self { store, caller, now, projects: RefCell::default(), live_projects: RefCell::default() }
    }

    pub(in crate::ops) fn project_of(&self, key: Key<ProjectRow>) -> Result<Rc<ProjectRow>> {
        if let Some(known) = self.projects.borrow().get(&key) {
            return Ok(known.clone());
        }
        let project = Rc::new(self.store.get::<ProjectRow>(key)?);
        self.projects.borrow_mut().insert(key, project.clone());
        Ok(project)
    }

    pub(super) fn live_projects(&self) -> Result<Rc<[Rc<ProjectRow>]>> {
        if let Some(known) = self.live_projects.borrow().clone() {
            return Ok(known);
        }
        let all: Rc<[_]> = self.store.projects()?.into_iter().map(Rc::new).collect();
        self.projects.borrow_mut().extend(all.iter().map(|project| (project.key, project.clone())));
        Ok(self.live_projects.borrow_mut().insert(all).clone())
    }

    pub(super) fn forget_projects(&self) {
        self.live_projects.take();
        self.projects.take();
    }

    pub(in crate::ops) fn task(&self, task: impl Into<TaskRef>) -> Result<TaskRow> {
        let task = task.into();
        let row = match task {
            TaskRef::Number(number) => self.store.find::<TaskRow>(number)?,
            TaskRef::Id(id) => self.store.find_live(id)?,
        };
        match row {
            Some(row) if row.live => Ok(row),
            Some(_) => Err(Error::not_found(
                format!("task {task} not found: it was deleted"),
                "whoever deleted it can bring it back with `backlog undo`",
            )),
            None => Err(Error::not_found(format!("task {task} not found"), "see `backlog task list`")),
        }
    }

    /// The row with this id. `group` is the command group that lists such rows.
    pub(in crate::ops) fn by_id<R: Record>(&self, group: &str, id: Id) -> Result<R> {
        self.store.find_live(id)?.ok_or_else(|| Self::missing(group, id))
    }

    pub(super) fn missing(group: &str, id: Id) -> Error {
        Error::not_found(format!("{group} {id} not found"), format!("see `backlog {group} list`"))
    }
}
