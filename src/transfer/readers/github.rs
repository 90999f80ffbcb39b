//! What `gh issue list --json` prints, or GitHub's REST API returns: issues with whichever fields were asked for.

use serde_json::value::RawValue;

use super::{
    Reading,
    fields::Fields,
    ticket::{Ticket, person},
    words::{self, Landing},
};
use crate::model::{
    Error, Result,
    import::{IdKind, Item, Record},
};

pub const SOURCE: &str = "github";

pub fn records(name: &str, text: String, reading: &Reading) -> Result<impl Iterator<Item = Result<Record>>> {
    let unfit = |cause| {
        Error::invalid(
            format!("{name} is not valid JSON: {cause}"),
            "save the output of `gh issue list --json` again",
        )
    };
    let mut issues = Vec::new();
    // Several pages may follow one another.
    for page in serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>() {
        let page = page.map_err(unfit)?;
        issues.extend(if page.get().starts_with('[') {
            serde_json::from_str(page.get()).map_err(unfit)?
        } else {
            vec![page]
        });
    }
    let (mut line, mut counted) = (1, 0);
    let places = issues.into_iter().map(|issue: &RawValue| {
        let start = issue.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        (line, start..start + issue.get().len())
    });
    let places: Vec<_> = (1..).zip(places).collect();
    // GitHub lists the newest first.
    Ok(places.into_iter().rev().map(move |(number, (line, range))| {
        let issue = serde_json::from_str(&text[range]).map_err(|_| "not a JSON object".to_owned());
        let item = issue.and_then(|issue| item(Fields(issue), reading)).unwrap_or_else(Item::Unreadable);
        Ok(Record { at: format!("{name}:{line} (item {number})"), item })
    }))
}

fn item(mut issue: Fields, reading: &Reading) -> Result<Item, String> {
    let title = issue.text(&["title"]).ok_or("it has no title; ask `gh` for that field too")?;
    let url = issue.or_empty(&["html_url", "url"]);
    let number =
        issue.text(&["number"]).unwrap_or_else(|| url.rsplit('/').next().unwrap_or_default().to_owned());
    let mut ticket = Ticket::new(reading, SOURCE, &number, &title);
    // Every repository counts from 1.
    ticket.record.id_kind = IdKind::Reused;
    ticket.record.fields.external_ref =
        if url.is_empty() && !number.is_empty() { format!("#{number}") } else { url };
    ticket.record.author = person(&issue.or_empty(&["author", "user"]));
    ticket.record.created_at = issue.date("createdAt", &mut ticket);
    ticket.record.updated_at = issue.date("updatedAt", &mut ticket);
    ticket.record.completed_at = issue.date("closedAt", &mut ticket);
    issue.text(&["body"]).into_iter().for_each(|body| ticket.description(body.replace("\r\n", "\n")));
    issue.list(&["assignees"]).into_iter().for_each(|names| ticket.assignees(names));
    issue.list(&["labels"]).into_iter().for_each(|names| ticket.labels(names));
    ticket.milestone(&issue.or_empty(&["milestone"]));
    issue
        .text(&["issueType", "type"])
        .filter(|kind| !kind.is_empty())
        .into_iter()
        .for_each(|kind| ticket.kind(&kind));
    ticket.classify_by_labels();
    state(&mut issue, &mut ticket);
    for mut comment in issue.objects(&["comments"]) {
        let at = comment.date("createdAt", &mut ticket);
        ticket.comment(
            comment.or_empty(&["body"]).replace("\r\n", "\n"),
            &comment.or_empty(&["author", "user"]),
            at,
            None,
        );
    }
    issue.keep_the_rest(&mut ticket);
    Ok(ticket.finish())
}

fn state(issue: &mut Fields, ticket: &mut Ticket) {
    let reason =
        issue.text(&["stateReason"]).filter(|reason| words::landing(reason) == Some(Landing::Archived));
    let closed =
        issue.text(&["closed"]).map(|closed| closed == "true").or(ticket.record.completed_at.map(|_| true));
    let state =
        issue.text(&["state"]).or(closed.map(|closed| if closed { "CLOSED" } else { "OPEN" }.to_owned()));
    reason.or(state).into_iter().for_each(|word| ticket.status(&word, None, None));
}
