//! `backlog run`

use std::time::{Duration, Instant};

use clap::{Args, Subcommand};

use super::status::runner_lines;
use crate::{
    cli::{
        Session, input,
        output::write_json,
        table::{blocks, cell, cut_note, table},
    },
    model::{HEARTBEAT, Result, Run, TaskRef, text},
    ops::runs::{ListRuns, ReadLog, RunList, RunLog, ShowRun, StopRun},
    render::{Line, plain, task::Canvas},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum RunCommand {
    /// List runs, newest first, and the runners
    List {
        /// Only this task's
        #[arg(long, value_name = "REF")]
        task: Option<TaskRef>,
        /// How many to list; 0 lists all
        #[arg(long, default_value = "20", allow_negative_numbers = true, value_name = "N")]
        limit: i64,
    },
    /// Show a run, with its duration, turns and cost
    Show(Named),
    /// Print what is kept of a run's log
    Log {
        #[command(flatten)]
        named: Named,
        /// Keep printing until the run ends
        #[arg(short, long)]
        follow: bool,
    },
    /// End a run and all its processes; its task goes to Blocked
    Stop(Named),
}

#[derive(Args)]
pub struct Named {
    /// A run's id, or a task for its latest run
    #[arg(value_name = "RUN")]
    run: TaskRef,
}

impl RunCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        session.close_dead_runs();
        match self {
            Self::List { task, limit } => session.show(ListRuns { task, limit: input::limit(limit) }, list),
            Self::Show(Named { run }) => session.show(ShowRun { run }, show),
            Self::Log { named: Named { run }, follow: false } => session.show(ReadLog { run, after: 0 }, log),
            Self::Log { named: Named { run }, follow: true } => follow(run, session),
            Self::Stop(Named { run }) => stop(run, session),
        }
    }
}

fn log(log: &RunLog, canvas: Canvas) -> Vec<Line> {
    let gap = (log.dropped > 0)
        .then(|| canvas.theme.muted(format!("· {} earlier bytes are not kept", log.dropped)).into());
    gap.into_iter().chain(log.text.lines().map(|line| canvas.log_line(line).into())).collect()
}

fn follow(run: TaskRef, session: &mut Session) -> Result<()> {
    let mut request = ReadLog { run, after: 0 };
    loop {
        let reply = session.read(request)?;
        if session.output.json {
            session.output.stream(|out| write_json(out, &reply, false))?;
        } else {
            session.output.show(&reply, log)?;
        }
        if !reply.run.is_open() {
            return Ok(());
        }
        request = ReadLog { run: TaskRef::Id(reply.run.id), after: reply.cursor };
        let waiting = Instant::now();
        while !session.handle()?.0.changed()? && waiting.elapsed() < HEARTBEAT {
            if session.output.wait_for_close(Duration::from_millis(100)) {
                return Ok(());
            }
        }
        session.close_dead_runs();
    }
}

fn stop(run: TaskRef, session: &mut Session) -> Result<()> {
    // Past the time that an agent has to end by itself.
    const PATIENCE: Duration = Duration::from_secs(12);
    let (mut run, asked) = (session.write(StopRun { run })?, Instant::now());
    while run.is_open() && asked.elapsed() < PATIENCE {
        session.close_dead_runs();
        std::thread::sleep(Duration::from_millis(50));
        run = session.read(ShowRun { run: TaskRef::Id(run.id) })?;
    }
    session.output.confirm(&run, |run| match run.is_open() {
        true => format!(
            "the run on {} can no longer write, but its runner on {} has yet to end it",
            run.task, run.host
        ),
        false => format!("stopped the run on {}", run.task),
    })
}

fn list(list: &RunList, canvas: Canvas) -> Vec<Line> {
    let row = |run: &Run| {
        [
            cell(run.task),
            [canvas.run_state(run)]
                .into_iter()
                .chain(run.unassessed.then(|| canvas.theme.muted("*")))
                .collect(),
            cell(run.started_at.ago(canvas.now)),
            cell(run.clock(canvas.now)),
            run.turns.map(cell).unwrap_or_default(),
            run.cost().map(cell).unwrap_or_default(),
            // A ref does as well for the latest run, and the title matters more.
            if canvas.width >= 110 { cell(run.id) } else { Vec::new() },
            cell(&run.title),
        ]
    };
    let headings = ["REF", "OUTCOME", "STARTED", "TIME", "TURNS", "COST", "ID", "TITLE"];
    let mut runs = table(canvas, headings, list.runs.iter().map(row), "No runs yet.");
    runs.extend(
        list.runs
            .iter()
            .any(|run| run.unassessed)
            .then(|| canvas.theme.muted("* ended without an assessment").into()),
    );
    runs.extend(cut_note(&list.page, canvas));
    blocks(
        canvas,
        [runs, runner_lines(&list.runners, canvas)].into_iter().filter(|block| !block.is_empty()),
        "",
    )
}

fn show(run: &Run, canvas: Canvas) -> Vec<Line> {
    let attempt = format!("{}{}", run.attempt, if run.charged { ", spent" } else { "" });
    let fields = [
        ("Reason", run.reason.clone()),
        ("Agent", format!("{} as {}, on {}", run.agent, run.actor, run.host)),
        ("Skill", format!("{}{}", run.skill, if run.unassessed { ", with no assessment" } else { "" })),
        ("Attempt", attempt),
        ("Started", run.started_at.ago(canvas.now)),
        ("Time", run.clock(canvas.now)),
        ("Turns", run.turns.map(|turns| turns.to_string()).unwrap_or_default()),
        ("Cost", run.cost().unwrap_or_default()),
        ("Latest", text::squeezed(&run.action)),
        ("Id", run.id.to_string()),
    ];
    let fields = fields
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .flat_map(|(name, value)| canvas.field(name, &[plain(value)]));
    [canvas.heading(format!("{}  {}", run.task, run.title))]
        .into_iter()
        .chain(canvas.field("Outcome", &[canvas.run_state(run)]))
        .chain(fields)
        .collect()
}
