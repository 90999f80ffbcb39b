//! All that waits for a person.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Asked;
use crate::{
    model::{
        Alias, Handoff, NEEDS_TRIAGE, Priority, Result, Status, TaskNumber, TimeSpan, Timestamp, keywords,
    },
    ops::{Query, Reader, task::Page},
    store::{Lane, TaskRow},
};

keywords! {
    Wanted, "kind" {
        Test = "to_test",
        Unblock = "blocked",
        Answer = "question",
        /// In Doing, with no change, comment or plan for a while.
        Stale = "stale",
        Triage = "needs_triage",
    }
}

/// Longest wait first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowInbox {
    pub stale_after: TimeSpan,
    /// All of it, if there is none.
    pub limit: Option<usize>,
}

impl ShowInbox {
    pub fn first(limit: usize) -> Self {
        Self { stale_after: TimeSpan::days(1), limit: Some(limit) }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inbox {
    pub page: Page,
    pub counts: BTreeMap<Wanted, usize>,
    pub items: Vec<InboxItem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InboxItem {
    pub kind: Wanted,
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub project: Alias,
    pub title: String,
    pub status: Status,
    pub priority: Priority,
    pub since: Timestamp,
    /// The summary, the reason, the question or the holder.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Handoff>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Asked>,
}

impl Query for ShowInbox {
    type Reply = Inbox;

    fn run(self, reader: &Reader) -> Result<Inbox> {
        let (store, limit) = (reader.store, self.limit.unwrap_or(usize::MAX));
        let projects = reader.projects_in_scope()?;
        let scope = projects.first().filter(|_| projects.len() == 1).map(|only| only.key);
        let in_scope = |key| projects.iter().any(|project| project.key == key);
        let mut counts: BTreeMap<_, _> = Wanted::ALL.into_iter().map(|kind| (kind, 0)).collect();
        let (mut waiting, mut latest) = (Vec::new(), None);
        for lane in
            store.lanes(scope)?.into_iter().filter(|lane| lane.lane == Lane::Active && in_scope(lane.project))
        {
            let cutoff = reader.now.minus(self.stale_after.length);
            let (kind, before, count) = match lane.status {
                Status::Review => (Wanted::Test, Timestamp(i64::MAX), lane.size as usize),
                Status::Blocked => (Wanted::Unblock, Timestamp(i64::MAX), lane.size as usize),
                Status::Doing => (Wanted::Stale, cutoff, store.count_waiting(&lane, cutoff)?),
                Status::Todo | Status::Done => continue,
            };
            *counts.entry(kind).or_default() += count;
            // With many projects, most lanes hold nothing that could still make the page.
            let before =
                latest.map_or(before, |latest: Timestamp| before.min(Timestamp(latest.0.saturating_add(1))));
            let found = store.longest_waiting(&lane, before, limit)?;
            waiting.extend(found.into_iter().map(|(since, task)| (since, kind, task, None)));
            if waiting.len() > limit {
                waiting.sort_by_key(|(since, kind, task, _)| (*since, *kind, *task));
                waiting.truncate(limit);
                latest = waiting.last().map(|(since, ..)| *since);
            }
        }
        let mut add = |since, kind, task, question| {
            *counts.entry(kind).or_default() += 1;
            waiting.push((since, kind, task, question));
        };
        for row in store.questions(scope, false)? {
            let task: TaskRow = store.get(row.task)?;
            if task.standing().is_open() && in_scope(task.project) {
                add(row.created_at, Wanted::Answer, row.task, Asked::of(&row));
            }
        }
        for (_, since, task) in
            store.waiting_with_label(NEEDS_TRIAGE)?.into_iter().filter(|(project, ..)| in_scope(*project))
        {
            add(since, Wanted::Triage, task, None);
        }
        waiting.sort_by_key(|(since, kind, task, _)| (*since, *kind, *task));
        let items: Vec<_> = waiting
            .into_iter()
            .take(limit)
            .map(|(since, kind, task, question)| item(reader, since, kind, task, question))
            .collect::<Result<_>>()?;
        Ok(Inbox { page: Page { count: items.len(), total: counts.values().sum() }, counts, items })
    }
}

fn item(
    reader: &Reader,
    since: Timestamp,
    kind: Wanted,
    task: TaskNumber,
    question: Option<Asked>,
) -> Result<InboxItem> {
    let task: TaskRow = reader.store.get(task)?;
    let history = reader.history(&task)?;
    let handoff =
        history.handoff(&task).filter(|_| kind == Wanted::Unblock).map(|(_, handoff)| handoff.clone());
    let detail = match kind {
        Wanted::Test => history.submission().map(|submission| submission.summary.clone()),
        Wanted::Unblock => handoff.as_ref().map(|handoff| handoff.why.clone()),
        Wanted::Answer => question.as_ref().map(|asked| asked.question.text.clone()),
        Wanted::Stale => task.holder.as_ref().map(|holder| format!("held by {holder}")),
        Wanted::Triage => None,
    };
    let project = reader.project_of(task.project)?.alias.clone();
    let TaskRow { key, title, status, priority, .. } = task;
    Ok(InboxItem {
        kind,
        task: key,
        project,
        title,
        status,
        priority,
        since,
        detail: detail.unwrap_or_default(),
        handoff,
        question,
    })
}
