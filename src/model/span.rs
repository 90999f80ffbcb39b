//! Lengths of time, as people type and read them.

use std::{fmt, str::FromStr, time::Duration};

use super::{Error, Result, keyword::as_text, text::quote};

/// A positive length of time that remembers how it was typed: `7d`, `1.5w`, `1h30m`.
#[derive(Debug, Clone, PartialEq)]
pub struct TimeSpan {
    pub length: Duration,
    typed: String,
}

impl TimeSpan {
    pub fn days(days: u32) -> Self {
        Self { length: Duration::from_secs(u64::from(days) * 86_400), typed: format!("{days}d") }
    }
}

fn seconds(text: &str) -> Option<f64> {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut total) = (text, 0.0);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|c| !is_number(c))?);
        let (unit, after) = after.split_at(after.find(is_number).unwrap_or(after.len()));
        let unit = match unit.trim() {
            "w" => 604_800.0,
            "d" => 86_400.0,
            "h" => 3_600.0,
            "m" | "min" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "us" | "µs" => 1e-6,
            "ns" => 1e-9,
            _ => return None,
        };
        (rest, total) = (after, total + number.parse::<f64>().ok()? * unit);
    }
    Some(total)
}

impl FromStr for TimeSpan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let length = seconds(&text.trim().to_lowercase())
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let length = length.filter(|length| !length.is_zero());
        let length = length.ok_or_else(|| {
            Error::invalid(format!("{} is not a length of time", quote(text)), "write 7d, 1.5w, 12h or 1h30m")
        })?;
        Ok(Self { length, typed: text.to_owned() })
    }
}

impl fmt::Display for TimeSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.typed)
    }
}

as_text!(TimeSpan);

/// `45s`, `1m30s`, `2.5m`, `3.0h`, `2.1d`.
pub fn rough(nanos: i64) -> String {
    let seconds = (nanos.max(0) as f64 / 1e9).round();
    match seconds {
        ..60.0 => format!("{seconds}s"),
        ..120.0 => format!("1m{}s", seconds - 60.0),
        ..7_200.0 => format!("{:.1}m", seconds / 60.0),
        ..172_800.0 => format!("{:.1}h", seconds / 3_600.0),
        _ => format!("{:.1}d", seconds / 86_400.0),
    }
}

/// `1h 30m`, `45m`, `20s`.
pub fn hours_and_minutes(seconds: u64) -> String {
    match (seconds / 3_600, seconds / 60 % 60) {
        (0, 0) => format!("{seconds}s"),
        (0, minutes) => format!("{minutes}m"),
        (hours, 0) => format!("{hours}h"),
        (hours, minutes) => format!("{hours}h {minutes}m"),
    }
}
