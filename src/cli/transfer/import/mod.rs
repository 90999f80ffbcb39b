//! `backlog import` and `backlog import-findings`

mod progress;
mod summary;

use std::path::PathBuf;

use clap::Args;

pub(in crate::cli) use summary::text;

use crate::{
    cli::Session,
    model::{Error, Result, import::Record, limits, origin::Aspect, text::quote},
    ops::import::{Import, ImportReport, Target},
    transfer::{
        ColumnRule, DateOrder, Reading, StatusRule, findings,
        source::{self, Choices, Format, Source},
    },
    workspace::{Encoding, Setup, decoded, open_input},
};

#[derive(Args)]
pub struct Input {
    /// What to import; - is standard input
    path: PathBuf,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub struct ImportArgs {
    #[command(flatten)]
    input: Input,
    /// What it is, if it is not recognised: database, jsonl, backlog-md, tasks, beads, github, jira, linear or csv
    #[arg(long)]
    format: Option<Format>,
    /// Where one of its statuses goes: to one of ours, triage or archived; repeatable
    #[arg(long = "map", value_name = "THEIRS=OURS")]
    statuses: Vec<StatusRule>,
    /// What a column of a CSV file holds, such as title, status or due; repeatable
    #[arg(long = "column", value_name = "HEADING=FIELD")]
    columns: Vec<ColumnRule>,
    /// How to read a date such as 01/02/2030: day-first or month-first
    #[arg(long, value_name = "ORDER")]
    dates: Option<DateOrder>,
    /// The encoding of a file that is neither UTF-8 nor UTF-16, such as windows-1252
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("use a name such as windows-1252, macintosh or shift_jis")
}

impl Input {
    fn name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }
}

pub(super) fn run(args: ImportArgs, session: &mut Session) -> Result<()> {
    let ImportArgs { input, format, statuses, columns, dates, encoding } = args;
    let project = session.workspace.project_flag().map(str::to_owned);
    let (name, choices) =
        (input.name(), Choices { format, project, encoding, reading: Reading { statuses, columns, dates } });
    let Source { import, records, extent } = source::open(&input.path, &name, &choices)?;
    session.setup = Setup::Always;
    let import = Import { dry_run: input.dry_run, ..import };
    let mut report =
        progress::follow(records, &extent, !session.output.quiet, |records| write(import, records, session))?;
    for rule in &choices.reading.statuses {
        if !report
            .mapped
            .iter()
            .any(|mapped| mapped.mapping.field == Aspect::Status && rule.covers(&mapped.mapping.from))
        {
            report
                .warnings
                .push(format!("--map names the status {}, which no task has", quote(&rule.theirs)));
        }
    }
    show(&report, session)
}

pub(super) fn run_findings(args: &Input, session: &mut Session) -> Result<()> {
    let mut findings =
        findings::Findings::read(&args.name(), decoded(open_input(&args.path, limits::IMPORT)?.0))?;
    if findings.is_empty() {
        session.output.note(&format!("{} has no \"items\"", args.name()));
    }
    session.workspace.prefer_project(&mut session.caller, findings.project.take());
    let import =
        Import { source: findings::SOURCE.to_owned(), target: Target::Existing, dry_run: args.dry_run };
    let defaults = session.workspace.config.defaults.task();
    show(&write(import, &mut findings.records(&defaults).map(Ok), session)?, session)
}

fn write(
    import: Import,
    records: &mut dyn Iterator<Item = Result<Record>>,
    session: &mut Session,
) -> Result<ImportReport> {
    // A rehearsal must not leave a new workspace behind.
    let scratch = (import.dry_run
        && session.setup == Setup::Always
        && session.workspace.database.file().is_some_and(|file| !file.exists()))
    .then(tempfile::tempdir)
    .transpose();
    let scratch = scratch.map_err(|cause| Error::io("make a temporary folder", &cause))?;
    if let Some(folder) = &scratch {
        session.workspace.stand_in(folder.path());
    }
    if import.dry_run && scratch.is_none() {
        session.setup = Setup::Never;
    }
    let (handle, caller) = session.handle()?;
    handle.import(caller, import, records)
}

fn show(report: &ImportReport, session: &mut Session) -> Result<()> {
    let quiet = session.output.quiet;
    session.output.show(report, |report, canvas| text(report, quiet, canvas))
}
