//! Queries that look over a whole project, for reports.

use std::collections::HashSet;

use super::{Key, ProjectRow, Store};
use crate::model::{Actor, Result, Status, TaskNumber, TaskType, Timestamp};

/// What reports count by. The whole rows of a large board would take ten times the memory.
#[derive(Debug, Clone, Copy)]
pub struct Glance {
    pub key: TaskNumber,
    pub status: Status,
    pub kind: TaskType,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub completed_at: Option<Timestamp>,
}

impl Store {
    /// Neither archived nor deleted, by number.
    pub fn tasks_on_board(&self, project: Key<ProjectRow>) -> Result<Vec<Glance>> {
        let sql = "SELECT key, status, kind, created_at, updated_at, completed_at FROM tasks NOT INDEXED
                   WHERE project = ? AND lane IN ('active', 'waiting')";
        self.rows(sql, [project], |row| {
            let (key, status, kind, created_at, updated_at, completed_at) = row.try_into()?;
            Ok(Glance { key, status, kind, created_at, updated_at, completed_at })
        })
    }

    /// The holder of each task in Doing.
    pub fn holders(&self, project: Key<ProjectRow>) -> Result<Vec<Actor>> {
        self.values(
            "SELECT holder FROM tasks WHERE project = ? AND status = 'doing' AND lane = 'active'",
            [project],
        )
    }

    /// In any case.
    pub fn tasks_with_title_words(&self, words: &str) -> Result<HashSet<TaskNumber>> {
        self.task_set("SELECT key FROM tasks WHERE title LIKE '%' || ? || '%'", [words])
    }

    fn task_set(&self, sql: &str, params: impl rusqlite::Params) -> Result<HashSet<TaskNumber>> {
        Ok(self.values(sql, params)?.into_iter().collect())
    }

    pub fn tasks_with_plans(&self) -> Result<HashSet<TaskNumber>> {
        self.task_set("SELECT task FROM documents WHERE task IS NOT NULL AND live", [])
    }

    pub fn tasks_with_passing_receipts(&self) -> Result<HashSet<TaskNumber>> {
        self.task_set("SELECT task FROM comments WHERE report IS NOT NULL AND live AND report ->> '$.receipt.result' = 'pass'", [])
    }

    pub fn tasks_with_label(&self, name: &str) -> Result<HashSet<TaskNumber>> {
        self.task_set("SELECT task FROM task_labels WHERE live = 1 AND label IN (SELECT key FROM labels WHERE name = ?)", [name])
    }

    pub fn tasks_that_changed_status(&self) -> Result<HashSet<TaskNumber>> {
        self.task_set(
            "SELECT task FROM events NOT INDEXED WHERE action = 'status_changed' AND task IS NOT NULL",
            [],
        )
    }

    pub fn tasks_whose_last_event_is_a_label(&self) -> Result<HashSet<TaskNumber>> {
        self.task_set("SELECT task FROM events e WHERE entity = 'label' AND key = (SELECT max(key) FROM events WHERE task = e.task)", [])
    }

    /// Calls `each` with the task and the body of every comment.
    pub fn each_comment(&self, mut each: impl FnMut(TaskNumber, &str)) -> Result<()> {
        let visit = |row: &rusqlite::Row| {
            each(row.get(0)?, row.get_ref(1)?.as_str()?);
            Ok(())
        };
        self.rows("SELECT task, body FROM comments WHERE live", [], visit).map(drop)
    }

    /// The task and the current title of each of the project's plans.
    pub fn plan_titles(&self, project: Key<ProjectRow>) -> Result<Vec<(TaskNumber, String)>> {
        let sql = "SELECT d.task, v.title FROM documents d JOIN versions v ON v.document = d.key AND v.version = d.current_version
                   WHERE d.project = ? AND d.task IS NOT NULL AND d.live AND v.live";
        self.rows(sql, [project], |row| row.try_into())
    }
}
