//! A project's labels, and putting them on tasks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Command, Query, Reader, Writer,
    core::{Field, Subject},
};
use crate::{
    model::{Entity, Error, EventAction, EventDetail, Label, Result, TaskNumber, limits, text::quote},
    store::{Key, LabelRow, ProjectRow, TaskLabelRow, TaskRow},
};

impl Writer<'_> {
    /// The project's label of this name, made if there is none.
    fn label(&mut self, project: Key<ProjectRow>, name: &str, color: &str) -> Result<LabelRow> {
        let name = name.trim();
        limits::title("label", name)?;
        let label = match self.store.label_named(project, name)? {
            Some(label) if label.live => return Ok(label),
            Some(deleted) => {
                let label = LabelRow { live: true, color: color.to_owned(), ..deleted.clone() };
                self.save(&deleted, &label)?;
                label
            }
            None => {
                let id = self.new_id();
                self.create(LabelRow {
                    key: Key::NEW,
                    id,
                    live: true,
                    project,
                    name: name.to_owned(),
                    color: color.to_owned(),
                })?
            }
        };
        let detail = EventDetail { label: Some(label.name.clone()), ..EventDetail::default() };
        self.announce_with(
            Subject::in_project(project, Entity::Label, label.id),
            EventAction::Created,
            format!("Created label {}", quote(name)),
            detail,
        )?;
        Ok(label)
    }

    pub(super) fn attach_label(&mut self, task: &TaskRow, name: &str) -> Result<()> {
        let label = self.label(task.project, name, "")?;
        match self.store.task_label(task.key, label.key)? {
            Some(link) if link.live => return Ok(()),
            Some(link) => self.save(&link, &TaskLabelRow { live: true, ..link })?,
            None => {
                _ = self.create_under(
                    Some(task.key),
                    TaskLabelRow { key: Key::NEW, live: true, task: task.key, label: label.key },
                )?
            }
        }
        if self.is_new(task.key) {
            // It has no revision to raise yet, and an import is the quicker for not reading it back.
            self.unsettle_if_to_do(task);
            return self.announce_label(task, &label, true);
        }
        self.label_changed(task.key, &label, true)
    }

    /// Takes labels off a task, then puts labels on it, making any that the project lacks.
    pub(super) fn relabel(&mut self, task: &TaskRow, add: &[String], remove: &[String]) -> Result<()> {
        remove.iter().try_for_each(|name| self.detach_label(task, name))?;
        add.iter().try_for_each(|name| self.attach_label(task, name))
    }

    fn detach_label(&mut self, task: &TaskRow, name: &str) -> Result<()> {
        let label = self.store.label_named(task.project, name.trim())?.filter(|label| label.live);
        let label = label.ok_or_else(|| {
            Error::not_found(format!("label {} not found", quote(name)), "see `backlog label list`")
        })?;
        match self.store.task_label(task.key, label.key)? {
            Some(link) if link.live => {
                self.save(&link, &TaskLabelRow { live: false, ..link })?;
                self.label_changed(task.key, &label, false)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn label_changed(&mut self, task: TaskNumber, label: &LabelRow, attached: bool) -> Result<()> {
        let task = self.task(task)?;
        self.save_task(&task, task.clone(), Some(Field::Labels))?;
        self.announce_label(&task, label, attached)
    }

    fn announce_label(&mut self, task: &TaskRow, label: &LabelRow, attached: bool) -> Result<()> {
        let name = quote(&label.name);
        let (action, summary) = if attached {
            (EventAction::Attached, format!("Attached label {name} to task {}", task.key))
        } else {
            (EventAction::Detached, format!("Detached label {name} from task {}", task.key))
        };
        let detail = EventDetail { label: Some(label.name.clone()), ..EventDetail::default() };
        self.announce_with(Subject::on_task(task, Entity::Label, label.id), action, summary, detail)
    }
}

/// A label that exists is returned unchanged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CreateLabel {
    pub name: String,
    #[serde(default)]
    pub color: String,
}

impl Command for CreateLabel {
    type Reply = Label;

    fn run(self, writer: &mut Writer) -> Result<Label> {
        limits::short("colour", &self.color)?;
        let project = writer.required_project()?;
        let label = writer.label(project.key, &self.name, &self.color)?;
        writer.present_label(label)
    }
}

/// By name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListLabels {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Labels {
    pub labels: Vec<Label>,
}

impl Query for ListLabels {
    type Reply = Labels;

    fn run(self, reader: &Reader) -> Result<Labels> {
        let rows = reader.store.labels_of_project(reader.required_project()?.key)?;
        Ok(Labels { labels: rows.into_iter().map(|row| reader.present_label(row)).collect::<Result<_>>()? })
    }
}
