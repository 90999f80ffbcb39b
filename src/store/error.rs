//! SQLite's failures in our terms.

use rusqlite::{ErrorCode as Sqlite, ffi};

use crate::model::{Error, ErrorCode};

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::BadDatabase,
        format!("the database is damaged: {cause}"),
        "see `backlog doctor restore`, or keep a copy and try `sqlite3 FILE .recover`",
    )
}

pub(super) fn foreign(cause: &str) -> Error {
    Error::new(
        ErrorCode::BadDatabase,
        format!("not a backlog database: {cause}"),
        "check --db, BACKLOG_DB and --profile",
    )
}

pub(super) fn busy() -> Error {
    Error::new(
        ErrorCode::Busy,
        "the database is busy: another process keeps it locked",
        "nothing was changed; try again when that process has finished",
    )
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let failed = |hint| Error::new(ErrorCode::Failed, format!("the database failed: {cause}"), hint);
        let Some(sqlite) = cause.sqlite_error() else {
            return match cause {
                rusqlite::Error::FromSqlConversionFailure(..)
                | rusqlite::Error::InvalidColumnType(..)
                | rusqlite::Error::IntegralValueOutOfRange(..)
                | rusqlite::Error::Utf8Error(..)
                | rusqlite::Error::QueryReturnedNoRows => damaged(cause),
                _ => failed("this is a fault in backlog; please report it"),
            };
        };
        match sqlite.code {
            Sqlite::DatabaseBusy | Sqlite::DatabaseLocked => busy(),
            Sqlite::DatabaseCorrupt => damaged(cause),
            Sqlite::NotADatabase => foreign("it is not a SQLite file, or its header is damaged"),
            Sqlite::DiskFull => failed("nothing was changed; free some disk space"),
            Sqlite::ReadOnly | Sqlite::CannotOpen | Sqlite::PermissionDenied => {
                failed("the database and its folder must be readable and writable")
            }
            // Commands look before they insert, so only undo and redo come upon a taken name.
            _ if sqlite.extended_code.get() == ffi::SQLITE_CONSTRAINT_UNIQUE => Error::conflict(
                format!("an alias or key has been taken since ({cause})"),
                "rename or delete the newer one first",
            ),
            _ => failed("nothing was changed; check the disk, then try again"),
        }
    }
}
