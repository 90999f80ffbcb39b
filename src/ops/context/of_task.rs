//! What there is to tell about one task.

use std::{cmp::Reverse, collections::HashSet};

use super::{Context, Topic, budget::Part, memory_entry};
use crate::{
    model::{
        Actor, ActorKind, AttachmentOwner, Comment, Criterion, Memory, Result, Status, Task, TaskRef,
        Timestamp, Verdict, search::words, text,
    },
    ops::{
        Query, Reader,
        delivery::{Asked, History},
        task::ShowTask,
    },
    store::ProgressRow,
};

/// Older ones would only crowd out the plan and the comments.
const CHECKPOINTS: usize = 5;

pub(super) fn gather(reader: &Reader, task: TaskRef, budget: usize) -> Result<(Context, Vec<Part>)> {
    let row = reader.task(task)?;
    let task = ShowTask { with_comments: false, ..ShowTask::whole(task) }.run(reader)?;
    let number = task.number;
    // No entry is shorter than this, so more could never fit.
    let (comments, comment_count) = reader.store.latest_comments_of(number, budget / 24 + 1)?;
    let comments: Vec<_> =
        comments.into_iter().map(|comment| Reader::present_comment(&row, comment)).collect();
    let part =
        |topic, noun, share, how: String, entries| Part { topic, entries, unread: 0, noun, share, how };
    let list_comments = format!("backlog comment list --task {number}");

    let mut plans: Vec<_> = task.plans.iter().collect();
    plans.sort_by_key(|plan| Reverse(plan.updated_at));
    let plans = plans.iter().map(|plan| {
        format!(
            "**{}** (v{}, id {})\n{}",
            plan.version.title,
            plan.current_version,
            plan.id,
            plan.version.body.trim_end()
        )
    });
    let links = task.links.iter().map(|link| {
        let state = if link.archived { "archived" } else { link.status.as_str() };
        format!("- {} {} [{state}] {}", link.relation.title(), link.number, link.title)
    });
    let attachments = reader.attachments(AttachmentOwner::Task(number.into()))?;
    let attachments =
        attachments.iter().map(|file| format!("- {} ({}, id {})", file.name, text::size(file.size), file.id));
    let description = Some(task.description.trim_end().to_owned()).filter(|text| !text.is_empty());
    let memory = relevant_first(reader.memory_of(row.project)?, &task);

    let (checkpoints, checkpoint_count) = reader.store.progress_of(number, CHECKPOINTS)?;
    let is_open = !matches!(task.status, Status::Review | Status::Done);
    let history = reader.history(&row)?;
    let criteria = history.criteria(&row, &reader.store.get(number)?);
    let questions: Vec<_> = history.reports.iter().rev().filter(|row| Asked::of(row).is_some()).collect();
    let setback = setback(reader, &task, &history, &comments)?;
    let is_told = |comment: &&Comment| {
        setback.iter().any(|(_, note)| comment.report.is_some() && note.ends_with(comment.body.trim_end()))
    };
    let is_question = |comment: &&Comment| questions.iter().any(|row| row.id == comment.id);
    let remarks = comments.iter().filter(|comment| !is_told(comment) && !is_question(comment));
    let remarks = remarks.map(comment_entry).collect();
    let mut parts: Vec<_> = setback
        .into_iter()
        .map(|(topic, note)| part(topic, "note", 40, list_comments.clone(), vec![note]))
        .collect();
    parts.extend([
        part(
            Topic::Questions,
            "question",
            10,
            format!("backlog question list --task {number}"),
            questions.iter().map(|row| format!("- {}", row.body.replace('\n', "\n  "))).collect(),
        ),
        Part {
            unread: checkpoint_count - checkpoints.len(),
            ..part(
                Topic::Progress,
                "progress note",
                20,
                format!("backlog progress show --task {number}"),
                (0..)
                    .zip(&checkpoints)
                    .map(|(age, entry)| progress_entry(entry, age == 0 && is_open))
                    .collect(),
            )
        },
        part(
            Topic::Criteria,
            "criterion",
            15,
            format!("backlog criteria list {number}"),
            criteria.iter().map(criterion_entry).collect(),
        ),
        part(
            Topic::Description,
            "description",
            35,
            format!("backlog task show {number} --with-plans=false --with-comments=false"),
            description.into_iter().collect(),
        ),
        part(Topic::Plan, "plan", 20, format!("backlog plan list --task {number}"), plans.collect()),
        part(Topic::Tree, "related task", 10, format!("backlog task show {number}"), links.collect()),
        Part {
            unread: comment_count - comments.len(),
            ..part(Topic::Comments, "comment", 18, list_comments, remarks)
        },
        part(
            Topic::Attachments,
            "attachment",
            4,
            format!("backlog attachment list --task {number}"),
            attachments.collect(),
        ),
        part(
            Topic::Memory,
            "memory entry",
            13,
            format!("backlog memory list -p {}", task.project.alias),
            memory.iter().map(memory_entry).collect(),
        ),
    ]);
    let frame = Context {
        project: task.project.alias.clone(),
        task: Some(number),
        summary: summary(&task),
        title: task.title,
        sections: Vec::new(),
        omitted: Vec::new(),
    };
    Ok((frame, parts))
}

fn summary(task: &Task) -> String {
    let named = |name: &str, value: &str| (!value.is_empty()).then(|| format!("{name} {value}"));
    let labels: Vec<_> = task.labels.iter().map(|label| label.name.as_str()).collect();
    let details = [
        task.archived_at.map(|_| "archived".to_owned()),
        task.holder.as_ref().map(|holder| format!("held by {holder}")),
        named("assigned to", &task.assignee),
        task.due_at.map(|due| format!("due {}", due.date())),
        named("labels", &labels.join(", ")),
        named("path", &task.project_path),
    ];
    let basics = [
        task.status.to_string(),
        task.priority.to_string(),
        task.kind.to_string(),
        format!("rev {}", task.rev),
    ];
    let waits = task.waiting_for.iter().map(ToString::to_string);
    basics.into_iter().chain(waits).chain(details.into_iter().flatten()).collect::<Vec<_>>().join("; ")
}

fn byline(actor: &Actor, at: Timestamp) -> String {
    format!("{actor}, {}", at.date())
}

fn comment_entry(comment: &Comment) -> String {
    let role = comment.role.map(|role| format!("{}, ", role.badge())).unwrap_or_default();
    let caption = comment.report.as_ref().map(|caption| format!("{caption}, ")).unwrap_or_default();
    format!(
        "- **{role}{caption}{}:** {}",
        byline(&comment.actor, comment.created_at),
        comment.shown_body().trim_end().replace('\n', "\n  ")
    )
}

/// Only the newest entry of unfinished work has a step that is still to be taken.
fn progress_entry(entry: &ProgressRow, is_pending: bool) -> String {
    let next = format!("{}: {}", if is_pending { "Next" } else { "Then" }, entry.next.trim());
    let parts = if is_pending { [&next, entry.body.trim()] } else { [entry.body.trim(), &next] };
    format!(
        "- **{}:** {}",
        byline(&entry.actor, entry.created_at),
        parts.join("\n").trim().replace('\n', "\n  ")
    )
}

fn criterion_entry(one: &Criterion) -> String {
    let verdict = match one.verdict {
        Some(Verdict::Fail) => format!(" (FAILED: {})", one.note),
        Some(Verdict::Pass) => " (passed)".to_owned(),
        None => String::new(),
    };
    format!("{}. {}{verdict}", one.number, one.text)
}

/// The latest time that the task was sent back or handed off, unless it has been finished since.
fn setback(
    reader: &Reader,
    task: &Task,
    history: &History,
    comments: &[Comment],
) -> Result<Option<(Topic, String)>> {
    let mut since_then = String::new();
    for event in reader.store.status_changes_of(task.number)? {
        // What was written in the same operation as the move.
        let own = comments.iter().filter(|comment| comment.actor == event.actor);
        let report = history.reports.iter().rfind(|row| row.created_at == event.created_at);
        let (topic, verb) = match (event.detail.0.from, event.detail.0.to) {
            (_, Some(Status::Done | Status::Review)) => return Ok(None),
            (_, Some(Status::Blocked)) => (Topic::Handoff, "Moved to Blocked"),
            (Some(Status::Review), _) if event.actor.kind == ActorKind::Human || report.is_some() => {
                (Topic::Rejection, "Sent back from To test")
            }
            (Some(Status::Blocked), _) => {
                let note = own
                    .clone()
                    .find(|comment| comment.created_at == event.created_at)
                    .map(|comment| format!(", who wrote:\n{}", comment.body.trim_end()));
                since_then = format!(
                    "Unblocked by {}{}\n\n",
                    byline(&event.actor, event.created_at),
                    note.unwrap_or_default()
                );
                continue;
            }
            _ => continue,
        };
        let nearest = own.min_by_key(|comment| comment.created_at.0.abs_diff(event.created_at.0));
        let note = report.map(|row| row.body.as_str()).or(nearest.map(Comment::shown_body));
        let note = note.map(|note| format!(", who wrote:\n{}", note.trim_end())).unwrap_or_default();
        return Ok(Some((
            topic,
            format!("{since_then}{verb} by {}{note}", byline(&event.actor, event.created_at)),
        )));
    }
    Ok(None)
}

/// Entries that share rare words with the task come first, and otherwise they keep their order.
fn relevant_first(entries: Vec<Memory>, task: &Task) -> Vec<Memory> {
    const READ: usize = 2_000;
    let labels = task.labels.iter().map(|label| label.name.as_str());
    let texts = [task.title.as_str(), &task.project_path, &task.description].into_iter().chain(labels);
    let significant = |word: &str| word.len() > 2;
    let own: HashSet<_> = texts
        .flat_map(|text| words(text).take(READ))
        .map(|(_, word)| word.into_owned())
        .filter(|word| significant(word))
        .collect();
    let shared_with = |entry: &Memory| -> HashSet<&String> {
        let texts = entry.tags.iter().chain(entry.key.as_deref()).chain([entry.body.as_str()]);
        texts.flat_map(|text| words(text).take(READ)).filter_map(|(_, word)| own.get(&*word)).collect()
    };
    let shared: Vec<_> = entries.iter().map(shared_with).collect();
    let mut spread = std::collections::HashMap::new();
    shared.iter().flatten().for_each(|word| *spread.entry(*word).or_insert(0_usize) += 1);
    let scores: Vec<usize> = shared
        .iter()
        .map(|words| words.iter().map(|word| 1_000 / spread.get(word).unwrap_or(&1)).sum())
        .collect();
    let mut scored: Vec<_> = scores.into_iter().zip(entries).collect();
    scored.sort_by_key(|(score, _)| Reverse(*score));
    scored.into_iter().map(|(_, entry)| entry).collect()
}
