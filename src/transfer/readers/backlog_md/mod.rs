//! A Backlog.md folder: one Markdown file for each task, doc, decision and milestone.

mod front_matter;
mod sections;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{
    DateOrder, Reading,
    fields::Fields,
    folders::{self, name_of, numbers_in},
    ticket::{Ticket, person},
    words::Landing,
};
use crate::{
    model::{
        Result, Role, Status,
        import::{Draft, IdKind, Item, LinkKind, Record},
    },
    workspace::parse_yaml,
};
use sections::Sections;

pub const SOURCE: &str = "backlog.md";

#[derive(Clone, Copy, PartialEq)]
enum Shelf {
    /// With what lying there says of a task's status.
    Tasks(Option<Landing>),
    /// With what goes before a doc's title.
    Docs(&'static str),
}

/// Open tasks come first, so that a link to an id that was used twice means the open one.
const SHELVES: [(&str, Shelf); 9] = [
    ("tasks", Shelf::Tasks(None)),
    ("completed", Shelf::Tasks(Some(Landing::In(Status::Done)))),
    ("drafts", Shelf::Tasks(Some(Landing::Triage))),
    ("archive/tasks", Shelf::Tasks(Some(Landing::Archived))),
    ("archive/drafts", Shelf::Tasks(Some(Landing::Archived))),
    ("docs", Shelf::Docs("")),
    ("decisions", Shelf::Docs("Decision: ")),
    ("milestones", Shelf::Docs("Milestone: ")),
    ("archive/milestones", Shelf::Docs("Archived milestone: ")),
];

fn files(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let is_wanted = |name: String| name.ends_with(".md") && name != "readme.md";
    Ok(folders::walk(folder, depth)?
        .into_iter()
        .filter(|path| is_wanted(name_of(path).to_lowercase()))
        .collect())
}

/// The backlog's folder, given that, its `tasks` or the repository.
pub fn find(folder: &Path) -> Option<PathBuf> {
    let config =
        folders::text_of(&folder.join("backlog.config.yml")).ok().and_then(|text| parse_yaml(&text).ok());
    let named = config.and_then(|config| Fields(config).text(&["backlog_directory"]));
    let inside =
        named.iter().map(String::as_str).chain(["backlog", ".backlog", ""]).map(|name| folder.join(name));
    let above = folder
        .canonicalize()
        .ok()
        .filter(|folder| folder.ends_with("tasks"))
        .and_then(|folder| Some(folder.parent()?.to_owned()));
    let holds_tasks = |shelf: PathBuf| {
        files(&shelf, 1).is_ok_and(|files| files.iter().any(|file| name_of(file).contains(" - ")))
    };
    inside.chain(above).find(|root| SHELVES.iter().take(3).any(|(shelf, _)| holds_tasks(root.join(shelf))))
}

pub fn records(
    root: PathBuf,
    reading: &Reading,
) -> Result<impl ExactSizeIterator<Item = Result<Record>> + use<>> {
    let reading = Reading { dates: reading.dates.or(Some(DateOrder::DayFirst)), ..reading.clone() };
    let (mut all, mut milestones) = (Vec::new(), HashMap::new());
    for (name, shelf) in SHELVES {
        for path in files(&root.join(name), usize::MAX)? {
            if name.ends_with("milestones")
                && let Ok((id, title, ..)) = open(&path)
            {
                milestones.insert(id, title);
            }
            all.push((path, shelf));
        }
    }
    Ok(all.into_iter().map(move |(path, shelf)| {
        let item = match shelf {
            Shelf::Tasks(landing) => task(&path, landing, &milestones, &reading),
            Shelf::Docs(lead) => doc(&path, lead),
        };
        Ok(folders::record(&root, &path, item))
    }))
}

/// A file's id, title, other fields and text. Its name stands in for an id or a title that it lacks.
fn open(path: &Path) -> Result<(String, String, Fields, String), (usize, String)> {
    let text = folders::text_of(path).map_err(|cause| (1, cause))?;
    let (mut fields, body) = front_matter::read(&text)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let (id, slug) = stem.split_once(" - ").unwrap_or((&stem, &stem));
    let mut given = |name| fields.text(&[name]).filter(|text| !text.trim().is_empty());
    let (id, title) = (
        given("id").unwrap_or_else(|| id.to_owned()),
        given("title").unwrap_or_else(|| slug.replace('-', " ")),
    );
    Ok((id.trim().to_owned(), title, fields, body.to_owned()))
}

fn doc(path: &Path, lead: &str) -> Result<Item, (usize, String)> {
    let (id, title, mut fields, body) = open(path)?;
    let facts = [("Status", "status"), ("Date", "date")];
    let facts =
        facts.iter().filter_map(|(label, name)| Some(format!("**{label}:** {}\n\n", fields.text(&[name])?)));
    let body = facts.chain([body.trim().to_owned()]).collect();
    Ok(Item::Doc(Draft {
        title: format!("{lead}{title}"),
        body,
        source: format!("{SOURCE}:{id}"),
        change_note: String::new(),
    }))
}

/// The prefix is a setting that may have changed, and numbers may be padded: `task-07.1` is `BACK-7.01`.
fn plain_id(id: &str) -> String {
    let numbers: Vec<_> =
        numbers_in(id.rsplit('-').next().unwrap_or(id)).iter().map(u64::to_string).collect();
    match numbers.join(".") {
        number if number.is_empty() => id.to_owned(),
        number if id.to_lowercase().starts_with("draft") => format!("draft-{number}"),
        number => number,
    }
}

fn task(
    path: &Path,
    shelf: Option<Landing>,
    milestones: &HashMap<String, String>,
    reading: &Reading,
) -> Result<Item, (usize, String)> {
    let (id, title, mut fields, body) = open(path)?;
    if fields.0.is_empty() {
        return Err((1, "it has no front matter, between two lines of ---".to_owned()));
    }
    let mut ticket = Ticket::new(reading, SOURCE, &id, &title);
    // Archiving a task frees its id.
    (ticket.record.foreign_id, ticket.record.id_kind) = (plain_id(&id), IdKind::Reused);
    ticket.record.author = person(&fields.or_empty(&["reporter"]));
    ticket.record.created_at = fields.date("created_date", &mut ticket);
    ticket.record.updated_at = fields.date("updated_date", &mut ticket);
    ticket.record.completed_at = fields.date("completed_date", &mut ticket);
    ticket.due("due_date", &fields.or_empty(&["due_date"]));
    ticket.assignees(fields.list(&["assignee", "assignees"]).unwrap_or_default());
    ticket.labels(fields.list(&["labels"]).unwrap_or_default());
    let milestone = fields.or_empty(&["milestone"]);
    ticket.milestone(milestones.get(&milestone).unwrap_or(&milestone));
    ticket.priority(&fields.or_empty(&["priority"]));
    ticket.kind(&fields.or_empty(&["type"]));
    let status = fields.or_empty(&["status"]);
    match shelf {
        Some(Landing::Triage) => ticket.status("Draft", None, None),
        Some(Landing::In(_)) => ticket.status(&status, None, shelf),
        _ => ticket.status(&status, None, None),
    }
    ticket.record.archived |= shelf == Some(Landing::Archived);

    let parent = fields.text(&["parent_task_id"]).map(|parent| plain_id(&parent));
    let parent = parent.or_else(|| Some(plain_id(&id).rsplit_once('.')?.0.to_owned()));
    ticket.link(LinkKind::Parent, &parent.unwrap_or_default());
    fields
        .list(&["dependencies"])
        .iter()
        .flatten()
        .for_each(|needed| ticket.link(LinkKind::Needs, &plain_id(needed)));
    fields.keep_the_rest(&mut ticket);

    let Sections { description, plan, notes, comments, summary } = sections::split(&body);
    ticket.description(description);
    ticket.plan("Implementation plan", plan);
    ticket.note("Implementation notes", &notes, Some(Role::Dev));
    for comment in sections::comments(&comments) {
        let at = ticket.date("a comment's date", &comment.created).or(ticket.record.updated_at);
        ticket.comment(comment.body, &comment.author, at, None);
    }
    ticket.note("Final summary", &summary, Some(Role::Dev));
    Ok(ticket.finish())
}
