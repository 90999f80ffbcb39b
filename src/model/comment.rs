//! Comments, and the role that their author spoke in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Id, Timestamp, keyword::keywords};

keywords! {
    Role, "role" {
        Pm = "pm",
        Dev = "dev",
        Qa = "qa",
        Judge = "judge",
        Scout = "scout",
        Worker = "worker",
        Review = "review",
    }
}

impl Role {
    pub fn badge(self) -> &'static str {
        match self {
            Self::Pm => "PM",
            Self::Dev => "Dev",
            Self::Qa => "QA",
            Self::Judge => "Judge",
            Self::Scout => "Scout",
            Self::Worker => "Worker",
            Self::Review => "Review",
        }
    }

    /// The role of a body that opens with `**PM**`, `**Dev**` or `**QA**`, and the rest of the body.
    pub fn opening(body: &str) -> Option<(Self, &str)> {
        let (word, rest) = body.trim_start().strip_prefix("**")?.split_once("**")?;
        let word = word.strip_suffix(':').unwrap_or(word);
        let role = [Self::Pm, Self::Dev, Self::Qa]
            .into_iter()
            .find(|role| role.badge().eq_ignore_ascii_case(word))?;
        Some((role, rest.strip_prefix(':').unwrap_or(rest).trim_start()))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    pub id: Id,
    pub task_id: Id,
    pub body: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    pub actor: Actor,
    pub created_at: Timestamp,
    /// What it is, if it carries a report: `failed, round 2 of 3`, `submitted`, `question`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
}

impl Comment {
    /// The body to show beside the badge, without an opening that only repeats it.
    pub fn shown_body(&self) -> &str {
        match Role::opening(&self.body) {
            Some((role, rest)) if Some(role) == self.role => rest,
            _ => &self.body,
        }
    }
}
