//! A task as every interface shows it.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Actor, Alias, Attention, Comment, GoalPart, Id, Label, Plan, Priority, Progress, Project, Status,
    TaskNumber, TaskType, Timestamp, keyword::keywords,
};

/// A task with this label is not offered to agents.
pub const NEEDS_TRIAGE: &str = "needs-triage";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub id: Id,
    pub seq: i64,
    #[serde(rename = "ref")]
    pub number: TaskNumber,
    /// Rises with every change to the task's own fields, labels or dependencies.
    pub rev: u32,
    pub project_id: Id,
    pub project: Project,
    pub title: String,
    /// The plain words that it was last submitted with. Left out of lists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    pub description: String,
    #[serde(rename = "type")]
    pub kind: TaskType,
    pub status: Status,
    pub priority: Priority,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub assignee: String,
    /// Who claimed it, while it is in Doing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<Actor>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due_at: Option<Timestamp>,
    /// Who created it.
    pub actor: Actor,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub external_ref: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archived_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub project_path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<TaskNumber>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<TaskNumber>,
    /// Whether `task next` may offer it.
    pub ready: bool,
    /// Why a task in To do is not ready.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting_for: Vec<Wait>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Label>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plans: Vec<Plan>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<Comment>,
    /// Its part in a goal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<GoalPart>,
    /// Imported fields that have no place of their own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extra: BTreeMap<String, serde_json::Value>,
}

/// A task without its long texts, as a board or a tree shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Card {
    pub id: Id,
    #[serde(rename = "ref")]
    pub number: TaskNumber,
    pub project: Alias,
    pub title: String,
    #[serde(rename = "type")]
    pub kind: TaskType,
    pub status: Status,
    pub priority: Priority,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub assignee: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<Actor>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<TaskNumber>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting_for: Vec<Wait>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub archived: bool,
    /// Only on the board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
    /// Only on the board, and in `status`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attention: Option<Attention>,
}

impl Card {
    pub fn is_running(&self) -> bool {
        matches!(self.attention, Some(Attention::Running(_)))
    }

    /// The holder, or else the assignee.
    pub fn owner(&self) -> Option<Actor> {
        self.holder.clone().or_else(|| (!self.assignee.is_empty()).then(|| Actor::named(&self.assignee)))
    }
}

impl From<&Task> for Card {
    fn from(task: &Task) -> Self {
        Self {
            id: task.id,
            number: task.number,
            project: task.project.alias.clone(),
            title: task.title.clone(),
            kind: task.kind,
            status: task.status,
            priority: task.priority,
            assignee: task.assignee.clone(),
            holder: task.holder.clone(),
            labels: task.labels.iter().map(|label| label.name.clone()).collect(),
            due_at: task.due_at,
            needs: task.needs.clone(),
            waiting_for: task.waiting_for.clone(),
            archived: task.archived_at.is_some(),
            progress: None,
            attention: None,
        }
    }
}

/// One reason why a task in To do is not ready.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Wait {
    /// It needs tasks that are still open: the first few, and how many more.
    Dependencies { tasks: Vec<TaskNumber>, more: usize },
    /// It is an unassigned parent with open subtasks: the first few, and how many more.
    Subtasks { tasks: Vec<TaskNumber>, more: usize },
    /// It goes with an assigned task above it, which is taken as a whole.
    Tree { task: TaskNumber, assignee: String },
    /// A person has yet to answer.
    Questions { open: usize },
    /// It is a goal's Worker, and another that may change the same files is in Doing.
    Files { task: TaskNumber },
    /// It has the `needs-triage` label.
    Triage,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (lead, tasks, more) = match self {
            Self::Dependencies { tasks, more } => ("needs", tasks, more),
            Self::Subtasks { tasks, more } => ("has open subtasks", tasks, more),
            Self::Tree { task, assignee } => return write!(f, "goes with {task}, assigned to {assignee}"),
            Self::Questions { open } => {
                return write!(f, "has {}", super::text::count(*open, "open question"));
            }
            Self::Files { task } => return write!(f, "shares files with {task}"),
            Self::Triage => return f.write_str("needs triage"),
        };
        write!(f, "{lead} {}", TaskNumber::join(tasks, ", "))?;
        if *more > 0 {
            write!(f, " and {more} more")?;
        }
        Ok(())
    }
}

keywords! {
    Relation, "relation" {
        Parent = "parent",
        Subtask = "subtask",
        Needs = "needs",
        NeededBy = "needed_by",
    }
}

impl Relation {
    pub fn title(self) -> &'static str {
        match self {
            Self::Parent => "Parent",
            Self::Subtask => "Subtask",
            Self::Needs => "Needs",
            Self::NeededBy => "Needed by",
        }
    }
}

/// A neighbouring task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub relation: Relation,
    #[serde(rename = "ref")]
    pub number: TaskNumber,
    pub title: String,
    pub status: Status,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub archived: bool,
}

keywords! {
    #[derive(Default)]
    TaskSort, "sort order" {
        /// The board's order: priority, then rank. A list of done tasks alone is newest first.
        #[default]
        Priority = "priority",
        Created = "created",
        Updated = "updated",
        Seq = "seq",
        Title = "title",
    }
}
