//! The start of the window of time that a report covers.

use std::{fmt, str::FromStr};

use crate::model::{Error, Result, TimeSpan, Timestamp, keyword::as_text, text::quote};

/// `all`, a length of time before now, or a date.
#[derive(Debug, Clone, PartialEq)]
pub enum Since {
    All,
    Last(TimeSpan),
    Date(Timestamp, String),
}

impl Since {
    pub fn start(&self, now: Timestamp) -> Timestamp {
        match self {
            Self::All => Timestamp(0),
            Self::Last(span) => now.minus(span.length),
            Self::Date(date, _) => *date,
        }
    }
}

impl FromStr for Since {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::All);
        }
        let since = text
            .parse()
            .map(Self::Last)
            .or_else(|_| text.parse().map(|date| Self::Date(date, text.to_owned())));
        since.map_err(|_| {
            Error::invalid(
                format!("{} is neither a length of time nor a date", quote(text)),
                "write 7d, 12h, 2030-03-01 or all",
            )
        })
    }
}

impl fmt::Display for Since {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Last(span) => span.fmt(f),
            Self::Date(_, typed) => f.write_str(typed),
        }
    }
}

as_text!(Since);
