//! The built-in skills, lint, installing, and assessments.

use std::{fs, path::Path};

use serde_json::{Value, json};

use super::SUBMIT;
use crate::support::{Sandbox, each};

#[test]
fn all_seven_pass_lint_without_a_warning_and_can_be_read() {
    let sandbox = Sandbox::bare();
    let linted = sandbox.json("skill lint");
    assert_eq!((linted["skills"].as_array().unwrap().len(), &linted["faults"]), (7, &json!([])));
    assert_eq!(sandbox.json(&format!("skill lint {}/skills", env!("CARGO_MANIFEST_DIR"))), linted);
    for skill in sandbox.json("skill list")["skills"].as_array().unwrap() {
        let text = sandbox.ok(&format!("skill show {}", skill["name"]));
        assert!(skill["name"] == "backlog" || text.contains("Read the `backlog` skill first"));
        assert!(
            text.contains(&format!("assessment add --skill {} ", skill["name"].as_str().unwrap()))
                && skill["surfaces"].is_string()
        );
    }
    assert!(sandbox.ok("skill show task-cycle references/qa.md").starts_with("# QA"));
    sandbox.fails("skill show task-cycle nothing", 3, "references/qa.md");
    sandbox.fails("skill show nothing", 3, "backlog-loop");
}

#[test]
fn lint_names_each_fault_by_file_and_line() {
    let sandbox = Sandbox::bare();
    sandbox.ok("skill new mine/release-notes");
    sandbox.fails("skill new mine/release-notes", 4, "already exists");
    sandbox.fails("skill new Bad_Name", 1, "not a skill's name");
    let sound = sandbox.read("mine/release-notes/SKILL.md");
    sandbox.write("mine/release-notes/SKILL.md", format!("\u{feff}{}", sound.replace('\n', "\r\n")));
    assert_eq!(sandbox.json("skill lint mine/release-notes/SKILL.md")["faults"], json!([]));

    let faulty = [
        ("renamed", sound.clone()),
        (
            "person",
            sound
                .replace("Does one job", "I do one job")
                .replace("allowed-tools: Bash(backlog *) Read", "allowed_tools: Read"),
        ),
        (
            "order",
            sound
                .replace("## Trigger", "## Was")
                .replace("## Outputs", "## Trigger")
                .replace("\n1. ", "\n- ")
                .replace("\n2. ", "\n- ")
                .replace("\n3. ", "\n- "),
        ),
        (
            "undeclared",
            sound.replace("  hooks:", "  crooks:").replace("Does one job", &"Does one job ".repeat(90)),
        ),
        (
            "links",
            format!(
                "{sound}\n[a](references/gone.md) [b](../renamed/SKILL.md) [c](#nowhere) [d](https://example.com) [e](more.md#here)\n\n```\n## Steps [f](no.md)\n```"
            ),
        ),
        ("long", format!("{sound}{}", "\nMore.\n".repeat(250))),
        ("yaml", sound.replace("allowed-tools: ", "allowed-tools: a: ")),
        ("bare", "# Only a title".to_owned()),
    ];
    for (name, text) in faulty {
        let text = if name == "renamed" { text } else { text.replace("release-notes", name) };
        sandbox.write(format!("mine/{name}/SKILL.md"), text);
    }
    sandbox.write("mine/links/more.md", "# Here\n\n[far](gone.png)");
    sandbox.write("mine/lower/skill.md", &sound);
    insta::assert_snapshot!(sandbox.fails("skill lint mine", 1, "lint found")["message"].as_str().unwrap());
    sandbox.fails("skill lint nowhere", 3, "no skill");
}

#[test]
fn skills_are_installed_once_for_each_tool_and_never_over_an_edit() {
    let folders = |sandbox: &Sandbox, line: &str| -> Vec<String> {
        let targets = sandbox.json(&format!("PATH=/nowhere {line}"))["targets"].take();
        each(&targets, "folder")
            .iter()
            .map(|folder| folder.as_str().unwrap().replace(sandbox.home().to_str().unwrap(), "~"))
            .collect()
    };
    let cases: [(&[&str], &str, &[&str]); 6] = [
        (&[".claude", ".cursor", ".config/opencode"], "install-skills", &["~/.claude/skills"]),
        (&[".codex", ".cursor"], "install-skills", &["~/.agents/skills"]),
        (&[".config/opencode"], "install-skill", &["~/.agents/skills"]),
        (
            &["shop/own", ".cursor"],
            "CLAUDE_CONFIG_DIR=own install-skills",
            &["own/skills", "~/.agents/skills"],
        ),
        (&[], "install-skills --all", &["~/.claude/skills", "~/.agents/skills"]),
        (&[".claude"], "install-skills --local", &["~/shop/.claude/skills"]),
    ];
    for (present, line, expected) in cases {
        let sandbox = Sandbox::bare();
        present.iter().for_each(|folder| fs::create_dir_all(sandbox.home().join(folder)).unwrap());
        assert_eq!(folders(&sandbox, line), expected);
        sandbox.ok(&format!("skill lint {}", expected[0].replace('~', "..")));
    }

    let sandbox = Sandbox::bare();
    sandbox.fails("PATH=/nowhere install-skills", 3, "--all");
    sandbox.ok("install-skills --all --dry-run");
    assert!(!sandbox.home().join(".claude").exists());
    sandbox.ok("install-skills --all --skill backlog,backlog-memory");
    let file = "../.claude/skills/backlog/SKILL.md";
    sandbox.write(file, "mine");
    sandbox.write("../.codex/skills/backlog/SKILL.md", "the Go tool's");
    insta::assert_snapshot!(
        sandbox.ok("install-skills --all").replace(sandbox.home().to_str().unwrap(), "~")
    );
    assert_eq!(sandbox.read(file), "mine");
    sandbox.ok("install-skills --all --force");
    assert!(sandbox.read(file).starts_with("---"));
}

#[test]
fn the_plugin_and_each_registration_start_this_server() {
    let manifest =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(".claude-plugin/plugin.json"));
    let plugin: Value = manifest.unwrap().parse().unwrap();
    // Claude Code updates a plugin only when its version rises.
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
    let sandbox = Sandbox::repository(0);
    assert_eq!(
        sandbox.shell("backlog mcp config claude").parse::<Value>().unwrap()["mcpServers"],
        plugin["mcpServers"]
    );
    insta::assert_snapshot!(sandbox.shell(
        "for tool in codex opencode cursor; do backlog mcp config $tool --db '/a \"b\"/c.db' 2>&1; done"
    ));

    let reference = sandbox.ok("skill show backlog mcp");
    let listed: Value = sandbox
        .feed("mcp serve", "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}\n")
        .stdout
        .parse()
        .unwrap();
    for tool in each(&listed["result"]["tools"], "name") {
        assert!(reference.contains(&format!("`{}`", tool.as_str().unwrap())), "{tool} is not in the skill");
    }
}

#[test]
fn assessments_add_up_and_their_follow_ups_become_tasks_once() {
    let sandbox = Sandbox::repository(3);
    let script = format!(
        "{SUBMIT}; case $1 in
         TASK-1) backlog assessment add --skill task-cycle --goal yes --reason Passed --surprise 'The dev server needs Redis' --follow-up 'Document Redis' --follow-up none;;
         TASK-2) backlog assessment add --skill task-cycle --goal partial --reason 'No browser' --surprise 'the dev server needs redis running' --surprise 'Tests are slow' --critique 'QA assumes a browser' --follow-up 'document  redis';;
         esac"
    );
    sandbox.drain("", &script);
    assert_eq!(sandbox.runs("unassessed"), [false, false, true]);
    let first = sandbox.json("assessment list --task 1")["assessments"][0].take();
    assert_eq!((&first["run"]["outcome"], &first["follow_ups"]), (&"delivered".into(), &json!(["TASK-4"])));
    assert_eq!(
        (sandbox.listed("--label needs-triage"), &sandbox.task(4)["needs"]),
        (vec![4], &json!(["TASK-1"]))
    );
    sandbox.ok("task move 4 --status done");
    assert_eq!(
        sandbox.json("assessment add --skill my-own --goal no --reason Lost --follow-up 'Document Redis'")["follow_ups"]
            [0],
        "TASK-5"
    );
    insta::assert_snapshot!(sandbox.ok("assessment report"));
    crate::board::Board::open(Sandbox::copy_of(&sandbox), 100, 70)
        .press("Il")
        .shows("2× the dev server needs redis");
    sandbox.ok("undo");
    assert_eq!(each(&sandbox.json("assessment report")["skills"], "success_rate"), [0.5]);
    sandbox.fails("task show 5", 3, "not found");
    sandbox.fails("assessment add --skill a --goal maybe --reason Hmm", 1, "yes, partial, no");
}
