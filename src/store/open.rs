//! Opening, creating and copying database files.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::MetadataExt,
    path::Path,
    time::Duration,
};

use rusqlite::{
    Connection, OpenFlags,
    backup::{Backup, StepResult},
    config::DbConfig,
};

use super::{Cache, Store, error::damaged, schema};
use crate::{
    folder::lock_folder,
    model::{Error, ErrorCode, Result},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfMissing {
    Fail,
    Create,
    /// Also takes over an empty file, such as `mktemp` leaves. For commands that are asked to set up.
    CreateOrAdopt,
}

impl Store {
    pub fn open(path: &Path, if_missing: IfMissing) -> Result<Self> {
        Self::open_unnamed(path, if_missing).map_err(|error| error.at(path.display()))
    }

    /// Opens a copy, made in `scratch`, so that the database itself is neither migrated nor written.
    pub fn open_copy(path: &Path, scratch: &Path) -> Result<Self> {
        let copied = scratch.join("copy.db");
        let open = || {
            size(path)?.ok_or_else(|| Error::not_found("no such database", "check the path"))?;
            copy(path, &copied)?;
            Self::open_unnamed(&copied, IfMissing::Fail)
        };
        open().map_err(|error| error.at(path.display()))
    }

    fn open_unnamed(path: &Path, if_missing: IfMissing) -> Result<Self> {
        match (size(path)?, if_missing) {
            (None, IfMissing::Fail) => {
                return Err(Error::not_found(
                    "no such database",
                    "check the path, or create it with `backlog init --db PATH`",
                ));
            }
            (None, _) | (Some(0), IfMissing::CreateOrAdopt) => create(path)?,
            (Some(0), _) => return Err(damaged("the file is empty")),
            _ => {}
        }
        let db = connect_sparingly(path)?;
        schema::accept(&db, path)?;
        // This also reads the schema, so damage there is found while opening.
        db.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 4194304",
        )?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        let store = Self { db, path: path.to_owned(), file: file_at(path), cache: Default::default() };
        store.widen_cache(Cache::Small).map(|()| store)
    }

    /// SQLite would go on writing to a file that no longer has a name, and all of it would be lost.
    pub(super) fn check_is_in_place(&self) -> Result<()> {
        if file_at(&self.path) == self.file {
            return Ok(());
        }
        Err(Error::new(
            ErrorCode::BadDatabase,
            format!("{} was replaced or removed while it was open", self.path.display()),
            "start again; `backlog doctor restore` is the safe way to replace it",
        ))
    }

    /// Takes the place of the database at `target`, after copying that to `backup`. SQLite's own
    /// locks make the change safe for whoever has it open.
    pub fn replace(&self, target: &Path, backup: &Path) -> Result<()> {
        copy(target, backup)?;
        copy_pages(&self.db, &mut connect(target)?)
    }

    /// The same, where `target` may be damaged or missing. The task numbers that it has given out stay retired.
    pub fn restore(&self, target: &Path, aside: &Path) -> Result<()> {
        let last_number = || Self::open(target, IfMissing::Fail)?.next_task_number().map(|next| next.0 - 1);
        match last_number()
            .and_then(|last| self.retire_task_numbers(last))
            .and_then(|()| self.replace(target, aside))
        {
            Err(error) if matches!(error.code, ErrorCode::BadDatabase | ErrorCode::NotFound) => {}
            outcome => return outcome,
        }
        // SQLite cannot read it, so its files are moved as they are.
        let _lock = lock_folder(folder_of(target))?;
        for suffix in ["", "-wal", "-shm"].into_iter().filter(|suffix| side_file(target, suffix).exists()) {
            fs::rename(side_file(target, suffix), side_file(aside, suffix))
                .map_err(|cause| Error::io(format_args!("set {} aside", target.display()), &cause))?;
        }
        build_whole(target, |db| copy_pages(&self.db, db))
    }

    pub fn reset(&self, backup: &Path) -> Result<()> {
        // Under the write lock, so that no write falls between the copy and the emptying.
        self.writing(|| {
            copy(&self.path, backup)?;
            self.db.execute_batch("PRAGMA defer_foreign_keys = ON")?;
            self.execute("INSERT INTO search (search) VALUES ('delete-all')", [])?;
            let tables: Vec<String> = self.values("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name <> 'sqlite_schema'", [])?;
            tables.iter().try_for_each(|table| self.execute(&format!("DELETE FROM {table}"), []).map(drop))
        })
    }
}

/// The device and the inode.
pub(super) type FileId = (u64, u64);

fn file_at(path: &Path) -> Option<FileId> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

fn size(path: &Path) -> Result<Option<u64>> {
    match fs::metadata(path) {
        Ok(file) if file.is_dir() => {
            Err(Error::invalid("this is a folder, not a database", "name the backlog.db file inside it"))
        }
        Ok(file) => Ok(Some(file.len())),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("open it", &cause)),
    }
}

pub(super) fn side_file(path: &Path, suffix: &str) -> std::path::PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn connect(path: &Path) -> Result<Connection> {
    let mut db = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    db.busy_handler(Some(wait_for_lock))?;
    db.set_prepared_statement_cache_capacity(128);
    // Otherwise a statement is compiled again whenever a value changes that a partial index might suit.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(db)
}

/// For a file that may not be ours to touch: closing does not fold its log into it.
pub(super) fn connect_sparingly(path: &Path) -> Result<Connection> {
    let had_log = side_file(path, "-wal").exists();
    let db = connect(path)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_log)?;
    Ok(db)
}

/// Waits about ten seconds in all. SQLite's own handler backs off to 100 ms between tries, which
/// lets busier writers starve the one that has waited longest.
pub(super) fn wait_for_lock(tries: i32) -> bool {
    std::thread::sleep(Duration::from_millis(2));
    tries < 5_000
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn create(path: &Path) -> Result<()> {
    let _lock = lock_folder(folder_of(path))?;
    if size(path)?.is_some_and(|bytes| bytes > 0) {
        return Ok(());
    }
    // SQLite would replay a deleted database's log into the new one.
    for suffix in ["-wal", "-shm"] {
        let stale = side_file(path, suffix);
        if stale.exists() {
            fs::remove_file(&stale)
                .map_err(|cause| Error::io(format_args!("remove {}", stale.display()), &cause))?;
        }
    }
    build_whole(path, |db| {
        schema::create(db)?;
        Ok(db.pragma_update(None, "journal_mode", "wal")?)
    })
}

/// Copies a database as it stands, while others go on using it.
pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    let source = connect_sparingly(from)?;
    build_whole(to, |target| copy_pages(&source, target))
}

pub(super) fn copy_pages(source: &Connection, target: &mut Connection) -> Result<()> {
    match Backup::new(source, target)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(super::error::busy()),
    }
}

const DRAFT: &str = ".backlog-";

pub(super) fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(DRAFT.as_bytes()))
}

/// Builds a database under another name, private to its owner, so that `path` never holds half of one.
pub(super) fn build_whole(path: &Path, fill: impl FnOnce(&mut Connection) -> Result<()>) -> Result<()> {
    let failed = |cause: &io::Error| Error::io(format_args!("write {}", path.display()), cause);
    let folder = folder_of(path);
    let draft = tempfile::Builder::new().prefix(DRAFT).tempfile_in(folder).map_err(|cause| failed(&cause))?;
    let draft = draft.into_temp_path();
    let mut db = connect(&draft)?;
    fill(&mut db)?;
    db.close().map_err(|(_, cause)| cause)?;
    draft.persist(path).map_err(|cause| failed(&cause.error))?;
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(|cause| failed(&cause))
}
