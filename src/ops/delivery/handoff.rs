//! Into Blocked with a reason, and out of it again.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Chore, Error, Handoff, Report, Result, Role, Status, Task, TaskRef, limits},
    ops::{Command, Reader, Writer, comment::AddComment},
    store::TaskRow,
};

impl Writer<'_> {
    pub(in crate::ops) fn add_handoff(
        &mut self,
        task: &TaskRow,
        role: Option<Role>,
        handoff: Handoff,
    ) -> Result<()> {
        limits::body("reason", &handoff.why)?;
        self.add_report(task, role, Report::Handoff(handoff), format!("Handed {} off to a person", task.key))
            .map(drop)
    }
}

impl Reader<'_> {
    /// For the ways into a column that carry no reason.
    pub(in crate::ops) fn check_needs_no_reason(&self, from: Status, to: Status) -> Result<()> {
        if to != Status::Blocked || from == Status::Blocked || self.caller.is_person() {
            return Ok(());
        }
        let hint =
            "use `backlog task handoff REF --why TEXT --todo ITEM`, or give the move a reason (--reason)";
        Err(self.caller.refusal("an agent must say why a task is blocked".to_owned(), hint))
    }

    fn blocked_task(&self, task: TaskRef) -> Result<TaskRow> {
        let task = self.task(task)?;
        task.require_status(Status::Blocked, "see `backlog inbox`")?;
        Ok(task)
    }
}

/// Moves a task to Blocked, with what a person has to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HandOff {
    pub task: TaskRef,
    pub why: String,
    pub todo: Vec<String>,
    /// What is already done in code.
    #[serde(default)]
    pub done: String,
    /// The end of a log that shows the trouble.
    #[serde(default)]
    pub log: String,
}

impl Command for HandOff {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        if self.todo.is_empty() {
            return Err(Error::invalid("the handoff names nothing for a person to do", "add --todo ITEM"));
        }
        self.todo.iter().try_for_each(|item| limits::body("checklist item", item))?;
        let task = writer.task(self.task)?;
        let todo = self.todo.into_iter().map(|text| Chore { text, checked: false }).collect();
        writer.add_handoff(&task, None, Handoff { why: self.why, todo, done: self.done, log: self.log })?;
        writer.put_in(task.key, Status::Blocked)?;
        writer.reply_task(task.key)
    }
}

/// Ticks items of a blocked task's checklist, counting from 1. For people.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TickHandoff {
    pub task: TaskRef,
    pub numbers: Vec<usize>,
    pub checked: bool,
}

impl Command for TickHandoff {
    type Reply = Handoff;

    fn run(self, writer: &mut Writer) -> Result<Handoff> {
        writer.caller.require_person("ticking off a handoff")?;
        let task = writer.blocked_task(self.task)?;
        let history = writer.history(&task)?;
        let missing = |what: String| {
            Error::not_found(
                format!("{} has no {what}", task.key),
                format!("see `backlog task show {}`", task.key),
            )
        };
        let (row, handoff) = history.handoff(&task).ok_or_else(|| missing("handoff".to_owned()))?;
        let mut handoff = handoff.clone();
        for number in self.numbers {
            let chore = number.checked_sub(1).and_then(|index| handoff.todo.get_mut(index));
            chore.ok_or_else(|| missing(format!("checklist item {number}")))?.checked = self.checked;
        }
        let ticked = handoff.todo.iter().filter(|chore| chore.checked).count();
        writer.change_report(
            &task,
            row,
            Report::Handoff(handoff.clone()),
            format!("Ticked off {ticked} of {} on {}", handoff.todo.len(), task.key),
        )?;
        Ok(handoff)
    }
}

/// Returns a blocked task to To do, and starts its rounds afresh. For people.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unblock {
    pub task: TaskRef,
    #[serde(default)]
    pub note: String,
}

impl Command for Unblock {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        writer.caller.require_person("unblocking a task")?;
        let task = writer.blocked_task(self.task)?;
        writer.put_in(task.key, Status::Todo)?;
        if !self.note.trim().is_empty() {
            AddComment { task: self.task, body: self.note, role: None }.run(writer)?;
        }
        writer.reply_task(task.key)
    }
}
