//! What a task's branches change: a tab of the task, and a screen of the walk.

use std::time::Duration;

use crate::{
    agents::repo::{Patch, patch},
    model::{Branch, Result, Timestamp, text},
    render::{
        Line, Tone,
        patch::{self, Piece},
        plain,
        task::Canvas,
        wrap,
    },
    tui::{
        App, Effect,
        context::Context,
        widgets::{List, Row},
    },
};

#[derive(PartialEq)]
pub(in crate::tui) enum Part {
    /// The branch and its base, and the files, added lines and removed lines in all.
    Head(String, [usize; 3]),
    Warning(String),
    Piece(Piece),
}

impl Row for Part {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        match self {
            Self::Head(branch, [files, added, removed]) => {
                let size = [plain(text::count(*files, "file"))].into_iter().chain(patch::counts(
                    *added,
                    *removed,
                    canvas.theme,
                ));
                let size = if *files > 0 {
                    size.collect()
                } else {
                    vec![plain("It has nothing that the base lacks.")]
                };
                [wrap(&[canvas.theme.muted(branch)], canvas.width), wrap(&size, canvas.width)].concat()
            }
            Self::Warning(words) => wrap(&[canvas.theme.span(Tone::Warning, words)], canvas.width),
            Self::Piece(piece) => piece.render(canvas.width, canvas.theme),
        }
    }

    fn is_selectable(&self) -> bool {
        false
    }
}

fn parts(patch: Result<Patch>) -> Vec<Part> {
    let Patch { branch, base, text, is_cut, uncommitted } = match patch {
        Ok(patch) => patch,
        Err(error) => return vec![Part::Warning(format!("{error}; {}", error.hint))],
    };
    let pieces = patch::pieces(&text);
    let size = pieces.iter().fold([0; 3], |[files, all_added, all_removed], piece| match piece {
        Piece::File { added, removed, .. } => [files + 1, all_added + added, all_removed + removed],
        Piece::Lines { .. } => [files, all_added, all_removed],
    });
    let warnings = [
        (!uncommitted.is_empty()).then(|| format!("Its worktree has {uncommitted}")),
        is_cut.then(|| format!("Only the start is shown. `git diff {base}...{branch}` has the rest.")),
    ];
    [Part::Head(format!("{branch} against {base}"), size)]
        .into_iter()
        .chain(warnings.into_iter().flatten().map(Part::Warning))
        .chain(pieces.into_iter().map(Part::Piece))
        .collect()
}

/// Asks git, off the drawing thread.
pub(in crate::tui) fn load(
    branches: Vec<Branch>,
    cx: &mut Context,
    then: impl FnOnce(&mut App, Vec<Part>) + Send + 'static,
) {
    let home = cx.home.clone();
    cx.effects.push(Effect::Compute(Box::new(move || {
        let parts = branches.iter().flat_map(|branch| parts(patch(&home, branch))).collect();
        Box::new(|app| then(app, parts))
    })));
}

pub(super) struct Diff {
    pub list: List<Part>,
    pub branches: Vec<Branch>,
    /// Something has happened on the board since git was asked.
    pub is_stale: bool,
    asked_at: Option<Timestamp>,
}

impl Diff {
    pub fn new() -> Self {
        let mut list = List::new();
        list.empty = "Asking git…".to_owned();
        Self { list, branches: Vec::new(), is_stale: false, asked_at: None }
    }

    /// Whether to ask git now. While an agent runs, the board changes far more often than that is worth.
    pub fn is_due(&mut self, now: Timestamp) -> bool {
        let is_due = self.is_stale && self.asked_at.is_none_or(|at| at.plus(Duration::from_secs(2)) <= now);
        if is_due {
            (self.is_stale, self.asked_at) = (false, Some(now));
        }
        is_due
    }
}
