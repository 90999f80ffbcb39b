//! Recognising our databases, and bringing them to the present format.

use std::path::Path;

use rusqlite::Connection;

use super::error::foreign;
use crate::model::{Error, ErrorCode, Result};

/// "BKLG", in the header of every database of ours.
const APPLICATION_ID: u32 = 0x424b_4c47;

/// Format N is the result of the first N migrations. One that has been released is never edited.
const MIGRATIONS: &[&str] =
    &[include_str!("migrations/001_board.sql"), include_str!("migrations/002_agents.sql")];

fn pragma(db: &Connection, name: &str) -> Result<i64> {
    Ok(db.pragma_query_value(None, name, |row| row.get(0))?)
}

pub(super) fn is_go_tools(db: &Connection) -> Result<bool> {
    Ok(db.table_exists(None, "schema_meta")? && db.table_exists(None, "activity_log")?)
}

pub(super) fn create(db: &Connection) -> Result<()> {
    db.pragma_update(None, "application_id", APPLICATION_ID)?;
    migrate(db, MIGRATIONS, || Ok(()))
}

/// Refuses what is not ours to touch, and migrates an older format after backing it up.
pub(super) fn accept(db: &Connection, path: &Path) -> Result<()> {
    accept_formats(db, path, MIGRATIONS)
}

fn accept_formats(db: &Connection, path: &Path, migrations: &[&str]) -> Result<()> {
    if pragma(db, "application_id")? != i64::from(APPLICATION_ID) {
        if is_go_tools(db)? {
            let hint = "`backlog doctor upgrade` backs it up and converts it; `backlog import FILE` copies it into another workspace";
            return Err(Error::new(
                ErrorCode::BadDatabase,
                "this database was written by the Go backlog",
                hint,
            ));
        }
        return Err(foreign("it was written by another program"));
    }
    let format = pragma(db, "user_version")?;
    match usize::try_from(format) {
        Ok(format) if format == migrations.len() => Ok(()),
        Ok(format) if (1..migrations.len()).contains(&format) => {
            let backup = path.with_added_extension(format!("format-{format}.bak"));
            migrate(db, migrations, || super::open::copy(path, &backup))
        }
        Ok(1..) => Err(Error::new(
            ErrorCode::BadDatabase,
            format!(
                "written by a newer release of backlog: its format is {format}, and this release reads up to {}",
                migrations.len()
            ),
            "upgrade backlog",
        )),
        _ => Err(super::error::damaged(format_args!("its format is {format}"))),
    }
}

fn migrate(db: &Connection, migrations: &[&str], back_up: impl FnOnce() -> Result<()>) -> Result<()> {
    let write = rusqlite::Transaction::new_unchecked(db, rusqlite::TransactionBehavior::Immediate)?;
    // Read under the lock: another process may have migrated while we waited.
    let format = usize::try_from(pragma(db, "user_version")?).unwrap_or(0);
    if format < migrations.len() {
        back_up()?;
        migrations.iter().skip(format).try_for_each(|migration| db.execute_batch(migration))?;
        db.pragma_update(None, "user_version", migrations.len() as i64)?;
    }
    Ok(write.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{IfMissing, Store};

    fn with_later_migration(migration: &str) -> (Result<()>, i64, i64) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("backlog.db");
        let store = Store::open(&path, IfMissing::Create).unwrap();
        let outcome = accept_formats(&store.db, &path, &[MIGRATIONS, &[migration]].concat());
        let backup =
            Connection::open(folder.path().join(format!("backlog.db.format-{}.bak", MIGRATIONS.len())))
                .unwrap();
        let later = |db| pragma(db, "user_version").unwrap() - MIGRATIONS.len() as i64;
        assert_eq!(store.db.table_exists(None, "later").unwrap(), outcome.is_ok());
        (outcome, later(&store.db), later(&backup))
    }

    #[test]
    fn an_older_format_is_backed_up_and_then_migrated() {
        assert_eq!(with_later_migration("CREATE TABLE later (x)"), (Ok(()), 1, 0));
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let (outcome, format, backup_format) = with_later_migration("CREATE TABLE later (x); NONSENSE");
        assert!(outcome.is_err());
        assert_eq!((format, backup_format), (0, 0));
    }
}
