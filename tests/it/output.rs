//! What people and programs see: text, JSON, errors, help and completion.

use std::io::Read;

use backlog::model::text::is_control;

use crate::support::{Sandbox, terminal::Terminal};

const HOSTILE: &str = "a\u{1b}]0;owned\u{7}\u{1b}[2J\u{9b}31m\u{202e}\r&#27;[31m\u{7f}z";

#[test]
fn control_codes_never_reach_a_terminal() {
    let sandbox = Sandbox::bare();
    sandbox.write("file", HOSTILE);
    let fill = |line: &str| line.replace('%', &format!("'{HOSTILE}'"));
    let ids = [
        "project add % --alias api --description %",
        "task add % -d % --label % --assignee % --source %",
        "comment add % --task 1",
        "plan add --task 1 --title % --content % --change-note %",
        "doc add --title % --content %",
        "memory add % --tag %",
        "attachment add file --task 1 --name %",
    ]
    .map(|line| sandbox.id(&fill(&format!("{line} --as %"))));
    let reads = [
        "board --json",
        "task list",
        "task show 1",
        "task tree 1",
        "task next",
        "comment list --task 1",
        "plan list --task 1",
        &format!("plan history {}", ids[3]),
        &format!("doc show {}", ids[4]),
        "doc list",
        "memory list",
        "label list",
        "attachment list --task 1",
        &format!("attachment fetch {} --out -", ids[6]),
        "project show api",
        "project list",
        "activity",
        "activity analyze",
        "doctor project",
        "search owned",
        "context 1",
        "context",
        "export",
        "export --format csv",
        "export --format md",
        "export --format jsonl",
        "task list --fields title,labels",
        "task show %",
        "task show 1 --json",
        "task add %",
        "undo",
        "--%",
    ];
    for line in reads {
        let mut terminal = Terminal::start(&sandbox.command(&fill(&format!("NO_COLOR=1 {line}"))), 100, 30);
        terminal.wait_for_exit();
        let shown = String::from_utf8(terminal.transcript.clone()).unwrap().replace("\r\n", "");
        assert!(shown.len() > 5 && !shown.contains(is_control), "{line}: {shown:?}");
    }
    assert_eq!(sandbox.task(1)["title"], HOSTILE);
    assert!(!sandbox.ok("task show 1").replace('\n', "").contains(is_control));
}

#[test]
fn text_fits_a_narrow_terminal_and_is_coloured_unless_asked_not_to_be() {
    let sandbox = Sandbox::new();
    for line in [
        "'A long title that cannot possibly fit on a narrow terminal 日本語' --priority 1 --label auth -d '## Why\n- **one**\n- [x] two\n\n```rust\nfn main() {}\n```'",
        "Short --needs 1 --assignee sam",
        "Held --status doing --as ai:bot",
    ] {
        sandbox.ok(&format!("task add {line}"));
    }
    sandbox.ok("comment add '**QA** passes' --task 1");
    let shown = |line: &str| {
        let mut terminal = Terminal::start(&sandbox.command(line), 64, 30);
        assert_eq!(terminal.wait_for_exit(), 0);
        (terminal.screen(), terminal.transcript.contains(&0x1b))
    };
    insta::with_settings!({ filters => [(r"[0-9A-Z]{26}", "ID")] }, { insta::assert_snapshot!([shown("task list").0, shown("task show 1").0].join("\n\n")) });
    assert!(shown("task list").1 && !shown("NO_COLOR=1 task list").1);
    assert!(shown("version --json").0.starts_with("{\n  \"version\""));
}

#[test]
fn piped_text_is_plain_and_uncut() {
    insta::assert_snapshot!(Sandbox::bare().ok("demo"));
}

#[test]
fn a_mistake_names_its_cause_and_the_next_step() {
    let sandbox = Sandbox::new();
    sandbox.fails("tsk list", 2, "'task'");
    sandbox.fails("task list --statsu todo", 2, "'--status'");
    sandbox.fails("task move 1", 2, "--status");
    sandbox.fails("project add --alias Big_Name", 1, "big-name");
    let ran = sandbox.run("task show 7");
    assert_eq!(
        (ran.code, ran.stdout.as_str(), ran.stderr.as_str()),
        (3, "", "error: task TASK-7 not found\nhint: see `backlog task list`\n")
    );
    assert!(sandbox.ok("task").contains("Usage:") && sandbox.ok("task add --help").contains("Examples:"));
    assert_eq!(sandbox.ok("t add T --quiet"), "");
    assert_eq!(sandbox.ok("--version"), sandbox.ok("version"));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let sandbox = Sandbox::with_tasks(1_500);
    for line in ["task list --limit 0 --json", "export --format csv", "activity --limit 0"] {
        let mut child = sandbox.command(line).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}");
    }
}

#[test]
fn the_shell_completes_refs_projects_and_labels() {
    let sandbox = Sandbox::new();
    sandbox.ok("task add Login --label 'auth,$(reboot)'");
    sandbox.ok("task add Logout");
    let offers = |words: &str| sandbox.ok(&format!("BACKLOG_COMPLETE=fish -- backlog {words}"));
    assert_eq!(offers("task show TA"), "TASK-1\tLogin\nTASK-2\tLogout\n");
    assert_eq!(offers("comment add --task 2"), "2\tLogout\n");
    assert_eq!(offers("task list -p a"), "api\tapi\n");
    assert_eq!(offers("task list --label ''"), "auth\n");
    assert_eq!(offers("task move 1 --status r"), "review\n");
    assert!(offers("ta").starts_with("task\t"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.ok(&format!("completion {shell}")).contains("BACKLOG_COMPLETE"));
    }
}

#[test]
fn there_is_a_man_page_for_every_command() {
    let sandbox = Sandbox::bare();
    assert!(sandbox.ok("man").contains(".TH backlog 1"));
    sandbox.ok("man --out pages");
    assert!(sandbox.read("pages/backlog-task-add.1").contains("priority"));
}

#[test]
fn the_schema_describes_every_key_of_a_real_reply() {
    let sandbox = Sandbox::with_tasks(1);
    let task = sandbox.json("task add T --needs 1 --label l --assignee a --due-date 2030-01-01 --key k");
    let schema: serde_json::Value = sandbox.ok("schema task add").parse().unwrap();
    let reply =
        schema.pointer(&schema["operations"]["task_add"]["reply"]["$ref"].as_str().unwrap()[1..]).unwrap();
    assert!(task.as_object().unwrap().keys().all(|key| reply["properties"].get(key).is_some()));
    assert!(
        reply["required"].as_array().unwrap().iter().all(|key| task.get(key.as_str().unwrap()).is_some())
    );
    sandbox.fails("schema nothing", 3, "task_add");
}
