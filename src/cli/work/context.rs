//! `backlog context`

use clap::Args;

use crate::{
    cli::Session,
    model::{Result, TaskRef},
    ops::context::{GetContext, USUAL_BUDGET},
};

#[derive(Args)]
#[command(after_help = "Examples:
  backlog context TASK-4                  Markdown, to start work on a task
  backlog context --budget 4000 --json    the project's memory, docs and open work")]
pub struct ContextArgs {
    /// The task; without one, the project
    #[arg(value_name = "REF")]
    task: Option<TaskRef>,
    /// The most bytes to print
    #[arg(long, default_value_t = USUAL_BUDGET, value_name = "BYTES")]
    budget: usize,
}

pub(super) fn run(args: &ContextArgs, session: &mut Session) -> Result<()> {
    session.show(GetContext { task: args.task, budget: args.budget }, |context, canvas| {
        canvas.text(&context.to_string())
    })
}
