//! What all operations share.

mod choice;
mod documents;
mod indexing;
mod present;
mod reader;
mod readiness;
mod structure;
mod task_writes;
mod writer;

pub(super) use documents::Revision;
pub(super) use present::Detail;
pub use reader::Reader;
pub(super) use task_writes::{Also, field_name};
pub(super) use writer::Subject;
pub use writer::Writer;
