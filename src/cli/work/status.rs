//! `backlog status` and `backlog read`

use std::{collections::BTreeMap, path::PathBuf};

use clap::Args;
use serde::Serialize;

use crate::{
    agents::repo::{Listed, Repository, checkout_of, missing_groundwork},
    cli::{
        Session, input,
        table::{blocks, cell, cut_note, table},
        task::print,
    },
    model::{Alias, Attention, Branch, Card, Report, Result, Runner, Status, TaskNumber, TaskRef},
    ops::{
        task::Page,
        work::{GetAssignment, OpenWork, ReadTask, ShowStatus, TaskReading},
    },
    render::{Line, fit, plain, task::Canvas},
    workspace::Home,
};

#[derive(Args)]
pub struct StatusArgs {
    /// How many tasks of each column to list; 0 lists all
    #[arg(long, default_value = "20", allow_negative_numbers = true, value_name = "N")]
    limit: i64,
}

#[derive(Args)]
pub struct ReadArgs {
    #[arg(value_name = "REF")]
    task: TaskRef,
}

/// Finds worktrees, asking git once for each repository.
struct Locator<'a> {
    home: &'a Home,
    checkouts: BTreeMap<Alias, Vec<Listed>>,
}

impl Locator<'_> {
    fn worktree(&mut self, branches: &[Branch]) -> Option<PathBuf> {
        let branch = branches.first()?;
        let list = || {
            Repository::of(self.home, branch)
                .and_then(|repository| repository.checkouts())
                .unwrap_or_default()
        };
        let checkouts = self.checkouts.entry(branch.project.clone()).or_insert_with(list);
        checkout_of(checkouts, branch).map(|listed| listed.path.clone()).filter(|path| path.exists())
    }
}

/// A reply, with where the task's branch is checked out on this machine.
#[derive(Serialize)]
struct Located<T> {
    #[serde(flatten)]
    inner: T,
    worktree: Option<PathBuf>,
}

#[derive(Serialize)]
struct Overview {
    page: Page,
    tasks: Vec<Located<OpenWork>>,
    counts: BTreeMap<Status, usize>,
    ready: usize,
    next: Option<Card>,
    runners: Vec<Runner>,
}

pub(super) fn status(args: &StatusArgs, session: &mut Session) -> Result<()> {
    session.close_dead_runs();
    let mut status = session.read(ShowStatus { limit: input::limit(args.limit) })?;
    if let Some(next) = &mut status.next {
        let builds_on = session.read(GetAssignment { task: next.number.into() })?.builds_on;
        next.attention =
            missing_groundwork(&session.workspace.home, &builds_on).ok().flatten().map(Attention::Held);
    }
    let mut locator = Locator { home: &session.workspace.home, checkouts: BTreeMap::new() };
    let tasks =
        status.tasks.into_iter().map(|inner| Located { worktree: locator.worktree(&inner.branches), inner });
    let overview = Overview {
        page: status.page,
        tasks: tasks.collect(),
        counts: status.counts,
        ready: status.ready,
        next: status.next,
        runners: status.runners,
    };
    session.output.show(&overview, overview_text)
}

pub(super) fn runner_lines(runners: &[Runner], canvas: Canvas) -> Vec<Line> {
    let line = |runner: &Runner| {
        canvas.field("Runner", &[plain(format!("on {}, ", runner.state.host)), canvas.runner_summary(runner)])
    };
    runners.iter().flat_map(line).collect()
}

fn overview_text(overview: &Overview, canvas: Canvas) -> Vec<Line> {
    let row = |Located { inner: OpenWork { card, branches }, worktree }: &Located<OpenWork>| {
        let place = branches.first().map(|branch| match worktree {
            Some(_) => plain(&branch.name),
            None => canvas.theme.muted("branch only"),
        });
        let note = card.attention.as_ref().map(|attention| match attention {
            Attention::Running(run) => format!("  ({} for {})", run.state(canvas.now), run.clock(canvas.now)),
            Attention::Held(reason) => format!("  ({reason})"),
        });
        [
            cell(card.number),
            vec![canvas.theme.status(card.status)],
            card.owner().iter().map(|owner| canvas.theme.actor(owner)).collect(),
            place.into_iter().collect(),
            cell(TaskNumber::join(&card.needs, " ")),
            canvas.card_title(card).into_iter().chain(note.map(|note| canvas.theme.muted(note))).collect(),
        ]
    };
    let mut tasks = table(
        canvas,
        ["REF", "STATUS", "WHO", "WORKTREE", "NEEDS", "TITLE"],
        overview.tasks.iter().map(row),
        "No open tasks.",
    );
    tasks.extend(cut_note(&overview.page, canvas));
    let counts = overview.counts.iter().map(|(status, count)| match status {
        Status::Todo => format!("{count} {} ({} ready)", status.title(), overview.ready),
        _ => format!("{count} {}", status.title()),
    });
    let mut foot = canvas.field("Counts", &[plain(counts.collect::<Vec<_>>().join(", "))]);
    foot.extend(runner_lines(&overview.runners, canvas));
    foot.extend(match &overview.next {
        Some(next) => canvas.field(
            "Next",
            &[
                plain(format!("{} {}", next.number, next.title)),
                canvas.theme.muted(match &next.attention {
                    Some(Attention::Held(reason)) => format!("  ({reason})"),
                    _ => format!("  backlog launch {}", next.number),
                }),
            ],
        ),
        None => canvas.field("Next", &[canvas.theme.muted("nothing is ready")]),
    });
    blocks(canvas, [tasks, foot], "")
}

pub(super) fn read(args: &ReadArgs, session: &mut Session) -> Result<()> {
    let inner = session.read(ReadTask { task: args.task })?;
    let worktree =
        Locator { home: &session.workspace.home, checkouts: BTreeMap::new() }.worktree(&inner.branches);
    session.output.show(&Located { inner, worktree }, reading_text)
}

fn reading_text(Located { inner: reading, worktree }: &Located<TaskReading>, canvas: Canvas) -> Vec<Line> {
    let mut task = reading.task.clone();
    // They have a section of their own here.
    task.comments.retain(|comment| reading.receipts.iter().all(|filed| filed.id != comment.id));
    let branches = reading.branches.iter().flat_map(|branch| {
        canvas.field("Branch", &[plain(&branch.name), canvas.theme.muted(format!("  {}", branch.project))])
    });
    let worktree =
        worktree.iter().flat_map(|path| canvas.field("Worktree", &[plain(path.to_string_lossy())]));
    let run = reading.runs.first().map(|run| fit(canvas.run_heading(run), canvas.width.saturating_sub(10)));
    let place: Vec<_> = branches
        .chain(worktree)
        .chain(run.into_iter().flat_map(|run| canvas.field("Last run", &run.spans)))
        .collect();
    let section = |heading: &str, entries: Vec<Vec<Line>>, empty: &str| {
        [vec![canvas.heading(heading)], blocks(canvas, entries, empty)].concat()
    };
    let progress = reading.progress.iter().enumerate().map(|(age, entry)| canvas.checkpoint(entry, age == 0));
    let receipts = reading.receipts.iter().rev().map(|filed| {
        let report = Report::Receipt(filed.receipt.clone());
        [
            vec![canvas.report_heading(filed.role, Some(&report.caption()), &filed.actor, filed.created_at)],
            canvas.text(&report.body()),
        ]
        .concat()
    });
    let all = [
        print::task(&task, canvas),
        place,
        section("Progress", progress.collect(), "None is saved."),
        section("Review", receipts.collect(), "No one has checked it."),
    ];
    blocks(canvas, all.into_iter().filter(|block| !block.is_empty()), "")
}
