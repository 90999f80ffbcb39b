//! The real binary in a real pseudo-terminal.

use backlog::{
    model::{Actor, Caller},
    ops::{IfMissing, LocalBoard},
    tui::Setup,
    workspace::Home,
};
use rustix::process::{Pid, Signal, kill_process};

use crate::{
    concurrency::in_parallel,
    support::{Sandbox, each, terminal::Terminal},
};

fn start(sandbox: &Sandbox, line: &str) -> Terminal {
    let mut terminal = Terminal::start(&sandbox.command(line), 120, 30);
    terminal.wait_for("? help");
    terminal
}

fn signal(terminal: &Terminal, signal: Signal) {
    kill_process(Pid::from_raw(terminal.pid().cast_signed()).unwrap(), signal).unwrap();
}

fn is_restored(terminal: &Terminal) -> bool {
    let screen = terminal.parser.screen();
    let is_cooked = format!("{:?}", terminal.master.get_termios().unwrap().local_flags).contains("ICANON");
    is_cooked
        && !screen.alternate_screen()
        && !screen.hide_cursor()
        && !screen.bracketed_paste()
        && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
}

#[test]
fn a_first_run_opens_a_usable_board_that_follows_other_processes() {
    let sandbox = Sandbox::bare();
    let mut terminal = start(&sandbox, "CLAUDECODE=1");
    terminal.wait_for("No tasks yet");
    terminal.press("nFirst one\r");
    terminal.wait_for("Added TASK-1");
    sandbox.ok("task move 1 --status review --as ai:bot");
    terminal.wait_for("To test 1");
    // Only a person may do this, and in the board no flag is needed to be one.
    terminal.press("LLq");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert!(is_restored(&terminal) && sandbox.listed("--status done") == [1]);
}

#[test]
fn the_terminal_is_restored_on_every_signal() {
    let sandbox = Sandbox::with_tasks(1);
    for ending in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT] {
        let mut terminal = start(&sandbox, "board");
        assert!(!is_restored(&terminal));
        signal(&terminal, ending);
        terminal.wait_for_exit();
        assert!(is_restored(&terminal), "{ending:?}");
    }
}

#[test]
fn the_terminal_is_restored_on_a_panic() {
    const NAME: &str = "board::terminal::the_terminal_is_restored_on_a_panic";
    // This test starts itself again, and that copy runs a board whose first write panics.
    if let Some(database) = std::env::var_os("PANICKING_BOARD") {
        let [reads, mut writes] =
            [(); 2].map(|()| LocalBoard::open(database.as_ref(), IfMissing::Fail).unwrap());
        writes.set_clock(|| panic!("the clock broke"));
        let home = Home::load().unwrap();
        return backlog::tui::run(
            Setup {
                caller: Caller::new(Actor::human("sam")),
                config: home.config.clone(),
                home,
                has_color: true,
            },
            false,
            reads.into(),
            writes.into(),
        )
        .unwrap();
    }
    let sandbox = Sandbox::with_tasks(1);
    let mut terminal = Terminal::start(
        sandbox
            .program(std::env::current_exe().unwrap())
            .args([NAME, "--exact", "--nocapture"])
            .env("PANICKING_BOARD", sandbox.database()),
        120,
        30,
    );
    terminal.wait_for("TASK-1");
    terminal.press("L");
    assert_eq!(terminal.wait_for_exit(), 101);
    assert!(is_restored(&terminal) && terminal.screen().contains("the clock broke"));
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_the_board_is_resumed() {
    let sandbox = Sandbox::with_tasks(1);
    let mut terminal = start(&sandbox, "");
    terminal.press("\x1a");
    terminal.wait_until("the shell's screen", |terminal| !terminal.parser.screen().alternate_screen());
    let pid = Pid::from_raw(terminal.pid().cast_signed());
    assert!(
        rustix::process::waitpid(pid, rustix::process::WaitOptions::UNTRACED).unwrap().unwrap().1.stopped()
            && is_restored(&terminal)
    );
    signal(&terminal, Signal::CONT);
    terminal.wait_for("TASK-1");
    terminal.press("L");
    terminal.wait_for("Moved TASK-1");
}

/// Pitfall: the editor hand-off and typing break.
#[test]
fn the_editor_gets_every_key_twice_over_and_typing_stays_intact() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.write("editor.sh", "echo EDITOR IS UP; read -r line; echo \"$line\" >> \"$1\"");
    let mut terminal = start(&sandbox, "EDITOR='sh editor.sh'");
    for (keys, typed) in [("E", "first qqq\r"), ("e\t\x07", "second xxx\r")] {
        terminal.press(keys);
        terminal.wait_until("the editor", |terminal| terminal.screen().trim_end().ends_with("EDITOR IS UP"));
        terminal.press(typed);
        terminal.wait_for(if keys == "E" { "Saved TASK-1" } else { "Edit TASK-1" });
    }
    terminal.press("тест 日本語 é\x7fü\x13q");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert_eq!(sandbox.task(1)["description"], "first qqq\nsecond xxx\nтест 日本語 ü");
}

/// Pitfall: corruption under a few processes, and an open form that holds the lock.
#[test]
fn an_open_form_holds_no_lock_while_four_writers_comment() {
    let sandbox = Sandbox::with_tasks(1);
    let mut terminal = start(&sandbox, "");
    terminal.press("\re!");
    terminal.wait_for("Task 1!");
    in_parallel(5, |writer| {
        (0..100).for_each(|_| {
            drop(sandbox.ok(if writer == 0 { "task next" } else { "comment add Hi --task 1 --as ai:bot" }))
        })
    });
    terminal.press("\r");
    terminal.wait_for("Comments 400");
    assert_eq!(each(&sandbox.task(1)["comments"], "id").len(), 400);
    sandbox.ok("doctor check");
}

/// Pitfall: unreadable on light terminals.
#[test]
fn with_no_color_nothing_is_coloured_and_nothing_is_lost() {
    let mut terminal = start(&Sandbox::bare(), "NO_COLOR=1 demo");
    terminal.press("l\r\t");
    terminal.wait_for("[Dev] ai:claude");
    let screen = terminal.parser.screen();
    let mut cells = (0..30).flat_map(|row| (0..120).filter_map(move |column| screen.cell(row, column)));
    assert!(
        cells.all(|cell| (cell.fgcolor(), cell.bgcolor()) == (vt100::Color::Default, vt100::Color::Default))
    );
}

#[test]
fn the_demo_leaves_nothing_behind_and_copies_with_osc_52() {
    let sandbox = Sandbox::bare();
    let mut terminal = start(&sandbox, "demo");
    terminal.press("yLq");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert!(String::from_utf8_lossy(&terminal.transcript).contains("\x1b]52;c;VEFTSy0xMw=="));
    assert_eq!(std::fs::read_dir(sandbox.home()).unwrap().count(), 1);
}
