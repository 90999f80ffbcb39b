//! Reading the files that users name, and writing files whole.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, Write},
    path::Path,
};

pub use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::model::{
    Error, ErrorCode, Result,
    limits::{self, SizeLimit},
};

const STDIN: &str = "-";

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    let name = if path == STDIN { "standard input".into() } else { path.to_string_lossy() };
    Error::io(format_args!("read {name}"), cause)
}

/// Opens a file, or standard input for `-`, and gives its size. A pipe is read to its end first,
/// so that the database is never locked while we wait for another program.
pub fn open_input(path: &Path, limit: SizeLimit) -> Result<(File, u64)> {
    let spool = |pipe: &mut dyn Read| {
        let mut copy = tempfile::tempfile()?;
        let size = io::copy(&mut pipe.take(limit.bytes + 1), &mut copy)?;
        copy.rewind().map(|()| (copy, size))
    };
    let open = || {
        if path == STDIN {
            return spool(&mut io::stdin().lock());
        }
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() { Ok((file, metadata.len())) } else { spool(&mut file) }
    };
    let (file, size) = open().map_err(|cause| unreadable(path, &cause))?;
    limit.check(&path.to_string_lossy(), size)?;
    Ok((file, size))
}

/// The bytes as UTF-8, whether they were saved as that or as UTF-16, with or without a byte order mark.
pub fn decoded<R: Read>(bytes: R) -> impl Read {
    decoded_from(None, bytes)
}

/// The same, for bytes that may be known to be in another encoding.
pub fn decoded_from<R: Read>(encoding: Option<&'static Encoding>, bytes: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let source: Box<dyn Read> =
            if path == STDIN { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        decoded(source).take(limits::TEXT.bytes + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read().map_err(|cause| unreadable(path, &cause))?;
    limits::TEXT.check(
        &if path == STDIN { "standard input".into() } else { path.to_string_lossy() },
        bytes.len() as u64,
    )?;
    String::from_utf8(bytes)
        .map_err(|cause| unreadable(path, &io::Error::new(io::ErrorKind::InvalidData, cause)))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Replace,
    Keep,
}

fn is_part_of_database(path: &Path) -> bool {
    const OPENING: &[u8; 16] = b"SQLite format 3\0";
    let real = fs::canonicalize(path).unwrap_or_default().to_string_lossy().into_owned();
    let main = real.strip_suffix("-wal").or(real.strip_suffix("-shm")).unwrap_or(&real);
    let mut start = [0; OPENING.len()];
    File::open(main).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *OPENING
}

/// Writes a file so that it appears whole or not at all. A new one is private to its owner.
pub fn write_whole<T>(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failed = |cause: &io::Error| match cause.kind() {
        io::ErrorKind::AlreadyExists => Error::new(
            ErrorCode::Conflict,
            format!("{} already exists", path.display()),
            "name another file with --out",
        ),
        _ => Error::io(format_args!("write {}", path.display()), cause),
    };
    let old = fs::metadata(path).ok().filter(|_| existing == Existing::Replace);
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe, such as /dev/null, is written to; it cannot be replaced.
        return fill(&mut File::options().write(true).open(path).map_err(|cause| failed(&cause))?);
    }
    if old.is_some() && is_part_of_database(path) {
        return Err(Error::invalid(
            format!("{} is a database, and is not overwritten", path.display()),
            "name another file",
        ));
    }
    // Replace what a link points to, not the link.
    let target = if old.is_some() { fs::canonicalize(path) } else { std::path::absolute(path) }
        .map_err(|cause| failed(&cause))?;
    let draft = tempfile::Builder::new().prefix(".backlog-").tempfile_in(target.parent().unwrap_or(&target));
    let mut draft = BufWriter::new(draft.map_err(|cause| failed(&cause))?);
    let value = fill(&mut draft)?;
    let finish = || {
        let draft = draft.into_inner()?;
        old.iter().try_for_each(|old| draft.as_file().set_permissions(old.permissions()))?;
        draft.as_file().sync_all()?;
        Ok(if existing == Existing::Replace {
            draft.persist(&target)
        } else {
            draft.persist_noclobber(&target)
        }?)
    };
    finish().map(|_| value).map_err(|cause: io::Error| failed(&cause))
}

/// Writes a text whole, making its folder if need be.
pub fn write_text(path: &Path, existing: Existing, text: &str) -> Result<()> {
    let failed = |cause| Error::io(format_args!("write {}", path.display()), &cause);
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed)?;
    write_whole(path, existing, |file| file.write_all(text.as_bytes()).map_err(failed))
}

pub fn write_json(path: &Path, existing: Existing, value: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value);
    write_text(
        path,
        existing,
        &json.map_err(|cause| Error::io(format_args!("write {}", path.display()), &cause.into()))?,
    )
}
