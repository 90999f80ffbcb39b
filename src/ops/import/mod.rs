//! The one importer. Readers of other tools' files feed it neutral records.

mod native;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Reader, Writer, core::Subject, project::AddProject};
use crate::{
    model::{
        Alias, Entity, Error, ErrorCode, EventAction, Result, TaskNumber,
        import::{Item, LinkKind, LinkRecord, MemoryRecord, Record, TaskRecord},
        limits::SUBTASK_DEPTH,
        text::{count, quote},
    },
    store::{Key, LabelRow, ProjectRow, TaskRow},
};

/// One transaction and one step for undo. A record that was imported before is skipped.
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

/// The counts are of what was created.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[serde(rename_all = "PascalCase")]
pub struct ImportReport {
    /// The aliases of the target projects.
    pub project: String,
    pub projects: usize,
    pub tasks: usize,
    pub plans: usize,
    pub comments: usize,
    pub labels: usize,
    pub dependencies: usize,
    pub subtasks: usize,
    pub docs: usize,
    pub memory: usize,
    pub attachments: usize,
    pub events: usize,
    /// Tasks whose numbers were taken here.
    pub renumbered: Vec<Renumbered>,
    /// Records that were already on the board.
    pub skipped: usize,
    /// Records that were left out, each with its place and the cause.
    pub errors: Vec<String>,
    /// Links to something that is neither in the source nor on the board.
    pub dangling_links: Vec<DanglingLink>,
    /// Other links that were left out, and why.
    pub warnings: Vec<String>,
    pub dry_run: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DanglingLink {
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    /// The two ids in the source.
    pub from: String,
    pub to: String,
    pub kind: LinkKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Renumbered {
    pub from: TaskNumber,
    pub to: TaskNumber,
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
            links: Vec::new(),
        };
        for record in records {
            importer.take(record?)?;
        }
        importer.link()?;
        importer.break_cycles()?;

        let mut report = importer.report;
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
                format!("Imported {} from {}", count(report.tasks, "task"), self.source),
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
    report: ImportReport,
    /// Links wait until the end, because they may point forwards. Each task comes with its foreign id.
    links: Vec<(TaskNumber, String, Vec<LinkRecord>)>,
}

impl Importer<'_, '_> {
    fn key(&self, foreign_id: &str) -> String {
        format!("{}:{foreign_id}", self.source)
    }

    fn project(&self) -> Result<Key<ProjectRow>> {
        self.project.ok_or_else(|| Error::invalid("it belongs to no project", "import it by itself"))
    }

    /// A record that is invalid is left out before any of it is written. Any other error ends the import.
    fn take(&mut self, Record { at, item }: Record) -> Result<()> {
        let outcome = match item {
            Item::Task(task) => self.take_task(*task),
            Item::Memory(entry) => self.take_memory(entry),
            Item::Entry(entry) => self.take_entry(entry),
            Item::Unreadable(cause) => Err(Error::invalid(cause, "")),
        };
        match outcome.map_err(|error| error.at(&at)) {
            Err(error) if error.code == ErrorCode::Invalid => self.report.errors.push(error.message),
            outcome => outcome?,
        }
        Ok(())
    }

    fn take_task(&mut self, mut record: TaskRecord) -> Result<()> {
        record.check()?;
        let project = self.project()?;
        let foreign_id = record.foreign_id.take();
        let key = foreign_id.as_deref().map(|id| self.key(id));
        if let Some(key) = &key
            && let Some(earlier) = self.writer.store.task_with_key(project, key)?
        {
            if self.writer.is_new(earlier) {
                return Err(Error::invalid(
                    format!("an earlier record has the same id, {}", quote(&foreign_id.unwrap_or_default())),
                    "",
                ));
            }
            self.report.skipped += 1;
            return Ok(());
        }
        self.report.tasks += 1;
        self.report.plans += record.fields.plans.len();
        self.report.comments += record.comments.len();
        let links = std::mem::take(&mut record.links);
        let task = self.writer.add_task(project, record, key, None)?;
        if !links.is_empty() {
            self.links.push((task.key, foreign_id.unwrap_or_default(), links));
        }
        Ok(())
    }

    fn take_memory(&mut self, entry: MemoryRecord) -> Result<()> {
        if let Some(theme) = &entry.key
            && self.writer.store.memory_on_theme(self.project()?, theme)?.is_some()
        {
            self.report.skipped += 1;
            return Ok(());
        }
        self.writer.add_memory(self.project()?, entry)?;
        self.report.memory += 1;
        Ok(())
    }

    fn linked_task(&self, foreign_id: &str) -> Result<Option<TaskNumber>> {
        match self.project {
            Some(project) => self.writer.store.task_with_key(project, &self.key(foreign_id)),
            None => Ok(foreign_id.parse().ok().and_then(|id| self.restored.tasks.get(&id).copied())),
        }
    }

    fn link(&mut self) -> Result<()> {
        for (task, from, links) in std::mem::take(&mut self.links) {
            for LinkRecord { kind, target } in links {
                match (self.linked_task(&target)?, kind) {
                    (None, _) => self.report.dangling_links.push(DanglingLink {
                        task,
                        from: from.clone(),
                        to: target,
                        kind,
                    }),
                    (Some(needs), LinkKind::Needs) => {
                        self.report.dependencies +=
                            usize::from(self.writer.set_dependency(task, needs, true)?)
                    }
                    (Some(parent), LinkKind::Parent) => self.set_parent(task, parent)?,
                    (Some(_), LinkKind::Related) => {}
                }
            }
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
            }
        }
        Ok(())
    }

    /// Other tools allow cycles. One imported link of each is left out, and named.
    fn break_cycles(&mut self) -> Result<()> {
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
            if self.writer.is_new(waiter)
                && self.writer.unlogged(|writer| writer.set_dependency(waiter, awaited, false))?
            {
                self.report.dependencies -= 1;
                return Ok(Some((waiter, awaited)));
            }
        }
        for &(waiter, awaited) in steps.iter().rev() {
            let subtask = self.writer.task(awaited)?;
            if self.writer.is_new(awaited) && subtask.parent == Some(waiter) {
                self.writer.save_task(&subtask, TaskRow { parent: None, ..subtask.clone() }, None)?;
                self.report.subtasks -= 1;
                return Ok(Some((waiter, awaited)));
            }
        }
        Ok(None)
    }
}
