//! What leaves the board as a file stays text, and appears whole or not at all.

use crate::support::Sandbox;

#[test]
fn formulas_never_reach_a_spreadsheet() {
    let sandbox = Sandbox::new();
    sandbox.ok("task add '=SUM(A1), \"x\"' --assignee @sam --source ' +1' --external-ref=-2 --as '=me'");
    let export = sandbox.ok("export --format csv");
    let row = csv::Reader::from_reader(export.as_bytes()).records().next().unwrap().unwrap();
    assert_eq!(
        [&row[2], &row[6], &row[8], &row[9], &row[10]],
        ["'=SUM(A1), \"x\"", "'@sam", "'=me", "' +1", "'-2"]
    );
}

#[test]
fn markup_that_could_run_is_escaped_in_markdown() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "task add '<img src=x onerror=go()>' -d 'No <title>. A <idle> tag, `<script>` in code\n\n<script>go()</script>'",
    );
    let export = sandbox.ok("export --format md");
    assert!(
        ["&lt;img src=x", "&lt;title>", "A <idle> tag, `<script>` in code", "&lt;script>go()&lt;/script>"]
            .iter()
            .all(|part| export.contains(part)),
        "{export}"
    );
}

#[test]
fn a_failed_export_leaves_the_old_file_and_no_other() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.write("out/tasks.json", "old");
    sandbox.fails("export -p nope --out out/tasks.json", 3, "not found");
    sandbox.fails("export -p nope", 3, "not found");
    let file = sandbox.id("attachment add out/tasks.json --task 1");
    for line in ["export", "report", &format!("attachment fetch {file}")] {
        sandbox.fails(&format!("{line} --out {}", sandbox.database().display()), 1, "is a database");
    }
    assert_eq!(
        (
            sandbox.read("out/tasks.json").as_str(),
            std::fs::read_dir(sandbox.folder.join("out")).unwrap().count()
        ),
        ("old", 1)
    );
    sandbox.ok("task archive 2");
    sandbox.ok("export --out out/tasks.json");
    assert_eq!(
        sandbox.read("out/tasks.json").parse::<serde_json::Value>().unwrap()["tasks"],
        sandbox.json("task list")["tasks"]
    );
}

#[test]
fn jsonl_imports_into_an_empty_workspace_and_exports_the_same_bytes() {
    let (source, target) = (Sandbox::bare(), Sandbox::bare());
    source.write("old.db", include_bytes!("../fixtures/format-1.db"));
    let export = source.ok("export --format jsonl --db old.db");
    assert_eq!(target.feed("import -", &export).code, 0);
    assert_eq!(target.ok("export --format jsonl"), export);

    let partial = Sandbox::bare();
    assert_eq!(partial.feed("import - -p web", &export).code, 0);
    assert_eq!(partial.ok("export --format jsonl"), source.ok("export --format jsonl --db old.db -p web"));
}

#[test]
fn no_task_can_open_the_markdown_export_to_a_script() {
    let sandbox = Sandbox::new();
    for description in [
        "```",
        "```\n<script>a</script>\n```",
        "<pre>",
        "```\n<script>b</script>\n```",
        "[x](javascript:c) <javascript:d> [y]",
        "[y]: javascript:e",
    ] {
        sandbox.ok(&format!("task add '~~~ <script>' -d '{description}'"));
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        pulldown_cmark::Parser::new(&sandbox.ok("export --format md")),
    );
    assert_eq!(
        ["<script", "href=\"javascript", "<h2>"].map(|text| html.matches(text).count()),
        [0, 0, 6],
        "{html}"
    );
}

#[test]
fn importing_a_project_that_the_export_lacks_is_an_error() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("export --format jsonl --out all.jsonl");
    sandbox.fails("import all.jsonl -p nope --db new.db", 3, "not found in all.jsonl");
}
