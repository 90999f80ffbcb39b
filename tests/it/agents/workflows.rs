//! Scripted agents play the skills, on their happy and their failing paths.

use backlog::model::{GoalPart, GoalRole};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Sandbox, cases, each};

const AGENT: &str = "export BACKLOG_ACTOR=ai:claude CLAUDECODE=1";

/// `backlog-loop`. The Judge passes a task once `rounds.txt` has as many lines as its title says.
const LOOP: &str = r#"
    field() { sed -n "s/.*\"$1\":\"\([^\"]*\)\".*/\1/p"; }
    task=${BACKLOG_TASK:-$(backlog task next --claim --json | grep -o '"ref":"[^"]*","rev"' | cut -d'"' -f4)}
    test -n "$task" || { echo no-work; exit; }
    end() { backlog assessment add --skill backlog-loop --task $task --goal $2 --reason $1 --quiet; echo $1 $task; exit; }
    if ! backlog context $task | grep -q 'Acceptance criteria'; then
        backlog label attach needs-triage --task $task --quiet; backlog task move $task --status todo --quiet; end refused no
    fi
    wanted=$(backlog task show $task | sed -n '1s/.* //p')
    for round in 1 2 3 4 5 6; do
        echo $round > rounds.txt; git add .; git commit -qm "$task, round $round"
        if [ $round = $wanted ]; then verdict="pass --pass 1"; else verdict="fail --fail 1:short --hint More"; fi
        status=$(backlog receipt add --task $task --role judge --result $verdict --summary Seen --as ai:judge --json | field task_status)
        test $status != blocked || end blocked no
        test $round != $wanted || end $(backlog task finish $task --summary "It works." --json | field status) yes
    done"#;

#[test]
fn the_loop_ends_done_in_to_test_blocked_refused_or_with_no_work() {
    let sandbox = Sandbox::repository(0);
    sandbox.ok("task add Vague");
    for rounds in [2, 9, 1, 1] {
        sandbox.ok(&format!("task add 'Rounds: {rounds}' -d '- [ ] It works'"));
    }
    let once = || sandbox.shell(&format!("{AGENT}; {LOOP}"));
    assert_eq!([once(), once(), once()], ["refused TASK-1", "done TASK-2", "blocked TASK-3"]);
    assert_eq!(sandbox.json("receipt list --task 3")["receipts"].as_array().unwrap().len(), 5);
    sandbox.ok("project update api --close-by human");
    assert_eq!(once(), "review TASK-4");
    sandbox.ok("project update api --close-by unreviewed");

    // The drain that its guide gives ends, although a task stays in To do.
    sandbox.ok("task add 'Vague too'");
    let summary = sandbox.drain(
        "--any --skill backlog-loop",
        &format!("grep -q 'skill show backlog-loop' PROMPT.md || exit\n{LOOP}"),
    );
    assert_eq!(
        (each(&summary["runs"], "ref"), sandbox.listed("--status review")),
        (vec!["TASK-5".into(), "TASK-6".into()], vec![4, 5])
    );
    assert_eq!(once(), "no-work");
}

/// `task-cycle`, whose QA fails as often as the title says, or which needs a person.
const CYCLE: &str = r#"
    task=$1; failures=$(backlog task show $task | sed -n '1s/.* //p')
    backlog context $task | grep -q 'Sent back' && failures=0
    backlog criteria list $task --json | grep -q number || { backlog criteria add $task "It greets"; backlog comment add --task $task --role pm "We greet."; }
    if [ $failures = person ]; then
        backlog question ask --task $task "Which language?"; backlog task handoff $task --why "A decision is needed." --todo Choose; exit
    fi
    for round in 0 1 2 3; do
        echo $round >> hello.txt; git add .; git commit -qm Greet; backlog criteria check $task 1; backlog comment add --task $task --role dev "It greets."
        if [ $round = $failures ]; then break; fi
        backlog receipt add --task $task --role qa --result fail --fail 1:silent --summary "It does not." --json | grep -q '"blocked"' && exit
    done
    backlog receipt add --task $task --role qa --result pass --pass 1 --attach 1:hello.txt --summary "It does."
    backlog task submit $task --summary "The shop now greets.""#;

#[test]
fn the_cycle_ends_in_to_test_or_blocked() {
    let sandbox = Sandbox::repository(0);
    for failures in ["0", "2", "3", "person"] {
        sandbox.ok(&format!("task add 'Failures: {failures}' --assignee agent"));
    }
    let summary = sandbox.drain("", &format!("grep -q 'skill show task-cycle' PROMPT.md || exit\n{CYCLE}"));
    assert_eq!(each(&summary["runs"], "outcome"), ["delivered", "delivered", "handed_off", "handed_off"]);
    assert_eq!(
        each(&sandbox.task(1)["comments"], "role"),
        [json!("pm"), json!("dev"), json!("qa"), Value::Null]
    );
    assert_eq!(each(&sandbox.json("receipt list --task 2")["receipts"], "round"), [1, 2, 3]);
    sandbox.ok("task reject 2 --note Louder");
    sandbox.drain("", CYCLE);
    assert_eq!(
        (sandbox.listed("--status review"), sandbox.listed("--status blocked")),
        (vec![2, 1], vec![3, 4])
    );
}

fn seeded() -> Sandbox {
    let sandbox = Sandbox::repository(0);
    let guide = sandbox.ok("skill show backlog-goal prep");
    let example = guide.split("```yaml").nth(1).unwrap().split("```").next().unwrap();
    sandbox.write("../plan.yaml", example.replace("\n   ", "\n"));
    sandbox.ok("goal seed ../plan.yaml --dry-run --as ai:pm");
    sandbox.fails("goal status fast-search", 3, "not found");
    sandbox.ok("goal seed ../plan.yaml --as ai:pm");
    sandbox
}

#[test]
fn a_goal_is_run_in_order_to_its_final_audit() {
    let sandbox = seeded();
    insta::assert_snapshot!(sandbox.ok("goal status fast-search"));
    assert_eq!(sandbox.json("project current")["project"]["alias"], "api");
    let pm = |line: String| sandbox.json(&format!("{line} --as ai:pm"));
    let (mut order, mut failed) = (Vec::new(), Vec::new());
    while let Some(task) = sandbox.json("goal status fast-search")["ready"][0].as_str() {
        let role = sandbox.json(&format!("task show {task}"))["goal"]["role"].as_str().unwrap().to_owned();
        order.push(role.chars().next().unwrap());
        if role != "checkpoint" {
            pm(format!("task move {task} --status doing"));
            sandbox.fails(&format!("task move {task} --status done --as ai:pm"), 4, "");
            let count = sandbox.json(&format!("criteria list {task}"))["criteria"].as_array().unwrap().len();
            let passes: String = (1..=count).map(|number| format!(" --pass {number}")).collect();
            let receipt = format!(
                "receipt add --task {task} --role {} --summary Seen",
                role.replace("final-audit", "judge")
            );
            if count > 0 && !failed.contains(&role) {
                pm(format!("{receipt} --result fail --fail 1:slow"));
                pm(format!("goal add Mend --to {task} --file src"));
                failed.push(role);
                continue;
            }
            pm(format!("{receipt} --result pass{passes}"));
        }
        pm(format!("task move {task} --status done"));
    }
    assert_eq!(String::from_iter(order), "swjwjcswjcswjcfwf");
    assert_eq!(sandbox.json("goal status fast-search")["state"], "done");
    let export = sandbox.ok("export --format jsonl");
    sandbox.write("../all.jsonl", &export);
    sandbox.ok("import ../all.jsonl --db ../copy.db");
    assert_eq!(sandbox.ok("export --format jsonl --db ../copy.db"), export);
    pm("goal clear fast-search".to_owned());
    sandbox.ok("doctor check");
}

#[test]
fn a_goal_has_no_short_cut_and_overlapping_workers_take_turns() {
    let sandbox = seeded();
    let refused = |line: &str, words: &str| drop(sandbox.fails(&format!("{line} --as ai:pm"), 4, words));
    let pm = |line: &str| sandbox.json(&format!("{line} --as ai:pm"));
    pm("receipt add --task 13 --role judge --result pass --pass 1,2,3,4 --summary Trust");
    refused("task move 13 --status done", "TASK-1 comes first");
    refused("task move 3 --status doing", "TASK-2 comes first");
    pm("receipt add --task 2 --role scout --result pass --summary Found");
    pm("task move 2 --status done");
    pm("goal add Near --to 1 --file ./bench/queries/*.txt");
    pm("goal add Far --to 1 --file benchmark.md");
    let claim = || pm("task next --claim -p fast-search")["task"]["seq"].take();
    assert_eq!([claim(), claim(), claim()], [json!(3), json!(15), Value::Null]);
    refused("task move 14 --status doing", "TASK-3 is in Doing");
    pm("goal pause fast-search");
    assert_eq!(pm("goal status fast-search")["ready"], json!(["TASK-3", "TASK-14", "TASK-15"]));

    // A label makes no Worker.
    sandbox.ok("task move 3 14 15 --status done");
    pm("label attach worker --task 4");
    pm("receipt add --task 4 --role worker --result pass --summary Trust");
    refused("task move 4 --status done", "no passing Judge receipt");
    (0..5).for_each(|_| drop(pm("receipt add --task 4 --role judge --result fail --fail 1:no --summary No")));
    assert_eq!(pm("goal status fast-search")["state"], "blocked");
    refused("goal clear fast-search", "for people");
    assert_eq!(sandbox.json("goal clear fast-search")["state"], "cleared");
    assert_eq!(each(&sandbox.json("doc list -p fast-search")["docs"], "title").len(), 2);
    sandbox.ok("doctor check");
}

#[test]
fn an_assigned_checkpoint_still_waits_for_its_own_tasks() {
    let sandbox = seeded();
    sandbox.ok("task update 1 --assignee agent");
    assert_eq!(sandbox.json("task next --claim -p fast-search --as ai:pm")["task"]["seq"], 2);
}

#[test]
fn a_faulty_plan_is_refused_whole_with_every_fault() {
    let sandbox = seeded();
    sandbox.fails("goal seed ../plan.yaml", 4, "already exists");
    let checkpoint = json!({
        "title": "One",
        "criteria": [{ "text": "It feels faster", "verify": "true" }, { "text": "Under 5 ms" }],
        "workers": [{ "title": "Anything" }, { "title": "Outside", "files": ["../etc"] }],
    });
    sandbox.write(
        "../bad.json",
        json!({ "slug": "bad", "title": "Bad", "brief": "", "checkpoints": [checkpoint] }).to_string(),
    );
    insta::assert_snapshot!(
        sandbox.fails("goal seed ../bad.json", 1, "not seeded")["message"].as_str().unwrap()
    );
    sandbox.write("../bad.json", "{\"slug\": \"bad\",\n \"titel\": 1}");
    sandbox.fails("goal seed ../bad.json", 1, "bad.json:2");
    sandbox.fails("goal status api", 1, "not a goal");
}

proptest! {
    #![proptest_config(cases(300))]
    #[test]
    fn two_patterns_that_allow_one_file_overlap(path in "[ab]{1,2}(/[ab]{1,2}){0,3}", cuts in any::<[(prop::sample::Index, bool); 2]>()) {
        let [one, other] = cuts.map(|(cut, is_glob)| {
            let start = &path[..cut.index(path.len() + 1)];
            let pattern = if is_glob { format!("{start}**") } else { start.rsplit_once('/').map_or(path.as_str(), |(folder, _)| folder).to_owned() };
            GoalPart { role: GoalRole::Worker, files: vec![pattern] }
        });
        prop_assert!(one.overlaps(&other) && other.overlaps(&one));
    }
}
