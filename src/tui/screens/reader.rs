//! A popup with text to read: the help, or a file.

use crossterm::event::MouseEvent;
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use crate::{
    render::{Line, Tone, plain, span},
    tui::{
        App,
        action::{Action, Scope},
        context::Context,
        screen::{Flow, Placement, Screen},
        widgets::{List, Prose, Row, frame, inside},
    },
};

const HELP: &str = "Keys";

pub(in crate::tui) struct Reader<R = Prose> {
    title: String,
    text: List<R>,
    area: Rect,
}

impl<R: Row> Reader<R> {
    pub fn new(title: impl Into<String>, rows: Vec<R>) -> Self {
        let mut text = List::new();
        text.set(rows);
        text.empty = "It is empty.".to_owned();
        Self { title: title.into(), text, area: Rect::ZERO }
    }
}

/// The keys that work on the present screen, and what the marks on a card mean.
pub(super) fn help(app: &mut App) {
    let (cx, theme) = (&app.cx, &app.cx.theme);
    let row = |keys: String, text: &str| {
        Prose::Line(Line::from(vec![
            span(format!("{keys:<17}"), theme.style(Tone::Accent).bold()),
            plain(text),
        ]))
    };
    let heading = |text: &str| [Prose::gap(), Prose::Line(theme.span(Tone::Heading, text).into())];
    // The keys for getting around come first, in short, so that they show without scrolling.
    let steps =
        [Action::Left, Action::Down, Action::Up, Action::Right].map(|action| cx.key(action)).join(" ");
    let others = [(Action::Undo, "undo"), (Action::Memory, "memory"), (Action::Quit, "quit")]
        .map(|(action, text)| (cx.key(action), text));
    let short = [(steps, "or arrows to select")].into_iter().chain(others);
    let short = short.flat_map(|(keys, text)| {
        [span(keys, theme.style(Tone::Accent).bold()), plain(format!(" {text}   "))]
    });
    let mut rows = vec![Prose::Line(short.collect())];
    for group in cx.keymap.usable(&app.scopes()).chunk_by(|a, b| a.scope == b.scope) {
        rows.extend(heading(group[0].scope.as_str()));
        rows.extend(group.iter().map(|found| row(cx.keymap.all_keys(found.action), found.help)));
    }
    rows.extend(heading("On a card"));
    let marks = [
        ("@name", "A person holds it, or is assigned"),
        ("ai:name", "An agent does"),
        ("#name", "A label"),
        ("◷", "It waits, so agents are not offered it"),
        ("▶", "An agent is running on it"),
        ("●", "You have marked it"),
        ("┃", "Someone else has just changed it"),
    ];
    rows.extend(marks.map(|(mark, meaning)| row(mark.to_owned(), meaning)));
    app.open(Reader::new(HELP, rows));
}

impl<R: Row + 'static> Screen for Reader<R> {
    fn placement(&self, room: Size) -> Placement {
        Placement::Popup(Size::new(
            if self.title == HELP { 76 } else { room.width.saturating_sub(4).min(120) },
            room.height,
        ))
    }

    fn scopes(&self) -> Vec<Scope> {
        vec![Scope::Reading, Scope::Moving, Scope::Anywhere]
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Help if self.title == HELP => Flow::Close,
            _ => self.text.act(action, cx),
        }
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        self.text.point(event, cx);
        Flow::Done
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.text.arrange(inside(area), cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        frame(&self.title, self.area, buffer, cx);
        self.text.draw(buffer, cx);
    }
}
