//! A board on another machine. A link that breaks is made again, and a write that is sent twice is applied once.

use std::{
    io::{self, BufWriter, Read, Seek, Write},
    time::{Duration, Instant},
};

use serde::de::DeserializeOwned;
use tempfile::SpooledTempFile;

use super::{
    Access, Action, Dial, Hello, Request,
    frame::{self, Frame, Kind},
    link::Link,
};
use crate::{
    model::{Attachment, Caller, Error, ErrorCode, Result, Task, TaskNumber, dump::Entry, import::Record},
    ops::{
        Command, Message, Query, Upload,
        attachment::FetchAttachment,
        catalog,
        doctor::Purged,
        import::{Import, ImportReport},
    },
};

/// How long a write whose fate is unknown is tried again.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a failure to connect stands before the next try.
const PAUSE: Duration = Duration::from_secs(1);

pub struct RemoteBoard {
    dial: Box<dyn Dial>,
    hello: Hello,
    link: Option<Link>,
    last_failure: Option<(Instant, Error)>,
    access: Access,
    to_push: Vec<TaskNumber>,
    /// The last write, with its id, if it was given up without an answer. If the next is the same, it is that one again.
    unanswered: Option<(Vec<u8>, String)>,
}

/// Takes the `Data` of an answer.
type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

fn operation<R: Message>(request: &R) -> Result<Action> {
    let request = serde_json::value::to_raw_value(request).map_err(frame::malformed)?;
    Ok(Action::Operation { name: catalog::of::<R>()?.name.to_owned(), request })
}

impl RemoteBoard {
    pub fn connect(mut dial: Box<dyn Dial>, hello: Hello) -> Result<Self> {
        let (link, access) = Link::open(&mut *dial, &hello)?;
        // A board that is gone later on must not be made afresh.
        let hello = Hello { creates: false, ..hello };
        Ok(Self {
            dial,
            hello,
            link: Some(link),
            last_failure: None,
            access,
            to_push: Vec::new(),
            unanswered: None,
        })
    }

    pub fn access(&self) -> &Access {
        &self.access
    }

    pub fn read<Q: Query>(&mut self, caller: &Caller, query: Q) -> Result<Q::Reply> {
        self.ask(caller, operation(&query)?, &mut |_| Ok(()))
    }

    pub fn write<C: Command>(&mut self, caller: &Caller, command: C) -> Result<C::Reply> {
        self.tell(caller, operation(&command)?, None)
    }

    pub fn upload<U: Upload>(
        &mut self,
        caller: &Caller,
        request: U,
        contents: &mut dyn Read,
    ) -> Result<U::Reply> {
        let mut spool = frame::spool();
        io::copy(contents, &mut spool).map_err(|cause| Error::io("read the file", &cause))?;
        self.tell(caller, operation(&request)?, Some(&mut spool))
    }

    pub fn import(
        &mut self,
        caller: &Caller,
        import: Import,
        records: &mut dyn Iterator<Item = Result<Record>>,
    ) -> Result<ImportReport> {
        let mut spool = BufWriter::new(frame::spool());
        for record in records {
            frame::write_line(&mut spool, &record?)?;
        }
        spool.flush().map_err(frame::spool_failed)?;
        self.tell(caller, Action::Import(import), Some(spool.get_mut()))
    }

    pub fn purge(&mut self, caller: &Caller) -> Result<Purged> {
        self.tell(caller, Action::Purge, None)
    }

    pub fn fetch(
        &mut self,
        caller: &Caller,
        request: FetchAttachment,
        to: &mut dyn Write,
    ) -> Result<Attachment> {
        let keep = &mut |bytes: &[u8]| {
            to.write_all(bytes).map_err(|cause| Error::io("write the attachment", &cause))
        };
        self.ask(caller, Action::Fetch(request), keep)
    }

    pub fn each_task(&mut self, caller: &Caller, each: &mut dyn FnMut(Task) -> Result<()>) -> Result<()> {
        self.each(caller, Action::EachTask, each)
    }

    pub fn dump(&mut self, caller: &Caller, each: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
        self.each(caller, Action::Dump, each)
    }

    /// After a break it says yes, since anything may have happened meanwhile.
    pub fn changed(&mut self) -> Result<bool> {
        self.link().map(Link::changed)
    }

    pub fn take_pushes(&mut self) -> Vec<TaskNumber> {
        std::mem::take(&mut self.to_push)
    }

    fn link(&mut self) -> Result<&mut Link> {
        let link = self.take_link()?;
        Ok(self.link.insert(link))
    }

    /// The link that is up, or else a new one.
    fn take_link(&mut self) -> Result<Link> {
        match (self.link.take().filter(Link::is_up), &self.last_failure) {
            (Some(link), _) => Ok(link),
            (None, Some((at, error))) if at.elapsed() < PAUSE => Err(error.clone()),
            (None, _) => {
                let opened = Link::open(&mut *self.dial, &self.hello);
                let (link, access) =
                    opened.inspect_err(|error| self.last_failure = Some((Instant::now(), error.clone())))?;
                self.access = access;
                Ok(link)
            }
        }
    }

    fn each<T: DeserializeOwned>(
        &mut self,
        caller: &Caller,
        action: Action,
        each: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut line = Vec::new();
        self.ask(caller, action, &mut |bytes| {
            bytes.split_inclusive(|byte| *byte == b'\n').try_for_each(|piece| {
                line.extend(piece);
                if line.ends_with(b"\n") { each(frame::decode(&std::mem::take(&mut line))?) } else { Ok(()) }
            })
        })
    }

    /// A read. It is tried once more, unless some of its answer has been passed on.
    fn ask<T: DeserializeOwned>(&mut self, caller: &Caller, action: Action, sink: Sink) -> Result<T> {
        let (request, mut has_begun) = (encode(&Request { caller: caller.clone(), action })?, false);
        let first = self.exchange(&request, None, &mut |bytes| {
            has_begun = true;
            sink(bytes)
        });
        match first {
            Err(error) if error.code == ErrorCode::Unreachable && !has_begun => {
                self.exchange(&request, None, sink)?
            }
            answer => answer?,
        }
    }

    /// A write. Once it is on its way, it is sent again until there is an answer or patience ends.
    fn tell<T: DeserializeOwned>(
        &mut self,
        caller: &Caller,
        action: Action,
        mut contents: Option<&mut SpooledTempFile>,
    ) -> Result<T> {
        // Someone has asked for this, so it is worth a try however lately the last one failed.
        self.last_failure = None;
        self.link()?;
        let mut request = Request { caller: caller.clone(), action };
        let as_given = encode(&request)?;
        let earlier = self.unanswered.take().filter(|(earlier, _)| *earlier == as_given);
        let id = earlier.map_or_else(|| ulid::Ulid::generate().to_string(), |(_, id)| id);
        request.caller.request_id.get_or_insert_with(|| id.clone());
        let (request, mut deadline) = (encode(&request)?, None);
        let cause = loop {
            match self.exchange(&request, contents.as_deref_mut(), &mut |_| Ok(())) {
                Ok(answer) => return answer,
                Err(error) if error.code != ErrorCode::Unreachable => break error,
                Err(error) if *deadline.get_or_insert_with(|| Instant::now() + PATIENCE) < Instant::now() => {
                    break error;
                }
                Err(_) => std::thread::sleep(PAUSE / 10),
            }
        };
        self.unanswered = Some((as_given, id));
        let hint = format!("the change may have been made, so look before you repeat it; {}", cause.hint);
        Err(Error { hint, ..cause })
    }

    /// The outer error is the link's, and the inner one the board's answer.
    fn exchange<T: DeserializeOwned>(
        &mut self,
        request: &[u8],
        contents: Option<&mut SpooledTempFile>,
        sink: Sink,
    ) -> Result<Result<T>> {
        // It is put back only after a whole answer, so that the rest of one is never taken for the next.
        let mut link = self.take_link()?;
        link.send(|to| {
            frame::write(to, Kind::Request, request)?;
            let Some(contents) = contents else { return Ok(()) };
            let mut data = frame::data(to);
            contents.rewind().and_then(|()| io::copy(contents, &mut data)).and_then(|_| data.flush())?;
            drop(data);
            frame::write(to, Kind::End, b"")
        });
        let answer = loop {
            let Frame { kind, payload } = link.receive()?;
            match kind {
                Kind::Data => sink(&payload)?,
                Kind::Pushes => self.to_push.extend(frame::decode::<Vec<TaskNumber>>(&payload)?),
                Kind::Reply => break Ok(frame::decode(&payload)?),
                _ => break Err(frame::decode(&payload)?),
            }
        };
        self.link = Some(link);
        Ok(answer)
    }
}

fn encode(request: &Request) -> Result<Vec<u8>> {
    Some(frame::encode(request)?)
        .filter(|bytes| bytes.len() <= frame::REQUEST_BYTES as usize)
        .ok_or_else(frame::too_large)
}
