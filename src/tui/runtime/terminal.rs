//! Taking over the terminal, and always giving it back.

use std::{
    io::{self, BufWriter, Stdout, Write},
    mem::ManuallyDrop,
};

use crossterm::{
    clipboard::CopyToClipboard,
    cursor::Show,
    event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste},
    execute,
    terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen},
};
use ratatui::{Terminal, backend::CrosstermBackend, layout::Size};

use crate::{
    model::{Error, Result},
    tui::App,
    workspace::Alert,
};

/// Clicks, drags and the wheel. crossterm's own command also asks for every bare movement, which
/// would wake the program for nothing.
const WATCH_MOUSE: &str = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";

pub(super) struct Tty {
    /// Never dropped: on a terminal that is gone, ratatui would print a complaint there, and panic.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_mouse: bool,
}

fn failed(cause: io::Error) -> Error {
    Error::io("use the terminal", &cause)
}

fn take_over(has_mouse: bool) -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    terminal::enable_raw_mode()?;
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout());
    out.write_all(if has_mouse { WATCH_MOUSE } else { "" }.as_bytes())?;
    execute!(out, EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)?;
    Terminal::new(CrosstermBackend::new(out))
}

/// Each step is tried whatever became of the other: the terminal may be half gone.
fn give_back() {
    execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, Show).ok();
    terminal::disable_raw_mode().ok();
}

impl Tty {
    pub fn enter(has_mouse: bool) -> Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            // Held to the end, so that the drawing thread cannot draw over the message.
            let _output = io::stdout().lock();
            give_back();
            report(panic);
            // A panic on a worker would otherwise leave the board running on a terminal that it has given back.
            std::process::exit(101);
        }));
        let terminal = take_over(has_mouse).inspect_err(|_| give_back()).map_err(failed)?;
        Ok(Self { terminal: ManuallyDrop::new(terminal), has_mouse })
    }

    pub fn size(&self) -> Result<Size> {
        self.terminal.size().map_err(failed)
    }

    pub fn draw(&mut self, app: &App) -> Result<()> {
        self.terminal.draw(|frame| app.view(frame.buffer_mut())).map(drop).map_err(failed)
    }

    /// With OSC 52, which also works over SSH.
    pub fn copy(&mut self, text: &str) -> Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text)).map_err(failed)
    }

    /// A desktop notification goes by OSC 9.
    pub fn announce(&mut self, alert: Alert, text: &str) -> Result<()> {
        let signal = match alert {
            Alert::Off => String::new(),
            Alert::Bell => "\x07".to_owned(),
            Alert::Desktop => format!("\x1b]9;backlog: {}\x07", crate::model::text::line(text)),
        };
        execute!(io::stdout(), crossterm::style::Print(signal)).map_err(failed)
    }

    /// Gives the terminal back for as long as `work` runs.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> Result<T> {
        self.terminal.show_cursor().map_err(failed)?;
        give_back();
        let value = work();
        *self.terminal = take_over(self.has_mouse).map_err(failed)?;
        Ok(value)
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        give_back();
    }
}
