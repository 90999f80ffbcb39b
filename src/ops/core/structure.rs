//! The shape of subtasks and dependencies: no cycles, and no trees past the depth limit.

use std::collections::HashSet;

use super::{Reader, Writer};
use crate::{
    model::{
        Error, Result, TaskNumber,
        graph::{Cycle, find_cycle},
        limits::SUBTASK_DEPTH,
    },
    store::TaskRow,
};

impl Reader<'_> {
    /// The task's parent, its parent, and so on, to one step past the depth limit.
    pub(in crate::ops) fn ancestors(&self, task: &TaskRow) -> Result<Vec<TaskRow>> {
        let mut ancestors: Vec<TaskRow> = Vec::new();
        while let Some(parent) = ancestors.last().unwrap_or(task).parent
            && ancestors.len() <= SUBTASK_DEPTH
        {
            ancestors.push(self.store.get(parent)?);
        }
        Ok(ancestors)
    }

    pub(in crate::ops) fn descendants(&self, task: TaskNumber) -> Result<Vec<TaskNumber>> {
        Ok(self.generations(task)?.concat())
    }

    /// The task's subtasks, their subtasks, and so on. It ends even on a cycle that is yet to be refused.
    fn generations(&self, task: TaskNumber) -> Result<Vec<Vec<TaskNumber>>> {
        let mut seen = HashSet::from([task]);
        let mut generations: Vec<Vec<TaskNumber>> = Vec::new();
        loop {
            let mut next = Vec::new();
            for parent in generations.last().map_or(&[task][..], Vec::as_slice) {
                next.extend(
                    self.store
                        .subtask_numbers_of(*parent)?
                        .into_iter()
                        .filter(|subtask| seen.insert(*subtask)),
                );
            }
            if next.is_empty() {
                return Ok(generations);
            }
            generations.push(next);
        }
    }

    /// How many levels of subtasks the tree would have, with `task` below `parent`.
    pub(in crate::ops) fn depth_with(&self, task: TaskNumber, parent: TaskNumber) -> Result<usize> {
        Ok(self.ancestors(&self.store.get(parent)?)?.len() + 1 + self.generations(task)?.len())
    }

    pub(in crate::ops) fn cycle_through(
        &self,
        tasks: impl IntoIterator<Item = TaskNumber>,
    ) -> Result<Option<Cycle>> {
        find_cycle(tasks, |task| {
            Ok([self.store.needs_of(task)?, self.store.subtask_numbers_of(task)?].concat())
        })
    }

    pub(in crate::ops) fn too_deep(task: TaskNumber) -> Error {
        Error::invalid(
            format!("{task} would take its tree over the limit of {SUBTASK_DEPTH} levels of subtasks"),
            "choose a parent higher up",
        )
    }
}

impl Writer<'_> {
    /// The tasks whose links have changed, for a caller that mends or checks them by itself.
    pub(in crate::ops) fn take_relinked(&mut self) -> Vec<TaskNumber> {
        std::mem::take(&mut self.pending.relinked).into_iter().collect()
    }

    pub(super) fn check_structure(&mut self) -> Result<()> {
        // A task that nothing waits for is on no cycle, which spares walking a long chain from its end.
        let mut awaited = Vec::new();
        for number in self.take_relinked() {
            let parent = self.store.get::<TaskRow>(number)?.parent;
            if parent.is_some() || !self.store.dependents_of(number)?.is_empty() {
                awaited.push((number, parent));
            }
        }
        if let Some(cycle) = self.cycle_through(awaited.iter().map(|(task, _)| *task))? {
            return Err(cycle.refusal());
        }
        for (task, parent) in awaited {
            if let Some(parent) = parent
                && self.depth_with(task, parent)? > SUBTASK_DEPTH
            {
                return Err(Reader::too_deep(task));
            }
        }
        Ok(())
    }
}
