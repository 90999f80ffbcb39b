//! What the runner takes, and what it makes of each way in which an agent can end.

use serde_json::{Value, json};

use super::{SUBMIT, until};
use crate::support::{Sandbox, each};

fn last_comment(sandbox: &Sandbox, task: i64) -> String {
    sandbox.task(task)["comments"].as_array().unwrap().last().unwrap()["body"].as_str().unwrap().to_owned()
}

fn printing(events: &[Value]) -> String {
    format!("cat <<'END'\n{}\nEND\n", events.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"))
}

#[test]
fn it_runs_what_is_assigned_and_keeps_the_work() {
    let sandbox = Sandbox::repository(3).on_its_file();
    sandbox.ok("task update 2 --assignee bo");
    sandbox.ok("task update 3 --assignee ai:Agent");
    let script = format!(
        "echo \"$1|$2|$BACKLOG_ACTOR|$BACKLOG_TASK|$BACKLOG_DB|$BACKLOG_RUN\" > seen.txt
         backlog task move $1 --status doing && ! backlog task move $1 --status done && ! backlog runner --drain && {SUBMIT}; exit 9"
    );
    let summary = sandbox.drain("", &script);
    assert_eq!(each(&summary["runs"], "outcome"), ["delivered", "delivered"]);
    assert_eq!(sandbox.listed("--status review"), [1, 3]);
    let id = summary["runs"][0]["id"].as_str().unwrap();
    assert_eq!(
        sandbox.shell("git show feature/TASK-1-task-1:seen.txt"),
        format!(
            "TASK-1|Read PROMPT.md and follow it, using the task-cycle skill. Your task is TASK-1.|ai:agent|TASK-1|{}|{id}",
            sandbox.database().display()
        )
    );
    assert_eq!(sandbox.json(&format!("run show {id}")), sandbox.json("run show TASK-1"));
    assert!(sandbox.json("time totals --task 1")["seconds"].as_u64() > Some(0));
    assert_eq!(sandbox.json("run list")["runners"], json!([]));
    assert_eq!(each(&sandbox.drain("--any", SUBMIT)["runs"], "ref"), ["TASK-2"]);

    let export = sandbox.ok("export --format jsonl");
    sandbox.write("../all.jsonl", &export);
    sandbox.ok("import ../all.jsonl --db ../copy.db");
    assert_eq!(sandbox.ok("export --format jsonl --db ../copy.db"), export);
    sandbox.ok("task delete 1");
    sandbox.ok("doctor purge");
    sandbox.ok("doctor check");
}

/// Pitfall 16.
#[test]
fn attempts_are_bounded_stored_and_restarted_only_by_a_person() {
    let sandbox = Sandbox::repository(1);
    sandbox.ok("task add Earlier");
    let script = "echo nothing came of it";
    sandbox.drain("", script);
    assert_eq!(sandbox.runs("attempt"), [1, 2, 3]);
    assert!(
        last_comment(&sandbox, 1).contains("3 runs ended")
            && last_comment(&sandbox, 1).contains("nothing came of it")
    );
    assert!(!sandbox.ok("report").contains("nothing came of it"));
    sandbox.ok("dep add 1 --needs 2");
    sandbox.ok("task move 2 --status done");
    assert_eq!(sandbox.drain("", script)["runs"], json!([]));
    sandbox.ok("task unblock 1");
    // Putting it back spends an attempt too, and whatever else the agent claimed is let go.
    sandbox.drain("", "backlog task add Other --status doing; backlog task move $1 --status todo");
    assert_eq!(sandbox.runs("attempt"), [1, 2, 3, 1, 2, 3]);
    assert_eq!((sandbox.listed("--status blocked"), sandbox.listed("--status doing")), (vec![1], vec![]));
}

#[test]
fn an_open_question_is_handed_off_at_once() {
    let sandbox = Sandbox::repository(1);
    sandbox.drain("", "backlog question ask --task $1 'Which colour?'");
    assert_eq!(
        (sandbox.runs("outcome"), &sandbox.task(1)["status"]),
        (vec!["handed_off".into()], &"blocked".into())
    );
}

/// Pitfall 17.
#[test]
fn a_fault_of_the_agents_is_charged_to_no_task() {
    let sandbox = Sandbox::repository(20);
    let logout = json!({ "type": "result", "subtype": "success", "is_error": true, "result": "Not logged in · Please run /login" });
    let limit = json!({ "type": "turn.failed", "error": { "message": "You've hit your usage limit." } });
    let faults = [
        ("echo 'Claude AI usage limit reached|1767225600'; exit 1".to_owned(), "usage limit"),
        (printing(&[logout]), "not logged in"),
        (format!("backlog comment add --task $1 Started\n{}", printing(&[limit])), "usage limit"),
        (
            printing(&[
                json!({ "type": "result", "is_error": true, "result": "API Error: Request rejected (429)" }),
            ]),
            "usage limit",
        ),
        ("no-such-agent".to_owned(), "not found"),
        ("exit 0".to_owned(), "wrote nothing to the board"),
    ];
    for ((script, words), jobs) in faults.iter().flat_map(|fault| [(fault, 1), (fault, 4)]) {
        let said = sandbox.drain_fails(&format!("--jobs {jobs}"), script);
        assert!(said.contains(words), "{said}");
    }
    assert!(sandbox.run("runner --drain -- no-such-agent").stderr.contains("no-such-agent was not found"));
    assert!(sandbox.runs("charged").iter().all(|charged| charged == false));
    assert_eq!(sandbox.listed("--status todo").len(), 20);

    let _runner = sandbox.start_runner("", &faults[0].0);
    until("a pause", || sandbox.ok("status").contains("paused: a usage limit"));
}

#[test]
fn a_pause_ends_by_itself_and_talk_of_limits_is_no_limit() {
    let sandbox = Sandbox::repository(1);
    sandbox.configure("[runner]\nretry_after = '300ms'");
    let talk = json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": "The rate limit test fails" }] } });
    let script = format!(
        "test -e ~/once || {{ touch ~/once; echo usage limit; exit 1; }}\n{}exit 1",
        printing(&[talk])
    );
    let _runner = sandbox.start_runner("", &script);
    until("Blocked", || sandbox.task(1)["status"] == "blocked");
    assert_eq!(sandbox.runs("outcome"), ["unavailable", "unfinished", "unfinished", "unfinished"]);
}

/// Pitfall 21.
#[test]
fn a_failed_setup_blocks_the_task_before_any_agent_starts() {
    let sandbox = Sandbox::repository(5);
    sandbox.write(".env", "KEY=1\n");
    sandbox.configure("[projects.api]\ncopy = ['.env']\nsetup = ['sh', '-c', 'cat .env; exit 3']");
    // It stops at three, rather than block the whole column.
    assert!(sandbox.drain_fails("", "touch ~/started").contains("setup command exited with 3"));
    assert_eq!(sandbox.listed("--status blocked"), [1, 2, 3]);
    assert!(last_comment(&sandbox, 1).contains("KEY=1") && !sandbox.home().join("started").exists());
}

/// Pitfall 22.
#[test]
fn to_test_pushes_back_and_a_rejected_task_resumes_where_it_was() {
    let sandbox = Sandbox::repository(10);
    sandbox.ok("criteria add 2 'It is blue'");
    let script = format!("pwd >> places.txt; head -12 PROMPT.md > ~/prompt-$1; {SUBMIT}");
    let summary = sandbox.drain("--review-limit 4 --jobs 3", &script);
    assert_eq!(summary["waiting"], "To test in api is at its limit of 4");
    assert_eq!(sandbox.listed("--status review"), [1, 2, 3, 4]);
    sandbox.ok("criteria mark 2 1 fail --note 'It is red'");
    sandbox.ok("task reject 2");
    assert_eq!(each(&sandbox.drain("--review-limit 4", &script)["runs"], "ref"), ["TASK-2"]);
    let prompt = sandbox.read("../prompt-TASK-2");
    assert!(prompt.split("\n## ").nth(1).unwrap().contains("It is red"), "{prompt}");
    assert_eq!(sandbox.shell("git show feature/TASK-2-task-2:places.txt | uniq -c | awk '{print $1}'"), "2");
}

#[test]
fn a_task_waits_until_its_dependency_is_in_the_base() {
    let sandbox = Sandbox::repository(2);
    sandbox.ok("dep add 2 --needs 1");
    let script = format!("ls > $1.txt; {SUBMIT}");
    sandbox.drain("", &script);
    sandbox.ok("task accept 1");
    let reason = "waits for TASK-1 to be merged into main";
    assert_eq!(sandbox.drain("", &script)["holds"], json!([{ "ref": "TASK-2", "reason": reason }]));
    let runner = sandbox.start_runner("", &script);
    until("the reason in status", || sandbox.ok("status").contains(reason));
    drop(runner);
    assert!(sandbox.ok("status").contains(reason) && !sandbox.ok("status").contains("Runner"));
    sandbox.ok("complete 1 --merge");
    sandbox.drain("", &script);
    assert!(sandbox.shell("git show feature/TASK-2-task-2:TASK-2.txt").contains("TASK-1.txt"));
}

#[test]
fn time_and_cost_are_limited() {
    let sandbox = Sandbox::repository(1);
    sandbox.drain("--time-limit 300ms", "exec sleep 600");
    assert!(last_comment(&sandbox, 1).contains("time limit of 300ms"));
    sandbox.ok("task unblock 1");
    let step = json!({ "type": "step_finish", "part": { "cost": 1.5 } });
    let said = sandbox.drain_fails(
        "--cost-limit 2 --total-cost-limit 5",
        &format!("{}exec sleep 600", printing(&[step.clone(), step])),
    );
    assert!(said.contains("cost $6.00, and the limit is $5.00"), "{said}");
    assert_eq!(sandbox.json("run show 1")["reason"], "it reached its cost limit of $2.00");
    // The total is in the store, so a restart does not reset it.
    sandbox.drain_fails("--total-cost-limit 5", SUBMIT);
}

#[test]
fn the_log_is_readable_inert_and_capped() {
    let sandbox = Sandbox::repository(2);
    let say = |blocks: Value, kind: &str| json!({ "type": kind, "message": { "content": blocks } });
    let events = [
        json!({ "type": "system", "subtype": "init" }),
        say(
            json!([{ "type": "thinking" }, { "type": "text", "text": "Looking\u{1b}[2J" }, { "type": "tool_use", "name": "Bash", "input": { "command": "cargo test" } }]),
            "assistant",
        ),
        say(
            json!([{ "type": "tool_result", "is_error": true, "content": "1 failed" }, { "type": "tool_result", "content": "a secret" }]),
            "user",
        ),
        json!({ "type": "item.started", "item": { "type": "command_execution", "command": "bash -lc 'ls -l'" } }),
        json!({ "type": "tool_use", "part": { "tool": "edit", "state": { "input": { "filePath": "a.rs" } } } }),
        json!({ "type": "tool_call", "subtype": "started", "tool_call": { "readToolCall": { "args": { "path": "b.rs" } } } }),
        json!({ "type": "mine" }),
        json!({ "type": "result", "num_turns": 7, "total_cost_usd": 0.42 }),
    ];
    let script = format!(
        "{SUBMIT} --quiet; if [ $1 = TASK-2 ]; then seq 300000; exit; fi\n{}printf '10%%\\r\\033[32m100%%\\033[0m \\377\\n'",
        printing(&events)
    );
    sandbox.drain("", &script);
    insta::assert_snapshot!(sandbox.ok("run log 1").replace(sandbox.home().to_str().unwrap(), "HOME"));
    let run = sandbox.json("run show 1");
    assert_eq!((&run["turns"], &run["cost_usd"]), (&7.into(), &0.42.into()));
    let log = sandbox.json("run log 2");
    let text = log["text"].as_str().unwrap();
    assert!(text.ends_with("300000\n") && text.len() <= 256 * 1024 && log["dropped"].as_u64() > Some(0));
}

#[test]
fn presets_reach_the_board_and_bypass_nothing() {
    let sandbox = Sandbox::repository(4).on_its_file();
    sandbox.configure("[agent]\nallow = ['cargo test']\nargs = ['--model', 'mine']");
    sandbox.write(
        "../bin/record",
        format!("#!/bin/sh\necho \"${{0##*/}} $*\" >> ~/calls; cat .cursor/cli.json >> ~/calls; {SUBMIT}"),
    );
    sandbox.shell("cd ../bin; for name in claude codex opencode agent; do install record $name; done");
    for (limit, preset) in (1..).zip(["claude", "codex", "opencode", "cursor"]) {
        sandbox.shell(&format!(
            "PATH=~/bin:$PATH backlog runner --drain --agent {preset} --review-limit {limit}"
        ));
    }
    insta::assert_snapshot!(sandbox.read("../calls").replace(sandbox.home().to_str().unwrap(), "HOME"));
    assert_eq!(each(&sandbox.runs("actor").into(), "name"), ["claude", "codex", "opencode", "cursor"]);
}

#[test]
fn a_project_without_a_repository_holds_up_no_other() {
    let sandbox = Sandbox::repository(1);
    sandbox.ok("project add --alias ideas");
    sandbox.ok("task add Dream -p ideas --assignee agent --priority 1");
    assert!(sandbox.drain_fails("-p ''", SUBMIT).contains("ideas has no repository"));
    assert_eq!(sandbox.runs("ref"), ["TASK-1"]);
}
