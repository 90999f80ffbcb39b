//! Queries on projects and their labels.

use rusqlite::params;

use super::{Key, LabelRow, ProjectRow, Store, TaskLabelRow};
use crate::model::{Result, TaskNumber};

impl Store {
    pub fn projects(&self) -> Result<Vec<ProjectRow>> {
        self.select("WHERE live", [])
    }

    pub fn project_by_alias(&self, alias: &str) -> Result<Option<ProjectRow>> {
        self.select_one("WHERE alias = ? AND live", [alias])
    }

    /// The label of this name, deleted or not.
    pub fn label_named(&self, project: Key<ProjectRow>, name: &str) -> Result<Option<LabelRow>> {
        self.select_one("WHERE name = ? AND project = ?", params![name, project])
    }

    pub fn labels_of_project(&self, project: Key<ProjectRow>) -> Result<Vec<LabelRow>> {
        self.select("WHERE project = ? AND live ORDER BY name", [project])
    }

    pub fn labels_of_task(&self, task: TaskNumber) -> Result<Vec<LabelRow>> {
        let sql = "SELECT l.key, l.id, l.live, l.project, l.name, l.color
                   FROM task_labels t JOIN labels l ON l.key = t.label WHERE t.task = ? AND t.live";
        let mut labels = self.rows(sql, [task], <LabelRow as super::Record>::read)?;
        labels.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(labels)
    }

    /// The link between a task and a label, deleted or not.
    pub fn task_label(&self, task: TaskNumber, label: Key<LabelRow>) -> Result<Option<TaskLabelRow>> {
        self.select_one("WHERE task = ? AND label = ?", params![task, label])
    }

    /// Everyone who has written to the board, or is assigned an open task.
    pub fn people(&self) -> Result<Vec<String>> {
        self.values(
            "SELECT substr(actor, instr(actor, ':') + 1) FROM event_counts WHERE actor GLOB 'human:*' UNION SELECT actor FROM event_counts WHERE actor GLOB 'ai:*'
             UNION SELECT t.assignee FROM lanes l CROSS JOIN tasks t INDEXED BY tasks_order USING (project, status, lane)
                   WHERE l.status <> 'done' AND l.lane IN ('active', 'waiting') AND t.assignee <> ''",
            [],
        )
    }

    pub fn label_is_in_use(&self, label: Key<LabelRow>) -> Result<bool> {
        let sql = "SELECT 1 FROM task_labels l JOIN tasks t ON t.key = l.task WHERE l.label = ? AND l.live = 1 AND t.live";
        Ok(self.value::<bool>(sql, [label])?.is_some())
    }
}
