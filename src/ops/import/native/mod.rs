//! Writing the entries of a dump: ids, numbers, authors, times and history are all kept.
//! What is already on the board is left as it is.

mod notes;
mod work;

use std::collections::HashMap;

use super::{Importer, Renumbered, identity::Found};
use crate::{
    model::{
        Error, Id, Rank, Result, Status, TaskNumber,
        dump::{Entry, EventEntry, Header, LabelEntry, ProjectEntry, TaskEntry},
        import::{LinkKind, LinkRecord},
        limits,
    },
    store::{
        DocumentRow, EventRow, Json, Key, LAST_ROW, LabelRow, Lane, Marks, ProjectRow, Record, TaskRow,
        TaskTextRow,
    },
};

/// What the entries so far have become here, by their ids in the dump.
#[derive(Default)]
pub(super) struct Restored {
    projects: HashMap<Id, Key<ProjectRow>>,
    pub tasks: HashMap<Id, TaskNumber>,
    docs: HashMap<Id, Key<DocumentRow>>,
    /// Numbers from here up had never been used here when the import began.
    first_free: i64,
    /// The dump's own tasks have no number above this.
    last_number: i64,
}

enum Sought<R> {
    Present(R),
    /// The id to give it.
    Absent(Id),
}

fn missing(what: &str, id: Id) -> Error {
    Error::invalid(format!("its {what}, {id}, is not in the source"), "export again")
}

impl Importer<'_, '_> {
    /// A deleted row keeps its id, so its successor takes a substitute, which is the same every time.
    fn seek<R: Record>(&self, mut id: Id, counts: impl Fn(&R) -> Result<bool>) -> Result<Sought<R>> {
        while let Some(row) = self.writer.store.find_by_id::<R>(id)? {
            if counts(&row)? {
                return Ok(Sought::Present(row));
            }
            id = id.substitute();
        }
        Ok(Sought::Absent(id))
    }

    fn project_key(&self, id: Id) -> Result<Key<ProjectRow>> {
        self.restored.projects.get(&id).copied().ok_or_else(|| missing("project", id))
    }

    fn task_number(&self, id: Id) -> Result<TaskNumber> {
        self.restored.tasks.get(&id).copied().ok_or_else(|| missing("task", id))
    }

    /// An `Invalid` error comes before anything of the entry is written.
    pub(super) fn take_entry(&mut self, entry: Entry) -> Result<()> {
        match entry {
            Entry::Workspace(header) => self.take_header(&header),
            Entry::Project(project) => self.take_project(project),
            Entry::Label(label) => self.take_label(label),
            Entry::Task(task) => self.take_whole_task(*task),
            Entry::Comment(comment) => self.take_comment(*comment),
            Entry::Time(time) => self.take_time(time),
            Entry::Progress(progress) => self.take_progress(progress),
            Entry::Branch(branch) => self.take_branch(branch),
            Entry::Run(run) => self.take_run(*run),
            Entry::Assessment(assessment) => self.take_assessment(*assessment),
            Entry::Document(document) => self.take_document(document),
            Entry::Memory(entry) => self.take_memory_entry(entry),
            Entry::Attachment(attachment) => self.take_attachment(attachment),
            Entry::Event(event) => self.take_event(event),
        }
    }

    fn take_header(&mut self, header: &Header) -> Result<()> {
        if header.format > Header::FORMAT {
            return Err(Error::refused(
                format!("it was exported by a newer release, in format {}", header.format),
                "upgrade backlog",
            ));
        }
        self.restored.first_free = self.writer.store.next_task_number()?.0;
        self.restored.last_number = header.last_number.clamp(0, LAST_ROW / 2);
        self.writer.store.retire_task_numbers(self.restored.last_number)
    }

    fn take_project(&mut self, entry: ProjectEntry) -> Result<()> {
        let ProjectEntry {
            id: source_id,
            alias,
            name,
            description,
            repo_path,
            close_by,
            limits: column_limits,
            qa_rounds,
            judge_rounds,
            push,
            archived_at,
            created_at,
            updated_at,
        } = entry;
        let project = match (
            self.writer.store.project_by_alias(alias.as_str())?,
            self.seek(source_id, |row: &ProjectRow| Ok(row.live))?,
        ) {
            (Some(project), _) | (None, Sought::Present(project)) => project,
            (None, Sought::Absent(id)) => {
                limits::short("project name", &name)?;
                limits::text("description", &description)?;
                self.writer.create(ProjectRow {
                    key: Key::NEW,
                    id,
                    live: true,
                    alias,
                    name,
                    description,
                    repo_path,
                    close_by,
                    limits: Json(column_limits),
                    qa_rounds,
                    judge_rounds,
                    push: push && self.writer.caller.is_person(),
                    archived_at,
                    created_at,
                    updated_at,
                })?
            }
        };
        self.restored.projects.insert(source_id, project.key);
        self.report_project(&project);
        Ok(())
    }

    fn take_label(&mut self, entry: LabelEntry) -> Result<()> {
        limits::title("label", &entry.name)?;
        let project = self.project_key(entry.project)?;
        match self.writer.store.label_named(project, &entry.name)? {
            Some(label) => self.writer.save(&label, &LabelRow { live: true, ..label.clone() }),
            None => self
                .writer
                .create(LabelRow {
                    key: Key::NEW,
                    id: entry.id,
                    live: true,
                    project,
                    name: entry.name,
                    color: entry.color,
                })
                .map(drop),
        }
    }

    fn take_whole_task(&mut self, entry: TaskEntry) -> Result<()> {
        let store = self.writer.store;
        let project = self.project_key(entry.project)?;
        let keyed = entry
            .key
            .as_deref()
            .map(|key| self.identify_by_key(project, key, entry.origin.as_ref()))
            .transpose()?;
        let (id, unique_key) = match (self.seek(entry.id, |row: &TaskRow| Ok(row.live))?, keyed) {
            (Sought::Absent(id), None) => (id, None),
            (Sought::Absent(id), Some(Found::Nothing(key))) => (id, Some(key)),
            (Sought::Present(TaskRow { key, .. }), _) | (_, Some(Found::Task(key) | Found::Unkeyed(key))) => {
                self.restored.tasks.insert(entry.id, key);
                self.report.skipped += 1;
                return Ok(());
            }
        };
        limits::title("title", &entry.title)?;
        limits::text("description", &entry.description)?;
        entry.labels.iter().try_for_each(|label| limits::title("label", label))?;
        if !entry.marks.is_empty() {
            self.writer.caller.require_person("importing a tester's marks")?;
        }
        let wanted = entry.seq.map(TaskNumber);
        let key = match wanted.filter(|number| {
            (self.restored.first_free.max(1)..=self.restored.last_number).contains(&number.0)
        }) {
            Some(number) if !self.writer.is_new(number) => number,
            _ => store.next_task_number()?,
        };
        self.report
            .renumbered
            .extend(wanted.filter(|from| *from != key).map(|from| Renumbered { from, to: key }));
        let row = TaskRow {
            key,
            id,
            live: true,
            project,
            status: entry.status,
            lane: Lane::Active,
            priority: entry.priority,
            rank: entry.rank.map_or_else(|| Rank::initial(entry.created_at, key), |rank| Rank(rank.0)),
            kind: entry.kind,
            assignee: entry.assignee,
            holder: (entry.status == Status::Doing)
                .then(|| entry.holder.unwrap_or_else(|| entry.actor.clone())),
            holder_run: None,
            reviewed: entry.reviewed || entry.status == Status::Review,
            started_in_run: entry.started_in_run,
            cycle: entry.cycle,
            status_since: entry.status_since,
            parent: None,
            due_at: entry.due_at,
            completed_at: (entry.status == Status::Done)
                .then(|| entry.completed_at.unwrap_or(entry.updated_at)),
            archived_at: entry.archived_at,
            created_at: entry.created_at,
            updated_at: entry.updated_at,
            rev: 1,
            field_revs: Json::default(),
            actor: entry.actor,
            title: entry.title,
            source: entry.source,
            external_ref: entry.external_ref,
            project_path: entry.project_path,
            unique_key,
            goal: entry.goal.map(Json),
        };
        let task = self.writer.insert_task(
            row,
            TaskTextRow {
                key,
                description: entry.description,
                extra: Json(entry.extra),
                origin: entry.origin.map(Json),
                marks: Json(Marks { since: entry.status_since, cycle: entry.cycle, marks: entry.marks }),
            },
        )?;
        // The dump brings the task's own history.
        self.writer
            .silently(|writer| entry.labels.iter().try_for_each(|label| writer.attach_label(&task, label)))?;
        let link = |kind| move |target: Id| LinkRecord { kind, target: target.to_string() };
        let links: Vec<_> = entry
            .parent
            .map(link(LinkKind::Parent))
            .into_iter()
            .chain(entry.needs.into_iter().map(link(LinkKind::Needs)))
            .collect();
        self.links.extend((!links.is_empty()).then(|| (key, entry.id.to_string(), links)));
        self.restored.tasks.insert(entry.id, key);
        self.report.tasks += 1;
        Ok(())
    }

    fn take_event(&mut self, entry: EventEntry) -> Result<()> {
        limits::text("summary", &entry.summary)?;
        let project = entry.project.map(|project| self.project_key(project)).transpose()?;
        let task = entry.task.and_then(|task| self.task_number(task).ok());
        let Sought::Absent(id) = self.seek(entry.id, |row: &EventRow| {
            Ok(row.project == project && (task.is_none() || row.task == task))
        })?
        else {
            return Ok(());
        };
        let EventEntry { entity, entity_id, action, summary, detail, actor, created_at, .. } = entry;
        let operation = self.writer.operation();
        self.report.events += 1;
        let row = EventRow {
            key: Key::NEW,
            id,
            operation,
            project,
            task,
            entity,
            entity_id,
            action,
            actor,
            created_at,
            detail: Json(detail),
            summary,
        };
        self.writer.store.insert_event(row).map(drop)
    }
}
