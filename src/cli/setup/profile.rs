//! `backlog profile`

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Serialize;

use crate::{
    cli::{
        Output,
        table::{cell, table},
    },
    model::{Error, Result, text::quote},
    render::{Line, task::Canvas},
    workspace::{Home, Location, check_profile_name, edit_config},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ProfileCommand {
    /// Give a workspace's folder a name
    Add {
        name: String,
        /// The folder that holds, or will hold, backlog.db; or an ssh:// address
        #[arg(long, value_name = "FOLDER")]
        path: PathBuf,
    },
    /// List profiles; * marks the default
    List,
    /// Show a profile
    Show(Named),
    /// Show the default profile
    Current,
    /// Make a profile the default
    Use(Named),
    /// The same as use
    SetDefault(Named),
    /// Have no default profile
    ClearDefault,
    /// Forget a profile; its files stay
    Remove(Named),
}

#[derive(Args)]
pub struct Named {
    name: String,
}

#[derive(Serialize)]
struct Profile {
    name: String,
    path: Location,
    default: bool,
}

#[derive(Serialize)]
struct Profiles {
    profiles: Vec<Profile>,
}

#[derive(Serialize)]
struct Current {
    profile: Option<Profile>,
}

fn profile(home: &Home, name: &str) -> Result<Profile> {
    Ok(Profile {
        name: name.to_owned(),
        path: home.profile(name)?,
        default: home.config.default_profile.as_deref() == Some(name),
    })
}

fn lines<'a>(profiles: impl IntoIterator<Item = &'a Profile>, canvas: Canvas, empty: &str) -> Vec<Line> {
    let row = |profile: &Profile| {
        [cell(if profile.default { "*" } else { "" }), cell(&profile.name), cell(&profile.path)]
    };
    table(canvas, ["", "NAME", "PATH"], profiles.into_iter().map(row), empty)
}

impl ProfileCommand {
    pub fn run(self, output: &mut Output) -> Result<()> {
        let home = Home::load()?;
        output.configure(&home.config);
        let file = home.config_file()?;
        match self {
            Self::Add { name, path } => {
                check_profile_name(&name)?;
                let folder = home.locate(&path)?;
                edit_config(&file, |config| {
                    if config.current.profiles.contains_key(&name) {
                        return Err(Error::conflict(
                            format!("profile {} already exists", quote(&name)),
                            "remove it first, or choose another name",
                        ));
                    }
                    config.set(&["profiles", &name, "path"], folder.to_string().as_str());
                    Ok(())
                })?;
                if folder.database().file().is_some_and(|file| !file.exists()) {
                    output.note(&format!(
                        "there is no board in that folder yet; make one with `backlog init --profile {name}`"
                    ));
                }
                output.done("add", &format!("profile {name} added"))
            }
            Self::List => {
                let profiles =
                    home.config.profiles.keys().map(|name| profile(&home, name)).collect::<Result<_>>()?;
                output.show(&Profiles { profiles }, |list, canvas| {
                    lines(&list.profiles, canvas, "No profiles.")
                })
            }
            Self::Show(Named { name }) => {
                output.show(&profile(&home, &name)?, |profile, canvas| lines([profile], canvas, ""))
            }
            Self::Current => {
                let profile =
                    home.config.default_profile.as_ref().map(|name| profile(&home, name)).transpose()?;
                output.show(&Current { profile }, |current, canvas| {
                    lines(&current.profile, canvas, "No profile is the default.")
                })
            }
            Self::Use(Named { name }) | Self::SetDefault(Named { name }) => {
                home.profile(&name)?;
                edit_config(&file, |config| {
                    config.set(&["default_profile"], &name);
                    Ok(())
                })?;
                output.done("use", &format!("the default profile is {name}"))
            }
            Self::ClearDefault => {
                edit_config(&file, |config| {
                    config.unset("default_profile");
                    Ok(())
                })?;
                output.done("clear-default", "there is no default profile")
            }
            Self::Remove(Named { name }) => {
                let folder = home.profile(&name)?;
                edit_config(&file, |config| {
                    config.remove(&["profiles", &name]);
                    if config.current.default_profile.as_ref() == Some(&name) {
                        config.unset("default_profile");
                    }
                    Ok(())
                })?;
                output.done("remove", &format!("profile {name} removed; its files stay in {folder}"))
            }
        }
    }
}
