//! Queries on goals and on assessments.

use rusqlite::params;

use super::{AssessmentRow, Key, ProjectRow, RunRow, Store, TaskRow};
use crate::model::{Id, Result, Timestamp};

impl Store {
    /// The project's tasks that are part of a goal, oldest first.
    pub fn goal_tasks(&self, project: Key<ProjectRow>) -> Result<Vec<TaskRow>> {
        self.select(
            "INDEXED BY tasks_goal WHERE project = ? AND goal IS NOT NULL AND live ORDER BY key",
            [project],
        )
    }

    /// Newest first.
    pub fn assessments(
        &self,
        project: Option<Key<ProjectRow>>,
        since: Timestamp,
    ) -> Result<Vec<AssessmentRow>> {
        let clause = "WHERE live AND (?1 IS NULL OR project = ?1) AND created_at >= ?2
                      AND project IN (SELECT key FROM projects WHERE live) ORDER BY key DESC";
        self.select(clause, params![project, since])
    }

    pub fn is_assessed(&self, run: Id) -> Result<bool> {
        Ok(self.count("SELECT count(*) FROM assessments WHERE run = ? AND live", [run])? > 0)
    }

    pub fn runs_without_assessment(
        &self,
        project: Option<Key<ProjectRow>>,
        since: Timestamp,
    ) -> Result<Vec<RunRow>> {
        let clause = "WHERE started_at >= ?2 AND NOT EXISTS (SELECT 1 FROM assessments a WHERE a.run = runs.id AND a.live)
                      AND EXISTS (SELECT 1 FROM tasks t WHERE t.key = task AND t.live AND (?1 IS NULL OR t.project = ?1))";
        self.select(clause, params![project, since])
    }
}
