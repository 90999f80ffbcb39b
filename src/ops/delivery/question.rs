//! Questions for a person. A task with an open one is not ready.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Unblock;
use crate::{
    model::{
        Actor, Answer, Error, Id, Question, Report, Result, Status, TaskNumber, TaskRef, Timestamp, limits,
        text::quote,
    },
    ops::{Command, Query, Reader, Writer},
    store::{CommentRow, Json},
};

/// A question as it is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Asked {
    /// Also the id of its comment.
    pub id: Id,
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    #[serde(flatten)]
    pub question: Question,
    pub actor: Actor,
    pub created_at: Timestamp,
}

impl Asked {
    pub(in crate::ops) fn of(row: &CommentRow) -> Option<Self> {
        let Some(Json(Report::Question(question))) = &row.report else { return None };
        Some(Self {
            id: row.id,
            task: row.task,
            question: question.clone(),
            actor: row.actor.clone(),
            created_at: row.created_at,
        })
    }
}

/// Asking an open question again returns the first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AskQuestion {
    pub task: TaskRef,
    pub text: String,
    #[serde(default)]
    pub options: Vec<String>,
}

impl Command for AskQuestion {
    type Reply = Asked;

    fn run(self, writer: &mut Writer) -> Result<Asked> {
        limits::body("question", &self.text)?;
        self.options.iter().try_for_each(|option| limits::title("choice", option))?;
        let task = writer.task(self.task)?;
        let question = Question { text: self.text, options: self.options, answer: None };
        if let Some(earlier) = writer
            .history(&task)?
            .reports
            .iter()
            .filter_map(Asked::of)
            .find(|asked| asked.question == question)
        {
            return Ok(earlier);
        }
        let row = writer.add_report(
            &task,
            None,
            Report::Question(question.clone()),
            format!("Asked {} on {}", quote(&question.text), task.key),
        )?;
        Ok(Asked { id: row.id, task: task.key, question, actor: row.actor, created_at: row.created_at })
    }
}

/// For people.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AnswerQuestion {
    pub id: Id,
    /// An option's number stands for that option, unless it is an option itself.
    pub text: String,
    /// Also returns the task to To do, if it is in Blocked.
    #[serde(default)]
    pub unblock: bool,
}

impl Command for AnswerQuestion {
    type Reply = Asked;

    fn run(self, writer: &mut Writer) -> Result<Asked> {
        writer.caller.require_person("answering a question")?;
        limits::body("reply", &self.text)?;
        let row: CommentRow = writer.by_id("question", self.id)?;
        let task = writer.task(row.task)?;
        let mut asked = Asked::of(&row).ok_or_else(|| {
            Error::not_found(
                format!("{} is a comment, not a question", self.id),
                "see `backlog question list`",
            )
        })?;
        if let Some(answer) = &asked.question.answer {
            return Err(Error::conflict(
                format!("{} has already answered: {}", answer.actor, quote(&answer.text)),
                "add a comment to say more",
            ));
        }
        let options = &asked.question.options;
        let numbered = self
            .text
            .trim()
            .parse::<usize>()
            .ok()
            .filter(|_| options.iter().all(|option| option.trim().parse::<f64>().is_err()));
        let text =
            numbered.and_then(|number| options.get(number.checked_sub(1)?)).cloned().unwrap_or(self.text);
        let event = format!("Answered {} on {}", quote(&text), task.key);
        asked.question.answer =
            Some(Answer { text, actor: writer.caller.actor.clone(), created_at: writer.now });
        writer.change_report(&task, &row, Report::Question(asked.question.clone()), event)?;
        if self.unblock && task.status == Status::Blocked {
            Unblock { task: task.key.into(), note: String::new() }.run(writer)?;
        }
        Ok(asked)
    }
}

/// Oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListQuestions {
    /// One task's questions include those that are answered.
    pub task: Option<TaskRef>,
    pub include_answered: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Questions {
    pub questions: Vec<Asked>,
}

impl Query for ListQuestions {
    type Reply = Questions;

    fn run(self, reader: &Reader) -> Result<Questions> {
        let rows = match self.task {
            Some(task) => reader.history(&reader.task(task)?)?.reports,
            None => reader.store.questions(reader.scope()?, self.include_answered)?,
        };
        Ok(Questions { questions: rows.iter().filter_map(Asked::of).collect() })
    }
}
