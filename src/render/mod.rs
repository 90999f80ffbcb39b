//! Styled, wrapped lines for a terminal, shared by the command line and the board.
//! Users' text passes through [`span`], so no control code in it reaches the screen.

mod delivery;
pub mod diff;
mod highlight;
pub mod markdown;
pub mod patch;
pub mod task;
mod theme;
mod work;
mod wrap;

use ratatui::{style::Style, text::Span};

pub use theme::{Theme, Tone};
pub use wrap::{fit, hanging, spread, wrap};

use crate::model::search::SearchQuery;

pub type Line = ratatui::text::Line<'static>;

/// Text for one row, whoever wrote it.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(crate::model::text::line(text.as_ref()).into_owned(), style)
}

pub fn plain(text: impl AsRef<str>) -> Span<'static> {
    span(text, Style::new())
}

/// The text, with the places where a search matches it picked out.
pub fn marked(text: &str, query: &SearchQuery, style: Style) -> Vec<Span<'static>> {
    let (mut spans, mut from) = (Vec::new(), 0);
    for hit in query.matches(text) {
        if hit.start >= from {
            spans.extend([
                span(&text[from..hit.start], style),
                span(&text[hit.clone()], style.bold().underlined()),
            ]);
            from = hit.end;
        }
    }
    spans.push(span(&text[from..], style));
    spans
}

/// The width of a pipe: nothing is wrapped or cut.
pub const UNLIMITED: usize = usize::MAX / 4;
