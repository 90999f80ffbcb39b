//! Keeping the write-ahead log small. SQLite starts it afresh only at a moment when no one reads from it,
//! and on a busy board there is no such moment unless the writers make one.

use std::time::{Duration, Instant};

use super::{
    Store,
    open::{side_file, wait_for_lock},
};
use crate::model::Result;

/// Twice the size at which SQLite itself tries.
const LIMIT: u64 = 8 << 20;
/// Far longer than any read of ours, but for an export into a pipe that no one empties.
const PATIENCE: Duration = Duration::from_secs(3);

impl Store {
    /// Holds a write back while the log is over its limit, until its readers have finished and it is empty.
    pub fn make_room_in_log(&mut self) -> Result<()> {
        if !self.log_is_full()? {
            return Ok(());
        }
        let deadline = Instant::now() + PATIENCE;
        while self.log_is_full()? && Instant::now() < deadline && !self.try_to_empty_log()? {
            std::thread::sleep(Duration::from_millis(5));
        }
        // If the file is still large, other writes are spared the wait until it has grown by its limit again.
        let excuse =
            || self.execute("REPLACE INTO log_excuse (rowid, excess) VALUES (1, ?)", [self.excess()]);
        self.writing(excuse).map(drop)
    }

    /// Says whether it has been started afresh. Litestream does that itself, and lets no one shorten the file.
    fn try_to_empty_log(&mut self) -> Result<bool> {
        const FEW_PAGES: i64 = 100;
        self.check_is_in_place()?;
        // SQLite's own wait would hold the write lock, which Litestream needs for that.
        self.db.busy_timeout(Duration::ZERO)?;
        let pages = self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, i64>("log"));
        self.db.busy_handler(Some(wait_for_lock))?;
        Ok((0..FEW_PAGES).contains(&pages?))
    }

    fn log_is_full(&self) -> Result<bool> {
        let excess = self.excess();
        Ok(excess > 0 && self.value("SELECT excess FROM log_excuse", [])? != Some(excess))
    }

    /// How many times over the log has reached its limit.
    fn excess(&self) -> u32 {
        let size = side_file(&self.path, "-wal").metadata().map_or(0, |log| log.len());
        u32::try_from(size / LIMIT).unwrap_or(u32::MAX)
    }
}
