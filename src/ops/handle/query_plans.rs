//! Keeps full scans out of the operations that people and agents wait for.

use serde_json::json;

use super::LocalBoard;
use crate::{
    model::{Actor, Caller},
    ops::{IfMissing, catalog},
};

/// These do not grow with the number of tasks, or hold only what is open at the moment.
const SMALL: &[&str] =
    &["projects", "labels", "lanes", "event_counts", "runners", "visits", "sqlite_sequence"];

#[test]
fn no_hot_path_scans_a_table_that_grows_with_the_board() {
    let folder = tempfile::tempdir().unwrap();
    let mut board = LocalBoard::open(&folder.path().join("backlog.db"), IfMissing::Create).unwrap();
    crate::demo::fill(&mut board, super::system_time()).unwrap();
    let caller = Caller::new(Actor::human("ana")).in_project(crate::demo::PROJECT);
    let requests = [
        ("task_add", json!({ "title": "New", "labels": ["ui"], "needs": ["1"] })),
        ("task_show", json!({ "task": "1", "with_plans": true, "with_comments": true })),
        ("task_open", json!({ "task": "1" })),
        ("task_list", json!({})),
        ("task_list", json!({ "ready": true })),
        ("task_next", json!({})),
        ("task_claim", json!({})),
        ("task_move", json!({ "tasks": ["1"], "status": "review" })),
        ("task_update", json!({ "task": "1", "title": "Renamed" })),
        ("comment_add", json!({ "task": "1", "body": "Hello" })),
        ("undo", json!({})),
        ("search", json!({ "text": "basket" })),
        ("board", json!({ "limit": 20 })),
        ("board_view", json!({ "offsets": [0, 0, 0, 0, 0], "limit": 20, "selection": {}, "marked": [] })),
        ("inbox", json!(crate::ops::delivery::ShowInbox::first(50))),
        ("context", json!({ "task": "1", "budget": 8000 })),
        ("context", json!({ "budget": 8000 })),
        ("runner_find", json!({})),
    ];
    let mut scans = Vec::new();
    for (name, request) in requests {
        board.store().record_statements();
        let operation = catalog::named(name).unwrap();
        operation
            .serve(&mut board, &caller, request.to_string().as_bytes(), &mut std::io::empty())
            .expect(name);
        let found =
            board.store().recorded_scans().into_iter().filter(|(table, _)| !SMALL.contains(&table.as_str()));
        scans.extend(found.map(|(table, sql)| format!("{name} scans {table}: {sql}")));
    }
    assert_eq!(scans, [""; 0]);

    board.store().record_statements();
    board.read(&caller, crate::ops::doctor::Check {}).unwrap();
    assert!(
        board.store().recorded_scans().iter().any(|(table, _)| table == "tasks"),
        "a scan would go unseen"
    );
}
