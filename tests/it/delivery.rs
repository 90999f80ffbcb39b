//! The delivery cycle from the command line: criteria, receipts, handoffs, questions and reports.

use backlog::model::criteria;
use proptest::{prelude::*, sample::select};
use serde_json::json;

use crate::support::{Sandbox, cases, each};

const QA: &str = "receipt add --task 1 --role qa --as ai:qa";

/// TASK-1, with two criteria, held by an agent.
fn started() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("task add Login --assignee agent -d 'Wanted:\n\n- Signs in\n- Signs out'");
    sandbox.ok("task move 1 --status doing --as ai:dev");
    sandbox
}

fn criteria_of(sandbox: &Sandbox, key: &str) -> Vec<serde_json::Value> {
    each(&sandbox.json("criteria list 1")["criteria"], key)
}

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(width, height).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

#[test]
fn nine_numbered_requirements_under_a_russian_heading_are_nine_criteria() {
    let sandbox = Sandbox::new();
    let items: String =
        (1..=9).map(|number| format!("{number}. Требование {number}\r\n   - пояснение\r\n")).collect();
    sandbox.write(
        "task.md",
        format!("\u{feff}## Критерии приёмки\r\n\r\n{items}\r\n```\r\n- not one\r\n```\r\n"),
    );
    sandbox.ok("task add Вход --from-file task.md");
    assert_eq!(
        criteria_of(&sandbox, "text"),
        (1..=9).map(|number| format!("Требование {number}")).collect::<Vec<_>>()
    );
    sandbox.ok("criteria check 1 2,9");
    sandbox.ok("criteria add 1 Десятое");
    sandbox.ok("criteria uncheck 1 9");
    assert_eq!(criteria_of(&sandbox, "checked"), (1..=10).map(|number| number == 2).collect::<Vec<_>>());
    assert!(
        sandbox.task(1)["description"].as_str().unwrap().contains("пояснение\r\n10. [ ] Десятое\r\n\r\n```")
    );
    sandbox.fails("criteria check 1 11", 3, "no criterion 11");
    for text in [
        "a < b && c[0] *is* `ok`",
        "# of items is 3",
        "See <https://example.com> or C:\\temp\\",
        "1. first",
        "~~old~~ | x &amp; y",
    ] {
        let added = sandbox.json(&format!("criteria add 1 {}", shlex::try_quote(text).unwrap()));
        assert_eq!(each(&added["criteria"], "text").last().unwrap(), text);
    }
    sandbox.ok("task add Odd -d '- One\n  ```\nstray'");
    sandbox.fails("criteria add 2 Two", 1, "would not be read as one");
}

proptest! {
    #![proptest_config(cases(2_000))]

    #[test]
    fn ticking_and_adding_leave_the_other_criteria_as_they_were(
        pieces in prop::collection::vec(select(&["- ", "1. ", "[ ] ", "[x] ", "  ", "\n", "\n", "\r\n", "> ", "é", "a b", "**b**", "`c`", "```\n", "\\*", "# "][..]), 0..24),
    ) {
        let description = pieces.concat();
        let texts = |description: &str| criteria::list(description).into_iter().map(|one| one.text).collect::<Vec<_>>();
        let before = texts(&description);
        let has_lone_bullet = description.lines().any(|line| line.trim_end().ends_with(['-', '.', ']']));
        match criteria::set_checked(&description, &[1], true) {
            Ok(ticked) => prop_assert!(texts(&ticked) == before && criteria::list(&ticked)[0].checked),
            Err(error) => prop_assert!(before.is_empty() || has_lone_bullet, "{error}"),
        }
        if let Ok(longer) = criteria::add(&description, "new") {
            prop_assert_eq!(texts(&longer), [before, vec!["new".to_owned()]].concat());
        }
    }
}

#[test]
fn a_pass_needs_every_criterion_and_a_failed_one_cannot_be_edited_away() {
    let sandbox = started();
    sandbox.fails(&format!("{QA} --result pass --summary Fine --pass 1"), 4, "not passed: 2");
    sandbox.fails(&format!("{QA} --result pass --summary Fine --pass 1 --fail 2:no"), 4, "cannot pass");
    sandbox.fails(&format!("{QA} --result fail --summary Bad --fail 2"), 1, "without a note");
    sandbox.ok("task add Bare");
    sandbox.fails(
        "receipt add --task 2 --role judge --result pass --summary Fine",
        4,
        "at least one criterion",
    );

    sandbox.write("shot.png", png(4, 4));
    let receipt = json!({ "role": "qa", "result": "fail", "summary": "One fails", "pass": [1], "fail": [{ "number": 2, "note": "Stays in" }],
        "commands": [{ "command": "cargo test", "exit_code": 101 }], "attachments": [{ "path": "shot.png", "criterion": 2 }] });
    sandbox.write("receipt.json", receipt.to_string());
    let filed = sandbox.json("receipt add --task 1 --from-file receipt.json --as ai:qa");
    assert_eq!(
        filed["criteria"][1]["attachments"][0],
        sandbox.json("attachment list --task 1")["attachments"][0]["id"]
    );
    assert!(sandbox.ok("comment list --task 1").contains("[QA] failed, round 1 of 3 ai:qa"));
    sandbox.fails("task update 1 -d '- Signs in' --as ai:dev", 4, "only a person can remove or reword");
    sandbox.ok("task update 1 -d '- New\n- Signs out\n- Signs in' --as ai:dev");
    assert_eq!(criteria_of(&sandbox, "verdict"), [json!(null), json!("fail"), json!("pass")]);
}

#[test]
fn three_failed_rounds_end_in_blocked_until_a_person_starts_them_afresh() {
    let sandbox = started();
    let fail =
        || sandbox.json(&format!("{QA} --result fail --summary 'Still broken' --pass 1 --fail '2:Stays in'"));
    let rounds = [fail(), fail(), fail()].map(|filed| json!([filed["round"], filed["task_status"]]));
    assert_eq!(rounds, [json!([1, "doing"]), json!([2, "doing"]), json!([3, "blocked"])]);
    assert!(sandbox.ok("context 1").contains("\"Signs out\", which failed 3 times: Stays in"));
    sandbox.fails(&format!("{QA} --result fail --summary Again"), 4, "used up its QA rounds");
    for line in
        ["task unblock 1", "task submit 1 --summary Done.", "undo", "project update api --qa-rounds 9"]
    {
        sandbox.fails(&format!("{line} --as ai:qa"), 4, "person");
    }
    sandbox.ok("task unblock 1 --note 'Try the cookie'");
    assert!(sandbox.ok("context 1").contains("Try the cookie"));
    assert_eq!((&fail()["round"], sandbox.listed("--ready")), (&json!(1), vec![1]));
}

#[test]
fn a_judges_pass_lets_an_agent_close_only_on_the_criteria_that_it_judged() {
    let sandbox = started();
    sandbox.ok("project update api --close-by judge");
    sandbox.fails("task move 1 --status done --as ai:dev", 4, "no passing Judge receipt");
    sandbox.ok("receipt add --task 1 --role judge --result pass --summary Good --pass 1,2 --as ai:judge");
    sandbox.ok("criteria add 1 'Is fast'");
    sandbox.fails("task move 1 --status done --as ai:dev", 4, "no passing Judge receipt");
    sandbox.ok("receipt add --task 1 --role judge --result pass --summary Good --pass 1,2,3 --as ai:judge");
    sandbox.ok("task move 1 --status done --as ai:dev");
}

#[test]
fn a_summary_is_plain_words_and_shows_first() {
    let sandbox = started();
    for (summary, cause) in
        [("## Changes", "a heading"), ("```\nx\n```", "code"), ("`f()` is fixed", "code"), (" ", "summary")]
    {
        sandbox.fails(&format!("task submit 1 --summary '{summary}' --as ai:dev"), 1, cause);
    }
    sandbox.ok("task submit 1 --summary 'People can sign in.' --details 'See `auth.rs`' --as ai:dev");
    assert_eq!(sandbox.ok("task show 1").lines().nth(1), Some("People can sign in."));
}

/// Pitfall: an agent marks its own work done. `mcp` and `board::walk` cover the other interfaces.
#[test]
fn only_a_person_decides_on_submitted_work() {
    let sandbox = started();
    sandbox.ok("task add Other");
    sandbox.ok("task submit 1 --summary Done. --as ai:dev");
    let ways = [
        "task accept 1",
        "task reject 1 --note No",
        "criteria mark 1 1 pass",
        "task move 1 --status done",
        "task move 2 1 --status done",
        "task update 1 --status done",
    ];
    for line in ways {
        for caller in [
            format!("{line} --as ai:dev"),
            format!("CLAUDECODE=1 {line}"),
            format!("CLAUDECODE=1 {line} --as claude"),
        ] {
            assert_eq!(sandbox.fails(&caller, 4, "person")["code"], "refused");
        }
    }
    assert_eq!(sandbox.listed("--status done"), [0; 0]);
    assert_eq!(sandbox.json("CLAUDECODE=1 task accept 1 --as human:sam")["status"], "done");
}

#[test]
fn a_rejection_goes_to_the_top_of_its_priority_and_of_the_context() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.ok("task update 2 --assignee bot");
    let rev = sandbox.json("task submit 2 --summary Done. --as ai:bot")["rev"].clone();
    sandbox.fails("task reject 2", 1, "note");
    sandbox.ok("task update 2 --title Other");
    sandbox.fails(&format!("task reject 2 --note No --if-rev {rev}"), 4, "has changed");
    assert_eq!(sandbox.json("task reject 2 --note 'Still blank'")["assignee"], "bot");
    sandbox.ok("comment add 'A later remark' --task 2");
    let first = &sandbox.json("context 2")["sections"][0];
    assert!(
        first["kind"] == "rejection" && first["text"].as_str().unwrap().ends_with("Still blank"),
        "{first}"
    );
    assert_eq!(sandbox.listed("--ready"), [2, 1]);
}

#[test]
fn the_inbox_holds_all_that_waits_for_a_person_longest_first() {
    let sandbox = Sandbox::with_tasks(5);
    sandbox.fails("task move 1 --status blocked --as ai:bot", 4, "say why");
    sandbox.fails("task update 1 --status blocked --as ai:bot", 4, "say why");
    sandbox.ok("task move 5 --status doing --as ai:bot");
    sandbox.ok("task handoff 1 --why 'No DNS access' --todo DKIM --todo SPF --done Signing --as ai:bot");
    let question = sandbox.id("question ask --task 2 Currency? --option EUR --option GBP --as ai:bot");
    sandbox.ok("task submit 3 --summary Done. --as ai:bot");
    sandbox.ok("task add Idea --label needs-triage");
    assert_eq!(
        each(&sandbox.json("inbox --stale-after 0.001s")["items"], "kind"),
        ["stale", "blocked", "question", "to_test", "needs_triage"]
    );
    assert_eq!(sandbox.listed("--ready"), [4]);

    sandbox.fails(&format!("question answer {question} 1 --as ai:bot"), 4, "for people");
    assert_eq!(sandbox.json(&format!("question answer {question} 2"))["answer"]["text"], "GBP");
    sandbox.fails(&format!("question answer {question} 1"), 4, "already answered");
    assert!(sandbox.ok("context 2").contains("GBP"));
    assert_eq!(each(&sandbox.json("task tick 1 2")["todo"], "checked"), [false, true]);
    let question = sandbox.id("question ask --task 1 Done? --as ai:bot");
    sandbox.ok(&format!("question answer {question} Yes --unblock"));
    assert_eq!(sandbox.listed("--ready"), [1, 2, 4]);
    assert_eq!(each(&sandbox.json("inbox")["items"], "ref"), ["TASK-3", "TASK-6"]);
}

#[test]
fn time_is_summed_by_task_actor_and_project() {
    let sandbox = Sandbox::with_tasks(2);
    for line in ["--task 1 1h30m --as ai:bot", "--task 2 45m --as ai:bot", "--task 2 2h", "--task 2 9h"] {
        sandbox.ok(&format!("time log {line}"));
    }
    sandbox.ok("undo");
    sandbox.fails("time log --task 1 0.1s", 1, "between a second");
    let totals = sandbox.json("time totals");
    assert_eq!(
        json!(["by_task", "by_actor", "by_project"].map(|key| each(&totals[key], "seconds"))),
        json!([[9_900, 5_400], [8_100, 7_200], [15_300]])
    );
}

#[test]
fn a_report_puts_plain_words_first_and_runs_nothing() {
    let sandbox = started();
    sandbox.write("old.png", png(2, 2));
    sandbox.write("new.png", png(4, 4));
    sandbox.write("fake.png", "<svg onload=alert(1)>");
    sandbox.ok("task update 1 --title 'Login <script>x</script>'");
    sandbox.ok(&format!("{QA} --result fail --summary Broken --pass 1 --fail 2:Stays --attach 2:old.png"));
    sandbox.ok(&format!("{QA} --result pass --summary Works --pass 1,2 --attach 2:new.png --attach fake.png --ran '0:cargo test'"));
    let details = "</details><img src=x onerror=y> [a](javascript:y) ![b](https://example.com/b.png)\n```";
    sandbox.ok(&format!("task submit 1 --summary 'People can sign in and out.' --details '{details}' --branch login --as ai:dev"));
    insta::with_settings!({ filters => [(r"\d+ [A-Z][a-z]+ 20\d\d", "DATE")] }, { insta::assert_snapshot!(sandbox.ok("report --since 7d")) });
    sandbox.ok("report 1 --out report.html");
    let page = sandbox.read("report.html");
    assert!(
        page.find("People can sign in") < page.find("<details>") && page.contains("fake.png cannot be shown")
    );
    assert_eq!(
        ["<img", "src=\"data:image/png", "</details>", "<script", "href=\"javascript", "old.png"]
            .map(|text| page.matches(text).count()),
        [1, 1, 1, 0, 0, 0]
    );
}

#[test]
fn an_agent_cannot_close_a_task_over_a_failed_check_or_an_open_question() {
    let sandbox = started();
    sandbox.ok(&format!("{QA} --result fail --summary Broken --fail 1:No"));
    sandbox.fails("task move 1 --status done --as ai:dev", 4, "its last check failed");
    sandbox.ok(&format!("{QA} --result pass --summary Works --pass 1,2"));
    let question = sandbox.id("question ask --task 1 Retries? --as ai:dev");
    sandbox.fails("task archive 1 --as ai:dev", 4, "open question");
    sandbox.ok(&format!("question answer {question} No"));
    sandbox.ok("task move 1 --status done --as ai:dev");
}

#[test]
fn a_report_tells_of_the_present_delivery_only() {
    let sandbox = started();
    sandbox.ok(&format!("{QA} --result pass --summary Works --pass 1,2"));
    sandbox.ok("task submit 1 --summary First. --as ai:dev");
    sandbox.ok("criteria mark 1 2 fail --note Stays");
    assert!(sandbox.ok("report 1").contains("**Failed:** Signs out (Stays)"));
    sandbox.ok("task reject 1");
    sandbox.ok("task move 1 --status review --as ai:dev");
    assert!(!sandbox.ok("report 1").contains("First.") && !sandbox.ok("inbox").contains("First."));
    sandbox.ok("task submit 1 --summary Second. --as ai:dev");
    sandbox.fails("task update 1 -d '- Signs in' --as ai:dev", 4, "only a person");
    sandbox.ok("task accept 1");
    assert!(!sandbox.ok("report 1").contains("Failed:"));
}
