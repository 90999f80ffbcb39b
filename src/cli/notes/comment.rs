//! `backlog comment`

use clap::Subcommand;

use crate::{
    cli::{
        Session,
        input::Body,
        table::{blocks, entry},
    },
    model::{Id, Result, Role, TaskRef},
    ops::comment::{AddComment, DeleteComment, ListComments},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum CommentCommand {
    /// Comment on a task
    #[command(after_help = "Examples:
  backlog comment add --task TASK-4 --role dev \"Fixed, with a test\"
  cargo test 2>&1 | backlog comment add --task TASK-4 --from-file -")]
    Add {
        #[command(flatten)]
        body: Body,
        /// The task
        #[arg(long, value_name = "REF")]
        task: TaskRef,
        /// pm, dev, qa, judge, scout, worker or review; a text that opens with **PM**, **Dev** or **QA** needs none
        #[arg(long)]
        role: Option<Role>,
    },
    /// Show a task's comments, oldest first
    List {
        /// The task
        #[arg(long, value_name = "REF")]
        task: TaskRef,
    },
    /// Delete a comment
    Delete { id: Id },
}

impl CommentCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Add { body, task, role } => session
                .change(AddComment { task, body: body.required()?, role }, |comment| {
                    format!("comment {} added to {task}", comment.id)
                }),
            Self::List { task } => session.show(ListComments { task }, |list, canvas| {
                let comments = list.comments.iter().map(|comment| {
                    entry(canvas, canvas.comment_heading(comment), comment.id, comment.shown_body())
                });
                blocks(canvas, comments, "No comments.")
            }),
            Self::Delete { id } => session.change_plainly(DeleteComment { id }),
        }
    }
}
