//! What counts as a word, for the index and for queries alike.

use std::{borrow::Cow, ops::Range};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Scripts that are written without spaces, and emoji. Each such character is a word of its own,
/// so that a run of them is found as a phrase anywhere within a longer run.
fn stands_alone(c: char) -> bool {
    match c {
        '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => c.is_alphanumeric(),
        '\u{3005}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' => c.is_alphanumeric(),
        '\u{ff66}'..='\u{ff9d}' | '\u{20000}'..='\u{3ffff}' => true,
        '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1f3fa}' | '\u{1f400}'..='\u{1faff}' => true,
        _ => false,
    }
}

/// The word without case or accents.
fn fold(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            word.to_ascii_lowercase().into()
        } else {
            word.into()
        };
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{0300}'..='\u{036f}' | '\u{fe00}'..='\u{fe0f}' => {}
            // Unicode does not take these apart, though people type them without their stroke.
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            c if c.is_ascii() && !c.is_ascii_alphanumeric() => {}
            c => folded.push(c),
        }
    }
    folded.into()
}

/// Each word's place in the text, and its folded form.
pub fn words(text: &str) -> impl Iterator<Item = (Range<usize>, Cow<'_, str>)> {
    let mut chars = text.char_indices().peekable();
    let next_word = move || {
        let (start, first) = chars.find(|(_, c)| c.is_alphanumeric() || stands_alone(*c))?;
        let continues = |c: char| {
            (c.is_alphanumeric() && !stands_alone(c) && !stands_alone(first))
                || (!c.is_ascii() && is_combining_mark(c))
        };
        while chars.next_if(|(_, c)| continues(*c)).is_some() {}
        let end = chars.peek().map_or(text.len(), |(at, _)| *at);
        Some((start..end, fold(&text[start..end])))
    };
    std::iter::from_fn(next_word).filter(|(_, word)| !word.is_empty())
}

/// The text in a form whose words are simply its runs of ASCII letters, digits and other characters.
pub fn indexable(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    words(text).fold(String::with_capacity(text.len()), |all, (_, word)| all + &word + " ").into()
}
