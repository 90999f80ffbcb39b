//! The one importer. Readers of other tools' files feed it neutral records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Reader, Writer, core::Subject, project::AddProject};
use crate::{
    model::{
        Alias, Entity, Error, EventAction, Result, TaskNumber,
        import::{Item, LinkKind, LinkRecord, MemoryRecord, Record, TaskRecord},
        limits::SUBTASK_DEPTH,
        text::{count, quote},
    },
    store::{Key, ProjectRow, TaskRow},
};

/// One transaction and one step for undo. A record that was imported before is skipped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    /// The kind of source, such as `beads`. Foreign ids are unique within it.
    pub source: String,
    /// Whether to make the target project if there is none.
    pub create_project: bool,
    pub dry_run: bool,
}

/// The counts are of what was created.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[serde(rename_all = "PascalCase")]
pub struct ImportReport {
    /// The alias of the target project.
    pub project: String,
    pub projects: usize,
    pub tasks: usize,
    pub plans: usize,
    pub comments: usize,
    pub labels: usize,
    pub dependencies: usize,
    pub subtasks: usize,
    pub memory: usize,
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
        let projects_before = writer.store.projects()?.len();
        let project = self.target(writer)?;
        let labels_before = writer.store.labels_of_project(project.key)?.len();
        let report = ImportReport {
            project: project.alias.to_string(),
            dry_run: self.dry_run,
            ..ImportReport::default()
        };
        let mut importer =
            Importer { writer, source: &self.source, project: project.key, report, links: Vec::new() };
        for record in records {
            importer.take(record?)?;
        }
        importer.link()?;
        importer.break_cycles()?;

        let mut report = importer.report;
        report.projects = writer.store.projects()?.len() - projects_before;
        report.labels = writer.store.labels_of_project(project.key)?.len() - labels_before;
        if report.tasks + report.memory > 0 {
            let summary = format!("Imported {} from {}", count(report.tasks, "task"), self.source);
            writer.announce(
                Subject::in_project(project.key, Entity::Project, project.id),
                EventAction::Imported,
                summary,
            )?;
        }
        Ok(report)
    }

    fn target(&self, writer: &mut Writer) -> Result<ProjectRow> {
        match writer.caller.project.named.as_deref() {
            _ if !self.create_project => writer.required_project(),
            Some(name) if !name.is_empty() && writer.find_project(name)?.is_none() => {
                writer.add_project(AddProject::new(name.parse::<Alias>()?))
            }
            None if writer.store.projects()?.is_empty() || writer.is_astray()? => writer.add_project_here(),
            _ => writer.required_project(),
        }
    }
}

struct Importer<'a, 'w> {
    writer: &'a mut Writer<'w>,
    source: &'a str,
    project: Key<ProjectRow>,
    report: ImportReport,
    /// Links wait until the end, because they may point forwards. Each task comes with its foreign id.
    links: Vec<(TaskNumber, String, Vec<LinkRecord>)>,
}

impl Importer<'_, '_> {
    fn key(&self, foreign_id: &str) -> String {
        format!("{}:{foreign_id}", self.source)
    }

    fn take(&mut self, Record { at, item }: Record) -> Result<()> {
        let fault = match &item {
            Item::Task(task) => task.check().err().map(|error| error.message),
            Item::Memory(entry) => entry.check().err().map(|error| error.message),
            Item::Unreadable(cause) => Some(cause.clone()),
        };
        match (fault, item) {
            (None, Item::Task(task)) => self.take_task(&at, *task).map_err(|error: Error| error.at(&at)),
            (None, Item::Memory(entry)) => self.take_memory(entry),
            (fault, _) => {
                self.report.errors.push(format!("{at}: {}", fault.unwrap_or_default()));
                Ok(())
            }
        }
    }

    fn take_task(&mut self, at: &str, mut record: TaskRecord) -> Result<()> {
        let foreign_id = record.foreign_id.take();
        let key = foreign_id.as_deref().map(|id| self.key(id));
        if let Some(key) = &key
            && let Some(earlier) = self.writer.store.task_with_key(self.project, key)?
        {
            if self.writer.is_new(earlier) {
                self.report.errors.push(format!(
                    "{at}: an earlier record has the same id, {}",
                    quote(&foreign_id.unwrap_or_default())
                ));
            } else {
                self.report.skipped += 1;
            }
            return Ok(());
        }
        self.report.tasks += 1;
        self.report.plans += record.fields.plans.len();
        self.report.comments += record.comments.len();
        let links = std::mem::take(&mut record.links);
        let task = self.writer.add_task(self.project, record, key, None)?;
        if !links.is_empty() {
            self.links.push((task.key, foreign_id.unwrap_or_default(), links));
        }
        Ok(())
    }

    fn take_memory(&mut self, entry: MemoryRecord) -> Result<()> {
        if let Some(theme) = &entry.key
            && self.writer.store.memory_on_theme(self.project, theme)?.is_some()
        {
            self.report.skipped += 1;
            return Ok(());
        }
        self.report.memory += 1;
        self.writer.add_memory(self.project, entry).map(drop)
    }

    fn link(&mut self) -> Result<()> {
        for (task, from, links) in std::mem::take(&mut self.links) {
            for LinkRecord { kind, target } in links {
                match (self.writer.store.task_with_key(self.project, &self.key(&target))?, kind) {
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
