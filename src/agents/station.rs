//! Readying a checkout for an agent: its prompt, its hooks, and the briefing that the hooks go by.

use std::{fs, path::Path};

use super::{hooks, repo::Worktree};
use crate::{
    model::{Error, Id, Result, Task},
    workspace::{Briefing, Existing, Phase, Workspace, write_text},
};

const PROMPT: &str = "PROMPT.md";
/// For a repository that has a `PROMPT.md` of its own.
const OTHER_PROMPT: &str = "PROMPT.backlog.md";
const USUAL_ITERATIONS: u32 = 15;

/// What to do with a prompt that someone has edited.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditedPrompt {
    Keep,
    /// The edited one is kept beside it.
    Replace,
}

fn prompt_file(worktree: &Worktree) -> Result<&'static str> {
    Ok(if worktree.is_tracked(PROMPT)? { OTHER_PROMPT } else { PROMPT })
}

/// The prompt's name, if it is there and is not as we wrote it.
pub(super) fn edited_prompt(worktree: &Worktree) -> Option<String> {
    let file = prompt_file(worktree).ok()?;
    let text = fs::read(worktree.path.join(file)).ok()?;
    Briefing::load(&worktree.git_dir)
        .is_none_or(|briefing| briefing.prompt.as_bytes() != text)
        .then(|| file.to_owned())
}

pub(super) struct Posting<'a> {
    pub workspace: &'a Workspace,
    pub task: &'a Task,
    pub phase: Phase,
    pub claim: String,
    /// The conversation that is to do the work, if it is under way already.
    pub session: Option<String>,
    pub prompt: String,
    pub if_edited: EditedPrompt,
}

fn write(path: &Path, text: &str) -> Result<()> {
    // A link in its place would lead the write out of the worktree.
    if path.is_symlink() {
        fs::remove_file(path)
            .map_err(|cause| Error::io(format_args!("replace {}", path.display()), &cause))?;
    }
    write_text(path, Existing::Replace, text)
}

/// Gives the prompt's name, and remarks for the user.
pub(super) fn brief(worktree: &Worktree, posting: Posting) -> Result<(&'static str, Vec<String>)> {
    let Posting { workspace, task, phase, claim, session, prompt, if_edited } = posting;
    let (file, mut notes) = (prompt_file(worktree)?, Vec::new());
    let path = worktree.path.join(file);
    worktree.ignore(file)?;
    match edited_prompt(worktree).map(|_| if_edited) {
        Some(EditedPrompt::Keep) => notes.push(format!("the edited {file} was kept")),
        Some(EditedPrompt::Replace) => {
            let aside = Workspace::backup_name(&worktree.git_dir.join(file));
            fs::copy(&path, &aside).map_err(|cause| Error::io(format_args!("set {file} aside"), &cause))?;
            notes.push(format!("the edited {file} is now {}", aside.display()));
            write(&path, &prompt)?;
        }
        None => write(&path, &prompt)?,
    }
    let briefing = Briefing {
        database: workspace.database.clone(),
        task: task.number,
        task_id: task.id,
        phase,
        borrowed_on: (!worktree.is_own).then(|| worktree.branch.name.clone()),
        claim,
        prompt_file: file.to_owned(),
        prompt,
        session,
        iterations_left: workspace.home.config.agent.iterations.unwrap_or(USUAL_ITERATIONS),
    };
    briefing.save(&worktree.git_dir)?;
    notes.extend(
        (!worktree.is_on_branch()).then(|| format!("the checkout is not on {}", worktree.branch.name)),
    );
    // An agent works without the hooks too.
    notes.extend(hooks::install(worktree).err().map(|error| format!("the hooks were not set up: {error}")));
    Ok((file, notes))
}

/// Takes away what `brief` put in a person's own checkout for this task, but for a prompt that they have edited.
pub(super) fn dismiss(worktree: &Worktree, task: Id) -> Result<()> {
    let briefing =
        Briefing::load(&worktree.git_dir).filter(|briefing| briefing.task_id == task && !worktree.is_own);
    let Some(briefing) = briefing else { return Ok(()) };
    if edited_prompt(worktree).is_none() {
        fs::remove_file(worktree.path.join(briefing.prompt_file)).ok();
    }
    fs::remove_file(worktree.git_dir.join(Briefing::FILE)).ok();
    hooks::uninstall(worktree)
}
