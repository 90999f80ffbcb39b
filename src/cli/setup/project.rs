//! `backlog project`

use std::num::NonZeroU32;

use clap::{Args, Subcommand};

use crate::{
    cli::{
        Session,
        table::{cell, table},
    },
    model::{Alias, CloseBy, Entity, Error, Project, Result, Status},
    ops::{
        Outcome,
        project::{
            AddProject, ArchiveProject, CurrentProject, DeleteProject, ListProjects, Projects,
            ShowCurrentProject, ShowProject, UpdateProject,
        },
    },
    render::{Line, plain, task::Canvas},
    transfer::manifest,
    workspace::{MANIFEST_FILE, Setup, stored_repo_path},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ProjectCommand {
    /// Add a project
    #[command(after_help = "Example:\n  backlog project add \"Orchard API\" --alias api --repo-path .")]
    Add {
        /// Its full name; the alias if you give none
        #[arg(required_unless_present = "alias")]
        name: Option<String>,
        /// Its short name, of a-z, 0-9 and -; made from the name if you give none
        #[arg(long)]
        alias: Option<Alias>,
        #[command(flatten)]
        settings: Settings,
    },
    /// List projects
    List {
        /// Archived projects too
        #[arg(long)]
        include_archived: bool,
    },
    /// Show a project
    Show(Named),
    /// Change the given settings of a project
    Update {
        alias: String,
        /// Its full name
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        settings: Settings,
        /// The most cards for a column, as doing=3; 0 removes it. Agents cannot claim past Doing's
        #[arg(long, value_name = "STATUS=N", value_delimiter = ',', value_parser = column_limit)]
        limit: Vec<(Status, u32)>,
        /// How many failed QA receipts move a task to Blocked; 3 at first
        #[arg(long, value_name = "N")]
        qa_rounds: Option<NonZeroU32>,
        /// How many failed Judge receipts move a task to Blocked; 5 at first
        #[arg(long, value_name = "N")]
        judge_rounds: Option<NonZeroU32>,
        /// Push a task's branch when it reaches To test or Blocked: on or off
        #[arg(long, value_name = "SWITCH", num_args = 0..=1, default_missing_value = "on", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
        push: Option<bool>,
    },
    /// Put a project away
    Archive(Named),
    /// Bring an archived project back
    Unarchive(Named),
    /// Delete an archived project with all that it holds
    Delete(Named),
    /// Make a project this workspace's default
    Use(Named),
    /// The same as use
    SetDefault(Named),
    /// Have no default project
    ClearDefault,
    /// Show the project that commands go to from here
    Current,
}

#[derive(Args)]
pub struct Named {
    alias: String,
}

#[derive(Args)]
pub struct Settings {
    /// What the project is
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    file: crate::cli::input::FromFile,
    /// Its repository; commands run inside it, or in any of its worktrees, go to this project
    #[arg(long, value_name = "PATH")]
    repo_path: Option<String>,
    /// When an agent may close a task: unreviewed (the default), judge, human (never) or anyone (always)
    #[arg(long, value_name = "RULE")]
    close_by: Option<CloseBy>,
}

impl ProjectCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Add { name, alias, settings } => {
                let request = AddProject {
                    alias: alias.unwrap_or_else(|| Alias::like(name.as_deref().unwrap_or_default())),
                    name,
                    description: settings.file.or(settings.description)?.unwrap_or_default(),
                    repo_path: settings.repo_path.map(repo_path).unwrap_or_default(),
                    close_by: settings.close_by.unwrap_or_default(),
                };
                session.setup = Setup::Always;
                session.change(request, |project| format!("project {} added", project.alias))
            }
            Self::List { include_archived } => session.show(ListProjects { include_archived }, list),
            Self::Show(Named { alias }) => session.show(ShowProject { project: alias }, show),
            Self::Update { alias, name, settings, limit, qa_rounds, judge_rounds, push } => {
                let description = settings.file.or(settings.description)?;
                let repo_path = settings.repo_path.map(self::repo_path);
                let request = UpdateProject {
                    project: alias.clone(),
                    name,
                    description,
                    repo_path,
                    close_by: settings.close_by,
                    limits: limit.into_iter().collect(),
                    qa_rounds,
                    judge_rounds,
                    push,
                };
                if request == (UpdateProject { project: alias, ..UpdateProject::default() }) {
                    return Err(Error::usage(
                        "no setting to change was given",
                        "see `backlog project update --help`",
                    ));
                }
                session.change(request, |project| format!("project {} updated", project.alias))
            }
            Self::Archive(Named { alias }) => {
                session.change_plainly(ArchiveProject { project: alias, archived: true })
            }
            Self::Unarchive(Named { alias }) => {
                session.change_plainly(ArchiveProject { project: alias, archived: false })
            }
            Self::Delete(Named { alias }) => session.change_plainly(DeleteProject { project: alias }),
            Self::Use(Named { alias }) => set_default(alias, "use", "active project:", session),
            Self::SetDefault(Named { alias }) => {
                set_default(alias, "set-default", "default project set to", session)
            }
            Self::ClearDefault => {
                session.workspace.set_default_project(None)?;
                session.output.done("clear-default", "there is no default project")
            }
            Self::Current => session.show(ShowCurrentProject {}, current),
        }
    }
}

pub(super) fn sync(session: &mut Session) -> Result<()> {
    let file = session.workspace.file("`sync`")?.with_file_name(MANIFEST_FILE);
    session.change(manifest::read(&file)?, |synced| {
        let names = |aliases: &[Alias]| {
            if aliases.is_empty() {
                "none".to_owned()
            } else {
                aliases.iter().map(Alias::as_str).collect::<Vec<_>>().join(", ")
            }
        };
        if file.exists() {
            format!("added: {}; already there: {}", names(&synced.added), names(&synced.skipped))
        } else {
            format!("nothing to do: there is no {}", file.display())
        }
    })
}

fn column_limit(text: &str) -> Result<(Status, u32)> {
    let parts = text.split_once('=').and_then(|(status, limit)| Some((status, limit.trim().parse().ok()?)));
    let (status, limit) = parts
        .ok_or_else(|| Error::invalid(format!("{text:?} is not a column and a number"), "write doing=3"))?;
    Ok((status.parse()?, limit))
}

fn repo_path(typed: String) -> String {
    stored_repo_path(".".as_ref(), typed)
}

fn set_default(alias: String, action: &str, lead: &str, session: &mut Session) -> Result<()> {
    let project = session.read(ShowProject { project: alias })?;
    session.workspace.set_default_project(Some(&project.alias))?;
    session.caller.project.default = Some(project.alias.to_string());
    if let Some(other) = session.read(ShowCurrentProject {})?.project.filter(|here| here.id != project.id) {
        session.output.note(&format!(
            "commands run from here still go to {}, which this folder or BACKLOG_PROJECT chooses",
            other.alias
        ));
    }
    let outcome = Outcome {
        message: format!("{lead} \"{}\"", project.alias),
        ..Outcome::new(action, Entity::Project, project.id, &project.alias)
    };
    session.output.confirm(&outcome, |outcome| outcome.message.clone())
}

fn list(list: &Projects, canvas: Canvas) -> Vec<Line> {
    let row = |project: &Project| {
        let is_default = list.default_project.as_deref() == Some(project.alias.as_str());
        let state = if project.archived_at.is_some() { "archived" } else { "" };
        [
            cell(if is_default { "*" } else { "" }),
            cell(&project.alias),
            cell(&project.name),
            cell(state),
            cell(&project.repo_path),
        ]
    };
    table(canvas, ["", "ALIAS", "NAME", "STATE", "REPOSITORY"], list.projects.iter().map(row), "No projects.")
}

fn show(project: &Project, canvas: Canvas) -> Vec<Line> {
    let fields = [
        ("Alias", project.alias.to_string()),
        ("Folder", project.repo_path.clone()),
        ("Close by", project.close_by.unwrap_or_default().to_string()),
        (
            "Limits",
            project
                .limits
                .iter()
                .map(|(status, limit)| format!("{} {limit}", status.title()))
                .collect::<Vec<_>>()
                .join(", "),
        ),
        (
            "Rounds",
            project
                .qa_rounds
                .zip(project.judge_rounds)
                .map(|(qa, judge)| format!("QA {qa}, Judge {judge}"))
                .unwrap_or_default(),
        ),
        ("Push", if project.push { "on".to_owned() } else { String::new() }),
        ("Archived", project.archived_at.map(|at| at.ago(canvas.now)).unwrap_or_default()),
        ("Id", project.id.to_string()),
    ];
    let fields = fields
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .flat_map(|(name, value)| canvas.field(name, &[plain(value)]));
    [canvas.heading(&project.name)]
        .into_iter()
        .chain(fields)
        .chain(canvas.text(&project.description))
        .collect()
}

fn current(current: &CurrentProject, canvas: Canvas) -> Vec<Line> {
    let mut lines = current
        .project
        .as_ref()
        .map_or_else(|| vec![plain("No project is chosen here.").into()], |project| show(project, canvas));
    lines.extend(
        current.status.as_ref().map(|_| {
            plain(format!("The default project, {}, does not exist.", current.default_project)).into()
        }),
    );
    lines
}
