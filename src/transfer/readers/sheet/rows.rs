//! The rows of a CSV file under its header, wherever that is and whatever parts the cells.

use std::io::{self, Read};

use csv::StringRecord;

use super::columns::{ColumnRule, Columns, Holds};
use crate::model::{Error, Result, text::quote};

/// Put after the last row. The parser lets a quote that is never closed swallow the rest of a file, and so this too.
const END: &str = "\u{4}";
/// The header lies within this many rows of the top.
const TITLE_ROWS: usize = 50;

/// Every kind of line ending as `\n`, in cells too.
struct Unix<R> {
    source: R,
    after_return: bool,
}

impl<R: Read> Read for Unix<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.source.read(buffer)?, 0);
            for place in 0..read {
                let byte = buffer[place];
                if !std::mem::replace(&mut self.after_return, byte == b'\r') || byte != b'\n' {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

pub(super) struct Rows<'a> {
    name: &'a str,
    reader: csv::Reader<Box<dyn Read + Send + 'a>>,
}

pub(super) struct Row {
    pub line: u64,
    pub cells: StringRecord,
}

impl<'a> Rows<'a> {
    pub fn new(name: &'a str, source: impl Read + Send + 'a, delimiter: u8) -> Self {
        let source = Unix { source, after_return: false }.chain(io::Cursor::new(format!("\n{END}\n")));
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter);
        Self { name, reader: builder.from_reader(Box::new(source)) }
    }

    /// The next row that has anything in it.
    pub fn next(&mut self) -> Result<Option<Row>> {
        let mut bytes = csv::ByteRecord::new();
        loop {
            let read = self.reader.read_byte_record(&mut bytes);
            if !read.map_err(|cause| Error::io(format_args!("read {}", self.name), &cause.into()))?
                || bytes.as_slice() == END.as_bytes()
            {
                return Ok(None);
            }
            // A sheet that was copied from a chat has a code fence around it.
            let is_fence = bytes.len() == 1 && bytes.as_slice().starts_with(b"```");
            if !bytes.as_slice().trim_ascii().is_empty() && !is_fence {
                break;
            }
        }
        let breaks = bytes.as_slice().iter().filter(|byte| **byte == b'\n').count() as u64;
        let end = self.reader.position().line();
        if bytes.as_slice().trim_ascii_end().ends_with(END.as_bytes()) {
            let message = format!(
                "{}:{}: a quote opens in this row and never closes",
                self.name,
                end.saturating_sub(breaks)
            );
            return Err(Error::invalid(message, "close it, or double a quote that belongs to the text"));
        }
        let line = end.saturating_sub(breaks + 1);
        let cells = StringRecord::from_byte_record(bytes).map_err(|_| {
            let hint = "save it as \"CSV UTF-8\", or name its encoding, as in --encoding windows-1252";
            Error::invalid(format!("{}:{line}: the text is not UTF-8", self.name), hint)
        })?;
        Ok(Some(Row { line, cells }))
    }
}

pub(super) struct Layout {
    pub delimiter: u8,
    pub header_line: u64,
    pub columns: Columns,
}

/// The header is the row near the top in which most columns are known, under any delimiter.
pub(super) fn layout(name: &str, top: &[u8], rules: &[ColumnRule]) -> Result<Layout> {
    let (top, mut best) = (String::from_utf8_lossy(top), None::<Layout>);
    let merit = |columns: &Columns| (columns.known(), columns.headings.len());
    // With one column any of them fits, and a tab cuts the fewest titles in two.
    for delimiter in *b"\t;,|" {
        let (mut rows, mut widest) = (Rows::new(name, top.as_bytes(), delimiter), 1);
        for Row { line, cells } in std::iter::from_fn(|| rows.next().ok()?).take(TITLE_ROWS) {
            let columns = Columns::of(&cells, rules);
            // Under a row as wide as itself, it is more likely a task whose type is Task than a header.
            let may_be_data = widest > 1
                && widest >= columns.filled()
                && columns.known() < 2.max(columns.filled().div_ceil(2));
            widest = widest.max(columns.filled());
            if !may_be_data && best.as_ref().is_none_or(|best| merit(&columns) > merit(&best.columns)) {
                best = Some(Layout { delimiter, header_line: line, columns });
            }
        }
    }
    let line = best.as_ref().map_or(1, |best| best.header_line);
    let missing = |best: &Layout| rules.iter().find(|rule| best.columns.named(&rule.heading).is_none());
    if let Some(rule) = best.as_ref().and_then(missing) {
        return Err(Error::invalid(
            format!("{name}:{line}: no column is headed {}", quote(&rule.heading)),
            "check --column",
        ));
    }
    best.filter(|best| best.columns.holds.contains(&Some(Holds::Title))).ok_or_else(|| {
        let hint = "head one Title, or name it with --column \"Heading=title\"; for Markdown tasks, name their folder";
        Error::invalid(format!("{name}:{line}: it has no column of titles, and is no other known backlog"), hint)
    })
}
