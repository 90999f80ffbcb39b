//! Shell completion. The script asks the program, so it completes the board's own refs, projects and labels.

use std::ffi::OsStr;

use clap::{Arg, Args, Command, CommandFactory};
use clap_complete::{ArgValueCompleter, CompleteEnv, CompletionCandidate, env::Shells};

use super::{Cli, Output};
use crate::{
    model::{CloseBy, Error, Result, Role, Status, TaskType, text},
    ops::{
        Query,
        label::ListLabels,
        project::ListProjects,
        task::{ListTasks, Selection},
    },
    workspace::{Choices, Home, Setup, Workspace},
};

/// The script sets this when it calls back.
const VARIABLE: &str = "BACKLOG_COMPLETE";

#[derive(Args)]
#[command(after_help = "Examples:
  echo 'source <(backlog completion bash)' >> ~/.bashrc
  backlog completion fish > ~/.config/fish/completions/backlog.fish")]
pub(super) struct CompletionArgs {
    /// The shell
    #[arg(value_parser = ["bash", "zsh", "fish", "powershell", "elvish"])]
    shell: String,
}

pub(super) fn script(args: &CompletionArgs, output: &mut Output) -> Result<()> {
    let shells = Shells::builtins();
    let shell = shells
        .completer(&args.shell)
        .ok_or_else(|| Error::usage(format!("there is no completion for {}", args.shell), "see --help"))?;
    output.stream(|out| shell.write_registration(VARIABLE, "backlog", "backlog", "backlog", out))
}

/// If a shell is asking for completions, answers it and exits.
pub(super) fn answer_shell() {
    let command = || {
        let mut command = Cli::command();
        command.build();
        with_completers(command)
    };
    CompleteEnv::with_factory(command).var(VARIABLE).complete();
}

fn with_completers(command: Command) -> Command {
    let group = command.get_name().to_owned();
    command.mut_args(|arg| with_completer(arg, &group)).mut_subcommands(|subcommand| {
        let is_profile = subcommand.get_name() == "profile";
        let subcommand = with_completers(subcommand);
        if is_profile {
            subcommand.mut_subcommands(|leaf| {
                leaf.mut_args(|arg| if arg.get_id() == "name" { arg.add(completer(profiles)) } else { arg })
            })
        } else {
            subcommand
        }
    })
}

/// A value and what it stands for.
type Offers = Vec<(String, String)>;

fn with_completer(arg: Arg, command: &str) -> Arg {
    let value_name =
        arg.get_value_names().and_then(<[_]>::first).map(ToString::to_string).unwrap_or_default();
    let offers: fn(&str) -> Offers = match (arg.get_id().as_str(), value_name.as_str()) {
        (_, "REF") => tasks,
        (_, "ALIAS") if command != "add" || arg.get_id() == "project" => projects,
        ("label", _) | (_, "LABEL") => labels,
        ("name", _) if matches!(command, "attach" | "detach") => labels,
        ("profile", _) => profiles,
        ("status", _) => |_| words(Status::WORDS),
        (_, "TYPE") => |_| words(TaskType::WORDS),
        ("role", _) => |_| words(Role::WORDS),
        ("close_by", _) => |_| words(CloseBy::WORDS),
        ("priority", _) => |_| words(&["1", "2", "3", "4", "5"]),
        _ => return arg,
    };
    arg.add(completer(offers))
}

fn completer(offers: fn(&str) -> Offers) -> ArgValueCompleter {
    ArgValueCompleter::new(move |typed: &OsStr| {
        let typed = typed.to_string_lossy().to_lowercase();
        // A shell pastes the value into the command line as it is, so one that it would interpret is not offered.
        let is_plain = |value: &str| value.chars().all(|c| c.is_alphanumeric() || "-_.:/@+".contains(c));
        let fitting = offers(&typed)
            .into_iter()
            .filter(|(value, _)| is_plain(value) && value.to_lowercase().starts_with(&typed));
        fitting
            .map(|(value, help)| {
                CompletionCandidate::new(value)
                    .help((!help.is_empty()).then(|| text::line(&help).into_owned().into()))
            })
            .collect()
    })
}

fn words(words: &[&str]) -> Offers {
    words.iter().map(|word| ((*word).to_owned(), String::new())).collect()
}

/// Asks the board that the command line so far would use. Any failure just means no offers.
fn ask<Q: Query>(query: Q) -> Option<Q::Reply> {
    let line: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let flag = |name: &str| {
        let joined = line.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        joined
            .or_else(|| line.iter().skip_while(|word| *word != name).nth(1).map(String::as_str))
            .filter(|value| !value.is_empty())
            .map(str::to_owned)
    };
    let choices = Choices {
        kind_is_named: false,
        db: flag("--db").map(Into::into),
        profile: flag("--profile"),
        actor: None,
        project: flag("-p").or_else(|| flag("--project")),
    };
    let workspace = Workspace::find(choices).ok()?;
    workspace.open(Setup::Never).ok()?.read(&workspace.caller().ok()?, query).ok()
}

fn tasks(typed: &str) -> Offers {
    let selection = Selection {
        statuses: Status::ALL.into_iter().filter(|status| *status != Status::Done).collect(),
        ..Selection::default()
    };
    let tasks = ask(ListTasks { selection, limit: Some(500), ..ListTasks::default() })
        .into_iter()
        .flat_map(|list| list.tasks);
    let bare = typed.starts_with(|c: char| c.is_ascii_digit());
    tasks
        .map(|task| (if bare { task.seq.to_string() } else { task.number.to_string() }, task.title))
        .collect()
}

fn projects(_: &str) -> Offers {
    let projects = ask(ListProjects { include_archived: true }).into_iter().flat_map(|list| list.projects);
    projects.map(|project| (project.alias.to_string(), project.name)).collect()
}

fn labels(_: &str) -> Offers {
    ask(ListLabels {})
        .into_iter()
        .flat_map(|list| list.labels)
        .map(|label| (label.name, String::new()))
        .collect()
}

fn profiles(_: &str) -> Offers {
    Home::load()
        .into_iter()
        .flat_map(|home| home.config.profiles)
        .map(|(name, profile)| (name, profile.path.display().to_string()))
        .collect()
}
