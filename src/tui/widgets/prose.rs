//! Rows that are only there to be read.

use super::Row;
use crate::render::{Line, diff, markdown, plain, task::Canvas, wrap};

#[derive(PartialEq)]
pub(in crate::tui) enum Prose {
    /// A piece of a Markdown text.
    Markdown(String),
    Plain(String),
    Diff(String, String),
    /// Wrapped to fit.
    Line(Line),
}

impl Prose {
    pub fn markdown(text: &str) -> impl Iterator<Item = Self> + use<> {
        markdown::pieces(text).into_iter().map(Self::Markdown)
    }

    pub fn gap() -> Self {
        Self::Line(Line::default())
    }
}

impl Row for Prose {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        match self {
            // A piece that was cut at a paragraph keeps the gap after it.
            Self::Markdown(text) => canvas
                .text(text)
                .into_iter()
                .chain((text.len() > 1024 && text.ends_with("\n\n")).then(Line::default))
                .collect(),
            Self::Plain(line) => wrap(&[plain(line.replace('\t', "    "))], canvas.width),
            Self::Diff(old, new) => diff::render(old, new, canvas.width, canvas.theme),
            Self::Line(line) => wrap(&line.spans, canvas.width),
        }
    }

    fn is_selectable(&self) -> bool {
        false
    }
}
