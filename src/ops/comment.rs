//! Comments on a task. They are only ever added or deleted, never edited.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Outcome, Query, Reader, Writer, core::Subject};
use crate::{
    model::{
        Comment, Entity, EventAction, Id, Result, Role, TaskRef, import::CommentRecord, limits,
        search::Searched,
    },
    store::{CommentRow, Key, Record, TaskRow},
};

impl Reader<'_> {
    pub(super) fn comments(&self, task: &TaskRow) -> Result<Vec<Comment>> {
        Ok(self
            .store
            .comments_of(task.key)?
            .into_iter()
            .map(|row| Self::present_comment(task, row))
            .collect())
    }
}

impl Writer<'_> {
    pub(super) fn add_comment(&mut self, task: &TaskRow, comment: CommentRecord) -> Result<CommentRow> {
        limits::body("comment", &comment.body)?;
        let row = CommentRow {
            key: Key::NEW,
            id: self.new_id(),
            live: true,
            task: task.key,
            role: comment.role.or_else(|| Role::opening(&comment.body).map(|(role, _)| role)),
            actor: comment.author.unwrap_or_else(|| self.caller.actor.clone()),
            created_at: comment.created_at.unwrap_or(self.now),
            body: comment.body,
            is_open_question: false,
            report: None,
        };
        let row = self.create_under(Some(task.key), row)?;
        self.note_new_text(task, Searched::Comment, row.row_number());
        self.comment_changed(&row)?;
        Ok(row)
    }

    /// What follows for its task when a comment is written, changed or deleted.
    pub(super) fn comment_changed(&mut self, comment: &CommentRow) -> Result<()> {
        if comment.report.is_some() {
            self.unsettle(comment.task);
        }
        self.note_activity(comment.task)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddComment {
    pub task: TaskRef,
    pub body: String,
    /// Without one, a body that opens with `**PM**`, `**Dev**` or `**QA**` gets that role.
    pub role: Option<Role>,
}

impl Command for AddComment {
    type Reply = Comment;

    fn run(self, writer: &mut Writer) -> Result<Comment> {
        let task = writer.task(self.task)?;
        let row = writer.add_comment(
            &task,
            CommentRecord { body: self.body, role: self.role, ..CommentRecord::default() },
        )?;
        writer.announce(
            Subject::on_task(&task, Entity::Comment, row.id),
            EventAction::Created,
            format!("Added comment on {}", task.key),
        )?;
        Ok(Reader::present_comment(&task, row))
    }
}

/// Oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListComments {
    pub task: TaskRef,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comments {
    pub comments: Vec<Comment>,
}

impl Query for ListComments {
    type Reply = Comments;

    fn run(self, reader: &Reader) -> Result<Comments> {
        Ok(Comments { comments: reader.comments(&reader.task(self.task)?)? })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeleteComment {
    pub id: Id,
}

impl Command for DeleteComment {
    type Reply = Outcome;

    fn run(self, writer: &mut Writer) -> Result<Outcome> {
        let comment: CommentRow = writer.by_id("comment", self.id)?;
        let task = writer.task(comment.task)?;
        // An agent may withdraw its own open question. Every other report is part of the record.
        let is_own_question = comment.is_open_question && comment.actor == writer.caller.actor;
        if comment.report.is_some() && !is_own_question {
            writer.caller.require_person("deleting a receipt, a submission, a handoff or a question")?;
        }
        writer.save(&comment, &CommentRow { live: false, ..comment.clone() })?;
        writer.comment_changed(&comment)?;
        writer.announce(
            Subject::on_task(&task, Entity::Comment, self.id),
            EventAction::Deleted,
            format!("Deleted comment {}", self.id),
        )?;
        Ok(Outcome::deleted(Entity::Comment, self.id))
    }
}
