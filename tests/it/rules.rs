//! What agents may and may not do.

use serde_json::json;

use crate::support::Sandbox;

/// Every way in which an agent might get TASK-1 off its column.
const WAYS_OUT: [&str; 5] = [
    "task move 1 --status done",
    "task update 1 --status done",
    "task move 2 1 --status done",
    "task archive 1",
    "task delete 1",
];

#[test]
fn a_claim_names_its_holder_and_only_people_take_over() {
    let sandbox = Sandbox::new();
    sandbox.ok("task add T --assignee dana");
    let task = sandbox.json("task move 1 --status doing --as ai:first");
    assert_eq!(
        (&task["holder"], &task["assignee"]),
        (&json!({ "kind": "ai", "name": "first" }), &json!("dana"))
    );
    for line in [
        "task move 1 --status doing --as ai:second",
        "task move 1 --status doing --as ai:first",
        "task update 1 --status doing --as ai:first",
    ] {
        assert_eq!(sandbox.fails(line, 4, "held by ai:first")["code"], "conflict");
    }
    assert_eq!(sandbox.json("task move 1 --status doing")["holder"]["name"], "tester");
    assert!(sandbox.json("task move 1 --status todo")["holder"].is_null());
}

#[test]
fn a_run_may_ask_again_for_the_task_that_it_holds_but_not_close_it_or_act_as_a_person() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("BACKLOG_RUN=r1 task next --claim --as ai:bot");
    sandbox.ok("BACKLOG_RUN=r1 task move 1 --status doing --as ai:bot");
    sandbox.fails("BACKLOG_RUN=r2 task move 1 --status doing --as ai:bot", 4, "held by");
    sandbox.fails("task move 1 --status done --as ai:bot", 4, "an agent run started it");
    sandbox.fails("BACKLOG_RUN=r1 task move 1 --status done --as human:boss", 4, "inside the agent run");
    sandbox.fails("BACKLOG_RUN=r1 comment add Hi --task 1", 4, "inside the agent run");
    sandbox.ok("BACKLOG_RUN=r1 task move 1 --status review --as ai:bot");
}

#[test]
fn agents_cannot_take_a_task_out_of_blocked_by_any_way_under_any_rule() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.ok("project update api --close-by anyone");
    sandbox.ok("task move 1 --status blocked --reason Stuck --as ai:bot");
    for line in
        WAYS_OUT.into_iter().chain(["task move 1 --status todo", "task move 1 --status doing", "undo"])
    {
        assert_eq!(
            sandbox.fails(&format!("{line} --as ai:bot"), 4, "only a person can take it out")["code"],
            "refused"
        );
    }
    sandbox.ok("task update 1 --priority 1 --as ai:bot");
    assert_eq!(sandbox.listed("--status todo"), [2]);
    sandbox.ok("task move 1 --status todo");
}

/// Pitfall: an agent marks its own work done.
#[test]
fn a_task_that_has_been_in_review_is_for_people_to_close() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.ok("task move 1 --status review --as ai:bot");
    for line in WAYS_OUT.into_iter().chain(["task move 1 --status todo", "undo"]) {
        sandbox.fails(&format!("{line} --as ai:bot"), 4, "is in To test");
    }
    sandbox.ok("task move 1 --status todo");
    for line in WAYS_OUT {
        sandbox.fails(&format!("{line} --as ai:bot"), 4, "it has been in To test");
    }
    sandbox.ok("task move 2 --status done --as ai:bot");
    sandbox.ok("task move 1 --status done");
}

#[test]
fn the_closing_rule_says_when_an_agent_may_close() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.write(
        "issues.jsonl",
        r#"{"id":"a","title":"A"}
{"id":"b","title":"B","status":"closed"}"#,
    );
    for (rule, reason) in [("human", "only people close"), ("judge", "no passing Judge receipt")] {
        sandbox.ok(&format!("project update api --close-by {rule}"));
        for line in WAYS_OUT.into_iter().chain(["task add Sneaky --status done", "import issues.jsonl"]) {
            sandbox.fails(&format!("{line} --as ai:bot"), 4, reason);
        }
    }
    assert_eq!(sandbox.listed(""), [1, 2]);
    sandbox.fails("project update api --close-by anyone --as ai:bot", 4, "is for people");
    sandbox.ok("project update api --close-by anyone");
    sandbox.ok("task move 1 --status review --as ai:bot");
    sandbox.ok("task move 1 --status done --as ai:bot");
}

#[test]
fn an_agent_cannot_close_a_reviewed_subtask_through_its_parent_or_its_project() {
    let sandbox = Sandbox::new();
    sandbox.ok("task add Tree --assignee agent");
    sandbox.ok("task add Part --parent 1 --status review");
    sandbox.fails("task move 1 --status done --as ai:bot", 4, "TASK-2 is in To test");
    sandbox.ok("project archive api");
    sandbox.fails("project delete api --as ai:bot", 4, "TASK-2 is in To test");
}

#[test]
fn in_a_coding_agents_shell_a_person_must_say_so() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("CLAUDECODE=1 task move 1 --status review");
    for line in [
        "task move 1 --status done",
        "BACKLOG_ACTOR=human:boss task move 1 --status done",
        "project update api --close-by anyone",
    ] {
        sandbox.fails(&format!("CLAUDECODE=1 {line}"), 4, "--as human:NAME");
    }
    sandbox.ok("CLAUDECODE=1 task move 1 --status done --as human:boss");
}

#[test]
fn agents_cannot_claim_past_the_limit_on_doing() {
    let sandbox = Sandbox::with_tasks(3);
    sandbox.fails("project update api --limit doing=9 --as ai:bot", 4, "is for people");
    assert_eq!(
        sandbox.json("project update api --limit doing=1,to-test=4")["limits"],
        json!({ "doing": 1, "review": 4 })
    );
    sandbox.ok("task next --claim --as ai:bot");
    let next = sandbox.json("task next --claim --as ai:bot");
    assert!(
        next["task"].is_null() && next["message"].as_str().unwrap().contains("at its limit of 1"),
        "{next}"
    );
    for line in ["task move 2 --status doing", "task add T --status doing"] {
        sandbox.fails(&format!("{line} --as ai:bot"), 4, "at its limit of 1");
    }
    sandbox.ok("task move 2 --status doing");
    sandbox.ok("project update api --limit doing=0");
    assert_eq!(sandbox.json("task next --claim --as ai:bot")["task"]["seq"], 3);
}

#[test]
fn an_agent_cannot_put_back_anothers_claim_or_close_a_tree_over_an_open_dependency() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task add Tree --assignee agent");
    sandbox.ok("task add Branch --parent 2 --needs 1");
    sandbox.ok("task move 2 --status doing --as ai:a");
    sandbox.fails("task move 2 --status todo --as ai:b", 4, "held by ai:a");
    sandbox.fails("task move 2 --status done --as ai:a", 4, "TASK-3, which still needs TASK-1");
    sandbox.ok("task move 1 2 --status done --as ai:a");
}

#[test]
fn an_agents_shell_does_not_undo_its_users_work_and_empty_flags_mean_none() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task update 1 --title Mine --as '' --db ''");
    sandbox.fails("CLAUDECODE=1 undo", 4, "whose change");
    assert!(sandbox.ok("CLAUDECODE=1 undo --as human:tester").contains("Mine"));
}

#[test]
fn an_unblock_does_not_let_an_agent_close_what_last_failed() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("project update api --qa-rounds 1");
    sandbox.ok("task update 1 -d '- Works'");
    sandbox.ok("receipt add --task 1 --role qa --result fail --fail 1:broken --summary No --as ai:bot");
    sandbox.ok("task unblock 1");
    sandbox.fails("task move 1 --status done --as ai:bot", 4, "its last check failed");
    sandbox.ok("receipt add --task 1 --role qa --result pass --pass 1 --summary Yes --as ai:bot");
    sandbox.ok("task move 1 --status done --as ai:bot");
}

#[test]
fn a_person_who_finishes_a_task_in_to_test_accepts_it() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task submit 1 --summary Works. --as ai:bot");
    sandbox.fails("task finish 1 --summary '# Done'", 1, "a client reads it first");
    sandbox.ok("task finish 1 --summary Fine.");
    assert_eq!(sandbox.json("receipt list --task 1")["receipts"][0]["summary"], "Fine.");
}
