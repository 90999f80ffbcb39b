//! Fitting styled text to a width, by the cells that it takes on screen.

use ratatui::{style::Style, text::Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Line;

/// The smallest pieces of a line: what a reader sees as one character, with its width and style.
fn cells<'a>(spans: &'a [Span<'static>]) -> Vec<(&'a str, usize, Style)> {
    let mut cells = Vec::new();
    for span in spans {
        let text: &str = &span.content;
        if text.is_ascii() {
            cells.extend((0..text.len()).map(|at| (&text[at..=at], 1, span.style)));
        } else {
            cells.extend(text.graphemes(true).map(|cell| (cell, cell.width(), span.style)));
        }
    }
    cells
}

fn join(mut spans: Vec<Span<'static>>, cells: &[(&str, usize, Style)]) -> Line {
    for run in cells.chunk_by(|a, b| a.2 == b.2) {
        spans.push(Span::styled(run.iter().map(|cell| cell.0).collect::<String>(), run[0].2));
    }
    spans.into()
}

/// Breaks at spaces, and inside a word that is wider than the line. Gives at least one line.
pub fn wrap(spans: &[Span<'static>], width: usize) -> Vec<Line> {
    hanging(&[], &[], spans, width)
}

/// Wraps with `first` before the first line and `rest` before the others. Both count towards `width`.
pub fn hanging(
    first: &[Span<'static>],
    rest: &[Span<'static>],
    spans: &[Span<'static>],
    width: usize,
) -> Vec<Line> {
    let cells = cells(spans);
    let mut left = cells.as_slice();
    let mut lines = Vec::new();
    loop {
        let prefix = if lines.is_empty() { first } else { rest };
        let room = width.saturating_sub(prefix.iter().map(Span::width).sum());
        let mut used = 0;
        let overflow = left.iter().position(|cell| {
            used += cell.1;
            used > room
        });
        let Some(overflow) = overflow else {
            lines.push(join(prefix.to_vec(), left));
            return lines;
        };
        let indent = left.iter().take_while(|cell| cell.0 == " ").count();
        // Scripts without spaces may break after any wide character.
        let may_break = |at: &usize| left[*at].0 == " " || left[*at - 1].1 > 1;
        let end = (indent + 1..=overflow).rev().find(may_break).unwrap_or(overflow.max(1));
        let (line, after) = left.split_at(end);
        let trailing = line.iter().rev().take_while(|cell| cell.0 == " ").count();
        lines.push(join(prefix.to_vec(), &line[..end - trailing]));
        left = &after[after.iter().take_while(|cell| cell.0 == " ").count()..];
        if left.is_empty() {
            return lines;
        }
    }
}

/// Cuts the line to `width`, with an ellipsis where it was cut.
pub fn fit(line: impl Into<Line>, width: usize) -> Line {
    let line = line.into();
    if line.width() <= width {
        return line;
    }
    let mut cells = cells(&line.spans);
    let mut used = 1;
    let end = cells.iter().position(|cell| {
        used += cell.1;
        used > width
    });
    if let Some(end) = end {
        cells[end].0 = "…";
        cells.truncate(if width == 0 { 0 } else { end + 1 });
    }
    join(Vec::new(), &cells).style(line.style)
}

/// One line with `right` at its right edge. `left` gives way if both do not fit.
pub fn spread(left: impl Into<Line>, right: impl Into<Line>, width: usize) -> Line {
    let right = fit(right, width);
    let gap = usize::from(right.width() > 0);
    let mut line = fit(left, width.saturating_sub(right.width() + gap));
    line.push_span(" ".repeat(width.saturating_sub(line.width() + right.width())));
    line.spans.extend(right.spans);
    line
}
