//! Files that hold one JSON object a line.

use std::io::{BufRead, BufReader, Read};

use crate::model::{
    Error, Result,
    import::{Item, Record},
};

/// Room for the largest attachment in base64, and still little enough to hold in memory.
const LINE_BYTES: u64 = 72 * 1024 * 1024;

/// `name` is the file's, for messages. `item` reads one line, or says why it cannot.
pub fn records(
    name: &str,
    source: impl Read,
    item: impl Fn(&[u8]) -> Result<Item, String>,
) -> impl Iterator<Item = Result<Record>> {
    let mut source = BufReader::with_capacity(64 * 1024, source);
    let mut number = 0;
    let mut line = Vec::new();
    let mut next = move || loop {
        line.clear();
        number += 1;
        let item = match source.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(None),
            LINE_BYTES if !line.ends_with(b"\n") => {
                source.skip_until(b'\n').map(|_| Err("the line is over 72 MiB".to_owned()))?
            }
            _ if line.trim_ascii().is_empty() => continue,
            // The parser counts lines within the one line that it was given.
            _ => item(line.trim_ascii_end()).map_err(|cause| cause.replace("at line 1 column", "at column")),
        };
        return Ok(Some(Record {
            at: format!("{name}:{number}"),
            item: item.unwrap_or_else(Item::Unreadable),
        }));
    };
    std::iter::from_fn(move || {
        next().map_err(|cause| Error::io(format_args!("read {name}"), &cause)).transpose()
    })
}
