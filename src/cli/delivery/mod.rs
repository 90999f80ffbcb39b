//! The commands of the delivery cycle.

pub(super) mod criteria;
pub(super) mod inbox;
pub(super) mod question;
pub(super) mod receipt;
pub(super) mod report;
pub(super) mod time;
