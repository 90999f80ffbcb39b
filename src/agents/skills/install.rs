//! Writing the skills where the user's coding agents look for them, as few times as will reach them all.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{MAIN_FILE, Skill};
use crate::{
    model::{Error, Result, keywords},
    workspace::{Existing, Home, Preset, checkout_holding, variable, write_text},
};

keywords! {
    FileState, "state" {
        Written = "written",
        Replaced = "replaced",
        Current = "current",
        /// It differs from ours, and was left as it is.
        OutOfDate = "out_of_date",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    User,
    /// Only the present repository.
    Local,
}

pub struct Installation {
    pub skills: Vec<Skill>,
    pub reach: Reach,
    /// Also for tools that are not found.
    pub all: bool,
    pub force: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Installed {
    pub targets: Vec<Target>,
    /// Copies elsewhere, which a tool would list as well, or instead.
    pub strays: Vec<PathBuf>,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Target {
    pub folder: PathBuf,
    pub tools: Vec<Preset>,
    pub files: Vec<File>,
}

#[derive(Serialize)]
pub struct File {
    pub skill: &'static str,
    pub path: PathBuf,
    pub state: FileState,
}

/// Where a tool keeps its own settings.
fn own_folder(tool: Preset, home: &Path) -> PathBuf {
    let chosen = |name, usual: &str| variable(name).map_or_else(|| home.join(usual), PathBuf::from);
    match tool {
        Preset::Claude => chosen("CLAUDE_CONFIG_DIR", ".claude"),
        Preset::Codex => chosen("CODEX_HOME", ".codex"),
        Preset::Opencode => chosen("XDG_CONFIG_HOME", ".config").join("opencode"),
        Preset::Cursor => home.join(".cursor"),
    }
}

/// Claude Code reads only its own folder, and Codex `.agents`. Cursor and OpenCode read both, so they need no copy of their own.
fn folders(tools: &[Preset], root: &Path, claudes: &Path) -> Vec<(PathBuf, Vec<Preset>)> {
    let shares_claudes = tools.contains(&Preset::Claude) && claudes == root.join(".claude");
    let (with_claude, others) = tools
        .iter()
        .partition(|tool| **tool == Preset::Claude || (shares_claudes && **tool != Preset::Codex));
    let both: [(PathBuf, Vec<Preset>); 2] =
        [(claudes.join("skills"), with_claude), (root.join(".agents/skills"), others)];
    both.into_iter().filter(|(_, tools)| !tools.is_empty()).collect()
}

pub fn install(home: &Home, order: &Installation) -> Result<Installed> {
    let home = home.resolve("~".as_ref())?;
    let is_found = |tool: &Preset| {
        order.all
            || own_folder(*tool, &home).is_dir()
            || which::which(if *tool == Preset::Cursor { "cursor-agent" } else { tool.as_str() }).is_ok()
    };
    let tools: Vec<_> = Preset::ALL.into_iter().filter(is_found).collect();
    if tools.is_empty() {
        return Err(Error::not_found(
            "none of Claude Code, Codex, OpenCode and Cursor was found",
            "pass --all to install for them anyway",
        ));
    }
    let here = std::env::current_dir().map_err(|cause| Error::io("find the present folder", &cause))?;
    let (root, claudes) = match order.reach {
        Reach::User => (home.clone(), own_folder(Preset::Claude, &home)),
        Reach::Local => {
            let root = checkout_holding(&here).map_or(here, |(root, _)| root);
            (root.clone(), root.join(".claude"))
        }
    };
    let mut targets = Vec::new();
    for (folder, tools) in folders(&tools, &root, &claudes) {
        let mut files = Vec::new();
        for (skill, (path, text)) in
            order.skills.iter().flat_map(|skill| skill.files().into_iter().map(|file| (skill.name(), file)))
        {
            let path = folder.join(skill).join(path);
            files.push(File { skill, state: order.put(&path, text)?, path });
        }
        targets.push(Target { folder, tools, files });
    }
    // Where the Go tool put its skills.
    let old_places = order.skills.iter().flat_map(|skill| {
        let in_own = [Preset::Codex, Preset::Opencode, Preset::Cursor]
            .map(|tool| own_folder(tool, &home).join("skills").join(skill.name()).join(MAIN_FILE));
        in_own.into_iter().chain([home.join(format!(".cursor/rules/{}.mdc", skill.name()))])
    });
    Ok(Installed {
        targets,
        strays: old_places.filter(|path| path.exists()).collect(),
        dry_run: order.dry_run,
    })
}

impl Installation {
    fn put(&self, path: &Path, text: &str) -> Result<FileState> {
        let state = match std::fs::read(path) {
            // Git on another system may have changed the line ends of a committed copy.
            Ok(present) if String::from_utf8_lossy(&present).lines().eq(text.lines()) => {
                return Ok(FileState::Current);
            }
            _ if !path.exists() => FileState::Written,
            _ if self.force => FileState::Replaced,
            _ => return Ok(FileState::OutOfDate),
        };
        if !self.dry_run {
            write_text(path, Existing::Replace, text)?;
        }
        Ok(state)
    }
}
