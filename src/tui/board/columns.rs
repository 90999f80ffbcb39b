//! Where the columns and their cards go.

use ratatui::layout::Rect;

use super::{Board, card};
use crate::{
    model::Status,
    render::Line,
    tui::{
        context::Context,
        widgets::{rows, split_top},
    },
};

/// A column's title and the rule under it.
pub(super) const HEADING_ROWS: u16 = 2;
/// The least width at which a card reads well.
pub(super) const COMFORTABLE: u16 = 24;
const NARROW: u16 = 13;
/// Room for a title and a count.
const FOLDED: u16 = 11;

/// A card as it stands on screen.
pub(super) struct Placed {
    pub index: usize,
    pub area: Rect,
    pub lines: Vec<Line>,
}

impl Board {
    /// Each column's area, which is empty if it is scrolled out of sight. With little room the
    /// selected column keeps a good width, and empty ones give theirs up.
    pub(super) fn column_areas(&self) -> [Rect; 5] {
        let (width, selected) = (self.area.width, self.column.index());
        let mut widths = [0; 5];
        let has_all = width >= COMFORTABLE + 4 * NARROW;
        if width >= 5 * COMFORTABLE || (has_all && self.is_empty()) {
            widths = [width / 5; 5];
        } else if has_all {
            let folds = |index: usize| index != selected && self.stretch(Status::ALL[index]).total == 0;
            let open = rows((0..5).filter(|index| !folds(*index)).count());
            let room = width - (5 - open) * FOLDED;
            let others = (room - (room / open).max(COMFORTABLE)) / (open - 1).max(1);
            widths = std::array::from_fn(|index| if folds(index) { FOLDED } else { others });
            widths[selected] = room - others * (open - 1);
        } else {
            let shown = usize::from((width / (COMFORTABLE - 4)).max(1));
            let first = selected.saturating_sub(shown / 2).min(5 - shown);
            widths[first..first + shown].fill(width / rows(shown));
        }
        let mut x = self.area.x;
        widths.map(|width| {
            x += width;
            Rect { x: x - width, width, ..self.area }
        })
    }

    fn card_lines(&self, status: Status, index: usize, column: Rect, cx: &Context) -> Option<Vec<Line>> {
        let card = self.card_at(status, index)?;
        let look = card::Look {
            compact: self.compact,
            selected: self.selected == Some(card.number),
            marked: self.marked.contains_key(&card.number),
            changed: self.glow.get(&card.number).is_some_and(|until| *until > cx.now),
            names_project: self.project().is_none(),
        };
        Some(card::lines(card, look, cx.canvas(column.width)))
    }

    fn gap(&self) -> u16 {
        (!self.compact).into()
    }

    /// The cards that a column shows. The last may be cut short.
    pub(super) fn placed(&self, status: Status, column: Rect, cx: &Context) -> Vec<Placed> {
        let (_, mut room) = split_top(column, HEADING_ROWS);
        let mut placed = Vec::new();
        for index in self.cursors[status.index()].top.. {
            let Some(lines) = self.card_lines(status, index, column, cx).filter(|_| !room.is_empty()) else {
                break;
            };
            let (area, rest) = split_top(room, rows(lines.len()));
            room = split_top(rest, self.gap()).1;
            placed.push(Placed { index, area, lines });
        }
        placed
    }

    /// The highest card from which the screen still reaches the end of the card at `index`.
    fn top_for(&self, status: Status, index: usize, column: Rect, cx: &Context) -> usize {
        // The bottom row may go to the count of the cards below.
        let mut room = usize::from(column.height.saturating_sub(HEADING_ROWS + 1) + self.gap());
        let fits = |index: &usize| {
            let height = self
                .card_lines(status, *index, column, cx)
                .map_or(if self.compact { 1 } else { 3 }, |lines| lines.len());
            room.checked_sub(height + usize::from(self.gap())).map(|left| room = left).is_some()
        };
        (0..=index).rev().take_while(fits).last().unwrap_or(index)
    }

    /// Scrolls so that the selected card is in sight, and no column ends in needless space.
    pub(in crate::tui) fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        for (status, column) in Status::ALL.into_iter().zip(self.column_areas()) {
            let (mut cursor, total) = (self.cursors[status.index()], self.stretch(status).total);
            if cursor.top > 0 && cursor.top + self.capacity() >= total {
                cursor.top = cursor.top.min(self.top_for(status, total.saturating_sub(1), column, cx));
            }
            if status == self.column {
                cursor.top = cursor.top.clamp(self.top_for(status, cursor.index, column, cx), cursor.index);
            }
            self.cursors[status.index()] = cursor;
        }
    }
}
