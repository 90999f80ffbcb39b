//! The command line: it turns arguments into requests, and replies into JSON or text.

mod about;
mod activity;
mod attachment;
mod board;
mod comment;
mod completion;
mod context;
mod delivery;
mod dependency;
mod doc;
mod doctor;
mod export;
mod failure;
mod import;
mod init;
mod input;
mod label;
mod memory;
mod output;
mod plan;
mod profile;
mod project;
mod report;
mod search;
mod session;
mod table;
mod task;

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{Args, Parser, Subcommand};

use self::{output::Output, session::Session};
use crate::{
    model::Result,
    ops::undo::{Redo, Undo},
    workspace::{Choices, Workspace},
};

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
    /// The database file [env: BACKLOG_DB]
    #[arg(long, global = true, value_name = "PATH")]
    db: Option<OsString>,
    /// A named workspace
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
}

// Deferred, so that only the chosen command's arguments are built at start-up.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Open the board; without a terminal, print it
    Board(board::BoardArgs),
    /// Open a throw-away board with sample work
    Demo(board::BoardArgs),
    /// Add, list, show, change and claim tasks
    #[command(visible_alias = "t")]
    Task(Group<task::TaskCommand>),
    /// List all that waits for a person, longest wait first
    Inbox(delivery::inbox::InboxArgs),
    /// Test the tasks in To test, one at a time
    Walk,
    /// Write a report that is fit for a client, as Markdown or HTML
    Report(delivery::report::ReportArgs),
    /// List, add and tick a task's acceptance criteria
    Criteria(Group<delivery::criteria::CriteriaCommand>),
    /// Record and read verdicts on a task
    Receipt(Group<delivery::receipt::ReceiptCommand>),
    /// Ask a person, and answer an agent
    Question(Group<delivery::question::QuestionCommand>),
    /// Log time, and sum it up
    Time(Group<delivery::time::TimeCommand>),
    /// Print what an agent needs to start on a task or a project, within a budget
    Context(context::ContextArgs),
    /// Search tasks, comments, plans, docs and memory
    Search(search::SearchArgs),
    /// Make a task wait for others
    Dep(Group<dependency::DepCommand>),
    /// Write and read a task's versioned plans
    Plan(Group<plan::PlanCommand>),
    /// Write and read a task's comments
    Comment(Group<comment::CommentCommand>),
    /// Make labels, and put them on tasks
    Label(Group<label::LabelCommand>),
    /// Keep files with a task or a doc
    #[command(visible_alias = "attach")]
    Attachment(Group<attachment::AttachmentCommand>),
    /// Write and read what a project remembers
    Memory(Group<memory::MemoryCommand>),
    /// Write and read a project's versioned docs
    Doc(Group<doc::DocCommand>),
    /// Show, follow or analyze what has happened
    Activity(activity::ActivityArgs),
    /// Take back your last change; repeat to go further back
    Undo,
    /// Make again the change that you last undid
    Redo,
    /// Add, list and change projects
    #[command(visible_aliases = ["p", "proj"])]
    Project(Group<project::ProjectCommand>),
    /// Create a workspace
    Init(init::InitArgs),
    /// Name workspaces, and choose the default one
    Profile(Group<profile::ProfileCommand>),
    /// Bring in a beads issues.jsonl, another workspace, or an export
    Import(import::ImportArgs),
    /// Add the tasks of a findings file
    ImportFindings(import::ImportArgs),
    /// Write the tasks as JSON, CSV or Markdown, or everything as JSONL
    Export(export::ExportArgs),
    /// Add the projects that the workspace's backlog.json lists
    Sync,
    /// Check, back up and tidy a board
    Doctor(Group<doctor::DoctorCommand>),
    /// Serve the board to agents as MCP tools
    Mcp(Group<McpCommand>),
    /// Print the JSON Schemas of requests and replies
    Schema(about::SchemaArgs),
    /// Print a shell's completion script
    Completion(completion::CompletionArgs),
    /// Print the man page, or write all of them
    Man(about::ManArgs),
    /// Print the version
    Version,
}

#[derive(Subcommand)]
enum McpCommand {
    /// Serve over standard input and output; without --as, the actor is ai: and the client's name
    #[command(after_help = "Example:\n  claude mcp add backlog -- backlog mcp serve")]
    Serve,
}

// A command with subcommands. Given none, it prints its help.
#[derive(Args)]
#[command(arg_required_else_help = true)]
struct Group<C: Subcommand> {
    #[command(subcommand)]
    command: C,
}

pub fn main() -> ExitCode {
    completion::answer_shell();
    let mut output = Output::new();
    let outcome = match Cli::try_parse() {
        Ok(cli) => cli.run(&mut output),
        Err(error) => failure::from_parser(&error, &mut output),
    };
    failure::exit(outcome, &output)
}

impl Cli {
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
        match self.command.unwrap_or_else(|| Command::Board(board::BoardArgs::default())) {
            Command::Version => about::version(output),
            Command::Schema(args) => about::schema(&args, output),
            Command::Man(args) => about::man(&args, output),
            Command::Completion(args) => completion::script(&args, output),
            Command::Mcp(Group { command: McpCommand::Serve }) => {
                crate::mcp::serve(Workspace::find(choices)?)
            }
            Command::Context(args) => context::run(&args, &mut Session::start(choices, output)?),
            Command::Search(args) => search::run(&args, &mut Session::start(choices, output)?),
            Command::Activity(args) => activity::run(args, &mut Session::start(choices, output)?),
            Command::Export(args) => export::run(args, &mut Session::start(choices, output)?),
            Command::Doctor(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Sync => project::sync(&mut Session::start(choices, output)?),
            Command::Init(args) => init::run(args, choices, output),
            Command::Profile(group) => group.command.run(output),
            Command::Demo(args) => board::demo(&args, choices, output),
            Command::Board(args) => board::run(&args, &mut Session::start(choices, output)?),
            Command::Task(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Inbox(args) => delivery::inbox::run(args, &mut Session::start(choices, output)?),
            Command::Walk => board::walk(&mut Session::start(choices, output)?),
            Command::Report(args) => delivery::report::run(args, &mut Session::start(choices, output)?),
            Command::Criteria(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Receipt(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Question(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Time(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Dep(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Plan(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Comment(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Label(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Attachment(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Memory(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Doc(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Project(group) => group.command.run(&mut Session::start(choices, output)?),
            Command::Undo => Session::start(choices, output)?.change(Undo {}, |reply| reply.message.clone()),
            Command::Redo => Session::start(choices, output)?.change(Redo {}, |reply| reply.message.clone()),
            Command::Import(args) => import::run(&args, &mut Session::start(choices, output)?),
            Command::ImportFindings(args) => {
                import::run_findings(&args, &mut Session::start(choices, output)?)
            }
        }
    }
}
