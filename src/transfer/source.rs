//! Recognising what a file holds, and choosing its reader.

use std::{
    io::{Read, Seek},
    path::Path,
};

use super::{Records, beads, native};
use crate::{
    model::{
        Error, Result,
        import::{Item, Record},
        limits,
    },
    ops::import::{Import, Target},
    workspace::{decoded, open_input},
};

/// The request and the records that import `path`, which messages call `name`. If the source has
/// projects of its own, `project` is the only one to take.
pub fn open<'a>(path: &Path, name: &'a str, project: Option<&'a str>) -> Result<(Import, Records<'a>)> {
    let (file, _) = open_input(path, limits::IMPORT)?;
    let mut head = Vec::new();
    let peek = decoded(&file).take(64).read_to_end(&mut head).and_then(|_| (&file).rewind());
    peek.map_err(|cause| Error::io(format_args!("read {name}"), &cause))?;
    head.retain(|byte| !byte.is_ascii_whitespace());
    let (source, target, records) = if head.starts_with(b"SQLiteformat3") {
        drop(file);
        native::from_database(path, project).map(|(source, records)| (source, Target::Own, records))?
    } else if head.starts_with(br#"{"record":"workspace""#) {
        ("an export", Target::Own, native::from_jsonl(name, decoded(file), project))
    } else {
        (beads::SOURCE, Target::ExistingOrNew, Box::new(beads::records(name, decoded(file))) as Records)
    };
    Ok((Import { source: source.to_owned(), target, dry_run: false }, vetted(name, records)?))
}

/// Reads up to the first good record, so that a file of another kind is refused before a workspace is made for it.
fn vetted<'a>(name: &str, mut records: Records<'a>) -> Result<Records<'a>> {
    const PATIENCE: usize = 100;
    let mut opening = Vec::new();
    while opening.len() < PATIENCE
        && let Some(record) = records.next().transpose()?
    {
        let is_good = !matches!(record.item, Item::Unreadable(_));
        opening.push(record);
        if is_good {
            return Ok(Box::new(opening.into_iter().map(Ok).chain(records)));
        }
    }
    let cause = match opening.first() {
        Some(Record { at, item: Item::Unreadable(cause) }) => format!("{at}: {cause}"),
        _ => "it is empty".to_owned(),
    };
    Err(Error::invalid(
        format!("{name} holds nothing to import ({cause})"),
        "import a beads issues.jsonl, a backlog database, or a JSONL export",
    ))
}
