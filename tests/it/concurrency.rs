//! Real processes that race, and that are killed.

use std::{collections::BTreeSet, time::Duration};

use serde_json::Value;

use crate::support::{Ran, Sandbox, each};

pub fn in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = std::sync::Barrier::new(count);
    let (start, work) = (&start, &work);
    std::thread::scope(|scope| {
        let begin = |index| scope.spawn(move || (start.wait(), work(index)).1);
        (0..count).map(begin).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn eight_agents_drain_200_tasks_and_claim_each_exactly_once() {
    let sandbox = Sandbox::with_tasks(200);
    let claimed = in_parallel(8, |agent| {
        std::iter::from_fn(|| {
            sandbox.json(&format!("task next --claim --as ai:agent{agent}"))["task"]["seq"].as_i64()
        })
        .collect::<Vec<_>>()
    });
    let mut all = claimed.concat();
    all.sort_unstable();
    assert_eq!(all, (1..=200).collect::<Vec<_>>());
    for task in sandbox.json("task list --limit 0")["tasks"].as_array().unwrap() {
        let winner = claimed.iter().position(|own| own.contains(&task["seq"].as_i64().unwrap())).unwrap();
        assert_eq!(task["holder"]["name"], format!("agent{winner}"));
    }
    sandbox.ok("doctor check");
}

/// Pitfall: double claim.
#[test]
fn of_eight_claims_on_one_task_one_wins_even_under_one_name() {
    let sandbox = Sandbox::with_tasks(1);
    let (won, lost): (Vec<Ran>, _) =
        in_parallel(8, |_| sandbox.run("task move 1 --status doing --as ai:twin"))
            .into_iter()
            .partition(|ran| ran.code == 0);
    assert_eq!(won.len(), 1);
    assert!(lost.iter().all(|ran| ran.code == 4 && ran.stderr.contains("held by ai:twin")));
}

#[test]
fn eight_writers_append_fifty_times_each_and_lose_nothing() {
    let sandbox = Sandbox::new();
    let id = sandbox.id("memory add start");
    in_parallel(8, |writer| {
        (0..50).for_each(|line| {
            drop(sandbox.ok(&format!("memory append {id} w{writer}-{line} --as ai:w{writer}")))
        })
    });
    let body = sandbox.json("memory list")["entries"][0]["body"].as_str().unwrap().to_owned();
    assert_eq!((body.lines().count(), body.lines().collect::<BTreeSet<_>>().len()), (401, 401));
}

#[test]
fn concurrent_edits_of_different_fields_all_stay() {
    let sandbox = Sandbox::with_tasks(1);
    let fields = [
        ("title", "title"),
        ("description", "description"),
        ("assignee", "assignee"),
        ("source", "source"),
        ("external-ref", "external_ref"),
        ("project-path", "project_path"),
    ];
    in_parallel(fields.len(), |index| {
        (1..=15).for_each(|round| drop(sandbox.ok(&format!("task update 1 --{} v{round}", fields[index].0))))
    });
    let task = sandbox.task(1);
    assert_eq!(
        (fields.map(|(_, key)| task[key].clone()), &task["rev"]),
        (fields.map(|_| Value::from("v15")), &Value::from(91))
    );
}

#[test]
fn eight_first_runs_agree_on_one_workspace_and_one_project() {
    for _ in 0..3 {
        let sandbox = Sandbox::bare();
        let tasks = in_parallel(8, |index| sandbox.json(&format!("task add T{index}")));
        assert!(tasks.iter().all(|task| task["project_id"] == tasks[0]["project_id"]));
        assert_eq!(sandbox.listed("--sort seq"), (1..=8).collect::<Vec<_>>());
        assert_eq!(each(&sandbox.json("profile list")["profiles"], "name"), ["default"]);
    }
}

#[test]
fn eight_retries_with_one_key_make_one_task() {
    let sandbox = Sandbox::new();
    assert!(in_parallel(8, |_| sandbox.json("task add T --key once")).iter().all(|task| task["seq"] == 1));
}

#[test]
fn a_kill_at_any_point_of_an_import_leaves_all_of_it_or_none() {
    const ISSUES: usize = 1_500;
    let issue = |number: usize| {
        format!(
            r#"{{"id":"i{number}","title":"Issue {number}","description":"{}","parent":"i{}"}}"#,
            "text ".repeat(200),
            number / 2
        )
    };
    let issues = (1..=ISSUES).map(issue).collect::<Vec<_>>().join("\n");
    let mut kills = 0;
    // Later each time, until the import gets to finish.
    for delay in std::iter::successors(Some(Duration::from_millis(1)), |delay| Some(delay.mul_f64(1.4))) {
        let sandbox = Sandbox::bare();
        sandbox.write("issues.jsonl", &issues);
        let mut import = sandbox.command("import issues.jsonl --quiet").spawn().unwrap();
        std::thread::sleep(delay);
        import.kill().unwrap();
        let finished = import.wait().unwrap().success();
        sandbox.ok("init");
        let tasks = sandbox.json("doctor check")["tasks"].as_u64().unwrap() as usize;
        assert!(tasks == ISSUES || (tasks == 0 && !finished), "{tasks} tasks after {delay:?}");
        assert_eq!(sandbox.json("project list")["projects"].as_array().unwrap().len(), tasks / ISSUES);
        if finished {
            break;
        }
        kills += 1;
    }
    assert!(kills > 3);
}

#[test]
fn waiting_for_standard_input_holds_no_lock() {
    let sandbox = Sandbox::with_tasks(1);
    for line in ["import -", "comment add --task 1 --from-file -", "attachment add - --task 1"] {
        let mut waiting = sandbox.command(line).stdin(std::process::Stdio::piped()).spawn().unwrap();
        std::io::Write::write_all(
            waiting.stdin.as_mut().unwrap(),
            "{\"id\":\"a\",\"title\":\"A\"}\n".repeat(9_000).as_bytes(),
        )
        .unwrap();
        sandbox.ok("task add Meanwhile");
        assert!(waiting.wait_with_output().unwrap().status.success());
    }
}
