//! Changing a task's fields, and moving tasks between columns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{
        Clash, Clearable, Error, Handoff, Priority, Result, Status, Task, TaskRef, TaskType, Timestamp,
        limits,
    },
    ops::{Command, Writer, comment::AddComment, core::Field},
    store::{TaskRow, TaskTextRow},
};

/// The fields to change. An empty text clears its field.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskChanges {
    pub title: Option<String>,
    pub description: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<TaskType>,
    pub status: Option<Status>,
    pub priority: Option<Priority>,
    pub assignee: Option<String>,
    pub due_at: Option<Clearable<Timestamp>>,
    pub source: Option<String>,
    pub external_ref: Option<String>,
    pub project_path: Option<String>,
    pub parent: Option<Clearable<TaskRef>>,
    pub add_labels: Vec<String>,
    pub remove_labels: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UpdateTask {
    pub task: TaskRef,
    #[serde(flatten)]
    pub changes: TaskChanges,
    /// The revision that the caller saw. Changing a field that has changed since then is a conflict.
    pub if_rev: Option<u32>,
}

impl UpdateTask {
    pub fn of(task: impl Into<TaskRef>, changes: TaskChanges) -> Self {
        Self { task: task.into(), changes, if_rev: None }
    }
}

impl Command for UpdateTask {
    type Reply = Task;

    fn run(mut self, writer: &mut Writer) -> Result<Task> {
        let before = writer.task(self.task)?;
        let (added, removed) =
            (std::mem::take(&mut self.changes.add_labels), std::mem::take(&mut self.changes.remove_labels));
        let mut texts = None;
        if let Some(description) = self.changes.description.take() {
            limits::text("description", &description)?;
            let stored: TaskTextRow = writer.store.get(before.key)?;
            texts = (description != stored.description)
                .then(|| (stored.clone(), TaskTextRow { description, ..stored }));
        }
        let after = self.changes.applied_to(before.clone(), writer)?;
        if let Some(seen) = self.if_rev {
            check_no_clash(seen, &before, &after, texts.as_ref())?;
        }
        writer.check_needs_no_reason(before.status, after.status)?;
        if let Some((stored, new)) = &texts {
            writer.check_criteria_are_kept(&before, stored, new)?;
            writer.save(stored, new)?;
        }
        writer.save_tree(&before, after, texts.map(|_| Field::Description))?;
        writer.relabel(&before, &added, &removed)?;
        writer.reply_task(before.key)
    }
}

impl TaskChanges {
    fn applied_to(self, mut task: TaskRow, writer: &Writer) -> Result<TaskRow> {
        if let Some(title) = self.title {
            limits::title("title", &title)?;
            task.title = title;
        }
        let lines = [
            ("assignee", self.assignee.map(|name| name.trim().to_owned()), &mut task.assignee),
            ("source", self.source, &mut task.source),
            ("external ref", self.external_ref, &mut task.external_ref),
            ("project path", self.project_path, &mut task.project_path),
        ];
        for (name, new, field) in lines {
            if let Some(new) = new {
                limits::short(name, &new)?;
                *field = new;
            }
        }
        task.kind = self.kind.unwrap_or(task.kind);
        task.priority = self.priority.unwrap_or(task.priority);
        task.due_at = self.due_at.map_or(task.due_at, Clearable::value);
        if let Some(parent) = self.parent {
            let parent = parent.value().map(|parent| writer.task(parent)).transpose()?;
            parent.iter().try_for_each(|parent| writer.check_parent(task.project, parent))?;
            task.parent = parent.map(|parent| parent.key);
        }
        match self.status {
            Some(status) => writer.in_status(task, status),
            None => Ok(task),
        }
    }
}

fn check_no_clash(
    seen: u32,
    before: &TaskRow,
    after: &TaskRow,
    texts: Option<&(TaskTextRow, TaskTextRow)>,
) -> Result<()> {
    let (task, rev) = (before.key, before.rev);
    if seen == 0 || seen > rev {
        return Err(Error {
            rev: Some(rev),
            ..Error::conflict(format!("{task} has never been at rev {seen}"), format!("it is at rev {rev}"))
        });
    }
    let changed_since =
        |field: Field| before.field_revs.0.get(field.as_str()).is_some_and(|changed| *changed > seen);
    let clash = |field: Field, stored, yours| Clash { field: field.to_string(), stored, yours };
    let fields = Field::changed(before, after)
        .filter(|field| changed_since(*field) && (*field != Field::Holder || before.status == after.status));
    let mut clashes: Vec<_> =
        fields.map(|field| clash(field, field.shown(before), field.shown(after))).collect();
    if let Some((stored, yours)) = texts.filter(|_| changed_since(Field::Description)) {
        clashes.push(clash(Field::Description, stored.description.clone(), yours.description.clone()));
    }
    if clashes.is_empty() {
        return Ok(());
    }
    let names = clashes.iter().map(|clash| clash.field.as_str()).collect::<Vec<_>>().join(" and ");
    let message = format!("the {names} of {task} changed after rev {seen}, so nothing was saved");
    Err(Error {
        clashes,
        rev: Some(rev),
        ..Error::conflict(message, format!("merge the two, and save again with --if-rev {rev}"))
    })
}

/// Moves all of the tasks, or none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MoveTasks {
    pub tasks: Vec<TaskRef>,
    pub status: Status,
    /// Kept as a handoff on a move to Blocked, which an agent cannot make without one; else as a comment.
    pub reason: Option<String>,
    /// Where the caller saw the tasks. Finding one elsewhere is a conflict.
    pub from: Option<Status>,
    /// The revision that the caller saw. A change of status since then is a conflict.
    pub if_rev: Option<u32>,
}

impl MoveTasks {
    pub fn one(task: impl Into<TaskRef>, status: Status) -> Self {
        Self { tasks: vec![task.into()], status, reason: None, from: None, if_rev: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tasks {
    pub tasks: Vec<Task>,
}

impl Command for MoveTasks {
    type Reply = Tasks;

    fn run(self, writer: &mut Writer) -> Result<Tasks> {
        let mut numbers = Vec::new();
        for task in self.tasks {
            let task = writer.task(task)?;
            // Closing a tree may have taken it there already.
            let has_arrived = task.status == Status::Done && self.status == Status::Done;
            if self.from.is_some_and(|from| from != task.status) && !has_arrived {
                let message = format!("{} has just been moved to {}", task.key, task.status.title());
                return Err(Error::conflict(message, "look at it again, then move it"));
            }
            if !numbers.contains(&task.key) {
                numbers.push(task.key);
            }
        }
        for number in &numbers {
            // Read afresh: closing an earlier one may have closed this one with it.
            let before = writer.task(*number)?;
            let after = writer.in_status(before.clone(), self.status)?;
            if let Some(seen) = self.if_rev {
                check_no_clash(seen, &before, &after, None)?;
            }
            writer.save_tree(&before, after, None)?;
            match self.reason.clone() {
                Some(why) if self.status == Status::Blocked => {
                    writer.add_handoff(&before, None, Handoff { why, ..Handoff::default() })?
                }
                Some(body) => _ = AddComment { task: before.key.into(), body, role: None }.run(writer)?,
                None => writer.check_needs_no_reason(before.status, self.status)?,
            }
        }
        Ok(Tasks {
            tasks: numbers.into_iter().map(|number| writer.reply_task(number)).collect::<Result<_>>()?,
        })
    }
}
