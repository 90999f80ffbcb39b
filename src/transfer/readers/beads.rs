//! The `issues.jsonl` of beads: one JSON object a line.

use std::io::Read;

use serde_json::Value;

use super::{
    Reading,
    fields::Fields,
    lines,
    ticket::{Ticket, person},
    words::bare,
};
use crate::model::{
    Priority, Result,
    import::{Item, LinkKind, MemoryRecord, Record},
};

pub const SOURCE: &str = "beads";

pub fn records(name: &str, source: impl Read, reading: &Reading) -> impl Iterator<Item = Result<Record>> {
    lines::records(name, source, move |line| {
        let issue = serde_json::from_slice(line).map_err(|cause| format!("not a JSON object: {cause}"))?;
        item(Fields(issue), reading)
    })
}

fn item(mut issue: Fields, reading: &Reading) -> Result<Item, String> {
    let is_memory = issue.0.remove("_type").is_some_and(|kind| kind == "memory");
    let mut required = |name| issue.text(&[name]).ok_or_else(|| format!("missing field `{name}`"));
    if is_memory {
        return Ok(Item::Memory(MemoryRecord {
            key: Some(required("key")?),
            body: required("value")?,
            tags: Default::default(),
        }));
    }
    let mut ticket = Ticket::new(reading, SOURCE, &required("id")?, &required("title")?);
    ticket.record.author = person(&issue.or_empty(&["created_by"]));
    ticket.record.created_at = issue.date("created_at", &mut ticket);
    ticket.record.updated_at = issue.date("updated_at", &mut ticket);
    ticket.record.completed_at = issue.date("closed_at", &mut ticket);
    // Beads leaves out what is empty, so a missing field is an empty one.
    ticket.description(issue.or_empty(&["description"]));
    ticket.section("Acceptance criteria", &issue.or_empty(&["acceptance_criteria"]));
    ticket.plan("Design", issue.or_empty(&["design"]));
    ticket.labels(issue.list(&["labels"]).unwrap_or_default());
    ticket.status(&issue.or_empty(&["status"]), None, None);
    ticket.kind(&issue.or_empty(&["issue_type"]));
    ticket.assignees(vec![issue.or_empty(&["assignee"])]);
    ticket.due("due_at", &issue.or_empty(&["due_at"]));
    let priority = issue.or_empty(&["priority"]);
    match priority.trim_start_matches(['p', 'P']).parse::<i64>() {
        Ok(number) => {
            ticket.ranked(&priority, Priority::try_from(number.clamp(0, 4) + 1).unwrap_or_default())
        }
        Err(_) => ticket.priority(&priority),
    }
    if let Some(reference) = issue.text(&["external_ref"]).filter(|reference| !reference.is_empty()) {
        ticket.record.fields.external_ref = reference;
    }
    links(&mut issue, &mut ticket);
    comments(&mut issue, &mut ticket);
    // These only count what the record itself lists.
    issue
        .0
        .retain(|key, _| !matches!(key.as_str(), "dependency_count" | "dependent_count" | "comment_count"));
    issue.keep_the_rest(&mut ticket);
    Ok(ticket.finish())
}

/// The links as beads wrote them stay among the fields that are kept, since some have no counterpart here.
fn links(issue: &mut Fields, ticket: &mut Ticket) {
    ticket.link(LinkKind::Parent, &issue.or_empty(&["parent"]));
    for link in issue.0.get("dependencies").and_then(Value::as_array).into_iter().flatten() {
        let kind = match bare(link["type"].as_str().unwrap_or("blocks")).as_str() {
            "blocks" | "conditionalblocks" | "waitsfor" => LinkKind::Needs,
            "parentchild" => LinkKind::Parent,
            _ => LinkKind::Related,
        };
        ticket.link(kind, link["depends_on_id"].as_str().unwrap_or_default());
    }
}

fn comments(issue: &mut Fields, ticket: &mut Ticket) {
    ticket.note("Notes", &issue.or_empty(&["notes"]), None);
    for mut comment in issue.objects(&["comments"]) {
        let at = comment.date("created_at", ticket);
        ticket.comment(comment.or_empty(&["text"]), &comment.or_empty(&["author"]), at, None);
    }
    // "Closed" is what beads writes when it is given no reason.
    if let Some(reason) =
        issue.text(&["close_reason"]).filter(|reason| !matches!(reason.trim(), "" | "Closed"))
    {
        ticket.comment(
            format!("**Closed:** {reason}"),
            "",
            ticket.record.completed_at.or(ticket.record.updated_at),
            None,
        );
    }
}
