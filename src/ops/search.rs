//! Searching tasks, comments, plans, docs and memory at once.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Reader, task::Page};
use crate::{
    model::{
        Alias, Id, Result, Status, TaskNumber,
        search::{SearchQuery, Searched, snippet},
    },
    store::{CommentRow, DocumentRow, Indexed, MemoryRow, Sought, TaskRow},
};

/// Lists a task named by its number first, then tasks that match by their title, then each kind in
/// turn, newest first. Archived tasks are included.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Search {
    pub text: String,
    pub kind: Option<Searched>,
    pub offset: usize,
    /// All of them, if there is none.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Found {
    pub page: Page,
    pub results: Vec<Hit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    pub kind: Searched,
    pub id: Id,
    /// The task that it is, or belongs to.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskNumber>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub archived: bool,
    pub project: Alias,
    /// For a comment, its task's title; for memory, its key and tags.
    pub title: String,
    pub snippet: String,
}

impl Reader<'_> {
    /// The task that a search text names by its number.
    pub(super) fn task_named_by(&self, text: &str) -> Result<Option<TaskRow>> {
        let found =
            text.parse::<TaskNumber>().ok().map(|number| self.store.find::<TaskRow>(number)).transpose()?;
        Ok(found.flatten().filter(|task| task.live))
    }

    fn present_hit(&self, entry: Indexed, query: &SearchQuery) -> Result<Hit> {
        let (title, body) = self.searchable(entry)?;
        let (id, task) = match entry.kind {
            Searched::Task => {
                self.store.get::<TaskRow>(entry.row.into()).map(|task| (task.id, Some(task.key)))?
            }
            Searched::Memory => (self.store.get::<MemoryRow>(entry.row.into())?.id, None),
            Searched::Doc | Searched::Plan => self
                .store
                .get::<DocumentRow>(entry.row.into())
                .map(|document| (document.id, document.task))?,
            Searched::Comment => self
                .store
                .get::<CommentRow>(entry.row.into())
                .map(|comment| (comment.id, Some(comment.task)))?,
        };
        let task = task.map(|number| self.store.get::<TaskRow>(number)).transpose()?;
        Ok(Hit {
            kind: entry.kind,
            id,
            task: task.as_ref().map(|task| task.key),
            status: task.as_ref().map(|task| task.status),
            archived: task.as_ref().is_some_and(|task| task.archived_at.is_some()),
            project: self.project_of(entry.project)?.alias.clone(),
            snippet: snippet(if body.trim().is_empty() { &title } else { &body }, query),
            title: task.filter(|_| entry.kind == Searched::Comment).map_or(title, |task| task.title),
        })
    }
}

impl Query for Search {
    type Reply = Found;

    fn run(self, reader: &Reader) -> Result<Found> {
        let query = SearchQuery::parse(&self.text);
        let wanted = self.offset.saturating_add(self.limit.unwrap_or(usize::MAX));
        let sought = Sought { query: &query, project: reader.scope()?, kind: self.kind };
        let named = reader.task_named_by(&self.text)?.filter(|_| sought.covers(Searched::Task));
        let named =
            named.map(|task| Indexed { project: task.project, kind: Searched::Task, row: task.key.0 });

        let (mut others, mut total) = reader.store.newest_matches(&sought, wanted)?;
        if let Some(named) = named {
            total += usize::from(!reader.store.is_match(&sought, named)?);
        }
        let has_tasks = others.iter().any(|hit| hit.kind == Searched::Task);
        let mut by_title = if has_tasks { reader.store.title_matches(&sought, wanted)? } else { Vec::new() };
        by_title.sort_by_key(|hit| Reverse(hit.row));
        others.sort_by_key(|hit| (hit.kind, Reverse(hit.row)));

        let mut seen = std::collections::BTreeSet::new();
        let page = named
            .into_iter()
            .chain(by_title)
            .chain(others)
            .filter(|hit| seen.insert(*hit))
            .take(wanted)
            .skip(self.offset);
        let results: Vec<_> = page.map(|hit| reader.present_hit(hit, &query)).collect::<Result<_>>()?;
        Ok(Found { page: Page { count: results.len(), total }, results })
    }
}
