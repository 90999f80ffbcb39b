//! Syntax colours for code blocks.

use std::sync::LazyLock;

use ratatui::{
    style::{Color, Style},
    text::Span,
};
use syntect::{easy::HighlightLines, highlighting, parsing::SyntaxSet};
use two_face::theme::EmbeddedThemeName;

use super::span;

// Loaded on first use: most tasks have no code in them.
static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_no_newlines);
static THEME: LazyLock<highlighting::Theme> =
    LazyLock::new(|| two_face::theme::extra().get(EmbeddedThemeName::Ansi).clone());

/// Grammars can take very long over a minified line.
const LONGEST_LINE: usize = 500;

/// Colours the lines of one block, in order.
pub(super) struct Highlighter(Option<HighlightLines<'static>>);

impl Highlighter {
    /// `language` is the word after a fence. An unknown one leaves the code plain.
    pub fn new(language: Option<&str>) -> Self {
        let syntax = language.and_then(|language| SYNTAXES.find_syntax_by_token(language));
        Self(syntax.map(|syntax| HighlightLines::new(syntax, &THEME)))
    }

    pub fn line(&mut self, line: &str) -> Vec<Span<'static>> {
        let grammar = self.0.as_mut().filter(|_| line.len() <= LONGEST_LINE);
        match grammar.and_then(|grammar| grammar.highlight_line(line, &SYNTAXES).ok()) {
            Some(pieces) => {
                pieces.into_iter().map(|(style, text)| span(text, terminal_style(style))).collect()
            }
            None => vec![span(line, Style::new())],
        }
    }
}

/// The ANSI theme marks a palette colour with an alpha of 0, and puts its number in the red channel.
fn terminal_style(style: highlighting::Style) -> Style {
    const PALETTE: [Color; 6] =
        [Color::Red, Color::Green, Color::Yellow, Color::Blue, Color::Magenta, Color::Cyan];
    let highlighting::Color { r, a, .. } = style.foreground;
    let color = usize::from(r).checked_sub(1).and_then(|index| PALETTE.get(index)).filter(|_| a == 0);
    color.map_or(Style::new(), |color| Style::new().fg(*color))
}
