//! Answering one client from a local board. A request can name neither a file nor a program.

use std::{
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write},
    sync::mpsc::{Receiver, RecvTimeoutError, sync_channel},
    time::{Duration, Instant},
};

use super::{
    Access, Action, Hello, Request,
    frame::{self, Frame, Kind},
};
use crate::{
    model::{Caller, Error, Result, import::Record, limits},
    ops::{LocalBoard, catalog},
};

/// How often to look for others' writes, for a client that watches.
const POLL: Duration = Duration::from_millis(40);
/// The records of the largest import take more room than its file.
const CONTENTS_BYTES: u64 = 4 * limits::IMPORT.bytes;
const RECORD_BYTES: u64 = 128 * 1024 * 1024;

/// Serves until the client leaves. `open` gives the board that it asks for, or refuses to.
pub fn serve(
    from: impl Read + Send + 'static,
    to: impl Write,
    access: &Access,
    open: impl FnOnce(&Hello) -> Result<LocalBoard>,
) -> Result<()> {
    let mut to = BufWriter::with_capacity(64 * 1024, to);
    frame::greet(&mut to).and_then(|()| to.flush()).map_err(|cause| frame::broken(&cause))?;
    let outcome = welcome(BufReader::new(from), open).and_then(|(board, frames)| {
        let mut server = Server { board, access, frames, to: &mut to, next_look: None };
        server.answer(frame::encode(access))?;
        server.run()
    });
    // Nothing more that comes on the stream can be trusted to start a frame, so the client is told why, and dropped.
    outcome.inspect_err(|error| drop(frame::encode(error).map(|error| send(&mut to, Kind::Failure, &error))))
}

fn send(to: &mut dyn Write, kind: Kind, payload: &[u8]) -> Result<()> {
    frame::write(to, kind, payload).and_then(|()| to.flush()).map_err(|cause| frame::broken(&cause))
}

fn welcome(
    mut from: impl BufRead + Send + 'static,
    open: impl FnOnce(&Hello) -> Result<LocalBoard>,
) -> Result<(LocalBoard, Receiver<Result<Frame>>)> {
    frame::expect_greeting(&mut from)?;
    let hello = frame::read(&mut from, frame::REQUEST_BYTES)?.filter(|frame| frame.kind == Kind::Hello);
    let board = open(&frame::decode(
        &hello.ok_or_else(|| frame::malformed("it does not open with a hello"))?.payload,
    )?)?;
    let (sender, frames) = sync_channel(1);
    let listener = move || {
        while let Some(frame) = frame::read(&mut from, frame::REQUEST_BYTES).transpose() {
            let is_last = frame.is_err();
            if sender.send(frame).is_err() || is_last {
                return;
            }
        }
    };
    std::thread::Builder::new().spawn(listener).map_err(|cause| Error::io("start a thread", &cause))?;
    Ok((board, frames))
}

struct Server<'a> {
    board: LocalBoard,
    access: &'a Access,
    frames: Receiver<Result<Frame>>,
    to: &'a mut dyn Write,
    /// None unless the client watches.
    next_look: Option<Instant>,
}

impl Server<'_> {
    fn run(&mut self) -> Result<()> {
        loop {
            let wait =
                self.next_look.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
            match self.frames.recv_timeout(wait) {
                Ok(frame) => self.take(frame?)?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if self.next_look.is_some_and(|at| at <= Instant::now()) {
                self.next_look = Some(Instant::now() + POLL);
                if self.board.changed()? {
                    send(self.to, Kind::Changed, b"")?;
                }
            }
        }
    }

    fn take(&mut self, Frame { kind, payload }: Frame) -> Result<()> {
        match kind {
            Kind::Watch => {
                self.next_look = Some(Instant::now() + POLL);
                // The client reads everything after this, so only later changes are news.
                self.board.changed().map(drop)
            }
            Kind::Request => {
                let Request { mut caller, action } = frame::decode(&payload)?;
                self.access.pin(&mut caller);
                let leave = check(&caller).and_then(|()| {
                    if action.writes() { self.access.check_may_write(&caller) } else { Ok(()) }
                });
                let mut contents = frame::spool();
                if action.has_contents() {
                    self.receive_contents(&mut if leave.is_ok() { Some(&mut contents) } else { None })?;
                }
                let reply =
                    leave.and_then(|()| self.carry_out(&caller, action, &mut BufReader::new(contents)));
                self.answer(reply)
            }
            kind => Err(frame::malformed(format_args!("a frame of the kind {kind:?} is out of place"))),
        }
    }

    fn receive_contents(&mut self, spool: &mut Option<&mut tempfile::SpooledTempFile>) -> Result<()> {
        let mut size = 0;
        loop {
            let Frame { kind, payload } =
                self.frames.recv().map_err(|_| frame::broken(&io::ErrorKind::UnexpectedEof.into()))??;
            size += payload.len() as u64;
            match kind {
                _ if size > CONTENTS_BYTES => {
                    return Err(Error::invalid("the contents are over the 4 GiB limit", "send less at once"));
                }
                Kind::Data => spool
                    .iter_mut()
                    .try_for_each(|spool| spool.write_all(&payload))
                    .map_err(frame::spool_failed)?,
                Kind::End => {
                    return spool
                        .iter_mut()
                        .try_for_each(|spool| spool.rewind())
                        .map_err(frame::spool_failed);
                }
                _ => return Err(frame::malformed("contents do not end")),
            }
        }
    }

    fn carry_out(&mut self, caller: &Caller, action: Action, contents: &mut dyn BufRead) -> Result<Vec<u8>> {
        let (board, mut data) = (&mut self.board, frame::data(self.to));
        let reply = match action {
            Action::Operation { name, request } => {
                catalog::named(&name)?.serve(board, caller, request.get().as_bytes(), contents)
            }
            Action::Fetch(request) => frame::encode(&board.fetch(caller, request, &mut data)?),
            Action::EachTask => {
                frame::encode(&board.each_task(caller, &mut |task| frame::write_line(&mut data, &task))?)
            }
            Action::Dump => {
                frame::encode(&board.dump(caller, &mut |entry| frame::write_line(&mut data, &entry))?)
            }
            Action::Purge => frame::encode(&board.purge(caller)?),
            Action::Import(import) => frame::encode(&board.import(caller, import, &mut records(contents))?),
        };
        data.flush().map_err(|cause| frame::broken(&cause)).and(reply)
    }

    fn answer(&mut self, reply: Result<Vec<u8>>) -> Result<()> {
        let pushes = self.board.take_pushes();
        if !pushes.is_empty() {
            send(self.to, Kind::Pushes, &frame::encode(&pushes)?)?;
        }
        match reply {
            Ok(reply) => send(self.to, Kind::Reply, &reply),
            Err(error) => send(self.to, Kind::Failure, &frame::encode(&error)?),
        }
    }
}

/// These are stored with each write.
fn check(caller: &Caller) -> Result<()> {
    limits::title("actor name", &caller.actor.name)?;
    [&caller.run, &caller.claim, &caller.request_id]
        .into_iter()
        .flatten()
        .try_for_each(|id| limits::short("id", id))
}

fn records(contents: &mut dyn BufRead) -> impl Iterator<Item = Result<Record>> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        match contents.take(RECORD_BYTES).read_until(b'\n', &mut line) {
            Ok(0) => None,
            read => Some(read.map_err(frame::spool_failed).and_then(|_| frame::decode(&line))),
        }
    })
}
