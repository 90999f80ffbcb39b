//! Reading and writing whole rows, the same way for every table.

use rusqlite::{Params, Row, ToSql};

use super::{Store, error::damaged};
use crate::model::{Id, Result, keywords};

keywords! {
    /// Undo plays its changes in this order: owners first, and labels after the links that use them.
    Table, "table" {
        Projects = "projects",
        Tasks = "tasks",
        TaskTexts = "task_texts",
        Dependencies = "dependencies",
        TaskLabels = "task_labels",
        Labels = "labels",
        Comments = "comments",
        Documents = "documents",
        Versions = "versions",
        Memory = "memory",
        Attachments = "attachments",
        TimeLogs = "time_logs",
        Progress = "progress",
        Assessments = "assessments",
        Branches = "branches",
        Runs = "runs",
        Operations = "operations",
        Events = "events",
    }
}

/// One row of a table. [`record!`] writes the implementation.
pub trait Record: Clone {
    type Key: ToSql + Copy + From<i64>;
    const TABLE: Table;
    const COLUMNS: &[&str];
    const SELECT: &str;
    const INSERT: &str;

    fn read(row: &Row) -> rusqlite::Result<Self>;
    fn row_number(&self) -> i64;
    fn set_key(&mut self, key: Self::Key);
    /// The key, then the value of each of `COLUMNS`.
    fn values(&self) -> Vec<&dyn ToSql>;
    /// The name, the value here and the value in `other`, of each column that differs.
    fn differences<'a>(&'a self, other: &'a Self) -> Vec<(&'static str, &'a dyn ToSql, &'a dyn ToSql)>;

    fn changed_columns(&self, other: &Self) -> Vec<&'static str> {
        self.differences(other).into_iter().map(|(column, ..)| column).collect()
    }
}

/// Declares a row: a struct whose fields are the table's columns.
macro_rules! record {
    (@placeholder $column:ident) => { ", ?" };
    (
        $(#[$meta:meta])*
        $name:ident in $table:ident $sql_name:literal {
            key: $key:ty,
            $($(#[$column_meta:meta])* $column:ident: $kind:ty,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq)]
        pub struct $name {
            pub key: $key,
            $($(#[$column_meta])* pub $column: $kind,)+
        }

        impl $crate::store::Record for $name {
            type Key = $key;
            const TABLE: $crate::store::Table = $crate::store::Table::$table;
            const COLUMNS: &[&str] = &[$(stringify!($column)),+];
            const SELECT: &str = concat!("SELECT key", $(", ", stringify!($column),)+ " FROM ", $sql_name);
            const INSERT: &str = concat!(
                "INSERT INTO ", $sql_name, " (key", $(", ", stringify!($column),)+ ") VALUES (?",
                $(record!(@placeholder $column),)+ ")"
            );

            fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
                let mut column = 0;
                Ok(Self {
                    key: row.get(0)?,
                    $($column: row.get({ column += 1; column })?,)+
                })
            }

            fn row_number(&self) -> i64 {
                self.key.0
            }

            fn set_key(&mut self, key: $key) {
                self.key = key;
            }

            fn values(&self) -> Vec<&dyn rusqlite::ToSql> {
                vec![&self.key, $(&self.$column),+]
            }

            fn differences<'a>(
                &'a self,
                other: &'a Self,
            ) -> Vec<(&'static str, &'a dyn rusqlite::ToSql, &'a dyn rusqlite::ToSql)> {
                let mut found: Vec<(_, &dyn rusqlite::ToSql, &dyn rusqlite::ToSql)> = Vec::new();
                $(if self.$column != other.$column {
                    found.push((stringify!($column), &self.$column, &other.$column));
                })+
                found
            }
        }
    };
}

pub(super) use record;

impl Store {
    /// The rows that `clause`, the part of a query after `FROM table`, selects.
    pub(super) fn select<R: Record>(&self, clause: &str, params: impl Params) -> Result<Vec<R>> {
        self.rows(&[R::SELECT, clause].join(" "), params, R::read)
    }

    pub(super) fn select_one<R: Record>(&self, clause: &str, params: impl Params) -> Result<Option<R>> {
        Ok(self.select(clause, params)?.pop())
    }

    /// The row with this key, deleted or not.
    pub fn find<R: Record>(&self, key: R::Key) -> Result<Option<R>> {
        self.select_one("WHERE key = ?", [key])
    }

    /// A row that another row points to.
    pub fn get<R: Record>(&self, key: R::Key) -> Result<R> {
        self.find(key)?.ok_or_else(|| damaged(format_args!("a row of {} is missing", R::TABLE)))
    }

    pub fn find_live<R: Record>(&self, id: Id) -> Result<Option<R>> {
        self.select_one("WHERE id = ? AND live", [id])
    }

    /// The row with this id, deleted or not.
    pub fn find_by_id<R: Record>(&self, id: Id) -> Result<Option<R>> {
        self.select_one("WHERE id = ?", [id])
    }

    /// Inserts the row, and gives it back with its key.
    pub fn insert<R: Record>(&self, mut row: R) -> Result<R> {
        self.execute(R::INSERT, row.values().as_slice())?;
        row.set_key(self.db.last_insert_rowid().into());
        Ok(row)
    }

    /// Writes only the columns that differ, so that other indexes are left alone.
    pub fn update<R: Record>(&self, before: &R, after: &R) -> Result<()> {
        let differences = before.differences(after);
        if differences.is_empty() {
            return Ok(());
        }
        let columns: Vec<_> = differences.iter().map(|(column, ..)| format!("{column} = ?")).collect();
        let row = after.row_number();
        let values: Vec<&dyn ToSql> =
            differences.iter().map(|(_, _, new)| *new).chain([&row as &dyn ToSql]).collect();
        self.execute(
            &format!("UPDATE {} SET {} WHERE key = ?", R::TABLE, columns.join(", ")),
            values.as_slice(),
        )?;
        Ok(())
    }
}
