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
const KINDS: usize = (1 << KIND_BITS) - 1;
/// The highest key that a row in the index can have.
pub const LAST_ROW: i64 = (1 << ROW_BITS) - 1;

impl Indexed {
    fn number(self) -> i64 {
        (self.project.0 << (KIND_BITS + ROW_BITS)) | ((self.kind as i64) << ROW_BITS) | self.row
    }

    fn from_number(number: i64) -> Option<Self> {
        let kind = *Searched::ALL.get((number >> ROW_BITS) as usize & KINDS)?;
        Some(Self { project: (number >> (KIND_BITS + ROW_BITS)).into(), kind, row: number & LAST_ROW })
    }

    fn range(project: Option<Key<ProjectRow>>, kind: Option<Searched>) -> RangeInclusive<i64> {
        let Some(project) = project else { return 0..=i64::MAX };
        let (first, last) = kind.map_or((Searched::Task, Searched::Comment), |kind| (kind, kind));
        Self { project, kind: first, row: 0 }.number()..=Self { project, kind: last, row: LAST_ROW }.number()
    }
}

/// What to look for, and where.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    pub query: &'a SearchQuery,
    pub project: Option<Key<ProjectRow>>,
    pub kind: Option<Searched>,
}

impl Sought<'_> {
    pub fn covers(&self, kind: Searched) -> bool {
        self.kind.is_none_or(|own| own == kind)
    }
}

const IN_RANGE: &str = "FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?";

/// How many matches can be stepped over in the time that it takes to start the query again.
fn patience(query: &SearchQuery) -> usize {
    match query {
        // For a prefix, FTS5 first gathers every match.
        SearchQuery::Phrase(phrase) if phrase.prefix => usize::MAX,
        SearchQuery::Phrase(_) => 500,
        SearchQuery::All { all, none } => all.iter().chain(none).map(patience).max().unwrap_or(0),
        SearchQuery::Any(alternatives) => alternatives.iter().map(patience).max().unwrap_or(0),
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

    /// The tasks that match, each with its project.
    pub fn each_matching_task(
        &self,
        query: &SearchQuery,
        project: Option<Key<ProjectRow>>,
        mut each: impl FnMut(Key<ProjectRow>, TaskNumber),
    ) -> Result<()> {
        if query.is_empty() {
            return Ok(());
        }
        let range = Indexed::range(project, Some(Searched::Task));
        let mut statement =
            self.db.prepare_cached("SELECT rowid FROM search WHERE search MATCH ? AND rowid >= ?")?;
        let mut rows = statement.query(params![expression(query), range.start()])?;
        while let Some(row) = rows.next()?
            && let number = row.get(0)?
            && number <= *range.end()
        {
            if let Some(Indexed { project, kind: Searched::Task, row }) = Indexed::from_number(number) {
                each(project, TaskNumber(row));
            }
        }
        Ok(())
    }

    /// The newest `most` matches of each kind in each project, and how many there are in all.
    pub fn newest_matches(&self, sought: &Sought, most: usize) -> Result<(Vec<Indexed>, usize)> {
        if sought.query.is_empty() {
            return Ok((Vec::new(), 0));
        }
        let expression = expression(sought.query);
        let (hits, total) = self.walk_back(&expression, sought, most, patience(sought.query))?;
        Ok((hits, total.map_or_else(|| self.count_matches(&expression, sought), Ok)?))
    }

    /// The newest `most` tasks of each project that match by their title alone.
    pub fn title_matches(&self, sought: &Sought, most: usize) -> Result<Vec<Indexed>> {
        let tasks = Sought { kind: Some(Searched::Task), ..*sought };
        // In one project there is nothing to jump to.
        let patience = if sought.project.is_some() { 0 } else { patience(sought.query) };
        Ok(self.walk_back(&format!("title: {}", expression(sought.query)), &tasks, most, patience)?.0)
    }

    pub fn is_match(&self, sought: &Sought, entry: Indexed) -> Result<bool> {
        let sql = "SELECT 1 FROM search WHERE search MATCH ? AND rowid = ?";
        Ok(!sought.query.is_empty()
            && Indexed::range(sought.project, sought.kind).contains(&entry.number())
            && self.value::<bool>(sql, params![expression(sought.query), entry.number()])?.is_some())
    }

    /// Reads the newest of each stretch of one project and kind. It counts the matches too,
    /// unless it jumps over the rest of a stretch, which it does after `patience` more.
    fn walk_back(
        &self,
        expression: &str,
        sought: &Sought,
        most: usize,
        patience: usize,
    ) -> Result<(Vec<Indexed>, Option<usize>)> {
        let range = Indexed::range(sought.project, sought.kind);
        let mut statement =
            self.db.prepare_cached(&format!("SELECT rowid {IN_RANGE} ORDER BY rowid DESC"))?;
        let (mut hits, mut total, mut last) = (Vec::new(), Some(0), *range.end());
        'query: while last >= *range.start() {
            let mut rows = statement.query(params![expression, range.start(), last])?;
            let (mut stretch, mut seen) = (0, 0_usize);
            while let Some(row) = rows.next()? {
                let number: i64 = row.get(0)?;
                if number & !LAST_ROW != stretch {
                    (stretch, seen) = (number & !LAST_ROW, 0);
                }
                seen += 1;
                if let Some(hit) = Indexed::from_number(number).filter(|hit| sought.covers(hit.kind)) {
                    total = total.map(|total| total + 1);
                    hits.extend((seen <= most).then_some(hit));
                }
                if seen > most.saturating_add(patience) {
                    (total, last) = (None, stretch - 1);
                    continue 'query;
                }
            }
            break;
        }
        Ok((hits, total))
    }

    fn count_matches(&self, expression: &str, sought: &Sought) -> Result<usize> {
        let range = Indexed::range(sought.project, sought.kind);
        let all = || self.count("SELECT count(*) FROM search WHERE search MATCH ?", [expression]);
        let between = |first: i64, last: i64| {
            self.count(&format!("SELECT count(*) {IN_RANGE}"), params![expression, first, last])
        };
        match (sought.project, sought.kind) {
            (None, None) => all(),
            (None, Some(kind)) => self.count(
                &format!(
                    "SELECT count(*) FROM search WHERE search MATCH ? AND rowid >> {ROW_BITS} & {KINDS} = ?"
                ),
                params![expression, kind as i64],
            ),
            // SQLite tests a range on every match, which doubles the time, so it is quicker to count the others.
            (Some(project), None) if self.holds_most_tasks(project)? => {
                Ok(all()?
                    .saturating_sub(between(0, range.start() - 1)? + between(range.end() + 1, i64::MAX)?))
            }
            _ => between(*range.start(), *range.end()),
        }
    }

    fn holds_most_tasks(&self, project: Key<ProjectRow>) -> Result<bool> {
        let sql = "SELECT total(size) FILTER (WHERE project = ?) > 0.75 * total(size) FROM lanes";
        Ok(self.value(sql, [project])? == Some(true))
    }
}
