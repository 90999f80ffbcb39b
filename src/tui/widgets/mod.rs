//! The parts that screens are made of.

mod chart;
mod completion;
mod field;
mod form;
mod links;
mod list;
mod picker;
mod prose;
mod sidebar;
mod versions;

use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect},
    style::Style,
    widgets::{Block, BorderType, Widget},
};

pub(super) use chart::Chart;
pub(super) use completion::Completion;
pub(super) use field::Field;
pub(super) use form::{Form, Values};
pub(super) use links::{Linked, Links};
pub(super) use list::{List, Row};
pub(super) use picker::{Choice, Picker};
pub(super) use prose::Prose;
pub(super) use sidebar::Sidebar;
pub(super) use versions::{Owner, Versions};

use super::context::Context;
use crate::render::{Line, Tone, fit, span};

/// Draws lines from the top of `area`, as many as fit.
pub(super) fn put(
    lines: impl IntoIterator<Item = impl std::borrow::Borrow<Line>>,
    area: Rect,
    buffer: &mut Buffer,
) {
    for (line, row) in lines.into_iter().zip(area.intersection(buffer.area).rows()) {
        line.borrow().render(row, buffer);
    }
}

/// The first `rows` rows of `area`, and the rest.
pub(super) fn split_top(area: Rect, rows: u16) -> (Rect, Rect) {
    let rows = rows.min(area.height);
    (Rect { height: rows, ..area }, Rect { y: area.y + rows, height: area.height - rows, ..area })
}

/// The first `columns` columns of `area`, and the rest.
pub(super) fn split_left(area: Rect, columns: u16) -> (Rect, Rect) {
    let columns = columns.min(area.width);
    (Rect { width: columns, ..area }, Rect { x: area.x + columns, width: area.width - columns, ..area })
}

pub(super) fn rows(count: usize) -> u16 {
    u16::try_from(count).unwrap_or(u16::MAX)
}

/// The room within a frame.
pub(super) fn inside(area: Rect) -> Rect {
    area.inner(Margin::new(1, 1))
}

pub(super) fn frame(title: &str, area: Rect, buffer: &mut Buffer, cx: &Context) {
    let title =
        fit(span(format!(" {title} "), Style::reset().bold()), usize::from(area.width).saturating_sub(4));
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(cx.theme.style(Tone::Accent))
        .title(title)
        .render(area, buffer);
}
