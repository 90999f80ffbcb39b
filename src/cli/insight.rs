//! The event log and the project reports as text.

use super::table::{blocks, cell, cut_note, table};
use crate::{
    model::{Status, text::count},
    ops::task::Page,
    ops::{
        activity::Events,
        insight::{Analysis, Diagnosis, Finding, TaskNote},
    },
    render::{Line, fit, plain, task::Canvas},
};

pub(super) fn events(list: &Events, canvas: Canvas) -> Vec<Line> {
    let mut lines: Vec<_> =
        list.events.iter().flat_map(|event| canvas.event(event, &event.summary)).collect();
    match (list.page.count, list.page.total) {
        (_, 0) => lines.push(canvas.theme.muted("No events.").into()),
        (shown, total) if shown < total => {
            lines.push(canvas.theme.muted(format!("{shown} of {total}; raise --limit for more")).into())
        }
        _ => {}
    }
    lines
}

pub(super) fn analysis(report: &Analysis, canvas: Canvas) -> Vec<Line> {
    let section = |heading: &str, lines: Vec<Line>| {
        if lines.is_empty() { lines } else { [canvas.heading(heading)].into_iter().chain(lines).collect() }
    };
    let listing =
        |entries: Vec<String>| entries.iter().map(|entry| fit(plain(entry), canvas.width)).collect();
    let notes = |heading: &str, name: &str, notes: &[TaskNote]| {
        let rest = report.totals.get(name).map(|total| format!("… {total} in all"));
        section(
            heading,
            listing(
                notes.iter().map(|note| format!("{}  {}", note.number, note.title)).chain(rest).collect(),
            ),
        )
    };
    let (tasks, latency) = (&report.tasks, &report.status_latency);
    let columns = Status::ALL.iter().zip([tasks.todo, tasks.doing, tasks.review, tasks.blocked, tasks.done]);
    let columns: Vec<_> = columns.map(|(status, count)| format!("{} {count}", status.title())).collect();
    let stages = [
        ("Created to started", latency.todo_to_doing_count, &latency.todo_to_doing_average),
        ("Started to To test", latency.doing_to_review_count, &latency.doing_to_review_average),
        ("Started to done", latency.doing_to_done_count, &latency.doing_to_done_average),
        ("Waiting in To test", latency.in_review_count, &latency.in_review_average),
        ("Waiting in Blocked", latency.in_blocked_count, &latency.in_blocked_average),
    ];
    let cycles = report.cycle_time_by_type.iter().map(|cycle| {
        [cycle.kind.as_str(), &cycle.count.to_string(), &cycle.average, &cycle.minimum, &cycle.maximum]
            .map(cell)
    });
    let cycles = if cycles.len() == 0 {
        Vec::new()
    } else {
        table(canvas, ["TYPE", "DONE", "AVERAGE", "FASTEST", "SLOWEST"], cycles, "")
    };
    let all = [
        section(
            &format!("{}, since {}", report.project, report.since),
            listing(vec![
                format!("{} created, {} completed", tasks.created, tasks.completed),
                format!("Now: {}", columns.join(", ")),
            ]),
        ),
        section("From creation to completion", cycles),
        section(
            "Average times",
            listing(
                stages
                    .iter()
                    .filter(|stage| stage.1 > 0)
                    .map(|(name, times, average)| format!("{name:<20}{average} ({})", count(*times, "time")))
                    .collect(),
            ),
        ),
        section(
            "In Doing",
            listing(
                report.wip_by_actor.iter().map(|load| format!("{:>4}  {}", load.count, load.actor)).collect(),
            ),
        ),
        section(
            "Closed by",
            listing(
                report
                    .human_vs_ai_closes
                    .iter()
                    .map(|closes| format!("{:>4}  {}", closes.count, closes.actor_kind))
                    .collect(),
            ),
        ),
        notes("Stale in Doing", "stale_doing_tasks", &report.stale_doing_tasks),
        notes("Stale in To test", "stale_review_tasks", &report.stale_review_tasks),
        notes("Stale in Blocked", "stale_blocked_tasks", &report.stale_blocked_tasks),
        notes("Done without a comment or a plan", "no_completion_evidence", &report.no_completion_evidence),
        notes("Reopened", "reopened_tasks", &report.reopened_tasks),
        notes("New bugs", "bug_followups", &report.bug_followups),
        section(
            "Duplicates",
            listing(
                report
                    .duplicates
                    .iter()
                    .map(|twin| format!("{} × {} in {}: {}", twin.count, twin.kind, twin.scope, twin.value))
                    .collect(),
            ),
        ),
        section(
            "Busiest labels",
            listing(
                report
                    .top_labels_by_churn
                    .iter()
                    .map(|churn| format!("{:>4}  {}", churn.count, churn.label))
                    .collect(),
            ),
        ),
    ];
    blocks(canvas, all.into_iter().filter(|block| !block.is_empty()), "")
}

pub(super) fn diagnosis(report: &Diagnosis, canvas: Canvas) -> Vec<Line> {
    let group = |findings: &[Finding]| {
        let heading = findings
            .first()
            .map(|first| canvas.finding_heading(first, report.counts.get(&first.code).copied().unwrap_or(0)));
        heading.into_iter().chain(findings.iter().map(|finding| canvas.finding(finding))).collect()
    };
    let rest = cut_note(&Page { count: report.issue_count, total: report.total_detected }, canvas)
        .map(|note| vec![note]);
    blocks(
        canvas,
        report.issues.chunk_by(|a, b| a.code == b.code).map(group).chain(rest),
        "Nothing looks neglected.",
    )
}
