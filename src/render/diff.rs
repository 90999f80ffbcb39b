//! The difference between two versions of a text.

use std::time::{Duration, Instant};

use ratatui::style::Style;
use similar::{ChangeTag, InlineChangeOptions, TextDiff};

use super::{Line, Theme, Tone, hanging, plain, span};

/// Lines marked `-` and `+`, with the changed words within them highlighted.
pub fn render(old: &str, new: &str, width: usize, theme: &Theme) -> Vec<Line> {
    const CONTEXT: usize = 3;
    // Past the deadline the diff is still true, only coarser.
    let deadline = Instant::now() + Duration::from_millis(200);
    // A missing line break at the very end is no change worth showing.
    let [old, new] = [old, new].map(|text| format!("{}\n", text.trim_end_matches(['\r', '\n'])));
    let diff = TextDiff::configure().deadline(deadline).diff_lines(old.as_str(), new.as_str());
    let mut words = InlineChangeOptions::new();
    words.min_ratio(0.3);
    let mut lines = Vec::new();
    for (index, group) in diff.grouped_ops(CONTEXT).iter().enumerate() {
        if index > 0 {
            lines.push(theme.muted("  ⋮").into());
        }
        for change in group
            .iter()
            .flat_map(|op| diff.iter_inline_changes_with_options_deadline(op, words, Some(deadline)))
        {
            let (sign, style) = match change.tag() {
                ChangeTag::Equal => ("  ", Style::new()),
                ChangeTag::Delete => ("- ", theme.style(Tone::Bad)),
                ChangeTag::Insert => ("+ ", theme.style(Tone::Good)),
            };
            let piece = |(changed, text): &(bool, &str)| {
                span(text.trim_end_matches(['\r', '\n']), if *changed { style.reversed() } else { style })
            };
            let spans: Vec<_> = change.values().iter().map(piece).collect();
            lines.extend(hanging(&[span(sign, style.bold())], &[plain("  ")], &spans, width));
        }
    }
    if lines.is_empty() {
        lines.push(theme.muted("The two texts are the same.").into());
    }
    lines
}
