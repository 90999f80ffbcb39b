//! `backlog mcp`

use clap::Subcommand;

use crate::{
    agents::skills::{McpClient, registration},
    cli::Output,
    model::Result,
    render::plain,
    workspace::{Choices, Home, Workspace},
};

#[derive(Subcommand)]
pub enum McpCommand {
    /// Serve over standard input and output; without --as, the actor is ai: and the client's name
    #[command(after_help = "Example:\n  claude mcp add backlog -- backlog mcp serve")]
    Serve,
    /// Print what to add to a tool's settings; --db, --profile, -p and --as are passed on to the server
    Config {
        /// claude, codex, cursor, opencode or gemini
        tool: McpClient,
    },
}

impl McpCommand {
    pub fn run(self, choices: Choices, output: &mut Output) -> Result<()> {
        let Self::Config { tool } = self else { return crate::mcp::serve(Workspace::find(choices)?) };
        let database = choices.db.map(|path| Home::load()?.locate(&path)).transpose()?;
        let options = [
            ("--db", database.map(|board| board.to_string())),
            ("--profile", choices.profile),
            ("--project", choices.project),
            ("--as", choices.actor.map(|actor| actor.to_string())),
        ];
        let options =
            options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let registration = registration(tool, options.collect())?;
        if !output.json && !output.quiet {
            output.note(&format!("add this to {}", registration.file));
        }
        output.show(&registration, |registration, _| {
            registration.text.lines().map(|line| plain(line).into()).collect()
        })
    }
}
