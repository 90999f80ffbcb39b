//! One row as a task.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::{Dialect, Sheet, columns::Holds, jira};
use crate::{
    model::{
        Actor, Status, Timestamp,
        import::{IdKind, Item, LinkKind},
    },
    transfer::{
        inert,
        readers::{
            dates, id_from_title,
            ticket::{Ticket, person},
            words::{self, Landing},
        },
    },
};

struct Cells<'a> {
    sheet: &'a Sheet,
    row: &'a StringRecord,
}

/// What a column of check boxes says.
fn ticked(cell: &str) -> Option<bool> {
    match words::bare(cell).as_str() {
        "yes" | "y" | "true" | "x" | "1" | "100" | "done" | "✓" | "✔" | "✅" => Some(true),
        "" | "-" | "no" | "n" | "false" | "0" => Some(false),
        _ => cell.ends_with('%').then_some(false),
    }
}

/// A comma alone parts nobody, since `Lee, Ann` is one person.
fn names(cell: &str) -> Vec<String> {
    let is_list = cell.split(',').all(|name| name.trim().contains([' ', '@']));
    cell.split(|c| c == ';' || (is_list && c == ',')).map(|name| name.trim().to_owned()).collect()
}

impl<'a> Cells<'a> {
    /// A short row ends in empty cells.
    fn at(&self, place: usize) -> &'a str {
        inert::cell_as_typed(self.row.get(place).unwrap_or_default().trim())
    }

    /// Nothing if the sheet has no such column.
    fn get(&self, what: Holds) -> Option<&'a str> {
        self.sheet.columns.places(what).next().map(|place| self.at(place))
    }

    fn text(&self, what: Holds) -> &'a str {
        self.get(what).unwrap_or_default()
    }

    fn named(&self, heading: &str) -> &'a str {
        self.sheet.columns.named(heading).map_or("", |place| self.at(place))
    }

    fn list(&self, what: Holds) -> impl Iterator<Item = &'a str> {
        let items = self.sheet.columns.places(what).flat_map(|place| self.at(place).split([',', ';', '\n']));
        items.map(str::trim).filter(|item| !matches!(*item, "" | "-"))
    }

    fn heading(&self, what: Holds) -> &'a str {
        self.sheet.columns.places(what).next().map_or("", |place| &self.sheet.columns.headings[place])
    }

    fn date(&self, what: Holds, ticket: &mut Ticket) -> Option<Timestamp> {
        ticket.date(self.heading(what), self.get(what).filter(|cell| ticked(cell).is_none())?)
    }

    /// Whether a column that holds a date or a tick has one.
    fn is_set(&self, what: Holds) -> bool {
        ticked(self.text(what))
            .unwrap_or_else(|| dates::read(self.text(what), self.sheet.reading.dates).is_some())
    }

    fn prose(&self, text: &str) -> String {
        if self.sheet.dialect == Dialect::Jira {
            jira::markdown(text, &self.sheet.survey.people)
        } else {
            text.to_owned()
        }
    }

    fn status(&self, ticket: &mut Ticket) {
        let given_up =
            Some(self.text(Holds::Resolution)).filter(|word| words::landing(word) == Some(Landing::Archived));
        let stages = [(Holds::Completed, Status::Done), (Holds::Started, Status::Doing)];
        let stage =
            stages.into_iter().find(|(what, _)| self.is_set(*what)).map(|(_, status)| Landing::In(status));
        let hint = words::landing(self.text(Holds::Category)).or(stage);
        if [Holds::Status, Holds::Category, Holds::Completed, Holds::Cancelled]
            .into_iter()
            .any(|what| self.get(what).is_some())
        {
            let cancelled = self.is_set(Holds::Cancelled).then_some(Landing::Archived);
            ticket.status(given_up.unwrap_or(self.text(Holds::Status)), cancelled, hint);
        }
        ticket.record.archived |= self.is_set(Holds::Archived);
    }

    fn links(&self, ticket: &mut Ticket) {
        // A sheet without ids can only name a task by its title.
        let has_ids = self.get(Holds::Id).is_some();
        let items = |what| -> Vec<_> {
            if has_ids && !self.sheet.survey.keys.contains_key(self.text(what)) {
                self.list(what).collect()
            } else {
                self.sheet
                    .columns
                    .places(what)
                    .map(|place| self.at(place))
                    .filter(|name| !matches!(*name, "" | "-"))
                    .collect()
            }
        };
        for (what, kind) in [
            (Holds::Parent, LinkKind::Parent),
            (Holds::Needs, LinkKind::Needs),
            (Holds::Blocks, LinkKind::Blocks),
        ] {
            for target in items(what) {
                let key = self.sheet.survey.keys.get(target).map_or(target, String::as_str);
                ticket.link(kind, &if has_ids { key.to_owned() } else { id_from_title(target) });
            }
        }
    }

    fn comments(&self, ticket: &mut Ticket) {
        for cell in self.sheet.columns.places(Holds::Comment).map(|place| self.at(place)) {
            // Jira writes `date;account id;text`.
            let signed = cell.split_once(';').filter(|_| self.sheet.dialect == Dialect::Jira).and_then(
                |(date, rest)| Some((dates::read(date, self.sheet.reading.dates)?, rest.split_once(';')?)),
            );
            let (at, (id, body)) =
                signed.map_or((ticket.record.updated_at, ("", cell)), |(at, rest)| (Some(at), rest));
            ticket.comment(
                self.prose(body),
                self.sheet.survey.people.get(id).map_or(id, String::as_str),
                at,
                None,
            );
        }
    }

    /// The columns that we have no field for. Those that share a heading become a list.
    fn keep_the_rest(&self, ticket: &mut Ticket) {
        let columns = &self.sheet.columns;
        let mut rest = BTreeMap::<_, Vec<_>>::new();
        for (place, (heading, holds)) in columns.headings.iter().zip(&columns.holds).enumerate() {
            let is_spare =
                matches!(holds, None | Some(Holds::Resolution | Holds::Started | Holds::Cancelled));
            if is_spare && !self.at(place).is_empty() {
                let heading =
                    if heading.is_empty() { format!("column {}", place + 1) } else { heading.clone() };
                rest.entry(heading).or_default().push(self.at(place));
            }
        }
        for (heading, values) in rest {
            match values[..] {
                [one] => ticket.keep(&heading, one),
                _ => ticket.keep(&heading, values),
            }
        }
    }

    fn as_ours(&self, ticket: &mut Ticket) -> crate::model::Result<()> {
        let record = &mut ticket.record;
        record.project = Some(self.named("project").parse()?);
        record.author = self
            .named("actorkind")
            .parse()
            .ok()
            .map(|kind| Actor { kind, name: self.named("actorname").to_owned() });
        (record.fields.source, record.fields.external_ref) =
            (self.named("source").to_owned(), self.named("externalref").to_owned());
        record.extra.retain(|heading, _| {
            !matches!(
                words::bare(heading).as_str(),
                "project" | "actorkind" | "actorname" | "source" | "externalref"
            )
        });
        Ok(())
    }
}

impl Sheet {
    pub(super) fn item(&self, row: &StringRecord) -> Result<Item, String> {
        let (cells, width) = (Cells { sheet: self, row }, self.columns.headings.len());
        if row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "it has {} cells under {width} headings; a cell with the separator in it needs quotes",
                row.len()
            ));
        }
        let is_total = |what| {
            matches!(words::bare(cells.text(what)).as_str(), "total" | "totals" | "grandtotal" | "subtotal")
        };
        if (is_total(Holds::Title) || is_total(Holds::Id)) && cells.text(Holds::Status).is_empty() {
            return Err("it is a row of totals".to_owned());
        }
        let mut ticket = Ticket::new(
            &self.reading,
            self.dialect.as_str(),
            cells.text(Holds::Id),
            cells.text(Holds::Title),
        );
        ticket.record.id_kind = match self.dialect {
            _ if cells.text(Holds::Id).is_empty() => IdKind::Reused,
            Dialect::Jira | Dialect::Linear => IdKind::Unique,
            Dialect::Ours => IdKind::Ours,
            Dialect::Plain => IdKind::Reused,
        };
        ticket.record.author = person(cells.text(Holds::Author));
        ticket.record.created_at = cells.date(Holds::Created, &mut ticket);
        ticket.record.updated_at = cells.date(Holds::Updated, &mut ticket);
        ticket.record.completed_at = cells.date(Holds::Completed, &mut ticket);
        cells.get(Holds::Due).into_iter().for_each(|due| ticket.due(cells.heading(Holds::Due), due));
        cells.get(Holds::Description).into_iter().for_each(|text| ticket.description(cells.prose(text)));
        ticket.section("Acceptance criteria", &cells.prose(cells.text(Holds::Criteria)));
        cells.get(Holds::Priority).into_iter().for_each(|word| ticket.priority(word));
        cells.get(Holds::Type).into_iter().for_each(|word| ticket.kind(word));
        cells.get(Holds::Assignee).into_iter().for_each(|cell| ticket.assignees(names(cell)));
        cells.get(Holds::Labels).into_iter().for_each(|_| ticket.labels(cells.list(Holds::Labels)));
        ticket.milestone(cells.text(Holds::Milestone));
        ticket.classify_by_labels();
        cells.status(&mut ticket);
        cells.links(&mut ticket);
        cells.comments(&mut ticket);
        cells.keep_the_rest(&mut ticket);
        if self.dialect == Dialect::Ours {
            cells.as_ours(&mut ticket).map_err(|error| error.message)?;
        }
        Ok(ticket.finish())
    }
}
