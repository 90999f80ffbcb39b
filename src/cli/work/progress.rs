//! `backlog progress`

use clap::Subcommand;

use crate::{
    cli::{
        Session,
        input::{self, Body},
        table::{blocks, cut_note},
    },
    model::{Result, TaskRef},
    ops::work::{SaveProgress, ShowProgress},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ProgressCommand {
    /// Save a checkpoint: what is done, and what comes next
    #[command(
        after_help = "Example:\n  backlog progress save --task TASK-4 --next \"Add the expiry test\" \"Fixed session.rs; tests pass\""
    )]
    Save {
        /// The task
        #[arg(long, env = "BACKLOG_TASK", hide_env_values = true, value_name = "REF")]
        task: TaskRef,
        /// The very next step
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        next: String,
        #[command(flatten)]
        body: Body,
    },
    /// Show the checkpoint and the work log, newest first
    #[command(visible_alias = "list")]
    Show {
        /// The task
        #[arg(
            long,
            env = "BACKLOG_TASK",
            hide_env_values = true,
            value_name = "REF",
            required_unless_present = "named"
        )]
        task: Option<TaskRef>,
        /// The task, instead of --task
        #[arg(value_name = "REF")]
        named: Option<TaskRef>,
        /// How many entries to show; 0 shows all
        #[arg(long, default_value = "20", allow_negative_numbers = true, value_name = "N")]
        limit: i64,
    },
}

impl ProgressCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Save { task, next, body } => session
                .change(SaveProgress { task, next, body: body.optional()?.unwrap_or_default() }, |saved| {
                    format!("saved progress on {}", saved.task)
                }),
            Self::Show { task, named, limit } => named.or(task).map_or(Ok(()), |task| {
                session.show(ShowProgress { task, limit: input::limit(limit) }, |log, canvas| {
                    let entries = log
                        .progress
                        .iter()
                        .enumerate()
                        .map(|(age, entry)| canvas.checkpoint(entry, age == 0));
                    let rest = cut_note(&log.page, canvas).map(|note| vec![note]);
                    blocks(canvas, entries.chain(rest), "No progress is saved.")
                })
            }),
        }
    }
}
