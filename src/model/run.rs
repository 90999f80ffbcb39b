//! Runners, and the runs in which they have an agent work on a task.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Alias, Id, SkillName, TaskNumber, Timestamp, keyword::keywords};

/// The assignee that hands a task to a runner.
pub const AGENT: &str = "agent";
/// How many runs may end with a task unfinished before a person is asked.
pub const ATTEMPTS: u32 = 3;
/// A runner reports at least this often.
pub const HEARTBEAT: Duration = Duration::from_secs(10);
/// A runner that has not reported for this long is no longer shown as alive.
const QUIET: Duration = Duration::from_secs(35);
/// An agent is ended on its own machine once its runner has not reached the board for this long.
pub const FENCE: Duration = Duration::from_secs(180);
/// Others may close a run that has been silent for this long. It is well past `FENCE`, so the agent is gone by then.
pub const LEASE: Duration = Duration::from_secs(300);

keywords! {
    RunOutcome, "outcome" {
        Running = "running",
        /// The agent brought the task to To test or Done.
        Delivered = "delivered",
        /// The agent handed it to a person, or asked one a question.
        HandedOff = "handed_off",
        /// The agent ended with the task still to do.
        Unfinished = "unfinished",
        /// The worktree could not be prepared, so no agent was started.
        SetupFailed = "setup_failed",
        /// The agent could not work at all, as at a usage limit.
        Unavailable = "unavailable",
        /// Someone stopped the run, or took the task.
        Stopped = "stopped",
        /// The runner was shut down.
        Interrupted = "interrupted",
        /// The runner died.
        Lost = "lost",
    }
}

impl RunOutcome {
    /// For a copy of the run, which no runner looks after.
    pub fn in_a_copy(self) -> Self {
        if self == Self::Running { Self::Lost } else { self }
    }

    /// Whether an agent worked, and ended by itself.
    pub fn had_its_chance(self) -> bool {
        matches!(self, Self::Delivered | Self::HandedOff | Self::Unfinished)
    }

    pub fn words(self) -> String {
        self.as_str().replace('_', " ")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub id: Id,
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub title: String,
    pub runner: Id,
    pub actor: Actor,
    /// The preset or the program.
    pub agent: String,
    /// The one that the agent was told to follow.
    pub skill: SkillName,
    pub host: String,
    /// Counted since a person last sent the task back or unblocked it.
    pub attempt: u32,
    pub outcome: RunOutcome,
    /// It spent one of the task's attempts.
    pub charged: bool,
    /// The agent wrote to the board.
    pub wrote: bool,
    /// It ended, and the agent had made no assessment.
    pub unassessed: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<Actor>,
    pub started_at: Timestamp,
    /// When it ended, or else when its runner last reported.
    pub seen_at: Timestamp,
    pub seconds: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turns: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    /// The agent's latest action.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub action: String,
}

impl Run {
    pub fn is_open(&self) -> bool {
        self.outcome == RunOutcome::Running
    }

    /// How long it has taken: `45s`, `4m 12s`, `1h 5m`.
    pub fn clock(&self, now: Timestamp) -> String {
        match if self.is_open() { self.started_at.seconds_until(now) } else { self.seconds } {
            seconds @ 60..3_600 => format!("{}m {}s", seconds / 60, seconds % 60),
            seconds => super::hours_and_minutes(seconds),
        }
    }

    pub fn cost(&self) -> Option<String> {
        self.cost_usd.map(|cost| format!("${cost:.2}"))
    }

    /// Its outcome, in words that also tell a stop under way and a runner gone quiet.
    pub fn state(&self, now: Timestamp) -> String {
        match self.outcome {
            RunOutcome::Running if self.seen_at.plus(QUIET) < now => "no signal".to_owned(),
            RunOutcome::Running if self.stopped_by.is_some() => "stopping".to_owned(),
            outcome => outcome.words(),
        }
    }
}

/// What a runner says of itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunnerState {
    pub host: String,
    /// None if it serves every project.
    pub project: Option<Alias>,
    /// None if it takes any ready task.
    pub assignee: Option<String>,
    pub jobs: usize,
    pub running: usize,
    /// Why it starts nothing, until it is put right or time has passed.
    pub paused: Option<String>,
    /// Why it starts nothing although tasks are ready, as when To test is full.
    pub waiting: Option<String>,
    /// Ready tasks that it passes over.
    pub holds: Vec<Hold>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hold {
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Runner {
    pub id: Id,
    pub seen_at: Timestamp,
    #[serde(flatten)]
    pub state: RunnerState,
}

impl Runner {
    pub fn is_alive(&self, now: Timestamp) -> bool {
        now <= self.seen_at.plus(QUIET)
    }

    /// `2 of 4 running`, `paused: …`
    pub fn summary(&self, now: Timestamp) -> String {
        let RunnerState { jobs, running, paused, waiting, .. } = &self.state;
        match (paused, waiting) {
            _ if !self.is_alive(now) => format!("no signal for {}", self.seen_at.age(now)),
            (Some(reason), _) => format!("paused: {reason}"),
            _ if *running > 0 => format!("{running} of {jobs} running"),
            (_, Some(reason)) => format!("waits: {reason}"),
            _ => "idle".to_owned(),
        }
    }
}

/// What a runner is doing about a task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attention {
    Running(Box<Run>),
    /// It is ready, but the runner passes it over for this reason.
    Held(String),
}
