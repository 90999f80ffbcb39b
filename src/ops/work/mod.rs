//! Working on a task in a repository: its claim and its branches, its progress, and where all work stands.

mod branches;
mod complete;
mod launch;
mod overview;
mod progress;

pub use branches::{Assignment, Finished, GetAssignment, ListFinished, NewBranch, TaskBranches};
pub use complete::{CheckMerge, Complete};
pub use launch::Launch;
pub use overview::{OpenWork, ReadTask, ShowStatus, TaskReading, WorkStatus};
pub use progress::{SaveProgress, ShowProgress, WorkLog};
