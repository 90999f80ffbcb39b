//! The commands that set a workspace up, serve it and look after it.

mod doctor;
mod init;
mod mcp;
mod profile;
mod project;
mod team;

use clap::Subcommand;

use super::{Call, Group};
use crate::model::Result;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum SetupCommand {
    /// Add, list and change projects
    #[command(visible_aliases = ["p", "proj"])]
    Project(Group<project::ProjectCommand>),
    /// Create a workspace
    Init(init::InitArgs),
    /// Name workspaces, and choose the default one
    Profile(Group<profile::ProfileCommand>),
    /// Add the projects that the workspace's backlog.json lists
    Sync,
    /// Share a board over SSH: others use it with --db ssh://USER@HOST/PATH
    Team(Group<team::TeamCommand>),
    /// Serve one client; ssh runs this. With --as, the client can be no one else
    Serve(team::ServeArgs),
    /// Serve the board to agents as MCP tools
    Mcp(Group<mcp::McpCommand>),
    /// Check, back up and tidy a board
    Doctor(Group<doctor::DoctorCommand>),
}

impl SetupCommand {
    pub fn run(self, call: Call) -> Result<()> {
        match self {
            Self::Project(group) => call.on_board(|session| group.command.run(session)),
            Self::Init(args) => init::run(args, call.choices, call.output),
            Self::Profile(group) => group.command.run(call.output),
            Self::Sync => call.on_board(project::sync),
            Self::Team(group) => group.command.run(call.choices, call.output),
            Self::Serve(args) => team::serve(&args, call.choices),
            Self::Mcp(group) => group.command.run(call.choices, call.output),
            Self::Doctor(group) => call.on_board(|session| group.command.run(session)),
        }
    }
}
