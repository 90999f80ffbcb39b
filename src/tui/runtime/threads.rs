//! The threads that wait: for keys, for signals, for the database and for the disk.
//! Sending fails only once the board has quit, so no sender looks at the result.

use std::{
    collections::BTreeMap,
    io,
    sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossterm::event;
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP},
    iterator::Signals,
};

use super::Wake;
use crate::{
    model::Error,
    ops::Handle,
    tui::{
        Msg,
        context::{Chore, Job, Then},
    },
};

/// How often to look for other processes' writes.
const POLL: Duration = Duration::from_millis(80);

pub(super) fn watch_signals(to: Sender<Wake>) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    thread::spawn(move || signals.forever().try_for_each(|signal| to.send(Wake::Signal(signal))).ok());
    Ok(())
}

/// No signal may come when the terminal goes, and crossterm then reads nothing from it for ever.
pub(super) fn watch_terminal(to: Sender<Wake>) {
    thread::spawn(move || {
        let input = io::stdin();
        let mut watched = [PollFd::new(&input, PollFlags::empty())];
        let is_gone = rustix::io::retry_on_intr(|| poll(&mut watched, None)).is_ok()
            && watched[0].revents().contains(PollFlags::HUP);
        is_gone.then(|| to.send(Wake::Hangup).ok())
    });
}

pub(super) fn read_input(to: Sender<Wake>) {
    let burst = || {
        let mut events = vec![event::read()?];
        while events.len() < 1024 && event::poll(Duration::from_micros(50))? {
            events.push(event::read()?);
        }
        Ok::<_, io::Error>(events)
    };
    thread::spawn(move || {
        while let Ok(events) = burst() {
            let (resume, resumed) = channel();
            if to.send(Wake::Input(events, resume)).is_err() || resumed.recv().is_err() {
                return;
            }
        }
        to.send(Wake::Hangup).ok();
    });
}

fn failure(error: Error) -> Wake {
    Wake::Msg(Msg::Reply(Box::new(|app| app.cx.fail(error))))
}

pub(super) struct Workers {
    reads: Sender<Job>,
    writes: Sender<Job>,
    chores: Sender<(String, Chore)>,
    threads: [JoinHandle<()>; 3],
    replies: Sender<Wake>,
}

impl Workers {
    pub fn start(reader: Handle, mut writer: Handle, to: &Sender<Wake>) -> Self {
        let ((reads, read_jobs), (writes, write_jobs), (chores, chore_jobs)) =
            (channel(), channel::<Job>(), channel());
        let [from_reader, from_writer, from_chores] = [to.clone(), to.clone(), to.clone()];
        let threads = [
            thread::spawn(move || read_and_watch(reader, &read_jobs, &from_reader)),
            thread::spawn(move || {
                write_jobs
                    .into_iter()
                    .for_each(|job| drop(from_writer.send(Wake::Msg(Msg::Reply(job(&mut writer))))))
            }),
            thread::spawn(move || do_chores(&chore_jobs, &from_chores)),
        ];
        Self { reads, writes, chores, threads, replies: to.clone() }
    }

    pub fn read(&self, job: Job) {
        self.reads.send(job).ok();
    }

    pub fn write(&self, job: Job) {
        self.writes.send(job).ok();
    }

    /// Nothing waits for it at the end.
    pub fn compute(&self, work: Box<dyn FnOnce() -> Then + Send>) {
        let to = self.replies.clone();
        thread::spawn(move || drop(to.send(Wake::Msg(Msg::Reply(work())))));
    }

    pub fn chore(&self, name: String, chore: Chore) {
        self.chores.send((name, chore)).ok();
    }

    /// Waits for what is under way, so that every write and draft is on disk and the database closes cleanly.
    pub fn finish(self) {
        drop((self.reads, self.writes, self.chores));
        self.threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}

fn read_and_watch(mut handle: Handle, jobs: &Receiver<Job>, to: &Sender<Wake>) {
    // The app's first read comes after this, so this one change need not be told.
    let mut was_failing = handle.changed().is_err();
    let mut next_look = Instant::now() + POLL;
    loop {
        match jobs.recv_timeout(next_look.saturating_duration_since(Instant::now())) {
            Ok(job) => drop(to.send(Wake::Msg(Msg::Reply(job(&mut handle))))),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let changed = handle.changed();
                match (std::mem::replace(&mut was_failing, changed.is_err()), changed) {
                    (true, Ok(_)) => [Msg::Link(None), Msg::Changed]
                        .into_iter()
                        .for_each(|message| drop(to.send(Wake::Msg(message)))),
                    (_, Ok(true)) => drop(to.send(Wake::Msg(Msg::Changed))),
                    (false, Err(error)) => drop(to.send(Wake::Msg(Msg::Link(Some(error))))),
                    _ => {}
                }
                next_look = Instant::now() + POLL;
            }
        }
    }
}

fn do_chores(chores: &Receiver<(String, Chore)>, to: &Sender<Wake>) {
    let mut has_failed = false;
    while let Ok(first) = chores.recv() {
        let latest: BTreeMap<_, _> = [first].into_iter().chain(chores.try_iter()).collect();
        // Once is enough: a draft is written again at every key.
        for error in latest.into_values().filter_map(|chore| chore().err()) {
            if !std::mem::replace(&mut has_failed, true) {
                to.send(failure(error)).ok();
            }
        }
    }
}
