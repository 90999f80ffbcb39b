//! One connection to a server, from its greeting until it breaks.

use std::{
    io::{self, BufReader, BufWriter, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, SyncSender, TryRecvError, sync_channel},
    },
};

use super::{
    Access, Hello,
    frame::{self, Frame, Kind},
};
use crate::model::{Error, ErrorCode, Result};

/// A way to reach a server, as often as it takes.
pub trait Dial: Send {
    fn dial(&mut self) -> Result<Connection>;
}

pub struct Connection {
    pub from: Box<dyn Read + Send>,
    pub to: Box<dyn Write + Send>,
    /// Called once the stream is over. It clears up, and says why it ended.
    pub end: Box<dyn FnOnce() -> Error + Send>,
}

pub(super) struct Link {
    to: BufWriter<Box<dyn Write + Send>>,
    /// An error is the last thing in it.
    frames: Receiver<Result<Frame>>,
    has_changed: Arc<AtomicBool>,
    is_watching: bool,
}

fn listen(
    from: &mut dyn io::BufRead,
    frames: &SyncSender<Result<Frame>>,
    has_changed: &AtomicBool,
) -> Result<()> {
    frame::expect_greeting(from)?;
    while let Some(frame) = frame::read(from, u32::MAX)? {
        if frame.kind == Kind::Changed {
            has_changed.store(true, Ordering::Relaxed);
        } else if frames.send(Ok(frame)).is_err() {
            break;
        }
    }
    Ok(())
}

fn gone() -> Error {
    frame::broken(&io::ErrorKind::BrokenPipe.into())
}

impl Link {
    pub fn open(dial: &mut dyn Dial, hello: &Hello) -> Result<(Self, Access)> {
        let Connection { from, to, end } = dial.dial()?;
        let ((sender, frames), has_changed) = (sync_channel(16), Arc::<AtomicBool>::default());
        let mut link =
            Self { to: BufWriter::new(to), frames, has_changed: has_changed.clone(), is_watching: false };
        let listener = move || {
            let fault = listen(&mut BufReader::with_capacity(64 * 1024, from), &sender, &has_changed).err();
            // What carried the stream knows best why it broke.
            let cause = end();
            sender
                .send(Err(fault.filter(|fault| fault.code != ErrorCode::Unreachable).unwrap_or(cause)))
                .ok();
        };
        std::thread::Builder::new().spawn(listener).map_err(|cause| Error::io("start a thread", &cause))?;
        let hello = frame::encode(hello)?;
        link.send(|to| frame::greet(to).and_then(|()| frame::write(to, Kind::Hello, &hello)));
        match link.receive()? {
            Frame { kind: Kind::Reply, payload } => Ok((link, frame::decode(&payload)?)),
            Frame { payload, .. } => Err(frame::decode(&payload)?),
        }
    }

    /// If this fails, the next `receive` tells why.
    pub fn send(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if write(&mut self.to).and_then(|()| self.to.flush()).is_err() {
            // Closing our side makes sure that the other does not wait for the rest.
            self.to = BufWriter::new(Box::new(io::sink()));
        }
    }

    pub fn receive(&mut self) -> Result<Frame> {
        self.frames.recv().unwrap_or_else(|_| Err(gone()))
    }

    /// Between requests, the only thing that can come is the end.
    pub fn is_up(&self) -> bool {
        matches!(self.frames.try_recv(), Err(TryRecvError::Empty))
    }

    /// The first call says yes.
    pub fn changed(&mut self) -> bool {
        if !std::mem::replace(&mut self.is_watching, true) {
            self.send(|to| frame::write(to, Kind::Watch, b""));
            return true;
        }
        self.has_changed.swap(false, Ordering::Relaxed)
    }
}
