//! The loop that feeds the app its messages and carries out its effects.

mod terminal;
mod threads;

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel},
    time::{Duration, Instant},
};

use crossterm::event::Event;
use signal_hook::consts::{SIGINT, SIGQUIT, SIGTSTP};

use self::{terminal::Tty, threads::Workers};
use super::{App, Effect, Msg, Setup};
use crate::{
    model::{Error, Result},
    ops::{Handle, system_time},
};

/// What the other threads send to the drawing thread.
enum Wake {
    Msg(Msg),
    /// The thread that read these reads no more until it is told to, so that an editor gets every key.
    Input(Vec<Event>, Sender<()>),
    Signal(i32),
    /// The terminal is gone.
    Hangup,
}

/// Runs until the user quits. The two handles are for reads and for writes.
pub fn run(setup: Setup, starts_walk: bool, reads: Handle, writes: Handle) -> Result<()> {
    let (sender, inbox) = channel();
    threads::watch_signals(sender.clone()).map_err(|cause| Error::io("watch for signals", &cause))?;
    let tty = Tty::enter(setup.config.board.mouse.unwrap_or(true))?;
    let mut app = App::new(setup, tty.size()?, system_time());
    if starts_walk {
        app.start_walk();
    }
    threads::watch_terminal(sender.clone());
    threads::read_input(sender.clone());
    let mut session =
        Session { app, tty, workers: Workers::start(reads, writes, &sender), inbox, is_over: false };
    let outcome = session.run();
    let Session { tty, workers, .. } = session;
    drop(tty);
    workers.finish();
    outcome
}

struct Session {
    app: App,
    tty: Tty,
    workers: Workers,
    inbox: Receiver<Wake>,
    is_over: bool,
}

impl Session {
    fn run(&mut self) -> Result<()> {
        // However fast messages come, a frame is drawn this often.
        const FRAME: Duration = Duration::from_millis(16);
        self.update(Msg::Changed)?;
        while !self.is_over {
            if self.app.has_loaded() {
                self.tty.draw(&self.app)?;
            }
            match self.inbox.recv_timeout(self.app.next_tick()) {
                Ok(wake) => self.take(wake)?,
                Err(RecvTimeoutError::Timeout) => self.update(Msg::Tick)?,
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let started = Instant::now();
            while !self.is_over
                && started.elapsed() < FRAME
                && let Ok(wake) = self.inbox.try_recv()
            {
                self.take(wake)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, wake: Wake) -> Result<()> {
        match wake {
            Wake::Msg(message) => self.update(message)?,
            Wake::Input(events, resume) => {
                for event in events {
                    self.update(Msg::Input(event))?;
                }
                self.finish_typed_ahead()?;
                // If the reader has ended, there is no one to tell.
                resume.send(()).ok();
            }
            Wake::Signal(SIGTSTP) => self.suspend()?,
            Wake::Signal(_) | Wake::Hangup => self.is_over = true,
        }
        Ok(())
    }

    /// A key may open the editor only once a read has come back, so input stays paused until then.
    fn finish_typed_ahead(&mut self) -> Result<()> {
        while self.app.may_open_editor()
            && !self.is_over
            && let Ok(wake) = self.inbox.recv()
        {
            self.take(wake)?;
        }
        Ok(())
    }

    fn update(&mut self, message: Msg) -> Result<()> {
        for effect in self.app.update(message, system_time()) {
            match effect {
                Effect::Read(job) => self.workers.read(job),
                Effect::Write(job) => self.workers.write(job),
                Effect::Chore(name, chore) => self.workers.chore(name, chore),
                Effect::Compute(work) => self.workers.compute(work),
                Effect::Announce(alert, text) => self.tty.announce(alert, &text)?,
                Effect::Copy(text) => self.tty.copy(&text)?,
                Effect::Suspend => self.suspend()?,
                Effect::Quit => self.is_over = true,
                Effect::Edit(text, then) => {
                    let edited = self.tty.lend(|| crate::workspace::edit_text(&text))?;
                    // Ctrl-C in the editor reached this process too, and was not meant for it.
                    let waiting: Vec<_> = self
                        .inbox
                        .try_iter()
                        .filter(|wake| !matches!(wake, Wake::Signal(SIGINT | SIGQUIT | SIGTSTP)))
                        .collect();
                    self.resized()?;
                    self.update(Msg::Reply(then(edited)))?;
                    waiting.into_iter().try_for_each(|wake| self.take(wake))?;
                }
            }
        }
        Ok(())
    }

    fn suspend(&mut self) -> Result<()> {
        let stopped = self.tty.lend(|| signal_hook::low_level::emulate_default_handler(SIGTSTP))?;
        stopped.map_err(|cause| Error::io("suspend", &cause))?;
        self.resized()
    }

    fn resized(&mut self) -> Result<()> {
        let size = self.tty.size()?;
        self.update(Msg::Input(Event::Resize(size.width, size.height)))
    }
}
