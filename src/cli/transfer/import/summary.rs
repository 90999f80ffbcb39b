//! An import's report, as text.

use crate::{
    model::{TaskNumber, import::LinkKind, origin::Aspect, text::count},
    ops::import::{DanglingLink, ImportReport, Kept, Mapped},
    render::{Line, Tone, plain, task::Canvas},
};

pub(in crate::cli) fn text(report: &ImportReport, quiet: bool, canvas: Canvas) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    if report.dry_run {
        lines.push(plain(format!("Would import {}", created(report))).into());
    } else if !quiet {
        lines.push(
            vec![canvas.theme.span(Tone::Good, "✓ "), plain(format!("imported {}", created(report)))].into(),
        );
    }
    let [updated, skipped] =
        if report.dry_run { ["Would update", "Would skip"] } else { ["Updated", "Skipped"] };
    if report.updated > 0 {
        let which = TaskNumber::join(&report.updated_tasks, ", ");
        lines.push(
            plain(
                format!("{updated} {} changed in the source. {which}", count(report.updated, "record"))
                    .trim_end(),
            )
            .into(),
        );
    }
    if report.skipped > 0 {
        lines.push(plain(format!("{skipped} {} imported before.", count(report.skipped, "record"))).into());
    }
    if !quiet {
        for (name, aspect) in
            [("Status", Aspect::Status), ("Priority", Aspect::Priority), ("Type", Aspect::Type)]
        {
            let mapped = report.mapped.iter().filter(|mapped| mapped.mapping.field == aspect);
            let words = mapped
                .map(|Mapped { mapping, tasks }| format!("{} → {} ({tasks})", mapping.from, mapping.to));
            let words = words.collect::<Vec<_>>().join(", ");
            if !words.is_empty() {
                lines.extend(canvas.field(name, &[plain(words)]));
            }
        }
    }
    let renumbered = report.renumbered.iter().map(|task| format!("{} is now {}", task.from, task.to));
    let problems: [(_, Vec<_>); 5] = [
        ("Links that lead nowhere", report.dangling_links.iter().map(dangling).collect()),
        ("Numbers that were taken", renumbered.collect()),
        (
            "Changed here too, and kept as it is here",
            report.kept.iter().map(|Kept { task, fields }| kept(*task, fields)).collect(),
        ),
        ("Warnings", report.warnings.clone()),
        ("Records left out", report.errors.clone()),
    ];
    for (heading, entries) in problems.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        lines.push(canvas.theme.span(Tone::Warning, format!("{heading} ({}):", entries.len())).into());
        lines.extend(entries.iter().map(|entry| plain(format!("  {entry}")).into()));
    }
    lines
}

fn created(report: &ImportReport) -> String {
    let extras = [
        (report.subtasks, "subtask link"),
        (report.dependencies, "dependency"),
        (report.comments, "comment"),
        (report.plans, "plan"),
        (report.labels, "label"),
        (report.docs, "doc"),
        (report.attachments, "attachment"),
        (report.events, "event"),
        (report.memory, "memory entry"),
    ];
    let extras: Vec<_> =
        extras.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(*number, noun)).collect();
    let with = if extras.is_empty() { String::new() } else { format!(", with {}", extras.join(", ")) };
    format!("{} from {} into {}{with}", count(report.tasks, "task"), report.source, report.project)
}

fn dangling(link: &DanglingLink) -> String {
    let verb = match link.kind {
        LinkKind::Needs => "needs",
        LinkKind::Blocks => "blocks",
        LinkKind::Parent => "is a subtask of",
        LinkKind::Related => "is related to",
    };
    format!("{} ({}) {verb} {}", link.task, link.from, link.to)
}

fn kept(task: TaskNumber, fields: &[Aspect]) -> String {
    format!("{task}: {}", fields.iter().map(|field| field.as_str()).collect::<Vec<_>>().join(", "))
}
