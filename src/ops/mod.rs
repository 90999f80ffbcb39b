//! One typed request and reply for each operation. Every rule of the board is enforced here,
//! so it holds for every interface.
//!
//! A request is a [`Query`] or a [`Command`], and a [`Handle`] carries it out. `core` holds what
//! they share: the transaction, the event and undo logs, and the checks that follow each write.

pub mod activity;
pub mod assessment;
pub mod attachment;
pub mod batch;
pub mod board;
pub mod catalog;
pub mod comment;
pub mod context;
mod core;
pub mod delivery;
pub mod dependency;
pub mod doc;
pub mod doctor;
mod export;
pub mod goal;
mod handle;
pub mod import;
pub mod insight;
pub mod label;
pub mod memory;
mod outcome;
pub mod plan;
pub mod project;
pub mod runs;
pub mod search;
pub mod task;
pub mod undo;
pub mod wire;
pub mod work;

use serde::{Serialize, de::DeserializeOwned};

pub use self::core::{Reader, Writer};
pub use crate::store::{Backups, GoDatabase, IfMissing};
pub use handle::{Handle, LocalBoard, system_time};
pub use outcome::Outcome;

use crate::model::Result;

/// What every request and reply is: it can cross to another thread or machine, and describe itself.
pub trait Message: Serialize + DeserializeOwned + schemars::JsonSchema + Send + 'static {}

impl<T: Serialize + DeserializeOwned + schemars::JsonSchema + Send + 'static> Message for T {}

/// A request that only reads. It sees one snapshot of the board.
pub trait Query: Message {
    type Reply: Message;

    fn run(self, reader: &Reader) -> Result<Self::Reply>;
}

/// A request that writes. It happens whole or not at all, and is one step for undo.
pub trait Command: Message {
    type Reply: Message;

    fn run(self, writer: &mut Writer) -> Result<Self::Reply>;
}

/// A command that the contents of files follow, as one stream.
pub trait Upload: Message {
    type Reply: Message;

    fn run(self, writer: &mut Writer, contents: &mut dyn std::io::Read) -> Result<Self::Reply>;
}
