//! Undo and redo, across processes and among several actors.

use backlog::{
    model::{Actor, Caller, TaskNumber},
    ops::comment::AddComment,
};

use crate::support::{Sandbox, each};

/// All that is stored, apart from the log and the times of the last change.
pub fn contents(export: &str) -> Vec<serde_json::Value> {
    let entries = export.lines().map(|line| serde_json::from_str::<serde_json::Map<_, _>>(line).unwrap());
    let entries = entries.filter(|entry| entry["record"] != "event" && entry["record"] != "workspace");
    entries.map(|entry| entry.into_iter().filter(|(key, _)| key != "updated_at").collect()).collect()
}

#[test]
fn every_kind_of_write_is_undone_and_redone_in_order() {
    let sandbox = Sandbox::with_tasks(2);
    let [plan, doc, memory, comment] = [
        "plan add --task 1 --title P --content one",
        "doc add --title D",
        "memory add M",
        "comment add C --task 1",
    ]
    .map(|line| sandbox.id(line));
    sandbox.write(
        "issues.jsonl",
        r#"{"id":"a","title":"A","labels":["imported"],"design":"d"}
{"id":"b","title":"B","parent":"a","comments":[{"text":"c"}]}"#,
    );
    let lines = [
        "task add New --label fresh --needs 1 --parent 2",
        "task update 1 -t Renamed -d text --priority 1 --add-label fresh",
        "task move 1 2 --status doing",
        "task rank 3 --top",
        "dep remove 3 --needs 1",
        "label detach fresh --task 3",
        &format!("plan update {plan} --content two"),
        &format!("doc append {doc} --content more"),
        &format!("memory append {memory} more"),
        &format!("comment delete {comment}"),
        &format!("doc delete {doc}"),
        "attachment add issues.jsonl --task 1",
        "import issues.jsonl -p fresh",
        "task archive 1",
        "task delete 2",
        "project update api --close-by human --name Renamed",
    ];
    let state = || contents(&sandbox.ok("export --format jsonl"));
    let mut states = vec![state()];
    for line in lines {
        sandbox.ok(line);
        states.push(state());
    }
    for (line, before) in lines.iter().zip(&states).rev() {
        sandbox.ok("undo");
        assert_eq!(&state(), before, "undoing {line}");
    }
    sandbox.ok("doctor check");
    for (line, after) in lines.iter().zip(&states[1..]) {
        sandbox.ok("redo");
        assert_eq!(&state(), after, "redoing {line}");
    }
    sandbox.fails("redo", 3, "nothing to redo");
    sandbox.ok("doctor check");
}

#[test]
fn undo_takes_back_only_the_callers_own_write_and_says_what_it_was() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task update 1 -t Mine");
    sandbox.ok("task update 1 --priority 1 --as ai:bot");
    sandbox.ok("BACKLOG_RUN=r1 task update 1 -d InRun --as ai:bot");
    sandbox.ok("task update 1 -t Mine");
    assert_eq!(sandbox.ok("undo"), "✓ Undid: Updated task TASK-1 \"Mine\"\n");
    sandbox.ok("undo --as ai:bot");
    let task = sandbox.task(1);
    assert_eq!(
        serde_json::json!([task["title"], task["priority"], task["description"]]),
        serde_json::json!(["Task 1", 3, "InRun"])
    );
    sandbox.fails("undo --as ai:bot", 3, "nothing to undo");
    sandbox.ok("BACKLOG_RUN=r1 undo --as ai:bot");
}

#[test]
fn a_new_write_ends_what_could_be_redone() {
    let sandbox = Sandbox::with_tasks(1);
    for line in ["task update 1 -t One", "undo", "task update 1 --priority 1"] {
        sandbox.ok(line);
    }
    sandbox.fails("redo", 3, "nothing to redo");
}

#[test]
fn undo_refuses_where_someone_has_since_changed_or_built_on_the_same_thing() {
    let cases: [(&str, &[&str]); 7] = [
        ("task update 1 -t Mine", &["task update 1 -t Theirs"]),
        ("task update 1 -t Mine", &["task update 1 -t Theirs", "task update 1 -t Mine"]),
        ("task update 1 -d Mine", &["task delete 1"]),
        ("task add Mine", &["comment add Theirs --task 2"]),
        ("task add Mine", &["task add Theirs --parent 2"]),
        ("task add Mine", &["dep add 1 --needs 2"]),
        ("project add --alias mine", &["memory add Theirs -p mine"]),
    ];
    for (mine, theirs) in cases {
        let sandbox = Sandbox::with_tasks(1);
        sandbox.ok(mine);
        theirs.iter().for_each(|line| drop(sandbox.ok(&format!("{line} --as human:ana"))));
        let before = sandbox.ok("export --format jsonl");
        sandbox.fails("undo", 4, "has since changed");
        assert_eq!(sandbox.ok("export --format jsonl"), before);
        theirs.iter().for_each(|_| drop(sandbox.ok("undo --as human:ana")));
        sandbox.ok("undo");
    }
}

#[test]
fn a_label_that_others_use_outlives_the_undo_of_its_making() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task add Mine --label shared");
    sandbox.ok("label attach shared --task 1 --as ai:bot");
    sandbox.ok("undo");
    assert_eq!(each(&sandbox.json("label list")["labels"], "name"), ["shared"]);
}

#[test]
fn a_repeated_request_id_gets_the_first_reply_and_is_applied_once() {
    let sandbox = Sandbox::with_tasks(1);
    let mut handle = crate::support::remote::handle(&sandbox.database(), None);
    let caller = Caller { request_id: Some("once".to_owned()), ..Caller::new(Actor::ai("bot")) };
    let [first, second] = [(); 2].map(|()| {
        handle
            .write(&caller, AddComment { task: TaskNumber(1).into(), body: "Hi".to_owned(), role: None })
            .unwrap()
    });
    assert_eq!(first, second);
    assert_eq!(each(&sandbox.task(1)["comments"], "body"), ["Hi"]);
}
