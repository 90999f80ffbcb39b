//! Instants, as stored and as people type and read them.

use std::{
    fmt,
    str::FromStr,
    time::{Duration, SystemTime},
};

use jiff::{civil, tz::Offset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Error, Result, text::quote};

const SECOND: i64 = 1_000_000_000;

/// Unix time in nanoseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn plus(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span.as_nanos().try_into().unwrap_or(i64::MAX)))
    }

    pub fn minus(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(span.as_nanos().try_into().unwrap_or(i64::MAX)))
    }

    pub fn seconds_until(self, later: Self) -> u64 {
        (later.0.saturating_sub(self.0).max(0) / SECOND).cast_unsigned()
    }

    /// The last instant of the same day in UTC.
    pub fn end_of_day(self) -> Self {
        const DAY: i64 = 86_400 * SECOND;
        Self(self.0.saturating_sub(self.0.rem_euclid(DAY)).saturating_add(DAY - 1))
    }

    pub fn instant(self) -> jiff::Timestamp {
        // Every i64 of nanoseconds lies within jiff's range.
        jiff::Timestamp::from_nanosecond(self.0.into()).unwrap_or_default()
    }

    /// The day in UTC, which is the zone of a date typed without one.
    pub fn date(self) -> civil::Date {
        Offset::UTC.to_datetime(self.instant()).date()
    }

    /// Reads a date, or a day relative to `today`: `today`, `tomorrow`, `friday`, `+3d`, `+2w`, `+1m`.
    pub fn parse_day(text: &str, today: civil::Date) -> Result<Self> {
        let word = text.trim().to_ascii_lowercase();
        let names_weekday = |day: &civil::Date| {
            word.len() >= 3 && day.strftime("%A").to_string().to_ascii_lowercase().starts_with(&word)
        };
        let ahead = || {
            let (count, unit) = word.strip_prefix('+')?.split_at_checked(word.len().checked_sub(2)?)?;
            let (count, span) = (count.parse::<u16>().ok()?, jiff::Span::new());
            let span = match unit {
                "d" => span.try_days(count),
                "w" => span.try_weeks(count),
                "m" => span.try_months(count),
                _ => return None,
            };
            today.checked_add(span.ok()?).ok()
        };
        let day = match word.as_str() {
            "yesterday" => today.yesterday().ok(),
            "today" => Some(today),
            "tomorrow" => today.tomorrow().ok(),
            _ => ahead()
                .or_else(|| today.series(jiff::Span::new().days(1)).skip(1).take(7).find(names_weekday)),
        };
        let parsed = day.map_or_else(|| text.parse(), |day| day.to_string().parse());
        parsed.map_err(|error: Error| Error {
            hint: format!("{}; or tomorrow, friday, +3d, +2w", error.hint),
            ..error
        })
    }

    /// `5m`, `3h`, `40d`: how long it has been.
    pub fn age(self, now: Self) -> String {
        match self.seconds_until(now) {
            seconds @ ..3_600 => format!("{}m", seconds / 60),
            seconds @ ..86_400 => format!("{}h", seconds / 3_600),
            seconds => format!("{}d", seconds / 86_400),
        }
    }

    /// `just now`, `5m ago`, `3d ago`, and the date for anything older than a month.
    pub fn ago(self, now: Self) -> String {
        match now.0.saturating_sub(self.0) / SECOND {
            -59..60 => "just now".to_owned(),
            60..2_592_000 => format!("{} ago", self.age(now)),
            _ => self.date().to_string(),
        }
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self::default().plus(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default())
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    /// Reads `YYYY-MM-DD`, `YYYY-MM-DDTHH:MM:SS` or RFC 3339; UTC if there is no zone.
    fn from_str(text: &str) -> Result<Self> {
        let trimmed = text.trim();
        let instant = trimmed
            .parse::<jiff::Timestamp>()
            .or_else(|_| Offset::UTC.to_timestamp(trimmed.parse()?))
            .map_err(|_| {
                Error::invalid(
                    format!("{} is not a date", quote(text)),
                    "write 2030-03-01 or 2030-03-01T10:00:00Z",
                )
            })?;
        instant.as_nanosecond().try_into().map(Self).map_err(|_| {
            Error::invalid(
                format!("the date {} is out of range", quote(text)),
                "use a year from 1678 to 2261",
            )
        })
    }
}

/// RFC 3339, in UTC.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.instant().fmt(f)
    }
}
