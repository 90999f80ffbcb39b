//! `backlog import` and `backlog import-findings`

use std::path::PathBuf;

use clap::Args;

use super::Session;
use crate::{
    model::{
        Error, Result,
        import::{LinkKind, Record},
        limits,
        text::count,
    },
    ops::import::{Import, ImportReport, Target},
    render::{Line, Tone, plain, task::Canvas},
    transfer::{findings, source},
    workspace::{Setup, decoded, open_input},
};

#[derive(Args)]
pub(super) struct ImportArgs {
    /// The file; - is standard input
    file: PathBuf,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl ImportArgs {
    fn name(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub(super) fn run(args: &ImportArgs, session: &mut Session) -> Result<()> {
    let (name, only) = (args.name(), session.workspace.project_flag().map(str::to_owned));
    let (import, mut records) = source::open(&args.file, &name, only.as_deref())?;
    session.setup = Setup::Always;
    write(Import { dry_run: args.dry_run, ..import }, &mut records, session)
}

pub(super) fn run_findings(args: &ImportArgs, session: &mut Session) -> Result<()> {
    let mut findings =
        findings::Findings::read(&args.name(), decoded(open_input(&args.file, limits::IMPORT)?.0))?;
    if findings.is_empty() {
        session.output.note(&format!("{} has no \"items\"", args.name()));
    }
    session.workspace.prefer_project(&mut session.caller, findings.project.take());
    let import =
        Import { source: findings::SOURCE.to_owned(), target: Target::Existing, dry_run: args.dry_run };
    let defaults = session.workspace.config.defaults.task();
    write(import, &mut findings.records(&defaults).map(Ok), session)
}

fn write(
    import: Import,
    records: &mut dyn Iterator<Item = Result<Record>>,
    session: &mut Session,
) -> Result<()> {
    // A rehearsal must not leave a new workspace behind.
    let scratch = (import.dry_run && session.setup == Setup::Always && !session.workspace.database.exists())
        .then(tempfile::tempdir)
        .transpose();
    let scratch = scratch.map_err(|cause| Error::io("make a temporary folder", &cause))?;
    if let Some(folder) = &scratch {
        session.workspace.stand_in(folder.path());
    }
    let (handle, caller) = session.handle()?;
    let report = handle.import(caller, import, records)?;
    let quiet = session.output.quiet;
    session.output.show(&report, |report, canvas| text(report, quiet, canvas))
}

pub(super) fn text(report: &ImportReport, quiet: bool, canvas: Canvas) -> Vec<Line> {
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
    let summary = format!("{} into {}{with}", count(report.tasks, "task"), report.project);
    let mut lines: Vec<Line> = Vec::new();
    if report.dry_run {
        lines.push(plain(format!("Would import {summary}")).into());
    } else if !quiet {
        lines.push(vec![canvas.theme.span(Tone::Good, "✓ "), plain(format!("imported {summary}"))].into());
    }
    if report.skipped > 0 {
        lines.push(plain(format!("Skipped {} imported before.", count(report.skipped, "record"))).into());
    }
    let dangling = report.dangling_links.iter().map(|link| {
        let verb = match link.kind {
            LinkKind::Needs => "needs",
            LinkKind::Parent => "is a subtask of",
            LinkKind::Related => "is related to",
        };
        format!("{} ({}) {verb} {}", link.task, link.from, link.to)
    });
    let problems = [
        ("Links that lead nowhere", dangling.collect()),
        (
            "Numbers that were taken",
            report.renumbered.iter().map(|task| format!("{} is now {}", task.from, task.to)).collect(),
        ),
        ("Links left out", report.warnings.clone()),
        ("Records left out", report.errors.clone()),
    ];
    for (heading, entries) in
        problems.into_iter().filter(|(_, entries): &(_, Vec<String>)| !entries.is_empty())
    {
        lines.push(canvas.theme.span(Tone::Warning, format!("{heading} ({}):", entries.len())).into());
        lines.extend(entries.iter().map(|entry| plain(format!("  {entry}")).into()));
    }
    lines
}
