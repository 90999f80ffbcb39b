//! One typed request and reply for each operation. Every rule of the board is enforced here,
//! so it holds for every interface.
//!
//! A request is a [`Query`] or a [`Command`], and a [`Handle`] carries it out. `core` holds what
//! they share: the transaction, the event and undo logs, and the checks that follow each write.

pub mod activity;
pub mod attachment;
pub mod board;
pub mod comment;
mod core;
pub mod dependency;
pub mod doc;
mod handle;
pub mod import;
pub mod label;
pub mod memory;
mod outcome;
pub mod plan;
pub mod project;
pub mod task;
pub mod undo;

use serde::{Serialize, de::DeserializeOwned};

pub use self::core::{Reader, Writer};
pub use crate::store::{IfMissing, lock_folder};
pub use handle::{Handle, system_time};
pub use outcome::Outcome;

use crate::model::Result;

/// A request that only reads. It sees one snapshot of the board.
pub trait Query: Serialize + DeserializeOwned {
    type Reply: Serialize + DeserializeOwned;

    fn run(self, reader: &Reader) -> Result<Self::Reply>;
}

/// A request that writes. It happens whole or not at all, and is one step for undo.
pub trait Command: Serialize + DeserializeOwned {
    type Reply: Serialize + DeserializeOwned;

    fn run(self, writer: &mut Writer) -> Result<Self::Reply>;
}
