//! The rows for worktrees, hooks and the runner, on a repository of 100 small files. Git takes most of the time.

use std::{
    fs::File,
    process::{Command, Stdio},
    time::Duration,
};

use crate::{
    Bench, Target,
    measure::{Unit, time},
};

const RUNS: usize = 15;

pub fn run(bench: &mut Bench) {
    if !bench.table.wants("worktree") {
        return;
    }
    let (home, path) = (bench.folder.clone(), std::env::var_os("PATH").unwrap());
    let shell = |folder: &str, line: &str| {
        let mut command = Command::new("sh");
        command.args(["-ec", line]).current_dir(home.join(folder)).env("HOME", &home);
        assert!(command.status().unwrap().success(), "{line}");
    };
    shell(
        ".",
        "git config --global user.name Bench; git config --global user.email bench@example.com; git init -qb main repo",
    );
    shell("repo", "for file in $(seq 100); do seq 50 > $file.txt; done; git add .; git commit -qm Start");
    let project = bench.json(&["project", "list"])["projects"][0]["alias"].as_str().unwrap().to_owned();
    bench.json(&["project", "update", &project, "--repo-path", "repo"]);
    let add = |assignee| {
        bench.json(&["task", "add", "Work", "--assignee", assignee])["ref"].as_str().unwrap().to_owned()
    };
    let backlog = |args: &[&str]| {
        let mut command = bench.backlog(args);
        command.env("PATH", &path);
        command
    };
    let tasks: Vec<_> = (0..2 * RUNS).map(|_| add("")).collect();
    let worktree = |run: usize| format!(".local/share/backlog/worktrees/{project}/{}-work", tasks[run]);
    let compare = |command: &dyn Fn(usize) -> Command| {
        bench.floor.compare(Unit::R, RUNS, |run| time(&mut command(run)))
    };
    let hook = |name| {
        compare(&|run| {
            let input = serde_json::json!({ "session_id": "s", "cwd": home.join(worktree(run)), "last_assistant_message": "Nearly." });
            std::fs::write(home.join("hook.json"), input.to_string()).unwrap();
            let mut command = backlog(&["hook", name]);
            command.stdin(File::open(home.join("hook.json")).unwrap());
            command
        })
    };
    let ran = || bench.json(&["run", "list"])["runs"][0]["id"].as_str().unwrap().to_owned();
    let rows = [
        ("`launch`, a new worktree", compare(&|run| backlog(&["launch", &tasks[run]]))),
        ("`hook session-start`", hook("session-start")),
        ("`hook stop`", hook("stop")),
        (
            "`hook release`",
            compare(&|run| {
                let mut command = backlog(&["hook", "release"]);
                command.current_dir(home.join(worktree(run)));
                command
            }),
        ),
        ("`review`", compare(&|run| backlog(&["review", &tasks[run]]))),
        (
            "`complete --merge`, with a rebase",
            compare(&|run| {
                shell(&worktree(run), &format!("echo {run} > new-{run}; git add .; git commit -qm Work"));
                backlog(&["complete", &tasks[run], "--merge"])
            }),
        ),
        ("`prune`, one worktree", compare(&|run| backlog(&["prune", &tasks[run]]))),
        (
            "`runner --drain`, one task that an agent submits at once",
            compare(&|_| {
                add("agent");
                let program = bench.backlog([""]).get_program().to_str().unwrap().to_owned();
                backlog(&[
                    "runner",
                    "--drain",
                    "--review-limit",
                    "0",
                    "--",
                    &program,
                    "task",
                    "submit",
                    "{task}",
                    "--summary",
                    "Done.",
                ])
            }),
        ),
        ("`run show`", compare(&|_| backlog(&["run", "show", &ran()]))),
        ("`run log`", compare(&|_| backlog(&["run", "log", &ran()]))),
        ("`run stop`", {
            let tasks: Vec<_> = (0..RUNS).map(|_| add("agent")).collect();
            let line = format!("runner --drain --review-limit 0 --jobs {RUNS} -- sleep 60");
            let mut runner = backlog(&Vec::from_iter(line.split(' ')));
            let mut runner = runner.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            while bench.json(&["task", "show", &tasks[RUNS - 1]])["status"] != "doing" {
                assert!(runner.try_wait().unwrap().is_none(), "the runner has ended");
                std::thread::sleep(Duration::from_millis(100));
            }
            std::thread::sleep(Duration::from_secs(1));
            let sample = compare(&|run| backlog(&["run", "stop", &tasks[run]]));
            runner.wait().unwrap();
            sample
        }),
    ];
    rows.into_iter().for_each(|(name, sample)| bench.table.add(name, Target(None, "R"), sample));
}
