//! Undo and redo: playing an operation's logged changes backwards or forwards, through the same
//! doors, and so under the same rules, as any other write.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Command, Writer,
    core::{Field, Subject},
};
use crate::{
    model::{Actor, Error, EventAction, Report, Result, TaskNumber},
    store::{
        AssessmentRow, AttachmentRow, Change, CommentRow, DependencyRow, DocumentRow, EventRow, Json, Key,
        LabelRow, MemoryRow, OperationRow, OperationState, ProgressRow, ProjectRow, Record, Table,
        TaskLabelRow, TaskRow, TaskTextRow, TimeRow, VersionRow,
    },
};

/// Reverts the caller's own last write; within its run, if it has one. Repeating it goes further back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Undo {}

/// Does again what the caller last undid, unless the caller has written since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Redo {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replayed {
    pub ok: bool,
    /// `undo` or `redo`.
    pub action: String,
    /// The task that it was about.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskNumber>,
    pub message: String,
}

impl Command for Undo {
    type Reply = Replayed;

    fn run(self, writer: &mut Writer) -> Result<Replayed> {
        replay(writer, Direction::Undo)
    }
}

impl Command for Redo {
    type Reply = Replayed;

    fn run(self, writer: &mut Writer) -> Result<Replayed> {
        replay(writer, Direction::Redo)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Undo,
    Redo,
}

fn replay(writer: &mut Writer, direction: Direction) -> Result<Replayed> {
    // By default an agent's shell writes under its user's name, and could not tell its own changes from theirs.
    if writer.caller.unconfirmed {
        return Err(writer
            .caller
            .refusal("it is not clear whose change is meant".to_owned(), "pass --as ai:NAME"));
    }
    let (store, actor) = (writer.store, &writer.caller.actor);
    let run = writer.caller.run.as_deref().unwrap_or_default();
    let (operation, verb, past, action, state) = match direction {
        Direction::Undo => (
            store.operation_to_undo(actor, run)?,
            "undo",
            "Undid",
            EventAction::Undone,
            OperationState::Undone,
        ),
        Direction::Redo => {
            (store.operation_to_redo(actor, run)?, "redo", "Redid", EventAction::Redone, OperationState::Done)
        }
    };
    let operation = operation.ok_or_else(|| {
        Error::not_found(
            format!("{actor} has nothing to {verb}"),
            "undo and redo cover only your own writes; check --as",
        )
    })?;
    let mut changes = store.changes_of(operation.key)?;
    if direction == Direction::Undo {
        changes = changes.into_iter().rev().map(Change::reversed).collect();
    }
    let play = |writer: &mut Writer| {
        Replay { writer, operation: &operation, direction, tasks: Vec::new(), projects: Vec::new() }
            .play(changes)
    };
    writer.unlogged(play).map_err(|error| error.at(format_args!("cannot {verb} “{}”", operation.summary)))?;
    store.update(&operation, &OperationRow { state, ..operation.clone() })?;

    let message = format!("{past}: {}", operation.summary);
    let event: EventRow = store.get(operation.event)?;
    let subject =
        Subject { project: event.project, task: event.task, entity: event.entity, id: event.entity_id };
    writer.announce(subject, action, message.clone())?;
    Ok(Replayed { ok: true, action: verb.to_owned(), task: subject.task, message })
}

fn changed_since(by: Option<&Actor>, what: impl std::fmt::Display) -> Error {
    let who = by.map_or("someone".to_owned(), Actor::to_string);
    Error::conflict(format!("{who} has since changed {what}"), "nothing was changed; make the change by hand")
}

struct Replay<'a, 'w> {
    writer: &'a mut Writer<'w>,
    operation: &'a OperationRow,
    direction: Direction,
    /// The tasks that came back, went away or got another parent.
    tasks: Vec<TaskNumber>,
    /// The projects that went away, or in which something came back.
    projects: Vec<Key<ProjectRow>>,
}

impl Replay<'_, '_> {
    fn play(&mut self, changes: Vec<Change>) -> Result<()> {
        self.check_nobody_came_after(&changes)?;
        let mut rows: BTreeMap<(Table, i64), Vec<Change>> = BTreeMap::new();
        for change in changes {
            rows.entry((change.table, change.row)).or_default().push(change);
        }
        for ((table, row), changes) in &rows {
            self.play_row(*table, *row, changes)?;
        }
        self.check_nothing_is_orphaned()?;
        self.writer.settle()
    }

    fn check_nobody_came_after(&self, changes: &[Change]) -> Result<()> {
        let store = self.writer.store;
        let mut later: HashMap<(Table, i64), Vec<(String, Actor)>> = HashMap::new();
        for (table, row, field, actor) in store.fields_changed_since(self.operation)? {
            later.entry((table, row)).or_default().push((field, actor));
        }
        for change in changes.iter().filter(|change| change.table != Table::Labels) {
            let clashes = |field: &str| field == change.field || field == "live" || change.deletes();
            // A description goes with its task, if that has been deleted.
            let owner = later.get(&(Table::Tasks, change.row)).filter(|_| change.table == Table::TaskTexts);
            let mut others = later.get(&(change.table, change.row)).into_iter().chain(owner).flatten();
            if let Some((_, actor)) = others.find(|(field, _)| clashes(field)) {
                return Err(changed_since(Some(actor), describe(change)));
            }
            if change.table == Table::Tasks
                && change.deletes()
                && let Some(actor) = store.later_worker_on(change.row.into(), self.operation)?
            {
                return Err(changed_since(Some(&actor), describe(change)));
            }
        }
        Ok(())
    }

    /// The row as it is, and as the changes leave it.
    fn before_and_after<R: Record>(&self, row: i64, changes: &[Change]) -> Result<(R, R)> {
        let before: R = self.writer.store.get(row.into())?;
        let after = self.writer.store.with_changes(&before, changes)?;
        Ok((
            before,
            after.ok_or_else(|| changed_since(None, changes.first().map(describe).unwrap_or_default()))?,
        ))
    }

    fn save<R: Record>(&mut self, row: i64, changes: &[Change]) -> Result<R> {
        let (before, after) = self.before_and_after::<R>(row, changes)?;
        self.writer.save(&before, &after)?;
        Ok(after)
    }

    fn play_row(&mut self, table: Table, row: i64, changes: &[Change]) -> Result<()> {
        match table {
            Table::Projects => {
                let (before, after) = self.before_and_after::<ProjectRow>(row, changes)?;
                self.writer.check_settings(&before, &after)?;
                self.writer.save(&before, &after)?;
                self.projects.push(after.key);
            }
            Table::Tasks => {
                let (before, after) = self.before_and_after::<TaskRow>(row, changes)?;
                if before.live != after.live || before.parent != after.parent {
                    self.tasks.push(after.key);
                    self.projects.push(after.project);
                }
                self.writer.save_task(&before, after, None)?;
            }
            Table::TaskTexts => {
                let (before, after) = self.before_and_after::<TaskTextRow>(row, changes)?;
                let task = self.writer.task(after.key)?;
                self.writer.check_criteria_are_kept(&task, &before, &after)?;
                self.writer.save(&before, &after)?;
                self.writer.save_task(
                    &task,
                    task.clone(),
                    (before.description != after.description).then_some(Field::Description),
                )?;
            }
            Table::Dependencies => {
                let link: DependencyRow = self.save(row, changes)?;
                if self.writer.store.get::<TaskRow>(link.task)?.live {
                    self.writer.dependency_changed(link.task, link.needs, link.live)?;
                }
            }
            Table::TaskLabels => {
                let link: TaskLabelRow = self.save(row, changes)?;
                let label = self.writer.store.get(link.label)?;
                self.writer.label_changed(link.task, &label, link.live)?;
                self.tasks.push(link.task);
            }
            Table::Labels => {
                // A label is shared: it stays for as long as any task carries it.
                let label: LabelRow = self.writer.store.get(row.into())?;
                if let Some(after) = self.writer.store.with_changes(&label, changes)?
                    && (after.live || !self.writer.store.label_is_in_use(label.key)?)
                {
                    self.writer.save(&label, &after)?;
                }
            }
            Table::Documents => {
                let document: DocumentRow = self.save(row, changes)?;
                self.projects.push(document.project);
            }
            Table::Memory => {
                let entry: MemoryRow = self.save(row, changes)?;
                self.projects.push(entry.project);
            }
            Table::Comments => {
                let comment: CommentRow = self.save(row, changes)?;
                if !comment.live && matches!(comment.report, Some(Json(Report::Receipt(_)))) {
                    self.writer.caller.require_person("taking back a receipt")?;
                }
                self.writer.comment_changed(&comment)?;
            }
            Table::TimeLogs => drop(self.save::<TimeRow>(row, changes)?),
            Table::Progress => drop(self.save::<ProgressRow>(row, changes)?),
            Table::Assessments => drop(self.save::<AssessmentRow>(row, changes)?),
            Table::Versions => drop(self.save::<VersionRow>(row, changes)?),
            Table::Attachments => drop(self.save::<AttachmentRow>(row, changes)?),
            // These record what has happened, which no undo takes back.
            Table::Branches | Table::Runs | Table::Operations | Table::Events => {}
        }
        Ok(())
    }

    /// Others may have built on what is being taken away, or taken away what it stood on.
    fn check_nothing_is_orphaned(&mut self) -> Result<()> {
        let store = self.writer.store;
        for number in std::mem::take(&mut self.tasks) {
            let task: TaskRow = store.get(number)?;
            if !task.live {
                let dependents =
                    if self.direction == Direction::Undo { store.dependents_of(number)? } else { Vec::new() };
                if let Some(other) = store.subtask_numbers_of(number)?.iter().chain(&dependents).next() {
                    return Err(changed_since(None, format_args!("{other} to rely on {number}")));
                }
                continue;
            }
            for label in store.labels_of_task(number)? {
                self.writer.save(&label, &LabelRow { live: true, ..label.clone() })?;
            }
            if task
                .parent
                .map(|parent| store.get::<TaskRow>(parent))
                .transpose()?
                .is_some_and(|parent| !parent.live)
            {
                self.writer.save_task(&task, TaskRow { parent: None, ..task.clone() }, None)?;
            }
        }
        self.projects.sort();
        self.projects.dedup();
        for key in &self.projects {
            let project: ProjectRow = store.get(*key)?;
            if project.live {
                continue;
            }
            if store.lanes(Some(*key))?.len() + store.docs_of(*key)?.len() + store.memory_of(*key)?.len() > 0
            {
                return Err(changed_since(None, format_args!("the project {}", project.alias)));
            }
        }
        Ok(())
    }
}

fn describe(change: &Change) -> String {
    match change.table {
        Table::Tasks | Table::TaskTexts => TaskNumber(change.row).to_string(),
        _ => "the same thing".to_owned(),
    }
}
