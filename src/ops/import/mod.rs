//! The one importer. Readers of other tools' files feed it neutral records.

mod identity;
mod links;
mod native;
mod refresh;
mod report;

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use report::{DanglingLink, ImportReport, Kept, Mapped, Renumbered};

use super::{Writer, core::Subject, project::AddProject};
use crate::{
    model::{
        Alias, DocumentKind, Entity, Error, ErrorCode, EventAction, Result, TaskNumber,
        import::{Draft, Item, LinkKind, LinkRecord, Mapping, MemoryRecord, Record, TaskRecord},
        limits,
        origin::Origin,
        text::count,
    },
    store::{DocumentRow, Key, LabelRow, ProjectRow},
};
use identity::{Found, Identities};

/// One transaction and one step for undo. A record that was imported before brings only what has changed in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    /// The kind of source, such as `beads`. Foreign ids are unique within it.
    pub source: String,
    pub target: Target,
    pub dry_run: bool,
}

/// Which project the records go to.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// The caller's, which must exist.
    Existing,
    /// The caller's, which is made if need be.
    ExistingOrNew,
    /// The source names its own, which are matched by alias.
    Own,
}

impl Import {
    pub(super) fn run(
        self,
        writer: &mut Writer,
        records: &mut dyn Iterator<Item = Result<Record>>,
    ) -> Result<ImportReport> {
        if self.dry_run {
            writer.rehearse(|writer| self.write(writer, records))
        } else {
            self.write(writer, records)
        }
    }

    fn write(
        &self,
        writer: &mut Writer,
        records: &mut dyn Iterator<Item = Result<Record>>,
    ) -> Result<ImportReport> {
        let (projects_before, labels_before) =
            (writer.store.count_live::<ProjectRow>()?, writer.store.count_live::<LabelRow>()?);
        let project = self.target(writer)?;
        let alias = project.as_ref().map(|project| project.alias.to_string());
        let report = ImportReport {
            project: alias.unwrap_or_default(),
            source: self.source.clone(),
            dry_run: self.dry_run,
            ..ImportReport::default()
        };
        let key = project.as_ref().map(|project| project.key);
        let mut importer = Importer {
            writer,
            source: &self.source,
            project: key,
            restored: Default::default(),
            report,
            identities: Identities::default(),
            docs: None,
            mapped: BTreeMap::new(),
            links: Vec::new(),
            linked: HashSet::new(),
        };
        for record in records {
            importer.take(if importer.writer.caller.is_pinned_agent() {
                unsigned(record?)?
            } else {
                record?
            })?;
        }
        importer.link()?;
        importer.break_cycles()?;

        let mut report = importer.report;
        report.mapped =
            importer.mapped.into_iter().map(|(mapping, tasks)| Mapped { mapping, tasks }).collect();
        report.projects = writer.store.count_live::<ProjectRow>()? - projects_before;
        report.labels = writer.store.count_live::<LabelRow>()? - labels_before;
        if writer.has_changed_anything() {
            let subject = match project {
                Some(project) => Subject::in_project(project.key, Entity::Project, project.id),
                None => Subject { project: None, task: None, entity: Entity::Workspace, id: writer.new_id() },
            };
            writer.announce(
                subject,
                EventAction::Imported,
                format!("Imported {} from {}", count(report.tasks + report.updated, "task"), self.source),
            )?;
        }
        Ok(report)
    }

    fn target(&self, writer: &mut Writer) -> Result<Option<ProjectRow>> {
        let project = match (self.target, writer.caller.project.named.as_deref()) {
            (Target::Own, _) => return Ok(None),
            (Target::ExistingOrNew, Some(name))
                if !name.is_empty() && writer.find_project(name)?.is_none() =>
            {
                writer.add_project(AddProject::new(name.parse::<Alias>()?))
            }
            (Target::ExistingOrNew, None) if writer.store.projects()?.is_empty() || writer.is_astray()? => {
                writer.add_project_here()
            }
            _ => writer.required_project(),
        };
        project.map(Some)
    }
}

struct Importer<'a, 'w> {
    writer: &'a mut Writer<'w>,
    source: &'a str,
    project: Option<Key<ProjectRow>>,
    restored: native::Restored,
    identities: Identities,
    /// The project's docs by their source, read when first needed.
    docs: Option<HashMap<String, DocumentRow>>,
    report: ImportReport,
    mapped: BTreeMap<Mapping, usize>,
    /// The links that are still to be made. Each task comes with its foreign id.
    links: Vec<(TaskNumber, String, Vec<LinkRecord>)>,
    /// Those that have been: who waits, for whom, and why.
    linked: HashSet<(TaskNumber, TaskNumber, LinkKind)>,
}

impl Importer<'_, '_> {
    fn project(&self) -> Result<Key<ProjectRow>> {
        self.project.ok_or_else(|| Error::invalid("it belongs to no project", "import it by itself"))
    }

    /// A record that is invalid is left out before any of it is written. Any other error ends the import.
    fn take(&mut self, Record { at, item }: Record) -> Result<()> {
        let outcome = match item {
            Item::Task(task) => self.take_task(*task, &at),
            Item::Doc(draft) => self.take_doc(draft),
            Item::Memory(entry) => self.take_memory(entry),
            Item::Entry(entry) => self.take_entry(entry),
            Item::Remark(remark) => {
                self.report.warnings.push(format!("{at}: {remark}"));
                Ok(())
            }
            Item::Unreadable(cause) => Err(Error::invalid(cause, "")),
        };
        match outcome.map_err(|error| error.at(&at)) {
            Err(error) if error.code == ErrorCode::Invalid => self.report.errors.push(error.message),
            outcome => outcome?,
        }
        Ok(())
    }

    fn take_task(&mut self, mut record: TaskRecord, at: &str) -> Result<()> {
        record.check()?;
        limits::title("id", &record.foreign_id)?;
        let project = match record.project.take() {
            Some(alias) => self.project_named(alias)?,
            None => self.project()?,
        };
        let (origin, foreign_id) = (Origin::of(&record), record.foreign_id.clone());
        let found = self.identify(project, &record, &origin)?;
        let (mapped, warnings) = (std::mem::take(&mut record.mapped), std::mem::take(&mut record.warnings));
        let task = match found {
            Found::Nothing(key) => {
                self.create_task(project, TaskRecord { origin: Some(origin), ..record }, key)?
            }
            Found::Task(task) if self.refresh(task, &record, &origin)? => {
                self.report.updated += 1;
                self.report.updated_tasks.push(task);
                task
            }
            Found::Task(task) | Found::Unkeyed(task) => {
                self.report.skipped += 1;
                task
            }
        };
        self.identities.firsts.entry(foreign_id).or_insert(task);
        mapped.into_iter().for_each(|mapping| *self.mapped.entry(mapping).or_default() += 1);
        self.report.warnings.extend(warnings.iter().map(|warning| format!("{at}: {warning}")));
        Ok(())
    }

    fn create_task(
        &mut self,
        project: Key<ProjectRow>,
        mut record: TaskRecord,
        key: String,
    ) -> Result<TaskNumber> {
        self.report.tasks += 1;
        self.report.plans += record.fields.plans.len();
        self.report.comments += record.comments.len();
        let (foreign_id, links) = (std::mem::take(&mut record.foreign_id), std::mem::take(&mut record.links));
        let task = self.writer.add_task(project, record, Some(key), None)?.key;
        self.links.extend((!links.is_empty()).then_some((task, foreign_id, links)));
        Ok(task)
    }

    fn project_named(&mut self, alias: Alias) -> Result<Key<ProjectRow>> {
        let project = self.writer.store.project_by_alias(alias.as_str())?;
        let project = project.map_or_else(|| self.writer.add_project(AddProject::new(alias)), Ok)?;
        self.report_project(&project);
        Ok(project.key)
    }

    fn report_project(&mut self, project: &ProjectRow) {
        let named = &mut self.report.project;
        if !named.split(", ").any(|alias| alias == project.alias.as_str()) {
            named.extend([if named.is_empty() { "" } else { ", " }, project.alias.as_str()]);
        }
    }

    fn take_doc(&mut self, draft: Draft) -> Result<()> {
        draft.check(DocumentKind::Doc)?;
        let project = self.project()?;
        if self.docs.is_none() {
            let docs = self.writer.store.docs_of(project)?;
            self.docs = Some(docs.into_iter().map(|doc| (doc.source.clone(), doc)).collect());
        }
        match self.docs.as_mut().and_then(|docs| docs.remove(&draft.source)) {
            Some(doc) if self.refresh_document(&doc, draft.clone())? => self.report.updated += 1,
            Some(_) => self.report.skipped += 1,
            None => {
                self.writer.add_document(project, None, draft)?;
                self.report.docs += 1;
            }
        }
        Ok(())
    }

    fn take_memory(&mut self, entry: MemoryRecord) -> Result<()> {
        // A board may hold a key as its source spelled it.
        for key in entry.key.iter().flat_map(|key| [super::memory::theme(key), key.clone()]) {
            if self.writer.store.memory_on_theme(self.project()?, &key)?.is_some() {
                self.report.skipped += 1;
                return Ok(());
            }
        }
        self.writer.add_memory(self.project()?, entry)?;
        self.report.memory += 1;
        Ok(())
    }
}

/// An import names its own authors, which would let an agent's key write as anyone.
fn unsigned(mut record: Record) -> Result<Record> {
    match &mut record.item {
        Item::Entry(_) => {
            return Err(Error::refused(
                "an agent's key cannot bring in others' history",
                "ask a person to import it",
            ));
        }
        Item::Task(task) => {
            (task.author, task.holder) = (None, None);
            task.comments.iter_mut().for_each(|comment| comment.author = None);
        }
        Item::Memory(_) | Item::Doc(_) | Item::Remark(_) | Item::Unreadable(_) => {}
    }
    Ok(record)
}
