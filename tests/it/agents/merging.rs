//! `complete`, `prune` and pushing.

use super::SUBMIT;
use crate::support::{Sandbox, each};

const STATE: &str = "git for-each-ref; git worktree list; git status --porcelain";

#[test]
fn a_merge_rebases_and_fast_forwards() {
    let sandbox = Sandbox::repository(2);
    let first = sandbox.launch_with(1, "a.txt", "a");
    sandbox.launch_with(2, "b.txt", "b");
    sandbox.shell("git commit -qm Meanwhile --allow-empty; echo mine >> shop.txt");
    sandbox.ok("review 1");
    assert_eq!(sandbox.json("complete 1 --merge")["status"], "done");
    assert_eq!(
        sandbox.shell("git log --format=%s; cat a.txt; tail -1 shop.txt"),
        "Work\nMeanwhile\nStart\namine"
    );
    assert_eq!(sandbox.shell_in(&first, "git rev-parse HEAD"), sandbox.shell("git rev-parse main"));
    assert_eq!(sandbox.json("receipt list --task 1")["receipts"][0]["decision"], true);

    // The base need not be checked out, and a task that is closed can still be merged.
    sandbox.shell("git switch -qc elsewhere");
    assert_eq!(sandbox.json("complete 2")["unmerged"][0], "feature/TASK-2-task-2");
    sandbox.ok("complete 2 --merge");
    assert_eq!(sandbox.shell("git show main:b.txt; ls b.txt || true"), "b");
}

#[test]
fn a_merge_that_cannot_be_made_changes_nothing() {
    let sandbox = Sandbox::repository(3);
    let worktree = sandbox.launch_with(1, "shop.txt", "theirs\n");
    let refused = |line: &str, words: &str| {
        let state = || (sandbox.shell(STATE), sandbox.shell_in(&worktree, STATE), sandbox.task(1));
        let before = state();
        sandbox.fails(line, 4, words);
        assert_eq!(before, state());
    };
    sandbox.write("shop.txt", "ours\n");
    refused("complete 1 --merge", "uncommitted work in");
    sandbox.shell("git commit -qam Ours");
    refused("complete 1 --merge", "conflicts with main in shop.txt");
    sandbox.shell_in(&worktree, "git merge -qX ours -m Merge main; touch forgotten.txt");
    refused("complete 1 --merge", "untracked files: forgotten.txt");
    sandbox.shell_in(&worktree, "rm forgotten.txt; backlog review 1");
    refused("complete 1 --merge --as ai:bot", "only a person");
    sandbox.ok("complete 1");
    refused("complete 1 --merge --as ai:bot", "for people");
    sandbox.fails("complete 2 --merge", 1, "no branch");
}

/// Pitfall 20.
#[test]
fn prune_refuses_by_name_whatever_holds_work() {
    let sandbox = Sandbox::repository(9);
    sandbox.write(".env", "KEY=1");
    sandbox.configure("[projects.api]\ncopy = '.env'");
    let worktrees: Vec<_> = (1..=9).map(|task| sandbox.launch(task)).collect();
    let commit_twice = "echo 1 > $$; git add .; git commit -qm One; echo 2 >> $$; git commit -qam Two";
    let work = [
        "echo x >> shop.txt",
        "touch notes.txt",
        commit_twice,
        "echo x >> PROMPT.md",
        "echo x >> .env",
        commit_twice,
        commit_twice,
    ];
    worktrees.iter().zip(work).for_each(|(worktree, line)| drop(sandbox.shell_in(worktree, line)));
    sandbox.write("shot.txt", "evidence");
    let evidence = sandbox.id("attachment add shot.txt --task 6");
    sandbox.ok("complete 6 --merge");
    sandbox.shell("git merge -q --squash feature/TASK-7-task-7 && git commit -qm Squashed");
    sandbox.ok("task move 1 2 3 4 5 7 --status done");
    sandbox.ok("task delete 8");

    assert_eq!(sandbox.json("prune --dry-run")["removed"].as_array().unwrap().len(), 3);
    let pruned = sandbox.json("prune");
    assert_eq!(each(&pruned["removed"], "ref"), ["TASK-6", "TASK-7", "TASK-8"]);
    let reasons = [
        "uncommitted changes in shop.txt",
        "untracked files: notes.txt",
        "unmerged commits, which main lacks",
        "edits to the ignored PROMPT.md",
        "edits to the ignored .env",
    ];
    assert_eq!(each(&pruned["refused"], "reason"), reasons);
    assert_eq!(
        worktrees.iter().map(|worktree| u8::from(worktree.exists())).collect::<Vec<_>>(),
        [1, 1, 1, 1, 1, 0, 0, 0, 1]
    );
    sandbox.shell("git rev-parse feature/TASK-7-task-7; ! git rev-parse -q --verify feature/TASK-6-task-6");
    sandbox.fails("prune 2", 4, "notes.txt");
    sandbox.fails("prune 9", 4, "not finished");
    assert_eq!(sandbox.ok(&format!("attachment fetch {evidence} --out -")), "evidence");
}

#[test]
fn only_the_tasks_own_branch_is_ever_pushed() {
    let sandbox = Sandbox::repository(6);
    sandbox.shell(
        "git init -q --bare ../remote && git remote add origin ../remote && git config push.followTags true",
    );
    sandbox.shell("git tag -am Tag v1; git branch release/2; git branch develop; git branch by-hand");
    let pushed = || sandbox.shell("git -C ../remote for-each-ref --format='%(refname:short)'");
    sandbox.launch_with(1, "a.txt", "a");
    sandbox.ok("review 1");
    assert_eq!(pushed(), "");
    sandbox.fails("project update api --push on --as ai:bot", 4, "for people");
    sandbox.ok("project update api --push on");
    for shared in ["main", "release/2", "develop", "refs/heads/main", "+main:main", "--all"] {
        sandbox.ok(&format!("task submit 2 --summary Done. --branch={shared}"));
        sandbox.ok("task reject 2 --note No");
    }
    assert_eq!(pushed(), "");
    sandbox.ok("task submit 2 --summary Done. --branch by-hand");
    sandbox.ok("task handoff 1 --why Stuck --todo Help");
    sandbox.launch(3);
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"task_submit","arguments":{"id":"3","summary":"Done."}}}"#;
    sandbox.feed("mcp serve", format!("{call}\n"));
    sandbox.ok("task move 5 6 --status done");
    sandbox.drain("", &format!("touch left.txt; {SUBMIT}"));
    assert_eq!(pushed(), "by-hand\nfeature/TASK-1-task-1\nfeature/TASK-3-task-3\nfeature/TASK-4-task-4");
    sandbox.shell("git -C ../remote show feature/TASK-4-task-4:left.txt");

    sandbox.shell("rm -r ../remote");
    let ran = sandbox.run("task move 1 --status review");
    assert!(ran.code == 0 && ran.stderr.contains("was not pushed"), "{}", ran.stderr);
}

#[test]
fn what_a_merge_commit_holds_survives_the_merge() {
    let sandbox = Sandbox::repository(1);
    let worktree = sandbox.launch_with(1, "shop.txt", "theirs\n");
    sandbox.shell("echo ours > shop.txt; git commit -qam Ours");
    sandbox.shell_in(
        &worktree,
        "git merge -q main || true; echo both > shop.txt; touch adapted; git add .; git commit -qm Merge",
    );
    sandbox.shell("touch later; git add .; git commit -qm Later");
    sandbox.ok("complete 1 --merge");
    assert_eq!(sandbox.shell("cat shop.txt adapted later"), "both");
}

#[test]
fn a_persons_own_worktree_is_never_pruned_even_of_a_bare_repository() {
    let sandbox = Sandbox::repository(2);
    sandbox.ok("project update api --repo-path ''");
    sandbox.shell("git branch -m stable; git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../mine stable");
    let mine = sandbox.home().join("mine");
    sandbox.shell_in(&mine, "backlog work 1; touch x; git add x; git commit -qm X");
    // The branch that is checked out is now a task's, and must not become the base.
    assert_eq!(sandbox.json("launch 2")["base"], "stable");
    sandbox.ok("complete 1");
    assert_eq!(sandbox.json("prune"), serde_json::json!({ "removed": [], "refused": [] }));
    sandbox.ok("complete 1 --merge");
    assert_eq!(sandbox.shell_in(&mine, "git branch --show-current; ls x"), "stable\nx");
}

#[test]
fn what_the_setup_leaves_is_no_ones_work_but_an_edit_for_its_sake_is() {
    let sandbox = Sandbox::repository(2);
    sandbox.write(".env", "KEY=1\n");
    sandbox.configure("[projects.api]\ncopy = '.env'\nsetup = 'test -e ~/ok && echo drift >> shop.txt && mkdir gen && touch gen/token'");
    sandbox.fails("launch 1", 1, "setup");
    sandbox.shell("echo MINE=2 >> ~/.local/share/backlog/worktrees/api/TASK-1-task-1/.env; touch ~/ok");
    sandbox.launch(1);
    sandbox.drain("", &format!("touch gen/work; {SUBMIT}"));
    sandbox.ok("complete 1");
    sandbox.ok("complete 2 --merge");
    assert_eq!(sandbox.shell("git show --format= --name-only"), "gen/work");
    let pruned = sandbox.json("prune");
    assert_eq!(
        (each(&pruned["removed"], "ref"), each(&pruned["refused"], "reason")),
        (vec!["TASK-2".into()], vec!["edits to the ignored .env".into()])
    );
}

#[test]
fn what_an_agent_leaves_in_a_muddle_is_not_passed_off_as_merged() {
    let sandbox = Sandbox::repository(3);
    let script = format!(
        "case $1 in
         TASK-1) echo a > shop.txt; git stash -q; echo b > shop.txt; git commit -qam B; git stash pop;;
         TASK-2) git switch -qc mine; touch own; git add .; git commit -qm Own;;
         TASK-3) git init -q app; git -C app commit -qm App --allow-empty;;
         esac; {SUBMIT}"
    );
    sandbox.drain("", &script);
    assert!(sandbox.ok("comment list --task 1").contains("not committed"));
    sandbox.fails("complete 1 --merge", 4, "uncommitted changes in shop.txt");
    sandbox.fails("complete 3 --merge", 4, "the only copy of commits in app");
    sandbox.ok("complete 2 --merge");
    assert!(sandbox.folder.join("own").exists());
}

#[test]
fn what_others_push_is_not_left_out() {
    let sandbox = Sandbox::repository(2);
    sandbox.shell(
        "git clone -q --bare . ../remote; git remote add origin ../remote; git clone -q ../remote ../other",
    );
    sandbox.ok("project update api --push");
    sandbox.ok("dep add 2 --needs 1");
    let script = format!("ls > $BACKLOG_RUN.txt; {SUBMIT}");
    let elsewhere = |line: &str| {
        sandbox.shell_in(&sandbox.home().join("other"), &format!("git fetch -q; {line}; git push -q"))
    };
    sandbox.drain("", &script);
    elsewhere("git switch -q feature/TASK-1-task-1; touch fix; git add .; git commit -qm Fix");
    sandbox.ok("task reject 1 --note Again");
    sandbox.drain("", &script);
    sandbox.shell("git -C ../remote show feature/TASK-1-task-1:fix; git commit -qm Unpushed --allow-empty");
    elsewhere("git switch -q main; git merge -q origin/feature/TASK-1-task-1");
    sandbox.ok("task accept 1");
    assert!(sandbox.drain("", &script)["holds"][0]["reason"].as_str().unwrap().contains("main has diverged"));
    assert_eq!(each(&sandbox.json("prune")["removed"], "ref"), ["TASK-1"]);
}
