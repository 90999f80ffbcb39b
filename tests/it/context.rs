//! What a fresh agent is told.

use crate::support::{Sandbox, each};

fn crowded() -> Sandbox {
    let sandbox = Sandbox::with_tasks(300);
    let memory = |number| {
        format!(
            r#"{{"_type":"memory","key":"m{number}","value":"Fact {number} about \"things\". {}"}}"#,
            "Filler 日本語.\\n".repeat(50)
        )
    };
    sandbox.write("memory.jsonl", (0..200).map(memory).collect::<Vec<_>>().join("\n"));
    sandbox.ok("memory add 'Webhooks are signed with the vault key.'");
    sandbox.ok("import memory.jsonl");
    sandbox
        .feed("task update 1 -t 'Verify webhooks' --from-file -", "Long \u{1b} description.\n".repeat(3_000));
    sandbox.ok("plan add --task 1 --title Steps --content 'Read the header'");
    sandbox.ok("task update 2 --parent 1");
    sandbox.ok("task move 1 --status review --as ai:bot");
    sandbox.ok("comment add 'The signature check is missing.' --task 1");
    sandbox.ok("task move 1 --status todo");
    (0..30).for_each(|number| {
        drop(
            sandbox
                .ok(&format!("comment add 'Chatter {number} {}' --task 1 --as ai:bot", "blah ".repeat(40))),
        )
    });
    sandbox
}

/// Pitfall: the tool eats the context.
#[test]
fn context_keeps_to_its_budget_leads_with_the_rejection_and_says_what_it_left_out() {
    let sandbox = crowded();
    for subject in ["1", ""] {
        for budget in [400, 1_000, 2_500, 8_000, 30_000] {
            for format in ["", "--json"] {
                let size = sandbox.ok(&format!("context {subject} --budget {budget} {format}")).len();
                assert!(
                    size <= budget && (budget < 2_500 || size > budget * 3 / 4),
                    "context {subject} {format}: {size} of {budget}"
                );
            }
        }
    }
    let context = sandbox.json("context 1");
    assert!(sandbox.ok("context 1 --json").len() <= 8_000);
    assert_eq!(
        each(&context["sections"], "kind"),
        ["rejection", "description", "plan", "tree", "comments", "memory"]
    );
    let texts = each(&context["sections"], "text");
    for (text, words) in texts.iter().zip([
        "signature check is missing",
        "Long",
        "Read the header",
        "TASK-2",
        "Chatter 29",
        "- Webhooks are signed",
    ]) {
        assert!(text.as_str().unwrap().contains(words), "{text}");
    }
    let project = sandbox.json("context");
    assert_eq!(each(&project["sections"], "kind"), ["memory", "open_work"]);
    let commands = [each(&context["omitted"], "how"), each(&project["omitted"], "how")].concat();
    assert_eq!(commands.len(), 5);
    commands.iter().for_each(|how| drop(sandbox.ok(how.as_str().unwrap().strip_prefix("backlog ").unwrap())));
    sandbox.fails("context 1 --budget 20", 1, "too small");
}

#[test]
fn a_small_task_is_told_whole_as_markdown() {
    let sandbox = Sandbox::new();
    for line in [
        "task add 'Set up mail' -d 'Use our domain.' --label mail --status doing --as ai:bot",
        "comment add '**Dev** I need the DNS password.' --task 1 --as ai:bot",
        "task move 1 --status blocked --reason 'I have no DNS access' --as ai:bot",
        "task add Announce --needs 1",
        "memory set mail 'We send with Postfix.'",
    ] {
        sandbox.ok(line);
    }
    insta::with_settings!({ filters => [(r"\d{4}-\d\d-\d\d", "DATE")] }, { insta::assert_snapshot!(sandbox.ok("context 1") + &sandbox.ok("context")) });
}
