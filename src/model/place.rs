//! Where a request comes from, and what that says about the project it means.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

/// The evidence for choosing a project, strongest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectChoice {
    /// An alias or an id. Empty means all projects.
    pub named: Option<String>,
    pub place: Option<Place>,
    /// The alias of the configured default project.
    pub default: Option<String>,
    /// The repositories, by alias, that are elsewhere on the caller's machine than the board says.
    pub repos: BTreeMap<String, PathBuf>,
}

/// The caller's current folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub folder: PathBuf,
    /// Every checkout of the repository that holds the folder, the main one first.
    pub checkouts: Vec<Checkout>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    pub root: PathBuf,
    /// The counterpart of the current folder in this checkout.
    pub folder: PathBuf,
}

impl Place {
    pub fn in_repository(&self) -> bool {
        !self.checkouts.is_empty()
    }

    /// The folder that a project made here belongs to.
    pub fn root(&self) -> &Path {
        self.checkouts.first().map_or(&self.folder, |main| &main.root)
    }

    /// If a project at `repo_path` holds this place, how many folders up it is.
    pub fn distance_to(&self, repo_path: &Path) -> Option<usize> {
        if !repo_path.is_absolute() {
            return None;
        }
        let below = |folder: &Path| Some(folder.strip_prefix(repo_path).ok()?.components().count());
        if !self.in_repository() {
            return below(&self.folder);
        }
        // A repository that merely lies somewhere below a project's folder is not that project.
        let own = self.checkouts.iter().filter(|checkout| repo_path.starts_with(&checkout.root));
        own.filter_map(|checkout| below(&checkout.folder)).min()
    }
}
