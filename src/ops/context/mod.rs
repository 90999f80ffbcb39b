//! `context`: what a fresh agent needs, in one call and within a budget.

mod budget;
mod of_project;
mod of_task;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Reader};
use crate::model::{Alias, Memory, Result, TaskNumber, TaskRef, keywords};

pub const USUAL_BUDGET: usize = 8_000;

/// For a task, or without one for the caller's project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GetContext {
    pub task: Option<TaskRef>,
    /// The most bytes that the reply takes, as compact JSON or as Markdown.
    pub budget: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Context {
    pub project: Alias,
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskNumber>,
    pub title: String,
    /// One line of facts, such as the status and the revision.
    pub summary: String,
    /// The most important first.
    pub sections: Vec<Section>,
    /// What did not fit.
    pub omitted: Vec<Omission>,
}

keywords! {
    Topic, "topic" {
        Rejection = "rejection",
        Handoff = "handoff",
        Questions = "questions",
        Progress = "progress",
        Criteria = "criteria",
        Description = "description",
        Plan = "plan",
        Tree = "tree",
        Comments = "comments",
        Attachments = "attachments",
        Memory = "memory",
        Docs = "docs",
        OpenWork = "open_work",
    }
}

impl Topic {
    fn heading(self) -> &'static str {
        match self {
            Self::Rejection => "Sent back: fix this first",
            Self::Handoff => "Latest handoff",
            Self::Questions => "Questions and answers",
            Self::Progress => "Progress, newest first",
            Self::Criteria => "Acceptance criteria",
            Self::Description => "Description",
            Self::Plan => "Current plan",
            Self::Tree => "Related tasks",
            Self::Comments => "Comments, newest first",
            Self::Attachments => "Attachments",
            Self::Memory => "Memory",
            Self::Docs => "Docs",
            Self::OpenWork => "Open work",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Section {
    pub kind: Topic,
    /// Markdown.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Omission {
    pub what: String,
    /// The command that prints it.
    pub how: String,
}

impl Query for GetContext {
    type Reply = Context;

    fn run(self, reader: &Reader) -> Result<Context> {
        let (frame, parts) = match self.task {
            Some(task) => of_task::gather(reader, task, self.budget)?,
            None => of_project::gather(reader, self.budget)?,
        };
        budget::fit(frame, &parts, self.budget)
    }
}

/// As Markdown.
impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.task.map_or(self.project.to_string(), |task| task.to_string());
        writeln!(f, "# {name}: {}\n{}", self.title, self.summary)?;
        for section in &self.sections {
            writeln!(f, "\n## {}\n{}", section.kind.heading(), section.text)?;
        }
        if !self.omitted.is_empty() {
            writeln!(f, "\n## Left out")?;
        }
        self.omitted.iter().try_for_each(|omission| writeln!(f, "- {}: `{}`", omission.what, omission.how))
    }
}

fn memory_entry(entry: &Memory) -> String {
    let names: Vec<_> = entry
        .key
        .as_deref()
        .filter(|key| !entry.tags.has(key))
        .into_iter()
        .chain(entry.tags.iter())
        .collect();
    let lead = if names.is_empty() { String::new() } else { format!("[{}] ", names.join(", ")) };
    format!("- {lead}{}", entry.body.trim().replace('\n', "\n  "))
}
