//! Carrying requests to a board on another machine, over any two-way stream.
//!
//! Each end first writes one line with its release. The rest is frames. The client sends `Hello`, and then one
//! `Request` at a time, with `Data` up to an `End` if contents follow it. The server answers each with `Data`, if it
//! has any, and then a `Reply` or a `Failure`. Between answers it may send `Changed`.

mod client;
mod frame;
mod link;
mod server;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use client::RemoteBoard;
pub(super) use frame::{decode, encode};
pub use link::{Connection, Dial};
pub use server::serve;

use super::{attachment::FetchAttachment, import::Import};
use crate::model::{Actor, ActorKind, Caller, Error, Result};

/// The board that a client asks for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub path: PathBuf,
    /// Make it, if it is not there.
    pub creates: bool,
}

/// What a server holds its client to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// Whom every request is from, whatever it says.
    pub actor: Option<Actor>,
    pub read_only: bool,
}

impl Access {
    pub const FULL: Self = Self { actor: None, read_only: false };

    /// An agent that uses a person's key stays an agent, so that it is refused rather than trusted.
    pub fn pin(&self, caller: &mut Caller) {
        if let Some(actor) = &self.actor
            && (actor.kind, caller.actor.kind) != (ActorKind::Human, ActorKind::Ai)
        {
            (caller.actor, caller.is_pinned) = (actor.clone(), true);
            caller.unconfirmed &= actor.kind == ActorKind::Human;
        }
    }

    fn check_may_write(&self, caller: &Caller) -> Result<()> {
        match &self.actor {
            _ if self.read_only => {
                Err(Error::refused("this key can only read the board", "ask for one that can write"))
            }
            Some(actor) if *actor != caller.actor => Err(Error::refused(
                format!("this key acts only as {actor}, not as {}", caller.actor),
                "give the agent a key of its own with `backlog team key`, and name it in BACKLOG_SSH",
            )),
            _ => Ok(()),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    caller: Caller,
    action: Action,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    /// Any of the catalog.
    Operation {
        name: String,
        request: Box<RawValue>,
    },
    Fetch(FetchAttachment),
    /// Its records follow, one a line.
    Import(Import),
    EachTask,
    Dump,
    Purge,
}

impl Action {
    fn writes(&self) -> bool {
        match self {
            Self::Operation { name, .. } => {
                super::catalog::named(name).is_ok_and(|operation| operation.writes())
            }
            Self::Import(_) | Self::Purge => true,
            Self::Fetch(_) | Self::EachTask | Self::Dump => false,
        }
    }

    fn has_contents(&self) -> bool {
        match self {
            Self::Operation { name, .. } => {
                super::catalog::named(name).is_ok_and(|operation| operation.has_contents())
            }
            action => matches!(action, Self::Import(_)),
        }
    }
}
