//! For tests: which tables the statements that have run read from end to end.

use std::{cell::RefCell, collections::BTreeSet};

use rusqlite::trace::{TraceEvent, TraceEventCodes};

use super::Store;

thread_local! {
    static STATEMENTS: RefCell<BTreeSet<String>> = RefCell::default();
}

impl Store {
    pub fn record_statements(&mut self) {
        fn record(event: TraceEvent) {
            if let TraceEvent::Stmt(statement, _) = event {
                STATEMENTS.with_borrow_mut(|all| all.extend(statement.expanded_sql()));
            }
        }
        STATEMENTS.take();
        self.db.trace_v2(TraceEventCodes::SQLITE_TRACE_STMT, Some(record)).unwrap();
    }

    /// Each table or alias, with the statement that scans it. A partial index holds only the rows that are sought.
    pub fn recorded_scans(&self) -> Vec<(String, String)> {
        let statements = STATEMENTS.take();
        let partial: Vec<String> = self
            .values("SELECT name FROM sqlite_schema WHERE type = 'index' AND sql LIKE '%WHERE%'", [])
            .unwrap();
        let mut scans = Vec::new();
        // The newest event is a scan in name only.
        for sql in statements.into_iter().filter(|sql| {
            !sql.starts_with("PRAGMA")
                && !sql.starts_with("--")
                && !sql.ends_with("FROM events ORDER BY key DESC LIMIT 1")
                && !sql.contains("'search_")
        }) {
            for step in
                self.rows(&format!("EXPLAIN QUERY PLAN {sql}"), [], |row| row.get::<_, String>(3)).unwrap()
            {
                let is_harmless = ["VIRTUAL TABLE", "CONSTANT ROW", "(subquery"]
                    .into_iter()
                    .chain(partial.iter().map(String::as_str));
                let table = step
                    .strip_prefix("SCAN ")
                    .filter(|_| !is_harmless.into_iter().any(|words| step.contains(words)));
                scans.extend(
                    table
                        .and_then(|rest| rest.split(' ').next())
                        .map(|table| (table.to_owned(), sql.clone())),
                );
            }
        }
        scans
    }
}
