//! Jira's wiki markup as Markdown, as far as it would otherwise read as something else.

use std::collections::HashMap;

pub(super) fn markdown(text: &str, people: &HashMap<String, String>) -> String {
    let mut lines = Vec::new();
    for (place, stretch) in stretches(text).into_iter().enumerate() {
        if place % 2 == 1 {
            lines.push(format!("```\n{}\n```", stretch.trim_matches('\n')));
        } else if !stretch.trim().is_empty() {
            lines.extend(stretch.trim_matches('\n').lines().map(|line| inline(&block(line), people)));
        }
    }
    lines.join("\n")
}

/// Prose and code, by turns.
fn stretches(mut text: &str) -> Vec<&str> {
    let mut stretches = Vec::new();
    while let Some((prose, code, rest)) = first_code(text) {
        stretches.extend([prose, code]);
        text = rest;
    }
    stretches.push(text);
    stretches
}

fn first_code(text: &str) -> Option<(&str, &str, &str)> {
    let opening = |(start, _)| {
        Some((start, ["{code", "{noformat"].into_iter().find(|tag| text[start..].starts_with(tag))?))
    };
    let (start, tag) = text.match_indices('{').find_map(opening)?;
    let (code, rest) = text[start..].split_once('}')?.1.split_once(&format!("{tag}}}"))?;
    Some((&text[..start], code, rest))
}

fn block(line: &str) -> String {
    let (mark, rest) = line.trim_start().split_once(' ').unwrap_or_default();
    match mark.as_bytes() {
        [b'h', level @ b'1'..=b'6', b'.'] => format!("{} {rest}", "#".repeat((level - b'0').into())),
        b"bq." => format!("> {rest}"),
        [outer @ .., last] if outer.len() < 8 && mark.bytes().all(|byte| matches!(byte, b'#' | b'*')) => {
            format!("{}{} {rest}", "   ".repeat(outer.len()), if *last == b'#' { "1." } else { "-" })
        }
        _ => line.to_owned(),
    }
}

/// Monospace, links and mentions.
fn inline(line: &str, people: &HashMap<String, String>) -> String {
    let code = replace_between(line, "{{", "}}", |code| Some(format!("`{code}`")));
    replace_between(&code, "[", "]", |inner| match inner.strip_prefix('~') {
        Some(id) => {
            let id = id.trim_start_matches("accountid:");
            Some(format!("@{}", people.get(id).map_or(id, String::as_str)))
        }
        None => {
            let mut parts = inner.split('|');
            let (text, address) = parts.next().zip(parts.next().filter(|address| address.contains(':')))?;
            Some(format!("[{text}]({address})"))
        }
    })
}

fn replace_between(mut text: &str, open: &str, close: &str, with: impl Fn(&str) -> Option<String>) -> String {
    let mut out = String::new();
    while let Some((before, (inner, rest))) =
        text.split_once(open).and_then(|(before, after)| Some((before, after.split_once(close)?)))
    {
        out.extend([before, &with(inner).unwrap_or_else(|| [open, inner, close].concat())]);
        text = rest;
    }
    out + text
}
