//! The commands for skills, and those that skills call.

pub(super) mod assessment;
pub(super) mod goal;
pub(super) mod skill;
