//! Timing whole processes against the `sqlite3` program.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

/// R is one select by key, and W one insert with `synchronous=FULL`, on a plain 10,000-row WAL table.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Unit {
    R,
    W,
}

pub struct Floor {
    database: PathBuf,
}

impl Floor {
    pub fn new(folder: &Path) -> Self {
        let floor = Self { database: folder.join("floor.db") };
        time(&mut floor.sql(
            "PRAGMA journal_mode=WAL; CREATE TABLE t (id INTEGER PRIMARY KEY, title TEXT);
             WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000) INSERT INTO t SELECT i, 'title ' || i FROM n",
        ));
        floor
    }

    fn sql(&self, sql: &str) -> Command {
        let mut command = Command::new("sqlite3");
        command.arg(&self.database).arg(sql);
        command
    }

    pub fn time(&self, unit: Unit) -> Duration {
        time(&mut self.sql(match unit {
            Unit::R => "SELECT * FROM t WHERE id = 5000",
            Unit::W => "PRAGMA synchronous=FULL; INSERT INTO t (title) VALUES ('new')",
        }))
    }

    /// Alternates the two, so that the machine's other load weighs on both alike.
    pub fn compare(&self, unit: Unit, runs: usize, mut subject: impl FnMut(usize) -> Duration) -> Sample {
        let (ours, floors): (Vec<_>, Vec<_>) = (0..runs).map(|run| (subject(run), self.time(unit))).unzip();
        Sample::Time { ours: percentile(ours, 50), floor: percentile(floors, 50) }
    }

    /// For a time that was taken by itself.
    pub fn against(&self, ours: Duration) -> Sample {
        self.compare(Unit::R, 21, |_| ours)
    }
}

pub enum Sample {
    Time {
        ours: Duration,
        floor: Duration,
    },
    Amount(f64),
    /// Why there is no figure.
    Missing(&'static str),
}

pub fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[(times.len() * percent / 100).min(times.len() - 1)]
}

/// From start to exit.
pub fn time(command: &mut Command) -> Duration {
    command.stdout(Stdio::null());
    let start = Instant::now();
    let status = command.status().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    let elapsed = start.elapsed();
    assert!(status.success(), "{command:?} failed");
    elapsed
}

/// The most memory that a running process has held, in MB. Linux only.
pub fn peak_memory(pid: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kilobytes: f64 = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?
        .trim()
        .trim_end_matches(" kB")
        .parse()
        .ok()?;
    Some(kilobytes / 1000.0)
}

/// The processor time that a process's threads have used. Linux only.
pub fn processor_time(pid: u32) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let nanos = threads.filter_map(|thread| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    });
    Duration::from_nanos(nanos.sum())
}

/// The time and the peak memory of a long command.
pub fn time_and_memory(command: &mut Command) -> (Duration, f64) {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak = f64::NAN;
    while child.try_wait().unwrap().is_none() {
        peak = peak_memory(child.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success(), "{command:?} failed");
    (start.elapsed(), peak)
}
