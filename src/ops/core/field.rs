//! The fields of a task that a write can change.

use crate::{
    model::keywords,
    store::{Record, TaskRow},
};

keywords! {
    /// As events, conflicts and a task's `field_revs` name them.
    Field, "field" {
        Live = "live",
        Status = "status",
        Priority = "priority",
        Rank = "rank",
        Kind = "type" | "kind",
        Assignee = "assignee",
        Holder = "holder",
        Parent = "parent",
        DueAt = "due_at",
        ArchivedAt = "archived_at",
        Title = "title",
        Source = "source",
        ExternalRef = "external_ref",
        ProjectPath = "project_path",
        Description = "description",
        Labels = "labels",
        Needs = "needs",
    }
}

impl Field {
    /// Those that are columns and differ. The other columns only follow from these.
    pub fn changed(before: &TaskRow, after: &TaskRow) -> impl Iterator<Item = Self> + use<> {
        before.changed_columns(after).into_iter().filter_map(|column| column.parse().ok())
    }

    /// As a conflict shows it; empty for one that no edit sets in the task's row.
    pub fn shown(self, task: &TaskRow) -> String {
        fn optional(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        match self {
            Self::Title => task.title.clone(),
            Self::Kind => task.kind.to_string(),
            Self::Status => task.status.to_string(),
            Self::Priority => task.priority.to_string(),
            Self::Assignee => task.assignee.clone(),
            Self::Holder => optional(task.holder.as_ref()),
            Self::DueAt => optional(task.due_at),
            Self::Parent => optional(task.parent),
            Self::Source => task.source.clone(),
            Self::ExternalRef => task.external_ref.clone(),
            Self::ProjectPath => task.project_path.clone(),
            Self::Live | Self::Rank | Self::ArchivedAt | Self::Description | Self::Labels | Self::Needs => {
                String::new()
            }
        }
    }
}
