//! The board, the screens over it, and where each message goes.

use std::{any::Any, collections::VecDeque, time::Duration};

use crossterm::event::{Event, KeyEventKind, MouseEvent, MouseEventKind};
use ratatui::{
    buffer::Buffer,
    layout::{Position, Rect, Size},
    style::Style,
};

use super::{
    Effect, Msg, Setup,
    action::{Action, Scope},
    board::Board,
    chrome::{self, Layout},
    context::{Context, Notice},
    keymap::Key,
    screen::{Flow, Placement, Screen, Typed},
    screens, triage,
    walk::WalkScreen,
};
use crate::model::{ErrorCode, Result, Status, TaskNumber, Timestamp};

pub struct App {
    pub(super) cx: Context,
    pub(super) board: Board,
    /// The last is on top, and gets the keys.
    pub(super) screens: Vec<Box<dyn Screen>>,
    size: Size,
    /// Input that came before what it was meant for was ready.
    typed_ahead: VecDeque<Event>,
    /// The user has asked to quit, and writes or pushes are still under way.
    quitting: bool,
    /// The task that other testers were last told is open here, and when.
    visit: Option<(TaskNumber, Timestamp)>,
}

impl App {
    /// Its first message should be [`Msg::Changed`].
    pub fn new(setup: Setup, size: Size, now: Timestamp) -> Self {
        let cx = Context::new(setup, now);
        let mut app = Self {
            board: Board::new(&cx),
            cx,
            screens: Vec::new(),
            size,
            typed_ahead: VecDeque::new(),
            quitting: false,
            visit: None,
        };
        app.arrange();
        app
    }

    pub fn update(&mut self, message: Msg, now: Timestamp) -> Vec<Effect> {
        self.cx.now = now;
        self.cx.notice.take_if(|notice| matches!(notice, Notice::Done { until, .. } if *until <= now));
        match message {
            Msg::Input(Event::Resize(width, height)) => self.size = Size { width, height },
            Msg::Input(Event::Key(key)) if key.kind == KeyEventKind::Release => {}
            Msg::Input(Event::Key(key)) if Key::from(key) == Key::INTERRUPT => {
                self.cx.effects.push(Effect::Quit)
            }
            Msg::Input(event) => self.typed_ahead.push_back(event),
            Msg::Reply(then) => then(self),
            Msg::Changed => self.refresh(),
            Msg::Link(Some(fault)) => {
                self.cx.is_offline = fault.code == ErrorCode::Unreachable;
                self.cx.fail(fault);
            }
            Msg::Link(None) => {
                self.cx.is_offline = false;
                self.cx.say("Connected again");
            }
            Msg::Tick => {}
        }
        self.settle();
        while self.cx.awaited == 0
            && let Some(event) = self.typed_ahead.pop_front()
        {
            let flow = self.input(event.clone());
            self.settle();
            if flow == Flow::Wait {
                self.typed_ahead.push_front(event);
                break;
            }
        }
        if self.quitting && self.cx.writes == 0 && self.cx.pushes == 0 {
            self.cx.effects.push(Effect::Quit);
        }
        self.keep_visit();
        std::mem::take(&mut self.cx.effects)
    }

    /// Asking again leaves without the pushes.
    fn quit(&mut self) {
        if std::mem::replace(&mut self.quitting, true) {
            self.cx.pushes = 0;
        } else if self.cx.pushes > 0 {
            self.cx.say("Waiting for the push; quit again to leave now");
        }
    }

    pub(super) fn pushed(&mut self, outcome: Result<()>) {
        self.cx.pushes = self.cx.pushes.saturating_sub(1);
        if let Err(error) = outcome {
            self.quitting = false;
            self.cx.fail(error);
        }
    }

    fn keep_visit(&mut self) {
        const RENEWAL: Duration = Duration::from_secs(25);
        let is_leaving = self.cx.effects.iter().any(|effect| matches!(effect, Effect::Quit));
        let task = self.screens.iter().find_map(|screen| screen.tested()).filter(|_| !is_leaving);
        if task != self.visit.map(|(task, _)| task)
            || self.visit.is_some_and(|(_, at)| at.plus(RENEWAL) <= self.cx.now)
        {
            self.visit = task.map(|task| (task, self.cx.now));
            self.cx.visit(task);
        }
    }

    pub(super) fn start_walk(&mut self) {
        let selected = self.board.selected_card().filter(|card| card.status == Status::Review);
        let walk = WalkScreen::starting_at(selected.map(|card| card.number));
        self.screens.clear();
        self.open(walk);
    }

    pub fn view(&self, buffer: &mut Buffer) {
        let layout = self.layout();
        if layout.board.is_some() {
            self.board.draw(buffer, &self.cx);
        }
        for (screen, area) in self.screens.iter().zip(&layout.screens) {
            if let Some(area) = area {
                if matches!(screen.placement(layout.body.as_size()), Placement::Popup(_)) {
                    buffer.set_style(layout.body, Style::new().dim().not_bold());
                }
                chrome::clear(*area, buffer);
                screen.draw(buffer, &self.cx);
            }
        }
        chrome::draw(self, &layout, buffer);
    }

    /// How long the screen stays right if nothing happens.
    pub fn next_tick(&self) -> Duration {
        let is_fading = self.cx.writes > 0
            || self.board.is_glowing(self.cx.now)
            || matches!(self.cx.notice, Some(Notice::Done { .. }));
        match self.board.runners() {
            _ if is_fading => Duration::from_millis(250),
            _ if self.board.has_running_card() => Duration::from_secs(1),
            [] => Duration::from_secs(30),
            _ => Duration::from_secs(5),
        }
    }

    /// Whether a key that was already typed may still lead to the editor.
    pub fn may_open_editor(&self) -> bool {
        let opens =
            |event: &Event| matches!(event, Event::Key(key) if self.cx.keymap.opens_editor((*key).into()));
        self.cx.awaited > 0 || self.typed_ahead.iter().any(opens)
    }

    /// Whether there is a board to show yet, or a reason why not.
    pub fn has_loaded(&self) -> bool {
        self.board.has_loaded() || self.cx.notice.is_some()
    }

    fn layout(&self) -> Layout {
        Layout::of(self.size, &self.screens)
    }

    fn settle(&mut self) {
        while !self.cx.deferred.is_empty() {
            std::mem::take(&mut self.cx.deferred).into_iter().for_each(|then| then(self));
        }
        self.arrange();
        self.board.load_if_needed(&mut self.cx);
        self.screens.iter_mut().for_each(|screen| screen.arranged(&mut self.cx));
    }

    fn arrange(&mut self) {
        let layout = self.layout();
        self.board.arrange(layout.board.unwrap_or(layout.body), &self.cx);
        for (screen, area) in self.screens.iter_mut().zip(layout.screens) {
            area.into_iter().for_each(|area| screen.arrange(area, &self.cx));
        }
    }

    pub(super) fn refresh(&mut self) {
        self.board.invalidate();
        self.screens.iter_mut().for_each(|screen| screen.refresh(&mut self.cx));
    }

    pub(super) fn written(&mut self, succeeded: bool) {
        self.board.note_own_write();
        // A failure must be seen, and keys that were typed on the strength of the write must not act.
        if !succeeded {
            self.quitting = false;
            self.typed_ahead.clear();
            self.board.stop_expecting();
        }
    }

    pub(super) fn on_success<T>(&mut self, reply: Result<T>, then: impl FnOnce(&mut Self, T)) {
        match reply {
            Ok(reply) => then(self, reply),
            Err(error) => {
                self.typed_ahead.clear();
                self.cx.fail(error);
            }
        }
    }

    pub(super) fn open(&mut self, mut screen: impl Screen) {
        screen.refresh(&mut self.cx);
        self.screens.push(Box::new(screen));
    }

    /// Calls `each` with every open screen of one type.
    pub(super) fn with<S: Screen>(&mut self, mut each: impl FnMut(&mut S, &mut Context)) {
        let screens =
            self.screens.iter_mut().filter_map(|screen| (&mut **screen as &mut dyn Any).downcast_mut());
        screens.for_each(|screen| each(screen, &mut self.cx));
    }

    pub(super) fn scopes(&self) -> Vec<Scope> {
        let on_board = || {
            let running = self.board.selected_card().filter(|card| card.is_running()).map(|_| Scope::Running);
            running.into_iter().chain([Scope::Board, Scope::Cards, Scope::Moving, Scope::Anywhere]).collect()
        };
        self.screens.last().map_or_else(on_board, |screen| screen.scopes())
    }

    fn input(&mut self, event: Event) -> Flow {
        let typed = match event {
            Event::Key(_) if self.screens.last().is_some_and(|screen| !screen.is_ready(&self.cx)) => {
                return Flow::Wait;
            }
            Event::Key(event) => {
                self.cx.notice = None;
                let (key, takes_text) =
                    (Key::from(event), self.screens.last().is_some_and(|screen| screen.takes_text()));
                match self.cx.keymap.action(key, &self.scopes()) {
                    Some(action) if !(takes_text && key.is_typing()) => return self.act(action),
                    _ => Typed::Key(event),
                }
            }
            Event::Paste(text) => Typed::Paste(text),
            Event::Mouse(event) => return self.point(event),
            _ => return Flow::Done,
        };
        if let Some(screen) = self.screens.last_mut() {
            screen.type_in(typed, &mut self.cx);
        }
        Flow::Done
    }

    pub(super) fn act(&mut self, action: Action) -> Flow {
        let flow = match self.screens.last_mut() {
            Some(screen) => screen.act(action, &mut self.cx),
            None => self.board.act(action, &mut self.cx),
        };
        match (flow, action) {
            (Flow::Close, _) | (Flow::Pass, Action::Back) => drop(self.screens.pop()),
            (Flow::Pass, Action::Quit) => self.quit(),
            (Flow::Pass, _) if screens::act(self, action) == Flow::Pass => return triage::act(self, action),
            _ => return flow,
        }
        Flow::Done
    }

    fn point(&mut self, event: MouseEvent) -> Flow {
        let (layout, at) = (self.layout(), Position::new(event.column, event.row));
        let is_click = matches!(event.kind, MouseEventKind::Down(_));
        let on = |area: Option<Rect>| area.is_some_and(|area| area.contains(at));
        let room = layout.body.as_size();
        match self.screens.last_mut() {
            Some(screen) if on(layout.screens.last().copied().flatten()) => {
                if screen.point(event, &mut self.cx) == Flow::Close {
                    self.screens.pop();
                }
            }
            Some(screen) if screen.placement(room) == Placement::Side && on(layout.board) => {
                self.board.point(event, true, &mut self.cx);
            }
            // A click outside a popup is like Esc.
            Some(screen) if is_click && matches!(screen.placement(room), Placement::Popup(_)) => {
                return self.act(Action::Back);
            }
            Some(_) => {}
            None => self.board.point(event, false, &mut self.cx),
        }
        Flow::Done
    }
}
