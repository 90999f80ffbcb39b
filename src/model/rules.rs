//! What an agent may do to a task. Each rule judges the result of a write, not the command that
//! made it, so that no other route (archive, delete, import, undo) leads around it.

use super::{Actor, Caller, CloseBy, Error, Result, Status, TaskNumber};

/// The facts about a task that the rules look at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Standing {
    pub status: Status,
    pub archived: bool,
    pub deleted: bool,
    /// It has been in To test at some time.
    pub reviewed: bool,
    /// It was claimed inside an agent run at some time.
    pub started_in_run: bool,
}

impl Standing {
    /// What a new task is judged against.
    pub const NEW: Self = Self {
        status: Status::Todo,
        archived: false,
        deleted: false,
        reviewed: false,
        started_in_run: false,
    };

    /// Whether others still wait for it.
    pub fn is_open(self) -> bool {
        self.status != Status::Done && !self.archived && !self.deleted
    }
}

pub fn judge(
    caller: &Caller,
    close_by: CloseBy,
    task: TaskNumber,
    before: Standing,
    after: Standing,
) -> Result<()> {
    if caller.is_person() {
        return Ok(());
    }
    let hidden = (after.archived && !before.archived) || (after.deleted && !before.deleted);
    let leaves_column = hidden || after.status != before.status;
    if leaves_column && before.status == Status::Blocked {
        let message = format!("{task} is in Blocked, and only a person can take it out");
        return Err(caller.refusal(message, "comment on it, and take another task"));
    }
    if close_by == CloseBy::Anyone {
        return Ok(());
    }
    if leaves_column && before.status == Status::Review {
        let message = format!("{task} is in To test, and only a person can take it out");
        return Err(caller.refusal(message, "leave it for a tester, and take another task"));
    }
    let closes = before.status != Status::Done && (hidden || after.status == Status::Done);
    let reason = match close_by {
        _ if !closes => return Ok(()),
        CloseBy::Human => "in this project only people close tasks",
        _ if before.reviewed => "it has been in To test",
        CloseBy::Judge => "it has no passing Judge receipt",
        _ if before.started_in_run => "an agent run started it",
        _ => return Ok(()),
    };
    let message = format!("an agent cannot close, archive or delete {task}: {reason}");
    Err(caller.refusal(message, "move it to To test (--status review) for a person to close"))
}

/// Judges a request for a task that is already in Doing.
pub fn judge_second_claim(
    caller: &Caller,
    task: TaskNumber,
    holder: &Actor,
    holder_run: Option<&str>,
) -> Result<()> {
    if caller.is_person() || (holder_run.is_some() && holder_run == caller.run.as_deref()) {
        return Ok(());
    }
    Err(Error::conflict(
        format!("{task} is already in Doing, held by {holder}"),
        caller.hint("take another task with `backlog task next --claim`"),
    ))
}
