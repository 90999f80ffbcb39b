//! Backlogs that are kept as a folder of Markdown files.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{
    model::{
        Error, Result,
        import::{Item, Record},
    },
    workspace::read_text,
};

/// Whatever lies under `folder`, to that depth, but for what is hidden. Numbers in names sort as numbers.
pub(super) fn walk(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
    let shown = entries.filter_entry(|entry| !name_of(entry.path()).starts_with('.'));
    let paths: Result<Vec<_>, _> = shown.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect();
    let mut paths =
        paths.map_err(|cause| Error::io(format_args!("read {}", folder.display()), &cause.into()))?;
    paths.sort_by_cached_key(|path| {
        (numbers_in(name_of(path).split(' ').next().unwrap_or_default()), path.clone())
    });
    Ok(paths)
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn numbers_in(text: &str) -> Vec<u64> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// A link is not followed: in a repository that someone else wrote, it could put any of the user's files on a shared board.
pub(super) fn text_of(path: &Path) -> Result<String, String> {
    if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
        return Err(format!("{} is not a plain file", name_of(path)));
    }
    read_text(path).map(|text| text.replace("\r\n", "\n").replace('\r', "\n")).map_err(|error| error.message)
}

/// A fault comes with its line.
pub(super) fn record(root: &Path, path: &Path, item: Result<Item, (usize, String)>) -> Record {
    let place = path.strip_prefix(root).unwrap_or(path).display();
    match item {
        Ok(item) => Record { at: place.to_string(), item },
        Err((line, cause)) => Record { at: format!("{place}:{line}"), item: Item::Unreadable(cause) },
    }
}
