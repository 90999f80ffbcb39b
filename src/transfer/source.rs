//! Recognising what a file or a folder holds, and choosing its reader.

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
    path::{Path, PathBuf},
};

use serde::de::IgnoredAny;

use super::{
    Reading, Records, native,
    readers::{
        backlog_md, beads, github,
        sheet::{self, Dialect},
        task_folders,
    },
};
use crate::{
    model::{
        Error, Result,
        import::{Item, Record},
        keywords, limits,
        text::quote,
    },
    ops::import::{Import, Target},
    workspace::{DATABASE_FILE, Encoding, decoded_from, open_input},
};

keywords! {
    Format, "import format" {
        Database = "database" | "db" | "sqlite" | "go",
        Jsonl = "jsonl",
        BacklogMd = "backlog-md" | "backlog.md",
        Tasks = "tasks",
        Beads = "beads",
        Github = "github" | "gh",
        Jira = "jira",
        Linear = "linear",
        Csv = "csv" | "tsv",
    }
}

#[derive(Default)]
pub struct Choices {
    pub format: Option<Format>,
    /// If the source has projects of its own, the only one to take.
    pub project: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub reading: Reading,
}

pub struct Source<'a> {
    pub import: Import,
    pub records: Records<'a>,
    pub extent: Extent,
}

/// How long a source is, for showing progress.
pub enum Extent {
    /// The file that is being read, whose position is how far the reader is.
    Bytes(File),
    Records(usize),
}

/// `name` is what messages call `path`.
pub fn open<'a>(path: &Path, name: &'a str, choices: &'a Choices) -> Result<Source<'a>> {
    let source =
        if path.is_dir() { open_folder(path, name, choices) } else { open_file(path, name, choices) }?;
    Ok(Source { records: vetted(name, source.records)?, ..source })
}

fn foreign<'a>(
    source: &str,
    records: impl Iterator<Item = Result<Record>> + Send + 'a,
    file: Option<File>,
) -> Source<'a> {
    Source {
        import: Import { source: source.to_owned(), target: Target::ExistingOrNew, dry_run: false },
        extent: file.map_or(Extent::Records(records.size_hint().0), Extent::Bytes),
        records: Box::new(records),
    }
}

/// For a source that names projects of ours.
fn own<'a>(source: &str, records: Records<'a>, file: File) -> Source<'a> {
    let source = foreign(source, records, Some(file));
    Source { import: Import { target: Target::Own, ..source.import }, ..source }
}

fn open_folder<'a>(folder: &Path, name: &'a str, choices: &'a Choices) -> Result<Source<'a>> {
    let file = |names: &[&str]| names.iter().map(|name| folder.join(name)).find(|path| path.is_file());
    let found = [
        (Format::BacklogMd, backlog_md::find(folder)),
        (Format::Tasks, task_folders::find(folder)),
        (Format::Beads, file(&[".beads/issues.jsonl", "issues.jsonl"])),
        (Format::Database, file(&[DATABASE_FILE])),
    ];
    let wanted =
        found.into_iter().filter(|(format, _)| choices.format.is_none_or(|wanted| wanted == *format));
    let found: Vec<(Format, PathBuf)> = wanted.filter_map(|(format, path)| Some((format, path?))).collect();
    match &found[..] {
        [(Format::BacklogMd, root)] => {
            Ok(foreign(backlog_md::SOURCE, backlog_md::records(root.clone(), &choices.reading)?, None))
        }
        [(Format::Tasks, root)] => {
            Ok(foreign(task_folders::SOURCE, task_folders::records(root, &choices.reading)?, None))
        }
        [(_, file)] => open_file(file, name, choices),
        [] => Err(Error::invalid(
            format!(
                "the folder {} holds no {} backlog",
                folder.display(),
                choices.format.map_or("known", Format::as_str)
            ),
            "name a file, a workspace, or a repository with backlog/, tasks/ or .beads/ in it",
        )),
        several => {
            let formats: Vec<_> = several.iter().map(|(format, _)| format.as_str()).collect();
            Err(Error::invalid(
                format!("{} holds several backlogs: {}", folder.display(), formats.join(", ")),
                "choose one with --format",
            ))
        }
    }
}

fn open_file<'a>(path: &Path, name: &'a str, choices: &'a Choices) -> Result<Source<'a>> {
    let unreadable = |cause| Error::io(format_args!("read {name}"), &cause);
    let (file, _) = open_input(path, limits::IMPORT)?;
    let from_start = || {
        let copy = (&file).rewind().and_then(|()| file.try_clone());
        copy.map(|copy| decoded_from(choices.encoding, copy)).map_err(unreadable)
    };
    let (project, reading) = (choices.project.as_deref(), &choices.reading);
    let dialect = match choices.format.map_or_else(|| recognise(name, from_start), Ok)? {
        Format::Database => {
            // Closing any handle on a file drops the locks that SQLite holds on it.
            drop(file);
            let (source, records, spool) = native::from_database(path, project)?;
            return Ok(own(source, records, spool));
        }
        Format::Jsonl => return Ok(own("an export", native::from_jsonl(name, from_start()?, project), file)),
        Format::Beads => {
            return Ok(foreign(beads::SOURCE, beads::records(name, from_start()?, reading), Some(file)));
        }
        Format::Github => {
            let text = std::io::read_to_string(from_start()?).map_err(unreadable)?;
            return Ok(foreign(github::SOURCE, github::records(name, text, reading)?, None));
        }
        format @ (Format::BacklogMd | Format::Tasks) => {
            return Err(Error::invalid(
                format!("{name} is a file, and {format} is a folder"),
                "name the folder",
            ));
        }
        Format::Jira => Some(Dialect::Jira),
        Format::Linear => Some(Dialect::Linear),
        Format::Csv => None,
    };
    Ok(match sheet::records(name, from_start, dialect, reading)? {
        (Dialect::Ours, records) => {
            own(Dialect::Ours.as_str(), only_of(project, name, Box::new(records)), file)
        }
        (dialect, records) => foreign(dialect.as_str(), records, Some(file)),
    })
}

fn only_of<'a>(project: Option<&'a str>, name: &'a str, records: Records<'a>) -> Records<'a> {
    let Some(alias) = project else { return records };
    let is_of_another = move |item: &Item| matches!(item, Item::Task(task) if task.project.as_ref().is_some_and(|own| own.as_str() != alias));
    let mut wanted = records
        .filter(move |record| !record.as_ref().is_ok_and(|record| is_of_another(&record.item)))
        .peekable();
    let missing = Error::not_found(
        format!("project {} not found in {name}", quote(alias)),
        "leave out -p to import all of it",
    );
    if wanted.peek().is_some() { Box::new(wanted) } else { Box::new([Err(missing)].into_iter()) }
}

fn recognise<R: Read>(name: &str, from_start: impl Fn() -> Result<R>) -> Result<Format> {
    let mut head = Vec::new();
    from_start()?
        .take(4096)
        .read_to_end(&mut head)
        .map_err(|cause| Error::io(format_args!("read {name}"), &cause))?;
    head.retain(|byte| !byte.is_ascii_whitespace());
    let other = |what: &str, hint| Err(Error::invalid(format!("{name} is {what}"), hint));
    match head.as_slice() {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, ..] => {
            other("a workbook or an archive", "save the sheet as CSV, and import that")
        }
        head if head.starts_with(b"SQLiteformat3") => Ok(Format::Database),
        [b'[', b'{' | b']', ..] => Ok(Format::Github),
        [b'{', ..] => {
            let mut objects =
                serde_json::Deserializer::from_reader(BufReader::new(from_start()?)).into_iter();
            let first: std::collections::HashMap<String, IgnoredAny> =
                objects.next().and_then(Result::ok).unwrap_or_default();
            let has = |key: &str| first.keys().any(|known| known.eq_ignore_ascii_case(key));
            match () {
                () if has("record") => Ok(Format::Jsonl),
                () if has("number") => Ok(Format::Github),
                () if has("items") => other("a list of findings", "import it with `backlog import-findings`"),
                () if has("tasks") => other(
                    "a JSON list of tasks, which is only for reading",
                    "export with --format jsonl, and import that",
                ),
                () => Ok(Format::Beads),
            }
        }
        _ => Ok(Format::Csv),
    }
}

/// Reads up to the first good record, so that a file of another kind is refused before a workspace is made for it.
fn vetted<'a>(name: &str, mut records: Records<'a>) -> Result<Records<'a>> {
    const PATIENCE: usize = 100;
    let mut opening = Vec::new();
    while opening.len() < PATIENCE
        && let Some(record) = records.next().transpose()?
    {
        let is_good = !matches!(record.item, Item::Unreadable(_) | Item::Remark(_));
        opening.push(record);
        if is_good {
            return Ok(Box::new(opening.into_iter().map(Ok).chain(records)));
        }
    }
    let cause = match opening.iter().find(|record| matches!(record.item, Item::Unreadable(_))) {
        Some(Record { at, item: Item::Unreadable(cause) }) => format!("{at}: {cause}"),
        _ => "it has no tasks".to_owned(),
    };
    Err(Error::invalid(
        format!("{name} holds nothing to import ({cause})"),
        "`backlog import --help` lists the sources, and --format names one",
    ))
}
