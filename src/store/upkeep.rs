//! Checking a database, backing it up, and erasing what was deleted.

use std::path::Path;

use super::{Record, Store, open::copy};
use crate::model::Result;

/// What must hold of any database of ours. Each query selects a name for every row that breaks it.
const INVARIANTS: &[(&str, &str)] = &[
    ("has no text row", "SELECT 'TASK-' || key FROM tasks WHERE key NOT IN (SELECT key FROM task_texts)"),
    ("has a holder outside Doing, or none in it", "SELECT 'TASK-' || key FROM tasks WHERE (status = 'doing') <> (holder IS NOT NULL)"),
    ("has a completion time outside Done, or none in it", "SELECT 'TASK-' || key FROM tasks WHERE (status = 'done') <> (completed_at IS NOT NULL)"),
    ("is in To test but not marked as reviewed", "SELECT 'TASK-' || key FROM tasks WHERE status = 'review' AND NOT reviewed"),
    ("belongs to a deleted project", "SELECT 'TASK-' || key FROM tasks WHERE live AND project IN (SELECT key FROM projects WHERE NOT live)"),
    (
        "has a parent that is deleted or in another project",
        "SELECT 'TASK-' || t.key FROM tasks t JOIN tasks p ON p.key = t.parent WHERE t.live AND (NOT p.live OR p.project <> t.project)",
    ),
    ("has a number that could be given out again", "SELECT 'TASK-' || key FROM tasks WHERE key > coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'tasks'), 0)"),
    (
        "has a wrong stored count",
        "SELECT 'the column ' || status FROM (SELECT project, status, lane, size FROM lanes UNION ALL SELECT project, status, lane, -1 FROM tasks)
         GROUP BY project, status, lane HAVING sum(size) <> 0",
    ),
    ("has a wrong stored count", "SELECT 'the event log' WHERE (SELECT total(size) FROM event_counts) <> (SELECT count(*) FROM events)"),
    (
        "does not have each of its versions once",
        "SELECT 'the plan or doc ' || id FROM documents d WHERE live AND (current_version, current_version, current_version) IS NOT
         (SELECT count(*), count(DISTINCT version), max(version) FROM versions WHERE document = d.key AND live)",
    ),
    (
        "has lost some of its contents",
        "SELECT 'the attachment ' || id FROM attachments a WHERE size IS NOT (SELECT length(data) FROM attachment_data WHERE key = a.key)",
    ),
    (
        "does not cover what is stored",
        "SELECT 'the search index' WHERE (SELECT count(*) FROM search_docsize) <>
           (SELECT count(*) FROM tasks WHERE live) + (SELECT count(*) FROM memory WHERE live)
           + (SELECT count(*) FROM comments WHERE live AND task IN (SELECT key FROM tasks WHERE live))
           + (SELECT count(*) FROM documents WHERE live AND (task IS NULL OR task IN (SELECT key FROM tasks WHERE live)))",
    ),
];

const PURGE: &str = "
    PRAGMA defer_foreign_keys = ON;
    UPDATE documents SET live = 0 WHERE task IN (SELECT key FROM tasks WHERE NOT live);
    UPDATE comments SET live = 0 WHERE task IN (SELECT key FROM tasks WHERE NOT live);
    UPDATE attachments SET live = 0 WHERE task IN (SELECT key FROM tasks WHERE NOT live) OR doc IN (SELECT key FROM documents WHERE NOT live);
    UPDATE labels SET live = 0 WHERE project IN (SELECT key FROM projects WHERE NOT live);
    INSERT OR REPLACE INTO purged_events SELECT id, key FROM events
        WHERE task IN (SELECT key FROM tasks WHERE NOT live) OR project IN (SELECT key FROM projects WHERE NOT live)
        OR entity_id IN (SELECT id FROM documents WHERE NOT live UNION ALL SELECT id FROM attachments WHERE NOT live
                         UNION ALL SELECT id FROM comments WHERE NOT live UNION ALL SELECT id FROM memory WHERE NOT live);
    DELETE FROM events WHERE (id, key) IN (SELECT id, after FROM purged_events);
    UPDATE purged_events SET after = coalesce((SELECT max(key) FROM events WHERE key <= after), -1);
    DELETE FROM event_counts;
    INSERT INTO event_counts SELECT coalesce(project, 0), entity, actor, count(*) FROM events GROUP BY 1, 2, 3;
    DELETE FROM attachment_data WHERE key IN (SELECT key FROM attachments WHERE NOT live);
    DELETE FROM attachments WHERE NOT live;
    DELETE FROM versions WHERE NOT live OR document IN (SELECT key FROM documents WHERE NOT live);
    DELETE FROM documents WHERE NOT live;
    DELETE FROM comments WHERE NOT live;
    DELETE FROM time_logs WHERE NOT live OR task IN (SELECT key FROM tasks WHERE NOT live);
    DELETE FROM progress WHERE NOT live OR task IN (SELECT key FROM tasks WHERE NOT live);
    DELETE FROM branches WHERE task IN (SELECT key FROM tasks WHERE NOT live) OR project IN (SELECT key FROM projects WHERE NOT live);
    DELETE FROM run_logs WHERE run IN (SELECT key FROM runs WHERE task IN (SELECT key FROM tasks WHERE NOT live));
    DELETE FROM runs WHERE task IN (SELECT key FROM tasks WHERE NOT live);
    DELETE FROM assessments WHERE NOT live OR task IN (SELECT key FROM tasks WHERE NOT live) OR project IN (SELECT key FROM projects WHERE NOT live);
    DELETE FROM visits;
    DELETE FROM memory WHERE NOT live;
    DELETE FROM task_labels WHERE NOT live OR task IN (SELECT key FROM tasks WHERE NOT live);
    DELETE FROM labels WHERE NOT live;
    DELETE FROM dependencies WHERE NOT live OR task IN (SELECT key FROM tasks WHERE NOT live) OR needs IN (SELECT key FROM tasks WHERE NOT live);
    DELETE FROM task_texts WHERE key IN (SELECT key FROM tasks WHERE NOT live);
    DELETE FROM tasks WHERE NOT live;
    DELETE FROM lanes WHERE lane = 'deleted' OR size = 0;
    DELETE FROM projects WHERE NOT live;
    DELETE FROM changes;
    UPDATE operations SET state = 'closed', summary = '';
    UPDATE replies SET reply = '';
    INSERT INTO search (search) VALUES ('optimize');";

impl Store {
    /// What SQLite itself finds wrong with the file.
    pub fn file_faults(&self) -> Result<Vec<String>> {
        let mut faults: Vec<String> = self.values("PRAGMA integrity_check", [])?;
        faults.retain(|fault| fault != "ok");
        faults.extend(self.values::<String>("SELECT 'a row of ' || \"table\" || ' points to a missing row of ' || parent FROM pragma_foreign_key_check", [])?);
        Ok(faults)
    }

    pub fn broken_invariants(&self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for (fault, sql) in INVARIANTS {
            faults.extend(self.values::<String>(sql, [])?.into_iter().map(|name| format!("{name} {fault}")));
        }
        Ok(faults)
    }

    /// Calls `each` with every row of a table, deleted or not, in the order of their keys.
    pub fn each_row<R: Record>(&self, mut each: impl FnMut(R) -> Result<()>) -> Result<()> {
        let mut statement = self.db.prepare(&format!("{} ORDER BY key", R::SELECT))?;
        statement.query_map([], R::read)?.try_for_each(|row| each(row?))
    }

    pub fn count_live<R: Record>(&self) -> Result<usize> {
        self.count(&format!("SELECT count(*) FROM {} WHERE live", R::TABLE), [])
    }

    pub fn count_deleted<R: Record>(&self) -> Result<usize> {
        self.count(&format!("SELECT count(*) FROM {} WHERE NOT live", R::TABLE), [])
    }

    /// Erases deleted rows, the events about them, and the old values that undo kept.
    pub fn purge(&self) -> Result<()> {
        Ok(self.db.execute_batch(PURGE)?)
    }

    /// Leaves nothing erased in the file's free pages, its log or the automatic backups.
    pub fn compact(&self) -> Result<()> {
        self.db.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?;
        super::Backups::of(&self.path).discard()
    }

    pub fn back_up(&self, to: &Path) -> Result<()> {
        copy(&self.path, to)
    }
}
