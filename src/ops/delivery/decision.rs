//! Handing work to a tester, and the tester's decision.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{
        Error, ErrorCode, Id, Judgement, Receipt, Report, Result, Role, Status, Submission, Task, TaskRef,
        Verdict, limits, text, text::count,
    },
    ops::{
        Command, Reader, Writer,
        task::{Position, RankTask},
    },
    store::{EventFilter, TaskRow},
};

/// Moves a task to To test, with a summary that a client can read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Submit {
    pub task: TaskRef,
    #[serde(flatten)]
    pub submission: Submission,
}

impl Command for Submit {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        self.submission.check()?;
        let task = writer.task(self.task)?;
        writer.add_report(
            &task,
            None,
            Report::Submission(self.submission),
            format!("Submitted {} for testing", task.key),
        )?;
        writer.put_in(task.key, Status::Review)?;
        writer.reply_task(task.key)
    }
}

/// Closes a task if the closing rule lets the caller, and else submits it. A person accepts one that is in To test.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finish(pub Submit);

impl Command for Finish {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let task = writer.task(self.0.task)?;
        self.0.submission.check()?;
        if task.status == Status::Review && writer.caller.is_person() {
            let Submission { summary, details, .. } = self.0.submission;
            let note = text::append(&summary, &details).trim_end().to_owned();
            return Accept { task: self.0.task, note, seen: None }.run(writer);
        }
        match writer.rehearse(|writer| writer.put_in(task.key, Status::Done)) {
            Err(error) if error.code == ErrorCode::Refused => return self.0.run(writer),
            closable => closable?,
        }
        writer.add_report(
            &task,
            None,
            Report::Submission(self.0.submission),
            format!("Finished {}", task.key),
        )?;
        writer.put_in(task.key, Status::Done)?;
        writer.reply_task(task.key)
    }
}

/// What a tester had before them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Seen {
    pub rev: u32,
    /// The task's latest event, if that is to be checked too.
    pub event: Option<Id>,
}

impl Reader<'_> {
    /// What has happened to the task that the caller has not seen.
    pub(super) fn news(&self, task: &TaskRow, seen: &Seen) -> Result<Option<String>> {
        const LOOKED_AT: usize = 200;
        let events =
            self.store.events(&EventFilter { task: Some(task.key), ..EventFilter::default() }, LOOKED_AT)?;
        let mut unseen = events.iter().take_while(|event| seen.event.is_some_and(|seen| seen != event.id));
        let news = unseen
            .find(|event| event.actor != self.caller.actor)
            .or(events.first().filter(|_| task.rev != seen.rev));
        Ok(news
            .map(|event| format!("{}: {}", event.actor, event.summary))
            .or((task.rev != seen.rev).then(|| format!("it is at rev {}", task.rev))))
    }

    /// The task, and the tester's marks on it.
    fn to_decide(&self, task: TaskRef, seen: Option<&Seen>, what: &str) -> Result<(TaskRow, Vec<Judgement>)> {
        self.caller.require_person(what)?;
        let task = self.task(task)?;
        if let Some(news) = seen.map(|seen| self.news(&task, seen)).transpose()?.flatten() {
            return Err(Error {
                rev: Some(task.rev),
                ..Error::conflict(
                    format!("{} has changed since you opened it ({news})", task.key),
                    "look at it again, then decide",
                )
            });
        }
        task.require_status(Status::Review, "only a task in To test is accepted or sent back")?;
        let marks = self
            .criteria(&task)?
            .into_iter()
            .filter_map(|one| Some(Judgement { number: one.number, ..one.mark?.judgement }))
            .collect();
        Ok((task, marks))
    }
}

fn decision(task: &TaskRow, result: Verdict, summary: String, criteria: Vec<Judgement>) -> Report {
    let (round, max_rounds, commands, hint, attachments) = Default::default();
    Report::Receipt(Receipt {
        result,
        summary,
        round,
        max_rounds,
        decision: true,
        criteria,
        commands,
        hint,
        attachments,
        cycle: task.cycle,
    })
}

/// Closes a task that is in To test. For people.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Accept {
    pub task: TaskRef,
    #[serde(default)]
    pub note: String,
    /// Makes it a conflict if the task has changed since.
    pub seen: Option<Seen>,
}

impl Command for Accept {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let (task, marks) = writer.to_decide(self.task, self.seen.as_ref(), "accepting a task")?;
        let summary = if self.note.trim().is_empty() { "Accepted.".to_owned() } else { self.note };
        writer.add_report(
            &task,
            Some(Role::Review),
            decision(&task, Verdict::Pass, summary, marks),
            format!("Accepted {}", task.key),
        )?;
        writer.put_in(task.key, Status::Done)?;
        writer.reply_task(task.key)
    }
}

/// Returns a task from To test to the top of its priority in To do, with the tester's failed marks
/// as a QA report. For people.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reject {
    pub task: TaskRef,
    /// It may be empty if a criterion is marked as failed.
    #[serde(default)]
    pub note: String,
    /// Makes it a conflict if the task has changed since.
    pub seen: Option<Seen>,
}

impl Command for Reject {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let (task, marks) = writer.to_decide(self.task, self.seen.as_ref(), "rejecting a task")?;
        let failed = marks.iter().filter(|mark| mark.verdict == Verdict::Fail).count();
        let summary = if self.note.trim().is_empty() && failed > 0 {
            format!("{} failed in testing.", count(failed, "criterion"))
        } else {
            self.note
        };
        limits::body("note", &summary)?;
        writer.add_report(
            &task,
            Some(Role::Qa),
            decision(&task, Verdict::Fail, summary, marks),
            format!("Sent {} back", task.key),
        )?;
        writer.put_in(task.key, Status::Todo)?;
        RankTask { task: self.task, position: Position::Top }.run(writer)
    }
}
