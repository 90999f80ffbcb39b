//! Attachments between the board and files on this machine.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use super::files::{Existing, open_input, write_whole};
use crate::{
    model::{Attachment, AttachmentOwner, Caller, Id, Result, limits, text::is_control},
    ops::{
        Handle, Upload,
        attachment::{AddAttachment, FetchAttachment, File},
    },
};

/// Files on their way to the board: their contents, one after another.
pub struct Uploads(Box<dyn Read>);

impl Default for Uploads {
    fn default() -> Self {
        Self(Box::new(std::io::empty()))
    }
}

impl Uploads {
    /// Adds a file under its base name, or under `name`.
    pub fn add(&mut self, path: &Path, name: Option<String>) -> Result<File> {
        let (contents, size) = open_input(path, limits::ATTACHMENT)?;
        self.0 = Box::new(std::mem::take(self).0.chain(contents.take(size)));
        let base_name = || {
            path.file_name()
                .filter(|_| path != "-")
                .map_or("stdin".to_owned(), |name| name.to_string_lossy().into_owned())
        };
        let name = name.unwrap_or_else(base_name);
        Ok(File { mime_type: mime_guess::from_path(&name).first_or_octet_stream().to_string(), name, size })
    }

    pub fn send<U: Upload>(mut self, handle: &mut Handle, caller: &Caller, request: U) -> Result<U::Reply> {
        handle.upload(caller, request, &mut self.0)
    }
}

pub fn attach_file(
    handle: &mut Handle,
    caller: &Caller,
    owner: AttachmentOwner,
    path: &Path,
    name: Option<String>,
) -> Result<Attachment> {
    let mut uploads = Uploads::default();
    let file = uploads.add(path, name)?;
    uploads.send(handle, caller, AddAttachment { owner, file })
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
