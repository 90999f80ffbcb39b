//! Databases that must be refused, checked, backed up or purged, and those of released formats.

use std::path::Path;

use crate::support::{Sandbox, each};

/// Reads and writes are both refused with `cause`, and the file stays as it was.
#[track_caller]
fn assert_refused_untouched(sandbox: &Sandbox, database: &Path, cause: &str) {
    let files =
        || (std::fs::read(database).unwrap(), std::fs::read_dir(database.parent().unwrap()).unwrap().count());
    let before = files();
    for line in ["task list", "task add T", "board", "doctor check", "doctor upgrade"] {
        assert_eq!(
            sandbox.fails(&format!("{line} --db {}", database.display()), 1, cause)["code"],
            "bad_database"
        );
    }
    assert!(before == files(), "{cause}: the file was touched");
}

#[test]
fn a_database_from_a_newer_release_is_refused_untouched() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.sql().pragma_update(None, "user_version", 999).unwrap();
    assert_refused_untouched(&sandbox, &sandbox.database(), "newer release");
    sandbox.fails("init", 1, "newer release");
}

#[test]
fn another_programs_file_is_refused_untouched() {
    let sandbox = Sandbox::bare();
    for mode in ["delete", "wal"] {
        let path = sandbox.folder.join(format!("{mode}.db"));
        rusqlite::Connection::open(&path)
            .unwrap()
            .execute_batch(&format!("PRAGMA journal_mode = {mode}; CREATE TABLE tasks (x)"))
            .unwrap();
        assert_refused_untouched(&sandbox, &path, "another program");
        sandbox.fails(&format!("project add p --db {mode}.db"), 1, "another program");
    }
    assert_refused_untouched(
        &sandbox,
        &sandbox.write("notes.txt", "a shopping list\n".repeat(99)),
        "not a SQLite file",
    );
}

#[test]
fn a_damaged_database_is_refused_untouched() {
    let sandbox = Sandbox::with_tasks(300);
    let whole = std::fs::read(sandbox.database()).unwrap();
    let mut scribbled = whole.clone();
    scribbled[100..4096].fill(0xa5);
    for bytes in [&whole[..whole.len() / 2], &scribbled, &[]] {
        std::fs::write(sandbox.database(), bytes).unwrap();
        assert_refused_untouched(&sandbox, &sandbox.database(), "damaged");
    }
}

#[test]
fn the_log_of_a_deleted_database_is_not_replayed_into_a_new_one() {
    let sandbox = Sandbox::new();
    let holder = sandbox.sql();
    holder.table_exists(None, "tasks").unwrap();
    sandbox.ok("task add Old");
    std::fs::remove_file(sandbox.database()).unwrap();
    sandbox.ok("init");
    assert!(sandbox.listed("").is_empty());
    sandbox.ok("doctor check");
}

#[test]
fn check_names_each_broken_invariant_and_fails() {
    let faults = [
        ("UPDATE tasks SET holder = 'ai:x' WHERE key = 1", "TASK-1 has a holder outside Doing"),
        ("UPDATE lanes SET size = size + 1", "wrong stored count"),
        ("INSERT INTO dependencies VALUES (1, 1, 2, 1)", "TASK-2 is stored as active"),
        ("INSERT INTO dependencies VALUES (1, 1, 2, 1), (2, 1, 1, 2)", "there is a cycle"),
        ("DELETE FROM search", "search index"),
        ("PRAGMA foreign_keys = OFF; UPDATE events SET task = 99", "points to a missing row"),
        ("UPDATE events SET action = 'danced'", "damaged"),
    ];
    for (sql, fault) in faults {
        let sandbox = Sandbox::with_tasks(2);
        assert_eq!(sandbox.json("doctor check")["tasks"], 2);
        sandbox.sql().execute_batch(sql).unwrap();
        sandbox.fails("doctor check", 1, fault);
    }
}

#[test]
fn a_backup_is_whole_and_never_overwrites() {
    let sandbox = Sandbox::with_tasks(2);
    // An open connection keeps the newest write in the log, where a plain copy would miss it.
    let holder = sandbox.sql();
    holder.table_exists(None, "tasks").unwrap();
    sandbox.ok("task add Newest");
    sandbox.ok("doctor backup --to copy.db");
    sandbox.fails("doctor backup --to copy.db", 4, "already exists");
    assert_eq!(sandbox.listed("--db copy.db"), [1, 2, 3]);
}

#[test]
fn purge_erases_deleted_text_from_the_file_and_keeps_numbers_retired() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.write("zebrasecret.txt", "zebrasecret");
    for line in [
        "task add zebrasecret -d zebrasecret --needs 1",
        "comment add zebrasecret --task 2",
        "plan add --task 2 --title zebrasecret --content zebrasecret",
        "attachment add zebrasecret.txt --task 2",
        "task delete 2",
    ] {
        sandbox.ok(line);
    }
    for (group, line) in
        [("memory", "zebrasecret"), ("comment", "zebrasecret --task 1"), ("doc", "--title zebrasecret")]
    {
        sandbox.ok(&format!("{group} delete {}", sandbox.id(&format!("{group} add {line}"))));
    }
    sandbox.fails("doctor purge --as ai:a", 4, "is for people");
    assert_eq!(sandbox.json("doctor purge")["tasks"], 1);
    assert!(!std::fs::read(sandbox.database()).unwrap().windows(11).any(|bytes| bytes == b"zebrasecret"));
    sandbox.fails("undo", 3, "nothing to undo");
    assert_eq!(sandbox.json("task add Next")["seq"], 3);
    sandbox.ok("doctor check");
}

#[test]
fn a_database_that_stays_locked_is_reported_as_busy_but_can_be_read() {
    let sandbox = Sandbox::with_tasks(1);
    let holder = sandbox.sql();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(sandbox.listed(""), [1]);
    sandbox.fails("task add Late", 5, "busy");
}

/// Each fixture was written by the release that introduced its format, and is never written again.
#[test]
fn every_released_format_opens_whole() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let newest: i64 =
        Sandbox::new().sql().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap();
    for format in 1..=newest {
        let sandbox = Sandbox::bare();
        sandbox.write("old.db", std::fs::read(fixtures.join(format!("format-{format}.db"))).unwrap());
        sandbox.ok("doctor check --db old.db");
        let now: Vec<serde_json::Value> = sandbox
            .ok("export --format jsonl --db old.db")
            .lines()
            .map(|line| line.parse().unwrap())
            .collect();
        let then = std::fs::read_to_string(fixtures.join(format!("format-{format}.jsonl"))).unwrap();
        assert_eq!(then.lines().count(), now.len());
        for (then, now) in then.lines().zip(&now) {
            let then: serde_json::Map<_, _> = serde_json::from_str(then).unwrap();
            then.iter().filter(|(key, _)| *key != "format").for_each(|(key, value)| {
                assert_eq!(&now[key], value, "format {format}: {key} of {}", now["id"])
            });
        }
        assert_eq!(
            each(&sandbox.json("search zeppelin --db old.db -p api")["results"], "kind"),
            ["task", "memory", "doc", "plan", "comment"]
        );
        assert!(sandbox.ok("undo --db old.db --as human:ana").contains("Deleted task"));
    }
}
