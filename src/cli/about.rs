//! What the program says about itself: its version, its schemas and its manual.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Subcommand};
use serde::Serialize;

use super::{Call, Cli, Output, completion};
use crate::{
    model::{Error, Result, text::quote},
    ops::catalog::{OPERATIONS, schemas},
    render::plain,
};

pub(super) const VERSION: &str = concat!("v", env!("CARGO_PKG_VERSION"));

pub(super) fn version(output: &mut Output) -> Result<()> {
    #[derive(Serialize)]
    struct Version {
        version: &'static str,
    }
    output.show(&Version { version: VERSION }, |_, _| vec![plain(format!("backlog {VERSION}")).into()])
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum AboutCommand {
    /// Print the JSON Schemas of requests and replies
    Schema(SchemaArgs),
    /// Print a shell's completion script
    Completion(completion::CompletionArgs),
    /// Print the man page, or write all of them
    Man(ManArgs),
    /// Print the version
    Version,
}

impl AboutCommand {
    pub fn run(self, call: Call) -> Result<()> {
        match self {
            Self::Schema(args) => schema(&args, call.output),
            Self::Completion(args) => completion::script(&args, call.output),
            Self::Man(args) => man(&args, call.output),
            Self::Version => version(call.output),
        }
    }
}

#[derive(Args)]
pub(super) struct SchemaArgs {
    /// One operation, such as task_add or `task add`; without it, all
    operation: Vec<String>,
}

fn schema(args: &SchemaArgs, output: &mut Output) -> Result<()> {
    let name = args.operation.join("_").replace('-', "_");
    let chosen: Vec<_> = OPERATIONS
        .iter()
        .filter(|operation| {
            name.is_empty() || operation.name == name || operation.name.starts_with(&format!("{name}_"))
        })
        .collect();
    if chosen.is_empty() {
        let names: Vec<_> = OPERATIONS.iter().map(|operation| operation.name).collect();
        return Err(Error::not_found(
            format!("there is no operation {}", quote(&name)),
            format!("use one of: {}", names.join(", ")),
        ));
    }
    output.json = true;
    output.show(&schemas(chosen), |_, _| Vec::new())
}

#[derive(Args)]
#[command(after_help = "Examples:
  backlog man | man -l -
  backlog man --out ~/.local/share/man/man1")]
pub(super) struct ManArgs {
    /// Write a page for every command into this folder
    #[arg(short, long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

fn man(args: &ManArgs, output: &mut Output) -> Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let Some(folder) = &args.out else {
        return output.stream(|out| clap_mangen::Man::new(command).render(out));
    };
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    written.map_err(|cause| Error::io(format_args!("write into {}", folder.display()), &cause))?;
    output.done("man", &format!("wrote the man pages into {}", folder.display()))
}
