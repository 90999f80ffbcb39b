//! `cargo bench`: builds seeded boards and prints each target's ratio as a Markdown table.
//!
//! `cargo bench -- 1000 search` runs only that size, and only the rows with that word.
//! `SEED=7` builds other boards, `KEEP=folder` leaves them there, and `BINARY=path` times another build.

mod agents;
mod board;
mod commands;
mod mcp;
mod measure;
mod peers;
mod seed;
mod shapes;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/support/sshd.rs"]
mod sshd;
mod team;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/support/terminal.rs"]
mod terminal;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use measure::{Floor, Sample};

/// One seeded board, and the table that its figures go into.
struct Bench<'a> {
    folder: PathBuf,
    tasks: usize,
    floor: &'a Floor,
    table: &'a mut Table,
}

impl Bench<'_> {
    fn backlog<S: AsRef<std::ffi::OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        let mut command =
            Command::new(std::env::var_os("BINARY").unwrap_or(env!("CARGO_BIN_EXE_backlog").into()));
        command
            .args(args)
            .current_dir(&self.folder)
            .env_clear()
            .env("HOME", &self.folder)
            .env("USER", "bench");
        command
    }

    fn json(&self, args: &[impl AsRef<std::ffi::OsStr> + std::fmt::Debug]) -> serde_json::Value {
        let output = self.backlog(args).arg("--json").output().unwrap();
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// The most that a row may take, if anything is promised, and its unit: `R`, `W`, `ms`, `MB` and so on.
#[derive(Clone, Copy)]
struct Target(Option<f64>, &'static str);

struct Table {
    words: Vec<String>,
    rows: Vec<(String, Target, Vec<String>)>,
}

impl Table {
    fn wants(&self, name: &str) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| name.contains(word))
    }

    /// A figure over its target is set in bold.
    fn add(&mut self, name: &str, target: Target, sample: Sample) {
        let (value, aside) = match sample {
            Sample::Time { ours, floor } => {
                (ours.div_duration_f64(floor), format!(" ({:.1} ms)", ours.as_secs_f64() * 1e3))
            }
            Sample::Amount(amount) => (amount, String::new()),
            Sample::Missing(why) => return self.put(name, target, why.to_owned()),
        };
        let figure = format!("{value:.*}", if value < 10.0 { 2 } else { 0 });
        let cell = if target.0.is_some_and(|most| value > most) {
            format!("**{figure}**{aside}")
        } else {
            figure + &aside
        };
        self.put(name, target, cell);
    }

    fn put(&mut self, name: &str, target: Target, cell: String) {
        eprintln!("  {name}: {cell}");
        match self.rows.iter_mut().find(|row| row.0 == name) {
            Some(row) => row.2.push(cell),
            None => self.rows.push((name.to_owned(), target, vec![cell])),
        }
    }
}

fn main() {
    let (sizes, words): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with("--"))
        .partition(|arg| arg.parse::<usize>().is_ok());
    let sizes: Vec<usize> = if sizes.is_empty() {
        vec![1_000, 10_000, 100_000]
    } else {
        sizes.iter().map(|size| size.parse().unwrap()).collect()
    };
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    // On the disk that holds the build: a temporary folder in memory would make syncing free.
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let root = std::env::var_os("KEEP").map_or(scratch.path().to_owned(), PathBuf::from);
    let floor = Floor::new(scratch.path());
    let mut table = Table { words, rows: Vec::new() };
    for &tasks in &sizes {
        eprintln!("{tasks} tasks");
        let folder = root.join(tasks.to_string());
        std::fs::create_dir_all(&folder).unwrap();
        seed::write_beads(&folder.join(Path::new("issues.jsonl")), tasks, seed, seed::Shape::Usual);
        let mut bench = Bench { folder, tasks, floor: &floor, table: &mut table };
        commands::run(&mut bench);
        mcp::run(&mut bench);
        board::run(&mut bench);
        team::run(&mut bench);
        agents::run(&mut bench);
        shapes::run(&mut bench, seed);
        peers::run(&mut bench);
    }
    println!(
        "| | Target | {} |",
        sizes.iter().map(|size| format!("{size} tasks")).collect::<Vec<_>>().join(" | ")
    );
    println!("|---|---|{}", "---|".repeat(sizes.len()));
    for (name, Target(most, unit), cells) in &table.rows {
        println!(
            "| {name} | {} | {} |",
            most.map_or(format!("({unit})"), |most| format!("{most} {unit}")),
            cells.join(" | ")
        );
    }
}
