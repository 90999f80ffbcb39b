//! Files in and out. A reader turns one format into neutral records for the importer in `ops`.

pub mod export;
pub mod findings;
pub mod goal_plan;
mod inert;
mod loose_json;
pub mod manifest;
mod native;
pub mod payload;
mod readers;
pub mod receipt;
pub mod report;
pub mod source;

pub use readers::{ColumnRule, DateOrder, Reading, StatusRule};

use crate::model::{Result, import::Record};

/// An error among them means that the source itself failed.
pub type Records<'a> = Box<dyn Iterator<Item = Result<Record>> + Send + 'a>;
