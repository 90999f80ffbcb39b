//! Several changes as one: all or none, and one step for undo.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Command, Writer,
    comment::AddComment,
    dependency::{AddDependencies, RemoveDependencies},
    task::{ArchiveTask, DeleteTask, MoveTasks, RankTask, UpdateTask},
};
use crate::model::Result;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Move(MoveTasks),
    Update(Box<UpdateTask>),
    Rank(RankTask),
    Archive(ArchiveTask),
    Delete(DeleteTask),
    Comment(AddComment),
    AddDependencies(AddDependencies),
    RemoveDependencies(RemoveDependencies),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Batch {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Applied {
    /// False if everything already was as the steps would have it.
    pub changed: bool,
}

impl Command for Batch {
    type Reply = Applied;

    fn run(self, writer: &mut Writer) -> Result<Applied> {
        for step in self.steps {
            match step {
                Step::Move(step) => step.run(writer).map(drop),
                Step::Update(step) => step.run(writer).map(drop),
                Step::Rank(step) => step.run(writer).map(drop),
                Step::Archive(step) => step.run(writer).map(drop),
                Step::Delete(step) => step.run(writer).map(drop),
                Step::Comment(step) => step.run(writer).map(drop),
                Step::AddDependencies(step) => step.run(writer).map(drop),
                Step::RemoveDependencies(step) => step.run(writer).map(drop),
            }?;
        }
        Ok(Applied { changed: writer.has_changed_anything() })
    }
}
