//! `backlog report`

use std::path::PathBuf;

use clap::Args;

use crate::{
    cli::Session,
    model::{Result, TaskRef, TimeSpan, text::count},
    ops::{
        delivery::{MakeReport, ReportSubject},
        insight::Since,
    },
    transfer::report::{self, Format},
};

#[derive(Args)]
#[command(after_help = "Examples:
  backlog report TASK-4
  backlog report --since 7d --out week.html")]
pub struct ReportArgs {
    /// One task; without it, the work of a period
    #[arg(value_name = "REF", conflicts_with = "since")]
    task: Option<TaskRef>,
    /// A length, a date, or all [default: 7d]
    #[arg(long)]
    since: Option<Since>,
    /// md, or html for one page with the screenshots [default: by the ending of --out, or md]
    #[arg(long)]
    format: Option<Format>,
    /// The file to write, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(args: ReportArgs, session: &mut Session) -> Result<()> {
    let period = ReportSubject::Since(args.since.unwrap_or(Since::Last(TimeSpan::days(7))));
    let work = session.read(MakeReport { subject: args.task.map_or(period, ReportSubject::Task) })?;
    let path = args.out.filter(|path| path.as_os_str() != "-");
    if session.output.json && path.is_none() && args.format.is_none() {
        return session.output.show(&work, |_, _| Vec::new());
    }
    let is_page = path
        .as_ref()
        .and_then(|path| path.extension())
        .is_some_and(|ending| ending.eq_ignore_ascii_case("html") || ending.eq_ignore_ascii_case("htm"));
    let format = args.format.unwrap_or(if is_page { Format::Html } else { Format::Markdown });
    session.write_out(
        "report",
        path,
        |handle, caller, out| report::write(&work, format, handle, caller, out),
        |()| format!("a report on {}", count(work.tasks.len(), "task")),
    )
}
