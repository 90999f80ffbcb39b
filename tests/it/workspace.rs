//! Which database, project and actor a command gets, and the config files.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Sandbox, each};

#[test]
fn the_first_task_sets_up_a_private_workspace_and_a_project_named_after_the_folder() {
    let sandbox = Sandbox::bare();
    sandbox.fails("task list", 3, "no board yet");
    sandbox.fails("task add", 2, "title is missing");
    assert!(!sandbox.database().exists());
    assert_eq!(sandbox.json("task add First")["project"]["alias"], "shop");
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&sandbox.database()), mode(sandbox.database().parent().unwrap())), (0o600, 0o700));
    assert_eq!(sandbox.json("profile current")["profile"]["name"], "default");
}

#[test]
fn a_named_database_must_exist_except_for_the_commands_that_set_up() {
    let sandbox = Sandbox::bare();
    for line in ["task add T --db none.db", "board --db none.db", "BACKLOG_DB=none.db task list"] {
        sandbox.fails(line, 3, "none.db: no such database");
    }
    sandbox.fails("task add T --profile work", 3, "profile \"work\" not found");
    assert!(!sandbox.folder.join("none.db").exists() && !sandbox.database().exists());
    sandbox.write("issues.jsonl", r#"{"id":"a","title":"A"}"#);
    for line in
        ["init --db a/one.db", "project add --alias p --db two.db", "import issues.jsonl --db three.db"]
    {
        sandbox.ok(line);
        sandbox.ok(&format!("task list --db {}", line.rsplit(' ').next().unwrap()));
    }
}

#[test]
fn the_database_is_chosen_by_flag_then_environment_then_profile() {
    let sandbox = Sandbox::bare();
    for name in ["usual", "work", "env", "flag"] {
        sandbox.ok(&format!("init --profile {name} --path {name}"));
        sandbox.ok(&format!("task add {name} --profile {name}"));
    }
    let title = |line| sandbox.json(line)["title"].clone();
    assert_eq!(title("task show 1"), "usual");
    assert_eq!(title("task show 1 --profile work"), "work");
    assert_eq!(title("BACKLOG_DB=env/backlog.db task show 1 --profile work"), "env");
    assert_eq!(title("BACKLOG_DB=env/backlog.db --db flag/backlog.db task show 1"), "flag");
    sandbox.ok("profile use work");
    assert_eq!(title("task show 1"), "work");
    sandbox.fails("profile add work --path elsewhere", 4, "already exists");
    sandbox.ok("profile remove work");
    sandbox.fails("task add T", 1, "no profile is the default");
    assert_eq!(each(&sandbox.json("profile list")["profiles"], "name"), ["env", "flag", "usual"]);
    assert!(sandbox.folder.join("work/backlog.db").exists());
}

/// Pitfall: worktrees see different boards.
#[test]
fn every_worktree_of_a_repository_is_the_same_project() {
    let mut sandbox = Sandbox::bare();
    for line in ["init -q", "commit -q --allow-empty -m start", "worktree add -q ../linked"] {
        sandbox.git(line);
    }
    let main = sandbox.folder.clone();
    sandbox.folder = sandbox.write("../linked/deep/er/file", "").parent().unwrap().to_owned();
    let first = sandbox.json("task add 'From the worktree'");
    assert_eq!((&first["project"]["alias"], &first["project"]["repo_path"]), (&json!("shop"), &json!(main)));
    sandbox.ok("project add --alias other");
    sandbox.ok("project use other");
    assert_eq!(sandbox.json("task add 'The repository beats the default'")["project"]["alias"], "shop");
    assert_eq!(sandbox.json("BACKLOG_PROJECT=other task add 'By name'")["project"]["alias"], "other");
    sandbox.folder = main;
    assert_eq!(sandbox.listed(""), [1, 2]);
    assert_eq!(sandbox.listed("-p ''"), [1, 2, 3]);
}

#[test]
fn the_only_project_is_not_chosen_from_an_unrelated_repository() {
    let mut sandbox = Sandbox::bare();
    sandbox.git("init -q");
    sandbox.ok("task add First");
    sandbox.folder = sandbox.home();
    assert_eq!(sandbox.json("task add 'From no repository'")["project"]["alias"], "shop");
    sandbox.git("init -q elsewhere");
    sandbox.folder.push("elsewhere");
    sandbox.fails("task add Stray", 1, "--alias elsewhere --repo-path .");
    sandbox.fails("task next --claim --as ai:a", 1, "none belongs to the repository");
    assert_eq!(sandbox.json("task next -p shop")["task"]["seq"], 1);
}

#[test]
fn the_nearest_project_of_a_monorepo_wins() {
    let mut sandbox = Sandbox::bare();
    sandbox.git("init -q");
    let deep = sandbox.write("web/src/file", "");
    sandbox.ok("project add --alias whole --repo-path .");
    assert_eq!(
        sandbox.json("project add --alias web --repo-path web")["repo_path"],
        json!(sandbox.folder.join("web"))
    );
    assert_eq!(sandbox.json("project add --alias later --repo-path not/yet")["repo_path"], "not/yet");
    assert_eq!(sandbox.json("project current")["project"]["alias"], "whole");
    sandbox.folder = deep.parent().unwrap().to_owned();
    assert_eq!(sandbox.json("project current")["project"]["alias"], "web");
}

#[test]
fn the_actor_is_chosen_by_flag_then_environment_then_config() {
    let sandbox = Sandbox::new();
    let actor = |line: &str| sandbox.json(line)["actor"].clone();
    assert_eq!(actor("task add T"), json!({ "kind": "human", "name": "tester" }));
    sandbox.ok("init --actor ai:configured");
    assert_eq!(actor("task add T")["name"], "configured");
    assert_eq!(actor("BACKLOG_ACTOR=ai:env task add T")["name"], "env");
    assert_eq!(actor("BACKLOG_ACTOR=ai:env task add T --as bob"), json!({ "kind": "human", "name": "bob" }));
    sandbox.fails("task add T --as robot:r2", 1, "unknown actor kind");
}

#[test]
fn configured_defaults_apply_and_the_workspace_overrides_the_user() {
    let sandbox = Sandbox::new();
    let user = "../.config/backlog/config.toml";
    sandbox.write(user, sandbox.read(user) + "[defaults]\npriority = 2\ntype = \"bug\"\nstatus = \"\"\n[output]\ndefault_format = \"json\"\n");
    sandbox
        .write("../.backlog/default/config.toml", "\u{feff}[defaults]\r\npriority = 5\r\nactor = \"\"\r\n");
    let task: serde_json::Value = serde_json::from_str(&sandbox.ok("task add T")).unwrap();
    assert_eq!(
        [&task["priority"], &task["type"], &task["status"]],
        [&json!(5), &json!("bug"), &json!("todo")]
    );
    sandbox.write("../.backlog/default/config.toml", "[defaults]\npriority = 9\n");
    sandbox.fails("task list", 1, "config.toml");
}

#[test]
fn writing_the_config_keeps_comments_and_the_default_project_stays_in_its_workspace() {
    let sandbox = Sandbox::new();
    let user = "../.config/backlog/config.toml";
    sandbox.write(
        user,
        format!("# mine\n{}unknown = 1 # keep\n", sandbox.read(user).replacen('\n', " # which\n", 1)),
    );
    sandbox.ok("init --profile second --set-default");
    let after = sandbox.read(user);
    assert!(
        ["# mine\n", "default_profile = \"second\" # which", "unknown = 1 # keep"]
            .iter()
            .all(|kept| after.contains(kept)),
        "{after}"
    );
    sandbox.ok("project use api --profile default");
    assert_eq!(sandbox.json("project current"), json!({ "default_project": "" }));
    sandbox.ok("project archive api --profile default");
    sandbox.ok("project delete api --profile default");
    assert_eq!(
        sandbox.json("project current --profile default"),
        json!({ "default_project": "api", "status": "missing" })
    );
}

#[test]
fn reset_is_for_people_and_keeps_a_backup() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.fails("init --reset --as ai:a", 4, "is for people");
    assert_eq!(sandbox.json("init")["created"], false);
    let backup = sandbox.json("init --reset")["backup"].as_str().unwrap().to_owned();
    assert!(sandbox.listed("").is_empty() && sandbox.listed("--search task").is_empty());
    assert_eq!(sandbox.listed(&format!("--db {backup}")), [1, 2]);
    assert_eq!(sandbox.json("task add Fresh")["seq"], 1);
    sandbox.ok("doctor check");
}

#[test]
fn sync_adds_missing_projects_and_edits_none() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("sync"), json!({ "Added": [], "Skipped": [] }));
    sandbox.write("../.backlog/default/backlog.json", r#"{"projects":[{"alias":"api","name":"New"},{"alias":"web","name":"Web","repo_path":"../../shop"}]}"#);
    assert_eq!(sandbox.json("sync"), json!({ "Added": ["web"], "Skipped": ["api"] }));
    assert_eq!(sandbox.json("project show api")["name"], "api");
    assert_eq!(sandbox.json("project show web")["repo_path"], json!(sandbox.folder));
}

#[test]
fn resetting_a_named_profile_spares_the_database_in_the_environment() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok(&format!("BACKLOG_DB={} init --profile scratch --reset", sandbox.database().display()));
    assert_eq!(sandbox.listed(&format!("--db {}", sandbox.database().display())), [1]);
}
