//! The comments tab: newest first, long ones folded, and one role at a time if asked.

use std::collections::HashSet;

use crate::{
    model::{Comment, Id, Role},
    ops::comment::DeleteComment,
    render::{Line, fit, task::Canvas},
    tui::{
        action::Action,
        context::Context,
        screen::Flow,
        widgets::{List, Row},
    },
};

#[derive(PartialEq)]
pub(super) struct Remark {
    comment: Comment,
    unfolded: bool,
}

impl Remark {
    pub fn folded(comment: Comment) -> Self {
        Self { comment, unfolded: false }
    }
}

impl Row for Remark {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        const FOLDED_LINES: usize = 6;
        // Far more than the folded lines can hold.
        const FOLDED_BYTES: usize = 4_096;
        let body = self.comment.shown_body();
        let shown = if self.unfolded { body } else { &body[..body.floor_char_boundary(FOLDED_BYTES)] };
        let mut lines = canvas.text(shown);
        if !self.unfolded && (lines.len() > FOLDED_LINES + 2 || shown.len() < body.len()) {
            let hidden = lines.len().saturating_sub(FOLDED_LINES);
            lines.truncate(FOLDED_LINES);
            lines.push(
                canvas
                    .theme
                    .muted(format!(
                        "▸ {hidden}{} more lines",
                        if shown.len() < body.len() { "+" } else { "" }
                    ))
                    .into(),
            );
        }
        [vec![fit(canvas.comment_heading(&self.comment), canvas.width)], lines, vec![Line::default()]]
            .concat()
    }

    fn is(&self, other: &Self) -> bool {
        self.comment.id == other.comment.id
    }
}

pub(super) struct Comments {
    pub list: List<Remark>,
    all: Vec<Comment>,
    role: Option<Role>,
    unfolded: HashSet<Id>,
}

impl Comments {
    pub fn new() -> Self {
        Self { list: List::new(), all: Vec::new(), role: None, unfolded: HashSet::new() }
    }

    pub fn set(&mut self, comments: Vec<Comment>, cx: &Context) {
        self.list.empty = format!("No comments yet. Press {} to write one.", cx.key(Action::Comment));
        if comments != self.all {
            self.all = comments;
            self.role.take_if(|role| self.all.iter().all(|comment| comment.role != Some(*role)));
            self.relist();
        }
    }

    fn relist(&mut self) {
        let shown = self.all.iter().rev().filter(|comment| self.role.is_none() || comment.role == self.role);
        self.list.set(shown.map(|comment| Remark {
            comment: comment.clone(),
            unfolded: self.unfolded.contains(&comment.id),
        }));
    }

    pub fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match (action, self.list.selected().map(|remark| remark.comment.id)) {
            (Action::Role, _) => {
                self.role = self
                    .all
                    .iter()
                    .filter_map(|comment| comment.role)
                    .filter(|role| Some(*role) > self.role)
                    .min();
                cx.say(self.role.map_or("Showing every comment".to_owned(), |role| {
                    format!("Showing only {} comments", role.badge())
                }));
                self.relist();
            }
            (Action::Open, Some(id)) => {
                if !self.unfolded.remove(&id) {
                    self.unfolded.insert(id);
                }
                self.relist();
            }
            (Action::Delete, Some(id)) => cx.change(DeleteComment { id }, "Deleted the comment"),
            (Action::Delete, None) => {}
            _ => return self.list.act(action, cx),
        }
        Flow::Done
    }
}
