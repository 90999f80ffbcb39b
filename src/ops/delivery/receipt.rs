//! Receipts: a role's verdict on a task, criterion by criterion.

use std::io::Read;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::History;
use crate::{
    model::{
        Actor, AttachmentOwner, Chore, CommandRun, Criterion, Error, Handoff, Id, Judgement, Receipt, Report,
        Result, Role, Status, TaskNumber, TaskRef, Timestamp, Verdict, criteria::numbered, limits,
        text::count,
    },
    ops::{
        Query, Reader, Upload, Writer,
        attachment::{AddAttachment, File},
    },
    store::{CommentRow, TaskRow},
};

/// A passing QA or Judge receipt needs every criterion passed, and at least one. A failed QA or
/// review receipt takes a task out of To test, and the last failed round moves it to Blocked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddReceipt {
    pub task: TaskRef,
    /// qa, judge, review, scout or worker.
    pub role: Role,
    pub result: Verdict,
    pub summary: String,
    /// The numbers of the criteria that pass.
    #[serde(default)]
    pub pass: Vec<usize>,
    #[serde(default)]
    pub fail: Vec<Failure>,
    #[serde(default)]
    pub hint: String,
    #[serde(default)]
    pub commands: Vec<CommandRun>,
    /// Their contents follow the request, one after another.
    #[serde(default)]
    pub files: Vec<Evidence>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub number: usize,
    pub note: String,
}

/// `2:the page is blank`
impl std::str::FromStr for Failure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, note) = text.split_once(':').unwrap_or((text, ""));
        let number = number.trim().parse().map_err(|_| {
            Error::invalid(
                format!("{text:?} does not open with a criterion's number"),
                "write N:what went wrong",
            )
        })?;
        Ok(Self { number, note: note.trim().to_owned() })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    #[serde(flatten)]
    pub file: File,
    /// The number of the criterion that it shows.
    pub criterion: Option<usize>,
}

/// A receipt as it is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Filed {
    /// Also the id of its comment.
    pub id: Id,
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub role: Option<Role>,
    #[serde(flatten)]
    pub receipt: Receipt,
    pub actor: Actor,
    pub created_at: Timestamp,
    /// Only in the reply to adding it: the task's status afterwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task_status: Option<Status>,
}

impl Filed {
    pub(super) fn of((row, receipt): (&CommentRow, &Receipt)) -> Self {
        Self {
            id: row.id,
            task: row.task,
            role: row.role,
            receipt: receipt.clone(),
            actor: row.actor.clone(),
            created_at: row.created_at,
            task_status: None,
        }
    }
}

impl AddReceipt {
    fn judgements(&self, criteria: &[Criterion]) -> Result<Vec<Judgement>> {
        let passes = self.pass.iter().map(|number| (*number, Verdict::Pass, ""));
        let mut judged: Vec<Judgement> = Vec::new();
        for (number, verdict, note) in passes
            .chain(self.fail.iter().map(|failure| (failure.number, Verdict::Fail, failure.note.as_str())))
        {
            let text = numbered(criteria, number)?.text.clone();
            match judged.iter().find(|earlier| earlier.number == number) {
                Some(_) if verdict == Verdict::Pass => {}
                Some(_) => {
                    return Err(Error::invalid(
                        format!("criterion {number} is given twice"),
                        "pass it or fail it, once",
                    ));
                }
                None if verdict == Verdict::Fail && note.is_empty() => {
                    return Err(Error::invalid(
                        format!("criterion {number} fails without a note"),
                        format!("write --fail '{number}:what went wrong'"),
                    ));
                }
                None => judged.push(Judgement {
                    number,
                    text,
                    verdict,
                    note: note.to_owned(),
                    attachments: Vec::new(),
                }),
            }
        }
        judged.sort_by_key(|one| one.number);
        Ok(judged)
    }

    fn check_pass(&self, criteria: &[Criterion]) -> Result<()> {
        if self.result == Verdict::Fail {
            return Ok(());
        }
        let missing: Vec<_> = criteria
            .iter()
            .filter(|one| !self.pass.contains(&one.number))
            .map(|one| one.number.to_string())
            .collect();
        let badge = self.role.badge();
        match self.role {
            _ if !self.fail.is_empty() => Err(Error::refused(
                "a receipt cannot pass while it fails a criterion",
                "give it the result fail",
            )),
            Role::Qa | Role::Judge if criteria.is_empty() => Err(Error::refused(
                format!("a passing {badge} receipt needs at least one criterion, and the task has none"),
                "add them with `backlog criteria add`",
            )),
            Role::Qa | Role::Judge if !missing.is_empty() => Err(Error::refused(
                format!(
                    "a passing {badge} receipt needs every criterion passed; not passed: {}",
                    missing.join(", ")
                ),
                "check each one, and name it with --pass N",
            )),
            _ => Ok(()),
        }
    }
}

impl Upload for AddReceipt {
    type Reply = Filed;

    fn run(self, writer: &mut Writer, contents: &mut dyn Read) -> Result<Filed> {
        if matches!(self.role, Role::Pm | Role::Dev) {
            return Err(Error::invalid(
                format!("there is no {} receipt", self.role.badge()),
                "use qa, judge, review, scout or worker, or write a comment",
            ));
        }
        limits::body("summary", &self.summary)?;
        let task = writer.task(self.task)?;
        let history = writer.history(&task)?;
        let criteria = history.criteria(&task, &writer.store.get(task.key)?);
        let mut judged = self.judgements(&criteria)?;
        self.check_pass(&criteria)?;

        let mut attachments = Vec::new();
        for Evidence { file, criterion } in self.files {
            let unjudged = |number| {
                Error::invalid(
                    format!("{} is tied to criterion {number}, which the receipt does not judge", file.name),
                    "pass or fail that criterion too",
                )
            };
            let list = match criterion {
                Some(number) => {
                    &mut judged
                        .iter_mut()
                        .find(|one| one.number == number)
                        .ok_or_else(|| unjudged(number))?
                        .attachments
                }
                None => &mut attachments,
            };
            list.push(
                AddAttachment { owner: AttachmentOwner::Task(self.task), file }.run(writer, contents)?.id,
            );
        }
        let max_rounds = writer.project_of(task.project)?.max_rounds(self.role);
        let failed = history.failed_rounds(self.role);
        if task.status == Status::Blocked && max_rounds.is_some_and(|most| failed >= most) {
            return Err(Error::refused(
                format!("{} has used up its {} rounds", task.key, self.role.badge()),
                "a person starts them afresh with `backlog task unblock`",
            ));
        }
        let round = max_rounds.map(|most| failed.saturating_add(1).min(most));
        let Self { role, result, summary, hint, commands, .. } = self;
        let receipt = Receipt {
            result,
            summary,
            round,
            max_rounds,
            decision: false,
            criteria: judged,
            commands,
            hint,
            attachments,
            cycle: task.cycle,
        };
        let report = Report::Receipt(receipt.clone());
        let event = format!("Added {} receipt on {}: {}", role.badge(), task.key, report.caption());
        let row = writer.add_report(&task, Some(role), report, event)?;
        if result == Verdict::Fail {
            writer.follow_failure(task.key, role)?;
        }
        Ok(Filed { task_status: Some(writer.task(task.key)?.status), ..Filed::of((&row, &receipt)) })
    }
}

impl Writer<'_> {
    fn follow_failure(&mut self, task: TaskNumber, role: Role) -> Result<()> {
        let task: TaskRow = self.task(task)?;
        let history = self.history(&task)?;
        let is_last_round = self
            .project_of(task.project)?
            .max_rounds(role)
            .is_some_and(|most| history.failed_rounds(role) >= most);
        let status = match task.status {
            Status::Todo | Status::Doing | Status::Review if is_last_round => Status::Blocked,
            Status::Review if matches!(role, Role::Qa | Role::Review) => Status::Todo,
            _ => return Ok(()),
        };
        // These moves are the rules' own, whoever wrote the receipt.
        let moved = TaskRow { cycle: task.cycle, ..self.in_status(task.clone(), status)? };
        let moved = self.by_rule(|writer| writer.save_task(&task, moved, None))?;
        if status == Status::Blocked {
            self.add_handoff(&moved, Some(role), what_kept_failing(&history, role))?;
        }
        Ok(())
    }
}

fn what_kept_failing(history: &History, role: Role) -> Handoff {
    let failed: Vec<_> = history.rounds(role).filter(|receipt| receipt.result == Verdict::Fail).collect();
    let failures =
        || failed.iter().flat_map(|receipt| &receipt.criteria).filter(|one| one.verdict == Verdict::Fail);
    let still_failing = failed
        .last()
        .into_iter()
        .flat_map(|last| &last.criteria)
        .filter(|one| one.verdict == Verdict::Fail)
        .map(|last| {
            let times = failures().filter(|one| one.text == last.text).count();
            Chore {
                text: format!(
                    "Look into \"{}\", which failed {}: {}",
                    last.text,
                    count(times, "time"),
                    last.note
                ),
                checked: false,
            }
        });
    let todo = still_failing.collect();
    let last = failed.last().map(|last| last.summary.as_str()).unwrap_or_default();
    Handoff {
        why: format!(
            "{} failed {}, which is the limit. The last said: {last}",
            role.badge(),
            count(failed.len(), "round")
        ),
        todo,
        ..Handoff::default()
    }
}

/// Oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListReceipts {
    pub task: TaskRef,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Receipts {
    pub receipts: Vec<Filed>,
}

impl Query for ListReceipts {
    type Reply = Receipts;

    fn run(self, reader: &Reader) -> Result<Receipts> {
        Ok(Receipts {
            receipts: reader.history(&reader.task(self.task)?)?.receipts().map(Filed::of).collect(),
        })
    }
}
