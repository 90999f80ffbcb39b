//! `backlog receipt`

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::{
    cli::{
        Session,
        table::{blocks, entry},
    },
    model::{CommandRun, Report, Result, Role, TaskRef, Verdict, limits},
    ops::delivery::{Failure, Filed, ListReceipts},
    transfer::receipt::{Enclosure, ReceiptDraft},
    workspace::open_input,
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ReceiptCommand {
    /// Record a verdict on a task, criterion by criterion
    #[command(after_help = r#"Examples:
  backlog receipt add --task 4 --role qa --result pass --summary "All work" --pass 1,2 --attach 2:shot.png
  backlog receipt add --task 4 --role qa --result fail --summary "One fails" --pass 1 --fail "2:blank page"
  backlog receipt add --from-file receipt.json

The file holds the same as JSON, and flags add to it:
  {"task": "TASK-4", "role": "qa", "result": "fail", "summary": "One fails", "hint": "See the router",
   "pass": [1], "fail": [{"number": 2, "note": "blank page"}],
   "commands": [{"command": "cargo test", "exit_code": 0}],
   "attachments": [{"path": "shot.png", "criterion": 2}]}"#)]
    Add(Box<AddArgs>),
    /// Show a task's receipts, oldest first
    List {
        /// The task
        #[arg(long, value_name = "REF")]
        task: TaskRef,
    },
}

#[derive(Args)]
pub struct AddArgs {
    /// The task
    #[arg(long, value_name = "REF")]
    task: Option<TaskRef>,
    /// qa, judge, review, scout or worker
    #[arg(long)]
    role: Option<Role>,
    /// pass or fail; a QA or Judge pass needs every criterion passed
    #[arg(long)]
    result: Option<Verdict>,
    /// What was found
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    summary: Option<String>,
    /// A criterion that passes
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pass: Vec<usize>,
    /// A criterion that fails, and how
    #[arg(long, value_name = "N:NOTE")]
    fail: Vec<Failure>,
    /// What to try next
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    hint: Option<String>,
    /// A command that was run, after its exit code
    #[arg(long, value_name = "CODE:COMMAND")]
    ran: Vec<CommandRun>,
    /// A file, perhaps after the number of the criterion that it shows
    #[arg(long, value_name = "[N:]FILE")]
    attach: Vec<Enclosure>,
    /// Read the receipt as JSON; - is standard input
    #[arg(long, value_name = "FILE")]
    from_file: Option<PathBuf>,
}

impl AddArgs {
    fn draft(self) -> Result<ReceiptDraft> {
        let read =
            |path: PathBuf| ReceiptDraft::read(&path.to_string_lossy(), open_input(&path, limits::TEXT)?.0);
        let file = self.from_file.map(read).transpose()?.unwrap_or_default();
        Ok(ReceiptDraft {
            task: self.task.or(file.task),
            role: self.role.or(file.role),
            result: self.result.or(file.result),
            summary: self.summary.or(file.summary),
            hint: self.hint.or(file.hint),
            pass: [file.pass, self.pass].concat(),
            fail: [file.fail, self.fail].concat(),
            commands: [file.commands, self.ran].concat(),
            attachments: [file.attachments, self.attach].concat(),
        })
    }
}

impl ReceiptCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let report = |filed: &Filed| Report::Receipt(filed.receipt.clone());
        match self {
            Self::Add(args) => {
                let draft = args.draft()?;
                let (handle, caller) = session.handle()?;
                let filed = draft.send(handle, caller)?;
                session.output.confirm(&filed, |filed| {
                    let column = filed
                        .task_status
                        .map(|status| format!("; it is in {}", status.title()))
                        .unwrap_or_default();
                    format!(
                        "receipt {} added to {}: {}{column}",
                        filed.id,
                        filed.task,
                        report(filed).caption()
                    )
                })
            }
            Self::List { task } => session.show(ListReceipts { task }, |list, canvas| {
                let receipts = list.receipts.iter().map(|filed| {
                    let heading = canvas.report_heading(
                        filed.role,
                        Some(&report(filed).caption()),
                        &filed.actor,
                        filed.created_at,
                    );
                    entry(canvas, heading, filed.id, &report(filed).body())
                });
                blocks(canvas, receipts, "No receipts.")
            }),
        }
    }
}
