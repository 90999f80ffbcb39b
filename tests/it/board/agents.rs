//! Handing a card to the agent, watching it, stopping it, and merging its work.

use backlog::{
    model::{Actor, Caller, Hold, Id, RunnerState, TaskNumber},
    ops::runs::{Beat, Intake, RunNews, ShowRun, StartRun},
    tui::Msg,
};

use super::{Board, NOW};
use crate::support::Sandbox;

const RUNNER: Id = Id(ulid::Ulid(1));

fn beat(board: &mut Board, paused: Option<&str>, run: Id, log: &str) {
    let state = RunnerState {
        host: "server".to_owned(),
        project: None,
        assignee: Some("night".to_owned()),
        jobs: 2,
        running: 1,
        paused: paused.map(str::to_owned),
        waiting: None,
        holds: vec![Hold {
            task: TaskNumber(3),
            reason: "waits for TASK-9 to be merged into main".to_owned(),
        }],
    };
    let news = RunNews {
        run,
        log: log.to_owned(),
        action: Some("$ cargo test".to_owned()),
        turns: None,
        cost_usd: None,
    };
    board
        .handle
        .write(&Caller::new(Actor::ai("claude")), Beat { runner: RUNNER, state, runs: vec![news] })
        .unwrap();
    board.send(Msg::Changed);
}

#[test]
fn a_run_is_started_watched_and_stopped_from_the_board() {
    let mut board = Board::open(Sandbox::with_tasks(3), 80, 24);
    board.press("a").shows("`backlog runner` starts it");
    assert_eq!(board.sandbox.task(1)["assignee"], "agent");
    let (agent, host) = ("claude".to_owned(), "server".to_owned());
    let start = StartRun {
        task: TaskNumber(1),
        rev: 2,
        intake: Intake::default(),
        runner: RUNNER,
        skill: Default::default(),
        agent,
        host,
        branches: Vec::new(),
    };
    let run = board.handle.write(&Caller::new(Actor::ai("claude")), start).unwrap().run.id;
    board.sandbox.ok("progress save --task 1 --next 'Add a test' 'Fixed it' --as ai:claude");
    board.now = NOW.plus(std::time::Duration::from_secs(12));
    beat(&mut board, None, run, &(1..=40).map(|line| format!("line {line}\n")).collect::<String>());
    insta::assert_snapshot!(board.screen());

    board.press("<enter><tab><tab>").shows("line 40").hides("line 1\n");
    beat(&mut board, None, run, "→ $ cargo test\n✗ 1 failed\n");
    insta::assert_snapshot!(board.screen());
    board.press("g");
    beat(&mut board, Some("a usage limit"), run, "the latest\n");
    board.shows("runner paused: a usage limit").hides("the latest").press("G").shows("the latest");
    board.press("<tab>").shows("Next: Add a test");

    board.press("S<enter><esc>").shows("stopping");
    // Not by the command line, whose clock is the real one and would find the runner dead.
    let shown = board.handle.read(&Caller::new(Actor::human("sam")), ShowRun { run: TaskNumber(1).into() });
    assert_eq!(shown.unwrap().stopped_by, Some(Actor::human("sam")));
    board.press("ha");
    assert_eq!(board.sandbox.task(2)["assignee"], "night");
    board.now = NOW.plus(std::time::Duration::from_secs(120));
    board.send(Msg::Tick);
    board.shows("runner no signal for 2m");
}

#[test]
fn the_walk_shows_the_diff_and_offers_the_merge() {
    let sandbox = Sandbox::repository(3);
    sandbox.launch_with(1, "shop.txt", "one\n\u{1b}[2J2\n");
    sandbox.launch_with(2, "shop.txt", "one\nzwei\n");
    sandbox.launch_with(3, "main.rs", "fn main() {}\n");
    sandbox.ok("task move 1 2 3 --status review");
    let mut board = Board::open(sandbox, 80, 24);
    board.press("<enter><tab><tab>").shows("shop.txt  +1 -1").press("<esc>td");
    insta::assert_snapshot!(board.screen());
    board.press("<esc>a").shows("Merge it into main").press("<enter>").shows("merged it into main");
    board.press("a<enter>").shows("conflicts with main").shows("TASK-2");
    board.press("sa<down><enter>");
    assert_eq!(board.sandbox.listed("--status review"), [2]);
    assert_eq!(board.sandbox.shell("git log --oneline | wc -l; ls main.rs || true").trim(), "2");
}

#[test]
fn quitting_waits_for_the_push_that_a_move_has_made_due() {
    let sandbox = crate::support::Sandbox::repository(1);
    sandbox.shell("git init -q --bare ../remote && git remote add origin ../remote");
    sandbox.shell("printf '#!/bin/sh\\nsleep 0.3' > ../remote/hooks/update; chmod +x ../remote/hooks/update");
    sandbox.ok("project update api --push on");
    sandbox.launch_with(1, "a.txt", "a");
    let mut board = crate::support::terminal::Terminal::start(&sandbox.command("board"), 120, 30);
    board.wait_for("Task 1");
    board.press("Lq");
    assert_eq!(board.wait_for_exit(), 0);
    sandbox.shell("git -C ../remote show feature/TASK-1-task-1:a.txt");
}
