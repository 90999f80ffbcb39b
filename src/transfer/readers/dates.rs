//! Dates as other tools and people spell them. One without a zone is in UTC.

use jiff::{
    civil::{Date, Time},
    fmt::{rfc2822, strtime::BrokenDownTime},
    tz::Offset,
};

use crate::model::{Timestamp, keywords};

keywords! {
    DateOrder, "order of dates" {
        DayFirst = "day-first" | "dmy",
        MonthFirst = "month-first" | "mdy",
    }
}

/// What a date tells of how its file writes them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Clue {
    Only(DateOrder),
    /// It is a different day in each order.
    Either,
    None,
}

pub(super) fn clue(text: &str) -> Clue {
    let mut numbers = text.trim().split(|c: char| !c.is_ascii_digit()).map(str::len);
    if !matches!((numbers.next(), numbers.next()), (Some(1..=2), Some(1..=2))) {
        return Clue::None;
    }
    match (read(text, Some(DateOrder::DayFirst)), read(text, Some(DateOrder::MonthFirst))) {
        (day_first, month_first) if day_first == month_first => Clue::None,
        // No country puts the month first and writes dots.
        (Some(_), _) if text.trim().trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.') => {
            Clue::Only(DateOrder::DayFirst)
        }
        (Some(_), Some(_)) => Clue::Either,
        (Some(_), None) => Clue::Only(DateOrder::DayFirst),
        (None, _) => Clue::Only(DateOrder::MonthFirst),
    }
}

/// Without an `order`, a date that needs one is taken as day first.
pub(super) fn read(text: &str, order: Option<DateOrder>) -> Option<Timestamp> {
    let text = text.trim();
    let instant = match text.len() {
        5..=16 if let Some(instant) = counted(text) => instant,
        _ if starts_with_year(text)
            && let Ok(ours) = text.parse() =>
        {
            return Some(ours);
        }
        _ => spelled(&plain(text), order)
            .or_else(|| rfc2822::parse(text).ok().map(|zoned| zoned.timestamp()))?,
    };
    instant.as_nanosecond().try_into().ok().map(Timestamp)
}

fn starts_with_year(text: &str) -> bool {
    text.bytes().take_while(u8::is_ascii_digit).count() >= 4
}

/// A spreadsheet's days since 1900, or Unix time in seconds or milliseconds.
fn counted(text: &str) -> Option<jiff::Timestamp> {
    const DAYS_TO_1970: f64 = 25_569.0;
    let seconds = match text.replace(',', ".").parse().ok()? {
        days @ 20_000.0..80_000.0 => (days - DAYS_TO_1970) * 86_400.0,
        seconds @ 1e9..1e10 => seconds,
        milliseconds @ 1e12..1e13 => milliseconds / 1e3,
        _ => return None,
    };
    jiff::Timestamp::from_second(f64::round(seconds) as i64).ok()
}

/// Leaves out what says nothing: the weekday, commas, the `th` of `4th`, and JavaScript's name for the zone.
fn plain(text: &str) -> String {
    let is_weekday = |word: &str| {
        ["mon", "tue", "wed", "thu", "fri", "sat", "sun"].iter().any(|day| word.starts_with(day))
    };
    let text =
        text.split('(').next().unwrap_or_default().to_lowercase().replace("gmt", " ").replace("utc", " ");
    let words = text
        .split(|c: char| c.is_whitespace() || c == ',')
        .filter(|word| !matches!(*word, "" | "at" | "of") && !is_weekday(word));
    let words = words.map(|word| match word.trim_end_matches('.') {
        "sept" => "sep",
        word => ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|end| word.strip_suffix(end).filter(|day| day.parse::<u8>().is_ok()))
            .unwrap_or(word),
    });
    words.collect::<Vec<_>>().join(" ")
}

fn spelled(text: &str, order: Option<DateOrder>) -> Option<jiff::Timestamp> {
    let forms: &[_] = match order {
        _ if starts_with_year(text) => &["%Y/%m/%d", "%Y/%b/%d"],
        Some(DateOrder::MonthFirst) => &["%d/%b/%Y", "%m/%d/%Y", "%b/%d/%Y", "%d/%B/%Y", "%B/%d/%Y"],
        _ => &["%d/%b/%Y", "%d/%m/%Y", "%b/%d/%Y", "%d/%B/%Y", "%B/%d/%Y"],
    };
    let separator = text.matches(|c: char| !c.is_alphanumeric()).next()?;
    // To the parser a space may be nothing at all, which would make a date of any digits.
    let mut forms = forms.iter().filter(|form| separator != " " || !form.contains("%m"));
    let (parts, length) =
        forms.find_map(|form| BrokenDownTime::parse_prefix(form.replace('/', separator), text).ok())?;
    let year = match parts.year()? {
        year @ 0..70 => year + 2000,
        year @ 70..100 => year + 1900,
        year => year,
    };
    let date = Date::new(year, parts.month()?, parts.day()?).ok()?;
    let (time, offset) = clock(text.get(length..)?.trim_start_matches([' ', 't']))?;
    offset.to_timestamp(date.to_datetime(time)).ok()
}

fn clock(text: &str) -> Option<(Time, Offset)> {
    if text.is_empty() {
        return Some((Time::midnight(), Offset::UTC));
    }
    let forms = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%I %p"];
    let (parts, length) = forms.iter().find_map(|form| BrokenDownTime::parse_prefix(form, text).ok())?;
    let offset = match text.get(length..)?.trim() {
        "" | "z" => Offset::UTC,
        zone => ["%z", "%:z"].iter().find_map(|form| BrokenDownTime::parse(form, zone).ok()?.offset())?,
    };
    Some((parts.to_time().ok()?, offset))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_usual_spellings_are_read() {
        let afternoon = [
            "2024-05-23 16:40",
            "2024/05/23 16:40:00",
            "2024-05-23 16:40:00 UTC",
            "2024-5-23 18:40 +02:00",
            "23/May/24 4:40 PM",
            "23.05.2024 16:40",
            "23. May 2024 16:40",
            "May 23rd, 2024 at 4:40pm",
            "Thursday, 23 May 2024 16:40",
            "Thu May 23 2024 17:40:00 GMT+0100 (British Summer Time)",
            "Thu, 23 May 2024 12:40:00 EDT",
            "45435.69444444",
            "1716482400",
        ];
        for text in afternoon {
            assert_eq!(
                read(text, None).map(|at| at.to_string()).as_deref(),
                Some("2024-05-23T16:40:00Z"),
                "{text}"
            );
        }
        assert_eq!(read("1 September 2024", None), "2024-09-01".parse().ok());
        assert_eq!(read("23-05-24", None), "2024-05-23".parse().ok());
        assert_eq!([read("soon", None), read("31/02/2024", None), read("2024", None)], [None; 3]);
    }

    #[test]
    fn a_date_tells_its_order_only_if_it_has_one_reading() {
        let clues =
            ["13/01/24", "1/13/2024 9:00", "01.02.2024", "01/02/2024", "02/02/2024", "2024-01-02"].map(clue);
        let [day, month] = DateOrder::ALL.map(Clue::Only);
        assert_eq!(clues, [day, month, day, Clue::Either, Clue::None, Clue::None]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_date_that_gives_no_clue_reads_alike_in_both_orders(text in "[0-9]{1,4}([-/. :é]([0-9]{1,4}|may|pm)){0,5}") {
            let [one, other] = DateOrder::ALL.map(|order| read(&text, Some(order)));
            prop_assert_eq!(clue(&text) == Clue::None, one == other);
        }
    }
}
