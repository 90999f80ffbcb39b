//! Adding, changing, listing and ordering tasks.

use serde_json::{Value, json};

use crate::support::{Sandbox, each};

/// Pitfall: ids collide or are reused.
#[test]
fn a_number_is_never_given_out_again() {
    let sandbox = Sandbox::with_tasks(2);
    for (line, next) in [("task delete 2", 3), ("task archive 3", 4), ("undo", 5)] {
        sandbox.ok(line);
        assert_eq!(sandbox.json("task add Next")["seq"], next);
    }
    sandbox.fails("task show 2", 3, "it was deleted");
}

#[test]
fn every_printed_name_of_a_task_is_accepted_back() {
    let sandbox = Sandbox::new();
    let id = sandbox.id("task add T");
    for name in ["TASK-1", "task-1", "1", "'#1'", &id, &id.to_lowercase()] {
        assert_eq!(sandbox.json(&format!("task show {name}"))["id"], id);
    }
    sandbox.fails("task show TASK-9", 3, "task TASK-9 not found");
    sandbox.fails("task show 99999999999999999999", 1, "does not name a task");
}

#[test]
fn statuses_are_accepted_as_people_spell_them() {
    let sandbox = Sandbox::with_tasks(1);
    for (typed, stored) in [
        ("'In Progress'", "doing"),
        ("to-test", "review"),
        ("'To do'", "todo"),
        ("in_review", "review"),
        ("BLOCKED", "blocked"),
    ] {
        assert_eq!(sandbox.json(&format!("task move 1 --status {typed}"))["status"], stored);
    }
    sandbox.fails("task move 1 --status shipped", 1, "todo, doing, review, blocked, done");
}

/// Pitfall: a retry makes duplicates.
#[test]
fn a_repeated_key_returns_the_same_task() {
    let sandbox = Sandbox::new();
    let first = sandbox.json("task add First --key job-1");
    assert_eq!(sandbox.json("task add Again --key job-1"), first);
    assert_eq!(sandbox.ok("task add Again --key job-1"), "✓ TASK-1 is in To do, in api: First\n");
    assert_eq!(sandbox.listed(""), [1]);
}

/// Pitfall: success with no effect.
#[test]
fn every_optional_field_can_be_cleared() {
    let sandbox = Sandbox::with_tasks(2);
    let fields = [
        ("--assignee", "assignee"),
        ("--source", "source"),
        ("--external-ref", "external_ref"),
        ("--project-path", "project_path"),
        ("--due-date", "due_at"),
        ("--parent", "parent"),
    ];
    sandbox.ok("task add Full -d text --assignee a --source s --external-ref e --project-path p --due-date 2030-01-01 --parent 1 --needs 2 --label l");
    for (flag, key) in fields {
        assert_ne!(sandbox.task(3)[key], Value::Null);
        assert_eq!(sandbox.json(&format!("task update 3 {flag} ''"))[key], Value::Null);
        assert_eq!(sandbox.task(3)[key], Value::Null);
    }
    assert_eq!(sandbox.json("task update 3 -d '' --remove-label l")["description"], "");
    let task = sandbox.json("dep remove 3 --needs 2");
    assert_eq!((&task["needs"], &task["labels"]), (&Value::Null, &Value::Null));
    sandbox.fails("dep remove 3 --needs 2", 3, "does not need");
    sandbox.fails("task update 3 -t ''", 1, "title is empty");
    sandbox.fails("task update 3", 2, "no field to change");
}

/// Pitfall: one agent erases another's text.
#[test]
fn a_clash_on_the_same_field_is_a_conflict_that_keeps_both_texts() {
    let sandbox = Sandbox::with_tasks(1);
    assert_eq!(sandbox.json("task update 1 -d theirs --as ai:other")["rev"], 2);
    let error = sandbox.fails("task update 1 -d mine --priority 1 --if-rev 1", 4, "--if-rev 2");
    assert_eq!(error["clashes"], json!([{ "field": "description", "stored": "theirs", "yours": "mine" }]));
    assert_eq!(sandbox.task(1)["priority"], 3);
    let task = sandbox.json("task update 1 -t Mine --if-rev 1");
    assert_eq!([&task["title"], &task["description"]], ["Mine", "theirs"]);
    sandbox.fails("task update 1 -t Other --if-rev 9", 4, "never been at rev 9");
    sandbox.ok("task move 1 --status doing");
    sandbox.fails("task move 1 --status done --if-rev 3", 4, "status of TASK-1 changed");
}

/// Pitfall: silent truncation.
#[test]
fn a_cut_list_gives_its_true_total() {
    let sandbox = Sandbox::with_tasks(233);
    let printed = sandbox.ok("task list --json");
    assert_eq!(printed.lines().count(), 1);
    assert_eq!(printed.parse::<Value>().unwrap()["page"], json!({ "count": 50, "total": 233 }));
    assert_eq!(sandbox.json("task list --offset 230")["page"], json!({ "count": 3, "total": 233 }));
    assert_eq!(sandbox.listed("--limit -1 --offset 9").len(), 233);
    assert!(
        sandbox.ok("task list").ends_with("50 of 233; pass --offset 50 for more, or --limit 0 for all\n")
    );
    let board = sandbox.json("board");
    assert_eq!(each(&board["columns"], "status"), ["todo", "doing", "review", "blocked", "done"]);
    assert_eq!(each(&board["columns"], "total"), [233, 0, 0, 0, 0]);
    assert_eq!(sandbox.json(""), board);
    assert!(sandbox.ok("").contains("… and 213 more"));
}

#[test]
fn the_order_is_priority_then_rank_and_done_is_newest_first() {
    let sandbox = Sandbox::with_tasks(5);
    let steps = [
        ("task update 4 --priority 1", [4, 1, 2, 3, 5]),
        ("task rank 5 --top", [4, 5, 1, 2, 3]),
        ("task rank 1 --after 3", [4, 5, 2, 3, 1]),
        ("task rank 3 --before 2", [4, 5, 3, 2, 1]),
        ("task rank 2 --before 4", [2, 4, 5, 3, 1]),
    ];
    for (line, order) in steps {
        sandbox.ok(line);
        assert_eq!(sandbox.listed(""), order, "{line}");
    }
    assert_eq!(sandbox.json("task next")["task"]["priority"], 1);
    sandbox.ok("task add Newest");
    assert_eq!(sandbox.listed("").last(), Some(&6));
    for number in [2, 1, 5] {
        sandbox.ok(&format!("task move {number} --status done"));
    }
    assert_eq!(sandbox.listed("--status done"), [5, 1, 2]);
    sandbox.fails("task rank 1 --top", 1, "newest first");
    sandbox.fails("task rank 3 --after 3", 1, "beside itself");
}

#[test]
fn completion_time_follows_the_status() {
    let sandbox = Sandbox::new();
    assert!(sandbox.json("task add T --status done --type bucket-list")["completed_at"].is_i64());
    assert!(sandbox.json("task move 1 --status todo")["completed_at"].is_null());
}

#[test]
fn moving_several_tasks_moves_all_or_none() {
    let sandbox = Sandbox::with_tasks(3);
    sandbox.ok("task move 3 --status doing --as ai:first");
    sandbox.fails("task move 1 2 3 --status doing --as ai:second", 4, "ai:first");
    sandbox.fails("task move 1 9 --status done", 3, "TASK-9");
    assert_eq!(sandbox.listed("--status todo"), [1, 2]);
    assert_eq!(each(&sandbox.json("task move 1 2 --status review")["tasks"], "status"), ["review", "review"]);
}

#[test]
fn filters_narrow_a_list_and_an_unknown_value_is_an_error() {
    let sandbox = Sandbox::new();
    for line in [
        "'Fix login' --type bug --priority 1 --label auth,ui --assignee sam --due-date 2030-01-05",
        "Logout --label auth --status doing --as ai:bot --source scan",
        "'Add basket' --needs 1",
        "Old --status done",
    ] {
        sandbox.ok(&format!("task add {line}"));
    }
    sandbox.ok("task archive 4");
    let cases: [(&str, &[i64]); 22] = [
        ("--status todo,doing", &[1, 2, 3]),
        ("--status ''", &[1, 2, 3]),
        ("--type bug --priority P1", &[1]),
        ("--label ui,none", &[1]),
        ("--assignee sam", &[1]),
        ("--unassigned --actor-kind human", &[3]),
        ("--source scan --actor-name bot", &[2]),
        ("--ready", &[1]),
        ("--include-archived --sort title", &[3, 1, 2, 4]),
        ("log", &[1, 2]),
        ("label:auth label:ui", &[1]),
        ("label:ui,auth", &[1, 2]),
        ("'#auth' by:ai", &[2]),
        ("@Sam p1 type:bug", &[1]),
        ("@bot", &[2]),
        ("is:waiting", &[3]),
        ("is:archived", &[4]),
        ("is:doing", &[2]),
        ("due:2030-01-05", &[1]),
        ("by:me is:unassigned", &[3]),
        ("--filter 'is:ready label:auth' --save mine", &[1]),
        ("saved:mine", &[1]),
    ];
    for (arguments, numbers) in cases {
        assert_eq!(sandbox.listed(arguments), numbers, "{arguments}");
    }
    for (arguments, code, cause) in [
        ("-p nope", 3, "project"),
        ("--status shipped", 1, "status"),
        ("--type epic", 1, "type"),
        ("is:lost", 1, "state"),
        ("saved:no", 3, "mine"),
    ] {
        sandbox.fails(&format!("task list {arguments}"), code, cause);
    }
}

#[test]
fn brief_and_chosen_fields_save_tokens() {
    let sandbox = Sandbox::new();
    sandbox.ok("task add T -d long --label a --status doing --as ai:bot");
    assert_eq!(
        sandbox.json("task list --brief")["tasks"],
        json!([{ "ref": "TASK-1", "title": "T", "status": "doing", "priority": 3, "holder": "ai:bot" }])
    );
    assert_eq!(
        sandbox.ok("task list --fields title,ref,due_at --json"),
        "{\"page\":{\"count\":1,\"total\":1},\"tasks\":[{\"title\":\"T\",\"ref\":\"TASK-1\",\"due_at\":null}]}\n"
    );
    sandbox.fails("task list --fields titel", 1, "title");
    sandbox.ok("comment add Hello --task 1");
    sandbox.ok("plan add --task 1 --title P --content c");
    let slim = sandbox.json("task show 1 --with-plans=false --with-comments=false");
    assert!(
        slim["plans"].is_null()
            && slim["comments"].is_null()
            && sandbox.task(1)["plans"].is_array()
            && sandbox.task(1)["comments"].is_array()
    );
}

#[test]
fn dates_are_read_as_people_type_them() {
    let sandbox = Sandbox::new();
    let due = |typed: &str| {
        sandbox.json(&format!("task add T --due-date {typed}"))["due_at"].as_i64().unwrap() / 1_000_000_000
    };
    assert_eq!(
        [due("2030-03-01"), due("2030-03-01T10:00:00"), due("2030-03-01T10:00:00+02:00")],
        [1_898_553_600, 1_898_589_600, 1_898_582_400]
    );
    let saturday = jiff::civil::date(2027, 1, 2);
    for (typed, day) in [
        ("Tomorrow", "2027-01-03"),
        ("+3d", "2027-01-05"),
        ("+2w", "2027-01-16"),
        ("+1m", "2027-02-02"),
        ("fri", "2027-01-08"),
        ("saturday", "2027-01-09"),
    ] {
        assert_eq!(backlog::model::Timestamp::parse_day(typed, saturday).unwrap().date().to_string(), day);
    }
    assert!(due("+3d") > due("tomorrow"));
    sandbox.fails("task add T --due-date 01/02/2030", 1, "is not a date");
    sandbox.fails("task add T --due-date 9999-01-01", 1, "out of range");
}

#[test]
fn a_json_file_is_a_payload_that_flags_override() {
    let sandbox = Sandbox::new();
    sandbox.write("task.json", r#"{"ProjectID":"api","TITLE":"T","Priority":4,"external_ref":"GH-1","Labels":null,"Plans":[{"Title":"P","Body":"b"}],"colour":"red"}"#);
    assert!(
        sandbox.run("task add --from-file task.json --priority 2").stderr.contains("no field \"colour\"")
    );
    let task = sandbox.task(1);
    assert_eq!(
        [&task["priority"], &task["external_ref"], &task["plans"][0]["version"]["body"]],
        [&json!(2), &json!("GH-1"), &json!("b")]
    );
}

#[test]
fn limits_are_refused_by_name() {
    let sandbox = Sandbox::with_tasks(35);
    sandbox.ok(&format!("task add {}", "é".repeat(1000)));
    sandbox.fails(&format!("task add {}", "e".repeat(1001)), 1, "1,000 characters");
    assert_eq!(sandbox.feed("task update 1 --from-file -", "x".repeat(1 << 20)).code, 0);
    assert!(
        sandbox
            .feed("comment add --task 1 --from-file -", "x".repeat((1 << 20) + 1))
            .stderr
            .contains("1 MiB")
    );
    for (size, line, limit) in
        [((50 << 20) + 1, "attachment add big --task 1", "50 MiB"), ((1 << 30) + 1, "import big", "1 GiB")]
    {
        std::fs::File::create(sandbox.folder.join("big")).unwrap().set_len(size).unwrap();
        sandbox.fails(line, 1, limit);
    }
    (2..=33).for_each(|number| drop(sandbox.ok(&format!("task update {number} --parent {}", number - 1))));
    sandbox.fails("task add Deeper --parent 33", 1, "32 levels");
    sandbox.fails("task update 1 --parent 35", 1, "32 levels");
}

#[test]
fn a_tree_shows_what_is_above_and_below_and_survives_losing_its_middle() {
    let sandbox = Sandbox::with_tasks(1);
    for line in ["Middle --parent 1", "Leaf --parent 2", "Urgent --parent 2 --priority 1 --needs 3"] {
        sandbox.ok(&format!("task add {line}"));
    }
    let tree = sandbox.json("task tree 2");
    assert_eq!(
        (each(&tree["ancestors"], "ref"), each(&tree["task"]["subtasks"], "ref")),
        (vec![json!("TASK-1")], vec![json!("TASK-4"), json!("TASK-3")])
    );
    sandbox.ok("task delete 2");
    assert_eq!(sandbox.task(3)["parent"], "TASK-1");
    sandbox.ok("project add --alias web");
    assert_eq!(sandbox.json("task add Inherits --parent 1")["project"]["alias"], "api");
    sandbox.fails("task add Stray --parent 1 -p web", 1, "another project");
}

#[test]
fn a_saved_filter_is_forgotten_only_when_that_is_asked_for() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("task list is:ready --save mine");
    for line in ["--status todo", "p1 --status todo", ""] {
        sandbox.fails(&format!("task list {line} --save mine"), 1, "--save keeps a FILTER");
    }
    assert_eq!(sandbox.listed("saved:mine"), [1]);
    sandbox.ok("task list --filter '' --save mine");
    assert_ne!(sandbox.run("task list saved:mine").code, 0);
}

#[test]
fn a_task_is_overdue_by_the_readers_calendar() {
    let sandbox = Sandbox::with_tasks(1);
    // At any hour, one of these two is on another day than UTC.
    for zone in ["TZ=AAA+12", "TZ=AAA-13"] {
        for (day, is_overdue) in [("today", false), ("yesterday", true)] {
            sandbox.ok(&format!("{zone} task update 1 --due-date {day}"));
            assert_eq!(
                sandbox.ok(&format!("{zone} task show 1")).contains("overdue"),
                is_overdue,
                "{zone} {day}"
            );
        }
    }
}
