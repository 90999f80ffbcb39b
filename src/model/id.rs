//! The ways to name a stored thing.

use std::{fmt, str::FromStr};

use ulid::Ulid;

use super::{Error, keyword::as_text, text::quote};

/// A ULID: the same on every machine, for as long as the thing exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub Ulid);

impl Id {
    pub const NIL: Self = Self(Ulid::nil());

    /// Another id of the same age, which is always the same for this one.
    pub fn substitute(self) -> Self {
        // One step of a full-period generator, so that no run of substitutes comes round again.
        Self(Ulid::from_parts(
            self.0.timestamp_ms(),
            self.0.random().wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1),
        ))
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ulid::from_string(text.trim()).map(Self).map_err(|_| {
            Error::invalid(
                format!("{} is not an id", quote(text)),
                "give all 26 characters, as the list command prints them",
            )
        })
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.array_to_str(&mut [0; ulid::ULID_LEN]))
    }
}

/// The N of `TASK-N`. It is never given to another task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskNumber(pub i64);

impl TaskNumber {
    /// `TASK-1, TASK-2`
    pub fn join(numbers: &[Self], between: &str) -> String {
        numbers.iter().map(Self::to_string).collect::<Vec<_>>().join(between)
    }
}

impl From<i64> for TaskNumber {
    fn from(number: i64) -> Self {
        Self(number)
    }
}

impl FromStr for TaskNumber {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let trimmed = text.trim();
        let digits = match trimmed.split_at_checked(5) {
            Some((prefix, digits)) if prefix.eq_ignore_ascii_case("task-") => digits,
            _ => trimmed.strip_prefix('#').unwrap_or(trimmed),
        };
        match digits.parse() {
            Ok(number) if digits.bytes().all(|byte| byte.is_ascii_digit()) => Ok(Self(number)),
            _ => Err(Error::invalid(
                format!("{} does not name a task", quote(text)),
                "write TASK-7, 7, or the task's id",
            )),
        }
    }
}

impl fmt::Display for TaskNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TASK-{}", self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TaskRef {
    Number(TaskNumber),
    Id(Id),
}

impl From<TaskNumber> for TaskRef {
    fn from(number: TaskNumber) -> Self {
        Self::Number(number)
    }
}

impl FromStr for TaskRef {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self::Id).or_else(|_| text.parse().map(Self::Number))
    }
}

impl fmt::Display for TaskRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Id(id) => id.fmt(f),
        }
    }
}

as_text!(Id);
as_text!(TaskNumber);
as_text!(TaskRef);
