//! What was delivered, gathered for a reader who does not use the board.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Asked, Filed};
use crate::{
    model::{
        Attachment, AttachmentOwner, Criterion, Handoff, Id, Priority, Result, Status, Submission,
        TaskNumber, TaskRef, Timestamp,
    },
    ops::{Query, Reader, insight::Since},
    store::{TaskRow, TaskTextRow},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReportSubject {
    Task(TaskRef),
    /// The tasks that were finished or started since then, and all that wait in To test or Blocked.
    Since(Since),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MakeReport {
    pub subject: ReportSubject,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkReport {
    /// The project's name, if it covers just one.
    pub project: Option<String>,
    pub subject: ReportSubject,
    pub since_at: Option<Timestamp>,
    pub generated_at: Timestamp,
    /// Done first, then To test, Blocked and Doing.
    pub tasks: Vec<TaskReport>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskReport {
    pub id: Id,
    #[serde(rename = "ref")]
    pub number: TaskNumber,
    pub title: String,
    pub status: Status,
    pub priority: Priority,
    /// Since when it has had that status.
    pub since: Timestamp,
    pub description: String,
    /// The latest.
    pub submission: Option<Submission>,
    pub handoff: Option<Handoff>,
    pub criteria: Vec<Criterion>,
    /// Oldest first.
    pub receipts: Vec<Filed>,
    pub questions: Vec<Asked>,
    /// Oldest first, and without those of earlier rounds.
    pub screenshots: Vec<Attachment>,
    pub seconds: u64,
}

impl Reader<'_> {
    pub(super) fn report_on(&self, task: TaskRow) -> Result<TaskReport> {
        let (history, text) = (self.history(&task)?, self.store.get::<TaskTextRow>(task.key)?);
        let criteria = history.criteria(&task, &text);
        let evidence = |(_, receipt): (_, &crate::model::Receipt)| {
            [
                receipt.attachments.clone(),
                receipt.criteria.iter().flat_map(|one| one.attachments.clone()).collect(),
            ]
            .concat()
        };
        // The latest receipt that has files supersedes those before it; a picture of a bug that is mended would mislead.
        let mut superseded: Vec<_> =
            history.receipts().map(evidence).filter(|files| !files.is_empty()).collect();
        superseded.pop();
        let is_current = |file: &Attachment| {
            !superseded.iter().flatten().any(|old| *old == file.id)
                || criteria.iter().any(|one| one.attachments.contains(&file.id))
        };
        let pictures = self
            .attachments(AttachmentOwner::Task(task.key.into()))?
            .into_iter()
            .rev()
            .filter(|file| file.mime_type.starts_with("image/"));
        Ok(TaskReport {
            id: task.id,
            screenshots: pictures.filter(is_current).collect(),
            submission: history.submission().cloned(),
            handoff: history
                .handoff(&task)
                .map(|(_, handoff)| Handoff { log: String::new(), ..handoff.clone() }),
            receipts: history.receipts().map(Filed::of).collect(),
            questions: history.reports.iter().filter_map(Asked::of).collect(),
            seconds: self.store.seconds_on(task.key)?,
            number: task.key,
            title: task.title,
            status: task.status,
            priority: task.priority,
            since: task.status_since,
            description: text.description,
            criteria,
        })
    }
}

impl Query for MakeReport {
    type Reply = WorkReport;

    fn run(self, reader: &Reader) -> Result<WorkReport> {
        let (project, since_at, tasks) = match &self.subject {
            ReportSubject::Task(task) => {
                let task = reader.task(*task)?;
                (Some(reader.project_of(task.project)?.name.clone()), None, vec![task])
            }
            ReportSubject::Since(since) => {
                let (start, mut tasks) = (since.start(reader.now), Vec::new());
                for project in reader.projects_in_scope()? {
                    tasks.extend(reader.store.tasks_to_report(project.key, start)?);
                }
                let order = [Status::Done, Status::Review, Status::Blocked, Status::Doing];
                tasks.sort_by_key(|task| {
                    (order.iter().position(|status| *status == task.status), task.priority, task.key)
                });
                (
                    reader.chosen_project()?.map(|project| project.name),
                    (*since != Since::All).then_some(start),
                    tasks,
                )
            }
        };
        let tasks = tasks.into_iter().map(|task| reader.report_on(task)).collect::<Result<_>>()?;
        Ok(WorkReport { project, subject: self.subject, since_at, generated_at: reader.now, tasks })
    }
}
