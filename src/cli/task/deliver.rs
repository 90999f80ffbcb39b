//! The steps between an agent and a person: submit, hand off, unblock, accept and reject.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::print::standing;
use crate::{
    agents::repo,
    cli::{Session, input::FromFile},
    model::{Result, Submission, TaskRef},
    ops::delivery::{Accept, Finish, HandOff, Reject, Seen, Submit, TickHandoff, Unblock},
    ops::work::GetAssignment,
    workspace::{current_branch, read_text},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub(in crate::cli) enum DeliverCommand {
    /// Move a task to To test, with a summary that a client can read
    #[command(
        after_help = "Example:\n  backlog task submit TASK-4 --summary \"Baskets now last 30 minutes.\" --details-file notes.md"
    )]
    Submit(Handed),
    /// Close a task if the closing rule allows it, and else submit it
    Finish(Handed),
    /// Move a task to Blocked, with what a person has to do
    #[command(
        after_help = "Example:\n  backlog task handoff TASK-4 --why \"I cannot reach the DNS\" --todo \"Add the DKIM record\""
    )]
    Handoff {
        #[arg(value_name = "REF")]
        task: TaskRef,
        /// Why a person is needed
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        why: Option<String>,
        #[command(flatten)]
        file: FromFile,
        /// One thing for them to do
        #[arg(long, required = true, allow_hyphen_values = true, value_name = "ITEM")]
        todo: Vec<String>,
        /// What is already done in code
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        done: Option<String>,
    },
    /// Tick off items of a handoff's checklist
    Tick {
        #[arg(value_name = "REF")]
        task: TaskRef,
        #[arg(value_name = "N", required = true, value_delimiter = ',')]
        numbers: Vec<usize>,
        /// Untick them instead
        #[arg(long)]
        undo: bool,
    },
    /// Return a blocked task to To do, with its rounds started afresh
    Unblock(Noted),
    /// Close a task that is in To test
    Accept(Decided),
    /// Send a task in To test back to the top of its priority in To do
    #[command(
        after_help = "Example:\n  backlog task reject TASK-4 --note \"The basket is still empty after signing in\""
    )]
    Reject(Decided),
}

#[derive(Args)]
pub(in crate::cli) struct Handed {
    #[arg(value_name = "REF")]
    task: TaskRef,
    /// A few plain sentences: what was wrong, and what is better now
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    summary: Option<String>,
    #[command(flatten)]
    file: FromFile,
    /// The technical part, in Markdown
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    details: Option<String>,
    /// Read the details from a file; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "details")]
    details_file: Option<PathBuf>,
    /// The branch to test [default: the one that is checked out here]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

impl Handed {
    fn read(self) -> Result<Submit> {
        let submission = Submission {
            summary: self.file.or_required(self.summary, "--summary")?,
            details: self
                .details_file
                .as_deref()
                .map(read_text)
                .transpose()?
                .or(self.details)
                .unwrap_or_default(),
            branch: self.branch.or_else(current_branch).unwrap_or_default(),
        };
        Ok(Submit { task: self.task, submission })
    }
}

#[derive(Args)]
pub(in crate::cli) struct Noted {
    #[arg(value_name = "REF")]
    task: TaskRef,
    /// What whoever reads the task next should know
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    file: FromFile,
}

impl Noted {
    fn read(self) -> Result<(TaskRef, String)> {
        Ok((self.task, self.file.or(self.note)?.unwrap_or_default()))
    }
}

#[derive(Args)]
pub(in crate::cli) struct Decided {
    #[command(flatten)]
    noted: Noted,
    /// Refuse if the task has changed since this revision
    #[arg(long, value_name = "REV")]
    if_rev: Option<u32>,
}

impl DeliverCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let seen = |rev| Seen { rev, event: None };
        match self {
            Self::Submit(handed) => session.change(handed.read()?, standing),
            Self::Finish(handed) => session.change(Finish(handed.read()?), standing),
            Self::Handoff { task, why, file, todo, done } => session.change(
                HandOff {
                    task,
                    why: file.or_required(why, "--why")?,
                    todo,
                    done: done.unwrap_or_default(),
                    log: String::new(),
                },
                standing,
            ),
            Self::Tick { task, numbers, undo } => {
                session.change(TickHandoff { task, numbers, checked: !undo }, |handoff| {
                    format!(
                        "{} of {} ticked off",
                        handoff.todo.iter().filter(|chore| chore.checked).count(),
                        handoff.todo.len()
                    )
                })
            }
            Self::Unblock(noted) => {
                noted.read().and_then(|(task, note)| session.change(Unblock { task, note }, standing))
            }
            Self::Accept(Decided { noted, if_rev }) => noted.read().and_then(|(task, note)| {
                session.change(Accept { task, note, seen: if_rev.map(seen) }, standing)?;
                note_unmerged(task, session)
            }),
            Self::Reject(Decided { noted, if_rev }) => noted.read().and_then(|(task, note)| {
                session.change(Reject { task, note, seen: if_rev.map(seen) }, standing)
            }),
        }
    }
}

/// The runner starts nothing that builds on a task until its branch is merged.
fn note_unmerged(task: TaskRef, session: &mut Session) -> Result<()> {
    if session.output.json {
        return Ok(());
    }
    let assignment = session.read(GetAssignment { task })?;
    for (branch, _) in repo::unmerged(&session.workspace.home, &assignment.branches).unwrap_or_default() {
        session.output.note(&super::print::not_merged(assignment.task.number, &branch));
    }
    Ok(())
}
