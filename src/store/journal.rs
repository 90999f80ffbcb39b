//! The operation log: each write as a list of changed fields, which undo and redo play back.

use rusqlite::{ToSql, params, types::Value};

use super::{Key, OperationRow, Record, Store, Table, error::damaged};
use crate::model::{Actor, Result, TaskNumber, Timestamp, keywords};

keywords! {
    OperationState, "operation state" {
        Done = "done",
        Undone = "undone",
        /// Neither undo nor redo will take it up: it is one of those itself, or a later write overtook it.
        Closed = "closed",
    }
}

/// These follow from a row's other fields or from the time of the write, so undo leaves them out.
const DERIVED: [&str; 4] = ["lane", "rev", "field_revs", "updated_at"];

/// One field of one row, before and after an operation. A new row is `live` going from 0 to 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub table: Table,
    pub row: i64,
    pub field: String,
    old: Value,
    new: Value,
}

impl Change {
    pub fn reversed(self) -> Self {
        Self { old: self.new, new: self.old, ..self }
    }

    pub fn deletes(&self) -> bool {
        self.field == "live" && self.new == Value::Integer(0)
    }
}

impl Store {
    pub fn next_operation(&self) -> Result<Key<OperationRow>> {
        Ok((self.value::<i64>("SELECT max(key) FROM operations", [])?.unwrap_or(0) + 1).into())
    }

    pub fn log_creation<R: Record>(
        &self,
        operation: Key<OperationRow>,
        step: &mut u32,
        row: &R,
    ) -> Result<()> {
        self.log_change(operation, step, row, ("live", &false, &true))
    }

    pub fn log_update<R: Record>(
        &self,
        operation: Key<OperationRow>,
        step: &mut u32,
        before: &R,
        after: &R,
    ) -> Result<()> {
        let mut chosen = before.differences(after).into_iter().filter(|(field, ..)| !DERIVED.contains(field));
        chosen.try_for_each(|difference| self.log_change(operation, step, after, difference))
    }

    fn log_change<R: Record>(
        &self,
        operation: Key<OperationRow>,
        step: &mut u32,
        row: &R,
        (field, old, new): (&str, &dyn ToSql, &dyn ToSql),
    ) -> Result<()> {
        *step += 1;
        let values = params![operation, *step, R::TABLE, row.row_number(), field, old, new];
        self.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    /// Records a finished write. One that can be undone ends what its author could still redo.
    pub fn log_operation(&self, operation: OperationRow) -> Result<()> {
        if operation.state == OperationState::Done {
            self.execute(
                "UPDATE operations SET state = 'closed' WHERE actor = ? AND run = ? AND state = 'undone'",
                params![operation.actor, operation.run],
            )?;
        }
        self.insert(operation).map(drop)
    }

    pub fn reply_to(&self, actor: &Actor, request_id: &str) -> Result<Option<String>> {
        self.value("SELECT reply FROM replies WHERE request_id = ? AND actor = ?", params![request_id, actor])
    }

    /// Also drops the two oldest, if they are more than a day old.
    pub fn keep_reply(&self, actor: &Actor, request_id: &str, now: Timestamp, reply: &str) -> Result<()> {
        let day_ago = now.minus(std::time::Duration::from_hours(24));
        self.execute(
            "DELETE FROM replies WHERE rowid < (SELECT min(rowid) + 2 FROM replies) AND created_at < ?",
            [day_ago],
        )?;
        self.execute("INSERT INTO replies VALUES (?, ?, ?, ?)", params![request_id, actor, now, reply])
            .map(drop)
    }

    pub fn operation_to_undo(&self, actor: &Actor, run: &str) -> Result<Option<OperationRow>> {
        self.select_one(
            "WHERE actor = ? AND run = ? AND state = 'done' ORDER BY key DESC LIMIT 1",
            params![actor, run],
        )
    }

    pub fn operation_to_redo(&self, actor: &Actor, run: &str) -> Result<Option<OperationRow>> {
        self.select_one(
            "WHERE actor = ? AND run = ? AND state = 'undone' ORDER BY key LIMIT 1",
            params![actor, run],
        )
    }

    /// In the order in which they were made.
    pub fn changes_of(&self, operation: Key<OperationRow>) -> Result<Vec<Change>> {
        self.rows(
            "SELECT entity, row, field, old, new FROM changes WHERE operation = ? ORDER BY step",
            [operation],
            |row| {
                Ok(Change {
                    table: row.get(0)?,
                    row: row.get(1)?,
                    field: row.get(2)?,
                    old: row.get(3)?,
                    new: row.get(4)?,
                })
            },
        )
    }

    /// The fields that others have changed after `operation` and not taken back, and who did.
    pub fn fields_changed_since(&self, operation: &OperationRow) -> Result<Vec<(Table, i64, String, Actor)>> {
        self.rows(
            "SELECT c.entity, c.row, c.field, o.actor FROM changes c JOIN operations o ON o.key = c.operation
             WHERE c.operation > ? AND o.state = 'done' AND (o.actor, o.run) <> (?, ?)",
            params![operation.key, operation.actor, operation.run],
            |row| row.try_into(),
        )
    }

    /// Someone else who has worked on the task after `operation`, and has not taken that back.
    pub fn later_worker_on(&self, task: TaskNumber, operation: &OperationRow) -> Result<Option<Actor>> {
        self.value(
            "SELECT o.actor FROM events e JOIN operations o ON o.key = e.operation
             WHERE e.task = ? AND o.key > ? AND o.state = 'done' AND (o.actor, o.run) <> (?, ?)",
            params![task, operation.key, operation.actor, operation.run],
        )
    }

    /// The row as `changes` would leave it, or nothing if one of them no longer finds the value
    /// that it replaces.
    pub fn with_changes<R: Record>(&self, row: &R, changes: &[Change]) -> Result<Option<R>> {
        let placeholders = vec!["?"; R::COLUMNS.len() + 1].join(", ");
        // SQLite converts between a row's typed fields and the log's plain values.
        let mut convert = self.db.prepare_cached(&format!("SELECT {placeholders}"))?;
        let plain = |row: &rusqlite::Row| (0..=R::COLUMNS.len()).map(|column| row.get(column)).collect();
        let mut values: Vec<Value> = convert.query_row(row.values().as_slice(), plain)?;
        for change in changes {
            let value =
                R::COLUMNS.iter().zip(values.iter_mut().skip(1)).find(|(column, _)| **column == change.field);
            let (_, value) = value
                .ok_or_else(|| damaged(format_args!("the log names an unknown field, {}", change.field)))?;
            if *value != change.old {
                return Ok(None);
            }
            value.clone_from(&change.new);
        }
        Ok(Some(convert.query_row(rusqlite::params_from_iter(values), R::read)?))
    }
}
