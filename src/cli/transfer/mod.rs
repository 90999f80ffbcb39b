//! The commands that bring tasks in and take them out.

mod export;
pub(super) mod import;

use clap::Subcommand;

use super::Call;
use crate::model::Result;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TransferCommand {
    /// Bring in a backlog from Backlog.md, beads, GitHub, Jira, Linear, a spreadsheet or another workspace
    Import(import::ImportArgs),
    /// Add the tasks of a findings file
    ImportFindings(import::Input),
    /// Write the tasks as JSON, CSV or Markdown, or everything as JSONL
    Export(export::ExportArgs),
}

impl TransferCommand {
    pub fn run(self, call: Call) -> Result<()> {
        match self {
            Self::Import(args) => call.on_board(|session| import::run(args, session)),
            Self::ImportFindings(args) => call.on_board(|session| import::run_findings(&args, session)),
            Self::Export(args) => call.on_board(|session| export::run(args, session)),
        }
    }
}
