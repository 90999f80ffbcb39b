//! Making a task.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{
        DocumentKind, Error, EventAction, Rank, Result, Status, Task, TaskNumber, TaskRef,
        import::{ProgressRecord, TaskFields, TaskRecord},
        limits,
        text::quote,
    },
    ops::{Command, Reader, Writer, core::Subject},
    store::{Json, Key, Lane, ProjectRow, TaskRow, TaskTextRow},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AddTask {
    #[serde(flatten)]
    pub fields: TaskFields,
    /// A subtask goes to its parent's project.
    pub parent: Option<TaskRef>,
    pub needs: Vec<TaskRef>,
    /// Adding again with the same key, in the same project, returns the first task unchanged.
    pub key: Option<String>,
}

impl Command for AddTask {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let parent = self.parent.map(|parent| writer.task(parent)).transpose()?;
        let project = match &parent {
            Some(parent) if writer.caller.project.named.is_none() => parent.project,
            _ => writer.project_or_first()?.key,
        };
        parent.iter().try_for_each(|parent| writer.check_parent(project, parent))?;
        let key = self.key.filter(|key| !key.is_empty());
        if let Some(key) = &key {
            limits::title("key", key)?;
            if let Some(earlier) = writer.store.task_with_key(project, key)? {
                return writer.reply_task(earlier);
            }
        }
        let needs = self.needs.into_iter().map(|needed| writer.task(needed)).collect::<Result<Vec<_>>>()?;
        let record = TaskRecord { fields: self.fields, ..TaskRecord::default() };
        record.check()?;
        writer.check_needs_no_reason(Status::Todo, record.fields.status)?;
        let task = writer.add_task(project, record, key, parent.map(|parent| parent.key))?;
        for needed in needs {
            writer.set_dependency(task.key, needed.key, true)?;
        }
        writer.reply_task(task.key)
    }
}

impl TaskRecord {
    /// Finds every fault before anything is written, so that an import can skip the record whole.
    pub(in crate::ops) fn check(&self) -> Result<()> {
        let fields = &self.fields;
        limits::title("title", &fields.title)?;
        limits::text("description", &fields.description)?;
        limits::short("assignee", &fields.assignee)?;
        limits::short("source", &fields.source)?;
        limits::short("external ref", &fields.external_ref)?;
        limits::short("project path", &fields.project_path)?;
        self.progress.iter().try_for_each(ProgressRecord::check)?;
        fields.labels.iter().try_for_each(|label| limits::short("label", label))?;
        fields.plans.iter().try_for_each(|plan| plan.check(DocumentKind::Plan))?;
        self.comments.iter().try_for_each(|comment| limits::body("comment", &comment.body))
    }
}

impl Reader<'_> {
    pub(in crate::ops) fn check_parent(&self, project: Key<ProjectRow>, parent: &TaskRow) -> Result<()> {
        if parent.project == project {
            return Ok(());
        }
        Err(Error::invalid(
            format!("{} is in another project, {}", parent.key, self.project_of(parent.project)?.alias),
            "keep a subtask in its parent's project, or link the two with --needs",
        ))
    }
}

impl Writer<'_> {
    /// Writes a checked record, with its labels, plans and comments, but not its links.
    pub(in crate::ops) fn add_task(
        &mut self,
        project: Key<ProjectRow>,
        record: TaskRecord,
        unique_key: Option<String>,
        parent: Option<TaskNumber>,
    ) -> Result<TaskRow> {
        let fields = record.fields;
        let key = self.store.next_task_number()?;
        let created_at = record.created_at.unwrap_or(self.now);
        let updated_at = record.updated_at.unwrap_or(created_at);
        let fresh = TaskRow {
            key,
            id: self.new_id(),
            live: true,
            project,
            status: Status::Todo,
            lane: Lane::Active,
            priority: fields.priority,
            rank: Rank::initial(created_at, key),
            kind: fields.kind,
            assignee: fields.assignee.trim().to_owned(),
            holder: None,
            holder_run: None,
            reviewed: false,
            started_in_run: false,
            cycle: 0,
            status_since: created_at,
            parent,
            due_at: fields.due_at,
            completed_at: None,
            archived_at: record.archived.then_some(updated_at),
            created_at,
            updated_at,
            rev: 1,
            field_revs: Json::default(),
            actor: record.author.unwrap_or_else(|| self.caller.actor.clone()),
            title: fields.title,
            source: fields.source,
            external_ref: fields.external_ref,
            project_path: fields.project_path,
            unique_key,
            goal: None,
        };
        let mut task = self.in_status(fresh, fields.status)?;
        task.completed_at = task.completed_at.map(|_| record.completed_at.unwrap_or(updated_at));
        task.status_since =
            if task.status == Status::Todo { created_at } else { task.completed_at.unwrap_or(updated_at) };
        task.holder = task.holder.map(|caller| record.holder.unwrap_or(caller));
        let task = self.insert_task(
            task,
            TaskTextRow {
                key,
                description: fields.description,
                extra: Json(record.extra),
                marks: Json::default(),
                origin: record.origin.map(Json),
            },
        )?;
        let mut labels = fields.labels.iter().filter(|label| !label.trim().is_empty());
        let mut attach = |writer: &mut Self| labels.try_for_each(|label| writer.attach_label(&task, label));
        // A task from the past did not get its labels just now.
        if record.created_at.is_some() { self.silently(attach) } else { attach(self) }?;
        self.announce(
            Subject::task(&task),
            EventAction::Created,
            format!("Created task {} ({key})", quote(&task.title)),
        )?;
        for plan in fields.plans {
            self.add_document(project, Some(key), plan)?;
        }
        for comment in record.comments {
            self.add_comment(&task, comment)?;
        }
        record.progress.map(|progress| self.add_progress(&task, progress)).transpose()?;
        Ok(task)
    }
}
