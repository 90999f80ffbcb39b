//! The text of PROMPT.md.

use std::fmt::Write;

use super::{
    repo::{Condition, Worktree},
    shell_words,
    skills::Skill,
};
use crate::{
    model::{SkillName, TaskNumber, text},
    ops::context::Context,
    workspace::Phase,
};

/// A prompt is read once, so it can hold more than a reply to `context` usually does.
pub(super) const BUDGET: usize = 16_000;

/// What an agent is started with. It holds no text from the board, and nothing that a shell would act on.
pub(super) fn opening(task: TaskNumber, file: &str, skill: Option<&SkillName>) -> String {
    let method = skill.map(|skill| format!(", using the {skill} skill")).unwrap_or_default();
    format!("Read {file} and follow it{method}. Your task is {task}.")
}

pub(super) struct Setting<'a> {
    pub task: TaskNumber,
    pub context: &'a Context,
    pub database: &'a crate::workspace::Location,
    /// The one that the prompt goes in comes first.
    pub worktrees: &'a [Worktree],
    pub condition: &'a Condition,
    /// The skill that a runner wants followed. Only then is no one watching.
    pub skill: Option<&'a SkillName>,
}

pub(super) fn write(phase: Phase, setting: &Setting) -> String {
    let template = match phase {
        Phase::Work => include_str!("prompts/work.md"),
        Phase::Review => include_str!("prompts/review.md"),
    };
    let base = setting.worktrees.first().and_then(|own| own.branch.base.as_deref()).unwrap_or("main");
    let instructions = template
        .replace("{task}", &setting.task.to_string())
        .replace("{base}", &shell_words([base]))
        .replace("{database}", &shell_words([setting.database.to_string().as_str()]))
        .replace("{place}", &place(setting, base));
    format!("{}\n{instructions}", text::block(&setting.context.to_string()))
}

fn place(setting: &Setting, base: &str) -> String {
    let mut lines = String::new();
    let mut say = |line: String| writeln!(lines, "- {line}").unwrap_or_default();
    for (index, worktree) in setting.worktrees.iter().enumerate() {
        let (name, path) = (&worktree.branch.name, worktree.path.display());
        say(match index {
            0 => format!(
                "You are on the branch `{name}`. Stay on it, and neither push it nor merge it into `{base}`."
            ),
            _ => format!(
                "The same branch of project {} is checked out in `{path}`.",
                worktree.repository.project
            ),
        });
    }
    let Condition { changes, behind, .. } = *setting.condition;
    if changes > 0 {
        say("There is uncommitted work from before. Look at `git status` and `git diff` before you change anything.".to_owned());
    }
    if behind > 0 {
        say(format!(
            "`{base}` has {} that this branch lacks. Merge it in if you need them.",
            text::count(behind, "commit")
        ));
    }
    if let Some(skill) = setting.skill {
        let way = Skill::named(skill.as_str())
            .map(|_| format!(" Read it now with `backlog skill show {skill}`."))
            .unwrap_or_default();
        say(format!(
            "**Do this task by the `{skill}` skill.**{way} Where it is more exact than this file, it decides."
        ));
        say("No one is watching, so only what you write on the board will be seen.".to_owned());
        say("If you are not allowed to commit, leave your changes as they are. They are committed when you exit.".to_owned());
    }
    lines.trim_end().to_owned()
}
