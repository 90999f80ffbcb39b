//! What is happening in the project, as it happens.

use crossterm::event::MouseEvent;
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use crate::{
    ops::activity::ListEvents,
    tui::{
        action::{Action, Scope},
        context::Context,
        screen::{Flow, Placement, Screen},
        widgets::{Linked, Links, frame, inside},
    },
};

pub(super) struct Feed {
    events: Links,
    area: Rect,
}

impl Feed {
    pub fn new() -> Self {
        Self { events: Links::new(), area: Rect::ZERO }
    }
}

impl Screen for Feed {
    fn placement(&self, _: Size) -> Placement {
        Placement::Full
    }

    fn scopes(&self) -> Vec<Scope> {
        vec![Scope::Links, Scope::Moving, Scope::Anywhere]
    }

    fn refresh(&mut self, cx: &mut Context) {
        cx.read(ListEvents { limit: Some(500), ..ListEvents::default() }, |app, reply| {
            app.with(|feed: &mut Self, _| {
                feed.events.set(
                    reply
                        .events
                        .iter()
                        .map(|event| Linked::Event(Box::new(event.clone()), event.summary.clone()))
                        .collect(),
                );
                feed.events.empty("Nothing has happened yet.");
            });
        });
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        if action == Action::Feed { Flow::Close } else { self.events.act(action, cx) }
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        if self.events.list.point(event, cx) { self.act(Action::Open, cx) } else { Flow::Done }
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.events.list.arrange(inside(area), cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        frame("Activity, live", self.area, buffer, cx);
        self.events.list.draw(buffer, cx);
    }
}
