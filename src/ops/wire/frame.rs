//! The bytes on the stream: a greeting, and then frames of one byte for the kind, four for the length, and the payload.

use std::io::{self, BufRead, Read, Write};

use serde::{Serialize, de::DeserializeOwned};

use crate::model::{Error, ErrorCode, Result, text::quote};

/// No release may change the form of the greeting, or it could not be told from another.
const GREETING: &str = "backlog-serve ";
const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The most that a client may send in one frame.
pub(super) const REQUEST_BYTES: u32 = 32 * 1024 * 1024;
const DATA_BYTES: usize = 64 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Kind {
    Hello = b'H',
    Request = b'Q',
    Data = b'D',
    End = b'E',
    /// Asks for `Changed` from now on. It has no answer.
    Watch = b'W',
    Changed = b'C',
    /// Before a reply: the tasks whose branches are due to be pushed.
    Pushes = b'P',
    Reply = b'R',
    Failure = b'F',
}

pub(super) struct Frame {
    pub kind: Kind,
    pub payload: Vec<u8>,
}

pub(super) fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::Failed,
        format!("a malformed message: {cause}"),
        "use the same release of backlog on both ends",
    )
}

pub(super) fn broken(cause: &io::Error) -> Error {
    Error::new(ErrorCode::Unreachable, format!("the link broke: {cause}"), "try again")
}

pub(in crate::ops) fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(message)
        .map_err(|cause| Error::invalid(format!("it cannot be sent: {cause}"), "correct that"))
}

pub(in crate::ops) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(malformed)
}

pub(super) fn greet(to: &mut dyn Write) -> io::Result<()> {
    writeln!(to, "{GREETING}{RELEASE}")
}

/// Passes over whatever a login shell prints first. Releases that differ only in their last number go together.
pub(super) fn expect_greeting(from: &mut dyn BufRead) -> Result<()> {
    let (mut opening, mut line) = (from.take(64 * 1024), Vec::new());
    let series = |release: &str| release.rsplit_once('.').map(|(series, _)| series.to_owned());
    while opening.read_until(b'\n', &mut line).map_err(|cause| broken(&cause))? > 0 {
        match String::from_utf8_lossy(&std::mem::take(&mut line)).trim().rsplit_once(GREETING) {
            Some((_, theirs)) if series(theirs) == series(RELEASE) => return Ok(()),
            Some((_, theirs)) => {
                let message = format!("the other end runs backlog {}, and this one {RELEASE}", quote(theirs));
                return Err(Error::new(ErrorCode::Failed, message, "upgrade the older one"));
            }
            None => {}
        }
    }
    Err(if opening.limit() == 0 {
        malformed("there is no greeting")
    } else {
        broken(&io::ErrorKind::UnexpectedEof.into())
    })
}

/// Nothing, if the stream ends between two frames.
pub(super) fn read(from: &mut dyn BufRead, most_bytes: u32) -> Result<Option<Frame>> {
    use Kind::{Changed, Data, End, Failure, Hello, Pushes, Reply, Request, Watch};
    let failed = |cause| broken(&cause);
    if from.fill_buf().map_err(failed)?.is_empty() {
        return Ok(None);
    }
    let mut head = [0; 5];
    from.read_exact(&mut head).map_err(failed)?;
    let [kind, length @ ..] = head;
    let known = [Hello, Request, Data, End, Watch, Changed, Pushes, Reply, Failure]
        .into_iter()
        .find(|known| *known as u8 == kind);
    let (kind, length) = (
        known.ok_or_else(|| malformed(format_args!("no frame is of the kind {kind}")))?,
        u32::from_be_bytes(length),
    );
    if length > most_bytes {
        return Err(too_large());
    }
    // Memory is taken as the bytes come, not on the sender's word.
    let mut payload = Vec::new();
    if from.take(length.into()).read_to_end(&mut payload).map_err(failed)? < length as usize {
        return Err(failed(io::ErrorKind::UnexpectedEof.into()));
    }
    Ok(Some(Frame { kind, payload }))
}

pub(super) fn too_large() -> Error {
    Error::invalid("the request is over the 32 MiB limit", "send less at once")
}

pub(super) fn write(to: &mut dyn Write, kind: Kind, payload: &[u8]) -> io::Result<()> {
    let length = u32::try_from(payload.len()).map_err(|_| io::ErrorKind::FileTooLarge)?;
    [&[kind as u8], &length.to_be_bytes()[..], payload].into_iter().try_for_each(|bytes| to.write_all(bytes))
}

/// Sends what is written to it as `Data`. It must be flushed.
pub(super) fn data(to: &mut dyn Write) -> impl Write {
    struct Framing<'a>(&'a mut dyn Write);

    impl Write for Framing<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let piece = bytes.get(..DATA_BYTES).unwrap_or(bytes);
            write(self.0, Kind::Data, piece).map(|()| piece.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    io::BufWriter::with_capacity(DATA_BYTES, Framing(to))
}

/// One item of a stream of them.
pub(super) fn write_line(to: &mut dyn Write, item: &impl Serialize) -> Result<()> {
    let mut line = encode(item)?;
    line.push(b'\n');
    to.write_all(&line).map_err(|cause| Error::io("pass on a record", &cause))
}

/// Holds contents while they cross, so that the database is never locked for the network.
pub(super) fn spool() -> tempfile::SpooledTempFile {
    tempfile::spooled_tempfile(4 * 1024 * 1024)
}

pub(super) fn spool_failed(cause: io::Error) -> Error {
    Error::io("use a temporary file", &cause)
}
