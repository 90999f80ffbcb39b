//! The parts of a task's text. Older files have only headings; newer ones also mark each part with HTML comments.

use crate::transfer::readers::words::bare;

#[derive(Default)]
pub(super) struct Sections {
    /// With the criteria and the definition of done.
    pub description: String,
    pub plan: String,
    pub notes: String,
    pub comments: String,
    pub summary: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Description,
    Checklist,
    Plan,
    Notes,
    Comments,
    Summary,
}

fn part_named(heading: &str) -> Option<Part> {
    Some(match bare(heading).trim_end_matches("optional") {
        "description" => Part::Description,
        "acceptancecriteria" | "definitionofdone" => Part::Checklist,
        "implementationplan" => Part::Plan,
        "implementationnotes" => Part::Notes,
        "comments" => Part::Comments,
        "finalsummary" => Part::Summary,
        _ => return None,
    })
}

/// What a marker such as `<!-- AC:BEGIN -->` names, and whether it opens it.
fn marker(line: &str) -> Option<(&str, bool)> {
    let (name, end) = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?.trim().rsplit_once(':')?;
    matches!(end, "BEGIN" | "END").then_some((name, end == "BEGIN"))
}

/// `- [ ] #1 Text` without its number, since ours are counted.
fn unnumbered(line: &str) -> String {
    let numbered = line.split_once("] #").and_then(|(check_box, rest)| {
        let (number, text) = rest.split_once(' ')?;
        (check_box.trim_start().len() == "- [ ".len() && number.parse::<u32>().is_ok())
            .then(|| format!("{check_box}] {text}"))
    });
    numbered.unwrap_or_else(|| line.to_owned())
}

pub(super) fn split(body: &str) -> Sections {
    let mut sections = Sections::default();
    let (mut part, mut is_marked, mut is_code) = (Part::Description, false, false);
    for line in body.lines() {
        if let Some((name, opens)) = marker(line).filter(|(name, _)| *name != "COMMENT") {
            (is_marked, is_code) = (opens, false);
            part = if opens && matches!(name, "AC" | "DOD") { Part::Checklist } else { part };
            continue;
        }
        is_code ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        if let Some(named) = line.strip_prefix("## ").filter(|_| !is_marked && !is_code).and_then(part_named)
        {
            part = named;
            if part != Part::Checklist {
                continue;
            }
        }
        let text = match part {
            Part::Description | Part::Checklist => &mut sections.description,
            Part::Plan => &mut sections.plan,
            Part::Notes => &mut sections.notes,
            Part::Comments => &mut sections.comments,
            Part::Summary => &mut sections.summary,
        };
        text.extend([&if part == Part::Checklist { unnumbered(line) } else { line.to_owned() }, "\n"]);
    }
    let Sections { description, plan, notes, comments, summary } = &mut sections;
    [description, plan, notes, comments, summary].into_iter().for_each(|text| *text = text.trim().to_owned());
    sections
}

#[derive(Default)]
pub(super) struct Comment {
    pub author: String,
    pub created: String,
    pub body: String,
}

/// Each has optional `author:` and `created:` lines, and lies between two markers, or has its body between two `---`.
pub(super) fn comments(text: &str) -> Vec<Comment> {
    let has_markers = text.lines().any(|line| marker(line).is_some());
    let (mut comments, mut comment, mut in_body) = (Vec::new(), Comment::default(), false);
    for line in text.lines() {
        let is_rule = !has_markers && line.trim() == "---";
        match line.split_once(':').filter(|_| !in_body) {
            _ if marker(line).is_some() || (is_rule && in_body) => {
                comments.push(std::mem::take(&mut comment));
                in_body = false;
            }
            _ if is_rule => in_body = true,
            Some(("author", name)) => name.trim().clone_into(&mut comment.author),
            Some(("created", date)) => date.trim().clone_into(&mut comment.created),
            Some(("index", _)) => {}
            _ => {
                in_body |= has_markers;
                comment.body.extend([line, "\n"]);
            }
        }
    }
    let trimmed = |comment: Comment| Comment { body: comment.body.trim().to_owned(), ..comment };
    comments.into_iter().chain([comment]).map(trimmed).collect()
}
