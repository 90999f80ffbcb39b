//! The two doors through which every change to a task passes, but for its readiness and its time of last activity.
//! They apply the rules, raise the revision, log the events and note which checks must follow, so no operation can forget to.

use std::collections::BTreeSet;

use super::{Field, Reader, Subject, Writer};
use crate::{
    model::{
        EventAction, EventDetail, Result, Status, TaskNumber,
        rules::{self, Standing},
        search::Searched,
        text::quote,
    },
    store::{Lane, ProjectRow, TaskRow, TaskTextRow, tasks_in},
};

/// The task's lane as far as its own row tells. Whether it waits is settled afterwards.
pub(super) fn lane_of(task: &TaskRow) -> Lane {
    match task.lane {
        _ if !task.live => Lane::Deleted,
        _ if task.archived_at.is_some() => Lane::Archived,
        Lane::Waiting if task.status == Status::Todo => Lane::Waiting,
        _ => Lane::Active,
    }
}

impl Writer<'_> {
    pub(in crate::ops) fn insert_task(&mut self, mut task: TaskRow, text: TaskTextRow) -> Result<TaskRow> {
        self.judge(&task, Standing::NEW)?;
        task.lane = lane_of(&task);
        let task = self.store.insert_task(task)?;
        self.store.insert(text)?;
        self.log_creation(&task)?;
        self.new_tasks.insert(task.key);
        self.pending.unsettled.extend(task.parent);
        self.unsettle_if_to_do(&task);
        if task.parent.is_some() {
            self.pending.relinked.insert(task.key);
        }
        self.note_new_text(&task, Searched::Task, task.key.0);
        Ok(task)
    }

    /// `also` names a field that has changed outside the row.
    pub(in crate::ops) fn save_task(
        &mut self,
        before: &TaskRow,
        mut after: TaskRow,
        also: Option<Field>,
    ) -> Result<TaskRow> {
        if *before == after && also.is_none() {
            return Ok(after);
        }
        self.judge(&after, before.standing())?;
        if let Some(holder) = before.holder.as_ref().filter(|_| self.judging && after.status == Status::Todo)
        {
            rules::judge_release(self.caller, after.key, holder, before.holder_run.as_deref())?;
        }
        after.lane = lane_of(&after);
        if !self.is_new(after.key) {
            let fields: Vec<_> = Field::changed(before, &after).chain(also).collect();
            after.rev = before.rev.saturating_add(1);
            after.updated_at = self.now;
            after.field_revs.0.extend(fields.iter().map(|field| (field.to_string(), after.rev)));
            self.log_update(before, &after)?;
            self.announce_changes(before, &after, fields)?;
        }
        self.store.update_task(before, &after)?;
        self.note_task_text(before, &after)?;
        self.note_consequences(before, &after, also)?;
        self.unsettle_rivals(before, &after)?;
        self.stop_displaced_run(before, &after)?;
        if before.status != after.status
            && matches!(after.status, Status::Review | Status::Blocked)
            && self.project_of(after.project)?.push
        {
            self.to_push.insert(after.key);
        }
        Ok(after)
    }

    /// Saves the task, and if that closes a tree that was taken whole, closes its subtasks too.
    pub(in crate::ops) fn save_tree(
        &mut self,
        before: &TaskRow,
        after: TaskRow,
        also: Option<Field>,
    ) -> Result<()> {
        let task = self.save_task(before, after, also)?;
        if before.status == Status::Done || task.status != Status::Done || !task.is_taken_whole() {
            return Ok(());
        }
        let tree: BTreeSet<_> = self.descendants(task.key)?.into_iter().collect();
        for &number in &tree {
            let subtask = self.task(number)?;
            if subtask.standing().is_open() {
                let outside =
                    self.store.open_needs_of(number)?.into_iter().find(|needed| !tree.contains(needed));
                if let Some(needed) = outside.filter(|_| self.judging && !self.caller.is_person()) {
                    let message =
                        format!("closing {} would close {number}, which still needs {needed}", task.key);
                    return Err(self
                        .caller
                        .refusal(message, "finish that first, or use `backlog task handoff`"));
                }
                let closed = self.in_status(subtask.clone(), Status::Done)?;
                self.save_task(&subtask, closed, None)?;
            }
        }
        Ok(())
    }

    pub(in crate::ops) fn put_in(&mut self, task: TaskNumber, status: Status) -> Result<()> {
        let before = self.task(task)?;
        let after = self.in_status(before.clone(), status)?;
        self.save_tree(&before, after, None)
    }

    /// A comment or a plan shows that a task in Doing is being worked on, so it is not stale.
    pub(in crate::ops) fn note_activity(&mut self, task: TaskNumber) -> Result<()> {
        if self.is_new(task) {
            return Ok(());
        }
        let task: TaskRow = self.store.get(task)?;
        if task.status == Status::Doing {
            self.store.update_task(&task, &TaskRow { updated_at: self.now, ..task.clone() })
        } else {
            Ok(())
        }
    }

    pub(in crate::ops) fn unsettle(&mut self, task: TaskNumber) {
        self.pending.unsettled.insert(task);
    }

    pub(in crate::ops) fn unsettle_if_to_do(&mut self, task: &TaskRow) {
        if task.status == Status::Todo {
            self.unsettle(task.key);
        }
    }

    /// The task with this status and all that follows from it. Moving into Doing is a claim.
    pub(in crate::ops) fn in_status(&self, mut task: TaskRow, status: Status) -> Result<TaskRow> {
        let claims = status == Status::Doing;
        if claims && let Some(holder) = &task.holder {
            rules::judge_second_claim(self.caller, task.key, holder, task.holder_run.as_deref())?;
            if !self.caller.is_person() || *holder == self.caller.actor {
                return Ok(task);
            }
        }
        task.holder = claims.then(|| self.caller.actor.clone());
        task.holder_run = self.caller.run.clone().filter(|_| claims);
        task.started_in_run |= task.holder_run.is_some();
        task.reviewed |= status == Status::Review;
        if status != task.status {
            task.completed_at = (status == Status::Done).then_some(self.now);
            task.status_since = self.now;
            // However a person sends a task back or unblocks it, its rounds start afresh.
            let is_returned = matches!(
                (task.status, status),
                (Status::Review | Status::Blocked, Status::Todo | Status::Doing)
            );
            task.cycle = task.cycle.saturating_add((is_returned && self.caller.is_person()).into());
        }
        task.status = status;
        Ok(task)
    }

    fn judge(&self, task: &TaskRow, before: Standing) -> Result<()> {
        if !self.judging {
            return Ok(());
        }
        let (project, after) = (self.project_of(task.project)?, task.standing());
        let is_in_doing = |standing: Standing| standing.status == Status::Doing && standing.is_open();
        if is_in_doing(after)
            && !is_in_doing(before)
            && let Some(full) = self.doing_is_full(&project)?
        {
            return Err(self.caller.refusal(
                format!("{} cannot be claimed: {full}", task.key),
                "finish a task first, or wait for someone to",
            ));
        }
        self.check_turn(before, task)?;
        let checks = || {
            let history = self.history(task)?;
            Ok(rules::Checks { lacks: self.lacking_receipt(task, &history)?, loose_end: history.loose_end() })
        };
        rules::judge(self.caller, project.close_by, task.key, before, after, checks)
    }

    fn announce_changes(&mut self, before: &TaskRow, after: &TaskRow, fields: Vec<Field>) -> Result<()> {
        let subject = Subject::task(after);
        let name = format!("{} {}", after.key, quote(&after.title));
        let mut edited = Vec::new();
        for field in fields {
            let (action, verb) = match field {
                Field::Status => {
                    let summary =
                        format!("Changed status of {name} from {} to {}", before.status, after.status);
                    let detail = EventDetail {
                        from: Some(before.status),
                        to: Some(after.status),
                        ..EventDetail::default()
                    };
                    self.announce_with(subject, EventAction::StatusChanged, summary, detail)?;
                    continue;
                }
                Field::Live if after.live => (EventAction::Restored, "Restored"),
                Field::Live => (EventAction::Deleted, "Deleted"),
                Field::ArchivedAt if after.archived_at.is_some() => (EventAction::Archived, "Archived"),
                Field::ArchivedAt => (EventAction::Unarchived, "Restored"),
                // These are told by an event of their own.
                Field::Labels | Field::Needs => continue,
                Field::Holder if before.status != after.status => continue,
                _ => {
                    edited.push(field.to_string());
                    continue;
                }
            };
            self.announce(subject, action, format!("{verb} task {name}"))?;
        }
        if !edited.is_empty() {
            let detail = EventDetail { fields: edited, ..EventDetail::default() };
            self.announce_with(subject, EventAction::Updated, format!("Updated task {name}"), detail)?;
        }
        Ok(())
    }

    fn note_consequences(&mut self, before: &TaskRow, after: &TaskRow, also: Option<Field>) -> Result<()> {
        let opened_or_closed = before.standing().is_open() != after.standing().is_open();
        let moved = before.parent != after.parent;
        if opened_or_closed {
            let dependents = self.store.dependents_of(after.key)?;
            self.pending.unsettled.extend(dependents);
        }
        if opened_or_closed || moved {
            self.pending.unsettled.extend(before.parent.into_iter().chain(after.parent));
        }
        let (was_assigned, assigned) = (before.is_taken_whole(), after.is_taken_whole());
        if moved || was_assigned != assigned || (opened_or_closed && assigned) {
            self.pending.trees.insert(after.key);
        }
        if after.live && (moved || !before.live || also == Some(Field::Needs)) {
            self.pending.relinked.insert(after.key);
        }
        self.unsettle_if_to_do(after);
        Ok(())
    }
}

impl Reader<'_> {
    /// Says so, if the project's limit on Doing keeps the caller from claiming another task.
    pub(in crate::ops) fn doing_is_full(&self, project: &ProjectRow) -> Result<Option<String>> {
        let Some(limit) = project.limits.0.get(&Status::Doing).filter(|_| !self.caller.is_person()) else {
            return Ok(None);
        };
        let held = tasks_in(&self.store.lanes(Some(project.key))?, Status::Doing, &[Lane::Active]);
        Ok((held >= *limit as usize)
            .then(|| format!("Doing in {} is at its limit of {limit}", project.alias)))
    }
}
