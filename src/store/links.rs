//! Queries on single tasks, and on how tasks hang together.

use rusqlite::params;

use super::{DependencyRow, Key, ProjectRow, Store, TaskRow};
use crate::model::{Result, TaskNumber};

/// The SQL for `Standing::is_open`, on a task named `t`.
macro_rules! open {
    () => {
        "t.live AND t.status <> 'done' AND t.archived_at IS NULL"
    };
}

impl Store {
    pub fn next_task_number(&self) -> Result<TaskNumber> {
        let last: Option<i64> = self.value("SELECT seq FROM sqlite_sequence WHERE name = 'tasks'", [])?;
        Ok(TaskNumber(last.unwrap_or(0).saturating_add(1)))
    }

    /// Keeps every number up to `last` from being given to a new task.
    pub fn retire_task_numbers(&self, last: i64) -> Result<()> {
        if self.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'tasks'", [last])? == 0 {
            self.execute("INSERT INTO sqlite_sequence VALUES ('tasks', ?)", [last])?;
        }
        Ok(())
    }

    pub fn task_with_key(&self, project: Key<ProjectRow>, unique_key: &str) -> Result<Option<TaskNumber>> {
        self.value(
            "SELECT key FROM tasks WHERE project = ? AND unique_key = ? AND live",
            params![project, unique_key],
        )
    }

    /// By source and external ref.
    pub fn tasks_by_reference(
        &self,
        project: Key<ProjectRow>,
    ) -> Result<std::collections::HashMap<(String, String), TaskNumber>> {
        let sql =
            "SELECT source, external_ref, key FROM tasks WHERE +project = ? AND live AND external_ref <> ''";
        Ok(self
            .rows(sql, [project], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?
            .into_iter()
            .collect())
    }

    pub fn tasks_of_project(&self, project: Key<ProjectRow>) -> Result<Vec<TaskNumber>> {
        self.values("SELECT key FROM tasks WHERE project = ? AND lane <> 'deleted'", [project])
    }

    /// The link from a task to one that it needs, deleted or not.
    pub fn dependency(&self, task: TaskNumber, needs: TaskNumber) -> Result<Option<DependencyRow>> {
        self.select_one("WHERE task = ? AND needs = ?", [task, needs])
    }

    pub fn needs_of(&self, task: TaskNumber) -> Result<Vec<TaskNumber>> {
        self.values(
            "SELECT d.needs FROM dependencies d JOIN tasks t ON t.key = d.needs
             WHERE d.task = ? AND d.live AND t.live ORDER BY d.needs",
            [task],
        )
    }

    pub fn open_needs_of(&self, task: TaskNumber) -> Result<Vec<TaskNumber>> {
        let sql = concat!(
            "SELECT d.needs FROM dependencies d JOIN tasks t ON t.key = d.needs WHERE d.task = ? AND d.live AND ",
            open!(),
            " ORDER BY d.needs"
        );
        self.values(sql, [task])
    }

    pub fn dependents_of(&self, task: TaskNumber) -> Result<Vec<TaskNumber>> {
        self.values("SELECT d.task FROM dependencies d JOIN tasks t ON t.key = d.task WHERE d.needs = ? AND d.live AND t.live", [task])
    }

    /// In the board's order.
    pub fn subtasks_of(&self, task: TaskNumber) -> Result<Vec<TaskRow>> {
        let mut subtasks: Vec<TaskRow> = self.select("WHERE parent = ? AND live", [task])?;
        subtasks.sort_by(|a, b| (a.priority, &a.rank).cmp(&(b.priority, &b.rank)));
        Ok(subtasks)
    }

    pub fn subtask_numbers_of(&self, task: TaskNumber) -> Result<Vec<TaskNumber>> {
        self.values("SELECT key FROM tasks WHERE parent = ? AND live", [task])
    }

    pub fn open_subtasks_of(&self, task: TaskNumber) -> Result<Vec<TaskNumber>> {
        self.values(concat!("SELECT t.key FROM tasks t WHERE t.parent = ? AND ", open!()), [task])
    }
}
