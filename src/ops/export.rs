//! Taking a board's contents out, one piece at a time, so that its size does not matter.

use std::collections::HashMap;

use super::{Reader, core::Detail, task::Selection};
use crate::{
    model::{
        EventAction, Id, Rank, Result, Task, TaskNumber, TaskSort,
        dump::{
            AssessmentEntry, AttachmentEntry, BranchEntry, Bytes, CommentEntry, DocumentEntry, Entry,
            EventEntry, Header, LabelEntry, MemoryEntry, ProgressEntry, ProjectEntry, RunEntry, TaskEntry,
            TimeEntry, VersionEntry,
        },
    },
    store::{
        AssessmentRow, AttachmentRow, BranchRow, CommentRow, DocumentRow, EventRow, Key, LabelRow, MemoryRow,
        ProgressRow, ProjectRow, RunRow, TaskRow, TaskTextRow, TimeRow, VersionRow, Window,
    },
};

/// The unarchived tasks of the caller's project, or of all, in the board's order.
pub(super) fn each_task(reader: &Reader, each: &mut dyn FnMut(Task) -> Result<()>) -> Result<()> {
    let filter = Selection::default().filter(reader, &reader.store.lanes(reader.scope()?)?)?;
    let (numbers, _) = reader.store.list_tasks(&filter, TaskSort::Priority, Window::ALL)?;
    numbers
        .into_iter()
        .try_for_each(|number| each(reader.present_task(reader.store.get(number)?, Detail::Listed)?))
}

/// Everything in the project that the caller names, or else in the whole workspace.
pub(super) fn dump(reader: &Reader, each: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
    let store = reader.store;
    let only = reader.caller.project.named.as_ref().map_or(Ok(None), |_| reader.scope())?;
    each(Entry::Workspace(Header { format: Header::FORMAT, last_number: store.next_task_number()?.0 - 1 }))?;
    let mut dumper =
        Dumper { reader, each, projects: HashMap::new(), tasks: HashMap::new(), docs: HashMap::new() };
    store.each_row(|row: ProjectRow| {
        if row.live && only.is_none_or(|key| key == row.key) { dumper.project(row) } else { Ok(()) }
    })?;
    store.each_row(|row| dumper.label(row))?;
    store.each_row(|row| dumper.task(row))?;
    store.each_row(|row| dumper.comment(row))?;
    store.each_row(|row| dumper.time(row))?;
    store.each_row(|row| dumper.progress(row))?;
    store.each_row(|row| dumper.branch(row))?;
    store.each_row(|row| dumper.run(row))?;
    store.each_row(|row| dumper.assessment(row))?;
    store.each_row(|row| dumper.document(row))?;
    store.each_row(|row| dumper.memory(row))?;
    store.each_row(|row| dumper.attachment(row))?;
    store.each_row(
        |row: EventRow| if row.project.is_none() && only.is_some() { Ok(()) } else { dumper.event(row) },
    )
}

/// Passes on each row whose owner it has passed on before.
struct Dumper<'a> {
    reader: &'a Reader<'a>,
    each: &'a mut dyn FnMut(Entry) -> Result<()>,
    projects: HashMap<Key<ProjectRow>, Id>,
    tasks: HashMap<TaskNumber, Id>,
    docs: HashMap<Key<DocumentRow>, Id>,
}

impl Dumper<'_> {
    fn project(&mut self, row: ProjectRow) -> Result<()> {
        self.projects.insert(row.key, row.id);
        (self.each)(Entry::Project(ProjectEntry {
            id: row.id,
            alias: row.alias,
            name: row.name,
            description: row.description,
            repo_path: row.repo_path,
            close_by: row.close_by,
            limits: row.limits.0,
            qa_rounds: row.qa_rounds,
            judge_rounds: row.judge_rounds,
            push: row.push,
            archived_at: row.archived_at,
            created_at: row.created_at,
            updated_at: row.updated_at,
        }))
    }

    fn label(&mut self, row: LabelRow) -> Result<()> {
        let Some(&project) = self.projects.get(&row.project).filter(|_| row.live) else { return Ok(()) };
        (self.each)(Entry::Label(LabelEntry { id: row.id, project, name: row.name, color: row.color }))
    }

    fn task(&mut self, row: TaskRow) -> Result<()> {
        let Some(&project) = self.projects.get(&row.project).filter(|_| row.live) else { return Ok(()) };
        let store = self.reader.store;
        self.tasks.insert(row.key, row.id);
        let text: TaskTextRow = store.get(row.key)?;
        let marks = text.marks.0.valid_for(&row).to_vec();
        let id_of = |number| store.get::<TaskRow>(number).map(|task| task.id);
        (self.each)(Entry::Task(Box::new(TaskEntry {
            id: row.id,
            seq: Some(row.key.0),
            project,
            title: row.title,
            description: text.description,
            kind: row.kind,
            status: row.status,
            priority: row.priority,
            rank: (row.rank != Rank::initial(row.created_at, row.key)).then_some(Bytes(row.rank.0)),
            assignee: row.assignee,
            holder: row.holder,
            reviewed: row.reviewed,
            started_in_run: row.started_in_run,
            cycle: row.cycle,
            status_since: row.status_since,
            marks,
            parent: row.parent.map(id_of).transpose()?,
            needs: store.needs_of(row.key)?.into_iter().map(id_of).collect::<Result<_>>()?,
            labels: store.labels_of_task(row.key)?.into_iter().map(|label| label.name).collect(),
            due_at: row.due_at,
            completed_at: row.completed_at,
            archived_at: row.archived_at,
            created_at: row.created_at,
            updated_at: row.updated_at,
            actor: row.actor,
            source: row.source,
            external_ref: row.external_ref,
            project_path: row.project_path,
            key: row.unique_key,
            goal: row.goal.map(|part| part.0),
            origin: text.origin.map(|origin| origin.0),
            extra: text.extra.0,
        })))
    }

    fn comment(&mut self, row: CommentRow) -> Result<()> {
        let Some(&task) = self.tasks.get(&row.task).filter(|_| row.live) else { return Ok(()) };
        let CommentRow { id, role, actor, created_at, body, report, .. } = row;
        (self.each)(Entry::Comment(Box::new(CommentEntry {
            id,
            task,
            role,
            actor,
            created_at,
            body,
            report: report.map(|report| report.0),
        })))
    }

    fn time(&mut self, row: TimeRow) -> Result<()> {
        let Some(&task) = self.tasks.get(&row.task).filter(|_| row.live) else { return Ok(()) };
        let TimeRow { id, seconds, note, actor, created_at, .. } = row;
        (self.each)(Entry::Time(TimeEntry { id, task, seconds, note, actor, created_at }))
    }

    fn progress(&mut self, row: ProgressRow) -> Result<()> {
        let Some(&task) = self.tasks.get(&row.task).filter(|_| row.live) else { return Ok(()) };
        let ProgressRow { id, next, body, actor, created_at, .. } = row;
        (self.each)(Entry::Progress(ProgressEntry { id, task, next, body, actor, created_at }))
    }

    fn branch(&mut self, row: BranchRow) -> Result<()> {
        let Some((&task, &project)) = self.tasks.get(&row.task).zip(self.projects.get(&row.project)) else {
            return Ok(());
        };
        (self.each)(Entry::Branch(BranchEntry { task, project, name: row.name, base: row.base }))
    }

    fn run(&mut self, row: RunRow) -> Result<()> {
        let Some(&task) = self.tasks.get(&row.task) else { return Ok(()) };
        let log = self.reader.store.log_of(row.key)?;
        (self.each)(Entry::Run(Box::new(RunEntry {
            task,
            log,
            id: row.id,
            runner: row.runner,
            actor: row.actor,
            agent: row.agent,
            skill: row.skill,
            host: row.host,
            cycle: row.cycle,
            attempt: row.attempt,
            outcome: row.outcome.in_a_copy(),
            charged: row.charged,
            wrote: row.wrote,
            stopped_by: row.stopped_by,
            started_at: row.started_at,
            seen_at: row.seen_at,
            turns: row.turns,
            cost_usd: row.cost_usd,
            action: row.action,
            reason: row.reason,
        })))
    }

    fn assessment(&mut self, row: AssessmentRow) -> Result<()> {
        let Some(&project) = self.projects.get(&row.project).filter(|_| row.live) else { return Ok(()) };
        let id_of = |task: &TaskNumber| self.tasks.get(task).copied();
        let entry = AssessmentEntry {
            id: row.id,
            project,
            task: row.task.as_ref().and_then(id_of),
            run: row.run,
            skill: row.skill,
            goal: row.goal,
            reason: row.reason,
            surprises: row.surprises.0,
            critiques: row.critiques.0,
            follow_ups: row.follow_ups.0.iter().filter_map(id_of).collect(),
            actor: row.actor,
            created_at: row.created_at,
        };
        (self.each)(Entry::Assessment(Box::new(entry)))
    }

    fn document(&mut self, row: DocumentRow) -> Result<()> {
        let task = row.task.and_then(|task| self.tasks.get(&task)).copied();
        let Some(&project) =
            self.projects.get(&row.project).filter(|_| row.live && task.is_some() == row.task.is_some())
        else {
            return Ok(());
        };
        self.docs.extend(task.is_none().then_some((row.key, row.id)));
        let version = |VersionRow { id, title, body, change_note, actor, created_at, .. }| VersionEntry {
            id,
            title,
            body,
            change_note,
            actor,
            created_at,
        };
        let versions = self.reader.store.versions_of(row.key)?.into_iter().map(version).collect();
        let DocumentRow { id, source, actor, created_at, updated_at, .. } = row;
        (self.each)(Entry::Document(DocumentEntry {
            id,
            project,
            task,
            source,
            actor,
            created_at,
            updated_at,
            versions,
        }))
    }

    fn memory(&mut self, row: MemoryRow) -> Result<()> {
        let Some(&project) = self.projects.get(&row.project).filter(|_| row.live) else { return Ok(()) };
        let MemoryRow { id, theme: key, tags, body, actor, created_at, updated_at, .. } = row;
        (self.each)(Entry::Memory(MemoryEntry {
            id,
            project,
            key,
            tags,
            body,
            actor,
            created_at,
            updated_at,
        }))
    }

    fn attachment(&mut self, row: AttachmentRow) -> Result<()> {
        let owner = row.task.and_then(|task| self.tasks.get(&task)).or_else(|| self.docs.get(&row.doc?));
        let Some(&owner) = owner.filter(|_| row.live) else { return Ok(()) };
        let mut data = Vec::new();
        self.reader.store.read_contents(&row, u64::MAX, &mut data)?;
        let AttachmentRow { id, name, mime_type, actor, created_at, .. } = row;
        (self.each)(Entry::Attachment(AttachmentEntry {
            id,
            owner,
            name,
            mime_type,
            actor,
            created_at,
            data: Bytes(data),
        }))
    }

    fn event(&mut self, row: EventRow) -> Result<()> {
        let project = row.project.and_then(|project| self.projects.get(&project)).copied();
        // Leaving out the record of a dump's own import makes a second dump the same as the first.
        if project.is_some() != row.project.is_some()
            || (row.action == EventAction::Imported && row.project.is_none())
        {
            return Ok(());
        }
        let task = row.task.and_then(|task| self.tasks.get(&task)).copied();
        let EventRow { id, entity, entity_id, action, summary, detail, actor, created_at, .. } = row;
        (self.each)(Entry::Event(EventEntry {
            id,
            project,
            task,
            entity,
            entity_id,
            action,
            summary,
            detail: detail.0,
            actor,
            created_at,
        }))
    }
}
