//! `backlog time`

use clap::Subcommand;

use crate::{
    cli::{
        Session,
        table::{blocks, cell, table},
    },
    model::{Result, TaskRef, TimeSpan, hours_and_minutes},
    ops::{
        delivery::{LogTime, SumTime, TimeTotals, Total},
        insight::Since,
    },
    render::{Line, task::Canvas},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TimeCommand {
    /// Record time spent on a task
    #[command(after_help = "Example:\n  backlog time log --task TASK-4 1h30m")]
    Log {
        /// Such as 1h30m or 45m
        time: TimeSpan,
        /// The task
        #[arg(long, value_name = "REF")]
        task: TaskRef,
        /// What it went on
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Show the totals by task, actor and project
    #[command(visible_alias = "list")]
    Totals {
        /// Only this task
        #[arg(long, value_name = "REF")]
        task: Option<TaskRef>,
        /// A length such as 7d, a date, or all
        #[arg(long, default_value = "all")]
        since: Since,
    },
}

impl TimeCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Log { time, task, note } => {
                session.change(LogTime { task, time, note: note.unwrap_or_default() }, |logged| {
                    format!(
                        "logged {} on {}, {} in all",
                        hours_and_minutes(logged.seconds.into()),
                        logged.task,
                        hours_and_minutes(logged.task_seconds)
                    )
                })
            }
            Self::Totals { task, since } => session.show(SumTime { task, since }, text),
        }
    }
}

fn text(totals: &TimeTotals, canvas: Canvas) -> Vec<Line> {
    let row = |total: &Total| [cell(hours_and_minutes(total.seconds)), cell(&total.name), cell(&total.title)];
    let lists = [("REF", &totals.by_task), ("ACTOR", &totals.by_actor), ("PROJECT", &totals.by_project)];
    let tables = lists
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(name, list)| table(canvas, ["TIME", name, "TITLE"], list.iter().map(row), ""));
    blocks(canvas, tables, "No time is logged.")
}
