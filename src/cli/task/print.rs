//! Tasks as text.

use ratatui::style::Style;

use crate::{
    cli::table::{blocks, cell, entry, table},
    model::{Card, Task, TaskNumber, text},
    ops::task::{Next, Tree},
    render::{
        Line, fit, plain, span,
        task::{Canvas, branches, joined, reasons},
        wrap,
    },
};

/// `TASK-4 is in Doing, held by ai:me`
pub(in crate::cli) fn standing(task: &Task) -> String {
    let mut message = format!("{} is in {}", task.number, task.status.title());
    if let Some(holder) = &task.holder {
        message += &format!(", held by {holder}");
    }
    if !task.waiting_for.is_empty() {
        message += &format!(" and {}", reasons(&task.waiting_for));
    }
    text::line(&message).into_owned()
}

/// `with_status` is false under a column's own heading.
pub(in crate::cli) fn cards(cards: &[Card], with_status: bool, canvas: Canvas) -> Vec<Line> {
    let theme = canvas.theme;
    let several_projects = cards.iter().zip(cards.iter().skip(1)).any(|(a, b)| a.project != b.project);
    // On a narrow terminal the title matters more than these.
    let roomy = canvas.width >= 110;
    let row = |card: &Card| {
        [
            cell(card.number),
            if several_projects { cell(&card.project) } else { Vec::new() },
            with_status.then(|| theme.status(card.status)).into_iter().collect(),
            vec![theme.priority(card.priority)],
            if roomy { cell(card.kind) } else { Vec::new() },
            card.owner().iter().map(|owner| theme.actor(owner)).collect(),
            joined(card.labels.iter().filter(|_| roomy).map(|label| theme.label(label)), &plain(" ")),
            canvas.card_title(card),
        ]
    };
    table(
        canvas,
        ["REF", "PROJECT", "STATUS", "P", "TYPE", "WHO", "LABELS", "TITLE"],
        cards.iter().map(row),
        "No tasks.",
    )
}

pub(in crate::cli) fn task(task: &Task, canvas: Canvas) -> Vec<Line> {
    let mut head =
        wrap(&[span(format!("{}  {}", task.number, task.title), Style::new().bold())], canvas.width);
    head.extend(
        task.summary.iter().flat_map(|summary| canvas.text(summary).into_iter().chain([Line::default()])),
    );
    head.extend(canvas.fields(task));
    head.extend(canvas.field(
        "Project",
        &[plain(task.project.alias.as_str()), canvas.theme.muted(format!("  rev {}", task.rev))],
    ));
    head.extend(task.links.iter().flat_map(|link| canvas.field(link.relation.title(), &canvas.link(link))));
    let plans = task.plans.iter().map(|plan| {
        let title = canvas.heading(format!("Plan: {}", plan.version.title));
        [vec![title], entry(canvas, canvas.version_heading(&plan.version), plan.id, &plan.version.body)]
            .concat()
    });
    let comments_heading = (!task.comments.is_empty())
        .then(|| vec![canvas.heading(text::count(task.comments.len(), "comment"))]);
    let comments = task
        .comments
        .iter()
        .map(|comment| entry(canvas, canvas.comment_heading(comment), comment.id, comment.shown_body()));
    let all = [head, canvas.text(&task.description)]
        .into_iter()
        .chain(plans)
        .chain(comments_heading)
        .chain(comments);
    blocks(canvas, all.filter(|block| !block.is_empty()), "")
}

pub(super) fn next(next: &Next, canvas: Canvas) -> Vec<Line> {
    if let Some(found) = &next.task {
        return task(found, canvas);
    }
    let waiting = next.waiting.iter().flatten();
    let reason = |card: &Card| {
        fit(
            vec![
                plain(format!("  {} {}", card.number, reasons(&card.waiting_for))),
                canvas.theme.muted(format!("  {}", card.title)),
            ],
            canvas.width,
        )
    };
    next.message.iter().map(|message| plain(message).into()).chain(waiting.map(reason)).collect()
}

pub(super) fn tree(tree: &Tree, canvas: Canvas) -> Vec<Line> {
    branches(tree).into_iter().map(|(lead, card)| canvas.branch(&lead, card)).collect()
}

pub(in crate::cli) fn not_merged(task: TaskNumber, branch: &str) -> String {
    format!("{branch} is not merged, which `backlog complete {task} --merge` would do")
}
