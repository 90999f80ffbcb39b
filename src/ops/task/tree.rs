//! A task with all that lies below it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Card, Result, TaskRef, limits::SUBTASK_DEPTH},
    ops::{Query, Reader},
    store::TaskRow,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowTree {
    pub task: TaskRef,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    /// The tasks above it, from the top down.
    pub ancestors: Vec<Card>,
    pub task: TreeNode,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TreeNode {
    #[serde(flatten)]
    pub card: Card,
    /// In the board's order.
    pub subtasks: Vec<TreeNode>,
}

impl Query for ShowTree {
    type Reply = Tree;

    fn run(self, reader: &Reader) -> Result<Tree> {
        let task = reader.task(self.task)?;
        let ancestors = reader.ancestors(&task)?.into_iter().rev().map(|above| reader.present_card(above));
        Ok(Tree { ancestors: ancestors.collect::<Result<_>>()?, task: node(reader, task, SUBTASK_DEPTH)? })
    }
}

fn node(reader: &Reader, task: TaskRow, levels_left: usize) -> Result<TreeNode> {
    let below = if levels_left > 0 { reader.store.subtasks_of(task.key)? } else { Vec::new() };
    Ok(TreeNode {
        subtasks: below
            .into_iter()
            .map(|subtask| node(reader, subtask, levels_left - 1))
            .collect::<Result<_>>()?,
        card: reader.present_card(task)?,
    })
}
