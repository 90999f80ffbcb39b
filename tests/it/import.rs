//! Beads files, findings, and whole workspaces.

use serde_json::{Value, json};

use crate::support::{Sandbox, each};

const BEADS: &str = include_str!("../fixtures/beads.jsonl");

fn with_beads(contents: impl AsRef<[u8]>) -> (Sandbox, Value) {
    let sandbox = Sandbox::bare();
    sandbox.write("issues.jsonl", contents);
    let report = sandbox.json("import issues.jsonl");
    (sandbox, report)
}

#[test]
fn a_beads_file_brings_its_fields_people_times_and_links() {
    let (sandbox, report) = with_beads(BEADS);
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
    let epic = sandbox.task(1);
    assert_eq!(
        json!([
            epic["type"],
            epic["priority"],
            epic["created_at"],
            epic["actor"]["name"],
            each(&epic["labels"], "name")
        ]),
        json!(["feature", 1, 1_767_225_600_123_456_789_i64, "ana", ["epic", "pay"]])
    );
    assert_eq!(epic["description"], "Take cards.\n\n## Acceptance criteria\n\n- Visa works");
    assert_eq!(
        (&epic["plans"][0]["version"]["body"], &epic["extra"]["estimated_minutes"]),
        (&json!("Use a provider."), &json!(90))
    );
    let child = sandbox.task(2);
    assert_eq!(
        json!([
            child["status"],
            child["holder"]["name"],
            child["parent"],
            child["needs"],
            each(&child["comments"], "body")
        ]),
        json!(["doing", "bo", "TASK-1", ["TASK-3"], ["**Notes**\n\nHalf done.", "Any news?"]])
    );
    assert_eq!(sandbox.task(3)["completed_at"], 1_767_398_400_000_000_000_i64);
    assert_eq!(sandbox.task(4)["waiting_for"], json!([{ "reason": "triage" }]));
    assert!(sandbox.task(5)["archived_at"].is_i64());
    assert_eq!(sandbox.listed("--search sh-2"), [2]);
    assert_eq!(each(&sandbox.json("memory list")["entries"], "key"), ["deploys"]);
    sandbox.ok("doctor check");
}

#[test]
fn importing_again_adds_nothing_and_keeps_newer_edits() {
    let (sandbox, _) = with_beads(BEADS);
    sandbox.ok("task update 1 -t Newer");
    let before = sandbox.ok("export --format jsonl");
    assert_eq!(sandbox.json("import issues.jsonl")["Tasks"], 0);
    assert_eq!(sandbox.ok("export --format jsonl"), before);
}

#[test]
fn a_beads_file_as_windows_saves_it_reads_like_a_clean_one() {
    let clean = with_beads(BEADS).1;
    let windows = format!("\u{feff}{}\r\n  \r\n", BEADS.replace('\n', "\r\n"));
    assert_eq!(with_beads(&windows).1, clean);
    assert_eq!(with_beads(windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).1, clean);
}

#[test]
fn a_dry_run_and_a_file_of_another_kind_leave_nothing_behind() {
    let sandbox = Sandbox::bare();
    sandbox.write("issues.jsonl", BEADS);
    assert_eq!(sandbox.json("import issues.jsonl --dry-run")["Tasks"], 8);
    sandbox.write("notes.txt", "milk\neggs\n");
    sandbox.fails("import notes.txt", 1, "notes.txt:1");
    assert!(!sandbox.database().exists());
    sandbox.ok("task add First");
    sandbox.ok("import issues.jsonl --dry-run -p new");
    assert_eq!(
        (
            sandbox.json("task add Second")["seq"].as_i64(),
            sandbox.json("activity -p ''")["page"]["total"].as_i64()
        ),
        (Some(2), Some(3))
    );
}

#[test]
fn a_bad_finding_is_named_and_does_not_stop_the_rest() {
    let sandbox = Sandbox::new();
    let items = json!([
        { "title": "Good", "priority": "P1", "labels": ["scan"], "external_ref": "S-1", "plans": [{ "title": "Fix", "body": "it" }] },
        { "title": "Odd scale", "priority": "critical" },
        { "title": "Broken", "type": "epic" },
        { "title": "Half a plan", "plans": [{ "title": "Fix" }] },
    ]);
    sandbox.write("findings.json", json!({ "version": 1, "project": "api", "items": items }).to_string());
    let report = sandbox.json("import-findings findings.json");
    assert_eq!(
        (&report["Tasks"], &report["Plans"], report["Errors"].as_array().unwrap().len()),
        (&json!(2), &json!(1), 2)
    );
    assert!(report["Errors"][0].as_str().unwrap().starts_with("\"Broken\": unknown type"));
    assert_eq!(each(&sandbox.json("task list")["tasks"], "priority"), [1, 3]);
    sandbox.fails("import-findings findings.json -p nope", 3, "not found");
    sandbox.write("findings.json", "{\"items\": [");
    sandbox.fails("import-findings findings.json", 1, "line 1");
}

/// Pitfall: ids collide.
#[test]
fn merging_two_workspaces_keeps_both_and_remaps_and_reports_clashing_numbers() {
    let (source, target) = (Sandbox::with_tasks(3), Sandbox::new());
    target.ok("task add Here");
    source.ok("dep add 3 --needs 1");
    source.ok("comment add Hello --task 1 --as ai:bot");
    let import = format!("import {}", source.database().display());
    assert_eq!(target.json(&import)["Renumbered"], json!([{ "from": "TASK-1", "to": "TASK-4" }]));
    let (moved, original) = (target.task(4), source.task(1));
    assert!(["id", "created_at", "actor", "comments"].iter().all(|key| moved[key] == original[key]));
    assert_eq!(target.task(3)["needs"], json!(["TASK-4"]));
    assert_eq!(target.json(&import)["Tasks"], 0);
    target.ok("task update 2 -t Newer");
    target.ok(&import);
    assert_eq!(target.task(2)["title"], "Newer");
    target.ok("undo");
    target.ok("undo");
    assert_eq!(target.listed(""), [1]);
    assert_eq!([target.json(&import), target.json(&import)].map(|report| report["Comments"].clone()), [1, 0]);
    target.ok("doctor check");
}

fn with_go_database() -> Sandbox {
    let sandbox = Sandbox::bare();
    rusqlite::Connection::open(sandbox.folder.join("go.db"))
        .unwrap()
        .execute_batch(include_str!("../fixtures/go-backlog.sql"))
        .unwrap();
    sandbox
}

#[test]
fn the_go_tools_database_imports_whole_and_is_left_untouched() {
    let sandbox = with_go_database();
    let before = std::fs::read(sandbox.folder.join("go.db")).unwrap();
    sandbox.fails("task list --db go.db", 1, "backlog doctor upgrade");
    let report = sandbox.json("import go.db");
    assert_eq!(std::fs::read(sandbox.folder.join("go.db")).unwrap(), before);
    assert_eq!(
        report["Errors"].as_array().unwrap().len(),
        2,
        "an orphaned attachment and a plan without a version: {report}"
    );
    insta::assert_snapshot!(sandbox.ok("export --format jsonl"));
    assert_eq!(sandbox.json("activity analyze --since all")["status_latency"]["todo_to_doing_count"], 1);
    sandbox.ok("doctor check");
    sandbox.fails("import go.db -p nope", 3, "not found in the source");
}

#[test]
fn upgrade_converts_the_go_tools_database_in_place_after_a_backup() {
    let sandbox = with_go_database();
    let backup = sandbox.json("doctor upgrade --db go.db")["backup"].as_str().unwrap().to_owned();
    assert_eq!(sandbox.listed("--db go.db"), [1, 7]);
    assert_eq!(sandbox.json("task add Next --db go.db")["seq"], 8);
    sandbox.ok("doctor check --db go.db");
    assert_eq!(sandbox.json(&format!("import {backup} --dry-run"))["Tasks"], 2);
    assert!(sandbox.ok("doctor upgrade --db go.db").contains("already up to date"));
}

#[test]
fn an_imported_memory_key_is_found_however_it_is_typed() {
    let sandbox = Sandbox::new();
    sandbox.write("issues.jsonl", r#"{"_type":"memory","key":"Auth","value":"old"}"#);
    sandbox.ok("import issues.jsonl --format beads");
    sandbox.ok("memory set Auth new");
    sandbox.ok("import issues.jsonl --format beads");
    assert_eq!(each(&sandbox.json("memory list")["entries"], "body"), ["new"]);
    // As 0.1.0 stored it.
    sandbox.sql().execute("UPDATE memory SET theme = 'Auth'", []).unwrap();
    sandbox.ok("import issues.jsonl --format beads");
    assert_eq!(each(&sandbox.json("memory list")["entries"], "body"), ["new"]);
}
