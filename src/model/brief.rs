//! Tasks in as few bytes as still let an agent choose among them.

use serde::Serialize;

use super::{Alias, Priority, Status, Task, TaskNumber};

#[derive(Debug, Serialize)]
pub struct Brief<'a> {
    #[serde(rename = "ref")]
    number: TaskNumber,
    title: &'a str,
    status: Status,
    priority: Priority,
    /// Only in a list that spans projects.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a Alias>,
    #[serde(skip_serializing_if = "str::is_empty")]
    assignee: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    holder: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    waiting: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    archived: bool,
}

impl<'a> Brief<'a> {
    pub fn list(tasks: &'a [Task]) -> Vec<Self> {
        let spans_projects =
            tasks.iter().zip(tasks.iter().skip(1)).any(|(a, b)| a.project_id != b.project_id);
        let brief = |task: &'a Task| Self {
            number: task.number,
            title: &task.title,
            status: task.status,
            priority: task.priority,
            project: spans_projects.then_some(&task.project.alias),
            assignee: &task.assignee,
            holder: task.holder.as_ref().map(ToString::to_string),
            waiting: !task.waiting_for.is_empty(),
            archived: task.archived_at.is_some(),
        };
        tasks.iter().map(brief).collect()
    }
}
