//! Where a goal stands, and stopping it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Alias, Card, Error, GoalPart, GoalRole, Id, Result, Status, TaskNumber, keywords},
    ops::{Command, Query, Reader, Writer},
    store::{Lane, ProjectRow, TaskRow},
};

keywords! {
    GoalState, "state" {
        /// Something is ready, or in Doing.
        Open = "open",
        /// Nothing can go on without a person.
        Blocked = "blocked",
        /// The final audit has passed.
        Done = "done",
        Cleared = "cleared",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GoalStatus {
    pub slug: Alias,
    pub title: String,
    pub state: GoalState,
    /// The ids of its docs: the brief, then the plan.
    pub docs: Vec<Id>,
    /// The final audit comes last, with any work that was added for it.
    pub checkpoints: Vec<CheckpointStatus>,
    /// What may be taken now. Workers here whose files overlap can only be claimed one at a time.
    pub ready: Vec<TaskNumber>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckpointStatus {
    #[serde(flatten)]
    pub own: GoalTask,
    pub tasks: Vec<GoalTask>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GoalTask {
    #[serde(flatten)]
    pub card: Card,
    #[serde(flatten)]
    pub part: GoalPart,
}

impl Reader<'_> {
    fn goal(&self, slug: &str) -> Result<ProjectRow> {
        let project = self.project(slug)?;
        if self.store.goal_tasks(project.key)?.is_empty() {
            return Err(Error::invalid(
                format!("project {} is not a goal", project.alias),
                "make one with `backlog goal seed FILE`",
            ));
        }
        Ok(project)
    }

    pub(super) fn goal_status(&self, project: &ProjectRow) -> Result<GoalStatus> {
        let tasks = self.store.goal_tasks(project.key)?;
        let present = |task: &TaskRow| {
            let part = task.part()?.clone();
            let card = self.progress(task).and_then(|progress| {
                Ok(Card { progress: Some(progress), ..self.present_card(task.clone())? })
            });
            Some(card.map(|card| GoalTask { card, part }))
        };
        let is_head = |task: &&TaskRow| task.plays(GoalRole::Checkpoint) || task.plays(GoalRole::FinalAudit);
        let mut checkpoints = Vec::new();
        for head in tasks.iter().filter(is_head) {
            let parent = head.plays(GoalRole::Checkpoint).then_some(head.key);
            let below = tasks.iter().filter(|task| task.parent == parent && !is_head(task));
            let mut below: Vec<_> = below.filter_map(present).collect::<Result<_>>()?;
            below.sort_by_key(|task| task.part.role);
            checkpoints.extend(present(head).transpose()?.map(|own| CheckpointStatus { own, tasks: below }));
        }
        let on_board =
            |status| tasks.iter().filter(move |task| task.status == status && task.lane == Lane::Active);
        let ready: Vec<_> = on_board(Status::Todo).map(|task| task.key).collect();
        let state = match () {
            () if tasks
                .iter()
                .any(|task| task.plays(GoalRole::FinalAudit) && task.status == Status::Done) =>
            {
                GoalState::Done
            }
            () if tasks.iter().all(|task| task.lane == Lane::Archived) => GoalState::Cleared,
            () if ready.is_empty() && on_board(Status::Doing).next().is_none() => GoalState::Blocked,
            () => GoalState::Open,
        };
        let mut docs = self.store.docs_of(project.key)?;
        docs.sort_by_key(|doc| doc.key);
        let docs = docs.into_iter().map(|doc| doc.id).collect();
        Ok(GoalStatus {
            slug: project.alias.clone(),
            title: project.name.clone(),
            state,
            docs,
            checkpoints,
            ready,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowGoal {
    pub slug: String,
}

impl Query for ShowGoal {
    type Reply = GoalStatus;

    fn run(self, reader: &Reader) -> Result<GoalStatus> {
        reader.goal_status(&reader.goal(&self.slug)?)
    }
}

impl Writer<'_> {
    /// Saves each task of a goal's project as `change` leaves it.
    fn change_goal(
        &mut self,
        slug: &str,
        change: impl Fn(&Self, TaskRow) -> Result<TaskRow>,
    ) -> Result<GoalStatus> {
        let project = self.goal(slug)?;
        for number in self.store.tasks_of_project(project.key)? {
            let before = self.task(number)?;
            self.save_task(&before, change(self, before.clone())?, None)?;
        }
        self.settle()?;
        self.goal_status(&project)
    }
}

/// Puts every task that is in Doing back in To do, which also ends any run on one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PauseGoal {
    pub slug: String,
}

impl Command for PauseGoal {
    type Reply = GoalStatus;

    fn run(self, writer: &mut Writer) -> Result<GoalStatus> {
        writer.change_goal(&self.slug, |writer, task| {
            if task.status == Status::Doing { writer.in_status(task, Status::Todo) } else { Ok(task) }
        })
    }
}

/// Archives every task. The brief, the plan and the memory stay. Giving up unjudged work is for people.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClearGoal {
    pub slug: String,
}

impl Command for ClearGoal {
    type Reply = GoalStatus;

    fn run(self, writer: &mut Writer) -> Result<GoalStatus> {
        if writer.goal_status(&writer.goal(&self.slug)?)?.state != GoalState::Done {
            writer.caller.require_person("clearing a goal that is not done")?;
        }
        writer.change_goal(&self.slug, |writer, task| {
            Ok(TaskRow { archived_at: task.archived_at.or(Some(writer.now)), ..task })
        })
    }
}
