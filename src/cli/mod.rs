//! The command line: it turns arguments into requests, and replies into JSON or text.

mod about;
mod completion;
mod delivery;
mod failure;
mod input;
mod insight;
mod notes;
mod output;
mod session;
mod setup;
mod skills;
mod table;
mod task;
mod transfer;
mod triage;
mod work;

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{Args, FromArgMatches, Parser, Subcommand};

use self::{
    output::Output,
    session::{Call, Session},
};
use crate::{agents, model::Result, workspace::Choices};

/// A kanban board in the terminal, for people and their coding agents.
///
/// Without a command it opens the board.
#[derive(Parser)]
#[command(name = "backlog", version = about::VERSION, args_override_self = true, max_term_width = 100)]
#[command(after_help = "Examples:
  backlog                                      open the board
  backlog task add \"Fix login\" --priority 1    add a task
  backlog task next --claim --as ai:me --json  take the next task, as an agent")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Globals {
    /// The project's alias; '' means all projects [env: BACKLOG_PROJECT]
    #[arg(short, long, global = true, value_name = "ALIAS")]
    project: Option<String>,
    /// Who is acting: human:NAME or ai:NAME [env: BACKLOG_ACTOR]
    #[arg(long = "as", global = true, value_name = "ACTOR")]
    actor: Option<String>,
    /// Print one JSON document
    #[arg(long, global = true)]
    json: bool,
    /// Hide the ✓ lines
    #[arg(long, global = true)]
    quiet: bool,
    /// The database: a file, or ssh://[user@]host[:port]/path [env: BACKLOG_DB]
    #[arg(long, global = true, value_name = "PATH")]
    db: Option<OsString>,
    /// A named workspace
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Triage(triage::TriageCommand),
    #[command(flatten)]
    Delivery(delivery::DeliveryCommand),
    #[command(flatten)]
    Notes(notes::NotesCommand),
    #[command(flatten)]
    Work(work::WorkCommand),
    #[command(flatten)]
    Skills(skills::SkillsCommand),
    #[command(flatten)]
    Setup(setup::SetupCommand),
    #[command(flatten)]
    Transfer(transfer::TransferCommand),
    #[command(flatten)]
    About(about::AboutCommand),
}

// A command with subcommands. Given none, it prints its help.
#[derive(Args)]
#[command(arg_required_else_help = true)]
struct Group<C: Subcommand> {
    #[command(subcommand)]
    command: C,
}

pub fn main() -> ExitCode {
    if let Some(code) = agents::keep_if_asked() {
        return code.into();
    }
    completion::answer_shell();
    let mut output = Output::new();
    let outcome = match Cli::from_words(&Vec::from_iter(std::env::args_os())) {
        Ok(cli) => cli.run(&mut output),
        Err(error) => failure::from_parser(&error, &mut output),
    };
    failure::exit(outcome, &output)
}

/// Adds a family of commands to the parser, if one of the words could be a member.
fn add_if_named<Family: Subcommand>(parser: clap::Command, words: &[OsString]) -> clap::Command {
    let is_named = words.iter().filter_map(|word| word.to_str()).any(Family::has_subcommand);
    if is_named { Family::augment_subcommands(parser) } else { parser }
}

impl Cli {
    /// Building a parser for every command would take a fifth of a short one's time, so it first tries one for the
    /// families that are named. Help, aliases and mistakes go on to the whole parser.
    fn from_words(words: &[OsString]) -> Result<Self, clap::Error> {
        let families = [
            add_if_named::<triage::TriageCommand>,
            add_if_named::<delivery::DeliveryCommand>,
            add_if_named::<notes::NotesCommand>,
            add_if_named::<work::WorkCommand>,
            add_if_named::<skills::SkillsCommand>,
            add_if_named::<setup::SetupCommand>,
            add_if_named::<transfer::TransferCommand>,
            add_if_named::<about::AboutCommand>,
        ];
        let root = Globals::augment_args(clap::Command::new("backlog").args_override_self(true));
        let parser = families.into_iter().fold(root, |parser, add| add(parser, words));
        parser
            .try_get_matches_from(words)
            .and_then(|mut matches| Self::from_arg_matches_mut(&mut matches))
            .or_else(|_| Self::try_parse_from(words))
    }

    fn run(self, output: &mut Output) -> Result<()> {
        let Globals { project, actor, json, quiet, db, profile } = self.globals;
        (output.json, output.json_flag, output.quiet) = (json, json, quiet);
        // Scripts pass '' for a variable that is not set.
        let choices = Choices {
            db: db.filter(|path| !path.is_empty()).map(PathBuf::from),
            kind_is_named: actor.as_ref().is_some_and(|actor| actor.contains(':')),
            actor: input::filter(actor)?,
            profile,
            project,
        };
        let call = Call { choices, output };
        match self
            .command
            .unwrap_or_else(|| Command::Triage(triage::TriageCommand::Board(Default::default())))
        {
            Command::Triage(command) => command.run(call),
            Command::Delivery(command) => command.run(call),
            Command::Notes(command) => command.run(call),
            Command::Work(command) => command.run(call),
            Command::Skills(command) => command.run(call),
            Command::Setup(command) => command.run(call),
            Command::Transfer(command) => command.run(call),
            Command::About(command) => command.run(call),
        }
    }
}
