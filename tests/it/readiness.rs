//! Which task is next, and why others are not.

use serde_json::{Value, json};

use crate::support::{Sandbox, each};

/// The ready tasks, on which every command must agree.
#[track_caller]
fn ready(sandbox: &Sandbox) -> Vec<i64> {
    let listed = sandbox.listed("--ready");
    assert_eq!(sandbox.json("task next")["task"]["seq"].as_i64(), listed.first().copied());
    for task in sandbox.json("board")["columns"][0]["tasks"].as_array().unwrap() {
        let number = task["seq"].as_i64().unwrap();
        let is_ready = listed.contains(&number);
        assert_eq!(
            (&task["ready"], task["waiting_for"].is_null(), &sandbox.task(number)["ready"]),
            (&json!(is_ready), is_ready, &json!(is_ready))
        );
    }
    listed
}

/// Pitfall: "ready" is wrong or unexplained.
#[test]
fn a_task_waits_until_what_it_needs_is_done_or_archived() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task add Second --needs 1 --priority 1");
    let steps: [(&str, &[i64]); 8] = [
        ("task move 1 --status review", &[]),
        ("task move 1 --status done", &[2]),
        ("task move 1 --status todo", &[1]),
        ("task archive 1", &[2]),
        ("task unarchive 1", &[1]),
        ("task delete 1", &[2]),
        ("undo", &[1]),
        ("dep remove 2 --needs 1", &[2, 1]),
    ];
    for (line, expected) in steps {
        sandbox.ok(line);
        assert_eq!(ready(&sandbox), expected, "after {line}");
    }
}

#[test]
fn with_nothing_ready_next_says_what_the_others_wait_for() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("task next")["message"], "nothing is ready: there are no open tasks");
    for line in ["Held --status doing", "Second --needs 1", "Vague --label needs-triage"] {
        sandbox.ok(&format!("task add {line}"));
    }
    let next = sandbox.json("task next --claim --as ai:bot");
    assert_eq!(
        (next.get("task"), &next["message"]),
        (Some(&Value::Null), &json!("nothing is ready: 2 waiting in To do, 1 in Doing"))
    );
    assert_eq!(
        each(&next["waiting"], "waiting_for"),
        [
            json!([{ "reason": "dependencies", "tasks": ["TASK-1"], "more": 0 }]),
            json!([{ "reason": "triage" }])
        ]
    );
    assert!(sandbox.ok("task next").contains("TASK-2 needs TASK-1"));
    sandbox.ok("label detach needs-triage --task 3");
    assert_eq!(ready(&sandbox), [3]);
}

#[test]
fn an_unassigned_parent_waits_and_an_assigned_one_is_taken_and_closed_whole() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task add Child --parent 1");
    sandbox.ok("task add Grandchild --parent 2");
    assert_eq!(ready(&sandbox), [3]);
    sandbox.ok("task update 1 --assignee agent");
    assert_eq!(ready(&sandbox), [1]);
    sandbox.ok("task next --claim --as ai:bot");
    assert!(ready(&sandbox).is_empty());
    sandbox.ok("task move 1 --status done --as ai:bot");
    assert_eq!(sandbox.listed("--status done").len(), 3);
    sandbox.ok("undo --as ai:bot");
    sandbox.ok("task update 1 --assignee ''");
    sandbox.ok("task move 1 --status done");
    assert_eq!(ready(&sandbox), [3]);
}

#[test]
fn a_cycle_is_refused_with_its_path() {
    let sandbox = Sandbox::with_tasks(4);
    for line in ["dep add 2 --needs 1", "dep add 3 --needs 2", "task update 4 --parent 1"] {
        sandbox.ok(line);
    }
    let cycles = [
        ("dep add 1 --needs 3", "TASK-1 → TASK-3 → TASK-2 → TASK-1"),
        ("dep add 3 --needs 3", "TASK-3 → TASK-3"),
        ("dep add 4 --needs 2", "TASK-4 → TASK-2 → TASK-1 → TASK-4"),
        ("task update 1 --parent 4 --assignee a --status done", "TASK-1 → TASK-4 → TASK-1"),
        ("task update 1 --parent 1", "TASK-1 → TASK-1"),
        ("task add New --parent 1 --needs 1", "TASK-5 → TASK-1 → TASK-5"),
    ];
    for (line, path) in cycles {
        sandbox.fails(line, 4, path);
    }
    sandbox.ok("dep add 1 --needs 4");
    sandbox.ok("task delete 2 --as human:ana");
    sandbox.ok("dep add 1 --needs 3");
    sandbox.fails("undo --as human:ana", 4, "cycle");
}

#[test]
fn next_can_be_narrowed_and_leaves_archived_projects_alone() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task add Mine --assignee agent --label ui");
    assert_eq!(sandbox.json("task next --assignee agent")["task"]["seq"], 2);
    assert_eq!(sandbox.json("task next --label ui")["task"]["seq"], 2);
    sandbox.ok("project archive api");
    assert!(sandbox.json("task next")["task"].is_null());
}
