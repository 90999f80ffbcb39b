//! The three scales that classify a task: status, type and priority.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Error, keyword::keywords, text::quote};

keywords! {
    #[derive(Default)]
    Status, "status" {
        #[default]
        Todo = "todo" | "open",
        Doing = "doing" | "in progress" | "wip",
        Review = "review" | "to test" | "in review" | "testing",
        Blocked = "blocked",
        Done = "done" | "closed" | "complete" | "completed",
    }
}

impl Status {
    /// The heading of this status's column.
    pub fn title(self) -> &'static str {
        match self {
            Self::Todo => "To do",
            Self::Doing => "Doing",
            Self::Review => "To test",
            Self::Blocked => "Blocked",
            Self::Done => "Done",
        }
    }

    /// The column's place on the board, from 0.
    pub fn index(self) -> usize {
        self as usize
    }

    /// The column `steps` to the right (or left, if negative), if the board has one there.
    pub fn step(self, steps: isize) -> Option<Self> {
        Self::ALL.get(self.index().checked_add_signed(steps)?).copied()
    }
}

keywords! {
    #[derive(Default)]
    TaskType, "type" {
        #[default]
        Task = "task",
        Bug = "bug",
        Issue = "issue",
        Improvement = "improvement",
        Feature = "feature",
        Vulnerability = "vulnerability",
        Chore = "chore",
        Spike = "spike",
        BucketList = "bucket-list",
    }
}

/// 1 (top) to 5.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "i64", into = "i64")]
#[schemars(inline, extend("minimum" = 1, "maximum" = 5))]
pub struct Priority(u8);

impl Priority {
    pub fn number(self) -> u8 {
        self.0
    }

    fn unknown(text: &str) -> Error {
        Error::invalid(format!("unknown priority {}", quote(text)), "use 1 (top) to 5, or P1 to P5")
    }
}

impl Default for Priority {
    fn default() -> Self {
        Self(3)
    }
}

impl TryFrom<i64> for Priority {
    type Error = Error;

    fn try_from(number: i64) -> Result<Self, Error> {
        match u8::try_from(number) {
            Ok(number @ 1..=5) => Ok(Self(number)),
            _ => Err(Self::unknown(&number.to_string())),
        }
    }
}

impl From<Priority> for i64 {
    fn from(priority: Priority) -> Self {
        priority.0.into()
    }
}

impl FromStr for Priority {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let trimmed = text.trim();
        let digits = trimmed.strip_prefix(['p', 'P']).unwrap_or(trimmed);
        let number = digits.parse::<i64>().ok();
        number.and_then(|number| number.try_into().ok()).ok_or_else(|| Self::unknown(text))
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "P{}", self.0)
    }
}
