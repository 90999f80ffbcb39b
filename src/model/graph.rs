//! Cycles in "waits for": a task waits for what it needs, and a parent for its subtasks.

use std::collections::HashMap;

use super::{Error, Result, TaskNumber};

/// A path that ends at the task where it starts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cycle(pub Vec<TaskNumber>);

impl Cycle {
    /// Each `(waiter, awaited)` step.
    pub fn steps(&self) -> impl Iterator<Item = (TaskNumber, TaskNumber)> {
        self.0.iter().copied().zip(self.0.iter().copied().skip(1))
    }

    pub fn refusal(&self) -> Error {
        Error::refused(
            format!(
                "that would make a cycle, in which each task waits for the next: {}",
                TaskNumber::join(&self.0, " → ")
            ),
            "remove one of these links first; a parent waits for its subtasks",
        )
    }
}

/// Walks everything that `starts` wait for, once, and stops at the first cycle.
pub fn find_cycle(
    starts: impl IntoIterator<Item = TaskNumber>,
    mut awaited_by: impl FnMut(TaskNumber) -> Result<Vec<TaskNumber>>,
) -> Result<Option<Cycle>> {
    // A task maps to its place on the path, or to nothing once all below it is known to be sound.
    let mut seen: HashMap<TaskNumber, Option<usize>> = HashMap::new();
    let mut path: Vec<(TaskNumber, Vec<TaskNumber>)> = Vec::new();
    let mut starts = starts.into_iter();
    loop {
        let next = match path.last_mut() {
            Some((_, untried)) => untried.pop(),
            None => starts.next(),
        };
        let Some(task) = next else {
            let Some((sound, _)) = path.pop() else { return Ok(None) };
            seen.insert(sound, None);
            continue;
        };
        match seen.get(&task) {
            Some(None) => {}
            Some(Some(place)) => {
                let steps = path.iter().skip(*place).map(|(step, _)| *step);
                return Ok(Some(Cycle(steps.chain([task]).collect())));
            }
            None => {
                seen.insert(task, Some(path.len()));
                path.push((task, awaited_by(task)?));
            }
        }
    }
}
