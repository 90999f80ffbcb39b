//! What the app asks of everything that opens over the board.

use std::any::Any;

use crossterm::event::{KeyEvent, MouseEvent};
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use super::{
    action::{Action, Scope},
    context::Context,
};
use crate::model::{Card, TaskNumber};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    /// Instead of the board.
    Full,
    /// Beside the board where there is room, and else instead of it.
    Side,
    /// Over whatever is below, and at most this large.
    Popup(Size),
    /// Along the bottom, this many rows high.
    Bar(u16),
}

/// What became of an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Done,
    /// The app should see to it.
    Pass,
    Close,
    /// It needs something that is still being read. The key is tried again when that is in.
    Wait,
}

pub(super) enum Typed {
    Key(KeyEvent),
    Paste(String),
}

pub(super) trait Screen: Any + Send {
    /// `room` is what there is between the header and the hint bar.
    fn placement(&self, room: Size) -> Placement;
    /// The most particular first.
    fn scopes(&self) -> Vec<Scope>;
    fn act(&mut self, action: Action, cx: &mut Context) -> Flow;
    /// Takes its place on the screen. It is called before each frame, and `draw` goes there.
    fn arrange(&mut self, area: Rect, cx: &Context);
    fn draw(&self, buffer: &mut Buffer, cx: &Context);

    /// Starts any work that depends on its size.
    fn arranged(&mut self, _: &mut Context) {}

    /// Whether it shows the board as it is. Until then, keys wait.
    fn is_ready(&self, _: &Context) -> bool {
        true
    }

    /// The task that a tester has open here.
    fn tested(&self) -> Option<TaskNumber> {
        None
    }

    /// Whether characters are text here, not keys.
    fn takes_text(&self) -> bool {
        false
    }

    fn type_in(&mut self, _: Typed, _: &mut Context) {}

    fn point(&mut self, _: MouseEvent, _: &mut Context) -> Flow {
        Flow::Done
    }

    /// Reads what it shows. It is called when the screen opens, and after every write.
    fn refresh(&mut self, _: &mut Context) {}

    /// The task that actions on cards apply to here.
    fn subject(&self) -> Option<Card> {
        None
    }
}
