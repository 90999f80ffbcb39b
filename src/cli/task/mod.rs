//! `backlog task`

mod deliver;
mod edit;
mod fields;
mod list;
pub(super) mod print;

use clap::{ArgAction, Args, Subcommand};

use super::{Session, input};
use crate::{
    model::{Result, Status, TaskRef},
    ops::task::{
        ArchiveTask, ClaimNext, DeleteTask, MoveTasks, NextTask, Position, RankTask, ShowTask, ShowTree,
    },
};

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum TaskCommand {
    /// Add a task
    #[command(after_help = "Examples:
  backlog task add \"Fix login timeout\" --type bug --priority 1 --label auth
  backlog task add \"Write the test\" --parent TASK-4 --needs TASK-5 --due-date friday
  backlog task add -t \"Audit deps\" --from-file notes.md --key audit-2030 --json")]
    Add(Box<edit::AddArgs>),
    /// List tasks, in the board's order
    #[command(after_help = "Examples:
  backlog task list --status todo,doing --label auth
  backlog task list login p1 @sam is:ready
  backlog task list --ready --brief --json")]
    List(Box<list::ListArgs>),
    /// Show a task with its links, plans and comments
    Show {
        #[arg(value_name = "REF")]
        task: TaskRef,
        /// Include the plans
        #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true", value_name = "BOOL")]
        with_plans: bool,
        /// Include the comments
        #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true", value_name = "BOOL")]
        with_comments: bool,
    },
    /// Change the given fields of a task; '' clears one
    #[command(after_help = "Examples:
  backlog task update TASK-4 --priority 1 --assignee agent
  backlog task update TASK-4 --from-file description.md --if-rev 3
  backlog task update TASK-4 --due-date '' --parent ''")]
    Update(Box<edit::UpdateArgs>),
    /// Move tasks to a column, all or none; moving to doing claims them
    #[command(after_help = "Examples:
  backlog task move TASK-4 --status to-test --as ai:me
  backlog task move 4 5 6 --status done")]
    Move {
        #[arg(value_name = "REF", required = true)]
        tasks: Vec<TaskRef>,
        /// todo, doing, review (To test), blocked or done
        #[arg(long)]
        status: Status,
        /// Refuse if the status has changed since this revision
        #[arg(long, value_name = "REV")]
        if_rev: Option<u32>,
        /// Why; an agent's move to blocked needs it
        #[arg(long, visible_alias = "why", allow_hyphen_values = true, value_name = "TEXT")]
        reason: Option<String>,
    },
    #[command(flatten)]
    Deliver(deliver::DeliverCommand),
    /// Show the first task that is ready, or say why none is
    #[command(after_help = "Example:
  backlog task next --claim --as ai:me --json")]
    Next {
        /// Also move it to Doing, so that no one else gets it
        #[arg(long)]
        claim: bool,
        /// Only tasks assigned to this name; '' for unassigned ones
        #[arg(long, value_name = "NAME")]
        assignee: Option<String>,
        /// Only tasks with one of these labels
        #[arg(long, value_name = "NAME")]
        label: Vec<String>,
    },
    /// Place a task; beside another, it takes that one's priority
    Rank {
        #[arg(value_name = "REF")]
        task: TaskRef,
        #[command(flatten)]
        position: PositionArgs,
    },
    /// Show a task with the tasks above and below it
    Tree(One),
    /// Take a task off the board
    Archive(One),
    /// Put an archived task back on the board
    Unarchive(One),
    /// Delete a task; its subtasks stay, and undo brings it back
    Delete(One),
}

#[derive(Args)]
pub(super) struct One {
    /// TASK-7, 7, or the id
    #[arg(value_name = "REF")]
    task: TaskRef,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub(super) struct PositionArgs {
    /// First among the tasks of its priority
    #[arg(long)]
    top: bool,
    /// Just before this task
    #[arg(long, value_name = "REF")]
    before: Option<TaskRef>,
    /// Just after this task
    #[arg(long, value_name = "REF")]
    after: Option<TaskRef>,
}

impl TaskCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Add(args) => args.run(session),
            Self::List(args) => args.run(session),
            Self::Update(args) => args.run(session),
            Self::Show { task, with_plans, with_comments } => {
                session.show(ShowTask { task, with_plans, with_comments }, print::task)
            }
            Self::Deliver(step) => step.run(session),
            Self::Move { tasks, status, if_rev, reason } => {
                let several = tasks.len() > 1;
                let moved = session.write(MoveTasks { tasks, status, from: None, if_rev, reason })?;
                let message = moved.tasks.iter().map(print::standing).collect::<Vec<_>>().join("\n");
                match moved.tasks.first() {
                    Some(task) if !several => session.output.confirm(task, |_| message),
                    _ => session.output.confirm(&moved, |_| message),
                }
            }
            Self::Next { claim, assignee, label } => {
                let next = NextTask { assignee, labels: input::names(&label) };
                let reply = if claim { session.write(ClaimNext(next)) } else { session.read(next) }?;
                session.output.show(&reply, print::next)
            }
            Self::Rank { task, position } => {
                let position = position
                    .before
                    .map(Position::Before)
                    .or(position.after.map(Position::After))
                    .unwrap_or(Position::Top);
                session.change(RankTask { task, position }, |task| match position {
                    Position::Top => format!("{} is first among {}", task.number, task.priority),
                    Position::Before(other) => {
                        format!("{} is just before {other}, at {}", task.number, task.priority)
                    }
                    Position::After(other) => {
                        format!("{} is just after {other}, at {}", task.number, task.priority)
                    }
                })
            }
            Self::Tree(One { task }) => session.show(ShowTree { task }, print::tree),
            Self::Archive(One { task }) => session.change_plainly(ArchiveTask { task, archived: true }),
            Self::Unarchive(One { task }) => session.change_plainly(ArchiveTask { task, archived: false }),
            Self::Delete(One { task }) => session.change_plainly(DeleteTask { task }),
        }
    }
}
