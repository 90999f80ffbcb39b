//! SQLite only: the schema, its migrations, and queries. No rule of the board lives here.

mod backups;
mod blobs;
mod columns;
mod delivery;
mod error;
mod events;
mod go_tool;
mod journal;
mod lanes;
mod links;
mod listing;
mod log;
mod notes;
mod open;
mod projects;
#[cfg(test)]
mod query_plans;
mod record;
mod rows;
mod runs;
mod schema;
mod search;
mod skills;
mod survey;
mod upkeep;

use rusqlite::{Connection, OptionalExtension, Params, Row, types::FromSql};

pub use backups::Backups;
pub use columns::{Json, Key};
pub use events::EventFilter;
pub use go_tool::GoDatabase;
pub use journal::{Change, OperationState};
pub use lanes::{Lane, LaneSize, tasks_in};
pub use listing::{Among, TaskFilter, Window};
pub use open::IfMissing;
pub use record::{Record, Table};
pub use rows::*;
pub use search::{Indexed, LAST_ROW, Sought};
pub use survey::Glance;

use crate::model::Result;

/// One connection to a workspace's database.
pub struct Store {
    db: Connection,
    path: std::path::PathBuf,
    /// The file that was at `path` when it was opened.
    file: Option<open::FileId>,
    cache: std::cell::Cell<Option<Cache>>,
}

/// How many pages a connection keeps in memory.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Cache {
    /// For a short command's one read: getting fresh memory for a page takes longer than reading the page again.
    Small = 64,
    Usual = 500,
    /// For writing a whole board.
    Bulk = 12_288,
}

impl Store {
    /// Runs `work` on one snapshot of the database.
    pub fn reading<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let reply = self.transaction("BEGIN", work)?;
        self.widen_cache(Cache::Usual).map(|()| reply)
    }

    /// Runs `work` as the only writer, and keeps its changes if it succeeds.
    pub fn writing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.widen_cache(Cache::Usual)?;
        // A deferred transaction that reads first cannot wait for the lock later: it fails at once.
        self.transaction("BEGIN IMMEDIATE", || self.check_is_in_place().and_then(|()| work()))
    }

    fn transaction<T>(&self, begin: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.execute(begin, [])?;
        let outcome = work().and_then(|value| self.execute("COMMIT", []).map(|_| value));
        // After some failures, such as a full disk, SQLite has rolled back by itself.
        if !self.db.is_autocommit() {
            self.execute("ROLLBACK", [])?;
        }
        outcome
    }

    /// Runs `work` inside the present write, and takes all its changes back.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.execute_batch("SAVEPOINT rehearsal")?;
        let outcome = work();
        if !self.db.is_autocommit() {
            self.db.execute_batch("ROLLBACK TO rehearsal; RELEASE rehearsal")?;
        }
        outcome
    }

    pub fn widen_cache(&self, to: Cache) -> Result<()> {
        if self.cache.get() < Some(to) {
            self.db.pragma_update(None, "cache_size", to as u32)?;
            self.cache.set(Some(to));
        }
        Ok(())
    }

    /// A number that differs after another connection has written.
    pub fn data_version(&self) -> Result<i64> {
        self.check_is_in_place()?;
        Ok(self.value("PRAGMA data_version", [])?.unwrap_or_default())
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    /// The first column of every row.
    fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.rows(sql, params, |row| row.get(0))
    }

    /// The first column of the first row, unless there is no row or it is NULL.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?.flatten())
    }

    fn count(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.value::<u32>(sql, params)?.unwrap_or(0) as usize)
    }
}
