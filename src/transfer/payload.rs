//! One task as JSON: the `.json` file of `task add --from-file`, and an item of a findings file.

use std::{collections::BTreeMap, io::Read};

use serde::{Deserialize, de::IgnoredAny};

use super::loose_json::{self, LoosePlan, LoosePriority};
use crate::model::{Error, Result, Status, TaskType, Timestamp, import::TaskFields};

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Payload {
    /// An alias or an id.
    #[serde(rename = "projectid", alias = "project")]
    pub project: Option<String>,
    title: String,
    description: String,
    #[serde(rename = "type")]
    kind: Option<TaskType>,
    status: Option<Status>,
    pub(super) priority: Option<LoosePriority>,
    assignee: String,
    dueat: Option<Timestamp>,
    source: String,
    externalref: String,
    projectpath: String,
    labels: Vec<String>,
    plans: Vec<LoosePlan>,
    #[serde(flatten)]
    pub unknown: BTreeMap<String, IgnoredAny>,
}

impl Payload {
    pub fn read(name: &str, source: impl Read) -> Result<Self> {
        Self::deserialize(loose_json::read(name, source)?).map_err(|cause| {
            Error::invalid(
                format!("{name} does not describe a task: {cause}"),
                "correct the file; to use it as the description, give it another extension",
            )
        })
    }

    /// `defaults` gives the type, status and priority that the payload leaves out.
    pub fn into_fields(self, defaults: &TaskFields) -> Result<TaskFields> {
        Ok(TaskFields {
            title: self.title,
            description: self.description,
            kind: self.kind.unwrap_or(defaults.kind),
            status: self.status.unwrap_or(defaults.status),
            priority: self
                .priority
                .map_or(Ok(None), |priority| priority.read())?
                .unwrap_or(defaults.priority),
            assignee: self.assignee,
            due_at: self.dueat,
            source: self.source,
            external_ref: self.externalref,
            project_path: self.projectpath,
            labels: self.labels,
            plans: self.plans.into_iter().map(Into::into).collect(),
        })
    }
}
