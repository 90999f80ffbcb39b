//! `backlog plan`

use clap::Subcommand;

use crate::{
    cli::{
        Session,
        input::Content,
        table::{blocks, cell, entry, table},
    },
    model::{DocumentKind, Id, Plan, Result, TaskRef, Version, import::Draft},
    ops::plan::{AddPlan, DeleteDocument, History, ListPlans, ShowHistory, ShowPlan, UpdatePlan},
    render::{Line, task::Canvas},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum PlanCommand {
    /// Add a plan to a task
    #[command(
        after_help = "Example:\n  backlog plan add --task TASK-4 --title \"Fix the timeout\" --from-file plan.md"
    )]
    Add {
        /// The task that it is for
        #[arg(long, value_name = "REF")]
        task: TaskRef,
        /// The plan's title
        #[arg(long, allow_hyphen_values = true)]
        title: String,
        #[command(flatten)]
        content: Content,
        /// Where it came from
        #[arg(long)]
        source: Option<String>,
        /// A note on this version
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        change_note: Option<String>,
    },
    /// Add a version to a plan
    Update {
        id: Id,
        /// A new title
        #[arg(long, allow_hyphen_values = true)]
        title: Option<String>,
        #[command(flatten)]
        content: Content,
        /// What changed, and why
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        change_note: Option<String>,
        /// Refuse if the plan is no longer at this version
        #[arg(long, value_name = "N")]
        if_version: Option<u32>,
    },
    /// Show a task's plans, oldest first
    List {
        /// The task
        #[arg(long, value_name = "REF")]
        task: TaskRef,
    },
    /// Show a plan
    Show {
        id: Id,
        /// An earlier version; 0 is the current one
        #[arg(long, default_value = "0", value_name = "N")]
        version: u32,
    },
    /// List a plan's versions
    History { id: Id },
    /// Delete a plan with all its versions
    Delete { id: Id },
}

impl PlanCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let saved = |plan: &Plan| format!("plan {} is at version {}", plan.id, plan.current_version);
        match self {
            Self::Add { task, title, content, source, change_note } => {
                let draft = Draft {
                    title,
                    body: content.required()?,
                    source: source.unwrap_or_default(),
                    change_note: change_note.unwrap_or_default(),
                };
                session.change(AddPlan { task, draft }, saved)
            }
            Self::Update { id, title, content, change_note, if_version } => session.change(
                UpdatePlan {
                    id,
                    title,
                    body: content.required()?,
                    change_note: change_note.unwrap_or_default(),
                    if_version,
                },
                saved,
            ),
            Self::List { task } => session.show(ListPlans { task }, |list, canvas| {
                blocks(
                    canvas,
                    list.plans.iter().map(|plan| version(plan.id, &plan.version, canvas)),
                    "No plans.",
                )
            }),
            Self::Show { id, version: number } => session
                .show(ShowPlan { id, version: number }, |plan, canvas| version(id, &plan.version, canvas)),
            Self::History { id } => session.show(ShowHistory { kind: DocumentKind::Plan, id }, history),
            Self::Delete { id } => session.change_plainly(DeleteDocument { kind: DocumentKind::Plan, id }),
        }
    }
}

/// One version of the plan or doc `id`.
pub(super) fn version(id: Id, version: &Version, canvas: Canvas) -> Vec<Line> {
    [vec![canvas.heading(&version.title)], entry(canvas, canvas.version_heading(version), id, &version.body)]
        .concat()
}

pub(super) fn history(history: &History, canvas: Canvas) -> Vec<Line> {
    let row = |version: &Version| {
        [
            cell(version.version),
            cell(version.created_at.ago(canvas.now)),
            vec![canvas.theme.actor(&version.actor)],
            cell(&version.title),
            cell(&version.change_note),
        ]
    };
    table(
        canvas,
        ["VERSION", "WHEN", "WHO", "TITLE", "NOTE"],
        history.versions.iter().map(row),
        "No versions.",
    )
}
