//! `backlog label`

use clap::{Args, Subcommand};

use crate::{
    cli::{
        Session,
        table::{cell, table},
    },
    model::{Label, Result, Task, TaskRef, text::quote},
    ops::{
        label::{CreateLabel, ListLabels},
        task::{TaskChanges, UpdateTask},
    },
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum LabelCommand {
    /// Make a label; one that exists is left as it is
    Create {
        name: String,
        /// A colour, such as #ff0000
        #[arg(long)]
        color: Option<String>,
    },
    /// List the project's labels
    List,
    /// Put a label on a task, making it if need be
    Attach(OnTask),
    /// Take a label off a task
    Detach(OnTask),
}

#[derive(Args)]
pub struct OnTask {
    name: String,
    /// The task
    #[arg(long, value_name = "REF")]
    task: TaskRef,
}

fn labels_of(task: &Task) -> String {
    let names: Vec<_> = task.labels.iter().map(|label| quote(&label.name)).collect();
    format!(
        "{} has {}",
        task.number,
        if names.is_empty() { "no labels".to_owned() } else { names.join(", ") }
    )
}

impl LabelCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Create { name, color } => session
                .change(CreateLabel { name, color: color.unwrap_or_default() }, |label| {
                    format!("the project has the label {}", quote(&label.name))
                }),
            Self::List => session.show(ListLabels {}, |list, canvas| {
                let row = |label: &Label| [cell(&label.color), cell(&label.name)];
                table(canvas, ["COLOR", "NAME"], list.labels.iter().map(row), "No labels.")
            }),
            Self::Attach(OnTask { name, task }) => session.change(
                UpdateTask::of(task, TaskChanges { add_labels: vec![name], ..TaskChanges::default() }),
                labels_of,
            ),
            Self::Detach(OnTask { name, task }) => session.change(
                UpdateTask::of(task, TaskChanges { remove_labels: vec![name], ..TaskChanges::default() }),
                labels_of,
            ),
        }
    }
}
