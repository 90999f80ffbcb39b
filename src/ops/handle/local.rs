//! A board whose file is on this machine. `Handle` describes what it shares with a remote one.

use std::{
    io::{Read, Write},
    path::Path,
    time::SystemTime,
};

use serde::{Serialize, de::DeserializeOwned};

use crate::ops::{
    Command, IfMissing, Query, Reader, Upload, Writer,
    attachment::FetchAttachment,
    doctor::{self, Purged},
    export,
    import::{Import, ImportReport},
};
use crate::{
    model::{
        Attachment, Caller, Error, Id, Result, Task, TaskNumber, Timestamp, dump::Entry, import::Record,
    },
    store::{Cache, Store},
};

pub fn system_time() -> Timestamp {
    SystemTime::now().into()
}

pub struct LocalBoard {
    store: Store,
    clock: Box<dyn FnMut() -> Timestamp + Send>,
    ids: Box<dyn FnMut() -> Id + Send>,
    seen_version: Option<i64>,
    to_push: Vec<TaskNumber>,
    after_write: Box<dyn FnMut() + Send>,
}

impl LocalBoard {
    pub fn open(path: &Path, if_missing: IfMissing) -> Result<Self> {
        Store::open(path, if_missing).map(Self::on)
    }

    /// Opens a copy, made in the folder `scratch`, so that the database itself is left as it is.
    pub fn open_copy(path: &Path, scratch: &Path) -> Result<Self> {
        Store::open_copy(path, scratch).map(Self::on)
    }

    fn on(store: Store) -> Self {
        let mut generator = ulid::Generator::new();
        let ids =
            move || Id(generator.generate().unwrap_or_else(|overflow| overflow.commit_overflow_increment()));
        Self {
            store,
            clock: Box::new(system_time),
            ids: Box::new(ids),
            seen_version: None,
            to_push: Vec::new(),
            after_write: Box::new(|| ()),
        }
    }

    #[cfg(test)]
    pub(super) fn store(&mut self) -> &mut Store {
        &mut self.store
    }

    pub fn set_clock(&mut self, clock: impl FnMut() -> Timestamp + Send + 'static) {
        self.clock = Box::new(clock);
    }

    pub fn set_ids(&mut self, ids: impl FnMut() -> Id + Send + 'static) {
        self.ids = Box::new(ids);
    }

    pub fn after_each_write(&mut self, then: impl FnMut() + Send + 'static) {
        self.after_write = Box::new(then);
    }

    pub fn read<Q: Query>(&mut self, caller: &Caller, query: Q) -> Result<Q::Reply> {
        self.reading(caller, |reader| query.run(reader))
    }

    pub fn write<C: Command>(&mut self, caller: &Caller, command: C) -> Result<C::Reply> {
        self.writing(caller, |writer| command.run(writer))
    }

    pub fn import(
        &mut self,
        caller: &Caller,
        import: Import,
        records: &mut dyn Iterator<Item = Result<Record>>,
    ) -> Result<ImportReport> {
        self.store.widen_cache(Cache::Bulk)?;
        self.writing(caller, |writer| import.run(writer, records))
    }

    pub fn upload<U: Upload>(
        &mut self,
        caller: &Caller,
        request: U,
        contents: &mut dyn Read,
    ) -> Result<U::Reply> {
        self.writing(caller, |writer| request.run(writer, contents))
    }

    pub fn fetch(
        &mut self,
        caller: &Caller,
        request: FetchAttachment,
        to: &mut dyn Write,
    ) -> Result<Attachment> {
        self.reading(caller, |reader| request.run(reader, to))
    }

    pub fn each_task(&mut self, caller: &Caller, each: &mut dyn FnMut(Task) -> Result<()>) -> Result<()> {
        self.store.widen_cache(Cache::Usual)?;
        self.reading(caller, |reader| export::each_task(reader, each))
    }

    pub fn dump(&mut self, caller: &Caller, each: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
        self.store.widen_cache(Cache::Usual)?;
        self.reading(caller, |reader| export::dump(reader, each))
    }

    pub fn purge(&mut self, caller: &Caller) -> Result<Purged> {
        let purged = self.writing(caller, doctor::purge)?;
        self.store.compact()?;
        Ok(purged)
    }

    pub fn back_up(&mut self, to: &Path) -> Result<()> {
        self.store.back_up(to)
    }

    /// Puts this board in the place of the database at `target`, after copying that to `backup`.
    pub fn replace(&mut self, caller: &Caller, target: &Path, backup: &Path) -> Result<()> {
        caller.check_may_write()?;
        caller.require_person("converting a workspace")?;
        self.store.replace(target, backup)
    }

    /// Checks this board, and puts it in the place of the database at `target`, which is kept as `aside`.
    pub fn restore(&mut self, caller: &Caller, target: &Path, aside: &Path) -> Result<()> {
        caller.check_may_write()?;
        caller.require_person("restoring a backup")?;
        self.read(caller, doctor::Check {})
            .map_err(|error| Error { hint: "choose another backup".to_owned(), ..error })?;
        self.store.restore(target, aside)
    }

    /// Empties the board, after copying it to `backup`. Other processes that have it open carry on
    /// with the empty one.
    pub fn reset(&mut self, caller: &Caller, backup: &Path) -> Result<()> {
        caller.check_may_write()?;
        caller.require_person("resetting a workspace")?;
        self.store.reset(backup)
    }

    pub fn changed(&mut self) -> Result<bool> {
        let version = Some(self.store.data_version()?);
        Ok(std::mem::replace(&mut self.seen_version, version) != version)
    }

    pub fn take_pushes(&mut self) -> Vec<TaskNumber> {
        std::mem::take(&mut self.to_push)
    }

    fn reading<T>(&mut self, caller: &Caller, work: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.store.reading(|| work(&Reader::new(&self.store, caller, (self.clock)())))
    }

    fn writing<T: Serialize + DeserializeOwned>(
        &mut self,
        caller: &Caller,
        work: impl FnOnce(&mut Writer) -> Result<T>,
    ) -> Result<T> {
        caller.check_may_write()?;
        self.store.make_room_in_log()?;
        let (reply, to_push) = self.store.writing(|| {
            // The clock is read under the lock, so that times follow the order of writes.
            let reader = Reader::new(&self.store, caller, (self.clock)());
            Writer::new(reader, &mut *self.ids)?.carry_out(work)
        })?;
        self.to_push.extend(to_push);
        (self.after_write)();
        Ok(reply)
    }
}
