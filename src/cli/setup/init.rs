//! `backlog init`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::{
    cli::Output,
    model::{Actor, ErrorCode, Priority, Result, Status, TaskType},
    workspace::{
        Choices, DATABASE_FILE, DEFAULT_PROFILE, Home, Location, Setup, Workspace, check_profile_name,
        edit_config,
    },
};

#[derive(Args)]
#[command(after_help = "Examples:
  backlog init                                  the default workspace, in ~/.backlog/default
  backlog init --profile work --path ~/boards   a second one, under a name")]
pub struct InitArgs {
    /// The workspace's folder [default: ~/.backlog/PROFILE]
    #[arg(long, value_name = "FOLDER")]
    path: Option<PathBuf>,
    /// Make it the default profile, even if there is one
    #[arg(long)]
    set_default: bool,
    /// Who acts here unless --as says otherwise
    #[arg(long = "actor", id = "default_actor", value_name = "ACTOR")]
    actor: Option<Actor>,
    /// The priority of a new task
    #[arg(long)]
    priority: Option<Priority>,
    /// The status of a new task
    #[arg(long)]
    status: Option<Status>,
    /// The type of a new task
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<TaskType>,
    /// Start again with an empty board, keeping the old one as a backup
    #[arg(long)]
    reset: bool,
}

#[derive(Serialize)]
struct Initialised {
    ok: bool,
    database: Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<String>,
    /// False if the database was there already.
    created: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    backup: Option<PathBuf>,
}

pub(super) fn run(args: InitArgs, choices: Choices, output: &mut Output) -> Result<()> {
    let home = Home::load()?;
    let name = choices.profile.clone().unwrap_or_else(|| DEFAULT_PROFILE.to_owned());
    check_profile_name(&name)?;
    let registered = home.profile(&name).ok();
    // A database that is named by its file needs no profile, unless one is asked for.
    // A profile on the command line outranks a database that only the environment names.
    let named = choices.named_database().filter(|_| choices.db.is_some() || choices.profile.is_none());
    let (database, profile) = match (&args.path, named) {
        (Some(folder), _) => (home.locate(folder)?.database(), Some(name)),
        (None, Some(file)) => (
            home.locate(&file)?,
            (choices.profile.is_some() && file.ends_with(DATABASE_FILE)).then_some(name),
        ),
        (None, None) => (
            registered.clone().map_or_else(|| home.usual_folder(&name).map(Location::File), Ok)?.database(),
            Some(name),
        ),
    };
    let workspace = Workspace::at(database, home, choices)?;
    output.configure(&workspace.config);
    let existed = match workspace.database.file() {
        Some(file) => file.metadata().is_ok_and(|file| file.len() > 0),
        None => workspace
            .open(Setup::Never)
            .map(|_| true)
            .or_else(|error| if error.code == ErrorCode::NotFound { Ok(false) } else { Err(error) })?,
    };
    let backup = (args.reset && existed).then(|| workspace.reset()).transpose()?;
    workspace.open(Setup::Always)?;

    edit_config(&workspace.config_file(), |config| {
        let words = [
            ("actor", args.actor.map(|actor| actor.to_string())),
            ("status", args.status.map(|status| status.to_string())),
            ("type", args.kind.map(|kind| kind.to_string())),
        ];
        for (key, word) in words {
            word.into_iter().for_each(|word| config.set(&["defaults", key], word));
        }
        args.priority
            .into_iter()
            .for_each(|priority| config.set(&["defaults", "priority"], i64::from(priority)));
        Ok(())
    })?;
    if let Some(profile) = &profile {
        let place = workspace
            .database
            .file()
            .map_or_else(|| workspace.database.clone().into(), |_| workspace.folder().to_owned());
        workspace.home.register(profile, &place, args.set_default)?;
        if let Some(old) = registered.filter(|old| old.clone().database() != workspace.database) {
            output.note(&format!("the profile {profile} pointed to {old}, which is left as it is"));
        }
    }
    let reply = Initialised {
        ok: true,
        database: workspace.database.clone(),
        profile,
        created: !existed || args.reset,
        backup,
    };
    output.confirm(&reply, |reply| {
        let backup = reply
            .backup
            .iter()
            .map(|backup| format!("\nthe old board is kept as {}", backup.display()))
            .collect::<String>();
        format!("{} {}{backup}", if reply.created { "created" } else { "already set up:" }, reply.database)
    })
}
