//! Readers of other tools' backlogs. Each fills in a `Ticket` for every task that it finds.

pub(super) mod backlog_md;
pub(super) mod beads;
mod dates;
mod fields;
mod folders;
pub(super) mod github;
pub(super) mod lines;
pub(super) mod sheet;
pub(super) mod task_folders;
mod ticket;
mod words;

pub use dates::DateOrder;
pub use sheet::ColumnRule;
pub use words::StatusRule;

/// What the user has said about how to read a source.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub statuses: Vec<StatusRule>,
    pub columns: Vec<ColumnRule>,
    pub dates: Option<DateOrder>,
}

/// Stands in for the id of a task that has none.
pub(super) fn id_from_title(title: &str) -> String {
    format!("#{:08x}", crc32fast::hash(title.trim().as_bytes()))
}
