//! Whole workspaces: ours, the Go tool's, and our JSONL export.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufReader, BufWriter, Read, Seek, Write},
    path::Path,
};

use super::{Records, readers::lines};
use crate::{
    model::{
        Actor, Caller, Error, Id, Result,
        dump::Entry,
        import::{Item, Record},
        text,
    },
    ops::{GoDatabase, Handle, LocalBoard},
};

/// One entry a line. Gives how many of them are tasks.
pub(super) fn write(handle: &mut Handle, caller: &Caller, out: &mut dyn Write) -> Result<usize> {
    let mut tasks = 0;
    handle.dump(caller, &mut |entry| {
        tasks += usize::from(matches!(entry, Entry::Task(_)));
        let line = serde_json::to_string(&entry).map_err(io::Error::from);
        line.and_then(|line| writeln!(out, "{}", text::inert_json(&line)))
            .map_err(|cause| Error::io("write the export", &cause))
    })?;
    Ok(tasks)
}

/// `project` is the alias of the only one to take.
pub(super) fn from_jsonl<'a>(
    name: &'a str,
    source: impl Read + Send + 'a,
    project: Option<&'a str>,
) -> Records<'a> {
    let all = lines::records(name, source, |line| {
        serde_json::from_slice(line).map(Item::Entry).map_err(|cause| cause.to_string())
    });
    let Some(alias) = project else { return Box::new(all) };
    let mut taken = HashSet::new();
    let wanted = move |taken: &mut HashSet<Id>, entry: &Entry| {
        let (own, owner) = match entry {
            Entry::Workspace(_) => return true,
            Entry::Project(project) => return project.alias.as_str() == alias && taken.insert(project.id),
            Entry::Task(task) => (Some(task.id), Some(task.project)),
            Entry::Document(document) => (Some(document.id), Some(document.project)),
            Entry::Label(label) => (None, Some(label.project)),
            Entry::Memory(entry) => (None, Some(entry.project)),
            Entry::Comment(comment) => (None, Some(comment.task)),
            Entry::Time(time) => (None, Some(time.task)),
            Entry::Progress(progress) => (None, Some(progress.task)),
            Entry::Assessment(assessment) => (None, Some(assessment.project)),
            Entry::Run(run) => (None, Some(run.task)),
            Entry::Branch(branch) => (None, taken.get(&branch.project).and(Some(branch.task))),
            Entry::Attachment(attachment) => (None, Some(attachment.owner)),
            Entry::Event(event) => (None, event.project),
        };
        let is_wanted = owner.is_some_and(|owner| taken.contains(&owner));
        taken.extend(own.filter(|_| is_wanted));
        is_wanted
    };
    // The end is marked, so that a project that never came is an error.
    Box::new(all.map(Some).chain([None]).filter_map(move |record| match record {
        Some(Ok(Record { item: Item::Entry(entry), .. })) if !wanted(&mut taken, &entry) => None,
        None if taken.is_empty() => Some(Err(Error::not_found(
            format!("project {} not found in {name}", text::quote(alias)),
            "leave out -p to import all of it",
        ))),
        record => record,
    }))
}

/// Gives the kind of source too, and the file that the records are read from. The database is read to its end first, so it may even be the target.
pub(super) fn from_database(
    path: &Path,
    project: Option<&str>,
) -> Result<(&'static str, Records<'static>, File)> {
    let failed = |cause: io::Error| Error::io("use a temporary file", &cause);
    let mut spool = BufWriter::new(tempfile::tempfile().map_err(failed)?);
    let mut keep =
        |record: Record| serde_json::to_writer(&mut spool, &record).map_err(|cause| failed(cause.into()));
    let source = match GoDatabase::open(path).map_err(|error| error.at(path.display()))? {
        Some(go) => go.dump(project, &mut keep).map(|()| "the Go backlog")?,
        None => {
            let mut reader = Caller::new(Actor::ai("import"));
            reader.project.named = project.map(str::to_owned);
            let at = path.file_name().unwrap_or_default().to_string_lossy();
            let scratch = tempfile::tempdir().map_err(failed)?;
            LocalBoard::open_copy(path, scratch.path())?
                .dump(&reader, &mut |entry| keep(Record { at: at.to_string(), item: Item::Entry(entry) }))?;
            "another workspace"
        }
    };
    let mut spool = spool.into_inner().map_err(|cause| failed(cause.into_error()))?;
    spool.rewind().map_err(failed)?;
    let records =
        serde_json::Deserializer::from_reader(BufReader::new(spool.try_clone().map_err(failed)?)).into_iter();
    Ok((source, Box::new(records.map(move |record| record.map_err(|cause| failed(cause.into())))), spool))
}
