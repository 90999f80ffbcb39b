//! Markdown as lines for a terminal.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use ratatui::{style::Style, text::Span};

use super::{Line, Theme, Tone, hanging, highlight::Highlighter, plain, span, wrap};

/// How much code one text may have coloured. The rest stays plain, so that a huge log opens quickly.
const HIGHLIGHTED_BYTES: usize = 24 * 1024;

pub fn render(text: &str, width: usize, theme: &Theme) -> Vec<Line> {
    let mut page = Page {
        theme,
        width,
        lines: Vec::new(),
        spans: Vec::new(),
        styles: Vec::new(),
        margins: Vec::new(),
        lists: Vec::new(),
        links: Vec::new(),
        code: None,
        table: None,
        wants_gap: false,
        highlight_budget: if theme.has_color { HIGHLIGHTED_BYTES } else { 0 },
    };
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH)
        .for_each(|event| page.take(event));
    page.flush();
    page.lines
}

/// Cuts a very long text into pieces that each render by themselves, so that only those on screen
/// need to be. It cuts between paragraphs where it can, and opens a code fence again after a cut.
pub fn pieces(text: &str) -> Vec<String> {
    const WHOLE: usize = 24 * 1024;
    const PIECE: usize = 4 * 1024;
    if text.len() <= WHOLE {
        return vec![text.to_owned()];
    }
    let (mut pieces, mut piece, mut fence) = (Vec::new(), String::new(), None);
    let mut rest = text;
    while !rest.is_empty() {
        let most = &rest[..rest.ceil_char_boundary(PIECE)];
        let (line, after) =
            rest.split_at(most.find('\n').or_else(|| most.rfind(' ')).map_or(most.len(), |end| end + 1));
        if line.trim_start().starts_with("```") {
            fence = if fence.is_some() { None } else { Some(line) };
        }
        piece += line;
        rest = after;
        if piece.len() >= 2 * PIECE || (piece.len() >= PIECE && fence.is_none() && line.trim().is_empty()) {
            pieces.push(std::mem::replace(&mut piece, fence.unwrap_or_default().to_owned()));
        }
    }
    pieces.push(piece);
    pieces
}

/// What a quote or a list item puts before its lines.
struct Margin {
    /// For its first line only.
    marker: Option<Span<'static>>,
    rest: Span<'static>,
}

type Cell = Vec<Span<'static>>;

struct Page<'a> {
    theme: &'a Theme,
    width: usize,
    lines: Vec<Line>,
    /// The line or table cell being gathered.
    spans: Vec<Span<'static>>,
    styles: Vec<Style>,
    margins: Vec<Margin>,
    /// The next number of each open list; none for bullets.
    lists: Vec<Option<u64>>,
    /// The address of each open link, and where its text starts in `spans`.
    links: Vec<(String, usize)>,
    /// The language and text of the open code block.
    code: Option<(String, String)>,
    table: Option<Vec<Vec<Cell>>>,
    wants_gap: bool,
    highlight_budget: usize,
}

impl Page<'_> {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            // HTML is shown as the text that it is.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => match &mut self.code {
                Some((_, code)) => code.push_str(&text),
                None => self.spans.push(span(text, self.style())),
            },
            Event::Code(code) => {
                let text = if self.theme.has_color { code.into_string() } else { format!("`{code}`") };
                self.spans.push(span(text, self.style().patch(self.theme.style(Tone::Code))));
            }
            // People and agents mean the line breaks that they type, as in a GitHub comment.
            Event::SoftBreak | Event::HardBreak => self.flush(),
            Event::Rule => {
                self.flush();
                self.emit(&[self.theme.muted("─".repeat(self.room().min(80)))]);
                self.wants_gap = true;
            }
            Event::TaskListMarker(checked) => {
                if let Some(item) = self.margins.last_mut() {
                    let number = item
                        .marker
                        .take()
                        .map(|marker| marker.content)
                        .filter(|marker| marker != "• ")
                        .unwrap_or_default();
                    let marker = if checked {
                        self.theme.span(Tone::Good, format!("{number}[x] "))
                    } else {
                        plain(format!("{number}[ ] "))
                    };
                    *item = Margin { rest: plain(" ".repeat(marker.width())), marker: Some(marker) };
                }
            }
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        match tag {
            Tag::Emphasis => self.push_style(Style::new().italic()),
            Tag::Strong | Tag::TableHead => self.push_style(Style::new().bold()),
            Tag::Strikethrough => self.push_style(Style::new().crossed_out()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((dest_url.into_string(), self.spans.len()));
                self.push_style(self.theme.style(Tone::Link));
            }
            Tag::TableRow | Tag::TableCell => {}
            block => {
                self.flush();
                self.open_block(block);
            }
        }
    }

    fn open_block(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { level, .. } => {
                self.push_style(if level <= HeadingLevel::H2 {
                    self.theme.style(Tone::Heading)
                } else {
                    Style::new().bold()
                });
            }
            Tag::BlockQuote(_) => {
                self.gap();
                self.margins.push(Margin { marker: None, rest: self.theme.muted("▎ ") });
            }
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(number)) => {
                        format!("{}. ", std::mem::replace(number, number.saturating_add(1)))
                    }
                    _ => "• ".to_owned(),
                };
                let marker = self.theme.muted(marker);
                self.margins.push(Margin { rest: plain(" ".repeat(marker.width())), marker: Some(marker) });
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.code =
                    Some((info.split([' ', ',']).next().unwrap_or_default().to_owned(), String::new()));
            }
            Tag::CodeBlock(CodeBlockKind::Indented) | Tag::HtmlBlock => self.code = Some(Default::default()),
            Tag::Table(_) => self.table = Some(vec![Vec::new()]),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => drop(self.styles.pop()),
            TagEnd::Link | TagEnd::Image => {
                self.styles.pop();
                let (address, start) = self.links.pop().unwrap_or_default();
                if !self.spans.iter().skip(start).map(|span| &span.content).eq([&address]) {
                    self.spans.push(self.theme.muted(format!(" ({address})")));
                }
            }
            TagEnd::TableCell => {
                if let Some(row) = self.table.as_mut().and_then(|rows| rows.last_mut()) {
                    row.push(std::mem::take(&mut self.spans));
                }
            }
            TagEnd::TableHead | TagEnd::TableRow => {
                self.styles.clear();
                self.table.iter_mut().for_each(|rows| rows.push(Vec::new()));
            }
            TagEnd::Item => {
                self.flush();
                if self.margins.last().is_some_and(|item| item.marker.is_some()) {
                    self.emit(&[]);
                }
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.wants_gap |= self.lists.is_empty();
            }
            block => {
                self.flush();
                match block {
                    TagEnd::Heading(_) => self.styles.clear(),
                    TagEnd::BlockQuote(_) => drop(self.margins.pop()),
                    TagEnd::CodeBlock | TagEnd::HtmlBlock => self.emit_code(),
                    TagEnd::Table => self.emit_table(),
                    _ => {}
                }
                self.wants_gap = !matches!(block, TagEnd::Heading(_));
            }
        }
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn push_style(&mut self, style: Style) {
        self.styles.push(self.style().patch(style));
    }

    /// The margins that are drawn. Past half the width they stop, so deep nesting leaves room for text.
    fn shown_margins(&self) -> usize {
        let mut used = 0;
        self.margins
            .iter()
            .take_while(|margin| {
                used += margin.rest.width();
                used <= (self.width / 2).clamp(4, 60)
            })
            .count()
    }

    fn indent(&self) -> Vec<Span<'static>> {
        self.margins.iter().take(self.shown_margins()).map(|margin| margin.rest.clone()).collect()
    }

    fn room(&self) -> usize {
        self.width.saturating_sub(self.indent().iter().map(Span::width).sum())
    }

    fn gap(&mut self) {
        if std::mem::take(&mut self.wants_gap) && !self.lines.is_empty() {
            self.lines.push(self.indent().into());
        }
    }

    fn flush(&mut self) {
        if !self.spans.is_empty() {
            let spans = std::mem::take(&mut self.spans);
            self.emit(&spans);
        }
    }

    fn emit(&mut self, spans: &[Span<'static>]) {
        self.emit_behind(None, spans);
    }

    fn emit_behind(&mut self, gutter: Option<Span<'static>>, spans: &[Span<'static>]) {
        self.gap();
        let shown = self.shown_margins();
        let first = self
            .margins
            .iter_mut()
            .take(shown)
            .map(|margin| margin.marker.take().unwrap_or_else(|| margin.rest.clone()));
        let first: Vec<_> = first.chain(gutter.clone()).collect();
        let rest: Vec<_> = self.indent().into_iter().chain(gutter).collect();
        self.lines.extend(hanging(&first, &rest, spans, self.width));
    }

    fn emit_code(&mut self) {
        let (language, code) = self.code.take().unwrap_or_default();
        let colored = !language.is_empty() && code.len() <= self.highlight_budget;
        if colored {
            self.highlight_budget -= code.len();
        }
        let mut highlighter = Highlighter::new(colored.then_some(&language));
        for line in code.lines() {
            self.emit_behind(Some(self.theme.muted("│ ")), &highlighter.line(&line.replace('\t', "    ")));
        }
    }

    fn emit_table(&mut self) {
        let rows = self.table.take().unwrap_or_default();
        let widths = column_widths(&rows, self.room());
        for (index, row) in rows.iter().filter(|row| !row.is_empty()).enumerate() {
            let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, width)| wrap(cell, *width)).collect();
            for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut spans = Vec::new();
                for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
                    spans.extend((column > 0).then(|| self.theme.muted(" │ ")));
                    let piece = cell.get(line).cloned().unwrap_or_default();
                    let padding = width.saturating_sub(piece.width());
                    spans.extend(piece.spans.into_iter().chain([plain(" ".repeat(padding))]));
                }
                self.emit(&spans);
            }
            if index == 0 {
                let rule: Vec<_> = widths.iter().map(|width| "─".repeat(*width)).collect();
                self.emit(&[self.theme.muted(rule.join("─┼─"))]);
            }
        }
    }
}

/// Narrow columns get what they need, and wide ones share the rest.
fn column_widths(rows: &[Vec<Cell>], room: usize) -> Vec<usize> {
    let columns = rows.first().map_or(0, Vec::len);
    let needed = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &Cell| cell.iter().map(Span::width).sum())
            .max()
    };
    let mut widths: Vec<usize> = (0..columns).map(|column| needed(column).unwrap_or(0)).collect();
    let mut order: Vec<usize> = (0..columns).collect();
    order.sort_by_key(|column| widths[*column]);
    let mut left = room.saturating_sub(3 * columns.saturating_sub(1));
    for (placed, column) in order.into_iter().enumerate() {
        widths[column] = widths[column].min(left / (columns - placed)).max(2);
        left = left.saturating_sub(widths[column]);
    }
    widths
}
