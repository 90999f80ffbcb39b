//! How the model's values are kept in columns.

use std::{cmp::Ordering, fmt, hash::Hash, marker::PhantomData};

use rusqlite::{
    ToSql,
    types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{Lane, OperationState, Table};
use crate::model::{
    Achieved, Actor, Alias, CloseBy, Entity, EventAction, Id, Priority, Rank, Role, RunOutcome, SkillName,
    Status, Tags, TaskNumber, TaskType, Timestamp,
};

/// The row number of an `R`. It means nothing outside its database.
pub struct Key<R>(pub(super) i64, PhantomData<fn() -> R>);

impl<R> Key<R> {
    /// For a row that is yet to be inserted.
    pub const NEW: Self = Self(0, PhantomData);
}

impl<R> From<i64> for Key<R> {
    fn from(row: i64) -> Self {
        Self(row, PhantomData)
    }
}

// Derives would ask the same of `R`.
impl<R> Copy for Key<R> {}
impl<R> Clone for Key<R> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<R> Eq for Key<R> {}
impl<R> PartialEq for Key<R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<R> Ord for Key<R> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}
impl<R> PartialOrd for Key<R> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
impl<R> Hash for Key<R> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
impl<R> fmt::Debug for Key<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<R> ToSql for Key<R> {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        if *self == Self::NEW { to.assign_null() } else { to.assign_int(self.0) }
    }
}

impl<R> FromSql for Key<R> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self::from)
    }
}

/// A value kept as JSON text.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        to.assign_transient_text(text.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_slice(value.as_bytes()?).map(Self).map_err(FromSqlError::other)
    }
}

macro_rules! text_columns {
    ($write:ident: $($name:ty),+) => {$(
        impl ToSql for $name {
            fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
                to.assign_transient_text(self.$write())
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    )+};
}

text_columns!(as_str: Status, TaskType, Role, CloseBy, Entity, EventAction, Alias, Lane, OperationState, Table, RunOutcome, SkillName, Achieved);
text_columns!(to_string: Id, Tags);

impl ToSql for Actor {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        to.assign_transient_text(self.to_string())
    }
}

impl FromSql for Actor {
    /// Takes any name: one from an import need not be one that `--as` accepts.
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let (kind, name) = value.as_str()?.split_once(':').ok_or(FromSqlError::InvalidType)?;
        Ok(Self { kind: kind.parse().map_err(FromSqlError::other)?, name: name.to_owned() })
    }
}

macro_rules! newtype_columns {
    ($($name:ident),+) => {$(
        impl ToSql for $name {
            fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(to)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                FromSql::column_result(value).map(Self)
            }
        }
    )+};
}

newtype_columns!(TaskNumber, Timestamp, Rank);

impl ToSql for Priority {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        self.number().to_sql(to)
    }
}

impl FromSql for Priority {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64()?.try_into().map_err(FromSqlError::other)
    }
}
