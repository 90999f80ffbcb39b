//! Working on a task in a repository: its claim and its branches, its progress, and where all work stands.

mod branches;
mod overview;
mod progress;

pub use branches::{
    Assignment, Complete, Finished, GetAssignment, Launch, ListFinished, NewBranch, TaskBranches,
};
pub use overview::{OpenWork, ReadTask, ShowStatus, TaskReading, WorkStatus};
pub use progress::{SaveProgress, ShowProgress, WorkLog};
