//! The skills that are built into the program, and the tools for everyone's own.

mod install;
mod lint;
mod outline;
mod registration;

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
pub use install::{FileState, Installation, Installed, Reach, install};
pub use lint::{Fault, Linted, Severity, lint_embedded, lint_path};
pub use registration::{McpClient, registration};
use serde::Serialize;

use crate::{
    model::{Error, Result, SkillName, text::quote},
    workspace::{Existing, write_text},
};

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/skills");
const MAIN_FILE: &str = "SKILL.md";

#[derive(Clone, Copy)]
pub struct Skill(&'static Dir<'static>);

/// What a skill declares of itself.
#[derive(Serialize)]
pub struct Summary {
    pub name: String,
    pub description: String,
    #[serde(flatten)]
    pub declared: std::collections::BTreeMap<String, String>,
    pub files: Vec<PathBuf>,
}

impl Skill {
    pub fn all() -> impl Iterator<Item = Self> {
        EMBEDDED.dirs().map(Self)
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all().find(|skill| skill.name() == name.trim_start_matches(['/', '$'])).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            Error::not_found(
                format!("skill {} not found", quote(name)),
                format!("use one of: {}", names.join(", ")),
            )
        })
    }

    pub fn name(self) -> &'static str {
        self.0.path().to_str().unwrap_or_default()
    }

    /// Each file's path within the skill, and its text.
    pub fn files(self) -> Vec<(&'static Path, &'static str)> {
        let folders = [self.0].into_iter().chain(self.0.dirs());
        let files = folders.flat_map(Dir::files);
        files
            .filter_map(|file| Some((file.path().strip_prefix(self.0.path()).ok()?, file.contents_utf8()?)))
            .collect()
    }

    /// `SKILL.md`, or a reference by its path or its bare name.
    pub fn file(self, name: Option<&str>) -> Result<&'static str> {
        let (wanted, files) = (Path::new(name.unwrap_or(MAIN_FILE)), self.files());
        let found =
            files.iter().find(|(path, _)| path.with_extension("").ends_with(wanted.with_extension("")));
        found.map(|(_, text)| *text).ok_or_else(|| {
            let names: Vec<_> = files.iter().map(|(path, _)| path.to_string_lossy()).collect();
            Error::not_found(
                format!("{} has no file {}", self.name(), wanted.display()),
                format!("use one of: {}", names.join(", ")),
            )
        })
    }

    pub fn summary(self) -> Result<Summary> {
        let front = lint::front_matter(self.file(None)?)
            .map_err(|(_, fault)| Error::invalid(fault, "run `backlog skill lint`"))?;
        Ok(Summary {
            name: self.name().to_owned(),
            description: crate::model::text::squeezed(&front.description),
            declared: front.metadata,
            files: self.files().into_iter().map(|(path, _)| path.to_owned()).collect(),
        })
    }
}

/// Starts a skill of the required shape in `folder`, whose name is the skill's. Gives its file.
pub fn scaffold(folder: &Path) -> Result<PathBuf> {
    let name: SkillName = folder.file_name().unwrap_or_default().to_string_lossy().parse()?;
    let path = folder.join(MAIN_FILE);
    let written =
        write_text(&path, Existing::Keep, &include_str!("template.md").replace("{name}", name.as_str()));
    written
        .map(|()| path)
        .map_err(|error| Error { hint: "choose another name or folder".to_owned(), ..error })
}
