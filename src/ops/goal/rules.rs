//! What holds for a goal's tasks besides what holds for every task.

use crate::{
    model::{GoalPart, GoalRole, Result, Role, Status, TaskNumber, Verdict, rules::Standing},
    ops::{Reader, Writer, delivery::History},
    store::{TaskRow, TaskTextRow},
};

impl TaskRow {
    pub(in crate::ops) fn part(&self) -> Option<&GoalPart> {
        self.goal.as_ref().map(|part| &part.0)
    }

    pub(in crate::ops) fn plays(&self, role: GoalRole) -> bool {
        self.part().is_some_and(|part| part.role == role)
    }

    fn is_at_work(&self) -> bool {
        self.status == Status::Doing && self.standing().is_open()
    }
}

impl Reader<'_> {
    /// The other Workers of its goal that may change a file that this one may.
    fn rivals(&self, task: &TaskRow) -> Result<Vec<TaskRow>> {
        let Some(own) = task.part().filter(|part| !part.files.is_empty()) else { return Ok(Vec::new()) };
        let mut rivals = self.store.goal_tasks(task.project)?;
        rivals.retain(|other| other.key != task.key && other.part().is_some_and(|part| part.overlaps(own)));
        Ok(rivals)
    }

    pub(in crate::ops) fn rival_at_work(&self, task: &TaskRow) -> Result<Option<TaskNumber>> {
        Ok(self.rivals(task)?.into_iter().find(TaskRow::is_at_work).map(|rival| rival.key))
    }

    /// The passing receipt that a task needs under the closing rule `judge`, unless it has it.
    pub(in crate::ops) fn lacking_receipt(&self, task: &TaskRow, history: &History) -> Result<Option<Role>> {
        if let Some(role) = task.part().and_then(|part| part.role.own_receipt()) {
            return Ok(history
                .rounds(role)
                .next_back()
                .is_none_or(|receipt| receipt.result == Verdict::Fail)
                .then_some(role));
        }
        let description =
            self.store.find::<TaskTextRow>(task.key)?.map(|text| text.description).unwrap_or_default();
        // A checkpoint's Judge gives its verdict on its own task, which has the same criteria.
        let judges =
            if task.plays(GoalRole::Checkpoint) { self.store.subtasks_of(task.key)? } else { Vec::new() };
        for judge in judges.iter().filter(|subtask| subtask.plays(GoalRole::Judge)) {
            if self.history(judge)?.is_approved(&description) {
                return Ok(None);
            }
        }
        Ok((!history.is_approved(&description)).then_some(Role::Judge))
    }

    /// In a goal the order is the plan, so an agent neither starts nor closes a task ahead of its turn.
    pub(in crate::ops) fn check_turn(&self, before: Standing, after: &TaskRow) -> Result<()> {
        let starts = after.is_at_work() && before.status != Status::Doing;
        if after.goal.is_none()
            || self.caller.is_person()
            || !(starts || (before.is_open() && !after.standing().is_open()))
        {
            return Ok(());
        }
        let earlier =
            [self.store.open_needs_of(after.key)?, self.store.open_subtasks_of(after.key)?].concat();
        let reason = match (earlier.first(), self.rival_at_work(after)?) {
            (Some(first), _) => format!("{first} comes first"),
            (None, Some(rival)) if starts => format!("{rival} is in Doing, and may change the same files"),
            _ => return Ok(()),
        };
        let message = format!("it is not {}'s turn: {reason}", after.key);
        Err(self.caller.refusal(message, "take what `backlog goal status` lists as ready"))
    }
}

impl Writer<'_> {
    /// A Worker that starts or stops changes which others are ready.
    pub(in crate::ops) fn unsettle_rivals(&mut self, before: &TaskRow, after: &TaskRow) -> Result<()> {
        if before.is_at_work() != after.is_at_work() {
            self.rivals(after)?.into_iter().for_each(|rival| self.unsettle(rival.key));
        }
        Ok(())
    }
}
