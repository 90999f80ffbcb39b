//! Choosing one of a list by typing part of it.

use std::sync::Arc;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use fuzzy_matcher::{FuzzyMatcher, skim::SkimMatcherV2};
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use super::{Field, List, Row, frame, inside, put, rows, split_left, split_top};
use crate::{
    model::{Card, TaskNumber},
    ops::{board::FindCards, task::Selection},
    render::{Line, Tone, plain, spread, task::Canvas},
    tui::{
        App,
        action::{Action, Scope},
        context::Context,
        screen::{Flow, Placement, Screen, Typed},
    },
};

#[derive(Clone, PartialEq)]
pub(in crate::tui) struct Choice {
    /// What the picker's owner is given.
    pub value: String,
    pub label: String,
    pub note: String,
    pub checked: bool,
}

impl Choice {
    pub fn new(value: impl ToString, label: impl ToString) -> Self {
        Self { value: value.to_string(), label: label.to_string(), note: String::new(), checked: false }
    }

    pub fn plain(value: impl ToString) -> Self {
        Self::new(value.to_string(), value)
    }

    pub fn note(self, note: impl ToString) -> Self {
        Self { note: note.to_string(), ..self }
    }

    pub fn checked(self, checked: bool) -> Self {
        Self { checked, ..self }
    }
}

impl Row for Choice {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        let tick = canvas.theme.span(Tone::Good, if self.checked { "✓ " } else { "  " });
        vec![spread(vec![tick, plain(&self.label)], canvas.theme.muted(&self.note), canvas.width)]
    }
}

enum Source {
    /// With the note for a value that is typed but not listed, if such a value is allowed.
    Listed(Option<&'static str>),
    /// The board's tasks, found as the user types, after the listed choices.
    Tasks {
        checked: Vec<TaskNumber>,
        hidden: Vec<TaskNumber>,
        asked: Option<String>,
        answered: Option<String>,
    },
}

type OnPick = Arc<dyn Fn(&mut App, &str) + Send + Sync>;

pub(in crate::tui) struct Picker {
    title: String,
    query: Field,
    choices: Vec<Choice>,
    source: Source,
    list: List<Choice>,
    on_pick: OnPick,
    area: Rect,
}

impl Picker {
    pub fn new(
        title: impl Into<String>,
        choices: impl IntoIterator<Item = Choice>,
        on_pick: impl Fn(&mut App, &str) + Send + Sync + 'static,
    ) -> Self {
        let (query, choices) =
            (Field::line("", "", "").placeholder("type to narrow the list"), choices.into_iter().collect());
        let mut picker = Self {
            title: title.into(),
            query,
            choices,
            source: Source::Listed(None),
            list: List::new(),
            on_pick: Arc::new(on_pick),
            area: Rect::ZERO,
        };
        picker.list.empty = "Nothing matches.".to_owned();
        picker.narrow();
        picker
    }

    /// Starts on the present value, so that a bare Enter changes nothing.
    pub fn on_checked(mut self) -> Self {
        self.list.select_where(|choice| choice.checked);
        self
    }

    /// Also offers whatever is typed, with `note` beside it.
    pub fn or_new(mut self, note: &'static str) -> Self {
        self.list.empty = "Type a name.".to_owned();
        Self {
            source: Source::Listed(Some(note)),
            query: self.query.placeholder("type to narrow the list, or to give your own"),
            ..self
        }
    }

    /// Also offers tasks, whose values are their refs.
    pub fn with_tasks(self, checked: Vec<TaskNumber>, hidden: Vec<TaskNumber>) -> Self {
        let source = Source::Tasks { checked, hidden, asked: None, answered: None };
        Self { source, query: self.query.placeholder("a number, or words of the title"), ..self }
    }

    fn narrow(&mut self) {
        let (query, matcher) = (self.query.value(), SkimMatcherV2::default().ignore_case());
        let query = query.trim();
        let score = |choice: &Choice| match () {
            () if choice.value.eq_ignore_ascii_case(query) && !query.is_empty() => Some(i64::MAX),
            () => query
                .split(' ')
                .map(|word| {
                    matcher
                        .fuzzy_match(&choice.label, word)
                        .or_else(|| matcher.fuzzy_match(&choice.value, word))
                })
                .sum(),
        };
        let mut scored: Vec<_> =
            self.choices.iter().filter_map(|choice| Some((score(choice)?, choice.clone()))).collect();
        scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let mut shown: Vec<_> = scored.into_iter().map(|(_, choice)| choice).collect();
        if let Source::Listed(Some(note)) = self.source
            && !query.is_empty()
            && self.choices.iter().all(|choice| choice.value != query)
        {
            // Behind the choices in which a word starts with what was typed, but ahead of looser matches.
            let (close, loose): (Vec<_>, _) = shown.into_iter().partition(|choice| {
                format!(" {}", choice.label.to_lowercase()).contains(&format!(" {}", query.to_lowercase()))
            });
            shown = [close, vec![Choice::plain(query).note(note)], loose].concat();
        }
        self.list.replace(shown);
    }

    /// Asks for the tasks that match, unless a question is already out.
    fn ask(&mut self, cx: &mut Context) {
        let text = self.query.value();
        let Source::Tasks { asked: asked @ None, answered, .. } = &mut self.source else { return };
        if answered.as_ref() == Some(&text) {
            return;
        }
        *asked = Some(text.clone());
        let mut selection = Selection::default();
        if cx.terms().narrow(&mut selection, &text).is_err() {
            selection = Selection { search: Some(text), ..Selection::default() };
        }
        cx.read_with(
            |handle, caller| handle.read(caller, FindCards { selection, limit: 50 }),
            |app, cards| {
                app.with(|picker: &mut Self, cx| picker.receive(cards.as_deref().unwrap_or_default(), cx))
            },
        );
    }

    fn receive(&mut self, cards: &[Card], cx: &mut Context) {
        let Source::Tasks { checked, hidden, asked, answered } = &mut self.source else { return };
        *answered = asked.take();
        let is_unfiltered = answered.as_ref().is_some_and(String::is_empty);
        let listed = self.choices.iter().filter(|_| is_unfiltered);
        let is_listed = |card: &Card| listed.clone().any(|choice| choice.value == card.number.to_string());
        let choice = |card: &Card| {
            Choice::new(card.number, format!("{}  {}", card.number, card.title))
                .note(card.status.title())
                .checked(checked.contains(&card.number))
        };
        self.list.replace(listed.clone().cloned().chain(
            cards.iter().filter(|card| !hidden.contains(&card.number) && !is_listed(card)).map(choice),
        ));
        self.ask(cx);
    }

    fn pick(&self, cx: &mut Context) -> Flow {
        if matches!(&self.source, Source::Tasks { asked: Some(_), .. }) {
            return Flow::Wait;
        }
        let Some(choice) = self.list.selected() else { return Flow::Done };
        let (on_pick, value) = (self.on_pick.clone(), choice.value.clone());
        cx.later(move |app| on_pick(app, &value));
        Flow::Close
    }
}

impl Screen for Picker {
    fn placement(&self, _: Size) -> Placement {
        let (width, lines) = match self.source {
            Source::Tasks { .. } => (76, 12),
            Source::Listed(new) => (
                if self.choices.iter().all(|choice| choice.label.len() < 30) { 54 } else { 76 },
                self.choices.len() + usize::from(new.is_some()),
            ),
        };
        Placement::Popup(Size::new(width, rows(lines.clamp(1, 16) + 4)))
    }

    fn scopes(&self) -> Vec<Scope> {
        vec![Scope::Picker]
    }

    fn takes_text(&self) -> bool {
        true
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        if action == Action::Submit { self.pick(cx) } else { self.list.act(action, cx) }
    }

    fn type_in(&mut self, typed: Typed, cx: &mut Context) {
        let before = self.query.value();
        self.query.type_in(typed);
        match self.source {
            _ if self.query.value() == before => {}
            Source::Listed(_) => self.narrow(),
            Source::Tasks { .. } => self.ask(cx),
        }
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        self.list.point(event, cx);
        // A click on a row has just selected it, so that a second one finds it selected.
        let is_on_row = event.kind == MouseEventKind::Down(MouseButton::Left) && self.list.point(event, cx);
        if is_on_row { self.pick(cx) } else { Flow::Done }
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.ask(cx);
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.list.arrange(split_top(inside(area), 2).1, cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        frame(&self.title, self.area, buffer, cx);
        let (top, rest) = split_top(inside(self.area), 1);
        let (prompt, query) = split_left(top, 3);
        put([Line::from(cx.theme.span(Tone::Accent, " ›"))], prompt, buffer);
        self.query.draw(query, buffer, cx);
        put([Line::from(cx.theme.muted("─".repeat(rest.width.into())))], rest, buffer);
        self.list.draw(buffer, cx);
    }
}
