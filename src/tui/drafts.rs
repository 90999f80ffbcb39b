//! Text that has been typed but not saved. It is kept on disk, so that it outlives a crash.

use std::{collections::BTreeMap, fs, io, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::Effect;
use crate::{
    folder::lock_folder,
    model::Error,
    workspace::{Existing, write_whole},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Draft {
    /// Only the fields that were changed.
    pub fields: BTreeMap<String, String>,
    pub base: Base,
}

/// What the author saw when they began, so that saving later cannot overwrite a newer change unseen.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Base {
    pub rev: Option<u32>,
    /// For what has no revision.
    pub text: Option<String>,
    /// Labels are added and removed one by one, and never clash.
    pub labels: Option<Vec<String>>,
}

pub(super) struct Drafts {
    folder: Option<PathBuf>,
    /// A name says what a draft is for, and holds an id that no other workspace has.
    by_name: BTreeMap<String, Draft>,
}

impl Drafts {
    pub fn load(folder: Option<PathBuf>) -> Self {
        let files = folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let read = |file: fs::DirEntry| {
            Some((
                file.file_name().to_str()?.strip_suffix(".json")?.to_owned(),
                serde_json::from_slice(&fs::read(file.path()).ok()?).ok()?,
            ))
        };
        Self { by_name: files.filter_map(read).collect(), folder }
    }

    pub fn get(&self, name: &str) -> Option<&Draft> {
        self.by_name.get(name)
    }

    /// Keeps a draft, or with none forgets the old one. Gives the chore that does the same on disk.
    pub fn keep(&mut self, name: &str, draft: Option<Draft>) -> Option<Effect> {
        if self.by_name.get(name) == draft.as_ref() {
            return None;
        }
        match &draft {
            Some(draft) => self.by_name.insert(name.to_owned(), draft.clone()),
            None => self.by_name.remove(name),
        };
        self.store(name, draft)
    }

    /// For a draft that is being saved: it is no longer offered, but stays on disk until `saved`.
    pub fn set_aside(&mut self, name: &str) {
        self.by_name.remove(name);
    }

    /// Leaves on disk only what has been typed under this name since.
    pub fn saved(&self, name: &str) -> Option<Effect> {
        self.store(name, self.by_name.get(name).cloned())
    }

    fn store(&self, name: &str, draft: Option<Draft>) -> Option<Effect> {
        let folder = self.folder.clone()?;
        let path = folder.join(format!("{name}.json"));
        let chore = move || {
            let failed =
                |cause: io::Error| Error::io(format_args!("keep the draft {}", path.display()), &cause);
            let _lock = lock_folder(&folder)?;
            match draft {
                Some(draft) => write_whole(&path, Existing::Replace, |file| {
                    serde_json::to_writer(file, &draft).map_err(|cause| failed(cause.into()))
                }),
                None if path.exists() => fs::remove_file(&path).map_err(failed),
                None => Ok(()),
            }
        };
        Some(Effect::Chore(name.to_owned(), Box::new(chore)))
    }
}
