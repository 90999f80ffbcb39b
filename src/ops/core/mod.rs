//! What all operations share.

mod choice;
mod documents;
mod field;
mod indexing;
mod present;
mod reader;
mod readiness;
mod structure;
mod task_writes;
mod writer;

pub(super) use documents::Revision;
pub(super) use field::Field;
pub(super) use present::Detail;
pub use reader::Reader;
pub(super) use writer::Subject;
pub use writer::Writer;
