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
mod mcp;
mod memory;
mod output;
mod plan;
mod profile;
mod project;
mod report;
mod search;
mod session;
mod skills;
mod table;
mod task;
mod team;
mod work;

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{Args, Parser, Subcommand};

use self::{output::Output, session::Session};
use crate::{
    agents::{self, Place},
    model::Result,
    ops::undo::{Redo, Undo},
    workspace::Choices,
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
    /// The database: a file, or ssh://[user@]host[:port]/path [env: BACKLOG_DB]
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
    /// List the open tasks with their worktrees, and recommend the next
    Status(work::status::StatusArgs),
    /// Print a task with its progress and its review
    Read(work::status::ReadArgs),
    /// Claim a task, give it a branch, a worktree and a prompt, and say how to start the agent
    Launch(work::worktree::LaunchArgs),
    /// Like launch, but in the present checkout
    Work(work::worktree::LaunchArgs),
    /// Move a task to To test, and turn its prompt into a reviewer's
    Review(work::worktree::ReviewArgs),
    /// Close a task, and if asked merge its branch
    Complete(work::worktree::CompleteArgs),
    /// Remove the worktrees of finished tasks, unless work would be lost
    Prune(work::worktree::PruneArgs),
    /// Save and show the checkpoint from which an agent resumes
    Progress(Group<work::progress::ProgressCommand>),
    /// Have an agent work on each ready task that is assigned to it
    Runner(work::runner::RunnerArgs),
    /// List, read and stop the runner's runs
    Run(Group<work::run::RunCommand>),
    /// Answer Claude Code's hooks
    Hook(Group<work::hook::HookCommand>),
    /// List, read, start and check skills
    Skill(Group<skills::skill::SkillCommand>),
    /// Write the skills where your coding agents look for them
    #[command(visible_alias = "install-skill")]
    InstallSkills(skills::skill::InstallArgs),
    /// Record how a skill did, and see how skills fare
    Assessment(Group<skills::assessment::AssessmentCommand>),
    /// Seed and follow a goal of several checkpoints
    Goal(Group<skills::goal::GoalCommand>),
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
    /// Share a board over SSH: others use it with --db ssh://USER@HOST/PATH
    Team(Group<team::TeamCommand>),
    /// Serve one client; ssh runs this. With --as, the client can be no one else
    Serve(team::ServeArgs),
    /// Bring in a backlog from Backlog.md, beads, GitHub, Jira, Linear, a spreadsheet or another workspace
    Import(import::ImportArgs),
    /// Add the tasks of a findings file
    ImportFindings(import::Input),
    /// Write the tasks as JSON, CSV or Markdown, or everything as JSONL
    Export(export::ExportArgs),
    /// Add the projects that the workspace's backlog.json lists
    Sync,
    /// Check, back up and tidy a board
    Doctor(Group<doctor::DoctorCommand>),
    /// Serve the board to agents as MCP tools
    Mcp(Group<mcp::McpCommand>),
    /// Print the JSON Schemas of requests and replies
    Schema(about::SchemaArgs),
    /// Print a shell's completion script
    Completion(completion::CompletionArgs),
    /// Print the man page, or write all of them
    Man(about::ManArgs),
    /// Print the version
    Version,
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
            Command::Mcp(group) => group.command.run(choices, output),
            Command::Serve(args) => team::serve(&args, choices),
            Command::Team(group) => group.command.run(choices, output),
            Command::Skill(group) => group.command.run(output),
            Command::InstallSkills(args) => skills::skill::install(&args, output),
            Command::Init(args) => init::run(args, choices, output),
            Command::Profile(group) => group.command.run(output),
            Command::Demo(args) => board::demo(&args, choices, output),
            Command::Hook(group) => group.command.run(output),
            command => {
                let mut session = Session::start(choices, output)?;
                let outcome = command.run(&mut session);
                session.push_branches();
                outcome
            }
        }
    }
}

impl Command {
    /// Runs a command that works on a board.
    fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Board(args) => board::run(&args, session),
            Self::Task(group) => group.command.run(session),
            Self::Inbox(args) => delivery::inbox::run(args, session),
            Self::Walk => board::walk(session),
            Self::Report(args) => delivery::report::run(args, session),
            Self::Criteria(group) => group.command.run(session),
            Self::Receipt(group) => group.command.run(session),
            Self::Question(group) => group.command.run(session),
            Self::Time(group) => group.command.run(session),
            Self::Context(args) => context::run(&args, session),
            Self::Status(args) => work::status::status(&args, session),
            Self::Read(args) => work::status::read(&args, session),
            Self::Launch(args) => work::worktree::launch(&args, Place::OwnWorktree, session),
            Self::Work(args) => work::worktree::launch(&args, Place::PresentCheckout, session),
            Self::Review(args) => work::worktree::review(args, session),
            Self::Complete(args) => work::worktree::complete(args, session),
            Self::Prune(args) => work::worktree::prune(&args, session),
            Self::Progress(group) => group.command.run(session),
            Self::Runner(args) => work::runner::run(args, session),
            Self::Run(group) => group.command.run(session),
            Self::Assessment(group) => group.command.run(session),
            Self::Goal(group) => group.command.run(session),
            Self::Search(args) => search::run(&args, session),
            Self::Dep(group) => group.command.run(session),
            Self::Plan(group) => group.command.run(session),
            Self::Comment(group) => group.command.run(session),
            Self::Label(group) => group.command.run(session),
            Self::Attachment(group) => group.command.run(session),
            Self::Memory(group) => group.command.run(session),
            Self::Doc(group) => group.command.run(session),
            Self::Activity(args) => activity::run(args, session),
            Self::Undo => session.change(Undo {}, |reply| reply.message.clone()),
            Self::Redo => session.change(Redo {}, |reply| reply.message.clone()),
            Self::Project(group) => group.command.run(session),
            Self::Import(args) => import::run(args, session),
            Self::ImportFindings(args) => import::run_findings(&args, session),
            Self::Export(args) => export::run(args, session),
            Self::Sync => project::sync(session),
            Self::Doctor(group) => group.command.run(session),
            // These need no board, and have been seen to.
            Self::Version
            | Self::Schema(_)
            | Self::Man(_)
            | Self::Completion(_)
            | Self::Mcp(_)
            | Self::Serve(_)
            | Self::Team(_)
            | Self::Init(_)
            | Self::Profile(_)
            | Self::Demo(_)
            | Self::Skill(_)
            | Self::InstallSkills(_)
            | Self::Hook(_) => Ok(()),
        }
    }
}
