//! What an import tells of its work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{
    TaskNumber,
    import::{LinkKind, Mapping},
    origin::Aspect,
};

/// The counts are of what was created, unless they say otherwise.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[serde(rename_all = "PascalCase")]
pub struct ImportReport {
    /// The aliases of the target projects.
    pub project: String,
    /// What the source was taken for.
    pub source: String,
    pub projects: usize,
    pub tasks: usize,
    pub plans: usize,
    pub comments: usize,
    pub labels: usize,
    pub dependencies: usize,
    pub subtasks: usize,
    pub docs: usize,
    pub memory: usize,
    pub attachments: usize,
    pub events: usize,
    /// Tasks whose numbers were taken here.
    pub renumbered: Vec<Renumbered>,
    /// Records that were imported before, and have since changed in the source.
    pub updated: usize,
    /// The tasks among them.
    pub updated_tasks: Vec<TaskNumber>,
    /// Records that were already on the board.
    pub skipped: usize,
    /// What the source's words became.
    pub mapped: Vec<Mapped>,
    /// Fields that changed on both sides. They keep the value that they have here.
    pub kept: Vec<Kept>,
    /// Records that were left out, each with its place and the cause.
    pub errors: Vec<String>,
    /// Links to something that is neither in the source nor on the board.
    pub dangling_links: Vec<DanglingLink>,
    /// What else did not carry over as it was.
    pub warnings: Vec<String>,
    pub dry_run: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DanglingLink {
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    /// The two ids in the source.
    pub from: String,
    pub to: String,
    pub kind: LinkKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Renumbered {
    pub from: TaskNumber,
    pub to: TaskNumber,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mapped {
    #[serde(flatten)]
    pub mapping: Mapping,
    pub tasks: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Kept {
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub fields: Vec<Aspect>,
}
