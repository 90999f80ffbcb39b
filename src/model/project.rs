//! Projects and their labels.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Error, Id, Status, Timestamp,
    keyword::{as_text, keywords},
    text::quote,
};

keywords! {
    /// When an agent may close a task. People always may.
    #[derive(Default)]
    CloseBy, "closing rule" {
        #[default]
        Unreviewed = "unreviewed",
        Judge = "judge",
        Human = "human",
        Anyone = "anyone",
    }
}

pub const QA_ROUNDS: u32 = 3;
pub const JUDGE_ROUNDS: u32 = 5;

/// The most cards that each column should hold. Only Doing's binds anyone: agents cannot claim past it.
pub type ColumnLimits = std::collections::BTreeMap<Status, u32>;

/// A project's short name: up to 64 of `a-z`, `0-9` and `-`, not opening with `-`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Alias(String);

impl Alias {
    const MOST: usize = 64;

    /// The nearest alias to any name, such as a folder's.
    pub fn like(name: &str) -> Self {
        let lower = name.to_lowercase();
        let words = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut alias = words.collect::<Vec<_>>().join("-");
        alias.truncate(Self::MOST);
        Self(if alias.is_empty() { "project".to_owned() } else { alias })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Alias {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if (1..=Self::MOST).contains(&text.len()) && !text.starts_with('-') && text.bytes().all(allowed) {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::invalid(
            format!("{} is not a valid project alias", quote(text)),
            format!("use up to 64 of a-z, 0-9 and -, such as {}", Self::like(text)),
        ))
    }
}

impl fmt::Display for Alias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

as_text!(Alias);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    pub id: Id,
    pub alias: Alias,
    pub name: String,
    pub description: String,
    pub repo_path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archived_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Left out where a list names the project of each entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub close_by: Option<CloseBy>,
    #[serde(default, skip_serializing_if = "ColumnLimits::is_empty")]
    pub limits: ColumnLimits,
    /// How many failed QA receipts, and Judge receipts, move a task to Blocked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub qa_rounds: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge_rounds: Option<u32>,
    /// A task's branch is pushed when the task reaches To test or Blocked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub push: bool,
}

impl Project {
    /// Only what identifies the project, for lists that repeat it in every entry.
    pub fn stub(&self) -> Self {
        Self {
            id: self.id,
            alias: self.alias.clone(),
            name: self.name.clone(),
            description: String::new(),
            repo_path: String::new(),
            archived_at: None,
            created_at: Timestamp::default(),
            updated_at: Timestamp::default(),
            close_by: None,
            limits: ColumnLimits::new(),
            qa_rounds: None,
            judge_rounds: None,
            push: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Label {
    pub id: Id,
    pub project_id: Id,
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub color: String,
}
