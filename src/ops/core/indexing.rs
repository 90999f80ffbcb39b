//! Keeping the search index in step. A write notes which rows it touched, and they are indexed
//! together at its end, which is much faster for an import than one at a time.

use super::{Reader, Writer};
use crate::{
    model::{Result, TaskNumber, search::Searched},
    store::{CommentRow, DocumentRow, Indexed, MemoryRow, Record, Table, TaskRow},
};

#[derive(Clone, Copy)]
pub(super) enum Text {
    /// It is new, and goes here.
    Placed(Indexed),
    /// It is new, and its row says where it goes, if anywhere.
    New,
    Changed,
}

impl Reader<'_> {
    /// Where the row goes in the index, and whether it belongs there now.
    fn locate(&self, table: Table, row: i64) -> Result<Option<(Indexed, bool)>> {
        let task = |number: TaskNumber| self.store.get::<TaskRow>(number);
        let (project, kind, live) = match table {
            Table::Tasks => task(row.into()).map(|task| (task.project, Searched::Task, task.live))?,
            Table::Memory => self
                .store
                .get::<MemoryRow>(row.into())
                .map(|entry| (entry.project, Searched::Memory, entry.live))?,
            Table::Comments => {
                let comment: CommentRow = self.store.get(row.into())?;
                task(comment.task).map(|task| (task.project, Searched::Comment, comment.live && task.live))?
            }
            Table::Documents => match self.store.get::<DocumentRow>(row.into())? {
                DocumentRow { task: Some(number), project, live, .. } => {
                    (project, Searched::Plan, live && task(number)?.live)
                }
                doc => (doc.project, Searched::Doc, doc.live),
            },
            _ => return Ok(None),
        };
        Ok(Some((Indexed { project, kind, row }, live)))
    }

    /// The title and the body under which a row is found.
    pub(in crate::ops) fn searchable(&self, entry: Indexed) -> Result<(String, String)> {
        Ok(match entry.kind {
            Searched::Task => {
                let [title, mut body, external_ref, path, key] =
                    self.store.words_of_task(entry.row.into())?;
                let key = if !external_ref.is_empty() && key.ends_with(&external_ref) { "" } else { &key };
                for reference in [&external_ref, &path, key].into_iter().filter(|text| !text.is_empty()) {
                    body.extend(["\n", reference]);
                }
                (title, body)
            }
            Searched::Memory => {
                let entry: MemoryRow = self.store.get(entry.row.into())?;
                (
                    entry
                        .theme
                        .iter()
                        .map(String::as_str)
                        .chain(entry.tags.iter())
                        .collect::<Vec<_>>()
                        .join(" "),
                    entry.body,
                )
            }
            Searched::Doc | Searched::Plan => self
                .version(&self.store.get(entry.row.into())?, 0)
                .map(|version| (version.title, version.body))?,
            Searched::Comment => (String::new(), self.store.words_of_comment(entry.row.into())?),
        })
    }
}

impl Writer<'_> {
    pub(super) fn note_text<R: Record>(&mut self, row: &R, is_new: bool) {
        let table = if R::TABLE == Table::TaskTexts { Table::Tasks } else { R::TABLE };
        if matches!(table, Table::Tasks | Table::Comments | Table::Documents | Table::Memory) {
            let text = self.pending.texts.entry((table, row.row_number())).or_insert(if is_new {
                Text::New
            } else {
                Text::Changed
            });
            if let Text::Placed(_) = text {
                *text = Text::New;
            }
        }
    }

    /// For a new task or a new comment on `task`, which then need not be read back to be placed.
    pub(in crate::ops) fn note_new_text(&mut self, task: &TaskRow, kind: Searched, row: i64) {
        let table = if kind == Searched::Task { Table::Tasks } else { Table::Comments };
        self.pending.texts.insert((table, row), Text::Placed(Indexed { project: task.project, kind, row }));
    }

    pub(super) fn note_task_text(&mut self, before: &TaskRow, after: &TaskRow) -> Result<()> {
        if (before.live, &before.title, &before.external_ref, &before.project_path)
            != (after.live, &after.title, &after.external_ref, &after.project_path)
        {
            self.note_text(after, false);
        }
        if before.live != after.live {
            self.store.comments_of(after.key)?.iter().for_each(|comment| self.note_text(comment, false));
            self.store.plans_of(after.key)?.iter().for_each(|plan| self.note_text(plan, false));
        }
        Ok(())
    }

    pub(super) fn update_index(&mut self) -> Result<()> {
        let (mut stale, mut fresh) = (Vec::new(), Vec::new());
        for ((table, row), text) in std::mem::take(&mut self.pending.texts) {
            if let Text::Placed(entry) = text {
                fresh.push(entry);
            } else if let Some((entry, live)) = self.locate(table, row)? {
                stale.extend(matches!(text, Text::Changed).then_some(entry));
                fresh.extend(live.then_some(entry));
            }
        }
        stale.sort_unstable();
        fresh.sort_unstable();
        stale.into_iter().try_for_each(|entry| self.store.unindex(entry))?;
        fresh.into_iter().try_for_each(|entry| {
            self.searchable(entry).and_then(|(title, body)| self.store.index(entry, &title, &body))
        })
    }
}
