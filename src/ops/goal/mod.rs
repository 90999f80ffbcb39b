//! Goals: seeding one from a plan, seeing where it stands, and the rules that its tasks are under.

mod rules;
mod seed;
mod status;

pub use seed::{AddErrand, SeedGoal};
pub use status::{CheckpointStatus, ClearGoal, GoalStatus, GoalTask, PauseGoal, ShowGoal};
