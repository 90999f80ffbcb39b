//! `backlog launch`, `work`, `review`, `complete` and `prune`

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use clap::Args;

use crate::{
    agents::{
        self, Agent, EditedPrompt, LaunchOrder, Launched, Place,
        repo::{self, Completed, Condition, Pruned, WorktreeState},
    },
    cli::{
        Session, input,
        task::print::{not_merged, standing},
    },
    model::{Caller, Error, Result, TaskRef, text},
    ops::{
        Handle,
        work::{Complete, GetAssignment, ListFinished},
    },
    render::{Line, Tone, plain, task::Canvas},
    workspace::Preset,
};

#[derive(Args)]
pub struct PromptArgs {
    #[arg(value_name = "REF")]
    task: TaskRef,
    /// Whose start command to print: claude, codex, opencode or cursor
    #[arg(long, value_name = "NAME")]
    agent: Option<Preset>,
    /// Write PROMPT.md afresh even if it has been edited; the edited one is set aside
    #[arg(long, visible_alias = "force", conflicts_with = "keep_prompt")]
    replace_prompt: bool,
    /// Leave an edited PROMPT.md as it is
    #[arg(long)]
    keep_prompt: bool,
}

#[derive(Args)]
pub struct LaunchArgs {
    #[command(flatten)]
    prompt: PromptArgs,
    /// Make the same branch in this project's repository too
    #[arg(long, value_name = "ALIAS")]
    also: Vec<String>,
}

#[derive(Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    prompt: PromptArgs,
    /// A few plain sentences for the tester: what was wrong, and what is better now
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    summary: Option<String>,
    #[command(flatten)]
    file: input::FromFile,
}

#[derive(Args)]
pub struct CompleteArgs {
    #[arg(value_name = "REF")]
    task: TaskRef,
    /// First rebase its branch, and fast-forward the base to it; a conflict changes nothing
    #[arg(long)]
    merge: bool,
    /// What whoever reads the task next should know
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    file: input::FromFile,
}

#[derive(Args)]
pub struct PruneArgs {
    /// Only this task's; it is then an error if the worktree has to stay
    #[arg(value_name = "REF")]
    task: Option<TaskRef>,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
}

impl PromptArgs {
    fn about_edited(&self, path: &Path, may_ask: bool) -> Result<EditedPrompt> {
        match (self.replace_prompt, self.keep_prompt) {
            (true, _) => return Ok(EditedPrompt::Replace),
            (_, true) => return Ok(EditedPrompt::Keep),
            _ if may_ask => {}
            _ => {
                return Err(Error::conflict(
                    format!("{} has been edited", path.display()),
                    "pass --keep-prompt or --replace-prompt",
                ));
            }
        }
        eprint!("{} has been edited. Replace it? [y/N] ", text::line(&path.to_string_lossy()));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).map_err(|cause| Error::io("read the answer", &cause))?;
        Ok(if answer.trim().to_lowercase().starts_with('y') {
            EditedPrompt::Replace
        } else {
            EditedPrompt::Keep
        })
    }

    fn carry_out(
        &self,
        session: &mut Session,
        in_this_checkout: bool,
        work: impl FnOnce(&mut Handle, &Caller, LaunchOrder) -> Result<Launched>,
    ) -> Result<()> {
        let may_ask = !session.output.json && io::stdin().is_terminal() && io::stderr().is_terminal();
        let workspace = session.workspace.clone();
        let order = LaunchOrder {
            workspace: &workspace,
            task: self.task,
            agent: Agent::choose(Vec::new(), self.agent, &workspace)?,
            ask: &|path| self.about_edited(path, may_ask),
        };
        let (handle, caller) = session.handle()?;
        let launched = work(handle, caller, order)?;
        // An agent that takes a task where it stands is the one to do it.
        let starts_another = caller.is_person() || !in_this_checkout;
        session.output.show(&launched, |launched, canvas| launched_text(launched, starts_another, canvas))
    }
}

pub(super) fn launch(args: &LaunchArgs, place: Place, session: &mut Session) -> Result<()> {
    args.prompt.carry_out(session, matches!(place, Place::PresentCheckout), |handle, caller, order| {
        agents::launch(handle, caller, order, place, &input::names(&args.also))
    })
}

pub(super) fn review(args: ReviewArgs, session: &mut Session) -> Result<()> {
    let summary = args.file.or(args.summary)?;
    args.prompt
        .carry_out(session, false, |handle, caller, order| agents::review(handle, caller, order, summary))
}

fn condition_words(&Condition { state, changes, behind }: &Condition, base: &str) -> (Tone, String) {
    let lag = format!("{} behind {base}; `git merge {base}` there catches up", text::count(behind, "commit"));
    match state {
        WorktreeState::New | WorktreeState::Clean => (Tone::Muted, state.to_string()),
        WorktreeState::Behind => (Tone::Warning, format!("clean, {lag}")),
        WorktreeState::Dirty => {
            let kept = format!("dirty, with {} left untouched", text::count(changes, "uncommitted file"));
            (Tone::Warning, if behind > 0 { format!("{kept}; {lag}") } else { kept })
        }
    }
}

fn launched_text(launched: &Launched, starts_another: bool, canvas: Canvas) -> Vec<Line> {
    let theme = canvas.theme;
    let mut lines = vec![Line::from(vec![theme.span(Tone::Good, "✓ "), plain(standing(&launched.task))])];
    // Paths and the command are for copying, so they are never wrapped.
    let field = |name: &str, value: &str| Line::from(vec![theme.muted(format!("{name:<10}")), plain(value)]);
    for checkout in launched.start.iter().flat_map(|start| [&start.checkout].into_iter().chain(&start.also)) {
        let (tone, words) = condition_words(&checkout.condition, &checkout.base);
        lines.push(field(
            "Branch",
            &format!("{}, from {} of {}", checkout.branch, checkout.base, checkout.project),
        ));
        lines.push(field("Worktree", &checkout.worktree.to_string_lossy()));
        lines.extend(canvas.field("State", &[theme.span(tone, words)]));
    }
    lines.extend(launched.start.iter().map(|start| field("Prompt", &start.prompt.to_string_lossy())));
    lines.extend(
        launched.notes.iter().flat_map(|note| canvas.field("Note", &[theme.span(Tone::Warning, note)])),
    );
    if let Some(start) = launched.start.as_ref().filter(|_| starts_another) {
        lines.extend([
            Line::default(),
            plain("Start the agent with:").into(),
            theme.span(Tone::Code, format!("  {}", start.command)).into(),
        ]);
    }
    lines
}

pub(super) fn complete(args: CompleteArgs, session: &mut Session) -> Result<()> {
    let closing =
        Complete { task: args.task, note: args.file.or(args.note)?.unwrap_or_default(), seen: None };
    let home = session.workspace.home.clone();
    session.close_dead_runs();
    let (handle, caller) = session.handle()?;
    let completed = repo::complete(handle, caller, &home, closing, args.merge)?;
    session.output.confirm(&completed, |Completed { task, merged, unmerged }| {
        let merged = merged
            .iter()
            .map(|merged| format!("merged {} into {} of {}\n", merged.branch, merged.base, merged.project));
        let nothing = (args.merge && completed.merged.is_empty())
            .then(|| "; its branch had nothing to merge".to_owned());
        let rest = unmerged.iter().map(|branch| format!("; {}", not_merged(task.number, branch)));
        merged.chain([standing(task)]).chain(rest).chain(nothing).collect()
    })
}

pub(super) fn prune(args: &PruneArgs, session: &mut Session) -> Result<()> {
    let finished = session.read(ListFinished { task: args.task })?.tasks;
    if let Some(task) = args.task.filter(|_| finished.is_empty()) {
        let assignment = session.read(GetAssignment { task })?;
        if !assignment.branches.is_empty() {
            let message = format!("{} is not finished", assignment.task.number);
            return Err(Error::refused(message, "close or archive it first, and let its run end"));
        }
    }
    let pruned = repo::prune(&session.workspace.home, &finished, args.dry_run)?;
    if let Some(kept) = pruned.refused.first().filter(|_| args.task.is_some()) {
        let message =
            format!("{} was kept: {}", kept.worktree.display(), kept.reason.as_deref().unwrap_or_default());
        return Err(Error::refused(
            message,
            "commit and merge the work, or remove the worktree yourself with `git worktree remove`",
        ));
    }
    session.output.show(&pruned, |Pruned { removed, refused }, canvas| {
        let verb = if args.dry_run { "would remove" } else { "removed" };
        let removed = removed.iter().map(|entry| {
            Line::from(vec![
                canvas.theme.span(Tone::Good, "✓ "),
                plain(format!("{verb} {} of {}", entry.worktree.display(), entry.task)),
            ])
        });
        let refused = refused.iter().map(|entry| {
            let words = format!(
                "kept {} of {}: {}",
                entry.worktree.display(),
                entry.task,
                entry.reason.as_deref().unwrap_or_default()
            );
            Line::from(vec![canvas.theme.span(Tone::Warning, "✗ "), plain(words)])
        });
        let lines: Vec<_> = removed.chain(refused).collect();
        if lines.is_empty() {
            vec![canvas.theme.muted("No finished task has a worktree.").into()]
        } else {
            lines
        }
    })
}
