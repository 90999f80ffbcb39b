//! The rows for a board behind a real sshd on loopback.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    sync::Barrier,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    Bench, Target,
    board::{key_to_frame, until},
    measure::{Sample, percentile, time},
    sshd::Sshd,
    terminal::Terminal,
};

const CLIENTS: usize = 50;
const WRITES: usize = 40;

pub fn run(bench: &mut Bench) {
    if !bench.table.wants("SSH") {
        return;
    }
    let home = tempfile::tempdir().unwrap();
    let sshd = Sshd::start(home.path().join("sshd"), bench.backlog([""]).get_program().as_ref());
    let address = sshd.address(&bench.folder.join(".backlog/default/backlog.db"));
    let line_for = |key: &std::path::Path, name: &str| {
        format!(
            "{}\n",
            bench.json(&["team", "key", key.to_str().unwrap(), "--as", name])["line"].as_str().unwrap()
        )
    };
    let tester = sshd.admit("tester", |key| line_for(key, "human:tester"));
    let agents: Vec<_> = (0..CLIENTS)
        .map(|number| sshd.admit(&format!("agent{number}"), |key| line_for(key, &format!("ai:{number}"))))
        .collect();
    let over = |ssh: &str, args: &[&str]| {
        let mut command = bench.backlog(args);
        command
            .env("HOME", home.path())
            .env("PATH", std::env::var_os("PATH").unwrap())
            .envs([("BACKLOG_SSH", ssh), ("BACKLOG_DB", &address)]);
        command
    };
    let milliseconds = |time: Duration| Sample::Amount(time.as_secs_f64() * 1e3);
    let median = |args: &[&str]| {
        milliseconds(percentile((0..21).map(|_| time(&mut over(&tester, args))).collect(), 50))
    };
    let mut rows = vec![
        ("SSH: `task show`, on loopback", "ms", median(&["task", "show", "1", "--json"])),
        ("SSH: `task add`, on loopback", "ms", median(&["task", "add", "Remote", "--json"])),
    ];

    let comments = || bench.json(&["comment", "list", "--task", "2"])["comments"].as_array().unwrap().len();
    let (before, ready) = (comments(), Barrier::new(CLIENTS));
    let times: Vec<_> = std::thread::scope(|scope| {
        let clients = agents.iter().map(|ssh| (over(ssh, &["mcp", "serve"]), &ready));
        let clients: Vec<_> =
            clients.map(|(server, ready)| scope.spawn(move || write_comments(server, ready))).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    assert_eq!(comments() - before, CLIENTS * WRITES, "a write was lost or doubled");
    let span = times.iter().map(|(_, end)| *end).max().unwrap()
        - times.iter().map(|(start, _)| *start).min().unwrap();
    let waits = times.iter().map(|(start, end)| *end - *start).collect();
    rows.extend([
        (
            "SSH: 50 clients writing at once",
            "writes a second",
            Sample::Amount(times.len() as f64 / span.as_secs_f64()),
        ),
        ("SSH: the wait of those writes, 99th percentile", "ms", milliseconds(percentile(waits, 99))),
    ]);

    sshd.relay.lock().unwrap().round_trip = Duration::from_millis(50);
    rows.push(("SSH, 50 ms away: `task show`", "ms", median(&["task", "show", "1", "--json"])));
    let (started, mut terminal) = (Instant::now(), Terminal::start(&over(&tester, &["board"]), 160, 45));
    terminal.wait_for("? help");
    rows.push(("SSH, 50 ms away: launch to full board", "ms", milliseconds(started.elapsed())));
    let steps = key_to_frame(&mut terminal, &[["j"; 60], ["k"; 60]].concat());
    rows.push(("SSH, 50 ms away: moving the selection, slowest", "ms", milliseconds(percentile(steps, 100))));
    let openings = (0..11).map(|_| {
        terminal.press("j");
        while terminal.read(Duration::from_millis(200)) {}
        let opened = until(&mut terminal, "\r", "Activity");
        terminal.press("\x1b");
        terminal.wait_until("the board", |terminal| !terminal.screen().contains("Activity"));
        opened
    });
    rows.push(("SSH, 50 ms away: opening a task", "ms", milliseconds(percentile(openings.collect(), 50))));
    terminal.press("q");
    terminal.wait_for_exit();
    rows.into_iter().for_each(|(name, unit, sample)| bench.table.add(name, Target(None, unit), sample));
}

/// Through MCP, as fast as it can once all are connected. Gives when each write began and ended.
fn write_comments(mut server: Command, ready: &Barrier) -> Vec<(Instant, Instant)> {
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut to, mut from) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        let start = Instant::now();
        writeln!(to, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).unwrap();
        let reply: Value = from.next().unwrap().unwrap().parse().unwrap();
        assert!(reply["result"].is_object() && reply["result"]["isError"] != true, "{reply}");
        (start, Instant::now())
    };
    ask(
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } }),
    );
    ask("tools/call", json!({ "name": "task_show", "arguments": { "id": "1" } }));
    ready.wait();
    let comment = || json!({ "name": "comment_add", "arguments": { "task_id": "2", "body": "A remark" } });
    let times = (0..WRITES).map(|_| ask("tools/call", comment())).collect();
    drop(to);
    server.wait().unwrap();
    times
}
