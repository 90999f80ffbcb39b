//! Queries that look over a whole project, for reports.

use std::collections::HashSet;

use super::{Key, ProjectRow, Store, TaskRow};
use crate::model::{Result, TaskNumber};

impl Store {
    /// Neither archived nor deleted, by number.
    pub fn tasks_on_board(&self, project: Key<ProjectRow>) -> Result<Vec<TaskRow>> {
        self.select("NOT INDEXED WHERE project = ? AND lane IN ('active', 'waiting')", [project])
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
        self.task_set("SELECT task FROM events WHERE action = 'status_changed' AND task IS NOT NULL", [])
    }

    pub fn tasks_whose_last_event_is_a_label(&self) -> Result<HashSet<TaskNumber>> {
        self.task_set("SELECT task FROM events WHERE key IN (SELECT max(key) FROM events WHERE task IS NOT NULL GROUP BY task) AND entity = 'label'", [])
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
