//! Telling whether a record is a task that an earlier import made.

use std::{
    cmp::Reverse,
    collections::{HashMap, VecDeque},
};

use super::Importer;
use crate::{
    model::{
        Error, Result, TaskNumber,
        import::{IdKind, TaskRecord},
        origin::Origin,
        text::quote,
    },
    store::{Key, ProjectRow, TaskRow, TaskTextRow},
};

#[derive(Default)]
pub(super) struct Identities {
    /// The task of the first record with each foreign id, which is the one that links mean.
    pub firsts: HashMap<String, TaskNumber>,
    namesakes: HashMap<String, Namesakes>,
    /// The project's tasks by source and external ref, read when first needed.
    references: Option<HashMap<(String, String), TaskNumber>>,
}

/// The tasks that share a reused id, under the keys `id`, `id~2`, `id~3` and so on.
#[derive(Default)]
struct Namesakes {
    count: usize,
    /// Those that no record of this import has turned out to be.
    unmatched: VecDeque<(TaskNumber, Origin)>,
}

pub(super) enum Found {
    Task(TaskNumber),
    /// It is on the board, but did not come from this source, so it does not follow it.
    Unkeyed(TaskNumber),
    /// The key to give the new task.
    Nothing(String),
}

fn numbered(key: &str, number: usize) -> String {
    if number == 1 { key.to_owned() } else { format!("{key}~{number}") }
}

impl Importer<'_, '_> {
    pub(super) fn key(&self, foreign_id: &str) -> String {
        format!("{}:{foreign_id}", self.source)
    }

    pub(super) fn identify(
        &mut self,
        project: Key<ProjectRow>,
        record: &TaskRecord,
        origin: &Origin,
    ) -> Result<Found> {
        let (store, key) = (self.writer.store, self.key(&record.foreign_id));
        if record.id_kind == IdKind::Reused {
            return self.among_namesakes(project, key, origin);
        }
        if self.identities.firsts.contains_key(&record.foreign_id) {
            return Err(Error::invalid(
                format!("an earlier record has the same id, {}", quote(&record.foreign_id)),
                "",
            ));
        }
        let earlier = match (store.task_with_key(project, &key)?, record.id_kind) {
            (None, IdKind::Ours) => {
                let task =
                    record.foreign_id.parse().ok().map(|id| store.find_live::<TaskRow>(id)).transpose()?;
                task.flatten().map(|task| task.key)
            }
            (None, IdKind::Reference) => {
                let references = self.identities.references.take();
                let references = references.map_or_else(|| store.tasks_by_reference(project), Ok)?;
                let reference = (record.fields.source.clone(), record.fields.external_ref.clone());
                self.identities.references.insert(references).get(&reference).copied()
            }
            (Some(task), _) => return Ok(Found::Task(task)),
            (None, _) => None,
        };
        Ok(earlier.map_or(Found::Nothing(key), Found::Unkeyed))
    }

    /// For a task of another workspace. Two workspaces may have given one key to the rows of different sheets.
    pub(super) fn identify_by_key(
        &self,
        project: Key<ProjectRow>,
        key: &str,
        origin: Option<&Origin>,
    ) -> Result<Found> {
        let (store, mut number) = (self.writer.store, 1);
        while let Some(task) = store.task_with_key(project, &numbered(key, number))? {
            let earlier = store.get::<TaskTextRow>(task)?.origin;
            if !self.writer.is_new(task)
                && origin.zip(earlier).is_none_or(|(origin, earlier)| origin.resembles(&earlier.0))
            {
                return Ok(Found::Task(task));
            }
            number += 1;
        }
        Ok(Found::Nothing(numbered(key, number)))
    }

    /// An id that may be another task's counts only with more evidence, or one sheet would overwrite another's rows.
    fn among_namesakes(&mut self, project: Key<ProjectRow>, key: String, origin: &Origin) -> Result<Found> {
        let store = self.writer.store;
        let mut namesakes = self.identities.namesakes.remove(&key).unwrap_or_default();
        while let Some(task) = store.task_with_key(project, &numbered(&key, namesakes.count + 1))? {
            namesakes.count += 1;
            if !self.writer.is_new(task) {
                let earlier = store.get::<TaskTextRow>(task)?.origin.unwrap_or_default();
                namesakes.unmatched.push_back((task, earlier.0));
            }
        }
        // Rows mostly keep their order, and comparing with all would be quadratic in a sheet of one title.
        let near = namesakes
            .unmatched
            .iter()
            .enumerate()
            .take(100)
            .filter(|(_, (_, earlier))| origin.resembles(earlier));
        let place =
            near.min_by_key(|(_, (_, earlier))| Reverse(origin.likeness(earlier))).map(|(place, _)| place);
        let same = place.and_then(|place| namesakes.unmatched.remove(place));
        let found = same.map_or_else(
            || Found::Nothing(numbered(&key, namesakes.count + 1)),
            |(task, _)| Found::Task(task),
        );
        if namesakes.count > 0 {
            self.identities.namesakes.insert(key, namesakes);
        }
        Ok(found)
    }
}
