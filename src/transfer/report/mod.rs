//! A report for a client: plain words first, and the technical part folded below.

mod html;
mod markdown;

use std::io::Write;

use crate::{
    model::{
        Attachment, Caller, Error, Report, Result, Status, Timestamp, Verdict, hours_and_minutes, keywords,
        text,
    },
    ops::{
        Handle,
        delivery::{ReportSubject, TaskReport, WorkReport},
    },
};

keywords! {
    Format, "format" {
        Markdown = "md" | "markdown",
        Html = "html",
    }
}

/// What both formats are made of. Only `Prose` is Markdown.
enum Block<'a> {
    Prose(String),
    Label(String),
    Checklist(Vec<Check>),
    Pictures(&'a [Attachment]),
    Folded(Vec<Block<'a>>),
}

struct Check {
    verdict: Option<Verdict>,
    /// Markdown.
    text: String,
}

struct Entry<'a> {
    task: &'a TaskReport,
    state: &'static str,
    facts: String,
    blocks: Vec<Block<'a>>,
}

struct Page<'a> {
    title: String,
    lead: String,
    entries: Vec<Entry<'a>>,
}

const FOLD: &str = "Technical details";

pub fn write(
    report: &WorkReport,
    format: Format,
    handle: &mut Handle,
    caller: &Caller,
    out: &mut dyn Write,
) -> Result<()> {
    let page = page(report);
    match format {
        Format::Markdown => put(out, &markdown::text(&page)),
        Format::Html => html::write(&page, handle, caller, out),
    }
}

fn put(out: &mut dyn Write, text: &str) -> Result<()> {
    out.write_all(text.as_bytes()).map_err(|cause| Error::io("write the report", &cause))
}

fn day(at: Timestamp) -> String {
    crate::workspace::local_date(at).strftime("%-d %B %Y").to_string()
}

fn state(status: Status) -> &'static str {
    match status {
        Status::Todo => "Planned",
        Status::Doing => "In progress",
        Status::Review => "Ready to test",
        Status::Blocked => "Needs a person",
        Status::Done => "Done",
    }
}

fn page(report: &WorkReport) -> Page<'_> {
    let title =
        report.project.as_ref().map_or("Work report".to_owned(), |name| format!("{name}: work report"));
    let period = report.since_at.map(|start| format!("{} to ", day(start))).unwrap_or_default()
        + &day(report.generated_at);
    let groups = report.tasks.chunk_by(|a, b| a.status == b.status);
    let counts: Vec<_> = groups.map(|tasks| format!("{}: {}", state(tasks[0].status), tasks.len())).collect();
    let lead = match report.subject {
        ReportSubject::Task(_) => period,
        ReportSubject::Since(_) if counts.is_empty() => format!("{period} · No work was finished or started"),
        ReportSubject::Since(_) => format!("{period} · {}", counts.join(" · ")),
    };
    Page { title, lead, entries: report.tasks.iter().map(entry).collect() }
}

fn labelled<'a>(label: &str, block: Option<Block<'a>>) -> impl Iterator<Item = Block<'a>> + use<'a> {
    block.map(|block| [Block::Label(label.to_owned()), block]).into_iter().flatten()
}

fn prose<'a>(text: &str) -> Option<Block<'a>> {
    (!text.trim().is_empty()).then(|| Block::Prose(text.trim_end().to_owned()))
}

fn checklist<'a>(checks: impl Iterator<Item = Check>) -> Option<Block<'a>> {
    Some(checks.collect::<Vec<_>>()).filter(|checks| !checks.is_empty()).map(Block::Checklist)
}

fn entry(task: &TaskReport) -> Entry<'_> {
    let criteria = task.criteria.iter().map(|one| {
        let own = one.mark.as_ref().map(|mark| (Some(mark.judgement.verdict), &mark.judgement.note));
        let (verdict, note) =
            own.unwrap_or((one.verdict.or(one.checked.then_some(Verdict::Pass)), &one.note));
        let note = if verdict == Some(Verdict::Fail) {
            format!(" ({})", text::squeezed(note))
        } else {
            String::new()
        };
        Check { verdict, text: format!("{}{note}", one.text) }
    });
    let chores = task
        .handoff
        .iter()
        .flat_map(|handoff| &handoff.todo)
        .map(|chore| Check { verdict: chore.checked.then_some(Verdict::Pass), text: chore.text.clone() });
    let open = task.questions.iter().filter(|asked| asked.question.answer.is_none());

    let mut blocks =
        Vec::from_iter(task.submission.as_ref().and_then(|submission| prose(&submission.summary)));
    blocks.extend(task.handoff.as_ref().and_then(|handoff| prose(&handoff.why)));
    blocks.extend(labelled("What is needed", checklist(chores)));
    blocks.extend(open.flat_map(|asked| {
        labelled("An open question", prose(&Report::Question(asked.question.clone()).body()))
    }));
    blocks.extend(labelled("What it must do", checklist(criteria)));
    blocks.extend((!task.screenshots.is_empty()).then_some(Block::Pictures(&task.screenshots)));
    blocks.extend(Some(technical(task)).filter(|blocks| !blocks.is_empty()).map(Block::Folded));
    let time = if task.seconds > 0 {
        format!(" · {} spent", hours_and_minutes(task.seconds))
    } else {
        String::new()
    };
    Entry {
        task,
        state: state(task.status),
        facts: format!("{} · {}{time}", task.number, day(task.since)),
        blocks,
    }
}

fn technical(task: &TaskReport) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    if let Some(submission) = &task.submission {
        blocks.extend(labelled("What changed", prose(&submission.details)));
        blocks.extend(
            (!submission.branch.is_empty()).then(|| Block::Label(format!("Branch: {}", submission.branch))),
        );
    }
    blocks.extend(labelled("Already done", task.handoff.as_ref().and_then(|handoff| prose(&handoff.done))));
    blocks.extend(labelled("The request", prose(&task.description)));
    for filed in &task.receipts {
        let report = Report::Receipt(filed.receipt.clone());
        let role = filed.role.map(|role| role.badge()).unwrap_or_default();
        blocks.extend(labelled(
            &format!("{role} {} · {} · {}", report.caption(), filed.actor, day(filed.created_at)),
            prose(&report.body()),
        ));
    }
    blocks
}
