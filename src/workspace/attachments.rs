//! Attachments between the board and files on this machine.

use std::path::{Path, PathBuf};

use super::files::{Existing, open_input, write_whole};
use crate::{
    model::{Attachment, AttachmentOwner, Caller, Id, Result, limits, text::is_control},
    ops::{
        Handle,
        attachment::{AddAttachment, FetchAttachment},
    },
};

/// Attaches a file under its base name, or under `name`.
pub fn attach_file(
    handle: &mut Handle,
    caller: &Caller,
    owner: AttachmentOwner,
    path: &Path,
    name: Option<String>,
) -> Result<Attachment> {
    let (mut file, size) = open_input(path, limits::ATTACHMENT)?;
    let base_name = || {
        path.file_name()
            .filter(|_| path != "-")
            .map_or("stdin".to_owned(), |name| name.to_string_lossy().into_owned())
    };
    let name = name.unwrap_or_else(base_name);
    let mime_type = mime_guess::from_path(&name).first_or_octet_stream().to_string();
    handle.attach(caller, AddAttachment { owner, name, mime_type, size }, &mut file)
}

pub fn save_attachment(
    handle: &mut Handle,
    caller: &Caller,
    id: Id,
    path: &Path,
    existing: Existing,
) -> Result<Attachment> {
    write_whole(path, existing, |file| handle.fetch(caller, FetchAttachment { id, most_bytes: None }, file))
}

/// A stored name as the name of a plain, visible file in the folder that it is joined to.
/// Whoever wrote the board chose the name, so it is not trusted.
pub fn safe_file_name(stored: &str) -> PathBuf {
    let base = stored.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = base.trim_start_matches(['.', '-', ' ']).replace(is_control, "_");
    if name.is_empty() {
        "attachment".into()
    } else {
        name[name.ceil_char_boundary(name.len().saturating_sub(200))..].into()
    }
}
