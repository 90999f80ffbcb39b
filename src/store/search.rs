//! The full-text index.

use std::ops::RangeInclusive;

use rusqlite::params;

use super::{CommentRow, Key, ProjectRow, Store};
use crate::model::{
    Result, TaskNumber,
    search::{Field, SearchQuery, Searched, indexable},
};

/// A row in the index. Its number sorts by project, then kind, so either is one range to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Indexed {
    pub project: Key<ProjectRow>,
    pub kind: Searched,
    pub row: i64,
}

const ROW_BITS: u32 = 40;
const KIND_BITS: u32 = 3;
/// The highest key that a row in the index can have.
pub const LAST_ROW: i64 = (1 << ROW_BITS) - 1;

impl Indexed {
    fn number(self) -> i64 {
        (self.project.0 << (KIND_BITS + ROW_BITS)) | ((self.kind as i64) << ROW_BITS) | self.row
    }

    fn from_number(number: i64) -> Option<Self> {
        let kind = *Searched::ALL.get((number >> ROW_BITS) as usize & ((1 << KIND_BITS) - 1))?;
        Some(Self { project: (number >> (KIND_BITS + ROW_BITS)).into(), kind, row: number & LAST_ROW })
    }

    fn range(project: Option<Key<ProjectRow>>, kind: Option<Searched>) -> RangeInclusive<i64> {
        let Some(project) = project else { return 0..=i64::MAX };
        let (first, last) = kind.map_or((Searched::Task, Searched::Comment), |kind| (kind, kind));
        Self { project, kind: first, row: 0 }.number()..=Self { project, kind: last, row: LAST_ROW }.number()
    }
}

/// The query in FTS5's syntax. Its words hold no ASCII but letters and digits, so none needs escaping.
fn expression(query: &SearchQuery) -> String {
    let joined =
        |parts: &[SearchQuery], operator| parts.iter().map(expression).collect::<Vec<_>>().join(operator);
    match query {
        SearchQuery::Phrase(phrase) => {
            let field =
                phrase.field.map_or("", |field| if field == Field::Title { "title: " } else { "body: " });
            format!("{field}\"{}\"{}", phrase.words.join(" "), if phrase.prefix { " *" } else { "" })
        }
        SearchQuery::All { all, none } if none.is_empty() => format!("({})", joined(all, " AND ")),
        SearchQuery::All { all, none } => {
            format!("(({}) NOT ({}))", joined(all, " AND "), joined(none, " OR "))
        }
        SearchQuery::Any(alternatives) => format!("({})", joined(alternatives, " OR ")),
    }
}

impl Store {
    /// Rows are indexed fastest in ascending order, after all that are to be removed.
    pub fn index(&self, entry: Indexed, title: &str, body: &str) -> Result<()> {
        self.execute(
            "INSERT INTO search (rowid, title, body) VALUES (?, ?, ?)",
            params![entry.number(), indexable(title), indexable(body)],
        )
        .map(drop)
    }

    /// The title, description, external ref, project path and key.
    pub fn words_of_task(&self, task: TaskNumber) -> Result<[String; 5]> {
        let sql = "SELECT title, description, external_ref, project_path, coalesce(unique_key, '') FROM tasks JOIN task_texts USING (key) WHERE key = ?";
        Ok(self
            .db
            .prepare_cached(sql)?
            .query_row([task], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?]))?)
    }

    pub fn words_of_comment(&self, comment: Key<CommentRow>) -> Result<String> {
        Ok(self.value("SELECT body FROM comments WHERE key = ?", [comment])?.unwrap_or_default())
    }

    pub fn unindex(&self, entry: Indexed) -> Result<()> {
        self.execute("DELETE FROM search WHERE rowid = ?", [entry.number()]).map(drop)
    }

    /// Calls `each` with every match, in ascending order.
    pub fn each_match(
        &self,
        query: &SearchQuery,
        project: Option<Key<ProjectRow>>,
        kind: Option<Searched>,
        mut each: impl FnMut(Indexed),
    ) -> Result<()> {
        if query.is_empty() {
            return Ok(());
        }
        let range = Indexed::range(project, kind);
        let mut statement = self
            .db
            .prepare_cached("SELECT rowid FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?")?;
        let mut rows = statement.query(params![expression(query), range.start(), range.end()])?;
        while let Some(row) = rows.next()? {
            Indexed::from_number(row.get(0)?)
                .filter(|hit| kind.is_none_or(|kind| kind == hit.kind))
                .into_iter()
                .for_each(&mut each);
        }
        Ok(())
    }

    /// The newest tasks that match by their title alone.
    pub fn title_matches(
        &self,
        query: &SearchQuery,
        project: Key<ProjectRow>,
        limit: usize,
    ) -> Result<Vec<i64>> {
        let range = Indexed::range(Some(project), Some(Searched::Task));
        let sql = "SELECT rowid FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?";
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        let numbers: Vec<i64> = self.values(
            sql,
            params![format!("title: {}", expression(query)), range.start(), range.end(), limit],
        )?;
        Ok(numbers.into_iter().map(|number| number & LAST_ROW).collect())
    }
}
