//! `backlog dep`

use clap::{Args, Subcommand};

use crate::{
    cli::{Session, input, task::print},
    model::{Error, Result, TaskRef},
    ops::dependency::{AddDependencies, RemoveDependencies},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum DepCommand {
    /// Make a task wait until others are done or archived
    #[command(after_help = "Example:\n  backlog dep add TASK-5 --needs TASK-3,TASK-4")]
    Add(DepArgs),
    /// Stop a task waiting for others
    Remove(DepArgs),
}

#[derive(Args)]
pub struct DepArgs {
    /// The task that waits
    #[arg(value_name = "REF")]
    task: TaskRef,
    /// The tasks that it waits for; repeat it, or use commas
    #[arg(long, value_name = "REF", required = true)]
    needs: Vec<String>,
}

impl DepArgs {
    fn needs(&self) -> Result<Vec<TaskRef>> {
        Some(input::each(&self.needs)?)
            .filter(|needs| !needs.is_empty())
            .ok_or_else(|| Error::usage("--needs names no task", "write --needs TASK-3"))
    }
}

impl DepCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Add(args) => {
                session.change(AddDependencies { task: args.task, needs: args.needs()? }, print::standing)
            }
            Self::Remove(args) => {
                session.change(RemoveDependencies { task: args.task, needs: args.needs()? }, print::standing)
            }
        }
    }
}
