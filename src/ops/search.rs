//! Searching tasks, comments, plans, docs and memory at once.

use std::{cmp::Reverse, collections::VecDeque};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Reader, task::Page};
use crate::{
    model::{
        Alias, Id, Result, Status, TaskNumber,
        search::{SearchQuery, Searched, snippet},
    },
    store::{CommentRow, DocumentRow, Indexed, MemoryRow, TaskRow},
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
        let named =
            reader.task_named_by(&self.text)?.filter(|_| self.kind.is_none_or(|kind| kind == Searched::Task));
        let named =
            named.map(|task| Indexed { project: task.project, kind: Searched::Task, row: task.key.0 });

        // Matches come oldest first within each project and kind, so only each run's tail is kept.
        let mut runs: Vec<VecDeque<Indexed>> = Vec::new();
        let mut total = usize::from(named.is_some());
        reader.store.each_match(&query, reader.scope()?, self.kind, |hit| {
            total += usize::from(Some(hit) != named);
            match runs.last_mut().filter(|run| {
                run.back().is_some_and(|last| (last.project, last.kind) == (hit.project, hit.kind))
            }) {
                Some(run) => {
                    run.push_back(hit);
                    run.drain(..run.len().saturating_sub(wanted.max(1)));
                }
                None => runs.push([hit].into()),
            }
        })?;
        let mut by_title = Vec::new();
        for first in runs.iter().filter_map(VecDeque::front).filter(|first| first.kind == Searched::Task) {
            by_title.extend(
                reader
                    .store
                    .title_matches(&query, first.project, wanted)?
                    .into_iter()
                    .map(|row| Indexed { row, ..*first }),
            );
        }
        let mut others: Vec<_> = runs.into_iter().flatten().collect();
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
