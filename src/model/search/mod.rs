//! Search, as far as it needs no index: what a word is, what a query means, and snippets.

mod query;
mod words;

pub use query::{Field, Phrase, SearchQuery, terms};
pub use words::{indexable, words};

use super::{keywords, text};

keywords! {
    /// In the order in which results are listed.
    Searched, "kind" {
        Task = "task" | "tasks",
        Memory = "memory",
        Doc = "doc" | "docs",
        Plan = "plan" | "plans",
        Comment = "comment" | "comments",
    }
}

/// One line of `text` around the first place where the query matches.
pub fn snippet(text: &str, query: &SearchQuery) -> String {
    const BEFORE: usize = 40;
    const LENGTH: usize = 160;
    let hit = query.first_match(text).map_or(0, |range| range.start);
    let lead = text[..hit].char_indices().rev().nth(BEFORE).map_or(0, |(at, _)| at);
    let start = if lead == 0 { 0 } else { text[lead..hit].find(' ').map_or(lead, |space| lead + space + 1) };
    let end = text[start..].char_indices().nth(LENGTH).map_or(text.len(), |(at, _)| start + at);
    let words = super::text::squeezed(&text[start..end]);
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    format!("{}{}{}", ellipsis(start > 0), text::line(&words), ellipsis(end < text.len()))
}
