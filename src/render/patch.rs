//! A unified diff from git, in the colours of each file's language.

use super::{Line, Theme, Tone, hanging, highlight::Highlighter, plain, span};

/// A part of a diff that can be drawn by itself.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// Opens a file. `note` is such as `new file`.
    File { path: String, note: String, added: usize, removed: usize },
    /// A hunk, or a stretch of a long one.
    Lines { extension: String, lines: Vec<String> },
}

/// `diff` was made with `--no-prefix`.
pub fn pieces(diff: &str) -> Vec<Piece> {
    // Highlighting is slow, and only what comes on screen is drawn.
    const LONGEST: usize = 40;
    let mut pieces = Vec::new();
    for file in format!("\n{diff}").split("\ndiff --git ").skip(1) {
        let (head, hunks) = file.split_at(file.find("\n@@").unwrap_or(file.len()));
        let after = |lead: &str| head.lines().find_map(|line| line.strip_prefix(lead));
        let both = head.lines().next().unwrap_or_default();
        // The first line names the file twice, unless it was renamed.
        let path = after("rename to ").or(both.get(..both.len() / 2)).unwrap_or(both).to_owned();
        let notes = [
            after("new file").map(|_| "new".to_owned()),
            after("deleted file").map(|_| "deleted".to_owned()),
            after("rename from ").map(|old| format!("was {old}")),
            after("new mode ").map(|mode| format!("mode {mode}")),
            after("Binary files").map(|_| "binary".to_owned()),
        ];
        let lines: Vec<_> = hunks.lines().skip(1).collect();
        let count = |sign| lines.iter().filter(|line| line.starts_with(sign)).count();
        let extension = path.rsplit(['.', '/']).next().unwrap_or_default().to_owned();
        let note = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        pieces.push(Piece::File { path, note, added: count('+'), removed: count('-') });
        for stretch in lines.chunk_by(|_, next| !next.starts_with("@@")).flat_map(|hunk| hunk.chunks(LONGEST))
        {
            let lines = stretch.iter().map(|line| crate::model::text::start(line, 2_000)).collect();
            pieces.push(Piece::Lines { extension: extension.clone(), lines });
        }
    }
    pieces
}

pub fn counts(added: usize, removed: usize, theme: &Theme) -> [ratatui::text::Span<'static>; 2] {
    [theme.span(Tone::Good, format!("  +{added}")), theme.span(Tone::Bad, format!(" -{removed}"))]
}

impl Piece {
    pub fn render(&self, width: usize, theme: &Theme) -> Vec<Line> {
        let (extension, lines) = match self {
            Self::Lines { extension, lines } => (extension, lines),
            Self::File { path, note, added, removed } => {
                let heading =
                    [theme.span(Tone::Heading, path)].into_iter().chain(counts(*added, *removed, theme));
                let heading: Vec<_> = heading.chain([theme.muted(format!("  {note}"))]).collect();
                return [vec![Line::default()], super::wrap(&heading, width)].concat();
            }
        };
        let mut highlighter = Highlighter::new(Some(extension));
        let draw = |line: &String| {
            let (sign, code) = line.split_at_checked(1).unwrap_or_default();
            let code = code.replace('\t', "    ");
            let (sign, spans) = match sign {
                "+" => (span("+", theme.style(Tone::Good).bold().reversed()), highlighter.line(&code)),
                // Only the new text is highlighted, so that the grammar reads one version of the file.
                "-" => {
                    (span("-", theme.style(Tone::Bad).bold().reversed()), vec![theme.span(Tone::Bad, code)])
                }
                " " => (
                    plain(" "),
                    highlighter
                        .line(&code)
                        .into_iter()
                        .map(|span| span.patch_style(theme.style(Tone::Muted)))
                        .collect(),
                ),
                _ => return vec![super::fit(theme.span(Tone::Accent, line), width)],
            };
            let spans: Vec<_> = spans
                .into_iter()
                .map(|span| if theme.has_color { span } else { plain(span.content) })
                .collect();
            hanging(&[sign, plain(" ")], &[plain("  ")], &spans, width)
        };
        lines.iter().flat_map(draw).collect()
    }
}
