//! Other tools' files. A reader turns one format into neutral records for the importer in `ops`.

pub mod beads;
pub mod findings;
mod loose_json;
pub mod payload;
