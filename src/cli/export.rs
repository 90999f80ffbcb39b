//! `backlog export`

use std::path::PathBuf;

use clap::Args;

use super::Session;
use crate::{
    model::{Result, text::count},
    transfer::export::{self, Format},
    workspace::{Existing, write_whole},
};

#[derive(Args)]
#[command(after_help = "Examples:
  backlog export --format csv --out tasks.csv
  backlog export --format jsonl > board.jsonl")]
pub(super) struct ExportArgs {
    /// json, csv or md for the unarchived tasks; jsonl for everything, in a form that imports again
    #[arg(long, default_value = "json")]
    format: Format,
    /// The file to write, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(args: ExportArgs, session: &mut Session) -> Result<()> {
    let mut handle = session.take_handle()?;
    let mut write =
        |out: &mut dyn std::io::Write| export::write(&mut handle, &session.caller, args.format, out);
    let Some(path) = args.out.filter(|path| path.as_os_str() != "-") else {
        return session.output.stream(|out| Ok(write(out)))?.map(drop);
    };
    let tasks = write_whole(&path, Existing::Replace, write)?;
    session.output.done("export", &format!("wrote {} to {}", count(tasks, "task"), path.display()))
}
