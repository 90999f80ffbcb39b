//! Users' text on its way out: it stays text, whatever it holds.

use std::borrow::Cow;

/// Whether a terminal would act on this character, or reorder the text around it.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// A visible stand-in for a control code: `␛` for escape, and so on.
fn picture(c: char) -> char {
    match u32::from(c) {
        code @ 0..0x20 => char::from_u32(0x2400 + code).unwrap_or(char::REPLACEMENT_CHARACTER),
        0x7f => '␡',
        _ => char::REPLACEMENT_CHARACTER,
    }
}

/// The text for one row of a terminal: line breaks and tabs become spaces.
pub fn line(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let shown = |c| match c {
        '\n' | '\t' => ' ',
        c if is_control(c) => picture(c),
        c => c,
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// The text for a terminal, with its line breaks and tabs.
pub fn block(text: &str) -> Cow<'_, str> {
    let hidden = |c| is_control(c) && !matches!(c, '\n' | '\t');
    if !text.contains(hidden) {
        return text.into();
    }
    text.replace("\r\n", "\n").chars().map(|c| if hidden(c) { picture(c) } else { c }).collect()
}

/// The first `most` characters, and an ellipsis if there were more.
pub fn start(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// As much of a log's end as is worth reading in a comment.
pub fn last_lines(log: &str) -> String {
    let mut lines: Vec<_> = log.lines().rev().take(25).map(|line| start(line, 300)).collect();
    lines.reverse();
    lines.join("\n")
}

/// The text in quotes, for a message; cut if it is long.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", line(&start(text, 120)).replace('\\', "\\\\").replace('"', "\\\""))
}

/// Joins two texts with a line break, unless one is already there.
pub fn append(text: &str, more: &str) -> String {
    let joined = text.is_empty() || text.ends_with('\n') || more.starts_with('\n');
    [text, more].join(if joined { "" } else { "\n" })
}

/// `1 task`, `2 tasks`.
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        _ if noun.ends_with("criterion") => format!("{number} {}a", noun.trim_end_matches("on")),
        (_, Some(stem)) if !stem.ends_with(['a', 'e', 'o']) => format!("{number} {stem}ies"),
        _ => format!("{number} {noun}s"),
    }
}

/// The same JSON, with the control codes that JSON leaves bare written as escapes too.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    let bare = |c: char| c > '~' && is_control(c);
    // Every such code opens with one of these bytes, and a scan for them is much faster than decoding.
    if !json
        .as_bytes()
        .chunks(64)
        .any(|chunk| chunk.iter().fold(false, |found, byte| found | matches!(byte, 0x7f | 0xc2 | 0xe2)))
    {
        return json.into();
    }
    let mut inert = String::with_capacity(json.len());
    let mut from = 0;
    for (at, code) in json.match_indices(bare) {
        inert.push_str(&json[from..at]);
        inert.extend(code.chars().map(|c| format!("\\u{:04x}", u32::from(c))));
        from = at + code.len();
    }
    (inert + &json[from..]).into()
}

/// `13 B`, `4.2 KiB`, `1.0 MiB`.
pub fn size(bytes: u32) -> String {
    match f64::from(bytes) {
        ..1024.0 => format!("{bytes} B"),
        bytes @ ..1_048_576.0 => format!("{:.1} KiB", bytes / 1024.0),
        bytes => format!("{:.1} MiB", bytes / 1_048_576.0),
    }
}

/// The words, with one space between each two.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
