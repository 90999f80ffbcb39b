//! What there is to tell about a project.

use super::{Context, Topic, budget::Part, memory_entry};
use crate::{
    model::{Card, Result, Status, TaskSort},
    ops::{Query, Reader, doc::ListDocs, task::Selection},
    store::Window,
};

pub(super) fn gather(reader: &Reader, budget: usize) -> Result<(Context, Vec<Part>)> {
    let project = reader.required_project()?;
    let alias = &project.alias;
    let lanes = reader.store.lanes(Some(project.key))?;
    let (mut work, mut counts, mut open) = (Vec::new(), Vec::new(), 0);
    for status in [Status::Doing, Status::Blocked, Status::Review, Status::Todo] {
        let filter = Selection { statuses: vec![status], ..Selection::default() }.filter(reader, &lanes)?;
        // A long column must not crowd out To do, where an agent's next task is.
        let limit = if status == Status::Todo { budget / 80 } else { budget / 800 } + 1;
        let (numbers, total) =
            reader.store.list_tasks(&filter, TaskSort::Priority, Window { offset: 0, limit })?;
        work.extend(reader.present_cards(&numbers)?.iter().map(work_entry));
        counts.push(format!("{total} {status}"));
        open += total;
    }
    let docs = ListDocs {}.run(reader)?.docs;
    let docs = docs
        .iter()
        .map(|doc| format!("- {} (v{}): `backlog doc show {}`", doc.title, doc.current_version, doc.id));
    let description = Some(project.description.trim_end().to_owned()).filter(|text| !text.is_empty());
    let part = |topic, noun, share, how, entries| Part { topic, entries, unread: 0, noun, share, how };
    let parts = vec![
        part(
            Topic::Description,
            "description",
            10,
            format!("backlog project show {alias}"),
            description.into_iter().collect(),
        ),
        part(
            Topic::Memory,
            "memory entry",
            50,
            format!("backlog memory list -p {alias}"),
            reader.memory_of(project.key)?.iter().map(memory_entry).collect(),
        ),
        part(Topic::Docs, "doc", 10, format!("backlog doc list -p {alias}"), docs.collect()),
        Part {
            unread: open - work.len(),
            ..part(
                Topic::OpenWork,
                "open task",
                30,
                format!("backlog task list -p {alias} --status todo,doing,review,blocked --brief"),
                work,
            )
        },
    ];
    let summary = format!("{}; agents close by: {}", counts.join(", "), project.close_by);
    Ok((
        Context {
            project: project.alias,
            task: None,
            title: project.name,
            summary,
            sections: Vec::new(),
            omitted: Vec::new(),
        },
        parts,
    ))
}

fn work_entry(card: &Card) -> String {
    let owner = card.owner().map(|owner| format!(", {owner}")).unwrap_or_default();
    let waiting = if card.waiting_for.is_empty() { "" } else { ", waiting" };
    format!("- {} [{}, {}{owner}{waiting}] {}", card.number, card.status, card.priority, card.title)
}
