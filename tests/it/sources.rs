//! Importing other tools' backlogs, as they write them and as people save them.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Sandbox, each};

const SHEET: &str = include_str!("../fixtures/sources/sheet.csv");

fn fixture(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/sources").join(name).display().to_string()
}

/// What came of each task, without what differs from one import to the next.
fn board(sandbox: &Sandbox) -> String {
    let began = sandbox.json("project list")["projects"][0]["created_at"].as_i64().unwrap();
    let date = |time: &Value| {
        time.as_i64()
            .filter(|time| *time < began || *time > began + 10_i64.pow(12))
            .map(|time| backlog::model::Timestamp(time).to_string())
    };
    let signed =
        |note: &Value| format!("{}:{}", note["actor"]["kind"], note["actor"]["name"]).replace('"', "");
    let describe = |number| {
        let task = sandbox.task(number);
        let list = |key: &str, item: &dyn Fn(&Value) -> Value| {
            json!(task[key].as_array().map(|items| items.iter().map(item).collect::<Vec<_>>()))
        };
        let stored = ["external_ref", "assignee", "parent", "needs", "description", "extra"]
            .map(|key| (key, task[key].clone()));
        let times = ["created_at", "due_at", "completed_at"].map(|key| (key, json!(date(&task[key]))));
        let lists = [
            ("labels", list("labels", &|label| label["name"].clone())),
            ("plans", list("plans", &|plan| plan["version"]["body"].clone())),
            (
                "comments",
                list("comments", &|note| {
                    json!([signed(note), date(&note["created_at"]), note["role"], note["body"]])
                }),
            ),
        ];
        let details = stored.into_iter().chain(times).chain(lists);
        let details =
            details.filter(|(_, value)| ![json!(null), json!(""), json!([]), json!({})].contains(value));
        let archived = if task["archived_at"].is_i64() { " archived" } else { "" };
        let heading = format!(
            "{number}. {} {}{archived} P{} {} by {}\n",
            task["title"],
            task["status"],
            task["priority"],
            task["type"],
            signed(&task)
        );
        details.fold(heading, |text, (key, value)| format!("{text}   {key}: {value}\n"))
    };
    (1..=sandbox.json("doctor check")["tasks"].as_i64().unwrap()).map(describe).collect()
}

/// Also checks that importing again changes nothing, and that one undo takes it all back.
fn imported(name: &str, flags: &str) -> (Sandbox, String) {
    let (sandbox, import) = (Sandbox::new(), format!("import '{}' {flags}", fixture(name)));
    let report = sandbox.ok(&import);
    let before = sandbox.ok("export --format jsonl");
    sandbox.ok(&import);
    assert_eq!(sandbox.ok("export --format jsonl"), before);
    sandbox.ok("undo");
    assert_eq!(sandbox.json("doctor check")["tasks"], 0);
    sandbox.ok("redo");
    let outcome = format!("{report}\n{}", board(&sandbox));
    (sandbox, outcome)
}

fn with_sheet(contents: impl AsRef<[u8]>, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sheet.csv", contents);
    assert_eq!(sandbox.json(&format!("import sheet.csv {flags}"))["Errors"], json!([]));
    sandbox
}

#[test]
fn jira() {
    let (sandbox, outcome) = imported("jira.csv", "--map 'client check=To test' --map Typo=done");
    insta::assert_snapshot!(outcome);
    assert_eq!(sandbox.listed("--search SHOP-4"), [4]);
}

#[test]
fn linear() {
    insta::assert_snapshot!(imported("linear.csv", "").1);
}

#[test]
fn github() {
    insta::assert_snapshot!(imported("github.json", "").1);
}

#[test]
fn a_spreadsheet() {
    insta::assert_snapshot!(imported("sheet.csv", "").1);
}

/// Pitfall: one bad record hides everything.
#[test]
fn backlog_md() {
    let (sandbox, outcome) = imported("markdown", "");
    insta::assert_snapshot!(outcome);
    let docs = sandbox.ok("doc list");
    assert!(
        ["Style", "Decision: Use SQLite", "Milestone: Spring"].iter().all(|title| docs.contains(title)),
        "{docs}"
    );
    assert!(!sandbox.folder.join("ran").exists());
}

#[test]
fn the_worktree_plugin() {
    let (sandbox, outcome) = imported("plugin", "");
    insta::assert_snapshot!(outcome);
    assert!(sandbox.ok("progress show --task 1").contains("Answer the review"));
}

#[test]
fn a_link_in_a_folder_brings_no_other_file_onto_the_board() {
    let sandbox = Sandbox::new();
    sandbox.write("backlog/docs/doc-1 - Open.md", "Open");
    sandbox.write("backlog/tasks/task-1 - One.md", "\u{feff}\r\n---\r\nstatus: Done\r\n---\r\nText\r\n");
    std::os::unix::fs::symlink(
        sandbox.write("key", "secret"),
        sandbox.folder.join("backlog/docs/doc-2 - Key.md"),
    )
    .unwrap();
    let report = sandbox.json("import .");
    assert_eq!(
        json!([report["Docs"], report["Errors"]]),
        json!([1, ["docs/doc-2 - Key.md:1: doc-2 - Key.md is not a plain file"]])
    );
    assert_eq!(
        ["title", "status", "description"].map(|key| sandbox.task(1)[key].clone()),
        ["One", "done", "Text"]
    );
}

#[test]
fn a_sheet_as_people_save_it_reads_like_a_clean_one() {
    let clean = board(&with_sheet(SHEET, ""));
    let separated = |by: u8| {
        let mut rows = csv::ReaderBuilder::new().has_headers(false).from_reader(SHEET.as_bytes());
        let mut out = csv::WriterBuilder::new().delimiter(by).from_writer(Vec::new());
        rows.records().for_each(|row| out.write_record(&row.unwrap()).unwrap());
        out.into_inner().unwrap()
    };
    let dated = |march: &str, january: &str| {
        SHEET.replace("2030-03-14", march).replace("2030-01-02", january).into_bytes()
    };
    let forms = [
        format!("\u{feff}{}", SHEET.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{SHEET}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        SHEET.replace('\n', "\r").into_bytes(),
        format!("```csv\n{SHEET}```\n").into_bytes(),
        separated(b';'),
        separated(b'\t'),
        format!("Task\n\nAs of March,,\n{SHEET},,,\n\n{}", SHEET.lines().next().unwrap()).into_bytes(),
        SHEET
            .replace("Task,Status", " TASK , status ")
            .replace("Paint the door", "  Paint the door ")
            .into_bytes(),
        dated("14/03/2030", "2/1/2030"),
        dated("3/14/30", "1/2/30"),
        dated("\"March 14, 2030\"", "2 Jan 2030"),
    ];
    for form in forms {
        assert_eq!(board(&with_sheet(&form, "")), clean, "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn what_is_unclear_in_a_sheet_is_named_with_its_line_and_the_way_to_settle_it() {
    let sandbox = Sandbox::bare();
    let refused = |contents: &[u8], place: &str, way: &str| {
        sandbox.write("sheet.csv", contents);
        assert!(sandbox.fails("import sheet.csv", 1, way)["message"].as_str().unwrap().starts_with(place));
    };
    refused(b"Title,Due\r\n\r\nOne,01/02/2030\r\n", "sheet.csv:3:", "--dates day-first");
    refused(b"Title,Due\nOne,\n\"Two,\nThree,\n", "sheet.csv:3:", "quote");
    refused(b"Title\nOne\nCaf\xe9\n", "sheet.csv:3:", "--encoding");
    refused(b"Type,Status\nTask,Done\n", "sheet.csv:1:", "Title");
    refused(b"Step,Where\nCall,Task\nShip,Done\n", "sheet.csv:1:", "--column");
    assert!(!sandbox.database().exists());
    let ruled =
        with_sheet("Step,Where,Name\nCall,Done,Bo\n", "--column step=title --column Where=status").task(1);
    assert_eq!([&ruled["title"], &ruled["status"], &ruled["extra"]["Name"]], ["Call", "done", "Bo"]);
    assert!(board(&with_sheet("Title,Due\nOne,01/02/2030", "--dates month-first")).contains("2030-01-02"));
    assert_eq!(
        with_sheet(b"Title\nCaf\xe9, at last\n", "--encoding windows-1252").task(1)["title"],
        "Café, at last"
    );

    sandbox.write("sheet.csv", "Title,Due\nOne,soon\n,2030-01-01\nThree,,more\nTotal,3\n");
    let report = sandbox.json("import sheet.csv");
    let places = |key: &str| {
        report[key]
            .as_array()
            .unwrap()
            .iter()
            .map(|fault| fault.as_str().unwrap()[..11].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [places("Warnings"), places("Errors")].concat(),
        ["sheet.csv:2", "sheet.csv:3", "sheet.csv:4", "sheet.csv:5"]
    );
    assert_eq!(sandbox.task(1)["extra"], json!({ "Due": "soon" }));
}

#[test]
fn importing_again_follows_the_source_but_never_overwrites_an_edit_made_here() {
    let sheet = |rows: &str| format!("ID,Title,Status,Priority,Labels,Comment,Blocked by,Updated\n{rows}");
    let old = sheet("1,One,todo,1,\"a,b\",Hello,,2026-01-01\n2,Two,todo,1,,,,2026-01-01\n");
    let sandbox = with_sheet(&old, "");
    sandbox.ok("task update 1 --priority 5 -t Mine");
    sandbox.ok("dep add 2 --needs 1");
    sandbox.write("new.csv", sheet("1,One,done,2,\"b,c\",Bye,2,2026-01-02\n2,Two,todo,1,,,,2026-01-01\n"));
    let before = board(&sandbox);
    // The knowledge of what came from where survives an export.
    let elsewhere = Sandbox::bare();
    elsewhere.feed("import -", sandbox.ok("export --format jsonl"));
    for board in [&elsewhere, &sandbox] {
        let report = board.json(&format!("import {}/new.csv", sandbox.folder.display()));
        assert_eq!(
            json!([
                report["Tasks"],
                report["Updated"],
                report["Skipped"],
                report["Dependencies"],
                report["Kept"]
            ]),
            json!([0, 1, 1, 0, [{ "ref": "TASK-1", "fields": ["priority"] }]])
        );
        let task = board.task(1);
        assert_eq!(
            json!([
                task["title"],
                task["priority"],
                task["status"],
                each(&task["labels"], "name"),
                each(&task["comments"], "body")
            ]),
            json!(["Mine", 5, "done", ["b", "c"], ["Hello", "Bye"]])
        );
    }
    assert_eq!(sandbox.json("import sheet.csv")["Skipped"], 2, "an older file takes nothing back");
    sandbox.write("few.csv", "ID,Title\n1,One\n");
    assert_eq!(sandbox.json("import few.csv")["Skipped"], 1, "a missing column is not an empty one");
    sandbox.ok("undo");
    assert_eq!(board(&sandbox), before);
}

#[test]
fn an_unknown_status_waits_for_triage_until_it_is_mapped() {
    let sandbox = with_sheet("Title,Status\nOne,Wartet\n", "");
    assert_eq!(each(&sandbox.task(1)["labels"], "name"), ["Wartet", "needs-triage"]);
    sandbox.ok("import sheet.csv --map wartet=blocked");
    assert_eq!(json!([sandbox.task(1)["status"], sandbox.task(1)["labels"]]), json!(["blocked", null]));
    sandbox.fails("import sheet.csv --map wartet=later", 1, "triage, archived");
}

#[test]
fn two_sheets_that_number_their_rows_alike_stay_apart() {
    let sandbox = with_sheet("ID,Title,Parent\n1,Paint,\n2,Paint,1\n", "");
    sandbox.write("other.csv", "ID,Title,Parent\n1,Cook,\n2,Wash,1\n");
    assert_eq!(
        [sandbox.json("import other.csv"), sandbox.json("import other.csv")]
            .map(|report| report["Tasks"].clone()),
        [2, 0]
    );
    let tasks = [1, 2, 3, 4].map(|number| sandbox.task(number));
    assert_eq!(each(&json!(tasks), "title"), ["Paint", "Paint", "Cook", "Wash"]);
    assert_eq!(tasks[3]["parent"], "TASK-3");
    let elsewhere = with_sheet("ID,Title\n1,Sweep\n2,Paint\n", "");
    assert_eq!(elsewhere.json(&format!("import {}", sandbox.database().display()))["Tasks"], 3);
}

#[test]
fn a_row_is_not_taken_for_another_that_only_has_its_title_or_a_placeholder() {
    let sandbox = with_sheet("Title,Owner,Status\nTest,Ann,Done\nTest,Bob,To do\n", "");
    let import = |rows: &str| sandbox.feed("import - --json", rows).stdout.parse::<Value>().unwrap();
    assert_eq!(import("Title,Owner,Status\nTest,Bob,Doing\n")["UpdatedTasks"], json!(["TASK-2"]));
    import("ID,Title,Description\n1,Alpha,TBD\n");
    assert_eq!(import("ID,Title,Description\n1,Other,TBD\n")["Tasks"], 1);
}

#[test]
fn other_boards_columns_are_read() {
    let header = "Task ID,Task name,Summary,Section/Column,% Complete,Assignee,Parent task";
    let sandbox = with_sheet(
        format!(
            "{header}\n1,\"Go, now\",Why,In Progress,50%,\"Ann Lee, Bo Ray\",\n2,Pack,,,100%,,\"Go, now\"\n"
        ),
        "",
    );
    let [one, two] = [1, 2].map(|number| sandbox.task(number));
    assert_eq!(
        [&one["title"], &one["description"], &one["status"], &one["assignee"]],
        ["Go, now", "Why", "doing", "Ann Lee"]
    );
    assert_eq!([&two["status"], &two["parent"]], ["done", "TASK-1"]);
}

#[test]
fn our_own_csv_comes_back_with_its_projects_and_its_formulas_as_typed() {
    let source = Sandbox::new();
    source.ok("task add =1+1 --status doing --type bug --source scan --as ai:bot");
    let csv = source.write("out.csv", source.ok("export --format csv")).display().to_string();
    assert_eq!(source.json("import out.csv")["Skipped"], 1);
    let moved = with_sheet(SHEET, "");
    moved.write("out.csv", moved.ok("export --format csv"));
    assert_eq!(moved.json("import out.csv")["Skipped"], 2);
    let target = Sandbox::bare();
    target.fails(&format!("import {csv} -p web"), 3, "not found in out.csv");
    target.ok(&format!("import {csv}"));
    let [there, here] = [source, target].map(|board| board.task(1));
    assert!(
        ["title", "status", "type", "source", "actor", "created_at"]
            .iter()
            .all(|key| there[key] == here[key]),
        "{here}"
    );
    assert_eq!(here["project"]["alias"], "api");
}

#[test]
fn a_finding_is_known_again_by_its_source_and_external_ref() {
    let sandbox = Sandbox::new();
    sandbox.ok("task add 'By hand' --source scan --external-ref S-1");
    let import = |items: Value| {
        sandbox.write("findings.json", json!({ "items": items }).to_string());
        let report = sandbox.json("import-findings findings.json");
        ["Tasks", "Updated", "Skipped"].map(|key| report[key].as_u64().unwrap())
    };
    let finding = |title: &str, source: &str, reference: &str| json!({ "title": title, "source": source, "external_ref": reference });
    assert_eq!(
        import(json!([finding("A", "scan", "S-1"), finding("B", "audit", "S-1"), finding("C", "", "")])),
        [2, 0, 1]
    );
    sandbox.ok("task move 2 --status done");
    assert_eq!(
        import(
            json!([finding("B2", "audit", "S-1"), finding("C", "", ""), { "title": "C", "description": "Another" }])
        ),
        [1, 1, 1]
    );
    assert_eq!([&sandbox.task(2)["title"], &sandbox.task(2)["status"]], ["B2", "done"]);
}

#[test]
fn a_folder_with_two_backlogs_asks_which() {
    let sandbox = Sandbox::new();
    sandbox.write(".beads/issues.jsonl", r#"{"id": "a-1", "title": "One"}"#);
    sandbox.write("tasks/A-1/TASK.md", "# Two");
    sandbox.fails("import .", 1, "--format");
    sandbox.ok("import . --format tasks");
    assert_eq!(sandbox.task(1)["title"], "Two");
}
