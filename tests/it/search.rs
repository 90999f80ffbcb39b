//! Searching.

use serde_json::json;

use crate::support::{Sandbox, each};

#[test]
fn whatever_a_person_types_finds_its_task() {
    let sandbox = Sandbox::new();
    let titles = [
        "Crash in std::vector resize",
        "Call foo() twice",
        "Panic at src/x.rs:84",
        "See https://example.com/a?b=1",
        "Page gives 404",
        "商品ページの日本語表示を修正",
        "Crème brûlée Straße 🍎",
        "Tune SQLite login timeout",
        "Timeout on idle LOGIN",
        "Ошибка входа",
    ];
    titles.iter().for_each(|title| drop(sandbox.ok(&format!("task add '{title}'"))));
    let cases: [(&str, &[i64]); 24] = [
        ("std::vector", &[1]),
        ("foo()", &[2]),
        ("x.rs:84", &[3]),
        ("https://example.com/a?b=1", &[4]),
        ("404", &[5]),
        ("日本語", &[6]),
        ("語日", &[]),
        ("CREME brulee strasse", &[7]),
        ("🍎", &[7]),
        ("sql*", &[8]),
        ("sql", &[]),
        ("timeout login", &[8, 9]),
        ("\"login timeout\"", &[8]),
        ("crash OR panic", &[1, 3]),
        ("(crash OR panic) AND resize", &[1]),
        ("login NOT idle", &[8]),
        ("title:twice", &[2]),
        ("ОШИБКА", &[10]),
        ("TASK-2", &[2]),
        ("84", &[3]),
        ("\"unclosed login", &[]),
        ("login) OR", &[]),
        ("* ( : ^ -", &[]),
        ("NOT", &[]),
    ];
    for (query, numbers) in cases {
        assert_eq!(sandbox.listed(&format!("--search '{query}'")), numbers, "{query}");
        assert_eq!(sandbox.json(&format!("search '{query}'"))["page"]["total"], numbers.len(), "{query}");
    }
    sandbox.ok("task update 10 -d 'Seen 5 times'");
    assert_eq!(sandbox.listed("--search 5"), [5, 10]);
}

#[test]
fn search_covers_every_kind_with_a_snippet_and_follows_changes() {
    let sandbox = Sandbox::with_tasks(1);
    let long = format!("{} the walrus sleeps {}", "before ".repeat(40), "after ".repeat(40));
    sandbox.ok("task add Walrus");
    sandbox.ok(&format!("task add Other -d '{long}'"));
    let [_, plan, _, memory] = [
        "comment add walrus --task 1",
        "plan add --task 1 --title P --content walrus",
        "doc add --title Walrus",
        "memory add walrus",
    ]
    .map(|line| sandbox.id(line));
    let found = |arguments: &str| sandbox.json(&format!("search walrus {arguments}"));
    assert_eq!(
        json!([each(&found("")["results"], "kind"), each(&found("")["results"], "ref")]),
        json!([
            ["task", "task", "memory", "doc", "plan", "comment"],
            ["TASK-2", "TASK-3", null, null, "TASK-1", "TASK-1"]
        ])
    );
    let snippet = found("")["results"][1]["snippet"].as_str().unwrap().to_owned();
    assert!(
        snippet.starts_with("…before")
            && snippet.contains("the walrus sleeps")
            && snippet.ends_with('…')
            && snippet.len() < 170,
        "{snippet}"
    );
    assert_eq!(
        (&found("--limit 2 --offset 3")["page"], &found("--limit 2 --offset 3")["results"][0]["kind"]),
        (&json!({ "count": 2, "total": 6 }), &json!("doc"))
    );
    assert_eq!(found("--kind comment")["page"]["total"], 1);
    let steps = [
        (format!("plan update {plan} --content seal"), 5),
        (format!("memory delete {memory}"), 4),
        ("task update 2 -t Seal".to_owned(), 3),
        ("task delete 1".to_owned(), 2),
        ("undo".to_owned(), 3),
    ];
    for (line, total) in steps {
        sandbox.ok(&line);
        assert_eq!(found("")["page"]["total"], total, "{line}");
    }
    sandbox.ok("project add --alias web");
    assert_eq!(found("-p web")["page"]["total"], 0);
}

#[test]
fn totals_are_true_for_common_and_rare_words_under_any_filter() {
    let sandbox = Sandbox::with_tasks(120);
    sandbox.ok("task move 1 2 3 --status doing");
    sandbox.ok("task archive 4");
    sandbox.ok("task add Unrelated --status doing");
    for (arguments, total) in [
        ("task", 119),
        ("task --status doing", 3),
        ("task --status todo", 116),
        ("task --priority 3", 119),
        ("task --include-archived --sort seq", 120),
        ("'task 11*'", 11),
    ] {
        assert_eq!(
            sandbox.json(&format!("task list --limit 2 --search {arguments}"))["page"],
            json!({ "count": 2, "total": total }),
            "{arguments}"
        );
    }
}

#[test]
fn a_word_in_very_many_places_is_counted_and_ordered_across_projects() {
    let sandbox = Sandbox::new();
    let issue = |number| json!({ "id": format!("b-{number}"), "title": "Fruit", "description": "pear", "comments": [{ "text": "pear" }] });
    sandbox.write("issues.jsonl", (0..600).map(|number| format!("{}\n", issue(number))).collect::<String>());
    let found = |arguments: &str| {
        let found = sandbox.json(&format!("search pear --limit 2 {arguments}"));
        json!([found["page"]["total"], each(&found["results"], "ref")])
    };
    sandbox.ok("import issues.jsonl -p api");
    assert_eq!(found("-p api"), json!([1_200, ["TASK-600", "TASK-599"]]));
    sandbox.ok("project add --alias few");
    sandbox.ok("task add Pear -p few");
    assert_eq!(found("-p api")[0], 1_200);
    sandbox.ok("undo");
    sandbox.ok("import issues.jsonl -p web");
    sandbox.ok("task update 7 --title Pear");
    assert_eq!(found("-p api"), json!([1_200, ["TASK-7", "TASK-600"]]));
    assert_eq!(found("-p web --kind comment"), json!([600, ["TASK-1201", "TASK-1200"]]));
    assert_eq!(found("-p ''"), json!([2_400, ["TASK-7", "TASK-1201"]]));
    assert_eq!(found("-p '' --kind task --offset 600"), json!([1_200, ["TASK-602", "TASK-600"]]));
    assert_eq!(found("-p '' --kind task"), json!([1_200, ["TASK-7", "TASK-1201"]]));
    assert_eq!(sandbox.json("task list -p '' --search pear --limit 1")["page"]["total"], 1_200);
}
