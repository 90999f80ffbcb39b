//! `backlog board`, `backlog walk` and `backlog demo`

use std::io::{self, IsTerminal};

use clap::Args;

use crate::{
    cli::{Output, Session, input, table::blocks, task::print},
    model::{Card, Error, Result},
    ops::{
        board::{Board, ShowBoard},
        project::{ListProjects, StartProject},
        system_time,
    },
    render::{Line, span, task::Canvas},
    tui,
    workspace::{Choices, DATABASE_FILE, Graphics, Home, Location, Setup, Workspace},
};

const USUAL_LIMIT: i64 = 20;

#[derive(Args)]
pub struct BoardArgs {
    /// How many tasks of each column to print; 0 prints all
    #[arg(long, default_value_t = USUAL_LIMIT, allow_negative_numbers = true, value_name = "N")]
    limit: i64,
}

impl Default for BoardArgs {
    fn default() -> Self {
        Self { limit: USUAL_LIMIT }
    }
}

pub(super) fn run(args: &BoardArgs, session: &mut Session) -> Result<()> {
    session.setup = Setup::FirstRun;
    if session.caller.project.named.is_none()
        && session.read(ListProjects { include_archived: true })?.projects.is_empty()
    {
        session.write(StartProject {})?;
    }
    if !is_interactive(session) {
        return session.show(ShowBoard { limit: input::limit(args.limit) }, text);
    }
    open(session, false)
}

pub fn walk(session: &mut Session) -> Result<()> {
    if !is_interactive(session) {
        return Err(Error::usage(
            "the walk needs a terminal",
            "use `backlog inbox`, `criteria mark`, `task accept` and `task reject`",
        ));
    }
    open(session, true)
}

fn is_interactive(session: &Session) -> bool {
    !session.output.json_flag && session.output.on_terminal && io::stdin().is_terminal()
}

fn open(session: &mut Session, starts_walk: bool) -> Result<()> {
    let (reads, writes) = (session.take_handle()?, session.take_handle()?);
    let mut caller = session.caller.clone();
    // Whoever presses keys in the board is there in person, whatever shell it was started from.
    caller.unconfirmed = false;
    let workspace = &session.workspace;
    let mut config = workspace.config.clone();
    config.board.images.get_or_insert_with(Graphics::of_terminal);
    let setup = tui::Setup {
        caller,
        config,
        home: workspace.home.clone(),
        has_color: session.output.theme.has_color,
    };
    tui::run(setup, starts_walk, reads, writes)
}

pub(super) fn demo(args: &BoardArgs, choices: Choices, output: &mut Output) -> Result<()> {
    let folder = tempfile::Builder::new()
        .prefix("backlog-demo-")
        .tempdir()
        .map_err(|cause| Error::io("make a folder for the demo", &cause))?;
    let choices = Choices { project: Some(crate::demo::PROJECT.to_owned()), ..choices };
    let workspace = Workspace::at(Location::File(folder.path().join(DATABASE_FILE)), Home::load()?, choices)?;
    crate::demo::fill(&mut workspace.open_file(Setup::Always)?, system_time())?;
    run(args, &mut Session::within(workspace, output)?)
}

fn text(board: &Board, canvas: Canvas) -> Vec<Line> {
    let name = board.project.as_ref().map_or("All projects", |project| &project.name);
    let cards: Vec<_> = board.columns.iter().flat_map(|column| column.tasks.iter().map(Card::from)).collect();
    // One table for all columns, so that they line up; its heading row is not wanted.
    let mut rows = print::cards(&cards, false, canvas).into_iter().skip(1);
    let columns = board.columns.iter().map(|column| {
        let heading = span(
            format!("{} ({})", column.status.title(), column.total),
            canvas.theme.status_style(column.status).bold(),
        );
        let more = column.total.saturating_sub(column.tasks.len());
        let rest = (more > 0).then(|| {
            canvas
                .theme
                .muted(format!("… and {more} more: backlog task list --status {}", column.status))
                .into()
        });
        [heading.into()].into_iter().chain(rows.by_ref().take(column.tasks.len())).chain(rest).collect()
    });
    blocks(canvas, [vec![canvas.heading(name)]].into_iter().chain(columns), "")
}
