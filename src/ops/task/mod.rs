//! Tasks.

mod add;
mod archive;
mod list;
mod next;
mod rank;
mod show;
mod terms;
mod tree;
mod update;

pub use add::AddTask;
pub use archive::{ArchiveTask, DeleteTask};
pub use list::{ListTasks, Page, Selection, TaskList};
pub use next::{ClaimNext, Next, NextTask};
pub use rank::{Position, RankTask};
pub use show::{OpenTask, PlanHistory, ShowTask, TaskDossier};
pub use terms::Terms;
pub use tree::{ShowTree, Tree, TreeNode};
pub use update::{MoveTasks, TaskChanges, Tasks, UpdateTask};
