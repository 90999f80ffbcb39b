//! CSV files: Jira's, Linear's, ours, and any spreadsheet with a column of titles.

mod columns;
mod jira;
mod rows;
mod survey;
mod task;

use std::io::Read;

use super::Reading;
use crate::model::{
    Error, Result,
    import::{Item, Record},
    keywords,
};
pub use columns::ColumnRule;
use columns::Columns;
use rows::{Layout, Row, Rows};
use survey::Survey;

keywords! {
    /// Each word is the name of the source.
    Dialect, "kind of CSV" {
        Jira = "jira",
        Linear = "linear",
        Ours = "backlog",
        Plain = "csv",
    }
}

impl Dialect {
    fn of(columns: &Columns) -> Self {
        let has = |headings: &[&str]| headings.iter().all(|heading| columns.named(heading).is_some());
        match () {
            () if has(&["issuekey", "summary"]) => Self::Jira,
            () if has(&["id", "team", "title", "cyclenumber"]) => Self::Linear,
            () if has(&["id", "project", "actorkind", "actorname"]) => Self::Ours,
            () => Self::Plain,
        }
    }
}

struct Sheet {
    dialect: Dialect,
    columns: Columns,
    survey: Survey,
    reading: Reading,
}

/// The rows that are tasks: those under the header that do not repeat it, as joined exports do.
fn body<'a, R: Read + Send + 'a>(
    name: &'a str,
    source: R,
    layout: &Layout,
) -> impl Iterator<Item = Result<Row>> + use<'a, R> {
    let (mut rows, header_line, headings) =
        (Rows::new(name, source, layout.delimiter), layout.header_line, layout.columns.headings.clone());
    let is_task = move |row: &Row| row.line > header_line && !row.cells.iter().map(str::trim).eq(&headings);
    std::iter::from_fn(move || rows.next().transpose()).filter(move |row| row.as_ref().map_or(true, &is_task))
}

/// `open` gives the file from its start, each time.
pub fn records<'a, R: Read + Send + 'a>(
    name: &'a str,
    open: impl Fn() -> Result<R>,
    dialect: Option<Dialect>,
    reading: &Reading,
) -> Result<(Dialect, impl Iterator<Item = Result<Record>> + Send + 'a)> {
    let mut top = Vec::new();
    open()?
        .take(256 * 1024)
        .read_to_end(&mut top)
        .map_err(|cause| Error::io(format_args!("read {name}"), &cause))?;
    let layout = rows::layout(name, &top, &reading.columns)?;
    let survey = Survey::of(&layout.columns, body(name, open()?, &layout))?;
    let dates = reading.dates.map_or_else(|| survey.date_order(name), |order| Ok(Some(order)))?;
    let rows = body(name, open()?, &layout);
    let dialect = dialect.unwrap_or_else(|| Dialect::of(&layout.columns));
    // Jira and Linear have dozens of these, none of which a user could do anything about.
    let spare = layout.columns.spare().filter(|_| dialect == Dialect::Plain).collect::<Vec<_>>().join(", ");
    let remark = (!spare.is_empty()).then(|| Record {
        at: format!("{name}:{}", layout.header_line),
        item: Item::Remark(format!(
            "these columns are only kept in extra, unless --column gives them a field: {spare}"
        )),
    });
    let sheet =
        Sheet { dialect, columns: layout.columns, survey, reading: Reading { dates, ..reading.clone() } };
    let record = move |Row { line, cells }| Record {
        at: format!("{name}:{line}"),
        item: sheet.item(&cells).unwrap_or_else(Item::Unreadable),
    };
    Ok((dialect, remark.map(Ok).into_iter().chain(rows.map(move |row| row.map(&record)))))
}
