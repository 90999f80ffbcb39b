//! `backlog export`

use std::path::PathBuf;

use clap::Args;

use crate::{
    cli::Session,
    model::{Result, text::count},
    transfer::export::{self, Format},
};

#[derive(Args)]
#[command(after_help = "Examples:
  backlog export --format csv --out tasks.csv
  backlog export --format jsonl > board.jsonl")]
pub struct ExportArgs {
    /// json, csv or md for the unarchived tasks; jsonl for everything, in a form that imports again
    #[arg(long, default_value = "json")]
    format: Format,
    /// The file to write, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(args: ExportArgs, session: &mut Session) -> Result<()> {
    session.write_out(
        "export",
        args.out,
        |handle, caller, out| export::write(handle, caller, args.format, out),
        |tasks| count(tasks, "task"),
    )
}
