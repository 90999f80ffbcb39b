//! Bringing an imported task up to date. What has changed in the source comes in, unless it has changed here too.

use super::{Importer, Kept};
use crate::{
    model::{
        Result, Status, TaskNumber,
        import::{Draft, TaskFields, TaskRecord},
        origin::{Aspect, Fact, Origin},
    },
    ops::core::{Field, Revision},
    store::{DocumentRow, Json, TaskRow, TaskTextRow},
};

const IMPORTED: &str = "Imported again";

fn as_fields(task: &TaskRow, text: &TaskTextRow) -> TaskFields {
    TaskFields {
        title: task.title.clone(),
        description: text.description.clone(),
        kind: task.kind,
        status: task.status,
        priority: task.priority,
        assignee: task.assignee.clone(),
        due_at: task.due_at,
        ..TaskFields::default()
    }
}

impl Importer<'_, '_> {
    /// Gives whether the source had anything new to say.
    pub(super) fn refresh(
        &mut self,
        number: TaskNumber,
        record: &TaskRecord,
        theirs: &Origin,
    ) -> Result<bool> {
        let text: TaskTextRow = self.writer.store.get(number)?;
        // Without its origin, there is no telling which side has changed.
        let Some(Json(base)) = text.origin.clone() else { return Ok(false) };
        let theirs = theirs.clone().completed_by(&base, &record.unstated);
        if theirs.at < base.at || theirs.says_the_same(&base) {
            return Ok(false);
        }
        let record = record.clone();
        let mut kept = self.refresh_fields(number, text, &record, &base, &theirs)?;
        let task = self.writer.task(number)?;

        let labels = self.writer.store.labels_of_task(number)?.into_iter().map(|label| label.name);
        let dropped: Vec<_> =
            labels.filter(|name| base.has(Fact::label(name)) && !theirs.has(Fact::label(name))).collect();
        let added: Vec<_> =
            record.fields.labels.into_iter().filter(|name| !base.has(Fact::label(name))).collect();
        self.writer.relabel(&task, &added, &dropped)?;

        let plans = self.writer.store.plans_of(number)?;
        for draft in record.fields.plans.into_iter().filter(|plan| !base.has(Fact::plan(plan))) {
            match self.counterpart(&plans, &draft)? {
                Some(plan) => kept.extend((!self.refresh_document(&plan, draft)?).then_some(Aspect::Plan)),
                None => {
                    self.writer.add_document(task.project, Some(number), draft)?;
                    self.report.plans += 1;
                }
            }
        }
        for comment in record.comments.into_iter().filter(|comment| !base.has(Fact::comment(comment))) {
            self.writer.add_comment(&task, comment)?;
            self.report.comments += 1;
        }
        if let Some(progress) = record.progress.filter(|progress| !base.has(Fact::progress(progress))) {
            self.writer.add_progress(&task, progress)?;
        }
        let links = record.links.into_iter().filter(|link| !base.has(Fact::link(link)));
        self.links.push((number, record.foreign_id, links.collect()));
        self.report.kept.extend((!kept.is_empty()).then_some(Kept { task: number, fields: kept }));
        Ok(true)
    }

    /// Gives the fields that both sides have changed.
    fn refresh_fields(
        &mut self,
        number: TaskNumber,
        text: TaskTextRow,
        record: &TaskRecord,
        base: &Origin,
        theirs: &Origin,
    ) -> Result<Vec<Aspect>> {
        let (before, fields) = (self.writer.task(number)?, &record.fields);
        let ours = Origin::of_fields(&as_fields(&before, &text), before.archived_at.is_some());
        let mut kept = Vec::new();
        let mut follows = |aspect| {
            let [base, ours, theirs] = [base, &ours, theirs].map(|origin| origin.value(aspect));
            kept.extend((theirs != base && ours != base && ours != theirs).then_some(aspect));
            theirs != base && ours == base
        };
        let (mut after, mut new_text) = (before.clone(), text.clone());
        let texts = [
            (Aspect::Title, &mut after.title, fields.title.as_str()),
            (Aspect::Assignee, &mut after.assignee, fields.assignee.trim()),
            (Aspect::Description, &mut new_text.description, &fields.description),
        ];
        texts
            .into_iter()
            .filter(|(aspect, ..)| follows(*aspect))
            .for_each(|(_, field, value)| value.clone_into(field));
        after.kind = if follows(Aspect::Type) { fields.kind } else { after.kind };
        after.priority = if follows(Aspect::Priority) { fields.priority } else { after.priority };
        after.due_at = if follows(Aspect::Due) { fields.due_at } else { after.due_at };
        if follows(Aspect::Status) {
            new_text.extra.0.remove(Aspect::Status.as_str());
            after = self.writer.in_status(after, fields.status)?;
            after.archived_at = record.archived.then_some(self.writer.now);
            after.completed_at = after.completed_at.map(|now| record.completed_at.unwrap_or(now));
            after.holder = record.holder.clone().filter(|_| fields.status == Status::Doing).or(after.holder);
        }
        new_text.extra.0.extend(record.extra.clone());
        new_text.origin = Some(Json(theirs.clone()));
        self.writer.check_criteria_are_kept(&before, &text, &new_text)?;
        self.writer.save(&text, &new_text)?;
        self.writer.save_task(
            &before,
            after,
            (text.description != new_text.description).then_some(Field::Description),
        )?;
        Ok(kept)
    }

    /// The plan that an earlier import made of this one.
    fn counterpart(&self, plans: &[DocumentRow], draft: &Draft) -> Result<Option<DocumentRow>> {
        for plan in plans.iter().filter(|plan| plan.source == draft.source) {
            if self.writer.version(plan, 1)?.title == draft.title {
                return Ok(Some(plan.clone()));
            }
        }
        Ok(None)
    }

    /// Adds the draft as a version, unless it is one already or the present one was written here. Gives whether it did.
    pub(super) fn refresh_document(&mut self, document: &DocumentRow, draft: Draft) -> Result<bool> {
        let versions = self.writer.versions(document)?;
        let present = self.writer.version(document, 0)?;
        let is_theirs = present.version == 1 || present.change_note == IMPORTED;
        if !is_theirs || versions.iter().any(|version| version.body == draft.body) {
            return Ok(false);
        }
        let revision = Revision {
            title: Some(draft.title),
            body: Some(draft.body),
            change_note: IMPORTED.to_owned(),
            if_version: None,
        };
        self.writer.revise(document, revision).map(|_| true)
    }
}
