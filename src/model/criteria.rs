//! Acceptance criteria, which live in a task's description: its checkbox items, or, if it has
//! none, the items of its lists.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Error, Result, text};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    /// The item's own Markdown on one line, without its box or what is nested in it.
    pub text: String,
    pub checked: bool,
    /// Its `[ ]`, or the empty place where that would go.
    check_box: Range<usize>,
    /// Where the last item of its outermost list starts, and where that list ends.
    list_tail: Range<usize>,
}

/// An item that has been opened and not yet closed.
#[derive(Default)]
struct Open {
    check_box: Option<(Range<usize>, bool)>,
    /// The stretches of its first paragraph, one for each line.
    lines: Vec<Range<usize>>,
    on_new_line: bool,
    is_complete: bool,
}

pub fn list(description: &str) -> Vec<Listed> {
    let (mut boxed, mut bare) = (Vec::new(), Vec::new());
    let (mut open, mut list_tail) = (Vec::<Open>::new(), 0..0);
    // Inline elements are taken whole at their start, so what is inside them is passed over.
    let mut taken_to = 0;
    for (event, range) in
        Parser::new_ext(description, Options::ENABLE_TASKLISTS | Options::ENABLE_TABLES).into_offset_iter()
    {
        let is_inline = matches!(
            event,
            Event::Text(_)
                | Event::Code(_)
                | Event::InlineHtml(_)
                | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
        );
        let ends_text = matches!(event, Event::End(TagEnd::Paragraph | TagEnd::Item))
            || (!is_inline && matches!(&event, Event::Start(tag) if *tag != Tag::Paragraph));
        let depth = open.len();
        match (&event, open.last_mut().filter(|item| !item.is_complete)) {
            (Event::TaskListMarker(checked), Some(item)) => {
                item.check_box = Some((range.end - "[ ]".len()..range.end, *checked))
            }
            (Event::SoftBreak | Event::HardBreak, Some(item)) if range.start >= taken_to => {
                item.on_new_line = true
            }
            (_, Some(item)) if is_inline && range.start >= taken_to => {
                taken_to = range.end;
                // The parser leaves out the backslash of an escape.
                let start = range.start - usize::from(description[..range.start].ends_with('\\'));
                match item.lines.last_mut() {
                    Some(line) if !item.on_new_line => line.end = range.end,
                    _ => item.lines.push(start..range.end),
                }
                item.on_new_line = false;
            }
            (_, Some(item)) if ends_text => {
                item.is_complete = true;
                let words: Vec<_> =
                    item.lines.iter().flat_map(|line| description[line.clone()].split_whitespace()).collect();
                let listed = |check_box, checked| Listed {
                    text: words.join(" "),
                    checked,
                    check_box,
                    list_tail: list_tail.clone(),
                };
                match (item.check_box.clone(), item.lines.first()) {
                    (Some((place, checked)), Some(_)) => boxed.push(listed(place, checked)),
                    // What is nested in a plain item only explains it.
                    (None, Some(first)) if depth == 1 => bare.push(listed(first.start..first.start, false)),
                    _ => {}
                }
            }
            _ => {}
        }
        match event {
            Event::Start(Tag::Item) => {
                if open.is_empty() {
                    list_tail = range;
                }
                open.push(Open::default());
            }
            Event::End(TagEnd::Item) => drop(open.pop()),
            _ => {}
        }
    }
    if boxed.is_empty() { bare } else { boxed }
}

/// The criterion with this number, counting from 1.
pub fn numbered<T>(criteria: &[T], number: usize) -> Result<&T> {
    number.checked_sub(1).and_then(|index| criteria.get(index)).ok_or_else(|| {
        let hint =
            format!("the task has {}; see `backlog criteria list`", text::count(criteria.len(), "criterion"));
        Error::not_found(format!("there is no criterion {number}"), hint)
    })
}

/// Ticks or unticks criteria. The first tick gives them all boxes, so that none stops being one.
pub fn set_checked(description: &str, numbers: &[usize], checked: bool) -> Result<String> {
    let criteria = list(description);
    numbers.iter().try_for_each(|number| numbered(&criteria, *number).map(drop))?;
    let (mut edited, mut from) = (String::new(), 0);
    for (number, criterion) in (1..).zip(&criteria) {
        let is_checked = if numbers.contains(&number) { checked } else { criterion.checked };
        let is_bare = criterion.check_box.is_empty();
        if is_checked != criterion.checked || (is_bare && checked) {
            edited.extend([
                &description[from..criterion.check_box.start],
                if is_checked { "[x]" } else { "[ ]" },
                if is_bare { " " } else { "" },
            ]);
            from = criterion.check_box.end;
        }
    }
    edited += &description[from..];
    if !list(&edited).iter().map(|one| &one.text).eq(criteria.iter().map(|one| &one.text)) {
        return Err(Error::invalid(
            "the list cannot be given boxes as it is written",
            "put each item's text on the line of its bullet",
        ));
    }
    Ok(edited)
}

/// Adds a criterion after the last one, in the same list.
pub fn add(description: &str, criterion: &str) -> Result<String> {
    let criterion = text::squeezed(criterion);
    let line_break = if description.contains("\r\n") { "\r\n" } else { "\n" };
    let boxed = set_checked(description, &[], true)?;
    let before = list(&boxed);
    let edited = match before.last() {
        Some(Listed { list_tail, .. }) => {
            let line = &boxed[boxed[..list_tail.start].rfind('\n').map_or(0, |end| end + 1)..];
            let (indent, item) = line.split_at(line.find(|c| !matches!(c, ' ' | '\t' | '>')).unwrap_or(0));
            let digits = item.find(|c: char| !c.is_ascii_digit()).unwrap_or(0);
            let number =
                item[..digits].parse::<u32>().map(|number| (number + 1).to_string()).unwrap_or_default();
            let mark = item[digits..].chars().next().unwrap_or('-');
            let (head, tail) =
                boxed.split_at(boxed[..list_tail.end].trim_end_matches([' ', '\t', '\r', '\n']).len());
            format!("{head}{line_break}{indent}{number}{mark} [ ] {criterion}{tail}")
        }
        None => {
            let gap = if boxed.trim().is_empty() { "" } else { line_break };
            let end = if boxed.is_empty() || boxed.ends_with('\n') { "" } else { line_break };
            format!("{boxed}{end}{gap}## Acceptance criteria{line_break}- [ ] {criterion}")
        }
    };
    if !list(&edited).iter().map(|one| &one.text).eq(before.iter().map(|one| &one.text).chain([&criterion])) {
        return Err(Error::invalid(
            "the new criterion would not be read as one",
            "close any open code block in the description, or edit it by hand",
        ));
    }
    Ok(edited)
}
