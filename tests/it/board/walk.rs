//! The tester's walk, and the inbox.

use serde_json::json;

use super::Board;
use crate::{
    delivery::png,
    support::{Sandbox, each, terminal::Terminal},
};

/// Tasks in To test, each with five criteria.
fn submitted(tasks: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 1..=tasks {
        sandbox.ok(&format!("task add Work{number} -d '- One\n- Two\n- Three\n- Four\n- Five'"));
        sandbox.ok(&format!("task submit {number} --summary 'It works.' --as ai:dev"));
    }
    sandbox
}

#[test]
fn a_task_goes_from_a_vague_title_to_accepted() {
    let sandbox = Sandbox::new();
    sandbox.write("shot.png", png(64, 32));
    let agent = |line: &str| sandbox.json(&format!("{line} --as ai:claude"));
    let qa = |verdicts: &str| {
        agent(&format!("receipt add --task 1 --role qa --summary Checked {verdicts}"))["round"].clone()
    };
    sandbox.ok("task add 'login is weird' --assignee agent");
    agent("task next --claim");
    agent("criteria add 1 'Signs in' 'Signs out'");
    agent("comment add --task 1 '**PM** Two criteria'");
    agent("comment add --task 1 '**Dev** Built'");
    assert_eq!(qa("--result fail --pass 1 --fail '2:Stays in'"), 1);
    assert_eq!(qa("--result pass --pass 1,2 --attach 1:shot.png"), 2);
    agent("task submit 1 --summary 'People can sign in and out.' --branch fix-login");

    let mut terminal = Terminal::start(&sandbox.command("walk"), 100, 30);
    for text in ["1 of 1", "People can sign in and out.", "fix-login", "passed, round 2 of 3", "shot.png"] {
        terminal.wait_for(text);
    }
    terminal.press("pfNot on my phone\tshot.png\rr");
    terminal.wait_for("0 accepted, 1 sent back");
    let first = &agent("context 1")["sections"][0]["text"];
    assert!(first.as_str().unwrap().contains("**2 fail** Signs out: Not on my phone"), "{first}");

    assert_eq!(agent("task next --claim")["task"]["ref"], "TASK-1");
    assert_eq!(qa("--result pass --pass 1,2"), 1);
    agent("task submit 1 --summary 'It works on phones too.'");
    terminal.wait_for("It works on phones too.");
    terminal.press("ppa");
    terminal.wait_for("Accepted TASK-1");
    terminal.press("q");
    assert_eq!((terminal.wait_for_exit(), &sandbox.task(1)["status"]), (0, &json!("done")));
    assert_eq!(
        each(&sandbox.json("receipt list --task 1")["receipts"], "result"),
        ["fail", "pass", "fail", "pass", "pass"]
    );
}

#[test]
fn five_criteria_take_six_keys_however_slow_the_database_and_undo_takes_the_decision_back() {
    let mut board = Board::open(submitted(3), 80, 24);
    board.press("t").is_slow = true;
    board.press("pppppa").catch_up();
    board.is_slow = false;
    board.shows("2 of 3").shows("Work2");
    assert_eq!(board.sandbox.listed("--status done"), [1]);
    board
        .press("u")
        .shows("1 of 3")
        .press("a")
        .shows("2 of 3")
        .press("s")
        .shows("3 of 3")
        .press("s")
        .shows("2 of 3");
}

#[test]
fn marks_survive_quitting_and_accepting_despite_them_asks_first() {
    let mut board = Board::open(submitted(1), 80, 24);
    board.press("tpfIt is red<enter>q");
    let mut board = board.reopen();
    board.press("t").shows("sam: It is red").press("a").shows("1 failed criterion and 3 unchecked criteria");
    board.press("<enter>an<enter>");
    assert_eq!(
        each(&board.sandbox.json("criteria list 1")["criteria"], "verdict"),
        [(); 5].map(|()| json!(null))
    );
    assert_eq!(board.sandbox.listed("--status review"), [1]);
    board.press("ay<enter>").shows("1 accepted");
}

#[test]
fn testers_see_each_other_and_a_decision_on_a_changed_task_is_refused() {
    let sandbox = submitted(2);
    let [mut ana, mut bo] = ["ana", "bo"]
        .map(|name| Terminal::start(&sandbox.command(&format!("walk --as human:{name}")), 100, 30));
    ana.wait_for("bo has this task open too");
    bo.wait_for("ana has this task open too");
    sandbox.ok("task submit 1 --summary 'Now it is different.' --as ai:dev");
    ana.wait_for("Changed since you opened it");
    ana.press("pppppa");
    ana.wait_for("TASK-1 has changed since you opened it");
    assert_eq!(sandbox.listed("--status done"), [0; 0]);
    ana.press("a");
    bo.wait_for("It is in Done now");
    bo.wait_until("ana gone", |bo| !bo.screen().contains("open too"));
    bo.press("rNo\r");
    bo.wait_for("has changed since you opened it");
    assert_eq!(sandbox.listed("--status done"), [1]);
}

/// Pitfall: an agent marks its own work done.
#[test]
fn an_agent_at_the_board_cannot_accept_either() {
    let sandbox = submitted(1);
    let mut terminal = Terminal::start(&sandbox.command("walk --as ai:dev"), 100, 30);
    terminal.wait_for("Work1");
    terminal.press("ay\r");
    terminal.wait_for("accepting a task is for people");
    terminal.press("tL");
    terminal.wait_for("only a person can take it out");
    assert_eq!(sandbox.listed("--status review"), [1]);
}

#[test]
fn a_broken_or_huge_picture_gives_a_message_and_keys_work_while_one_loads() {
    let sandbox = submitted(1);
    // A GIF that claims 65,535 pixels each way.
    sandbox.write(
        "huge.gif",
        b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\xff\xff\xff\xff\0\x02\x02D\x01\0;",
    );
    sandbox.write("cut.png", &png(64, 64)[..60]);
    sandbox.write("heavy.png", vec![0; 21 << 20]);
    for name in ["huge.gif", "cut.png", "heavy.png"] {
        sandbox.ok(&format!("attachment add {name} --task 1"));
    }
    let mut board = Board::open(sandbox, 80, 24);
    board.press("t").shows("too many pixels").press("l").shows("is broken").press("l").shows("too large");
    board.is_slow = true;
    board.press("hj").shows("Loading…").shows("▌  ·    ·  2 Two");
}

#[test]
fn the_inbox_answers_ticks_and_unblocks_in_place() {
    let mut board = Board::demo(80, 24);
    board
        .shows("5 for you")
        .press("ijjj ")
        .shows("[✓] Add the DKIM")
        .press("UIt is live<enter>")
        .shows("4 for you");
    board.press("G<enter>wait<enter>").shows("Answered on TASK-11").shows("3 for you");
    assert!(board.sandbox.ok("context 9").contains("It is live"));
    assert_eq!(
        board.sandbox.json("question list --task 11")["questions"][0]["answer"]["text"],
        "Offer a waiting list"
    );
    board.press("G<enter>").shows("To test: 2 of 2");
}

#[test]
fn what_others_put_in_the_inbox_is_announced_if_asked_for() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.write(sandbox.home().join(".config/backlog/config.toml"), "[board]\nnotify = 'bell'");
    let mut board = Board::open(sandbox, 80, 24);
    board.press("LL").meanwhile("comment add Hello --task 2");
    board.meanwhile("question ask --task 2 Why? --as ai:bot");
    assert_eq!(board.announced, ["2 for you"]);
}

#[test]
fn a_long_summary_leaves_room_for_the_title_the_criteria_and_the_picture() {
    let sandbox = submitted(1);
    sandbox.write("cut.png", &png(64, 64)[..60]);
    sandbox.ok("attachment add cut.png --task 1");
    sandbox.ok(&format!("task submit 1 --summary 'First. {}'", "It works well. ".repeat(100)));
    Board::open(sandbox, 80, 24).press("t").shows("Work1").shows("First.").shows("5 Five").shows("is broken");
}

#[test]
fn a_testers_notes_are_kept_for_their_own_board_only() {
    let mut board = Board::open(submitted(1), 80, 24);
    board.press("tfblank page<esc>rtoo slow<esc>");
    let mut board = board.reopen();
    board.press("tf").shows("blank page").press("<esc>r").shows("too slow");
    let other = submitted(1);
    other.shell(&format!("cp -R {}/.local ~", board.sandbox.home().display()));
    Board::open(other, 80, 24).press("tr").shows("Send TASK-1 back").hides("too slow");
}

#[test]
fn a_question_with_options_takes_a_number_or_other_words() {
    let mut board = Board::with_tasks(1);
    for (typed, answer) in [("2", "Yen"), ("Use dollars", "Use dollars")] {
        board.meanwhile("question ask --task 1 Which? --option Euros --option Yen --as ai:bot");
        board.press(&format!("i<enter>{typed}<enter><esc>"));
        let answers = each(&board.sandbox.json("question list --task 1")["questions"], "answer");
        assert!(answers.iter().any(|given| given["text"] == answer), "{answers:?}");
    }
}
