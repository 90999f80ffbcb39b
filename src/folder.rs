//! Folders that only their owner can enter, and locks on them.

use std::{
    fs::{DirBuilder, File},
    io,
    os::unix::fs::DirBuilderExt,
    path::Path,
};

use crate::model::{Error, Result};

fn failed(folder: &Path, cause: &io::Error) -> Error {
    Error::io(format_args!("set up the folder {}", folder.display()), cause)
}

pub fn make_folder(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(|cause| failed(folder, &cause))
}

/// Makes the folder, and holds it against other backlog processes for as long as the result lives.
pub fn lock_folder(folder: &Path) -> Result<File> {
    make_folder(folder)?;
    File::open(folder)
        .and_then(|handle| handle.lock().map(|()| handle))
        .map_err(|cause| failed(folder, &cause))
}
