//! Whether a task is ready. The answer is stored as the task's lane, so that finding the next
//! task never walks past those that wait; the reasons are worked out when they are shown.

use super::{Reader, Writer};
use crate::{
    model::{NEEDS_TRIAGE, Result, Status, TaskNumber, Wait},
    store::{Lane, TaskRow},
};

/// The first few tasks, and how many more there are.
fn first_few(mut tasks: Vec<TaskNumber>) -> Option<(Vec<TaskNumber>, usize)> {
    const NAMED: usize = 8;
    let more = tasks.len().saturating_sub(NAMED);
    tasks.truncate(NAMED);
    (!tasks.is_empty()).then_some((tasks, more))
}

impl TaskRow {
    /// Whether its subtasks go to whoever takes it. Those of a goal each have their own turn.
    pub(super) fn is_taken_whole(&self) -> bool {
        !self.assignee.is_empty() && self.goal.is_none()
    }
}

impl Reader<'_> {
    /// Why a task that is stored as waiting waits.
    pub(in crate::ops) fn stored_waits(&self, task: &TaskRow) -> Result<Vec<Wait>> {
        if task.lane == Lane::Waiting { self.waits(task) } else { Ok(Vec::new()) }
    }

    /// The definition of "ready": a task on the board in To do, with none of these.
    fn waits(&self, task: &TaskRow) -> Result<Vec<Wait>> {
        let mut waits = Vec::new();
        if let Some((tasks, more)) = first_few(self.store.open_needs_of(task.key)?) {
            waits.push(Wait::Dependencies { tasks, more });
        }
        let taken_whole = |above: &TaskRow| above.standing().is_open() && above.is_taken_whole();
        if let Some(root) = self.ancestors(task)?.into_iter().rfind(taken_whole) {
            waits.push(Wait::Tree { task: root.key, assignee: root.assignee });
        }
        if !task.is_taken_whole()
            && let Some((tasks, more)) = first_few(self.store.open_subtasks_of(task.key)?)
        {
            waits.push(Wait::Subtasks { tasks, more });
        }
        waits.extend(self.rival_at_work(task)?.map(|task| Wait::Files { task }));
        if let open @ 1.. = self.store.open_questions_on(task.key)? {
            waits.push(Wait::Questions { open });
        }
        if self
            .store
            .labels_of_task(task.key)?
            .iter()
            .any(|label| label.name.eq_ignore_ascii_case(NEEDS_TRIAGE))
        {
            waits.push(Wait::Triage);
        }
        Ok(waits)
    }

    /// The lane that the task belongs in.
    pub(in crate::ops) fn settled_lane(&self, task: &TaskRow) -> Result<Lane> {
        if task.status != Status::Todo || !task.standing().is_open() {
            return Ok(super::task_writes::lane_of(task));
        }
        Ok(if self.waits(task)?.is_empty() { Lane::Active } else { Lane::Waiting })
    }
}

impl Writer<'_> {
    pub(super) fn update_readiness(&mut self) -> Result<()> {
        let mut unsettled = std::mem::take(&mut self.pending.unsettled);
        for tree in std::mem::take(&mut self.pending.trees) {
            unsettled.extend(self.descendants(tree)?);
        }
        for number in unsettled {
            let task: TaskRow = self.store.get(number)?;
            let lane = self.settled_lane(&task)?;
            if lane != task.lane {
                self.store.update_task(&task, &TaskRow { lane, ..task.clone() })?;
            }
        }
        Ok(())
    }
}
