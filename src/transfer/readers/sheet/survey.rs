//! What only the whole sheet can tell, gathered before any row is imported.

use std::collections::HashMap;

use super::{
    columns::{Columns, DATES, Holds},
    rows::Row,
};
use crate::{
    model::{Error, Result, text::quote},
    transfer::readers::{
        DateOrder,
        dates::{self, Clue},
    },
};

#[derive(Default)]
pub(super) struct Survey {
    /// The line and the text of the first date that is only day first, only month first, and either.
    clues: [Option<(u64, String)>; 3],
    /// Jira's names by account id.
    pub people: HashMap<String, String>,
    /// Ids by what else a link may call a task: in Jira its number, and in Asana its title.
    pub keys: HashMap<String, String>,
}

impl Survey {
    pub fn of(columns: &Columns, rows: impl Iterator<Item = Result<Row>>) -> Result<Self> {
        let mut survey = Self::default();
        let dated: Vec<_> = DATES.into_iter().flat_map(|what| columns.places(what)).collect();
        let people = columns.people_with_ids();
        let has_links = [Holds::Parent, Holds::Needs, Holds::Blocks]
            .into_iter()
            .any(|what| columns.places(what).next().is_some());
        let other_name =
            columns.named("issueid").or(columns.places(Holds::Title).next()).filter(|_| has_links);
        let keys = columns.places(Holds::Id).next().zip(other_name);
        for row in rows {
            let Row { line, cells } = row?;
            let cell = |place| cells.get(place).unwrap_or_default().trim();
            for text in dated.iter().copied().map(cell) {
                let place = match dates::clue(text) {
                    Clue::Only(order) => order as usize,
                    Clue::Either => 2,
                    Clue::None => continue,
                };
                survey.clues[place].get_or_insert_with(|| (line, text.to_owned()));
            }
            let pair = |&(value, id): &(usize, usize)| (cell(id).to_owned(), cell(value).to_owned());
            survey.people.extend(people.iter().map(pair));
            survey.keys.extend(keys.iter().map(pair));
        }
        Ok(survey)
    }

    /// One date with a day above 12 settles the order for all.
    pub fn date_order(&self, name: &str) -> Result<Option<DateOrder>> {
        let unsettled = |line, cause| {
            Error::invalid(
                format!("{name}:{line}: {cause}"),
                "say which with --dates day-first or --dates month-first",
            )
        };
        match &self.clues {
            [Some((line, day_first)), Some((other, month_first)), Some(_)] => Err(unsettled(
                line,
                format!(
                    "{} has the day first, but {} in line {other} the month",
                    quote(day_first),
                    quote(month_first)
                ),
            )),
            [None, None, Some((line, either))] => {
                Err(unsettled(line, format!("{} may have the day first, or the month", quote(either))))
            }
            [None, Some(_), _] => Ok(Some(DateOrder::MonthFirst)),
            _ => Ok(None),
        }
    }
}
