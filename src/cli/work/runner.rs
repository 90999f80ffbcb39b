//! `backlog runner`

use std::{num::NonZeroUsize, time::Duration};

use clap::Args;

use crate::{
    agents::{
        Agent,
        runner::{self, Limits, Plan, Summary},
    },
    cli::Session,
    model::{AGENT, Error, Result, RunOutcome, SkillName, TimeSpan, text},
    ops::runs::Intake,
    workspace::Preset,
};

#[derive(Args)]
#[command(
    after_help = "In a command, {task} is the task's ref, {prompt} what to tell the agent, and {prompt_file} the prompt's file.
For cost and To test, 0 is no limit. Each option but the first three can be set in your own config.

Examples:
  backlog runner --jobs 2
  backlog runner --drain --agent codex
  backlog runner --drain -- ./my-agent --task {task} {prompt}"
)]
pub struct RunnerArgs {
    /// Exit when nothing is ready or running
    #[arg(long)]
    drain: bool,
    /// Take the tasks that are assigned to this name
    #[arg(long, default_value = AGENT, value_name = "NAME")]
    assignee: String,
    /// Take any ready task, whoever it is assigned to
    #[arg(long, conflicts_with = "assignee")]
    any: bool,
    /// How many agents to run at once [default: 1]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The preset: claude, codex, opencode or cursor [default: claude]
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    agent: Option<Preset>,
    /// The skill that the agent is to follow [default: task-cycle]
    #[arg(long, value_name = "NAME")]
    skill: Option<SkillName>,
    /// The longest that one run may take [default: 1h]
    #[arg(long, value_name = "TIME")]
    time_limit: Option<TimeSpan>,
    /// The most that one run may cost, where the agent reports it [default: 10]
    #[arg(long, value_name = "USD", value_parser = dollars)]
    cost_limit: Option<f64>,
    /// The most that the runs of any 24 hours may cost [default: 100]
    #[arg(long, value_name = "USD", value_parser = dollars)]
    total_cost_limit: Option<f64>,
    /// The most tasks of a project that may wait in To test [default: 20]
    #[arg(long, value_name = "N")]
    review_limit: Option<u32>,
    /// The agent's command, instead of a preset
    #[arg(last = true)]
    command: Vec<String>,
}

fn dollars(text: &str) -> Result<f64> {
    let amount = text
        .trim()
        .trim_start_matches('$')
        .parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
    amount.ok_or_else(|| {
        Error::invalid(format!("{} is not an amount of dollars", text::quote(text)), "write 5 or 2.50")
    })
}

pub(super) fn run(args: RunnerArgs, session: &mut Session) -> Result<()> {
    if args.assignee.trim().is_empty() {
        return Err(Error::usage("--assignee names no one", "give a name, or pass --any"));
    }
    let workspace = session.workspace.clone();
    let settings = &workspace.home.config.runner;
    let cost = |given: Option<f64>, set: Option<f64>, usual: f64| {
        Some(given.or(set).unwrap_or(usual)).filter(|limit| *limit > 0.0)
    };
    let plan = Plan {
        agent: Agent::choose(args.command, args.agent, &workspace)?,
        skill: args.skill.or(settings.skill.clone()).unwrap_or_default(),
        intake: Intake {
            assignee: (!args.any).then_some(args.assignee),
            review_limit: Some(args.review_limit.or(settings.review_limit).unwrap_or(20))
                .filter(|limit| *limit > 0),
        },
        jobs: args.jobs.or(settings.jobs).map_or(1, usize::from),
        drain: args.drain,
        limits: Limits {
            time: args.time_limit.or(settings.time_limit.clone()).map_or_else(|| "1h".parse(), Ok)?,
            cost: cost(args.cost_limit, settings.cost_limit, 10.0),
            total_cost: cost(args.total_cost_limit, settings.total_cost_limit, 100.0),
            retry_after: settings
                .retry_after
                .as_ref()
                .map_or(Duration::from_secs(15 * 60), |time| time.length),
        },
    };
    let (mut handle, output) = (session.take_handle()?, &mut *session.output);
    let whose =
        plan.intake.assignee.as_ref().map(|name| format!(" and assigned to {name}")).unwrap_or_default();
    let mut tell = |line: String| {
        if !output.json && !output.quiet {
            let time = jiff::ZonedDateTime::now();
            // The work goes on whether or not anyone reads of it.
            output.stream(|out| writeln!(out, "{} {}", time.strftime("%H:%M:%S"), text::line(&line))).ok();
        }
    };
    let summary = runner::run(workspace, &mut handle, &session.caller, plan, &mut tell)?;
    output.confirm(&summary, |Summary { runs, holds, waiting }| {
        if runs.is_empty() && holds.is_empty() && waiting.is_none() {
            return format!("0 runs: no task is ready{whose}");
        }
        let count = |outcome| {
            Some(runs.iter().filter(|run| run.outcome == outcome).count()).filter(|count| *count > 0)
        };
        let outcomes = RunOutcome::ALL
            .into_iter()
            .filter_map(|outcome| Some(format!(", {} {}", count(outcome)?, outcome.words())));
        let cost = runs
            .iter()
            .filter_map(|run| run.cost_usd)
            .reduce(|sum, cost| sum + cost)
            .map(|cost| format!(", ${cost:.2}"));
        [text::count(runs.len(), "run")].into_iter().chain(outcomes).chain(cost).collect()
    })
}
