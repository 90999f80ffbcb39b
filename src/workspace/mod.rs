//! What the machine says about a request: which database, which actor, which folder.
//! Front ends gather it here and hand it to `ops`, which never looks for itself.

mod agent_settings;
mod attachments;
mod backups;
mod briefing;
mod config;
mod disks;
mod files;
mod home;
mod location;
mod programs;
mod repository;
mod ssh;
mod yaml;

use std::{
    env,
    path::{Path, PathBuf},
};

pub use agent_settings::{AgentSettings, CommandLine, Preset, ProjectSettings, RunnerSettings};
pub use attachments::{Uploads, attach_file, safe_file_name, save_attachment};
pub use briefing::{Briefing, Phase};
pub use config::{Alert, Config, Graphics, OutputFormat, Words, edit_config};
pub use files::{
    Encoding, Existing, decoded, decoded_from, open_input, read_text, write_json, write_text, write_whole,
};
pub use home::{Home, check_profile_name};
pub use location::{Address, Location};
pub use programs::{edit_text, open_attachment, wait_at_most};
pub use repository::{checkout_holding, current_branch, stored_repo_path};
pub use yaml::{parse_yaml, split_front_matter};

use crate::{
    model::{Actor, ActorKind, Alias, Caller, Error, ProjectChoice, Result, Timestamp},
    ops::{
        Handle, IfMissing, LocalBoard, system_time,
        wire::{Hello, RemoteBoard},
    },
};

pub const DEFAULT_PROFILE: &str = "default";
pub const DATABASE_FILE: &str = "backlog.db";
pub const MANIFEST_FILE: &str = "backlog.json";
const CONFIG_FILE: &str = "config.toml";

/// Coding agents set one of these in the shells that they start.
const AGENT_SHELL_MARKS: [&str; 7] =
    ["CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE", "AI_AGENT"];

/// An environment variable, unless it is unset or empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The date at that moment where the user is.
pub fn local_date(moment: Timestamp) -> jiff::civil::Date {
    jiff::tz::TimeZone::system().to_datetime(moment.instant()).date()
}

pub fn today() -> jiff::civil::Date {
    local_date(system_time())
}

/// The choices made on the command line.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub db: Option<PathBuf>,
    pub profile: Option<String>,
    pub actor: Option<Actor>,
    /// The actor was given with its kind. A bare name is a person only by default.
    pub kind_is_named: bool,
    pub project: Option<String>,
}

impl Choices {
    /// The database that `--db` or `BACKLOG_DB` names.
    pub fn named_database(&self) -> Option<PathBuf> {
        self.db
            .clone()
            .or_else(|| env::var_os("BACKLOG_DB").filter(|path| !path.is_empty()).map(PathBuf::from))
    }
}

/// A database, with the settings that apply to it.
#[derive(Clone)]
pub struct Workspace {
    pub database: Location,
    /// Where its own settings are: beside its file, or for a remote board under the user's home.
    folder: PathBuf,
    /// The workspace's own settings over the user's.
    pub config: Config,
    pub home: Home,
    choices: Choices,
    /// Nothing is set up, and this is where the default workspace would go.
    is_fallback: bool,
}

/// How far a command goes when its database is not there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setup {
    Never,
    /// Creates the default workspace if nothing is set up, but never a database that was named.
    FirstRun,
    Always,
}

impl Workspace {
    pub fn find(choices: Choices) -> Result<Self> {
        let home = Home::load()?;
        let profile =
            choices.profile.as_ref().filter(|name| !name.is_empty()).or(home.config.default_profile.as_ref());
        let nothing_set_up =
            home.config.profiles.is_empty() && profile.is_none_or(|name| name == DEFAULT_PROFILE);
        let (database, is_fallback) = match (choices.named_database(), profile) {
            (Some(path), _) => (home.locate(&path)?, false),
            _ if nothing_set_up => (Location::File(home.usual_folder(DEFAULT_PROFILE)?).database(), true),
            (None, Some(profile)) => (home.profile(profile)?.database(), false),
            (None, None) => {
                return Err(Error::invalid(
                    "no profile is the default",
                    "pass --profile, or choose one with `backlog profile use NAME`",
                ));
            }
        };
        Self::at(database, home, choices).map(|workspace| Self { is_fallback, ..workspace })
    }

    pub fn at(database: Location, home: Home, choices: Choices) -> Result<Self> {
        let folder = match &database {
            Location::File(path) => path.parent().unwrap_or(path).to_owned(),
            Location::Remote(address) => home.folder_for(address)?,
        };
        let config = Config::load(&folder.join(CONFIG_FILE))?.over(&home.config);
        Ok(Self { database, folder, config, home, choices, is_fallback: false })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The database's file, for `what` cannot be done from another machine.
    pub fn file(&self, what: &str) -> Result<&Path> {
        self.database.file().ok_or_else(|| {
            Error::invalid(
                format!("{what} needs the file, and {} is on another machine", self.database),
                "run this command there",
            )
        })
    }

    pub fn config_file(&self) -> PathBuf {
        self.folder().join(CONFIG_FILE)
    }

    pub fn open(&self, setup: Setup) -> Result<Handle> {
        let Location::Remote(address) = &self.database else {
            return self.open_file(setup).map(Handle::from);
        };
        let hello = Hello { path: address.path.clone(), creates: setup == Setup::Always };
        Ok(Handle::Remote(Box::new(RemoteBoard::connect(
            Box::new(ssh::Ssh::to(address, &self.home)?),
            hello,
        )?)))
    }

    pub fn open_file(&self, setup: Setup) -> Result<LocalBoard> {
        let database = self.file("this")?;
        disks::check_is_local(database)?;
        let if_missing = match setup {
            Setup::Always => IfMissing::CreateOrAdopt,
            Setup::FirstRun if self.is_fallback => IfMissing::Create,
            _ if self.is_fallback && !database.exists() => {
                return Err(Error::not_found(
                    "there is no board yet",
                    "start one with `backlog`, `backlog task add TITLE` or `backlog init`",
                ));
            }
            _ => IfMissing::Fail,
        };
        let mut board = LocalBoard::open(database, if_missing)?;
        self.back_up_after_writes(database, &mut board);
        if self.is_fallback && setup != Setup::Never {
            self.home.register(DEFAULT_PROFILE, self.folder(), false)?;
        }
        Ok(board)
    }

    /// Points at a database in a scratch folder instead, with the same settings.
    pub fn stand_in(&mut self, folder: &Path) {
        (self.database, self.is_fallback) = (Location::File(folder.join(DATABASE_FILE)), false);
    }

    /// A new name beside `path`, with the time in it.
    pub fn backup_name(path: &Path) -> PathBuf {
        path.with_added_extension(jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f.bak").to_string())
    }

    /// Empties the board and sets the workspace's files aside. Gives the backup's path.
    pub fn reset(&self) -> Result<PathBuf> {
        let database = self.file("a reset")?;
        let backup = Self::backup_name(database);
        self.open_file(Setup::Never)?.reset(&self.caller()?, &backup)?;
        // Beside a database of another name, these may belong to something else.
        let files = [CONFIG_FILE, MANIFEST_FILE, "backlog.config"].map(|name| self.folder().join(name));
        for file in files.iter().filter(|file| database.ends_with(DATABASE_FILE) && file.exists()) {
            std::fs::rename(file, Self::backup_name(file))
                .map_err(|cause| Error::io(format_args!("set {} aside", file.display()), &cause))?;
        }
        Ok(backup)
    }

    pub fn set_default_project(&self, project: Option<&Alias>) -> Result<()> {
        const KEY: &str = "default_project";
        // Otherwise the user's own default would show through.
        if project.is_none() && self.home.config.default_project.is_some() {
            edit_config(&self.home.config_file()?, |config| {
                config.unset(KEY);
                Ok(())
            })?;
        }
        edit_config(&self.config_file(), |config| {
            match project {
                Some(project) => config.set(&[KEY], project.as_str()),
                None => config.unset(KEY),
            }
            Ok(())
        })
    }

    /// The one project that `-p` names.
    pub fn project_flag(&self) -> Option<&str> {
        self.choices.project.as_deref().filter(|alias| !alias.is_empty())
    }

    /// Aims the caller at the project that a file names, unless `-p` names one.
    pub fn prefer_project(&self, caller: &mut Caller, project: Option<String>) {
        if self.choices.project.is_none() && project.is_some() {
            caller.project.named = project;
        }
    }

    /// The actor that the command line or the environment names.
    pub fn named_actor(&self) -> Result<Option<Actor>> {
        let from_environment = || {
            variable("BACKLOG_ACTOR")
                .map(|name| name.parse().map_err(|error: Error| error.at("BACKLOG_ACTOR")))
        };
        self.choices.actor.clone().map(Ok).or_else(from_environment).transpose()
    }

    /// The claim that an agent belongs to by working in the present checkout.
    pub fn claim_here(&self, actor: &Actor, unconfirmed: bool) -> Option<String> {
        (unconfirmed || actor.kind == ActorKind::Ai).then(Briefing::here)??.claim_on(&self.database)
    }

    pub fn caller(&self) -> Result<Caller> {
        let actor = self.named_actor()?.or_else(|| self.config.defaults.actor.clone());
        let login = || variable("USER").or_else(|| variable("LOGNAME")).unwrap_or_else(|| "user".to_owned());
        let actor = actor.unwrap_or_else(|| Actor::human(login()));
        let in_agent_shell = AGENT_SHELL_MARKS.iter().any(|mark| variable(mark).is_some());
        let named = self.choices.project.clone().or_else(|| variable("BACKLOG_PROJECT"));
        let unconfirmed = in_agent_shell && actor.kind == ActorKind::Human && !self.choices.kind_is_named;
        Ok(Caller {
            unconfirmed,
            is_pinned: false,
            claim: self.claim_here(&actor, unconfirmed),
            actor,
            run: variable("BACKLOG_RUN"),
            request_id: None,
            project: ProjectChoice {
                place: named.is_none().then(repository::current_place).flatten(),
                named,
                default: self.config.default_project.clone(),
                repos: self.home.own_repositories(),
            },
        })
    }
}
