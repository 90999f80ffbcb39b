//! What an agent may do to a task. Each rule judges the result of a write, not the command that
//! made it, so that no other route (archive, delete, import, undo) leads around it.

use super::{Actor, Caller, CloseBy, Error, Result, Role, Status, TaskNumber};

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

/// What a task's receipts and questions say about closing it.
#[derive(Debug, Clone, Copy)]
pub struct Checks {
    /// The passing receipt that it lacks under the rule `judge`.
    pub lacks: Option<Role>,
    /// Why the work is plainly not finished.
    pub loose_end: Option<&'static str>,
}

pub fn judge(
    caller: &Caller,
    close_by: CloseBy,
    task: TaskNumber,
    before: Standing,
    after: Standing,
    checks: impl FnOnce() -> Result<Checks>,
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
    if !closes {
        return Ok(());
    }
    let Checks { lacks, loose_end } = checks()?;
    let reason = match close_by {
        CloseBy::Human => "in this project only people close tasks",
        _ if before.reviewed => "it has been in To test",
        CloseBy::Judge if lacks == Some(Role::Scout) => "it has no passing Scout receipt",
        CloseBy::Judge if lacks == Some(Role::Worker) => "it has no passing Worker receipt",
        CloseBy::Judge if lacks.is_some() => "it has no passing Judge receipt on its present criteria",
        CloseBy::Unreviewed if before.started_in_run => "an agent run started it",
        _ => match loose_end {
            Some(reason) => reason,
            None => return Ok(()),
        },
    };
    let message = format!("an agent cannot close, archive or delete {task}: {reason}");
    Err(caller.refusal(message, "hand it to a tester with `backlog task submit REF --summary TEXT`"))
}

/// Judges a request for a task that is already in Doing.
pub fn judge_second_claim(
    caller: &Caller,
    task: TaskNumber,
    holder: &Actor,
    holder_run: Option<&str>,
) -> Result<()> {
    if caller.is_person() || caller.belongs_to(holder_run) {
        return Ok(());
    }
    Err(Error::conflict(
        format!("{task} is already in Doing, held by {holder}"),
        caller.hint("take another task with `backlog task next --claim`"),
    ))
}

/// Putting another's task back in To do would let the caller claim it next.
pub fn judge_release(
    caller: &Caller,
    task: TaskNumber,
    holder: &Actor,
    holder_run: Option<&str>,
) -> Result<()> {
    if caller.is_person() || *holder == caller.actor || caller.belongs_to(holder_run) {
        return Ok(());
    }
    Err(Error::conflict(
        format!("{task} is held by {holder}, and only they or a person can put it back"),
        caller.hint("take another task with `backlog task next --claim`"),
    ))
}
