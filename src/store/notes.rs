//! Queries on what is written about tasks and projects: comments, plans, docs, memory, attachments.

use rusqlite::params;

use super::{AttachmentRow, CommentRow, DocumentRow, Key, MemoryRow, ProjectRow, Store, VersionRow};
use crate::model::{Result, TaskNumber};

impl Store {
    pub fn description_of(&self, task: TaskNumber) -> Result<String> {
        Ok(self
            .db
            .prepare_cached("SELECT description FROM task_texts WHERE key = ?")?
            .query_row([task], |row| row.get(0))?)
    }

    /// Oldest first.
    pub fn comments_of(&self, task: TaskNumber) -> Result<Vec<CommentRow>> {
        self.select("WHERE task = ? AND live ORDER BY key", [task])
    }

    /// Newest first, and how many there are in all.
    pub fn latest_comments_of(&self, task: TaskNumber, limit: usize) -> Result<(Vec<CommentRow>, usize)> {
        let latest = self.select(
            "WHERE task = ? AND live ORDER BY key DESC LIMIT ?",
            params![task, i64::try_from(limit).unwrap_or(i64::MAX)],
        )?;
        let total = if latest.len() < limit {
            latest.len()
        } else {
            self.count("SELECT count(*) FROM comments WHERE task = ? AND live", [task])?
        };
        Ok((latest, total))
    }

    /// Oldest first.
    pub fn plans_of(&self, task: TaskNumber) -> Result<Vec<DocumentRow>> {
        let mut plans: Vec<DocumentRow> = self.select("WHERE task = ? AND live", [task])?;
        plans.sort_by_key(|plan| plan.key);
        Ok(plans)
    }

    pub fn docs_of(&self, project: Key<ProjectRow>) -> Result<Vec<DocumentRow>> {
        self.select("WHERE task IS NULL AND project = ? AND live", [project])
    }

    /// Oldest first.
    pub fn versions_of(&self, document: Key<DocumentRow>) -> Result<Vec<VersionRow>> {
        self.select("WHERE document = ? AND live ORDER BY version", [document])
    }

    pub fn version(&self, document: Key<DocumentRow>, version: u32) -> Result<Option<VersionRow>> {
        self.select_one("WHERE document = ? AND version = ? AND live", params![document, version])
    }

    pub fn memory_of(&self, project: Key<ProjectRow>) -> Result<Vec<MemoryRow>> {
        self.select("WHERE project = ? AND live", [project])
    }

    pub fn memory_on_theme(&self, project: Key<ProjectRow>, theme: &str) -> Result<Option<MemoryRow>> {
        self.select_one("WHERE project = ? AND theme = ? AND live", params![project, theme])
    }

    /// Newest first. One of the two owners is given.
    pub fn attachments_of(
        &self,
        task: Option<TaskNumber>,
        doc: Option<Key<DocumentRow>>,
    ) -> Result<Vec<AttachmentRow>> {
        self.select("WHERE task IS ? AND doc IS ? AND live ORDER BY key DESC", params![task, doc])
    }
}
