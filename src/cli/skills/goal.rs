//! `backlog goal`

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::{
    cli::{Session, input::FromFile, task::print::standing},
    model::{Errand, GoalRole, Result, Status, TaskNumber, TaskRef},
    ops::goal::{AddErrand, ClearGoal, GoalStatus, GoalTask, PauseGoal, SeedGoal, ShowGoal},
    render::{Line, Tone, fit, plain, task::Canvas},
    transfer::goal_plan,
    workspace::{Setup, stored_repo_path},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum GoalCommand {
    /// Check a plan, and make its project, docs and tasks in one step
    #[command(after_help = r#"The plan is JSON or YAML, with 3 to 7 checkpoints:
  {"slug": "fast-search", "title": "Search answers at once", "brief": "What is wanted, and why",
   "checkpoints": [{"title": "Measure it",
     "criteria": [{"text": "The benchmark exits with 0", "verify": "make bench"},
                  {"text": "Each result shows its score", "manual": "Search for pears, and look"}],
     "scouts": [{"title": "Find the slow queries"}],
     "workers": [{"title": "Write the benchmark", "description": "…", "files": ["bench/**"]}]}],
   "audit": [{"text": "The tests exit with 0", "verify": "make test"}]}"#)]
    Seed {
        /// The plan; - is standard input
        file: PathBuf,
        /// The goal's repository [default: the one that holds this folder]
        #[arg(long, value_name = "PATH")]
        repo_path: Option<String>,
        /// Only check the plan, and show what it would make
        #[arg(long)]
        dry_run: bool,
    },
    /// Show a goal's checkpoints, and what is ready
    Status(Slug),
    /// Add a Worker or a Scout, for which the Judge then waits
    #[command(
        after_help = "Example:\n  backlog goal add \"Fix the empty query\" --to TASK-5 --file src/search.rs"
    )]
    Add {
        title: String,
        /// A checkpoint, its Judge, or the final audit
        #[arg(long, value_name = "REF")]
        to: TaskRef,
        /// worker or scout
        #[arg(long, default_value = "worker")]
        role: GoalRole,
        /// A file, folder or glob that the Worker may change
        #[arg(long = "file", value_name = "PATH")]
        files: Vec<String>,
        /// What it is to do
        #[arg(short, long, allow_hyphen_values = true, value_name = "TEXT")]
        description: Option<String>,
        #[command(flatten)]
        from: FromFile,
    },
    /// Put a goal's tasks that are in Doing back in To do
    Pause(Slug),
    /// Archive a goal's tasks; its brief and plan stay
    Clear(Slug),
}

#[derive(Args)]
pub struct Slug {
    slug: String,
}

impl GoalCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Seed { file, repo_path, dry_run } => {
                let place = session.caller.project.place.as_ref().filter(|place| place.in_repository());
                let here = place.map(|place| place.root().to_string_lossy().into_owned());
                let repo_path =
                    repo_path.map(|typed| stored_repo_path(".".as_ref(), typed)).or(here).unwrap_or_default();
                let request = SeedGoal { plan: goal_plan::read(&file)?, repo_path, dry_run };
                session.setup = Setup::FirstRun;
                let status = session.write(request)?;
                let lead = if dry_run { "the plan is sound; nothing was made" } else { "seeded" };
                session.output.show(&status, |status, canvas| {
                    [
                        vec![vec![canvas.theme.span(Tone::Good, "✓ "), plain(lead)].into()],
                        text(status, canvas),
                    ]
                    .concat()
                })
            }
            Self::Status(Slug { slug }) => session.show(ShowGoal { slug }, text),
            Self::Add { title, to, role, files, description, from } => {
                let errand = Errand { title, description: from.or(description)?.unwrap_or_default(), files };
                session.change(AddErrand { to, role, errand }, |task| {
                    format!("{}; the Judge waits for it in To do", standing(task))
                })
            }
            Self::Pause(Slug { slug }) => session
                .change(PauseGoal { slug }, |goal| format!("paused {}: nothing is in Doing", goal.slug)),
            Self::Clear(Slug { slug }) => session.change(ClearGoal { slug }, |goal| {
                format!("cleared {}; its docs and memory are kept", goal.slug)
            }),
        }
    }
}

fn text(goal: &GoalStatus, canvas: Canvas) -> Vec<Line> {
    let theme = canvas.theme;
    let row = |lead: &str, GoalTask { card, part }: &GoalTask| {
        let state = match card.status {
            _ if card.archived => theme.muted("archived"),
            Status::Todo if goal.ready.contains(&card.number) => theme.span(Tone::Good, "ready"),
            Status::Todo => theme.muted("waits"),
            status => theme.status(status),
        };
        let gap = plain(" ".repeat(9_usize.saturating_sub(state.width())));
        let role = if lead.is_empty() { String::new() } else { format!("{lead}{:<7}", part.role) };
        let round = card.progress.iter().filter_map(|progress| progress.round);
        let notes = round
            .map(|(round, most)| format!("  round {round}/{most}"))
            .chain(part.files.iter().map(|file| format!("  {file}")));
        let spans = vec![
            plain(format!("{:<9}", card.number.to_string())),
            state,
            gap,
            theme.muted(role),
            plain(&card.title),
            theme.muted(notes.collect::<String>()),
        ];
        fit(spans, canvas.width)
    };
    let tasks = goal.checkpoints.iter().flat_map(|head| {
        [row("", &head.own)].into_iter().chain(head.tasks.iter().map(|task| row("  ", task)))
    });
    let ready =
        if goal.ready.is_empty() { "nothing".to_owned() } else { TaskNumber::join(&goal.ready, ", ") };
    [canvas.heading(format!("{} ({}): {}", goal.title, goal.slug, goal.state))]
        .into_iter()
        .chain(tasks)
        .chain(canvas.field("Ready", &[plain(ready)]))
        .collect()
}
