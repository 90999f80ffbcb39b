//! Who made a write: a person or an agent.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Error, keyword::keywords, limits};

keywords! {
    ActorKind, "actor kind" {
        Human = "human",
        Ai = "ai",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Actor {
    pub kind: ActorKind,
    pub name: String,
}

impl Actor {
    pub fn human(name: impl Into<String>) -> Self {
        Self { kind: ActorKind::Human, name: name.into() }
    }

    pub fn ai(name: impl Into<String>) -> Self {
        Self { kind: ActorKind::Ai, name: name.into() }
    }

    /// Who a free-form name, such as an assignee, stands for. `agent` is the name under which
    /// work is handed to whichever agent comes next.
    pub fn named(name: &str) -> Self {
        if name.eq_ignore_ascii_case(super::AGENT) {
            return Self::ai(name);
        }
        name.parse().unwrap_or_else(|_| Self::human(name))
    }
}

impl FromStr for Actor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (kind, name) = text.split_once(':').unwrap_or(("human", text));
        let hint = "write the actor as human:NAME or ai:NAME";
        let kind = kind.parse().map_err(|error: Error| Error::invalid(error.message, hint))?;
        let name = name.trim();
        if name.is_empty() {
            return Err(Error::invalid("the actor has no name", hint));
        }
        limits::short("actor name", name)?;
        Ok(Self { kind, name: name.to_owned() })
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.kind, self.name)
    }
}
