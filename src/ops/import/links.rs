//! Dependencies and parents, which are made last because they may point forwards.

use super::{DanglingLink, Importer};
use crate::{
    model::{
        Result, TaskNumber,
        import::{LinkKind, LinkRecord},
        limits::SUBTASK_DEPTH,
    },
    ops::{Reader, Writer},
    store::TaskRow,
};

impl Importer<'_, '_> {
    fn linked_task(&self, foreign_id: &str) -> Result<Option<TaskNumber>> {
        match self.project {
            _ if let Some(first) = self.identities.firsts.get(foreign_id) => Ok(Some(*first)),
            Some(project) => self.writer.store.task_with_key(project, &self.key(foreign_id)),
            None => Ok(foreign_id.parse().ok().and_then(|id| self.restored.tasks.get(&id).copied())),
        }
    }

    pub(super) fn link(&mut self) -> Result<()> {
        for (task, from, links) in std::mem::take(&mut self.links) {
            for LinkRecord { kind, target } in links {
                match (self.linked_task(&target)?, kind) {
                    (None, _) => self.report.dangling_links.push(DanglingLink {
                        task,
                        from: from.clone(),
                        to: target,
                        kind,
                    }),
                    (Some(needs), LinkKind::Needs) => self.add_dependency(task, needs)?,
                    (Some(waiter), LinkKind::Blocks) => self.add_dependency(waiter, task)?,
                    (Some(parent), LinkKind::Parent) => self.set_parent(task, parent)?,
                    (Some(_), LinkKind::Related) => {}
                }
            }
        }
        Ok(())
    }

    fn add_dependency(&mut self, task: TaskNumber, needs: TaskNumber) -> Result<()> {
        if self.writer.set_dependency(task, needs, true)? {
            self.report.dependencies += 1;
            self.linked.insert((task, needs, LinkKind::Needs));
        }
        Ok(())
    }

    fn set_parent(&mut self, number: TaskNumber, parent: TaskNumber) -> Result<()> {
        let task = self.writer.task(number)?;
        match task.parent {
            Some(first) if first == parent => {}
            Some(first) => self
                .report
                .warnings
                .push(format!("{number} has a second parent, {parent}; it stays under {first}")),
            None if self.writer.depth_with(number, parent)? > SUBTASK_DEPTH => {
                self.report.warnings.push(Reader::too_deep(number).message)
            }
            None => {
                self.writer.save_task(&task, TaskRow { parent: Some(parent), ..task.clone() }, None)?;
                self.report.subtasks += 1;
                self.linked.insert((parent, number, LinkKind::Parent));
            }
        }
        Ok(())
    }

    /// Other tools allow cycles. One imported link of each is left out, and named.
    pub(super) fn break_cycles(&mut self) -> Result<()> {
        let linked = self.writer.take_relinked();
        while let Some(cycle) = self.writer.cycle_through(linked.iter().copied())? {
            let (waiter, awaited) = self.cut(cycle.steps().collect())?.ok_or_else(|| cycle.refusal())?;
            let path = TaskNumber::join(&cycle.0, " → ");
            self.report
                .warnings
                .push(format!("{waiter} does not wait for {awaited}, which would make a cycle: {path}"));
        }
        Ok(())
    }

    /// Removes one of the steps that this import made, a dependency rather than a parent.
    fn cut(&mut self, steps: Vec<(TaskNumber, TaskNumber)>) -> Result<Option<(TaskNumber, TaskNumber)>> {
        for &(waiter, awaited) in steps.iter().rev() {
            if self.linked.remove(&(waiter, awaited, LinkKind::Needs)) {
                let remove = |writer: &mut Writer| writer.set_dependency(waiter, awaited, false);
                // Undo knows nothing of what lies under a new task.
                if self.writer.is_new(waiter) { self.writer.unlogged(remove) } else { remove(self.writer) }?;
                self.report.dependencies -= 1;
                return Ok(Some((waiter, awaited)));
            }
        }
        for &(waiter, awaited) in steps.iter().rev() {
            let subtask = self.writer.task(awaited)?;
            if self.linked.remove(&(waiter, awaited, LinkKind::Parent)) {
                self.writer.save_task(&subtask, TaskRow { parent: None, ..subtask.clone() }, None)?;
                self.report.subtasks -= 1;
                return Ok(Some((waiter, awaited)));
            }
        }
        Ok(None)
    }
}
