//! The board in the terminal. Most tests drive the app itself over a real database, and decide
//! when its reads and writes happen; those in `terminal` run the binary in a pseudo-terminal.

mod agents;
mod drafts;
mod random;
mod screens;
mod terminal;
mod triage;
mod walk;

use std::collections::VecDeque;

use backlog::{
    model::{Actor, Caller, Id, Timestamp},
    ops::{Handle, IfMissing, LocalBoard},
    tui::{App, Effect, Msg, Setup},
    workspace::Home,
};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
    style::Modifier,
    text::Span,
};

use crate::support::Sandbox;

/// 2027-01-02, noon.
pub const NOW: Timestamp = Timestamp(1_798_891_200_000_000_000);

pub fn demo_board() -> (Sandbox, LocalBoard) {
    let sandbox = Sandbox::bare();
    let mut handle = LocalBoard::open(&sandbox.database(), IfMissing::Create).unwrap();
    let mut ids = 1..;
    handle.set_ids(move || Id(ids.next().unwrap_or(0_u128).into()));
    backlog::demo::fill(&mut handle, NOW).unwrap();
    (sandbox, handle)
}

pub struct Board {
    pub sandbox: Sandbox,
    pub handle: Handle,
    app: App,
    size: Size,
    pub now: Timestamp,
    /// Effects that wait their turn. With `is_slow`, they wait until the test lets them run.
    pub waiting: VecDeque<Effect>,
    pub is_slow: bool,
    pub copied: Vec<String>,
    pub announced: Vec<String>,
    pub has_quit: bool,
}

impl Board {
    pub fn demo(width: u16, height: u16) -> Self {
        Self::open(demo_board().0, width, height)
    }

    pub fn with_tasks(count: usize) -> Self {
        Self::open(Sandbox::with_tasks(count), 160, 45)
    }

    pub fn open(sandbox: Sandbox, width: u16, height: u16) -> Self {
        let handle = crate::support::remote::handle(&sandbox.database(), Some(NOW));
        let (home, size) = (Home::at(Some(sandbox.home())).unwrap(), Size { width, height });
        let app = App::new(
            Setup {
                caller: Caller::new(Actor::human("sam")),
                config: home.config.clone(),
                home,
                has_color: true,
            },
            size,
            NOW,
        );
        let mut board = Self {
            sandbox,
            handle,
            app,
            size,
            now: NOW,
            waiting: VecDeque::new(),
            is_slow: false,
            copied: Vec::new(),
            announced: Vec::new(),
            has_quit: false,
        };
        board.send(Msg::Changed);
        board
    }

    /// Starts again on the same workspace, as after a crash.
    pub fn reopen(self) -> Self {
        Self::open(self.sandbox, self.size.width, self.size.height)
    }

    pub fn send(&mut self, message: Msg) {
        self.waiting.extend(self.app.update(message, self.now));
        if !self.is_slow {
            self.catch_up();
        }
    }

    pub fn carry_out(&mut self, effect: Effect) {
        let reply = match effect {
            Effect::Read(job) | Effect::Write(job) => job(&mut self.handle),
            Effect::Edit(text, then) => then(Ok(format!("{text} (edited)"))),
            Effect::Chore(_, chore) => return chore().unwrap(),
            Effect::Copy(text) => return self.copied.push(text),
            Effect::Quit => return self.has_quit = true,
            Effect::Compute(work) => work(),
            Effect::Announce(_, text) => return self.announced.push(text),
            Effect::Suspend => return,
        };
        self.waiting.extend(self.app.update(Msg::Reply(reply), self.now));
    }

    pub fn catch_up(&mut self) {
        for _ in 0..10_000 {
            let Some(effect) = self.waiting.pop_front() else { return };
            self.carry_out(effect);
        }
        panic!("the board never comes to rest");
    }

    /// Types the characters. `<enter>`, `<c-s>` and the like are keys.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        let mut rest = keys;
        while let Some(first) = rest.chars().next() {
            let (name, after) = rest
                .strip_prefix('<')
                .and_then(|rest| rest.split_once('>'))
                .unwrap_or(("", &rest[first.len_utf8()..]));
            let key = match name {
                "" => KeyCode::Char(first).into(),
                "enter" => KeyCode::Enter.into(),
                "esc" => KeyCode::Esc.into(),
                "tab" => KeyCode::Tab.into(),
                "s-tab" => KeyCode::BackTab.into(),
                "down" => KeyCode::Down.into(),
                "right" => KeyCode::Right.into(),
                "backspace" => KeyCode::Backspace.into(),
                _ => KeyEvent::new(
                    KeyCode::Char(name.strip_prefix("c-").unwrap().parse().unwrap()),
                    KeyModifiers::CONTROL,
                ),
            };
            self.send(Msg::Input(Event::Key(key)));
            rest = after;
        }
        self
    }

    pub fn mouse(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) {
        self.send(Msg::Input(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })));
    }

    pub fn click(&mut self, text: &str) {
        let place = self.place_of(text);
        self.mouse(MouseEventKind::Down(MouseButton::Left), place);
        self.mouse(MouseEventKind::Up(MouseButton::Left), place);
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.size = Size { width, height };
        self.send(Msg::Input(Event::Resize(width, height)));
    }

    /// Another process writes, and the board hears of it.
    pub fn meanwhile(&mut self, line: &str) {
        self.sandbox.ok(line);
        self.send(Msg::Changed);
    }

    pub fn buffer(&self) -> Buffer {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.width, self.size.height));
        self.app.view(&mut buffer);
        buffer
    }

    pub fn screen(&self) -> String {
        let buffer = self.buffer();
        let row = |y| {
            let mut line = String::new();
            let mut x = 0;
            while let Some(cell) = buffer.cell((x, y)) {
                line += cell.symbol();
                x += Span::raw(cell.symbol()).width().max(1) as u16;
            }
            format!("{}\n", line.trim_end())
        };
        (0..self.size.height).map(row).collect()
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "{text:?} is not on screen:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn hides(&mut self, text: &str) -> &mut Self {
        assert!(!self.screen().contains(text), "{text:?} is on screen:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn place_of(&self, text: &str) -> (u16, u16) {
        let place =
            |(y, line): (usize, &str)| Some((Span::raw(&line[..line.find(text)?]).width() as u16, y as u16));
        self.screen()
            .lines()
            .enumerate()
            .find_map(place)
            .unwrap_or_else(|| panic!("{text:?} is not on screen:\n{}", self.screen()))
    }

    /// The number on the card that has the selection's bar.
    pub fn selected(&self) -> Option<i64> {
        let buffer = self.buffer();
        let is_name = |at: &ratatui::layout::Position| {
            buffer[*at].symbol() == "▌"
                && buffer
                    .cell((at.x + 1, at.y))
                    .is_some_and(|cell| cell.modifier.contains(Modifier::REVERSED))
        };
        let bar = buffer.area.positions().find(is_name)?;
        let name: String = (bar.x + 1..self.size.width)
            .map(|x| buffer[(x, bar.y)].symbol())
            .take_while(|symbol| *symbol != " ")
            .collect();
        name.trim_start_matches("TASK-").parse().ok()
    }
}
