//! `backlog.json`: the projects that a workspace should have.

use std::path::Path;

use serde::Deserialize;

use super::loose_json;
use crate::{
    model::{Alias, Error, Result},
    ops::project::{AddProject, SyncProjects},
    workspace::{read_text, stored_repo_path},
};

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    projects: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    alias: Alias,
    name: Option<String>,
    description: Option<String>,
    repopath: Option<String>,
}

/// No file means no projects. Repository paths are relative to the file.
pub fn read(path: &Path) -> Result<SyncProjects> {
    if !path.exists() {
        return Ok(SyncProjects { projects: Vec::new() });
    }
    let name = path.display().to_string();
    let manifest = Manifest::deserialize(loose_json::read(&name, read_text(path)?.as_bytes())?);
    let manifest =
        manifest.map_err(|cause| Error::invalid(format!("{name}: {cause}"), "correct the file"))?;
    let project = |listed: Listed| AddProject {
        name: listed.name,
        description: listed.description.unwrap_or_default(),
        repo_path: listed
            .repopath
            .map(|typed| stored_repo_path(path.parent().unwrap_or(path), typed))
            .unwrap_or_default(),
        ..AddProject::new(listed.alias)
    };
    Ok(SyncProjects { projects: manifest.projects.into_iter().map(project).collect() })
}
