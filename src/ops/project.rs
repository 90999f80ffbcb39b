//! Projects.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Outcome, Query, Reader, Writer, core::Subject};
use crate::{
    model::{
        Alias, CloseBy, ColumnLimits, Entity, Error, EventAction, JUDGE_ROUNDS, Project, QA_ROUNDS, Result,
        Status, limits, text::quote,
    },
    store::{DocumentRow, Json, Key, Lane, LaneSize, MemoryRow, ProjectRow, TaskRow},
};

fn check(project: &ProjectRow) -> Result<()> {
    limits::title("project name", &project.name)?;
    limits::text("description", &project.description)?;
    limits::text("repository path", &project.repo_path)
}

impl Writer<'_> {
    pub(super) fn add_project(&mut self, project: AddProject) -> Result<ProjectRow> {
        if self.store.project_by_alias(project.alias.as_str())?.is_some() {
            return Err(Error::conflict(
                format!("project {} already exists", project.alias),
                "choose another alias, or use `backlog project update`",
            ));
        }
        let row = ProjectRow {
            key: Key::NEW,
            id: self.new_id(),
            live: true,
            name: project.name.filter(|name| !name.is_empty()).unwrap_or_else(|| project.alias.to_string()),
            alias: project.alias,
            description: project.description,
            repo_path: project.repo_path,
            close_by: project.close_by,
            limits: Json::default(),
            qa_rounds: QA_ROUNDS,
            judge_rounds: JUDGE_ROUNDS,
            push: false,
            archived_at: None,
            created_at: self.now,
            updated_at: self.now,
        };
        check(&row)?;
        let row = self.create(row)?;
        self.announce_project(&row, EventAction::Created, "Created")?;
        Ok(row)
    }

    fn change_project(
        &mut self,
        before: &ProjectRow,
        mut after: ProjectRow,
        action: EventAction,
        verb: &str,
    ) -> Result<ProjectRow> {
        if *before != after {
            self.check_settings(before, &after)?;
            check(&after)?;
            after.updated_at = self.now;
            self.save(before, &after)?;
            self.announce_project(&after, action, verb)?;
        }
        Ok(after)
    }

    fn announce_project(&mut self, project: &ProjectRow, action: EventAction, verb: &str) -> Result<()> {
        let summary = format!("{verb} project {} ({})", quote(&project.name), project.alias);
        self.announce(Subject::in_project(project.key, Entity::Project, project.id), action, summary)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddProject {
    pub alias: Alias,
    /// The alias, if there is none.
    pub name: Option<String>,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub repo_path: String,
    #[serde(default)]
    pub close_by: CloseBy,
}

impl AddProject {
    pub fn new(alias: Alias) -> Self {
        Self {
            alias,
            name: None,
            description: String::new(),
            repo_path: String::new(),
            close_by: CloseBy::default(),
        }
    }
}

impl Command for AddProject {
    type Reply = Project;

    fn run(self, writer: &mut Writer) -> Result<Project> {
        Ok(Project::from(&writer.add_project(self)?))
    }
}

/// Adds those of the projects whose aliases are missing. It never edits or deletes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SyncProjects {
    pub projects: Vec<AddProject>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[serde(rename_all = "PascalCase")]
pub struct Synced {
    pub added: Vec<Alias>,
    pub skipped: Vec<Alias>,
}

impl Command for SyncProjects {
    type Reply = Synced;

    fn run(self, writer: &mut Writer) -> Result<Synced> {
        let mut synced = Synced::default();
        for project in self.projects {
            match writer.store.project_by_alias(project.alias.as_str())? {
                Some(present) => synced.skipped.push(present.alias),
                None => synced.added.push(writer.add_project(project)?.alias),
            }
        }
        Ok(synced)
    }
}

/// The caller's project. On a board that has none yet, it makes one for the caller's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartProject {}

impl Command for StartProject {
    type Reply = Project;

    fn run(self, writer: &mut Writer) -> Result<Project> {
        Ok(Project::from(&writer.project_or_first()?))
    }
}

/// By name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListProjects {
    pub include_archived: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Projects {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_project: Option<String>,
    pub projects: Vec<Project>,
}

impl Query for ListProjects {
    type Reply = Projects;

    fn run(self, reader: &Reader) -> Result<Projects> {
        let mut projects: Vec<Project> = reader.store.projects()?.iter().map(Project::from).collect();
        projects.retain(|project| self.include_archived || project.archived_at.is_none());
        projects.sort_by(|a, b| (&a.name, &a.alias).cmp(&(&b.name, &b.alias)));
        Ok(Projects { default_project: reader.caller.project.default.clone(), projects })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowProject {
    /// An alias or an id.
    pub project: String,
}

impl Query for ShowProject {
    type Reply = Project;

    fn run(self, reader: &Reader) -> Result<Project> {
        Ok(Project::from(&reader.project(&self.project)?))
    }
}

/// The project that the caller's other requests go to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowCurrentProject {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CurrentProject {
    /// Empty if none is set.
    pub default_project: String,
    /// It differs from the default where the folder or the environment chooses another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<Project>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<DefaultStatus>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DefaultStatus {
    /// No project has the default's alias.
    Missing,
}

impl Query for ShowCurrentProject {
    type Reply = CurrentProject;

    fn run(self, reader: &Reader) -> Result<CurrentProject> {
        let default_project = reader.caller.project.default.clone().unwrap_or_default();
        let missing = !default_project.is_empty() && reader.find_project(&default_project)?.is_none();
        let project = reader.chosen_project()?.as_ref().map(Project::from);
        Ok(CurrentProject { default_project, project, status: missing.then_some(DefaultStatus::Missing) })
    }
}

/// Changes only the fields that are given.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UpdateProject {
    pub project: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub repo_path: Option<String>,
    /// For people only.
    pub close_by: Option<CloseBy>,
    /// For people only. A limit of 0 removes the one that a column has.
    pub limits: ColumnLimits,
    /// For people only.
    pub qa_rounds: Option<NonZeroU32>,
    pub judge_rounds: Option<NonZeroU32>,
    /// For people only.
    pub push: Option<bool>,
}

impl Command for UpdateProject {
    type Reply = Project;

    fn run(self, writer: &mut Writer) -> Result<Project> {
        let before = writer.project(&self.project)?;
        let mut kept = before.clone();
        kept.limits.0.extend(self.limits);
        kept.limits.0.retain(|_, limit| *limit > 0);
        let after = ProjectRow {
            name: self.name.unwrap_or(kept.name),
            description: self.description.unwrap_or(kept.description),
            repo_path: self.repo_path.unwrap_or(kept.repo_path),
            close_by: self.close_by.unwrap_or(kept.close_by),
            qa_rounds: self.qa_rounds.map_or(kept.qa_rounds, u32::from),
            judge_rounds: self.judge_rounds.map_or(kept.judge_rounds, u32::from),
            push: self.push.unwrap_or(kept.push),
            ..kept
        };
        Ok(Project::from(&writer.change_project(&before, after, EventAction::Updated, "Updated")?))
    }
}

impl Reader<'_> {
    pub(super) fn check_settings(&self, before: &ProjectRow, after: &ProjectRow) -> Result<()> {
        if before.close_by != after.close_by {
            self.caller.require_person("changing --close-by")?;
        }
        if (before.qa_rounds, before.judge_rounds) != (after.qa_rounds, after.judge_rounds) {
            self.caller.require_person("changing the round limits")?;
        }
        if before.push != after.push {
            self.caller.require_person("changing --push")?;
        }
        // The runner runs git and the setup command there, outside the agent's sandbox.
        if before.repo_path != after.repo_path && self.caller.run.is_some() {
            self.caller.require_person("changing --repo-path inside a run")?;
        }
        if before.repo_path != after.repo_path && self.caller.is_pinned_agent() {
            let hint = format!("set `repo` under [projects.{}] in this machine's config", after.alias);
            return Err(Error::refused("changing a shared board's --repo-path is for people", hint));
        }
        // It would take them out of the inbox.
        let waits_for_a_person = |lane: &LaneSize| {
            matches!((lane.status, lane.lane), (Status::Review | Status::Blocked, Lane::Active))
        };
        if before.archived_at.is_none()
            && after.archived_at.is_some()
            && self.store.lanes(Some(after.key))?.iter().any(waits_for_a_person)
        {
            self.caller.require_person("archiving a project with tasks in To test or Blocked")?;
        }
        if before.limits != after.limits {
            self.caller.require_person("changing a column's limit")?;
        }
        Ok(())
    }
}

/// Archives a project, or brings it back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ArchiveProject {
    pub project: String,
    pub archived: bool,
}

impl Command for ArchiveProject {
    type Reply = Outcome;

    fn run(self, writer: &mut Writer) -> Result<Outcome> {
        let before = writer.project(&self.project)?;
        let (archived_at, action, verb, command) = if self.archived {
            (before.archived_at.or(Some(writer.now)), EventAction::Archived, "Archived", "archive")
        } else {
            (None, EventAction::Unarchived, "Restored", "unarchive")
        };
        writer.change_project(&before, ProjectRow { archived_at, ..before.clone() }, action, verb)?;
        Ok(Outcome::new(command, Entity::Project, before.id, before.alias))
    }
}

/// Deletes an archived project with all that it holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeleteProject {
    pub project: String,
}

impl Command for DeleteProject {
    type Reply = Outcome;

    fn run(self, writer: &mut Writer) -> Result<Outcome> {
        let project = writer.project(&self.project)?;
        if project.archived_at.is_none() {
            let alias = &project.alias;
            return Err(Error::refused(
                format!("project {alias} is not archived"),
                format!("run `backlog project archive {alias}` first"),
            ));
        }
        writer.change_project(
            &project,
            ProjectRow { live: false, ..project.clone() },
            EventAction::Deleted,
            "Deleted",
        )?;
        for number in writer.store.tasks_of_project(project.key)? {
            let task = writer.task(number)?;
            writer.save_task(&task, TaskRow { live: false, ..task.clone() }, None)?;
        }
        for doc in writer.store.docs_of(project.key)? {
            writer.save(&doc, &DocumentRow { live: false, ..doc.clone() })?;
        }
        for entry in writer.store.memory_of(project.key)? {
            writer.save(&entry, &MemoryRow { live: false, ..entry.clone() })?;
        }
        Ok(Outcome::new("delete", Entity::Project, project.id, project.alias))
    }
}
