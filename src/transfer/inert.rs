//! Users' text, made safe for a file that a Markdown viewer or a spreadsheet opens.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::model::text;

/// Whether following the link could only show something. Without a scheme it is relative.
pub(super) fn is_plain_link(address: &str) -> bool {
    let scheme = address.split(['/', '?', '#']).next().and_then(|start| start.split_once(':'));
    scheme.is_none_or(|(scheme, _)| {
        ["http", "https", "mailto"].iter().any(|plain| scheme.eq_ignore_ascii_case(plain))
    })
}

/// Nothing in it runs, and nothing in it changes how the text after it is read.
pub(super) fn markdown(written: &str) -> String {
    const PASSES: usize = 8;
    let mut markdown = text::block(written).into_owned();
    if !markdown.contains(['<', '[', '`', '~']) {
        return markdown;
    }
    // Escaping a tag can change how what follows it is read.
    for _ in 0..PASSES {
        let escaped = escape(&markdown);
        if escaped == markdown {
            return with_fence_closed(markdown);
        }
        markdown = escaped;
    }
    with_fence_closed(markdown.replace('<', "&lt;").replace('[', "&#91;"))
}

/// The same for text that follows other text on its line, where it cannot open a block.
pub(super) fn inline(written: &str) -> String {
    markdown(&format!("x {}", text::line(written))).split_off("x ".len())
}

/// A bare tag such as `<idle>` is left as typed, unless a browser would run it, or hide or misread what follows it.
fn is_harmless(tag: &str) -> bool {
    const ACTIVE: &[&str] = &[
        "title",
        "template",
        "xmp",
        "noembed",
        "noframes",
        "noscript",
        "select",
        "listing",
        "frameset",
        "dialog",
        "datalist",
        "rp",
        "video",
        "audio",
        "canvas",
        "meter",
        "progress",
        "table",
        "script",
        "style",
        "iframe",
        "object",
        "embed",
        "svg",
        "math",
        "textarea",
        "plaintext",
        "pre",
        "details",
    ];
    let name = tag.trim_start_matches('/').split_once('>').map(|(name, _)| name.trim_end_matches([' ', '/']));
    name.is_some_and(|name| {
        name.chars().all(|c| c.is_alphanumeric() || c == '-')
            && !ACTIVE.iter().any(|active| name.eq_ignore_ascii_case(active))
    })
}

fn escape(markdown: &str) -> String {
    let parser = Parser::new(markdown);
    let definitions = parser.reference_definitions().iter();
    let opener = |start: usize| markdown[start..].find(['[', '<']).map(|offset| start + offset);
    let mut places: Vec<_> = definitions
        .filter(|(_, link)| !is_plain_link(&link.dest))
        .filter_map(|(_, link)| opener(link.span.start))
        .collect();
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Html(_) | Event::InlineHtml(_) => {
                let tags = markdown[range.clone()].match_indices('<').map(|(offset, _)| range.start + offset);
                places.extend(tags.filter(|at| !is_harmless(&markdown[at + 1..range.end])));
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                if !is_plain_link(&dest_url) =>
            {
                places.extend(opener(range.start))
            }
            _ => {}
        }
    }
    places.sort_unstable();
    places.dedup();
    let (mut safe, mut from) = (String::new(), 0);
    for at in places {
        safe.extend([&markdown[from..at], if markdown[at..].starts_with('<') { "&lt;" } else { "&#91;" }]);
        from = at + 1;
    }
    safe + &markdown[from..]
}

fn with_fence_closed(markdown: String) -> String {
    let probe = format!("{markdown}\n\nafter");
    let open = Parser::new(&probe).into_offset_iter().find(|(event, range)| {
        matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))) && range.end == probe.len()
    });
    let Some((_, range)) = open else { return markdown };
    let opening = probe[range].trim_start();
    let fence: String = opening.chars().take_while(|c| opening.starts_with(*c)).collect();
    format!("{}\n{fence}", markdown.trim_end_matches('\n'))
}

fn is_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\n'])
}

/// A leading `'` makes a spreadsheet show a formula instead of running it.
pub(super) fn cell(cell: &str) -> String {
    let cell = crate::model::text::block(cell);
    if is_formula(&cell) { format!("'{cell}") } else { cell.into_owned() }
}

/// Without the `'` that an export put before a formula.
pub(super) fn cell_as_typed(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}
