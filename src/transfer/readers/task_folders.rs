//! The worktree plugin's `tasks/`: an `INDEX.md`, and for each task a folder with its text, progress and review.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{
    Reading,
    fields::Fields,
    folders::{self, name_of},
    ticket::Ticket,
    words::{self, Landing},
};
use crate::model::{
    Error, Result, Role, Status,
    import::{IdKind, Item, LinkKind, ProgressRecord, Record},
};

pub const SOURCE: &str = "tasks";
const INDEX: &str = "INDEX.md";
const FILES: [&str; 4] = ["TASK.md", "PRD.md", "PROGRESS.md", "REVIEW.md"];

fn task_folders(root: &Path) -> Result<Vec<PathBuf>> {
    let mut found = [folders::walk(root, 1)?, folders::walk(&root.join("archive"), 2)?].concat();
    found.retain(|folder| !folder.is_symlink() && FILES.iter().any(|file| folder.join(file).exists()));
    Ok(found)
}

/// The `tasks` folder, given that or the repository.
pub fn find(folder: &Path) -> Option<PathBuf> {
    let holds_tasks =
        |root: &PathBuf| root.join(INDEX).exists() || task_folders(root).is_ok_and(|found| !found.is_empty());
    [folder.join("tasks"), folder.to_owned()].into_iter().find(holds_tasks)
}

pub fn records<'a>(
    root: &Path,
    reading: &'a Reading,
) -> Result<impl ExactSizeIterator<Item = Result<Record>> + use<'a>> {
    let index = root.join(INDEX);
    let text = index
        .exists()
        .then(|| folders::text_of(&index))
        .transpose()
        .map_err(|cause| Error::invalid(cause, "correct the file"))?;
    let mut rows = rows(&text.unwrap_or_default());
    let mut tasks = Vec::new();
    for folder in task_folders(root)? {
        let name = name_of(&folder).to_lowercase();
        let names_it = |id: &str| {
            name.strip_prefix(&id.to_lowercase()).is_some_and(|slug| slug.is_empty() || slug.starts_with('-'))
        };
        let row = rows.iter().position(|(id, _)| names_it(id)).map(|place| rows.remove(place));
        tasks.push((row, Some(folder)));
    }
    tasks.extend(rows.into_iter().map(|row| (Some(row), None)));
    let root = root.to_owned();
    Ok(tasks.into_iter().map(move |(row, folder)| {
        let is_archived = folder.as_ref().is_some_and(|folder| folder.starts_with(root.join("archive")));
        let item = task(row, folder.as_deref(), is_archived, reading).map_err(|cause| (1, cause));
        Ok(folders::record(&root, folder.as_ref().unwrap_or(&index), item))
    }))
}

/// The rows of every table that lists tasks, each with its id. A dash is an empty cell.
fn rows(index: &str) -> Vec<(String, Fields)> {
    let (mut rows, mut header, mut cells) = (Vec::new(), Vec::new(), Vec::<String>::new());
    for event in Parser::new_ext(index, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(Tag::TableCell) => cells.push(String::new()),
            Event::Text(text) | Event::Code(text) => {
                cells.last_mut().into_iter().for_each(|cell| cell.push_str(&text))
            }
            Event::End(TagEnd::TableHead) => header = std::mem::take(&mut cells),
            Event::End(TagEnd::TableRow) => {
                let cells = cells.drain(..).map(|cell| cell.trim().trim_matches(['-', '—']).into());
                let mut row = Fields(header.iter().cloned().zip(cells).collect());
                let is_task = ["title", "status"]
                    .iter()
                    .all(|name| header.iter().any(|cell| words::bare(cell) == *name));
                let id = row.text(&["id", "#"]).filter(|id| is_task && !id.is_empty());
                rows.extend(id.map(|id| (id, row)));
            }
            _ => {}
        }
    }
    rows
}

/// `**Name:** value`
fn labelled(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim().strip_prefix("**")?.split_once(":**")?;
    Some((name, value.trim().trim_matches('`')))
}

/// The heading, the labelled lines under it, and the rest.
fn opening(text: &str) -> (&str, Fields, String) {
    let mut lines = text.trim_start().lines().peekable();
    let heading = lines.next_if(|line| line.starts_with("# ")).map_or("", |line| line[2..].trim());
    let mut fields = Fields(Default::default());
    while let Some(line) = lines.next_if(|line| matches!(line.trim(), "" | "---") || labelled(line).is_some())
    {
        fields.0.extend(labelled(line).map(|(name, value)| (name.to_owned(), value.into())));
    }
    (heading, fields, lines.collect::<Vec<_>>().join("\n").trim_end().to_owned())
}

/// `CRANE-12` of `CRANE-12-fix-login`.
fn id_of_folder(name: &str) -> String {
    let parts: Vec<_> = name.split('-').collect();
    let number = parts.iter().position(|part| part.parse::<u64>().is_ok());
    parts[..number.map_or(parts.len(), |place| place + 1)].join("-")
}

fn task(
    row: Option<(String, Fields)>,
    folder: Option<&Path>,
    is_archived: bool,
    reading: &Reading,
) -> Result<Item, String> {
    let mut files = folder
        .map(|folder| folders::walk(folder, 1))
        .transpose()
        .map_err(|error| error.message)?
        .unwrap_or_default();
    let mut take = |name: &str| {
        let place = files.iter().position(|path| path.ends_with(name));
        place.map(|place| folders::text_of(&files.remove(place))).transpose()
    };
    let text = take("TASK.md")?.map_or_else(|| take("PRD.md"), |text| Ok(Some(text)))?.unwrap_or_default();
    let (progress, review) = (take("PROGRESS.md")?, take("REVIEW.md")?);
    let (heading, mut own, description) = opening(&text);
    let name = folder.map(name_of).unwrap_or_default();
    let is_listed = row.is_some();
    let (id, mut row) = row.unwrap_or_else(|| (id_of_folder(&name), Fields(Default::default())));
    // The plugin keeps the index up to date, and not always the task's own lines.
    let mut field = |name| {
        [row.text(&[name]), own.text(&[name])]
            .into_iter()
            .flatten()
            .find(|text| !text.is_empty())
            .unwrap_or_default()
    };
    let heading = heading
        .split_once(": ")
        .filter(|(lead, _)| lead.contains(&id) || lead.starts_with("Task"))
        .map_or(heading, |(_, title)| title);
    let titles = [heading, &field("title"), &name].map(str::to_owned);
    let mut ticket =
        Ticket::new(reading, SOURCE, &id, titles.iter().find(|title| !title.is_empty()).unwrap_or(&id));
    ticket.record.id_kind = IdKind::Reused;
    if titles[1] != ticket.record.fields.title {
        ticket.keep("title in the index", titles[1].as_str());
    }
    ticket.record.created_at = ticket.date("Created", &field("created"));
    ticket.description(description);
    ticket.priority(&field("priority"));

    let needs = field("dependencies");
    let is_id =
        |word: &&str| word.ends_with(|c: char| c.is_ascii_digit()) && word.contains('-') == id.contains('-');
    let needs = needs.split(|c: char| !c.is_alphanumeric() && c != '-').filter(is_id);
    needs.for_each(|needed| ticket.link(LinkKind::Needs, needed));
    let status = field("status");
    let status = status.split('(').next().unwrap_or_default();
    let for_certain = match words::landing(status) {
        Some(Landing::Archived) => None,
        _ if is_archived && !is_listed => Some(Landing::In(Status::Done)),
        // There, Blocked means waiting for other tasks. Here it would mean waiting for a person.
        Some(Landing::In(Status::Blocked)) if !ticket.record.links.is_empty() => {
            Some(Landing::In(Status::Todo))
        }
        _ => None,
    };
    ticket.status(status, for_certain, None);
    [own, row].into_iter().for_each(|fields| fields.keep_the_rest(&mut ticket));

    ticket.record.progress = progress.filter(|body| !body.trim().is_empty()).map(|body| {
        let next = body
            .lines()
            .filter_map(labelled)
            .find(|(name, next)| words::bare(name) == "nextstep" && !next.is_empty());
        ProgressRecord {
            next: next.map_or("Read this log", |(_, next)| next).to_owned(),
            body: body.trim().to_owned(),
        }
    });
    ticket.note("Review", review.unwrap_or_default().trim(), Some(Role::Qa));
    for file in files {
        match file.extension().filter(|end| *end == "md").and_then(|_| folders::text_of(&file).ok()) {
            Some(text) => ticket.note(&name_of(&file), text.trim(), None),
            None => ticket
                .record
                .warnings
                .push(format!("{} is left out, since it is not Markdown", name_of(&file))),
        }
    }
    Ok(ticket.finish())
}
