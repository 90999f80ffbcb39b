//! Which tasks need which.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Command, Writer,
    core::{Field, Subject},
};
use crate::{
    model::{Error, EventAction, EventDetail, Result, Task, TaskNumber, TaskRef},
    store::{DependencyRow, Key},
};

impl Writer<'_> {
    /// Whether that changed anything.
    pub(super) fn set_dependency(&mut self, task: TaskNumber, needs: TaskNumber, live: bool) -> Result<bool> {
        match self.store.dependency(task, needs)? {
            Some(link) if link.live != live => self.save(&link, &DependencyRow { live, ..link })?,
            None if live => {
                _ = self.create_under(Some(task), DependencyRow { key: Key::NEW, live, task, needs })?
            }
            _ => return Ok(false),
        }
        self.dependency_changed(task, needs, live)?;
        Ok(true)
    }

    pub(super) fn dependency_changed(
        &mut self,
        task: TaskNumber,
        needs: TaskNumber,
        added: bool,
    ) -> Result<()> {
        let task = self.task(task)?;
        self.save_task(&task, task.clone(), Some(Field::Needs))?;
        if self.is_new(task.key) {
            return Ok(());
        }
        let (action, summary) = if added {
            (EventAction::DependencyAdded, format!("Made {} wait for {needs}", task.key))
        } else {
            (EventAction::DependencyRemoved, format!("Stopped {} waiting for {needs}", task.key))
        };
        self.announce_with(
            Subject::task(&task),
            action,
            summary,
            EventDetail { needs: Some(needs), ..EventDetail::default() },
        )
    }
}

/// Makes a task wait until others are done or archived.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddDependencies {
    pub task: TaskRef,
    pub needs: Vec<TaskRef>,
}

impl Command for AddDependencies {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let task = writer.task(self.task)?.key;
        for needed in self.needs {
            let needed = writer.task(needed)?.key;
            writer.set_dependency(task, needed, true)?;
        }
        writer.reply_task(task)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RemoveDependencies {
    pub task: TaskRef,
    pub needs: Vec<TaskRef>,
}

impl Command for RemoveDependencies {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let task = writer.task(self.task)?.key;
        for needed in self.needs {
            let needed = writer.task(needed)?.key;
            if !writer.set_dependency(task, needed, false)? {
                return Err(Error::not_found(
                    format!("{task} does not need {needed}"),
                    format!("see `backlog task show {task}`"),
                ));
            }
        }
        writer.reply_task(task)
    }
}
