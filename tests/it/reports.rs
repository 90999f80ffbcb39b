//! The event log, and the reports that are read from it.

use std::{
    io::{BufRead, BufReader},
    time::Duration,
};

use backlog::{
    model::{Actor, Caller, TimeSpan},
    ops::insight::{Analyze, Diagnose},
};
use serde_json::{Value, json};

use crate::{
    board::{NOW, demo_board},
    support::{Sandbox, each},
};

#[test]
fn every_write_is_logged_with_its_actor_and_structured_facts() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.write("a.txt", "a");
    for line in [
        "task update 1 -t New --status doing",
        "comment add Hi --task 1",
        "attachment add a.txt --task 1",
        "task archive 1",
    ] {
        sandbox.ok(&format!("{line} --as ai:bot"));
    }
    let log = sandbox.json("activity --actor-kind ai");
    assert_eq!(
        each(&log["events"], "action"),
        ["archived", "created", "created", "updated", "status_changed"]
    );
    assert_eq!(log["events"][4]["payload"], r#"{"from":"todo","to":"doing"}"#);
    assert_eq!(log["events"][4]["summary"], "Changed status of TASK-1 \"New\" from todo to doing");
    assert_eq!(
        sandbox.json("activity --kind task --actor-name bot --limit 1")["page"],
        json!({ "count": 1, "total": 3 })
    );
    assert_eq!(sandbox.json("activity --kind attachment --project api")["page"]["total"], 1);
}

#[test]
fn follow_streams_json_lines_resumes_after_an_id_and_ends_with_its_reader() {
    let sandbox = Sandbox::with_tasks(1);
    let seen = sandbox.json("activity")["events"][0]["id"].as_str().unwrap().to_owned();
    sandbox.ok("task add Missed");
    let mut follower = sandbox.command(&format!("activity --follow --after {seen}")).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut next = || lines.next().unwrap().unwrap().parse::<Value>().unwrap()["summary"].clone();
    assert_eq!(next(), "Created task \"Missed\" (TASK-2)");
    sandbox.ok("task add Live");
    assert_eq!(next(), "Created task \"Live\" (TASK-3)");
    drop(lines);
    assert!(follower.wait().unwrap().success());
    sandbox.fails("activity --after 01ARZ3NDEKTSV4RRFFQ69G5FAV", 3, "not found");
}

#[test]
fn the_reports_cover_all_five_columns() {
    let (_sandbox, mut handle) = demo_board();
    handle.set_clock(|| NOW.plus(Duration::from_secs(3 * 3600)));
    let (caller, stale_after) = (Caller::new(Actor::human("sam")), "4h".parse::<TimeSpan>().unwrap());
    let analysis = handle
        .read(
            &caller,
            Analyze { since: "5d".parse().unwrap(), stale_after: stale_after.clone(), limit: Some(1) },
        )
        .unwrap();
    insta::assert_snapshot!(serde_json::to_string_pretty(&analysis).unwrap());
    let diagnosis = handle.read(&caller, Diagnose { stale_after, limit: None, limit_each: Some(1) }).unwrap();
    let row = |finding: &backlog::ops::insight::Finding| {
        format!(
            "{} {} {} ({}) of {}\n",
            finding.severity, finding.code, finding.number, finding.evidence, diagnosis.counts[&finding.code]
        )
    };
    insta::assert_snapshot!(diagnosis.issues.iter().map(row).collect::<String>());
}

#[test]
fn closing_without_proof_is_found_whatever_the_titles_say() {
    let sandbox = Sandbox::new();
    let lines = [
        "task add 'Move from done to todo' --label Auth",
        "task add 'Final audit' --status done",
        "task add Proven --status done --label auth",
        "comment add 'Verified it' --task 3",
        "comment add 'Verified it' --task 3",
        "task move 1 --status done",
        "task move 1 --status doing --as ai:bot",
        "label attach late --task 1",
    ];
    lines.iter().for_each(|line| drop(sandbox.ok(line)));
    let report = sandbox.json("doctor project");
    let found: Vec<_> = report["issues"]
        .as_array()
        .unwrap()
        .iter()
        .map(|issue| format!("{} {}", issue["ref"].as_str().unwrap(), issue["code"].as_str().unwrap()))
        .collect();
    let expected = [
        "TASK-1 task_without_plan",
        "TASK-2 done_without_comments",
        "TASK-2 done_without_completion_evidence",
        "TASK-1 latest_activity_label_churn_only",
        "TASK-2 final_audit_closed_with_open_work",
    ];
    assert_eq!(found, expected);
    let cut = sandbox.json("doctor project --limit 2");
    assert_eq!(json!([cut["issue_count"], cut["total_detected"], cut["truncated"]]), json!([2, 5, true]));
    let analysis = sandbox.json("activity analyze");
    let keys = [
        ("reopened_tasks", "ref"),
        ("no_completion_evidence", "ref"),
        ("wip_by_actor", "actor"),
        ("duplicates", "value"),
    ];
    assert_eq!(
        json!(keys.map(|(list, key)| each(&analysis[list], key))),
        json!([["TASK-1"], ["TASK-2"], ["ai:bot"], ["Auth, auth", "Verified it"]])
    );
    sandbox.fails("activity analyze --since -3d", 2, "-3");
    sandbox.fails("doctor project --stale-after soon", 1, "not a length of time");
}

#[test]
fn events_go_on_from_one_that_has_been_purged() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.ok("task delete 2");
    let seen = sandbox.json("activity")["events"][0]["id"].as_str().unwrap().to_owned();
    sandbox.ok("doctor purge");
    sandbox.ok("task add Later");
    let events = sandbox.json(&format!("activity --after {seen} --kind task"));
    assert_eq!(crate::support::each(&events["events"], "summary"), ["Created task \"Later\" (TASK-3)"]);
}
