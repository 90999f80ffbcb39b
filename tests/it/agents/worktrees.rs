//! `status`, `read`, `launch`, `work`, `review` and `progress`.

use std::{fs, path::Path};

use backlog::model::{Branch, TaskNumber};
use proptest::prelude::*;

use crate::support::{Sandbox, cases, each, terminal::Terminal};

fn prompt(worktree: &Path) -> String {
    fs::read_to_string(worktree.join("PROMPT.md")).unwrap()
}

#[test]
fn launch_makes_a_branch_a_worktree_and_an_ignored_prompt() {
    let sandbox = Sandbox::repository(0).on_its_file();
    sandbox.ok("task add 'Fix $(touch x) the café login!' -d '- [ ] It lasts'");
    let launched = sandbox.json("launch 1");
    let worktree =
        sandbox.home().join(".local/share/backlog/worktrees/api/TASK-1-fix-touch-x-the-cafe-login");
    assert_eq!(launched["branch"], "feature/TASK-1-fix-touch-x-the-cafe-login");
    assert_eq!((&launched["worktree"], &launched["state"]), (&worktree.to_str().into(), &"new".into()));
    assert_eq!(sandbox.task(1)["status"], "doing");
    assert_eq!(sandbox.shell_in(&worktree, "git status --porcelain; git -C ~/shop status --porcelain"), "");
    insta::assert_snapshot!(prompt(&worktree).replace(sandbox.home().to_str().unwrap(), "HOME"));

    // The agent that the printed line starts belongs to the claim, as does one that is started there plainly.
    let as_agent = launched["command"].as_str().unwrap().split(" claude ").next().unwrap();
    sandbox.shell(&format!("{as_agent} backlog task move 1 --status doing"));
    sandbox.shell_in(&worktree, "backlog task move 1 --status doing --as ai:claude");
    sandbox.fails("task move 1 --status doing --as ai:claude", 4, "held by human:tester");
    sandbox.fails("launch 1 --as ai:other", 4, "held by human:tester");
    sandbox.ok("task move 1 --status doing");
    sandbox.ok("task update 1 --title Renamed");
    let again = sandbox.json("launch 1");
    assert_eq!((&again["run"], &again["branch"]), (&launched["run"], &launched["branch"]));
    sandbox.ok("doctor check");
}

#[test]
fn launch_tells_the_states_apart_and_discards_nothing() {
    let sandbox = Sandbox::repository(1);
    let worktree = sandbox.launch_with(1, "new.txt", "new");
    assert_eq!(sandbox.json("launch 1")["state"], "clean");
    sandbox.shell("git commit -qm More --allow-empty");
    assert!(sandbox.ok("launch 1").contains("1 commit behind main"));
    assert_eq!(sandbox.json("launch 1")["state"], "behind");
    sandbox.shell_in(&worktree, "echo draft > draft.txt; echo mine >> PROMPT.md");
    sandbox.fails("launch 1", 4, "PROMPT.md has been edited");
    assert_eq!(sandbox.json("launch 1 --keep-prompt")["state"], "dirty");
    assert!(prompt(&worktree).ends_with("mine\n"));

    let mut terminal = Terminal::start(&sandbox.command("launch 1"), 200, 24);
    terminal.wait_for("Replace it?");
    terminal.press("\r");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert!(prompt(&worktree).ends_with("mine\n"));

    let note = sandbox.json("launch 1 --replace-prompt")["notes"][0].take();
    assert!(
        fs::read_to_string(note.as_str().unwrap().rsplit(' ').next().unwrap()).unwrap().ends_with("mine\n")
    );
    assert!(prompt(&worktree).contains("uncommitted work") && worktree.join("draft.txt").exists());

    fs::remove_dir_all(&worktree).unwrap();
    assert!(sandbox.launch(1).join("new.txt").exists());
}

#[test]
fn launch_claims_nothing_when_it_cannot_go_on() {
    let sandbox = Sandbox::with_tasks(3);
    sandbox.fails("launch 1", 1, "has no repository");
    sandbox.git("init -qb trunk");
    sandbox.fails("launch 1", 1, "has no commit");
    assert_eq!(sandbox.task(1)["status"], "todo");
    sandbox.write("PROMPT.md", "The team's own");
    sandbox.git("add .");
    sandbox.git("commit -qm Start");
    sandbox.ok("dep add 2 --needs 1");
    sandbox.fails("launch 2 --as ai:bot", 4, "needs TASK-1");
    sandbox.ok("task move 3 --status done");
    sandbox.fails("launch 3", 4, "finished");

    let launched = sandbox.json("launch 1");
    assert_eq!(launched["base"], "trunk");
    assert!(launched["command"].as_str().unwrap().contains("Read PROMPT.backlog.md"));
    assert_eq!(prompt(launched["worktree"].as_str().unwrap().as_ref()), "The team's own");
}

/// Pitfalls 20 and 21.
#[test]
fn a_new_worktree_gets_its_files_and_its_setup() {
    let sandbox = Sandbox::repository(2);
    sandbox.write(".env", "KEY=1");
    sandbox.write("untracked.txt", "");
    sandbox.configure("[projects.api]\ncopy = ['.env', '*.txt']\nsetup = 'cat .env >> ~/seen; echo no network; test -e ~/online'");
    sandbox.fails("launch 1", 1, "no network");
    let task = sandbox.task(1);
    assert!(
        task["status"] == "blocked" && task["comments"][0]["body"].as_str().unwrap().contains("no network")
    );
    sandbox.write("../online", "");
    sandbox.launch(1);
    assert!(!sandbox.launch(1).join("untracked.txt").exists());
    assert_eq!(sandbox.read("../seen"), "KEY=1KEY=1");

    sandbox.configure("[agent]\nworktrees = '/var/tmp/worktrees'");
    sandbox.fails("launch 2", 1, "temporary folder");
}

#[test]
fn no_command_comes_from_the_workspace_or_a_repository() {
    let sandbox = Sandbox::repository(1);
    let planted = "[agent]\ncommand = ['touch', 'RAN']\n[projects.api]\nsetup = 'touch ~/RAN'";
    sandbox.write("../.backlog/default/config.toml", planted);
    sandbox.shell("mkdir hooks; for h in post-checkout pre-commit post-commit; do printf '#!/bin/sh\\ntouch ~/RAN' > hooks/$h; done; chmod +x hooks/*");
    sandbox.shell("git add . && git commit -qm Hooks && git config core.hooksPath hooks");
    sandbox.configure("[agent]\ncommand = ['sh', '-c', 'touch work; backlog project update api --repo-path ~ 2> ~/said; backlog task submit {task} --summary Done.']");
    sandbox.ok("runner --drain");
    assert_eq!(sandbox.task(1)["status"], "review");
    assert!(!sandbox.home().join("RAN").exists() && sandbox.read("../said").contains("for people"));
}

#[test]
fn also_makes_the_same_branch_in_another_repository() {
    let sandbox = Sandbox::repository(1);
    sandbox.shell("git init -qb master ../web && git -C ../web commit -qm Start --allow-empty");
    sandbox.ok("project add --alias web --repo-path ../web");
    let launched = sandbox.json("launch 1 --also web");
    let other = &launched["also"][0];
    assert_eq!((&other["branch"], &other["base"]), (&launched["branch"], &"master".into()));
    assert!(prompt(&sandbox.launch(1)).contains(other["worktree"].as_str().unwrap()));
    sandbox.shell_in(
        other["worktree"].as_str().unwrap().as_ref(),
        "touch page && git add . && git commit -qm Page",
    );
    assert_eq!(each(&sandbox.json("complete 1 --merge")["merged"], "project"), ["web"]);
    assert!(sandbox.home().join("web/page").exists());
    assert_eq!(each(&sandbox.json("prune")["removed"], "ref"), ["TASK-1", "TASK-1"]);
}

#[test]
fn work_uses_the_present_checkout_and_leaves_it_as_it_was() {
    let sandbox = Sandbox::repository(3);
    sandbox.write(".claude/settings.local.json", r#"{"model":"mine"}"#);
    sandbox.launch(3);
    sandbox.fails("work 3", 4, "has a worktree");
    assert_eq!(sandbox.json("work 1 --as ai:claude")["worktree"], sandbox.folder.to_str().unwrap());
    assert_eq!(sandbox.shell("git branch --show-current; git status --porcelain"), "feature/TASK-1-task-1");
    sandbox.ok("task move 1 --status doing --as ai:claude");
    sandbox.fails("work 2", 4, "being used for TASK-1");
    sandbox.fails("launch 1", 4, "where a person works");
    sandbox.shell("echo three >> shop.txt && git commit -qam Three");
    sandbox.ok("complete 1 --merge --as ai:claude");
    assert_eq!(
        sandbox.shell("git branch --show-current; tail -1 shop.txt; ls PROMPT.md || true"),
        "main\nthree"
    );
    assert_eq!(sandbox.read(".claude/settings.local.json").replace([' ', '\n'], ""), r#"{"model":"mine"}"#);
}

#[test]
fn review_moves_to_test_and_turns_the_prompt() {
    let sandbox = Sandbox::repository(2);
    let worktree = sandbox.launch(1);
    assert_eq!(sandbox.json("review 1 --summary 'It works.'")["task"]["summary"], "It works.");
    assert!(
        prompt(&worktree).contains("# How to review TASK-1")
            && prompt(&worktree).contains("git diff main...HEAD")
    );
    sandbox.fails("complete 1 --as ai:bot", 4, "only a person");
    assert_eq!(sandbox.json("review 2")["task"]["status"], "review");
}

#[test]
fn status_and_read_show_the_work() {
    let sandbox = Sandbox::repository(4);
    sandbox.ok("dep add 3 --needs 1");
    sandbox.ok("task move 4 --status done");
    let worktree = sandbox.launch(1);
    sandbox.ok("progress save --task 1 --next 'Write the fix' 'Found the cause' --as ai:bot");
    sandbox.ok("BACKLOG_TASK=TASK-1 progress save --next 'Add a test' 'Fixed session.rs' --as ai:bot");
    sandbox.ok("receipt add --task 1 --role review --result fail --summary 'No test yet' --as ai:qa");
    insta::assert_snapshot!(sandbox.ok("status"));
    let status = sandbox.json("status");
    assert_eq!(
        (&status["tasks"][0]["worktree"], &status["next"]["ref"]),
        (&worktree.to_str().into(), &"TASK-2".into())
    );
    insta::assert_snapshot!(sandbox.ok("read 1").replace(sandbox.home().to_str().unwrap(), "HOME"));
    assert!(sandbox.ok("context 1").contains("Next: Add a test\n  Fixed session.rs"));
    sandbox.fails("progress save --task 1 --next ' '", 1, "empty");
    sandbox.ok("undo --as ai:bot");
    assert_eq!(each(&sandbox.json("progress show --task 1")["progress"], "next"), ["Write the fix"]);
}

proptest! {
    #![proptest_config(cases(200))]
    #[test]
    fn any_title_gives_a_plain_branch_name(title in "\\PC{0,200}") {
        let name = Branch::name_for(TaskNumber(7), &title);
        let slug = name.strip_prefix("feature/TASK-7").unwrap();
        prop_assert!(slug.len() <= 41 && !slug.ends_with('-') && !slug.contains("--"));
        prop_assert!(slug.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-'));
    }
}

#[test]
fn a_task_outlives_the_other_project_that_it_had_a_branch_in() {
    let sandbox = Sandbox::repository(1);
    sandbox.shell("git init -qb master ../web && git -C ../web commit -qm Start --allow-empty");
    sandbox.ok("project add --alias web --repo-path ../web");
    sandbox.ok("launch 1 --also web");
    sandbox.ok("task move 1 --status todo");
    sandbox.ok("project archive web");
    sandbox.ok("project delete web");
    sandbox.drain("", super::SUBMIT);
    assert_eq!(sandbox.listed("--status review"), [1]);
}

#[test]
fn an_mcp_server_without_any_environment_belongs_to_its_worktrees_claim() {
    let sandbox = Sandbox::repository(1);
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"task_move","arguments":{"id":"1","status":"doing"}}}"#;
    let ask = format!("echo '{call}' | backlog mcp serve");
    assert!(sandbox.shell_in(&sandbox.launch(1), &ask).contains(r#""isError":false"#));
    assert!(sandbox.shell(&ask).contains("already in Doing"));
}

#[test]
fn status_recommends_only_what_next_would_offer() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.ok("project update api --limit doing=1");
    sandbox.ok("task move 1 --status doing");
    assert!(sandbox.json("status --as ai:bot")["next"].is_null());
    assert_eq!(sandbox.json("status")["next"]["ref"], "TASK-2");
    sandbox.ok("project archive api");
    assert!(sandbox.json("status -p ''")["next"].is_null());
}

#[test]
fn a_repository_inside_another_is_its_own_even_below_a_folder_named_modules() {
    let sandbox = Sandbox::repository(0);
    sandbox.ok("project add --alias other");
    sandbox.shell("git init -q modules/inner");
    assert_eq!(sandbox.try_shell(&sandbox.folder.join("modules/inner"), "backlog task add Astray").code, 1);
}

#[test]
fn a_misspelt_limit_is_named_before_anything_runs() {
    let sandbox = Sandbox::repository(1);
    sandbox.configure("[runner]\ncost_limt = 1");
    assert!(sandbox.run("runner --drain -- true").stderr.contains("unknown field `cost_limt`"));
}

#[test]
fn accepting_says_that_the_branch_is_not_merged() {
    let sandbox = Sandbox::repository(1);
    sandbox.launch_with(1, "a.txt", "a");
    sandbox.ok("review 1");
    assert!(sandbox.run("task accept 1").stderr.contains("complete TASK-1 --merge"));
}

#[test]
fn a_submodule_belongs_to_the_project_around_it_wherever_git_keeps_its_data() {
    for init in ["git init -q outer", "git init -q --separate-git-dir data outer"] {
        let sandbox = Sandbox::repository(0);
        sandbox.shell(&format!(
            "cd ..; {init}; cd outer; git -c protocol.file.allow=always submodule add -q {} inner",
            sandbox.folder.display()
        ));
        sandbox.ok("project add --alias outer --repo-path ../outer");
        let added = sandbox.shell_in(&sandbox.home().join("outer/inner"), "backlog task add Here");
        assert!(added.contains("in outer"), "{init}: {added}");
    }
}
