//! A scrolling list of rows of any height. Only rows that come on screen are ever rendered.

use std::cell::OnceCell;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::{buffer::Buffer, layout::Rect};

use super::{put, split_left};
use crate::{
    render::{Line, Tone, task::Canvas, wrap},
    tui::{action::Action, context::Context, screen::Flow},
};

pub(in crate::tui) trait Row: PartialEq + Send {
    fn lines(&self, canvas: Canvas) -> Vec<Line>;

    /// Whether it stands for the same thing as `other`, even if that has changed.
    fn is(&self, other: &Self) -> bool {
        self == other
    }

    fn is_selectable(&self) -> bool {
        true
    }
}

pub(in crate::tui) struct List<R> {
    rows: Vec<(R, OnceCell<Vec<Line>>)>,
    selected: Option<usize>,
    /// The first row on screen, and how many of its lines are above the screen.
    top: (usize, usize),
    area: Rect,
    /// When the rendered lines were last thrown away, since they say things like "5m ago".
    minute: i64,
    /// What to say when there are no rows.
    pub empty: String,
}

impl<R: Row> List<R> {
    pub fn new() -> Self {
        Self {
            rows: Vec::new(),
            selected: None,
            top: (0, 0),
            area: Rect::ZERO,
            minute: 0,
            empty: String::new(),
        }
    }

    /// The selection and the scroll position stay with their rows. At the very top, they stay there.
    pub fn set(&mut self, rows: impl IntoIterator<Item = R>) {
        let follows_top = self.top == (0, 0);
        let mut old =
            std::mem::replace(&mut self.rows, rows.into_iter().map(|row| (row, OnceCell::new())).collect());
        let find = |index: usize| {
            let (row, _) = old.get(index)?;
            let in_place = self.rows.get(index).is_some_and(|(new, _)| new.is(row));
            if in_place { Some(index) } else { self.rows.iter().position(|(new, _)| new.is(row)) }
        };
        let selected = self.selected.map(|index| find(index).unwrap_or(index));
        self.top = if follows_top {
            (0, 0)
        } else {
            find(self.top.0).map_or((self.top.0, 0), |index| (index, self.top.1))
        };
        self.top.0 = self.top.0.min(self.rows.len().saturating_sub(1));
        for ((new, lines), (old, rendered)) in self.rows.iter_mut().zip(&mut old) {
            if rendered.get().is_some() && new == old {
                std::mem::swap(lines, rendered);
            }
        }
        let near = selected.unwrap_or(0).min(self.rows.len());
        self.selected = self.selectable(near..self.rows.len()).or_else(|| self.selectable((0..near).rev()));
    }

    /// Starts again from the top with other rows.
    pub fn replace(&mut self, rows: impl IntoIterator<Item = R>) {
        (self.selected, self.top) = (None, (0, 0));
        self.set(rows);
    }

    /// Adds rows that cannot be selected, and drops the first ones if there are then more than `most`.
    pub fn append(&mut self, rows: impl IntoIterator<Item = R>, most: usize) {
        self.rows.extend(rows.into_iter().map(|row| (row, OnceCell::new())));
        let dropped = self.rows.drain(..self.rows.len().saturating_sub(most)).len();
        self.top = self.top.0.checked_sub(dropped).map_or((0, 0), |row| (row, self.top.1));
    }

    /// Whether the last line is on screen.
    pub fn is_at_end(&self, cx: &Context) -> bool {
        self.onwards(cx).nth(self.height()).is_none()
    }

    pub fn selected(&self) -> Option<&R> {
        self.rows.get(self.selected?).map(|(row, _)| row)
    }

    /// If there is no such row, the selection stays.
    pub fn select_where(&mut self, wanted: impl Fn(&R) -> bool) {
        self.selected = self.rows.iter().position(|(row, _)| wanted(row)).or(self.selected);
    }

    /// Scrolls to the selected row.
    pub fn reveal(&mut self, cx: &Context) {
        self.selected.filter(|_| !self.area.is_empty()).into_iter().for_each(|index| self.select(index, cx));
    }

    /// How many of its area's lines it fills.
    pub fn used(&self, cx: &Context) -> usize {
        (0..self.rows.len()).flat_map(|row| self.lines(row, cx)).take(self.height()).count()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether the user has not moved from the first row.
    pub fn is_at_start(&self) -> bool {
        self.top == (0, 0) && self.selected == self.selectable(0..self.rows.len())
    }

    fn selectable(&self, mut among: impl Iterator<Item = usize>) -> Option<usize> {
        among.find(|index| self.rows[*index].0.is_selectable())
    }

    fn lines(&self, index: usize, cx: &Context) -> &[Line] {
        // One column goes to the selection's bar, and one to the margin at the right.
        self.rows.get(index).map_or(&[], |(row, lines)| {
            lines.get_or_init(|| row.lines(cx.canvas(self.area.width.saturating_sub(2))))
        })
    }

    /// Each line from the top of the screen on, with its row and its place in that row.
    fn onwards<'a>(&'a self, cx: &'a Context) -> impl Iterator<Item = (usize, usize, &'a Line)> {
        let of_row =
            move |row| self.lines(row, cx).iter().enumerate().map(move |(place, line)| (row, place, line));
        (self.top.0..self.rows.len()).flat_map(of_row).skip(self.top.1)
    }

    fn height(&self) -> usize {
        self.area.height.into()
    }

    pub fn arrange(&mut self, area: Rect, cx: &Context) {
        let minute = cx.now.0 / 60_000_000_000;
        if (area.width, minute) != (self.area.width, self.minute) {
            self.rows.iter_mut().for_each(|(_, lines)| drop(lines.take()));
        }
        (self.area, self.minute) = (area, minute);
        self.top.1 = self.top.1.min(self.lines(self.top.0, cx).len().saturating_sub(1));
        self.scroll_up(self.height() - self.onwards(cx).take(self.height()).count(), cx);
    }

    fn scroll_up(&mut self, mut lines: usize, cx: &Context) {
        while lines > self.top.1 && self.top.0 > 0 {
            lines -= self.top.1;
            self.top = (self.top.0 - 1, self.lines(self.top.0 - 1, cx).len());
        }
        self.top.1 = self.top.1.saturating_sub(lines);
    }

    /// Scrolling past the end is taken back by `arrange`.
    fn scroll_down(&mut self, lines: usize, cx: &Context) {
        self.top = self.onwards(cx).take(lines + 1).last().map_or(self.top, |(row, place, _)| (row, place));
    }

    fn scroll(&mut self, lines: isize, cx: &Context) {
        if lines < 0 {
            self.scroll_up(lines.unsigned_abs(), cx)
        } else {
            self.scroll_down(lines.unsigned_abs(), cx)
        }
        self.arrange(self.area, cx);
        let shown: Vec<_> = self.onwards(cx).take(self.height()).map(|(row, ..)| row).collect();
        if self.selected.is_some_and(|selected| !shown.contains(&selected)) {
            let nearest = if lines < 0 {
                self.selectable(shown.into_iter().rev())
            } else {
                self.selectable(shown.into_iter())
            };
            self.selected = nearest.or(self.selected);
        }
    }

    /// Selects a row and brings as much of it on screen as fits, from its start.
    fn select(&mut self, index: usize, cx: &Context) {
        self.selected = Some(index);
        let before = self.top;
        self.top = (index, 0);
        if before <= self.top {
            self.scroll_up(self.height().saturating_sub(self.lines(index, cx).len()), cx);
            self.top = self.top.max(before);
        }
    }

    /// To the next row, unless there is more to see on the way to it.
    fn step(&mut self, down: bool, cx: &Context) {
        let Some(selected) = self.selected else { return self.scroll(if down { 1 } else { -1 }, cx) };
        let below = self.onwards(cx).nth(self.height()).map(|(row, ..)| row);
        let (next, more_to_see) = if down {
            (self.selectable(selected + 1..self.rows.len()), below.is_some_and(|row| row <= selected))
        } else {
            (self.selectable((0..selected).rev()), self.top > (selected, 0))
        };
        match next {
            Some(next) if !more_to_see => self.select(next, cx),
            _ => self.scroll(if down { 2 } else { -2 }, cx),
        }
    }

    pub fn act(&mut self, action: Action, cx: &Context) -> Flow {
        let page = (self.area.height / 2).max(1).cast_signed().into();
        match action {
            Action::Down | Action::NextChoice => self.step(true, cx),
            Action::Up | Action::PreviousChoice => self.step(false, cx),
            Action::PageDown => self.scroll(page, cx),
            Action::PageUp => self.scroll(-page, cx),
            Action::Top => (self.top, self.selected) = ((0, 0), self.selectable(0..self.rows.len())),
            Action::Bottom => {
                (self.top, self.selected) = (
                    (self.rows.len().saturating_sub(1), usize::MAX),
                    self.selectable((0..self.rows.len()).rev()),
                )
            }
            _ => return Flow::Pass,
        }
        Flow::Done
    }

    /// Whether the pointer asks to open the selected row, by a click on it.
    pub fn point(&mut self, event: MouseEvent, cx: &Context) -> bool {
        match event.kind {
            MouseEventKind::ScrollDown => self.scroll(3, cx),
            MouseEventKind::ScrollUp => self.scroll(-3, cx),
            MouseEventKind::Down(MouseButton::Left)
                if self.area.contains((event.column, event.row).into()) =>
            {
                let clicked = self.onwards(cx).nth((event.row - self.area.y).into()).map(|(row, ..)| row);
                if let Some(row) = self.selectable(clicked.into_iter()) {
                    return self.selected.replace(row) == Some(row);
                }
            }
            _ => {}
        }
        false
    }

    pub fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        let (gutter, text) = split_left(self.area, 1);
        if self.rows.is_empty() {
            return put(
                wrap(&[cx.theme.muted(&self.empty)], usize::from(text.width).saturating_sub(1)),
                text,
                buffer,
            );
        }
        let shown: Vec<_> = self.onwards(cx).take(self.height() + 1).collect();
        let bar = |(row, place, line): &(usize, usize, &Line)| {
            let is_gap = line.spans.is_empty() && place + 1 == self.lines(*row, cx).len();
            Line::from(
                cx.theme.span(Tone::Accent, if Some(*row) == self.selected && !is_gap { "▌" } else { " " }),
            )
        };
        put(shown.iter().map(bar), gutter, buffer);
        put(shown.iter().map(|(.., line)| *line), text, buffer);
        let (_, edge) = split_left(self.area, self.area.width.saturating_sub(1));
        let arrows = [
            (self.top > (0, 0), "↑", edge.y),
            (shown.len() > self.height(), "↓", edge.bottom().saturating_sub(1)),
        ];
        for (_, arrow, y) in arrows.into_iter().filter(|(more, ..)| *more) {
            put([Line::from(cx.theme.muted(arrow))], Rect { y, ..edge }.intersection(edge), buffer);
        }
    }
}
