//! The user's home folder and their profiles: names for workspaces.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use super::{Address, CONFIG_FILE, Config, Location, edit_config};
use crate::model::{
    Error, Result,
    text::{is_control, quote},
};

/// A profile's name may become a folder's.
pub fn check_profile_name(name: &str) -> Result<()> {
    if name.is_empty() || name.starts_with('.') || name.contains('/') || name.contains(is_control) {
        return Err(Error::invalid(
            format!("{} is not a valid profile name", quote(name)),
            "use a plain word, such as work",
        ));
    }
    Ok(())
}

/// The user's home folder, with the config that holds their profiles.
#[derive(Clone)]
pub struct Home {
    folder: Option<PathBuf>,
    pub config: Config,
}

impl Home {
    pub fn load() -> Result<Self> {
        Self::at(env::home_dir())
    }

    pub fn at(folder: Option<PathBuf>) -> Result<Self> {
        let mut home = Self { folder, config: Config::default() };
        if let Ok(file) = home.config_file() {
            home.config = Config::load(&file)?;
        }
        Ok(home)
    }

    fn folder(&self) -> Result<&Path> {
        self.folder.as_deref().ok_or_else(|| {
            Error::invalid("there is no home folder", "set HOME, or name a database with --db")
        })
    }

    pub fn config_file(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join(".config/backlog").join(CONFIG_FILE))
    }

    /// The absolute form of a path, in which a leading `~` stands for the home folder.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let expanded = match path.strip_prefix("~") {
            Ok(rest) => self.folder()?.join(rest),
            Err(_) => path.to_owned(),
        };
        let absolute = std::path::absolute(&expanded)
            .map_err(|cause| Error::io(format_args!("resolve {}", path.display()), &cause))?;
        Ok(absolute.components().collect())
    }

    /// The same for a board, which may have an address instead.
    pub fn locate(&self, typed: &Path) -> Result<Location> {
        match typed.to_owned().try_into()? {
            Location::File(path) => self.resolve(&path).map(Location::File),
            remote => Ok(remote),
        }
    }

    /// The repositories that the config places, by their projects' aliases.
    pub(super) fn own_repositories(&self) -> BTreeMap<String, PathBuf> {
        let placed = |path: &PathBuf| self.resolve(path).ok()?.canonicalize().ok();
        self.config
            .projects
            .iter()
            .filter_map(|(alias, project)| Some((alias.clone(), placed(project.repo.as_ref()?)?)))
            .collect()
    }

    /// A path that a person or a model typed, which must be a plain file: reading a pipe could hang,
    /// or swallow the program's own input. Dropping a file on a terminal types its path in quotes.
    pub fn existing_file(&self, typed: &str) -> Result<PathBuf> {
        let path = self.resolve(typed.trim().trim_matches(['\'', '"']).as_ref())?;
        if path.is_file() {
            Ok(path)
        } else {
            Err(Error::not_found(format!("{} is not a file", path.display()), "check the path"))
        }
    }

    /// Where a profile's workspace goes unless the user says otherwise.
    pub fn usual_folder(&self, profile: &str) -> Result<PathBuf> {
        Ok(self.folder()?.join(".backlog").join(profile))
    }

    /// Its workspace's folder.
    pub fn profile(&self, profile: &str) -> Result<Location> {
        let known = self.config.profiles.get(profile);
        let known = known.ok_or_else(|| {
            Error::not_found(
                format!("profile {} not found", quote(profile)),
                "see `backlog profile list`, or make it with `backlog init --profile NAME`",
            )
        })?;
        self.locate(&known.path)
    }

    /// Where this user's settings for a remote board are kept.
    pub(super) fn folder_for(&self, board: &Address) -> Result<PathBuf> {
        let name = format!("{}-{:08x}", board.host, crc32fast::hash(board.to_string().as_bytes()));
        Ok(self.folder()?.join(".config/backlog/remotes").join(name))
    }

    /// Where ssh keeps the connections that commands share.
    pub(super) fn connections_folder(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join(".local/state/backlog/ssh"))
    }

    /// Where the board keeps text that has been typed but not saved.
    pub fn drafts_folder(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.join(".local/state/backlog/drafts"))
    }

    /// Where tasks' worktrees go unless the user says otherwise.
    pub fn worktrees_folder(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join(".local/share/backlog/worktrees"))
    }

    /// Where each runner on this machine holds a lock for as long as it lives.
    pub fn runners_folder(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join(".local/state/backlog/runners"))
    }

    /// Where an attachment is put for another program to open.
    pub fn opened_files_folder(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join(".cache/backlog/opened"))
    }

    /// Saves a filter under a name; an empty filter forgets the name.
    pub fn save_filter(&self, name: &str, filter: &str) -> Result<()> {
        crate::model::limits::title("name", name)?;
        edit_config(&self.config_file()?, |config| {
            if filter.is_empty() {
                config.remove(&["filters", name])
            } else {
                config.set(&["filters", name], filter)
            }
            Ok(())
        })
    }

    /// Records a profile, and makes it the default if asked to or if there is none.
    pub fn register(&self, profile: &str, folder: &Path, make_default: bool) -> Result<()> {
        edit_config(&self.config_file()?, |config| {
            config.set(&["profiles", profile, "path"], folder.to_string_lossy().as_ref());
            if make_default || config.current.default_profile.is_none() {
                config.set(&["default_profile"], profile);
            }
            Ok(())
        })
    }
}
