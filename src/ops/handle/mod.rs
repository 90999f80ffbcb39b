//! The one way into a board, whether its file is here or on another machine.

mod local;
#[cfg(test)]
mod query_plans;

use std::io::{Read, Write};

pub use local::{LocalBoard, system_time};

use super::{
    Command, Query, Upload,
    attachment::FetchAttachment,
    doctor::Purged,
    import::{Import, ImportReport},
    wire::{Access, RemoteBoard},
};
use crate::model::{Attachment, Caller, Result, Task, TaskNumber, dump::Entry, import::Record};

pub enum Handle {
    Local(Box<LocalBoard>),
    Remote(Box<RemoteBoard>),
}

impl From<LocalBoard> for Handle {
    fn from(board: LocalBoard) -> Self {
        Self::Local(Box::new(board))
    }
}

/// Both kinds of board have a method of this name.
macro_rules! either {
    ($handle:ident.$method:ident($($argument:expr),*)) => {
        match $handle {
            Handle::Local(board) => board.$method($($argument),*),
            Handle::Remote(board) => board.$method($($argument),*),
        }
    };
}

impl Handle {
    pub fn read<Q: Query>(&mut self, caller: &Caller, query: Q) -> Result<Q::Reply> {
        either!(self.read(caller, query))
    }

    pub fn write<C: Command>(&mut self, caller: &Caller, command: C) -> Result<C::Reply> {
        either!(self.write(caller, command))
    }

    pub fn upload<U: Upload>(
        &mut self,
        caller: &Caller,
        request: U,
        contents: &mut dyn Read,
    ) -> Result<U::Reply> {
        either!(self.upload(caller, request, contents))
    }

    pub fn fetch(
        &mut self,
        caller: &Caller,
        request: FetchAttachment,
        to: &mut dyn Write,
    ) -> Result<Attachment> {
        either!(self.fetch(caller, request, to))
    }

    /// An error among the `records` means that the source failed, and takes the whole import back.
    pub fn import(
        &mut self,
        caller: &Caller,
        import: Import,
        records: &mut dyn Iterator<Item = Result<Record>>,
    ) -> Result<ImportReport> {
        either!(self.import(caller, import, records))
    }

    /// Calls `each` with the unarchived tasks of the caller's project, or of all, in the board's order.
    pub fn each_task(&mut self, caller: &Caller, each: &mut dyn FnMut(Task) -> Result<()>) -> Result<()> {
        either!(self.each_task(caller, each))
    }

    /// Calls `each` with everything in the project that the caller names, or else in the workspace.
    pub fn dump(&mut self, caller: &Caller, each: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
        either!(self.dump(caller, each))
    }

    /// Erases for good all that was deleted, and with it everyone's undo history.
    pub fn purge(&mut self, caller: &Caller) -> Result<Purged> {
        either!(self.purge(caller))
    }

    /// Whether anyone else has written since the last call. The first call says yes. It never waits for a reply.
    pub fn changed(&mut self) -> Result<bool> {
        either!(self.changed())
    }

    /// The tasks whose branches are due to be pushed, after the writes since the last call.
    pub fn take_pushes(&mut self) -> Vec<TaskNumber> {
        either!(self.take_pushes())
    }

    /// What the board's server holds this handle to.
    pub fn access(&self) -> &Access {
        match self {
            Self::Local(_) => &Access::FULL,
            Self::Remote(board) => board.access(),
        }
    }
}
