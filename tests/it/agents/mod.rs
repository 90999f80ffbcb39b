//! Worktrees, hooks and the runner, with real git and with shell scripts as agents.

mod hooks;
mod merging;
mod runner;
mod skills;
mod survival;
mod workflows;
mod worktrees;

use std::{
    path::{Path, PathBuf},
    process::Child,
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::support::{Ran, Sandbox, each};

pub const SUBMIT: &str = "backlog task submit $BACKLOG_TASK --summary 'It works now.'";

impl Sandbox {
    /// The folder is a repository with one commit, and has tasks that are assigned to the agent.
    pub fn repository(tasks: usize) -> Self {
        let sandbox = Self::with_tasks(tasks);
        sandbox.write("../.gitconfig", "[user]\nname = Tester\nemail = tester@example.com");
        sandbox.write("shop.txt", "one\ntwo\n");
        sandbox.write(".gitignore", ".env\nseed.json\n");
        sandbox.shell("git init -qb main && git add . && git commit -qm Start");
        sandbox.ok("project update api --repo-path .");
        sandbox.sql().execute("UPDATE tasks SET assignee = 'agent'", []).unwrap();
        sandbox
    }

    pub fn configure(&self, settings: &str) {
        let file = "../.config/backlog/config.toml";
        self.write(file, format!("{}\n{settings}", self.read(file)));
    }

    /// Runs a line of shell, with `backlog` on its path.
    pub fn try_shell(&self, folder: &Path, line: &str) -> Ran {
        let own = Path::new(env!("CARGO_BIN_EXE_backlog")).parent().unwrap();
        let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
        self.program("sh").args(["-ec", line]).current_dir(folder).env("PATH", path).output().unwrap().into()
    }

    #[track_caller]
    pub fn shell_in(&self, folder: &Path, line: &str) -> String {
        let ran = self.try_shell(folder, line);
        assert_eq!(ran.code, 0, "`{line}`: {}{}", ran.stdout, ran.stderr);
        ran.stdout.trim_end().to_owned()
    }

    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        self.shell_in(&self.folder, line)
    }

    #[track_caller]
    pub fn launch(&self, task: i64) -> PathBuf {
        self.json(&format!("launch {task}"))["worktree"].as_str().unwrap().into()
    }

    /// Launches a task, and commits a file in its worktree.
    pub fn launch_with(&self, task: i64, file: &str, text: &str) -> PathBuf {
        let worktree = self.launch(task);
        std::fs::write(worktree.join(file), text).unwrap();
        self.shell_in(&worktree, "git add . && git commit -qm Work");
        worktree
    }

    /// Writes the agent's script, and gives the arguments that run it.
    pub fn agent(&self, script: &str) -> String {
        let path = self.write("../agent.sh", script);
        format!("-- sh {} {{task}} {{prompt}}", path.display())
    }

    #[track_caller]
    pub fn drain(&self, options: &str, script: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("runner --drain --json {options} {}", self.agent(script))))
            .unwrap()
    }

    /// Gives the error of a drain that cannot go on.
    #[track_caller]
    pub fn drain_fails(&self, options: &str, script: &str) -> String {
        let ran = self.run(&format!("runner --drain --json {options} {}", self.agent(script)));
        assert_eq!((ran.code, ran.stdout.as_str()), (1, ""), "{}", ran.stderr);
        ran.stderr
    }

    pub fn start_runner(&self, options: &str, script: &str) -> Running {
        Running(self.command(&format!("runner --quiet {options} {}", self.agent(script))).spawn().unwrap())
    }

    /// One key of each run, oldest first.
    pub fn runs(&self, key: &str) -> Vec<Value> {
        each(&self.json("run list --limit 0")["runs"], key).into_iter().rev().collect()
    }

    /// The process that a script has noted in a file of the home folder.
    pub fn noted_pid(&self, name: &str) -> i32 {
        let read = || std::fs::read_to_string(self.home().join(name)).ok()?.trim().parse().ok();
        until(name, || read().is_some());
        read().unwrap()
    }
}

/// A runner, which is killed if the test fails first.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub fn signal(pid: i32, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid).unwrap(), signal).unwrap();
}

pub fn is_alive(pid: i32) -> bool {
    let state =
        std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap();
    state.status.success() && !state.stdout.trim_ascii().starts_with(b"Z")
}

#[track_caller]
pub fn until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(90), "never came about: {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}
