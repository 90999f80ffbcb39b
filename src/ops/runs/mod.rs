//! Runs: who may start one, what keeps it alive, and what its end means for its task.
//! All that runners share goes through here, so that they may be on different machines.

mod end;
mod lease;
mod list;
mod start;

pub use end::{EndRun, Ended, Ending};
pub use lease::{Beat, LOG_BYTES, Pulse, Retire, RunNews, StopRun};
pub use list::{ListRuns, ReadLog, RunList, RunLog, ShowRun, ShowRunners, Watch};
pub use start::{FindWork, Intake, Offer, StartRun, Started};
