//! A column of names beside a screen's main part.

use ratatui::{buffer::Buffer, layout::Rect, style::Style};

use super::{put, split_left};
use crate::{
    render::{Tone, plain, span, spread},
    tui::context::Context,
};

/// Each name has a note at its right, and one is chosen.
#[derive(Default)]
pub(in crate::tui) struct Sidebar {
    pub entries: Vec<(String, String)>,
    pub chosen: usize,
}

impl Sidebar {
    /// Its own area, with the rule at its right, and the rest.
    pub fn split(area: Rect) -> (Rect, Rect) {
        split_left(area, (area.width / 4).min(30))
    }

    fn first_shown(&self, area: Rect) -> usize {
        (self.chosen + 1).saturating_sub(area.height.into())
    }

    pub fn entry_at(&self, area: Rect, row: u16) -> Option<usize> {
        Some(self.first_shown(area) + usize::from(row.checked_sub(area.y)?))
            .filter(|index| *index < self.entries.len())
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, cx: &Context) {
        let width = usize::from(area.width).saturating_sub(3);
        let line = |index: usize| {
            let (name, note) = self.entries.get(index).cloned().unwrap_or_default();
            let is_chosen = index == self.chosen && index < self.entries.len();
            let name = if is_chosen { span(name, Style::new().bold()) } else { plain(name) };
            let mut line = spread(name, cx.theme.muted(note), width);
            line.spans.insert(0, cx.theme.span(Tone::Accent, if is_chosen { "▌" } else { " " }));
            line.push_span(cx.theme.muted(" │"));
            line
        };
        put((self.first_shown(area)..).map(line), area, buffer);
    }
}
