//! Crowds, kills, failing disks and input past every limit. `STRESS=10` makes the crowd and the kills last ten times as long.

use std::{
    collections::BTreeSet,
    fs::{self, File, Permissions},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    time::{Duration, Instant},
};

use backlog::{
    model::{Actor, Caller, TaskNumber},
    ops::comment::AddComment,
};
use serde_json::Value;

use crate::{
    concurrency::in_parallel,
    support::{Ran, Sandbox, each, remote, terminal::Terminal},
};

fn stress() -> usize {
    std::env::var("STRESS").map_or(1, |factor| factor.parse().unwrap())
}

fn comments(sandbox: &Sandbox) -> Vec<String> {
    each(&sandbox.json("comment list --task 1")["comments"], "body")
        .iter()
        .map(|body| body.as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn thirty_two_processes_and_an_open_board_lose_no_write_and_keep_the_log_small() {
    let (sandbox, rounds) = (Sandbox::with_tasks(1), 5 * stress());
    let mut board = Terminal::start(&sandbox.command("board"), 120, 30);
    board.wait_for("? help");
    let (log, text) = (sandbox.database().with_extension("db-wal"), "word ".repeat(4_000));
    let sizes = std::thread::scope(|scope| {
        let work = scope.spawn(|| {
            in_parallel(32, |worker| {
                let round = |round| {
                    let task =
                        sandbox.json(&format!("task add T -d '{text}' --as ai:w{worker}"))["seq"].clone();
                    sandbox.ok(&format!("comment add {worker}-{round} --task 1 --as ai:w{worker}"));
                    sandbox.ok(&format!("task move {task} --status review --as ai:w{worker}"));
                    sandbox.ok(["task list --json", "search word", "context", "inbox"][(worker + round) % 4]);
                    log.metadata().unwrap().len()
                };
                (0..rounds).map(round).max()
            })
        });
        while !work.is_finished() {
            board.read(Duration::from_millis(20));
        }
        work.join().unwrap()
    });
    board.wait_for(&format!("To test {}", 32 * rounds));
    assert_eq!(comments(&sandbox).into_iter().collect::<BTreeSet<_>>().len(), 32 * rounds);
    // The writes come to about 50 MB for each five rounds. Past its 8 MB, each process may finish one.
    let largest = sizes.into_iter().flatten().max().unwrap();
    assert!(largest < 20_000_000, "the log grew to {largest} bytes");
    sandbox.ok("doctor check");
}

/// Adds about a megabyte to the log, and gives its size.
fn write_a_megabyte(sandbox: &Sandbox) -> u64 {
    assert_eq!(sandbox.feed("attachment add - --task 1", vec![7; 1 << 20]).code, 0);
    sandbox.database().with_extension("db-wal").metadata().unwrap().len()
}

fn begin_reading(sandbox: &Sandbox) -> rusqlite::Connection {
    let reader = sandbox.sql();
    reader.execute_batch("BEGIN").unwrap();
    reader.query_row("SELECT count(*) FROM tasks", [], |_| Ok(())).unwrap();
    reader
}

#[test]
fn the_log_stays_small_even_if_there_is_never_a_moment_without_a_reader() {
    let sandbox = Sandbox::with_tasks(1);
    let mut reader = begin_reading(&sandbox);
    let largest = std::thread::scope(|scope| {
        let work = scope.spawn(|| (0..24).map(|_| write_a_megabyte(&sandbox)).max());
        while !work.is_finished() {
            std::thread::sleep(Duration::from_millis(150));
            drop(std::mem::replace(&mut reader, begin_reading(&sandbox)));
        }
        work.join().unwrap().unwrap()
    });
    assert!(largest < 10_000_000, "the log grew to {largest} bytes");
}

#[test]
fn a_reader_that_never_ends_stops_no_write_and_the_log_shrinks_after_it() {
    let sandbox = Sandbox::with_tasks(1);
    let reader = begin_reading(&sandbox);
    assert!((0..11).map(|_| write_a_megabyte(&sandbox)).max().unwrap() > 11_000_000);
    reader.execute_batch("COMMIT").unwrap();
    write_a_megabyte(&sandbox);
    assert!(write_a_megabyte(&sandbox) < 5_000_000);
}

#[test]
fn whatever_is_acknowledged_outlasts_kills_at_any_moment() {
    let (sandbox, started) = (Sandbox::with_tasks(1), Instant::now());
    sandbox.ok("comment add first --task 1");
    let (mut span, mut kills, mut acknowledged) = (started.elapsed(), 0, Vec::new());
    for number in (0_u32..).take(100_000) {
        let mut child = sandbox.command(&format!("comment add {number} --task 1")).spawn().unwrap();
        // The golden ratio spreads the moments evenly.
        std::thread::sleep(span.mul_f64((f64::from(number) * 0.618_034).fract()));
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        acknowledged.extend((!output.stdout.is_empty()).then(|| number.to_string()));
        assert!(matches!(output.status.code(), None | Some(0)), "{output:?}");
        kills += usize::from(output.status.code().is_none());
        // Keeps a fifth of them finishing, however fast the machine is at the time.
        span = span.mul_f64(if output.status.success() { 0.96 } else { 1.01 });
        if kills >= 100 * stress() && acknowledged.len() >= 10 {
            break;
        }
    }
    let stored = comments(&sandbox);
    assert!(acknowledged.iter().all(|body| stored.iter().filter(|stored| *stored == body).count() == 1));
    sandbox.ok("doctor check");
}

/// Runs a line of shell in which `backlog` is under these limits of `ulimit`.
fn limited(sandbox: &Sandbox, limits: &str, line: &str) -> Ran {
    sandbox.try_shell(
        &sandbox.folder,
        &format!("trap '' XFSZ; backlog() {{ (ulimit {limits}; exec backlog \"$@\"); }}; {line}"),
    )
}

#[test]
fn a_disk_that_takes_no_more_fails_the_write_and_nothing_else() {
    let sandbox = Sandbox::with_tasks(1).on_its_file();
    sandbox.write("big.bin", vec![7; 8 << 20]);
    sandbox.write("out.jsonl", "the last export");
    sandbox.ok("attachment add big.bin --task 1");
    let before = sandbox.ok("export --format jsonl");
    for line in [
        "attachment add big.bin --task 1",
        "doctor backup --to copy.db",
        "export --format jsonl --out out.jsonl",
    ] {
        let ran = limited(&sandbox, "-f 4096", &format!("backlog {line}"));
        assert!(ran.code == 1 && ran.stderr.starts_with("error: "), "{line}: {}", ran.stderr);
    }
    assert!(sandbox.ok("export --format jsonl") == before && !sandbox.folder.join("copy.db").exists());
    assert_eq!(sandbox.read("out.jsonl"), "the last export");
    sandbox.ok("doctor check");
}

#[test]
fn a_folder_that_cannot_be_written_is_named_as_the_cause() {
    let sandbox = Sandbox::with_tasks(1).on_its_file();
    let (program, before) = (sandbox.home().join("backlog"), fs::read(sandbox.database()).unwrap());
    fs::copy(env!("CARGO_BIN_EXE_backlog"), &program).unwrap();
    sandbox.shell("chmod -R a+rX ~; chmod -R a-w ~/.backlog");
    // Through a shell, since another test's child may still hold the fresh copy open for writing.
    let mut command = sandbox.program("sh");
    command
        .args(["-c", "until \"$0\" task add Two; code=$?; [ $code != 126 ]; do :; done; exit $code"])
        .arg(program);
    if rustix::process::geteuid().is_root() {
        command.uid(65_534);
    }
    let ran = Ran::from(command.output().unwrap());
    fs::set_permissions(sandbox.database().parent().unwrap(), Permissions::from_mode(0o700)).unwrap();
    sandbox.shell("chmod -R u+w ~/.backlog");
    assert!(ran.code == 1 && ran.stderr.contains("must be readable and writable"), "{}", ran.stderr);
    assert!(fs::read(sandbox.database()).unwrap() == before);
}

#[test]
fn no_write_is_acknowledged_into_a_database_that_has_been_replaced_or_removed() {
    for is_replaced in [true, false] {
        let (sandbox, ana) = (Sandbox::with_tasks(1).on_its_file(), Caller::new(Actor::human("ana")));
        sandbox.ok("doctor backup --to copy.db");
        let mut board = remote::handle(&sandbox.database(), None);
        let comment = || AddComment { task: TaskNumber(1).into(), body: "Hello".to_owned(), role: None };
        board.write(&ana, comment()).unwrap();
        let copy = sandbox.folder.join("copy.db");
        if is_replaced { fs::rename(copy, sandbox.database()) } else { fs::remove_file(sandbox.database()) }
            .unwrap();
        assert!(board.write(&ana, comment()).unwrap_err().message.contains("replaced or removed"));
    }
}

#[test]
fn the_board_ends_when_its_terminal_vanishes_even_if_no_signal_tells_it() {
    let sandbox = Sandbox::with_tasks(1);
    // The shell is the one that the hang-up is sent to, and it ignores it.
    let script = r#"
import os, pty, signal, subprocess, sys
pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    subprocess.run(["stty", "rows", "24", "cols", "80"])
    board = subprocess.Popen([sys.argv[1]])
    try:
        os._exit(0 if board.wait(30) in (0, 1) else 2)
    finally:
        board.kill()
        os._exit(3)
seen = b""
while b"help" not in seen:
    seen += os.read(terminal, 65536)
os.close(terminal)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
"#;
    let output =
        sandbox.program("python3").args(["-c", script, env!("CARGO_BIN_EXE_backlog")]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn input_past_each_limit_is_refused_by_name_in_little_memory() {
    let sandbox = Sandbox::with_tasks(1);
    File::create(sandbox.folder.join("vast")).unwrap().set_len(2 << 30).unwrap();
    let deepest = (0..32).fold(Value::from(1), |parent, _| {
        sandbox.json(&format!("task add Below --parent {parent}"))["seq"].take()
    });
    for (line, limit) in [
        (format!("backlog task add {}", "x".repeat(1_001)), "1,000 characters"),
        ("yes | backlog comment add --task 1 --from-file -".to_owned(), "1 MiB"),
        ("backlog task update 1 --from-file vast".to_owned(), "1 MiB"),
        ("backlog goal seed vast".to_owned(), "1 MiB"),
        ("backlog attachment add vast --task 1".to_owned(), "50 MiB"),
        ("yes | backlog attachment add - --task 1".to_owned(), "50 MiB"),
        ("backlog import vast".to_owned(), "1 GiB"),
        ("backlog import-findings vast".to_owned(), "1 GiB"),
        (format!("backlog task add Deeper --parent {deepest}"), "32 levels"),
    ] {
        let ran = limited(&sandbox, "-d 100000", &line);
        assert!(ran.code == 1 && ran.stderr.contains(limit), "{limit}: {}", ran.stderr);
    }
}

#[test]
fn deeply_nested_text_is_shown_everywhere_in_little_memory() {
    let sandbox = Sandbox::with_tasks(1);
    for nested in [
        "> ".repeat(50_000),
        "- ".repeat(50_000),
        "[".repeat(50_000),
        "*a ".repeat(20_000) + &"a* ".repeat(20_000),
        "<b>".repeat(30_000),
    ] {
        sandbox.write("nested.md", nested + "end");
        let lines = "task update 1 --from-file nested.md,task show 1,context 1,criteria list 1,report 1 --format html,export --format md";
        for line in lines.split(',') {
            let ran = limited(&sandbox, "-d 150000", &format!("backlog {line} > /dev/null"));
            assert_eq!(ran.code, 0, "{line}: {}", ran.stderr);
        }
        let mut board = Terminal::start(&sandbox.command("board"), 80, 24);
        board.wait_for("? help");
        board.press("\r");
        board.wait_for("Activity");
    }
}
