//! What a project remembers between tasks.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Error, Id, Project, Timestamp, keyword::as_text, limits};

/// Tags, written as one comma-separated text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tags(Vec<String>);

impl Tags {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, tag: &str) -> bool {
        let wanted = tag.trim().to_lowercase();
        self.iter().any(|own| own.to_lowercase() == wanted)
    }
}

impl FromStr for Tags {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        limits::short("list of tags", text)?;
        let mut tags = Self::default();
        for tag in text.split(',').map(str::trim) {
            if !tag.is_empty() && !tags.has(tag) {
                tags.0.push(tag.to_owned());
            }
        }
        Ok(tags)
    }
}

impl fmt::Display for Tags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(","))
    }
}

as_text!(Tags);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Memory {
    pub id: Id,
    pub project_id: Id,
    /// Only in a list that covers all projects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<Project>,
    /// The theme under which `memory set` replaces this entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub body: String,
    #[serde(default, skip_serializing_if = "Tags::is_empty")]
    pub tags: Tags,
    pub actor: Actor,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}
