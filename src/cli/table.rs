//! Aligned columns that fit the terminal.

use ratatui::text::Span;

use crate::render::{Line, fit, plain, task::Canvas};

pub(super) type Cell = Vec<Span<'static>>;

/// Lays out rows under their headings. A column with nothing in it is left out, and where the
/// terminal is too narrow the widest columns are cut first. `empty` stands in for no rows.
pub(super) fn table<const N: usize>(
    canvas: Canvas,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
    empty: &str,
) -> Vec<Line> {
    let rows: Vec<[Line; N]> = rows.into_iter().map(|row| row.map(Line::from)).collect();
    if rows.is_empty() {
        return vec![canvas.theme.muted(empty).into()];
    }
    let mut widths: [usize; N] =
        std::array::from_fn(|column| match rows.iter().map(|row| row[column].width()).max() {
            None | Some(0) => 0,
            Some(widest) => widest.max(headings[column].len()),
        });
    // An id or a ref is useless once cut, and the last column is the one that people read.
    let floor = |column: usize| match headings[column] {
        "ID" | "REF" => usize::MAX,
        _ if column == N - 1 => 28,
        _ => 8,
    };
    let total = |widths: &[usize; N]| {
        widths.iter().filter(|width| **width > 0).map(|width| width + 2).sum::<usize>().saturating_sub(2)
    };
    for width in &mut widths {
        *width = canvas.width.min(*width);
    }
    while total(&widths) > canvas.width
        && let Some(column) = (0..N)
            .filter(|column| widths[*column] > floor(*column))
            .max_by_key(|column| widths[*column] * 28 / floor(*column))
    {
        widths[column] -= 1;
    }
    let heading_row = headings.map(|heading| Line::from(canvas.theme.muted(heading)));
    [heading_row].into_iter().chain(rows).map(|row| fit(align(row, &widths), canvas.width)).collect()
}

fn align<const N: usize>(row: [Line; N], widths: &[usize; N]) -> Line {
    let (mut line, mut padding) = (Line::default(), 0);
    for (cell, width) in row.into_iter().zip(*widths).filter(|(_, width)| *width > 0) {
        let cell = fit(cell, width);
        let used = cell.width();
        if used > 0 {
            line.push_span(plain(" ".repeat(std::mem::take(&mut padding))));
            line.spans.extend(cell.spans);
        }
        padding += width.saturating_sub(used) + 2;
    }
    line
}

pub(super) fn cell(text: impl ToString) -> Cell {
    vec![plain(text.to_string())]
}

/// Blocks of lines with an empty line between each two. `empty` stands in for no blocks.
pub(super) fn blocks(canvas: Canvas, blocks: impl IntoIterator<Item = Vec<Line>>, empty: &str) -> Vec<Line> {
    let lines: Vec<_> =
        blocks.into_iter().flat_map(|block| [Line::default()].into_iter().chain(block)).skip(1).collect();
    if lines.is_empty() { vec![canvas.theme.muted(empty).into()] } else { lines }
}

/// A heading with an id after it, then a text.
pub(super) fn entry(canvas: Canvas, mut heading: Line, id: impl std::fmt::Display, text: &str) -> Vec<Line> {
    heading.push_span(canvas.theme.muted(format!("  {id}")));
    [heading].into_iter().chain(canvas.text(text)).collect()
}
