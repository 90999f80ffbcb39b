//! The board in the terminal.
//!
//! [`App::update`] takes a message and returns effects, and [`App::view`] only reads. `runtime`
//! carries the effects out, with the database off the drawing thread. Each screen owns its state,
//! and the table in `action` drives keys, hints, help, the palette and the key reference.

mod action;
mod app;
mod board;
mod chrome;
mod context;
mod drafts;
mod keymap;
mod runtime;
mod screen;
mod screens;
mod task;
mod triage;
mod walk;
mod widgets;

pub use app::App;
pub use context::{Effect, Msg};
pub use keymap::key_reference;
pub use runtime::run;

use crate::{
    model::Caller,
    workspace::{Config, Home},
};

pub struct Setup {
    pub caller: Caller,
    pub config: Config,
    pub home: Home,
    pub has_color: bool,
}
