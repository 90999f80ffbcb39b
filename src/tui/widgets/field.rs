//! One thing to type or choose.

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::{buffer::Buffer, layout::Rect, style::Style, widgets::Widget};
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::put;
use crate::{
    model::text,
    render::{Line, Tone, plain, span},
    tui::{context::Context, screen::Typed},
};

#[derive(Clone, PartialEq)]
enum Kind {
    Line,
    Text,
    Choice(Vec<String>),
}

#[derive(Clone)]
pub(in crate::tui) struct Field {
    /// Its key in a draft and in a conflict.
    pub name: &'static str,
    pub label: &'static str,
    kind: Kind,
    editor: TextArea<'static>,
    /// The lines that it began with.
    initial: Vec<String>,
    /// Those that the text came with are the ones that it is saved with.
    line_break: &'static str,
}

impl Field {
    fn new(name: &'static str, label: &'static str, kind: Kind, value: &str) -> Self {
        let mut field =
            Self { name, label, kind, editor: TextArea::default(), initial: Vec::new(), line_break: "\n" };
        field.set(value);
        field.initial = field.editor.lines().to_vec();
        field
    }

    pub fn line(name: &'static str, label: &'static str, value: &str) -> Self {
        Self::new(name, label, Kind::Line, value)
    }

    pub fn text(name: &'static str, label: &'static str, value: &str) -> Self {
        Self::new(name, label, Kind::Text, value)
    }

    pub fn choice(
        name: &'static str,
        label: &'static str,
        options: impl IntoIterator<Item = impl ToString>,
        value: impl ToString,
    ) -> Self {
        Self::new(
            name,
            label,
            Kind::Choice(options.into_iter().map(|option| option.to_string()).collect()),
            &value.to_string(),
        )
    }

    pub fn placeholder(mut self, text: &str) -> Self {
        self.set_placeholder(text);
        self
    }

    fn set_placeholder(&mut self, text: &str) {
        self.editor.set_placeholder_text(text);
        self.editor.set_placeholder_style(Style::new().dim());
    }

    pub fn is_text(&self) -> bool {
        self.kind == Kind::Text
    }

    pub fn is_choice(&self) -> bool {
        matches!(self.kind, Kind::Choice(_))
    }

    pub fn value(&self) -> String {
        self.editor.lines().join(self.line_break)
    }

    pub fn is_changed(&self) -> bool {
        self.editor.lines() != self.initial
    }

    /// Puts the cursor at the end.
    pub fn set(&mut self, value: &str) {
        self.line_break = if value.contains("\r\n") { "\r\n" } else { "\n" };
        let lines = if self.is_text() {
            value.replace("\r\n", "\n").split('\n').map(str::to_owned).collect()
        } else {
            vec![one_line(value)]
        };
        let placeholder = self.editor.placeholder_text().to_owned();
        self.editor = TextArea::new(lines);
        self.set_placeholder(&placeholder);
        self.editor.set_cursor_line_style(Style::new());
        self.editor.move_cursor(CursorMove::Bottom);
        self.editor.move_cursor(CursorMove::End);
        if self.is_text() {
            self.editor.set_wrap_mode(WrapMode::WordOrGlyph);
        }
    }

    pub fn new_line(&mut self) {
        if self.is_text() {
            self.editor.insert_newline();
        }
    }

    /// Takes the choice `steps` further on, going round at the ends.
    pub fn cycle(&mut self, steps: isize) {
        if let Kind::Choice(options) = &self.kind {
            let at = options.iter().position(|option| *option == self.value()).unwrap_or(0).cast_signed();
            let next = (at + steps)
                .checked_rem_euclid(options.len().cast_signed())
                .and_then(|next| options.get(next.cast_unsigned()));
            self.set(&next.cloned().unwrap_or_default());
        }
    }

    pub fn type_in(&mut self, typed: Typed) {
        match (typed, &self.kind) {
            (Typed::Key(key), Kind::Choice(options)) => match key.code {
                KeyCode::Left => self.cycle(-1),
                KeyCode::Right | KeyCode::Char(' ') => self.cycle(1),
                KeyCode::Char(c) => {
                    // The next option that opens with the letter, or ends with the digit.
                    let fits = |option: &&String| {
                        if c.is_ascii_digit() {
                            option.ends_with(c)
                        } else {
                            option.to_lowercase().starts_with(c)
                        }
                    };
                    let after = options.iter().skip_while(|option| **option != self.value()).skip(1);
                    after.chain(options).find(fits).cloned().into_iter().for_each(|option| self.set(&option));
                }
                _ => {}
            },
            (Typed::Paste(_), Kind::Choice(_)) => {}
            // Terminals send a pasted line break as a carriage return.
            (Typed::Paste(text), Kind::Text) => {
                _ = self.editor.insert_str(text.replace("\r\n", "\n").replace('\r', "\n"))
            }
            (Typed::Paste(text), Kind::Line) => {
                _ = self.editor.insert_str(one_line(text.trim_end_matches(['\r', '\n'])))
            }
            (Typed::Key(key), kind) => match (key.code, key.modifiers) {
                // As in a shell. The editor's own meanings for these two would surprise.
                (KeyCode::Char('u'), KeyModifiers::CONTROL) => _ = self.editor.delete_line_by_head(),
                (KeyCode::Char('j'), KeyModifiers::CONTROL) => self.new_line(),
                (KeyCode::Char('_' | '7'), KeyModifiers::CONTROL) => _ = self.editor.undo(),
                (KeyCode::Enter | KeyCode::Tab, _) | (KeyCode::Char('m'), KeyModifiers::CONTROL)
                    if *kind == Kind::Line => {}
                _ => _ = self.editor.input(key),
            },
        }
    }

    pub fn set_focus(&mut self, focused: bool) {
        self.editor.set_cursor_style(if focused { Style::new().reversed() } else { Style::new() });
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, cx: &Context) {
        let area = area.intersection(buffer.area);
        if let Kind::Choice(options) = &self.kind {
            return put([self.options(options, area.width.into(), cx)], area, buffer);
        }
        if !area.is_empty() {
            self.editor.render(area, buffer);
        }
        // The editor shows the text as it is stored, control codes and all.
        for at in area.positions() {
            if buffer[at].symbol().contains(text::is_control) {
                buffer[at].set_symbol("\u{fffd}");
            }
        }
    }

    /// All the options if they fit, and else only the chosen one.
    fn options(&self, options: &[String], width: usize, cx: &Context) -> Line {
        let value = self.value();
        let chosen = span(format!("‹{value}›"), cx.theme.style(Tone::Accent).bold());
        let all: Line = options
            .iter()
            .map(
                |option| {
                    if *option == value { chosen.clone() } else { cx.theme.muted(format!(" {option} ")) }
                },
            )
            .collect();
        if all.width() <= width { all } else { vec![chosen, plain(" ")].into() }
    }
}

fn one_line(text: &str) -> String {
    text.replace("\r\n", " ").replace(['\r', '\n', '\t'], " ")
}
