//! One command's workspace, caller and output.

use std::{io::Write, path::PathBuf};

use super::Output;
use crate::{
    agents::{repo::due_pushes, runner::close_dead_runs},
    model::{Caller, ErrorCode, Result},
    ops::{Command, Handle, Outcome, Query},
    render::{Line, task::Canvas},
    workspace::{Choices, Existing, Setup, Workspace, write_whole},
};

/// What every command starts from.
pub(super) struct Call<'a> {
    pub choices: Choices,
    pub output: &'a mut Output,
}

impl Call<'_> {
    pub fn on_board(self, work: impl FnOnce(&mut Session) -> Result<()>) -> Result<()> {
        let mut session = Session::start(self.choices, self.output)?;
        let outcome = work(&mut session);
        session.push_branches();
        outcome
    }
}

pub(super) struct Session<'a> {
    pub workspace: Workspace,
    pub caller: Caller,
    pub output: &'a mut Output,
    /// What to do if the database is not there. A command that may create it says so first.
    pub setup: Setup,
    handle: Option<Handle>,
}

impl<'a> Session<'a> {
    pub fn start(choices: Choices, output: &'a mut Output) -> Result<Self> {
        Self::within(Workspace::find(choices)?, output)
    }

    pub fn within(workspace: Workspace, output: &'a mut Output) -> Result<Self> {
        output.configure(&workspace.config);
        let mut session =
            Self { caller: workspace.caller()?, workspace, output, setup: Setup::Never, handle: None };
        // The server may say who the caller is, and a command must know that before it makes its request.
        if session.workspace.database.file().is_none() {
            match session.handle() {
                Err(error) if error.code != ErrorCode::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(session)
    }

    /// The database is opened only now, so that a mistake in the arguments creates nothing.
    pub fn handle(&mut self) -> Result<(&mut Handle, &Caller)> {
        let handle = self.take_handle()?;
        Ok((self.handle.insert(handle), &self.caller))
    }

    pub fn take_handle(&mut self) -> Result<Handle> {
        let handle = self.handle.take().map_or_else(|| self.workspace.open(self.setup), Ok)?;
        handle.access().pin(&mut self.caller);
        Ok(handle)
    }

    pub fn read<Q: Query>(&mut self, query: Q) -> Result<Q::Reply> {
        let (handle, caller) = self.handle()?;
        handle.read(caller, query)
    }

    pub fn write<C: Command>(&mut self, command: C) -> Result<C::Reply> {
        let (handle, caller) = self.handle()?;
        handle.write(caller, command)
    }

    /// Runs a query, and prints its reply as JSON or as `lines`.
    pub fn show<Q: Query>(
        &mut self,
        query: Q,
        lines: impl FnOnce(&Q::Reply, Canvas) -> Vec<Line>,
    ) -> Result<()> {
        let reply = self.read(query)?;
        self.output.show(&reply, lines)
    }

    /// Runs a command, and prints its reply as JSON or as a ✓ line.
    pub fn change<C: Command>(
        &mut self,
        command: C,
        message: impl FnOnce(&C::Reply) -> String,
    ) -> Result<()> {
        let reply = self.write(command)?;
        self.output.confirm(&reply, message)
    }

    /// Writes to the file, whole or not at all, and confirms it; with none, or `-`, to standard output.
    pub fn write_out<T>(
        &mut self,
        action: &str,
        path: Option<PathBuf>,
        write: impl FnOnce(&mut Handle, &Caller, &mut dyn Write) -> Result<T>,
        what: impl FnOnce(T) -> String,
    ) -> Result<()> {
        let mut handle = self.take_handle()?;
        let write = |out: &mut dyn Write| write(&mut handle, &self.caller, out);
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            return self.output.stream(|out| Ok(write(out)))?.map(drop);
        };
        let written = write_whole(&path, Existing::Replace, write)?;
        self.output.done(action, &format!("wrote {} to {}", what(written), path.display()))
    }

    /// So that a run whose runner has died is not taken for a live one. Whatever goes wrong, the command goes on.
    pub fn close_dead_runs(&mut self) {
        let home = self.workspace.home.clone();
        self.handle().and_then(|(handle, caller)| close_dead_runs(handle, caller, &home, None)).ok();
    }

    /// Pushes what the command has made due. The command has succeeded even if that fails.
    pub fn push_branches(&mut self) {
        for push in self.handle.as_mut().map(|handle| due_pushes(handle, &self.caller)).unwrap_or_default() {
            match push.send(&self.workspace.home) {
                Ok(true) if !self.output.json && !self.output.quiet => {
                    self.output.note(&format!("pushed {}", push.branch.name))
                }
                Ok(_) => {}
                Err(error) => self.output.note(&error.message),
            }
        }
    }

    pub fn change_plainly(&mut self, command: impl Command<Reply = Outcome>) -> Result<()> {
        self.change(command, |outcome| outcome.message.clone())
    }
}
