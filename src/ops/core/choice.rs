//! Which project a request means.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use super::{Reader, Writer};
use crate::{
    model::{Alias, Error, Place, Result, text::quote},
    ops::project::AddProject,
    store::{Key, ProjectRow},
};

impl Reader<'_> {
    pub(in crate::ops) fn find_project(&self, name: &str) -> Result<Option<ProjectRow>> {
        match (self.store.project_by_alias(&name.trim().to_ascii_lowercase())?, name.parse()) {
            (None, Ok(id)) => self.store.find_live(id),
            (found, _) => Ok(found),
        }
    }

    /// The project with this alias or id.
    pub(in crate::ops) fn project(&self, name: &str) -> Result<ProjectRow> {
        match self.find_project(name)? {
            Some(project) => Ok(project),
            None => Err(Error::not_found(format!("project {} not found", quote(name)), self.project_hint()?)),
        }
    }

    /// The project that the caller names or implies. Without one, a listing covers all projects.
    pub(in crate::ops) fn chosen_project(&self) -> Result<Option<ProjectRow>> {
        let choice = &self.caller.project;
        match choice.named.as_deref() {
            Some("") => return Ok(None),
            Some(name) => return self.project(name).map(Some),
            None => {}
        }
        let projects = self.live_projects()?;
        let active = || projects.iter().filter(|project| project.archived_at.is_none());
        let here = choice.place.as_ref().and_then(|place| {
            let holding = active().filter_map(|project| {
                let own = choice.repos.get(project.alias.as_str()).map(PathBuf::as_path);
                Some((place.distance_to(own.unwrap_or(Path::new(&project.repo_path)))?, project))
            });
            // Where several projects share a folder, the default one wins, and else the oldest.
            let is_default = |project: &ProjectRow| choice.default.as_deref() == Some(project.alias.as_str());
            holding
                .min_by_key(|(distance, project)| (*distance, !is_default(project), project.key))
                .map(|(_, project)| project)
        });
        let default =
            || projects.iter().find(|project| choice.default.as_deref() == Some(project.alias.as_str()));
        let only =
            || active().next().filter(|_| active().count() == 1 && !self.in_unrelated_repository(&projects));
        Ok(here.or_else(default).or_else(only).map(|project| ProjectRow::clone(project)))
    }

    /// For a caller that no project holds: whether its repository is evidently none of theirs.
    fn in_unrelated_repository(&self, projects: &[Rc<ProjectRow>]) -> bool {
        let has_folder = |project: &Rc<ProjectRow>| {
            project.archived_at.is_none() && Path::new(&project.repo_path).is_absolute()
        };
        self.caller.project.place.as_ref().is_some_and(Place::in_repository)
            && projects.iter().any(has_folder)
    }

    pub(in crate::ops) fn scope(&self) -> Result<Option<Key<ProjectRow>>> {
        Ok(self.chosen_project()?.map(|project| project.key))
    }

    /// The chosen project, or else every project that is not archived.
    pub(in crate::ops) fn projects_in_scope(&self) -> Result<Vec<Rc<ProjectRow>>> {
        match self.chosen_project()? {
            Some(project) => Ok(vec![Rc::new(project)]),
            None => Ok(self
                .live_projects()?
                .iter()
                .filter(|project| project.archived_at.is_none())
                .cloned()
                .collect()),
        }
    }

    /// Whether the caller stands in a repository that belongs to no project, and has named none.
    pub(in crate::ops) fn is_astray(&self) -> Result<bool> {
        Ok(self.caller.project.named.is_none()
            && self.in_unrelated_repository(&self.live_projects()?)
            && self.chosen_project()?.is_none())
    }

    pub(in crate::ops) fn required_project(&self) -> Result<ProjectRow> {
        match (self.chosen_project()?, &self.caller.project.place) {
            (Some(project), _) => Ok(project),
            (None, Some(place)) if self.is_astray()? => Err(Error::invalid(
                format!("project is required: none belongs to the repository {}", place.root().display()),
                format!(
                    "{}; or make one with `backlog project add --alias {} --repo-path .`; \
                     or, for a clone of one, set `repo` under [projects.ALIAS] in your config",
                    self.project_hint()?,
                    self.alias_for(place)?
                ),
            )),
            (None, _) => Err(Error::invalid("project is required", self.project_hint()?)),
        }
    }

    fn project_hint(&self) -> Result<String> {
        const MOST: usize = 12;
        let projects = self.live_projects()?;
        if projects.is_empty() {
            return Ok("make one with `backlog project add --alias NAME`".to_owned());
        }
        let aliases: Vec<_> = projects.iter().take(MOST).map(|project| project.alias.as_str()).collect();
        Ok(format!(
            "pass -p with one of: {}{}",
            aliases.join(", "),
            if projects.len() > MOST { ", …" } else { "" }
        ))
    }

    /// A free alias for a project made at `place`.
    fn alias_for(&self, place: &Place) -> Result<Alias> {
        let name = folder_name(place);
        let mut alias = Alias::like(&name);
        let stem: String = alias.as_str().chars().take(50).collect();
        for number in 2.. {
            if self.store.project_by_alias(alias.as_str())?.is_none() {
                break;
            }
            alias = Alias::like(&format!("{stem}-{number}"));
        }
        Ok(alias)
    }
}

fn folder_name(place: &Place) -> String {
    let name = place.root().file_name().map_or("project".into(), |name| name.to_string_lossy());
    name.strip_suffix(".git").filter(|name| !name.is_empty()).unwrap_or(&name).to_owned()
}

impl Writer<'_> {
    /// The chosen project; on a board that has none yet, a new one for the caller's folder.
    pub(in crate::ops) fn project_or_first(&mut self) -> Result<ProjectRow> {
        if self.caller.project.named.is_none() && self.live_projects()?.is_empty() {
            // Setting up is no step of the user's, so undoing their first task leaves the project.
            return self.unlogged(Self::add_project_here);
        }
        self.required_project()
    }

    pub(in crate::ops) fn add_project_here(&mut self) -> Result<ProjectRow> {
        let Some(place) = &self.caller.project.place else { return self.required_project() };
        let project = AddProject {
            name: Some(folder_name(place)),
            repo_path: place.root().to_string_lossy().into_owned(),
            ..AddProject::new(self.alias_for(place)?)
        };
        self.add_project(project)
    }
}
