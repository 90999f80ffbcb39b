//! Drawing the columns.

use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect},
};

use super::{
    Board,
    columns::{COMFORTABLE, HEADING_ROWS},
};
use crate::{
    model::Status,
    render::{Line, Tone, fit, plain, span, spread, wrap},
    tui::{
        action::Action,
        chrome::clear,
        context::Context,
        widgets::{put, split_top},
    },
};

impl Board {
    pub(in crate::tui) fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        let (areas, is_empty) = (self.column_areas(), self.is_empty());
        for (status, area) in Status::ALL.into_iter().zip(areas).filter(|(_, area)| !area.is_empty()) {
            let is_hidden =
                |steps| status.step(steps).is_some_and(|next: Status| areas[next.index()].is_empty());
            put(self.heading(status, area, (is_hidden(-1), is_hidden(1)), cx), area, buffer);
            self.draw_cards(status, area, buffer, cx);
            if !is_empty
                && area.x > self.area.x
                && areas.iter().any(|area| (1..COMFORTABLE).contains(&area.width))
            {
                // Narrow columns would run into each other.
                let gutter = split_top(Rect { width: 1, ..area }, HEADING_ROWS).1;
                for at in gutter.intersection(buffer.area).positions() {
                    if buffer[at].symbol() == " " {
                        buffer[at].set_symbol("│").set_style(cx.theme.style(Tone::Muted));
                    }
                }
            }
        }
        if self.view.is_some() && is_empty {
            let message = if self.filter.0.is_empty() {
                format!(
                    "No tasks yet. Press {} to add one.\n\nAgents add theirs with: backlog task add \"…\" --as ai:NAME\nTo look around first, quit and run: backlog demo",
                    cx.key(Action::New)
                )
            } else {
                format!("No task matches the filter. {} clears it.", cx.key(Action::Back))
            };
            let room = split_top(self.area, self.area.height / 3).1.inner(Margin::new(2, 0));
            put(
                message.lines().flat_map(|line| wrap(&[plain(line)], room.width.into())).map(Line::centered),
                room,
                buffer,
            );
        }
    }

    /// `hidden` says whether there are columns out of sight to the left and to the right.
    fn heading(&self, status: Status, area: Rect, hidden: (bool, bool), cx: &Context) -> [Line; 2] {
        let (theme, stretch, width) =
            (&cx.theme, self.stretch(status), usize::from(area.width).saturating_sub(1));
        let style = theme.status_style(status);
        let limit =
            self.project().and_then(|project| project.limits.get(&status)).map(|limit| *limit as usize);
        let count = match limit {
            _ if !self.filter.0.is_empty() => theme.muted(stretch.total.to_string()),
            Some(limit) if stretch.unfiltered > limit => {
                span(format!("{}/{limit}!", stretch.unfiltered), theme.style(Tone::Bad).bold())
            }
            Some(limit) => theme.muted(format!("{}/{limit}", stretch.unfiltered)),
            None => theme.muted(stretch.total.to_string()),
        };
        let is_target =
            self.drag.as_ref().is_some_and(|(card, over)| *over == status && card.status != status);
        let name = span(status.title(), if is_target { style.bold().reversed() } else { style.bold() });
        let name = fit(name, width.saturating_sub(count.width() + 1)).spans;
        let title =
            [vec![theme.muted(if hidden.0 { "‹" } else { " " })], name, vec![plain(" "), count]].concat();
        let above = Some(self.cursors[status.index()].top)
            .filter(|top| *top > 0)
            .map(|top| format!("↑{top}"))
            .unwrap_or_default();
        let rule =
            |mark: &str| mark.repeat(width.saturating_sub(above.chars().count() + usize::from(width >= 17)));
        let rule = if status == self.column { span(rule("━"), style) } else { theme.muted(rule("─")) };
        [
            spread(title, theme.muted(if hidden.1 { "›" } else { "" }), area.width.into()),
            vec![plain(" "), rule, theme.muted(above)].into(),
        ]
    }

    fn draw_cards(&self, status: Status, area: Rect, buffer: &mut Buffer, cx: &Context) {
        let placed = self.placed(status, area, cx);
        let total = self.stretch(status).total;
        let is_whole = |card: &&super::columns::Placed| {
            let is_last = card.index + 1 == total;
            usize::from(card.area.height) == card.lines.len()
                && (is_last || card.area.bottom() < area.bottom())
        };
        let below = total
            - placed
                .iter()
                .rfind(is_whole)
                .map_or(self.cursors[status.index()].top.min(total), |last| last.index + 1);
        placed.iter().for_each(|card| put(&card.lines, card.area, buffer));
        if below > 0 && area.height > HEADING_ROWS + 2 {
            let last_row = Rect { y: area.bottom() - 1, height: 1, ..area };
            clear(last_row, buffer);
            put([Line::from(cx.theme.muted(format!(" ↓{below} more")))], last_row, buffer);
        }
    }
}
