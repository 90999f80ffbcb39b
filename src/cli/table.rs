//! Aligned columns that fit the terminal.

use ratatui::text::Span;

use crate::{
    ops::task::Page,
    render::{Line, fit, plain, task::Canvas},
};

pub(super) type Cell = Vec<Span<'static>>;

/// Lays out rows under their headings. A column with nothing in it is left out, and where the
/// terminal is too narrow the widest columns are cut first. `empty` stands in for no rows.
pub(super) fn table<const N: usize>(
    canvas: Canvas,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [Cell; N]>,
    empty: &str,
) -> Vec<Line> {
    grid(canvas, &headings, rows.into_iter().map(Vec::from).collect(), empty)
}

/// A table whose columns are not known until it runs.
pub(super) fn grid(canvas: Canvas, headings: &[&str], rows: Vec<Vec<Cell>>, empty: &str) -> Vec<Line> {
    if rows.is_empty() {
        return vec![canvas.theme.muted(empty).into()];
    }
    let needed = |(column, heading): (usize, &&str)| match rows
        .iter()
        .filter_map(|row| row.get(column))
        .map(|cell| cell.iter().map(Span::width).sum())
        .max()
    {
        None | Some(0) => 0,
        Some(widest) => heading.len().max(widest).min(canvas.width),
    };
    let mut widths: Vec<usize> = headings.iter().enumerate().map(needed).collect();
    // An id or a ref is useless once cut, and the last column is the one that people read.
    let floor = |column: usize| match headings[column] {
        "ID" | "REF" => usize::MAX,
        _ if column + 1 == headings.len() => 28,
        _ => 8,
    };
    let total = |widths: &[usize]| {
        widths.iter().filter(|width| **width > 0).map(|width| width + 2).sum::<usize>().saturating_sub(2)
    };
    while total(&widths) > canvas.width
        && let Some(column) = (0..widths.len())
            .filter(|column| widths[*column] > floor(*column))
            .max_by_key(|column| widths[*column] * 28 / floor(*column))
    {
        widths[column] -= 1;
    }
    let heading_row = headings.iter().map(|heading| vec![canvas.theme.muted(heading)]).collect();
    [heading_row].into_iter().chain(rows).map(|row| fit(align(row, &widths), canvas.width)).collect()
}

fn align(row: Vec<Cell>, widths: &[usize]) -> Line {
    let (mut line, mut padding) = (Line::default(), 0);
    for (cell, width) in row.into_iter().zip(widths).filter(|(_, width)| **width > 0) {
        let cell = fit(cell, *width);
        let used = cell.width();
        if used > 0 {
            line.push_span(plain(" ".repeat(std::mem::take(&mut padding))));
            line.spans.extend(cell.spans);
        }
        padding += width.saturating_sub(used) + 2;
    }
    line
}

/// Says that a list is cut, and how to see the rest.
pub(super) fn page_note(page: &Page, offset: usize, canvas: Canvas) -> Option<Line> {
    let (count, total, end) = (page.count, page.total, offset.saturating_add(page.count));
    let next = if end < total { format!("--offset {end} for more, or ") } else { String::new() };
    (count < total)
        .then(|| canvas.theme.muted(format!("{count} of {total}; pass {next}--limit 0 for all")).into())
}

/// The same, for a list that has no offset.
pub(super) fn cut_note(Page { count, total }: &Page, canvas: Canvas) -> Option<Line> {
    (count < total).then(|| canvas.theme.muted(format!("{count} of {total}; pass --limit 0 for all")).into())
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
