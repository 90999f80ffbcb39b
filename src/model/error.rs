//! The one error type: a stable code, the cause, and the next step.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// A value is malformed or past a limit.
    Invalid,
    /// A file, the disk or the terminal failed.
    Failed,
    /// The database is damaged, too new, or not ours.
    BadDatabase,
    Usage,
    NotFound,
    /// Someone else got there first.
    Conflict,
    /// A rule of the board forbids it.
    Refused,
    Busy,
    /// The link to a board on another machine is down.
    Unreachable,
}

impl ErrorCode {
    /// Whether the same request may well succeed a little later.
    pub fn will_pass(self) -> bool {
        matches!(self, Self::Busy | Self::Unreachable)
    }
}

/// A field that two writers changed, with both texts, so that neither is lost.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Clash {
    pub field: String,
    pub stored: String,
    pub yours: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub hint: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clashes: Vec<Clash>,
    /// The task's present revision, to retry with after a clash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rev: Option<u32>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into(), clashes: Vec::new(), rev: None }
    }

    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message, hint)
    }

    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::Usage, message, hint)
    }

    pub fn not_found(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message, hint)
    }

    pub fn conflict(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message, hint)
    }

    pub fn refused(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorCode::Refused, message, hint)
    }

    /// `doing` completes "cannot …", as in `read notes.md`.
    pub fn io(doing: impl fmt::Display, cause: &std::io::Error) -> Self {
        let hint = match cause.kind() {
            std::io::ErrorKind::InvalidData => "save the file as UTF-8",
            _ => "check the path, its permissions and the free space",
        };
        Self::new(ErrorCode::Failed, format!("cannot {doing}: {cause}"), hint)
    }

    /// Puts the place of the fault, such as a file and line, before the cause.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
