//! Turning stored rows into the objects that replies hold.

use super::{Reader, Writer};
use crate::{
    model::{Card, Comment, Label, Link, Project, Relation, Result, Status, Task, TaskNumber},
    store::{CommentRow, LabelRow, Lane, ProjectRow, TaskRow, TaskTextRow},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::ops) enum Detail {
    /// One of many: only a stub of its project.
    Listed,
    Single,
}

impl From<&ProjectRow> for Project {
    fn from(row: &ProjectRow) -> Self {
        Self {
            id: row.id,
            alias: row.alias.clone(),
            name: row.name.clone(),
            description: row.description.clone(),
            repo_path: row.repo_path.clone(),
            archived_at: row.archived_at,
            created_at: row.created_at,
            updated_at: row.updated_at,
            close_by: Some(row.close_by),
            limits: row.limits.0.clone(),
            qa_rounds: Some(row.qa_rounds),
            judge_rounds: Some(row.judge_rounds),
            push: row.push,
        }
    }
}

impl Reader<'_> {
    /// The task without its links, plans and comments.
    pub(in crate::ops) fn present_task(&self, row: TaskRow, detail: Detail) -> Result<Task> {
        let project = Project::from(&*self.project_of(row.project)?);
        let (description, extra) = match detail {
            Detail::Listed => (self.store.description_of(row.key)?, Default::default()),
            Detail::Single => {
                self.store.get(row.key).map(|text: TaskTextRow| (text.description, text.extra.0))?
            }
        };
        let labels = self.store.labels_of_task(row.key)?;
        Ok(Task {
            id: row.id,
            seq: row.key.0,
            number: row.key,
            rev: row.rev,
            project_id: project.id,
            project: if detail == Detail::Listed { project.stub() } else { project },
            summary: if detail == Detail::Single && row.reviewed {
                self.history(&row)?.submission().map(|submitted| submitted.summary.clone())
            } else {
                None
            },
            ready: row.status == Status::Todo && row.lane == Lane::Active,
            waiting_for: self.stored_waits(&row)?,
            needs: self.store.needs_of(row.key)?,
            labels: labels.into_iter().map(|label| self.present_label(label)).collect::<Result<_>>()?,
            title: row.title,
            description,
            kind: row.kind,
            status: row.status,
            priority: row.priority,
            assignee: row.assignee,
            holder: row.holder,
            due_at: row.due_at,
            actor: row.actor,
            source: row.source,
            external_ref: row.external_ref,
            completed_at: row.completed_at,
            archived_at: row.archived_at,
            created_at: row.created_at,
            updated_at: row.updated_at,
            project_path: row.project_path,
            key: row.unique_key,
            parent: row.parent,
            goal: row.goal.map(|part| part.0),
            links: Vec::new(),
            plans: Vec::new(),
            comments: Vec::new(),
            extra,
        })
    }

    pub(in crate::ops) fn present_tasks(&self, numbers: &[TaskNumber]) -> Result<Vec<Task>> {
        numbers.iter().map(|number| self.present_task(self.store.get(*number)?, Detail::Listed)).collect()
    }

    pub(in crate::ops) fn present_card(&self, row: TaskRow) -> Result<Card> {
        Ok(Card {
            id: row.id,
            number: row.key,
            project: self.project_of(row.project)?.alias.clone(),
            labels: self.store.labels_of_task(row.key)?.into_iter().map(|label| label.name).collect(),
            waiting_for: self.stored_waits(&row)?,
            needs: self.store.needs_of(row.key)?,
            due_at: row.due_at,
            title: row.title,
            kind: row.kind,
            status: row.status,
            priority: row.priority,
            assignee: row.assignee,
            holder: row.holder,
            archived: row.archived_at.is_some(),
            progress: None,
            attention: None,
        })
    }

    pub(in crate::ops) fn present_cards(&self, numbers: &[TaskNumber]) -> Result<Vec<Card>> {
        numbers.iter().map(|number| self.present_card(self.store.get(*number)?)).collect()
    }

    pub(in crate::ops) fn present_links(&self, task: &TaskRow) -> Result<Vec<Link>> {
        let neighbours = [
            (Relation::Parent, task.parent.into_iter().collect()),
            (Relation::Subtask, self.store.subtask_numbers_of(task.key)?),
            (Relation::Needs, self.store.needs_of(task.key)?),
            (Relation::NeededBy, self.store.dependents_of(task.key)?),
        ];
        let mut links = Vec::new();
        for (relation, numbers) in neighbours {
            for number in numbers {
                let TaskRow { title, status, archived_at, .. } = self.store.get(number)?;
                links.push(Link { relation, number, title, status, archived: archived_at.is_some() });
            }
        }
        Ok(links)
    }

    pub(in crate::ops) fn present_label(&self, row: LabelRow) -> Result<Label> {
        Ok(Label {
            id: row.id,
            project_id: self.project_of(row.project)?.id,
            name: row.name,
            color: row.color,
        })
    }

    pub(in crate::ops) fn present_comment(task: &TaskRow, row: CommentRow) -> Comment {
        Comment {
            id: row.id,
            task_id: task.id,
            body: row.body,
            role: row.role,
            actor: row.actor,
            created_at: row.created_at,
            report: row.report.map(|report| report.0.caption()),
        }
    }
}

impl Writer<'_> {
    /// The task as it is stored after the changes so far.
    pub(in crate::ops) fn reply_task(&mut self, task: TaskNumber) -> Result<Task> {
        self.settle()?;
        self.present_task(self.store.get(task)?, Detail::Single)
    }
}
