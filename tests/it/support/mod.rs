//! The real binary in a home folder of its own.

pub mod remote;
pub mod sshd;
pub mod terminal;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;

pub struct Sandbox {
    root: tempfile::TempDir,
    /// Where commands run.
    pub folder: PathBuf,
    /// More of the environment.
    pub settings: Vec<(&'static str, String)>,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// With nothing set up.
    pub fn bare() -> Self {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().canonicalize().unwrap().join("shop");
        std::fs::create_dir(&folder).unwrap();
        Self { root, folder, settings: Vec::new() }
    }

    /// With a workspace and the project `api`.
    pub fn new() -> Self {
        let mut sandbox = Self::bare();
        sandbox.ok("project add --alias api");
        if remote::is_over_the_wire() {
            let address = format!("ssh://box{}", sandbox.database().display());
            sandbox.settings =
                vec![("BACKLOG_DB", address), ("BACKLOG_SSH", remote::stand_in_for_ssh("--any-board"))];
        }
        sandbox
    }

    /// With tasks named `Task 1` to `Task N` in `api`.
    pub fn with_tasks(count: usize) -> Self {
        let sandbox = Self::new();
        let items: Vec<_> =
            (1..=count).map(|number| serde_json::json!({ "title": format!("Task {number}") })).collect();
        sandbox.write("seed.json", serde_json::json!({ "items": items }).to_string());
        sandbox.ok("import-findings seed.json --as human:seed");
        sandbox
    }

    /// For a test that is about the database's own path, and so never goes over the wire.
    pub fn on_its_file(self) -> Self {
        // A server closes the file only after its client has gone.
        while self.database().with_extension("db-wal").exists() {
            self.sql().execute_batch("SELECT 1 FROM tasks").ok();
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Self { settings: Vec::new(), ..self }
    }

    /// Another home folder, with a copy of the board.
    pub fn copy_of(other: &Self) -> Self {
        let sandbox = Self::bare();
        std::fs::create_dir_all(sandbox.database().parent().unwrap()).unwrap();
        other.ok(&format!("BACKLOG_DB= doctor backup --to {}", sandbox.database().display()));
        sandbox
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap()
    }

    pub fn database(&self) -> PathBuf {
        self.home().join(".backlog/default/backlog.db")
    }

    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.database()).unwrap()
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.folder.join(name)).unwrap()
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().envs([
            ("USER", "tester"),
            ("TZ", "UTC"),
            ("LANG", "C.UTF-8"),
        ]);
        command
            .env("HOME", self.home())
            .env("TMPDIR", self.home())
            .env("PATH", std::env::var_os("PATH").unwrap())
            .envs(self.settings.clone());
        command
    }

    /// `line` is split as a shell would split it. Leading `NAME=value` words set the environment.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let is_setting =
            |word: &&String| word.starts_with(|c: char| c.is_ascii_uppercase()) && word.contains('=');
        let mut command = self.program(env!("CARGO_BIN_EXE_backlog"));
        command
            .envs(words.iter().take_while(is_setting).filter_map(|word| word.split_once('=')))
            .args(words.iter().skip_while(is_setting));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn feed(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        // The program may refuse the input before it has read all of it.
        std::thread::spawn(move || stdin.write_all(&input));
        child.wait_with_output().unwrap().into()
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, 0, "`{line}`: {}", ran.stderr);
        ran.stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// The `id` of what a command makes.
    #[track_caller]
    pub fn id(&self, line: &str) -> String {
        self.json(line)["id"].as_str().unwrap().to_owned()
    }

    /// Checks the exit code, the empty stdout and the error's shape, and that its message or hint has `words`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, words: &str) -> Value {
        let ran = self.run(&format!("{line} --json"));
        assert_eq!((ran.code, ran.stdout.as_str()), (code, ""), "`{line}`: {}", ran.stderr);
        let error = serde_json::from_str::<Value>(&ran.stderr).unwrap()["error"].take();
        let [code, message, hint] = ["code", "message", "hint"].map(|key| error[key].as_str().unwrap());
        assert!(
            !code.is_empty() && !hint.is_empty() && format!("{message} {hint}").contains(words),
            "`{line}`: {error}"
        );
        error
    }

    /// The numbers that `task list` gives with these arguments, in order.
    #[track_caller]
    pub fn listed(&self, arguments: &str) -> Vec<i64> {
        each(&self.json(&format!("task list {arguments}"))["tasks"], "seq")
            .iter()
            .map(|seq| seq.as_i64().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn task(&self, number: i64) -> Value {
        self.json(&format!("task show {number}"))
    }

    #[track_caller]
    pub fn git(&self, line: &str) {
        let identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"];
        let output = self.program("git").args(identity).args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().expect("it was killed"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

/// One key of each object in a list.
#[track_caller]
pub fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

/// Seeded, so that a failure repeats.
pub fn cases(count: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let (more, seed) = (std::env::var("PROPTEST_CASES"), std::env::var("PROPTEST_RNG_SEED"));
    let seed = RngSeed::Fixed(seed.map_or(1, |seed| seed.parse().unwrap()));
    Config {
        cases: more.map_or(count, |more| more.parse().unwrap()),
        rng_seed: seed,
        failure_persistence: None,
        ..Config::default()
    }
}
