//! Standard output: one JSON document, or lines of text.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    time::Duration,
};

use ratatui::{backend::IntoCrossterm, style::Style};
use rustix::event::{PollFd, PollFlags, Timespec};
use serde::Serialize;

use crate::{
    model::{Error, Result, text},
    ops::system_time,
    render::{Line, Theme, Tone, UNLIMITED, plain, task::Canvas},
    workspace::{Config, OutputFormat},
};

pub(super) struct Output {
    pub json: bool,
    /// JSON was asked for on the command line, not only by the config.
    pub json_flag: bool,
    pub quiet: bool,
    pub on_terminal: bool,
    pub theme: Theme,
    /// The reader has gone, as `head` does. That is no failure.
    pub closed: bool,
}

impl Output {
    pub fn new() -> Self {
        let mut output = Self {
            json: false,
            json_flag: false,
            quiet: false,
            on_terminal: io::stdout().is_terminal(),
            theme: Theme::new(false),
            closed: false,
        };
        output.configure(&Config::default());
        output
    }

    pub fn configure(&mut self, config: &Config) {
        self.json |= config.output.default_format == Some(OutputFormat::Json);
        self.theme = Theme::new(config.output.wants_color(self.on_terminal));
    }

    pub fn canvas(&self) -> Canvas<'_> {
        let columns = self
            .on_terminal
            .then(|| crossterm::terminal::size().ok())
            .flatten()
            .map(|(columns, _)| columns.into());
        let width = columns.filter(|columns| *columns > 0).unwrap_or(UNLIMITED);
        Canvas {
            theme: &self.theme,
            width,
            now: system_time(),
            today: crate::workspace::today(),
            formats_markdown: self.on_terminal,
        }
    }

    pub fn show<T: Serialize>(
        &mut self,
        reply: &T,
        lines: impl FnOnce(&T, Canvas) -> Vec<Line>,
    ) -> Result<()> {
        if self.json {
            let pretty = self.on_terminal;
            return self.stream(|out| write_json(out, reply, pretty));
        }
        let (lines, styled) = (lines(reply, self.canvas()), self.theme.has_color);
        self.stream(|out| lines.iter().try_for_each(|line| write_line(out, line, styled)))
    }

    /// Each line of the message gets a ✓.
    pub fn confirm<T: Serialize>(&mut self, reply: &T, message: impl FnOnce(&T) -> String) -> Result<()> {
        let quiet = self.quiet;
        self.show(reply, |reply, canvas| {
            let tick = |line| Line::from(vec![canvas.theme.span(Tone::Good, "✓ "), plain(line)]);
            if quiet { Vec::new() } else { message(reply).lines().map(tick).collect() }
        })
    }

    /// Confirms a change that has no object to show.
    pub fn done(&mut self, action: &str, message: &str) -> Result<()> {
        #[derive(Serialize)]
        struct Done<'a> {
            ok: bool,
            action: &'a str,
            message: &'a str,
        }
        self.confirm(&Done { ok: true, action, message }, |done| done.message.to_owned())
    }

    pub fn stream<T>(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
        let mut out = Stdout {
            inner: BufWriter::with_capacity(64 * 1024, io::stdout().lock()),
            closed: &mut self.closed,
        };
        write(&mut out)
            .and_then(|value| out.flush().map(|()| value))
            .map_err(|cause| Error::io("write the output", &cause))
    }

    /// Waits for `time`, or until the reader goes. Says whether it has gone.
    pub fn wait_for_close(&self, time: Duration) -> bool {
        let stdout = io::stdout();
        // With no events asked for, only a hang-up or an error ends the wait early.
        let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
        let gone = rustix::event::poll(&mut watched, Timespec::try_from(time).ok().as_ref())
            .is_ok_and(|ready| ready > 0);
        gone && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
    }

    /// A remark for the user that is no part of the reply.
    pub fn note(&self, message: &str) {
        // With nowhere left to say it, there is nothing more to do.
        let _ = writeln!(io::stderr(), "note: {}", text::line(message));
    }
}

/// Standard output that notes when its reader has gone.
struct Stdout<'a> {
    inner: BufWriter<io::StdoutLock<'static>>,
    closed: &'a mut bool,
}

impl Stdout<'_> {
    fn noted<T>(&mut self, outcome: io::Result<T>) -> io::Result<T> {
        outcome.inspect_err(|cause| *self.closed |= cause.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let outcome = self.inner.write(bytes);
        self.noted(outcome)
    }

    fn flush(&mut self) -> io::Result<()> {
        let outcome = self.inner.flush();
        self.noted(outcome)
    }
}

pub(super) fn write_json(out: &mut dyn Write, value: &impl Serialize, pretty: bool) -> io::Result<()> {
    let json = if pretty { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) }?;
    out.write_all(text::inert_json(&json).as_bytes())?;
    out.write_all(b"\n")
}

fn write_line(out: &mut dyn Write, line: &Line, styled: bool) -> io::Result<()> {
    for span in &line.spans {
        match line.style.patch(span.style) {
            style if styled && style != Style::new() => {
                write!(out, "{}", style.into_crossterm().apply(&span.content))?
            }
            _ => out.write_all(span.content.as_bytes())?,
        }
    }
    out.write_all(b"\n")
}
