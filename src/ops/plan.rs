//! A task's plans.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Outcome, Query, Reader, Writer, core::Revision};
use crate::{
    model::{DocumentKind, Id, Plan, Result, TaskRef, Version, import::Draft},
    store::{DocumentRow, TaskRow},
};

impl Reader<'_> {
    fn present_plan(&self, row: &DocumentRow, version: u32) -> Result<Plan> {
        let task = row.task.map(|task| self.store.get::<TaskRow>(task)).transpose()?;
        Ok(Plan {
            id: row.id,
            task_id: task.map_or(row.id, |task| task.id),
            current_version: row.current_version,
            source: row.source.clone(),
            created_at: row.created_at,
            updated_at: row.updated_at,
            version: self.version(row, version)?,
        })
    }

    pub(super) fn plans(&self, task: &TaskRow) -> Result<Vec<Plan>> {
        self.store.plans_of(task.key)?.iter().map(|plan| self.present_plan(plan, 0)).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddPlan {
    pub task: TaskRef,
    #[serde(flatten)]
    pub draft: Draft,
}

impl Command for AddPlan {
    type Reply = Plan;

    fn run(self, writer: &mut Writer) -> Result<Plan> {
        let task = writer.task(self.task)?;
        let plan = writer.add_document(task.project, Some(task.key), self.draft)?;
        writer.present_plan(&plan, 0)
    }
}

/// Adds a version.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UpdatePlan {
    pub id: Id,
    pub title: Option<String>,
    pub body: String,
    #[serde(default)]
    pub change_note: String,
    /// Makes it a conflict if the plan is no longer at this version.
    pub if_version: Option<u32>,
}

impl Command for UpdatePlan {
    type Reply = Plan;

    fn run(self, writer: &mut Writer) -> Result<Plan> {
        let Self { id, title, body, change_note, if_version } = self;
        let plan = writer.document(DocumentKind::Plan, id)?;
        let plan = writer.revise(&plan, Revision { title, body: Some(body), change_note, if_version })?;
        writer.present_plan(&plan, 0)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListPlans {
    pub task: TaskRef,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Plans {
    pub plans: Vec<Plan>,
}

impl Query for ListPlans {
    type Reply = Plans;

    fn run(self, reader: &Reader) -> Result<Plans> {
        Ok(Plans { plans: reader.plans(&reader.task(self.task)?)? })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowPlan {
    pub id: Id,
    /// 0 is the current version.
    #[serde(default)]
    pub version: u32,
}

impl Query for ShowPlan {
    type Reply = Plan;

    fn run(self, reader: &Reader) -> Result<Plan> {
        reader.present_plan(&reader.document(DocumentKind::Plan, self.id)?, self.version)
    }
}

/// Every version of a plan or a doc, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowHistory {
    pub kind: DocumentKind,
    pub id: Id,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct History {
    pub versions: Vec<Version>,
}

impl Query for ShowHistory {
    type Reply = History;

    fn run(self, reader: &Reader) -> Result<History> {
        Ok(History { versions: reader.versions(&reader.document(self.kind, self.id)?)? })
    }
}

/// Deletes a plan or a doc, with all its versions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeleteDocument {
    pub kind: DocumentKind,
    pub id: Id,
}

impl Command for DeleteDocument {
    type Reply = Outcome;

    fn run(self, writer: &mut Writer) -> Result<Outcome> {
        writer.delete_document(self.kind, self.id)
    }
}
