//! Queries on runners, runs and their logs, and on a task's branches and progress.

use rusqlite::params;

use super::{BranchRow, Json, Key, ProgressRow, ProjectRow, RunRow, Store};
use crate::model::{Actor, Id, Result, Runner, RunnerState, TaskNumber, Timestamp};

impl Store {
    /// The latest, newest first, and how many there are in all.
    pub fn progress_of(&self, task: TaskNumber, limit: usize) -> Result<(Vec<ProgressRow>, usize)> {
        Ok((
            self.select("WHERE task = ? AND live ORDER BY key DESC LIMIT ?", params![task, most(limit)])?,
            self.count("SELECT count(*) FROM progress WHERE task = ? AND live", [task])?,
        ))
    }

    pub fn branches_of(&self, task: TaskNumber) -> Result<Vec<BranchRow>> {
        self.select("WHERE task = ? ORDER BY key", [task])
    }

    /// Those of a project's tasks that have a branch and are done, archived or deleted.
    pub fn finished_with_branch(&self, project: Option<Key<ProjectRow>>) -> Result<Vec<TaskNumber>> {
        let sql = "SELECT DISTINCT task FROM branches b CROSS JOIN tasks t ON t.key = b.task
                   WHERE (?1 IS NULL OR t.project = ?1) AND (t.status = 'done' OR t.lane IN ('archived', 'deleted')) ORDER BY task";
        self.values(sql, [project])
    }

    pub fn open_runs(&self) -> Result<Vec<RunRow>> {
        self.select("INDEXED BY runs_open WHERE outcome = 'running'", [])
    }

    /// Newest first.
    pub fn runs_of(&self, task: TaskNumber) -> Result<Vec<RunRow>> {
        self.select("WHERE task = ? ORDER BY key DESC", [task])
    }

    /// The latest, newest first, and how many there are in all.
    pub fn runs_in(&self, project: Option<Key<ProjectRow>>, limit: usize) -> Result<(Vec<RunRow>, usize)> {
        const WHICH: &str = "WHERE EXISTS (SELECT 1 FROM tasks t WHERE t.key = task AND t.live AND (?1 IS NULL OR t.project = ?1))";
        Ok((
            self.select(&format!("{WHICH} ORDER BY key DESC LIMIT ?2"), params![project, most(limit)])?,
            self.count(&format!("SELECT count(*) FROM runs {WHICH}"), [project])?,
        ))
    }

    /// Those that a runner has ended, the last first.
    pub fn runs_ended_by(&self, runner: Id, limit: usize) -> Result<Vec<RunRow>> {
        let clause = "WHERE runner = ? AND outcome <> 'running' ORDER BY seen_at DESC LIMIT ?";
        self.select(clause, params![runner, most(limit)])
    }

    pub fn cost_since(&self, actor: &Actor, since: Timestamp) -> Result<f64> {
        let sql =
            "SELECT total(cost_usd) FROM runs WHERE actor = ? AND started_at >= ? AND cost_usd IS NOT NULL";
        Ok(self.value(sql, params![actor, since])?.unwrap_or_default())
    }

    /// The tasks that are still held in the name of a run that has ended.
    pub fn held_by_ended_runs(&self) -> Result<Vec<TaskNumber>> {
        let sql = "SELECT t.key FROM tasks t INDEXED BY tasks_held CROSS JOIN runs r ON r.id = t.holder_run
                   WHERE t.holder_run IS NOT NULL AND r.outcome <> 'running'";
        self.values(sql, [])
    }

    /// Adds to a log, and drops the pieces that begin before its last `kept` bytes.
    pub fn append_log(&self, run: Key<RunRow>, text: &str, kept: usize) -> Result<()> {
        let before: Option<i64> = self.value("SELECT max(upto) FROM run_logs WHERE run = ?", [run])?;
        let upto = before.unwrap_or(0).saturating_add(most(text.len()));
        self.execute("INSERT INTO run_logs VALUES (?, ?, ?)", params![run, upto, text])?;
        let sql = "DELETE FROM run_logs WHERE run = ? AND upto - octet_length(text) < ?";
        self.execute(sql, params![run, upto - most(kept)]).map(drop)
    }

    /// The pieces that end after byte `after`, each with the byte at which it ends.
    pub fn log_after(&self, run: Key<RunRow>, after: u64) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT upto, text FROM run_logs WHERE run = ? AND upto > ? ORDER BY upto";
        self.rows(sql, params![run, i64::try_from(after).unwrap_or(i64::MAX)], |row| row.try_into())
    }

    pub fn log_of(&self, run: Key<RunRow>) -> Result<String> {
        Ok(self.log_after(run, 0)?.into_iter().map(|(_, piece)| piece).collect())
    }

    pub fn runners(&self) -> Result<Vec<Runner>> {
        self.rows("SELECT id, seen_at, state FROM runners", [], |row| {
            Ok(Runner { id: row.get(0)?, seen_at: row.get(1)?, state: row.get::<_, Json<_>>(2)?.0 })
        })
    }

    pub fn put_runner(&self, id: Id, now: Timestamp, state: RunnerState) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO runners VALUES (?, ?, ?)", params![id, now, Json(state)])
            .map(drop)
    }

    pub fn remove_runner(&self, id: Id) -> Result<()> {
        self.execute("DELETE FROM runners WHERE id = ?", [id]).map(drop)
    }
}

fn most(number: usize) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
