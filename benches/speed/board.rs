//! The board's rows: the real program in a pseudo-terminal.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::{
    Bench, Target,
    measure::{Sample, Unit, peak_memory, percentile, processor_time, time},
    seed::Random,
    terminal::Terminal,
};

pub fn start(bench: &Bench) -> (Terminal, Duration) {
    let (command, started) = (bench.backlog(["board"]), Instant::now());
    let mut terminal = Terminal::start(&command, 160, 45);
    terminal.wait_for("? help");
    (terminal, started.elapsed())
}

/// From a key until the terminal has taken in the first piece of the frame. A frame is written all at once.
pub fn key_to_frame(terminal: &mut Terminal, keys: &[&str]) -> Vec<Duration> {
    let mut measure = |key: &&str| {
        while terminal.read(Duration::from_millis(8)) {}
        let pressed = Instant::now();
        terminal.press(key);
        assert!(terminal.read(Duration::from_secs(5)), "{key:?} drew nothing");
        pressed.elapsed()
    };
    keys.iter().map(&mut measure).collect()
}

/// From keys to the screen showing `text`.
pub fn until(terminal: &mut Terminal, keys: &str, text: &str) -> Duration {
    let pressed = Instant::now();
    terminal.press(keys);
    terminal.wait_for(text);
    pressed.elapsed()
}

pub fn run(bench: &mut Bench) {
    if !bench.table.wants("Board") {
        return;
    }
    let launch = bench.floor.compare(Unit::R, 21, |_| {
        let (mut terminal, elapsed) = start(bench);
        terminal.press("q");
        terminal.wait_for_exit();
        elapsed
    });
    bench.table.add("Board: launch to full board", Target(Some(10.0), "R"), launch);

    let (mut terminal, _) = start(bench);
    let round = [
        &["j"; 30][..],
        &[
            "L", "H", "J", "K", "\r", "\t", "\t", "]", "\x1b", "l", "j", "l", "l", "l", "j", "j", "h", "h",
            "h", "h", "p", "\x1b",
        ],
    ]
    .concat();
    let keys = percentile(key_to_frame(&mut terminal, &round.repeat(8)), 99);
    bench.table.add(
        "Board: key to frame, 99th percentile",
        Target(Some(2.5), "R"),
        bench.floor.against(keys),
    );

    terminal.press("llllghhhhg");
    let live = (0..11).map(|run| {
        // A done task goes to the top of its column, which is on screen.
        time(&mut bench.backlog(["task", "add", &format!("Fresh{run}x"), "--status", "done"]));
        let elapsed = until(&mut terminal, "", &format!("Fresh{run}x"));
        std::thread::sleep(Duration::from_millis(7 * run));
        elapsed
    });
    let live = percentile(live.collect(), 100);
    bench.table.add(
        "Board: another process's write on screen, slowest",
        Target(Some(200.0), "ms"),
        Sample::Amount(live.as_secs_f64() * 1e3),
    );
    let filtered = until(&mut terminal, "/fresh3x", "Done 1 ");
    bench.table.add("Board: a typed filter on screen", Target(None, "R"), bench.floor.against(filtered));
    until(&mut terminal, "\x1b", "Fresh10x");

    // Highlights and notices fade first.
    std::thread::sleep(Duration::from_secs(6));
    let (idle, before) = (Duration::from_secs(4), processor_time(terminal.pid()));
    std::thread::sleep(idle);
    bench.table.add(
        "Board: idle processor",
        Target(Some(0.2), "%"),
        Sample::Amount((processor_time(terminal.pid()) - before).div_duration_f64(idle) * 100.0),
    );
    let memory = |terminal: &Terminal| Sample::Amount(peak_memory(terminal.pid()).unwrap_or(f64::NAN));
    bench.table.add("Board: memory", Target(Some(30.0), "MB"), memory(&terminal));
    let insights = until(&mut terminal, "I", "Flow by day");
    bench.table.add("Board: insights on screen", Target(None, "R"), bench.floor.against(insights));

    until(&mut terminal, "\x1b", "Fresh10x");
    for (name, key, sign) in [
        ("memory", "m", " · just now"),
        ("the docs", "D", "╭ Docs"),
        ("the activity", "A", "Fresh10x\" (TASK"),
        ("help", "?", "Keys"),
        ("the palette", ":", "Open the task"),
        ("the form", "e", "Description"),
    ] {
        let shown = until(&mut terminal, key, sign);
        bench.table.add(&format!("Board: {name} on screen"), Target(None, "R"), bench.floor.against(shown));
        terminal.press("\x1b");
        terminal.wait_until("the board", |terminal| !terminal.screen().contains(sign));
    }
    until(&mut terminal, "\r", "Comments");
    let tabs = percentile(key_to_frame(&mut terminal, &["\t"; 24]), 99);
    bench.table.add("Board: the task's next tab, slowest", Target(Some(2.5), "R"), bench.floor.against(tabs));
    terminal.press("\x1b");
    terminal.wait_until("the board", |terminal| !terminal.screen().contains("Comments"));
    let inbox = until(&mut terminal, "i", "Inbox, longest");
    bench.table.add("Board: the inbox on screen", Target(None, "R"), bench.floor.against(inbox));
    let walk = until(&mut terminal, "t", "To test: 1 of");
    bench.table.add("Board: the walk on screen", Target(None, "R"), bench.floor.against(walk));
    let skips = (2..=12).map(|place| until(&mut terminal, "s", &format!("To test: {place} of")));
    let next = percentile(skips.collect(), 50);
    bench.table.add("Board: the walk's next task on screen", Target(None, "R"), bench.floor.against(next));
    terminal.press("q");
    terminal.wait_for_exit();

    let mut random = Random(3);
    let comments: Vec<_> =
        (0..2_000).map(|_| json!({ "author": "ai:bot", "text": random.text(300) })).collect();
    let huge = json!({ "id": "huge", "title": "Enormous", "status": "closed", "description": &random.text(1 << 20)[..1 << 20], "comments": comments });
    std::fs::write(bench.folder.join("huge.jsonl"), huge.to_string()).unwrap();
    time(&mut bench.backlog(["import", "huge.jsonl"]));
    let (mut terminal, _) = start(bench);
    until(&mut terminal, "llll", "▌Enormous");
    let opened = until(&mut terminal, "\r", "Comments 2000");
    bench.table.add(
        "Board: opening a task of 1 MiB and 2,000 comments",
        Target(None, "R"),
        bench.floor.against(opened),
    );
    let round = [&["\x04"; 20][..], &["G", "k", "k", "g", "\t"], &["j"; 20], &["G", "g", "h"]].concat();
    let keys = percentile(key_to_frame(&mut terminal, &round.repeat(6)), 99);
    bench.table.add(
        "Board: key to frame in that task, 99th percentile",
        Target(Some(2.5), "R"),
        bench.floor.against(keys),
    );
    bench.table.add("Board: memory with that task open", Target(Some(30.0), "MB"), memory(&terminal));
    until(&mut terminal, "e\t", "Description");
    let keys = percentile(key_to_frame(&mut terminal, &["x"; 20]), 50);
    bench.table.add(
        "Board: key to frame while editing its description",
        Target(Some(2.5), "R"),
        bench.floor.against(keys),
    );
}
