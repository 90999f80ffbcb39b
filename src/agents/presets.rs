//! How each coding agent is started: with a way to the board, and with none of its own guards turned off.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{repo::Worktree, shell_words};
use crate::{
    model::{AGENT, Actor, ActorKind, Error, ErrorCode, Result, SkillName, Task},
    workspace::{AgentSettings, Existing, Preset, Workspace, write_json},
};

/// What an agent may run without asking, besides what the user allows.
const ALLOWED: [&str; 10] = [
    "backlog",
    "git status",
    "git diff",
    "git log",
    "git show",
    "git add",
    "git commit",
    "git merge",
    "git mv",
    "git rm",
];

#[derive(Debug, Clone)]
pub enum Agent {
    Preset(Preset),
    /// Arguments in which `{task}`, `{prompt}` and `{prompt_file}` are filled in.
    Command(Vec<String>),
}

/// What one start of an agent is about.
pub(super) struct Errand<'a> {
    pub workspace: &'a Workspace,
    pub task: &'a Task,
    pub actor: &'a Actor,
    pub claim: &'a str,
    /// The one that it starts in comes first.
    pub worktrees: &'a [Worktree],
    pub prompt_file: &'a str,
    pub cost_limit: Option<f64>,
    pub skill: Option<&'a SkillName>,
}

/// The variables that tie a process to its board, its task and its claim.
pub(super) const TIES: [&str; 5] =
    ["BACKLOG_DB", "BACKLOG_PROJECT", "BACKLOG_ACTOR", "BACKLOG_TASK", "BACKLOG_RUN"];

pub(super) fn environment(
    workspace: &Workspace,
    task: &Task,
    actor: &Actor,
    claim: &str,
) -> [(&'static str, String); 5] {
    let [database, project, by, number, run] = TIES;
    [
        (database, workspace.database.to_string()),
        (project, task.project.alias.to_string()),
        (by, actor.to_string()),
        (number, task.number.to_string()),
        (run, claim.to_owned()),
    ]
}

fn words<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    words.into_iter().map(str::to_owned).collect()
}

impl Errand<'_> {
    fn settings(&self) -> &AgentSettings {
        &self.workspace.home.config.agent
    }

    fn opening(&self) -> String {
        super::prompt::opening(self.task.number, self.prompt_file, self.skill)
    }

    fn allowed(&self) -> impl Iterator<Item = &str> {
        ALLOWED.into_iter().chain(self.settings().allow.0.iter().map(String::as_str))
    }

    fn other_worktrees(&self) -> Vec<String> {
        let others = self.worktrees.iter().skip(1);
        others.flat_map(|other| words(["--add-dir", &other.path.to_string_lossy()])).collect()
    }

    /// SQLite cannot even read a board whose folder is outside the sandbox.
    fn codex_sandbox(&self) -> Vec<String> {
        let board = self
            .workspace
            .database
            .file()
            .map(|_| words(["--add-dir", &self.workspace.folder().to_string_lossy()]));
        [words(["-s", "workspace-write"]), board.unwrap_or_default(), self.other_worktrees()].concat()
    }
}

impl Agent {
    /// The command line's choice, or else that of the user's own config.
    pub fn choose(command: Vec<String>, preset: Option<Preset>, workspace: &Workspace) -> Result<Self> {
        let settings = &workspace.home.config.agent;
        let configured = settings.command.clone().filter(|command| !command.is_empty() && preset.is_none());
        let agent = match Some(command).filter(|command| !command.is_empty()).or(configured) {
            Some(command) => Self::Command(command),
            None => Self::Preset(preset.or(settings.preset).unwrap_or_default()),
        };
        let is_codex = matches!(agent, Self::Preset(Preset::Codex));
        if is_codex
            && workspace.database.file().is_none()
            && !settings.args.iter().any(|argument| argument.contains("network_access"))
        {
            return Err(Error::refused(
                "Codex's sandbox has no network, so it could not reach a board on another machine",
                r#"allow it under [agent] in your config: args = ["-c", "sandbox_workspace_write.network_access=true"]"#,
            ));
        }
        if is_codex && workspace.home.config_file()?.starts_with(workspace.folder()) {
            return Err(Error::refused(
                format!(
                    "Codex must be able to write in {}, and your own config is in there",
                    workspace.folder().display()
                ),
                "move the database into a folder of its own",
            ));
        }
        Ok(agent)
    }

    fn program_name(&self) -> &str {
        match self {
            Self::Preset(Preset::Cursor) => "agent",
            Self::Preset(preset) => preset.as_str(),
            Self::Command(command) => command.first().map_or("", String::as_str),
        }
    }

    /// The preset, or the program without its folder.
    pub fn name(&self) -> String {
        match self {
            Self::Preset(preset) => preset.to_string(),
            Self::Command(_) => {
                self.program_name().rsplit('/').find(|part| !part.is_empty()).unwrap_or("agent").to_owned()
            }
        }
    }

    /// Who it writes as: the agent that the user named, or else one named after the preset.
    pub fn actor(&self, caller: &Actor) -> Actor {
        match self {
            _ if caller.kind == ActorKind::Ai => caller.clone(),
            Self::Preset(preset) => Actor::ai(preset.as_str()),
            Self::Command(_) => Actor::ai(AGENT),
        }
    }

    /// Looked up from here, so that a file of the same name in a worktree is never run in its place.
    pub(super) fn program(&self) -> Result<PathBuf> {
        let name = self.program_name();
        which::which(name).ok().and_then(|found| std::path::absolute(found).ok()).ok_or_else(|| {
            let hint = "install it, choose another with --agent, or give a command after --";
            Error::new(
                ErrorCode::Failed,
                format!("the program {name} was not found, or may not be run"),
                hint,
            )
        })
    }

    fn filled_in(command: &[String], errand: &Errand) -> Vec<String> {
        let fill = |argument: &String| {
            (argument.replace("{task}", &errand.task.number.to_string()))
                .replace("{prompt_file}", errand.prompt_file)
                .replace("{prompt}", &errand.opening())
        };
        command.iter().skip(1).map(fill).collect()
    }

    /// The arguments for a run that no one watches.
    pub(super) fn headless(&self, errand: &Errand) -> Result<Vec<String>> {
        let preset = match self {
            Self::Command(command) => return Ok(Self::filled_in(command, errand)),
            Self::Preset(preset) => preset,
        };
        let (prompt, extra) = (vec![errand.opening()], errand.settings().args.clone());
        let parts = match preset {
            Preset::Claude => {
                let rules = errand.allowed().map(|start| format!("Bash({start} *)"));
                let budget = errand
                    .cost_limit
                    .map(|cost| words(["--max-budget-usd", &format!("{:.2}", cost.max(0.01))]));
                vec![
                    words(["-p"]),
                    // First, since each of the lists would swallow it.
                    prompt,
                    words([
                        "--output-format",
                        "stream-json",
                        "--verbose",
                        "--permission-mode",
                        "acceptEdits",
                    ]),
                    budget.unwrap_or_default(),
                    errand.other_worktrees(),
                    words(["--allowedTools", "mcp__backlog", "mcp__plugin_backlog_backlog"]),
                    rules.collect(),
                    extra,
                ]
            }
            Preset::Codex => vec![words(["exec", "--json"]), errand.codex_sandbox(), extra, prompt],
            Preset::Opencode => vec![words(["run", "--format", "json"]), extra, prompt],
            Preset::Cursor => {
                errand.worktrees.iter().take(1).try_for_each(|own| permit_cursor(own, errand))?;
                vec![words(["-p", "--trust", "--output-format", "stream-json"]), extra, prompt]
            }
        };
        Ok(parts.concat())
    }

    /// A line for the user's shell, which starts the agent in their terminal.
    pub(super) fn start_line(&self, errand: &Errand) -> String {
        let (prompt, extra) = (vec![errand.opening()], errand.settings().args.clone());
        let arguments = match self {
            Self::Command(command) => Self::filled_in(command, errand),
            Self::Preset(Preset::Claude) => [prompt, errand.other_worktrees(), extra].concat(),
            Self::Preset(Preset::Codex) => [errand.codex_sandbox(), extra, prompt].concat(),
            Self::Preset(Preset::Opencode) => [extra, words(["--prompt"]), prompt].concat(),
            Self::Preset(Preset::Cursor) => [extra, prompt].concat(),
        };
        let folder = errand.worktrees.first().map_or(Path::new("."), |own| &own.path);
        let variables = environment(errand.workspace, errand.task, errand.actor, errand.claim)
            .map(|(name, value)| format!("{name}={}", shell_words([value.as_str()])));
        let command =
            shell_words([self.program_name()].into_iter().chain(arguments.iter().map(String::as_str)));
        format!("cd {} && {} {command}", shell_words([&*folder.to_string_lossy()]), variables.join(" "))
    }
}

/// Cursor takes permissions only from a file; its flag, `--force`, would allow everything.
fn permit_cursor(worktree: &Worktree, errand: &Errand) -> Result<()> {
    #[derive(Serialize)]
    struct Settings {
        permissions: Permissions,
    }
    #[derive(Serialize)]
    struct Permissions {
        allow: Vec<String>,
        deny: [&'static str; 1],
    }
    const FILE: &str = ".cursor/cli.json";
    let path = worktree.path.join(FILE);
    if path.exists() {
        return Ok(());
    }
    let commands = errand.allowed().map(|start| match start.split_once(' ') {
        Some((program, rest)) => format!("Shell({program}:{rest}*)"),
        None => format!("Shell({start})"),
    });
    let allow = words(["Read(**)", "Write(**)"]).into_iter().chain(commands).collect();
    let settings = Settings { permissions: Permissions { allow, deny: ["Write(.cursor/**)"] } };
    worktree.ignore(FILE)?;
    write_json(&path, Existing::Keep, &settings)
}
