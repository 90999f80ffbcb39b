//! Changing the board with keys and the mouse, while others change it too.

use std::time::Duration;

use backlog::tui::{Effect, Msg};
use crossterm::event::{MouseButton, MouseEventKind};
use serde_json::json;

use super::Board;
use crate::support::{Sandbox, each};

/// Pitfall: the selection slides to another task.
#[test]
fn the_selection_stays_on_its_task_whatever_others_do() {
    let mut board = Board::with_tasks(300);
    board.press("j");
    for line in [
        "task rank 9 --top",
        "task update 2 --priority 5",
        "task move 2 --status blocked",
        "task move 2 --status todo",
        "task archive 1",
    ] {
        board.meanwhile(line);
        assert_eq!(board.selected(), Some(2), "after {line}");
    }
    board.press("L");
    assert_eq!(board.sandbox.listed("--status doing"), [2]);
    board.meanwhile("task delete 2");
    assert_eq!(board.selected(), None);
}

#[test]
fn every_key_is_harmless_on_an_empty_column() {
    let mut board = Board::with_tasks(1);
    board.press("l");
    let before = board.sandbox.ok("export --format jsonl");
    for key in ('!'..='~')
        .filter(|key| !"hq<".contains(*key))
        .map(String::from)
        .chain([" ", "<enter>", "<tab>"].map(String::from))
    {
        board.press(&key).press("<esc>hhhhl");
    }
    assert_eq!(board.sandbox.ok("export --format jsonl"), before);
}

#[test]
fn a_move_that_someone_else_overtook_is_refused() {
    let mut board = Board::with_tasks(1);
    board.sandbox.ok("task move 1 --status doing --as ai:bot");
    board.press("L").shows("TASK-1 has just been moved to Doing").shows("ai:bot");
    assert_eq!(board.sandbox.task(1)["holder"]["name"], "bot");
}

#[test]
fn only_the_cards_near_the_screen_are_read() {
    let mut board = Board::with_tasks(1_000);
    // Reading any of these would fail.
    board
        .sandbox
        .sql()
        .execute("UPDATE tasks SET actor = 'garbage' WHERE key BETWEEN 100 AND 900", [])
        .unwrap();
    board.send(Msg::Changed);
    assert_eq!(board.press("G").shows("To do 1000").selected(), Some(1000));
    assert_eq!(board.press(&"k".repeat(40)).selected(), Some(960));
    board.press("g").shows("Task 1").hides("damaged");
}

#[test]
fn one_key_sets_each_field() {
    let mut board = Board::with_tasks(3);
    board.press(
        "p1<enter>Tbug<enter>#new-label<enter>@agent<enter>d2030-03-01<enter>w3<enter>^2<enter>sblock<enter>",
    );
    let task = board.sandbox.task(1);
    let fields = json!([
        task["priority"],
        task["type"],
        each(&task["labels"], "name"),
        task["assignee"],
        task["due_at"],
        task["needs"],
        task["parent"],
        task["status"]
    ]);
    assert_eq!(
        fields,
        json!([
            1,
            "bug",
            ["new-label"],
            "agent",
            1_898_553_600_000_000_000_i64,
            ["TASK-3"],
            "TASK-2",
            "blocked"
        ])
    );
    board.press("#new<enter>@no one<enter>dnone<enter>w<enter>^<enter>");
    let task = board.sandbox.task(1);
    assert!(
        ["labels", "assignee", "due_at", "needs", "parent"].iter().all(|key| task[key].is_null()),
        "{task}"
    );
    board.press("dsoon<enter>").shows("\"soon\" is not a date");
}

#[test]
fn an_action_on_marked_cards_is_one_step_for_undo() {
    let mut board = Board::with_tasks(4);
    board.press(" j ").shows("2 tasks marked").press("LLp1<enter>cSeen<enter>");
    assert_eq!(board.sandbox.listed("--status review --priority 1"), [1, 3]);
    assert_eq!(each(&board.sandbox.task(3)["comments"], "body"), ["Seen"]);
    board.press("uuu").shows("Undid: Changed status of TASK-1").shows("and 1 more");
    assert_eq!(board.sandbox.listed("--status doing --priority 3"), [1, 3]);
    board.press("<c-r>").shows("Redid").press("X").shows("Deleted 2 tasks").hides("marked");
    assert_eq!(board.sandbox.listed(""), [2, 4]);
}

#[test]
fn reordering_past_another_priority_takes_that_priority() {
    let mut board = Board::with_tasks(4);
    board.meanwhile("task update 4 --priority 4");
    board.press("JJ");
    assert_eq!(board.sandbox.listed(""), [2, 3, 1, 4]);
    board.press("J").shows("which makes it P4").press("g  J");
    assert_eq!(board.sandbox.listed(""), [4, 2, 3, 1]);
}

#[test]
fn quick_add_reads_terms_and_completes_them() {
    let mut board = Board::with_tasks(1);
    board.meanwhile("label create auth");
    assert_eq!(board.press("nFix std::vec #12 p1 lab<tab>a<tab>@me type:bug<enter>").selected(), Some(2));
    let task = board.sandbox.task(2);
    assert_eq!(
        json!([
            task["title"],
            task["priority"],
            task["assignee"],
            task["type"],
            each(&task["labels"], "name")
        ]),
        json!(["Fix std::vec #12", 1, "sam", "bug", ["auth"]])
    );
    board.press("NIn full<tab>Line one<enter>two<tab><tab>2<c-s>");
    assert_eq!(
        json!([board.sandbox.task(3)["description"], board.sandbox.task(3)["priority"]]),
        json!(["Line one\ntwo", 2])
    );
}

#[test]
fn the_filter_narrows_as_it_is_typed_and_can_be_saved() {
    let mut board = Board::demo(160, 45);
    board.press("/bask").shows("TASK-6").hides("TASK-13").press("<c-u>type:x").shows("unknown type \"x\"");
    board
        .press("<c-u>@codex label:deliv<tab>")
        .shows("TASK-11")
        .hides("TASK-12")
        .press("<c-s>mine<enter><esc>")
        .shows("TASK-13");
    let mut board = board.reopen();
    assert_eq!(board.press("F<enter>").shows("/ @codex label:delivery").selected(), Some(11));
    assert_eq!(board.sandbox.listed("saved:mine"), [11]);
}

#[test]
fn the_palette_runs_actions_and_finds_tasks_and_projects() {
    let mut board = Board::with_tasks(200);
    board.meanwhile("project add Webshop --alias web");
    board.press("Papi<enter>:archive<enter>").shows("Archived TASK-1");
    assert_eq!(board.press("f150<enter>").shows("╭ TASK-150").selected(), Some(150));
    board.press("]").shows("╭ TASK-151").press("<esc>Pweb<enter>").shows("No tasks yet");
    board.press("Pall<enter>").shows("All projects").press("nweb<enter>Elsewhere<enter>");
    assert_eq!(board.sandbox.listed("-p web"), [201]);
}

#[test]
fn a_limit_shows_in_its_columns_header() {
    let mut board = Board::with_tasks(2);
    board.press("lW1<enter>").shows("Doing 0/1").press("hLhL").shows("Doing 2/1!");
}

#[test]
fn keys_typed_ahead_of_a_slow_database_act_on_what_they_were_meant_for() {
    let mut board = Board::with_tasks(3);
    board.is_slow = true;
    board.press("nNew<enter>LLeer<enter>hhjxx");
    board.catch_up();
    assert_eq!(
        json!([board.sandbox.task(4)["title"], board.sandbox.task(4)["status"]]),
        json!(["Newer", "review"])
    );
    assert_eq!(board.sandbox.listed("--status todo"), [1]);
}

#[test]
fn a_busy_database_does_not_freeze_the_keys_and_quitting_waits_for_the_write() {
    let mut board = Board::with_tasks(3);
    board.is_slow = true;
    assert_eq!(board.press("LLhhj").shows("To test 1").selected(), Some(3));
    board.now = board.now.plus(Duration::from_secs(1));
    board.press("q").shows("waiting for the database");
    assert!(!board.waiting.iter().any(|effect| matches!(effect, Effect::Quit)));
    board.catch_up();
    assert!(board.has_quit && board.sandbox.listed("--status review") == [1]);
}

#[test]
fn a_card_that_someone_else_changed_is_highlighted_briefly() {
    let mut board = Board::with_tasks(3);
    board.press("Lh").hides("┃").meanwhile("comment add Hi --task 3 --as ai:bot");
    board.shows("┃TASK-3").now = board.now.plus(Duration::from_secs(3));
    board.send(Msg::Tick);
    board.hides("┃");
}

#[test]
fn the_mouse_selects_opens_scrolls_and_drags() {
    let mut board = Board::with_tasks(40);
    board.click("Task 3");
    assert_eq!(board.selected(), Some(3));
    let (card, column) = (board.place_of("Task 2"), board.place_of("Blocked"));
    board.mouse(MouseEventKind::Down(MouseButton::Left), card);
    board.mouse(MouseEventKind::Drag(MouseButton::Left), column);
    board.mouse(MouseEventKind::Up(MouseButton::Left), column);
    assert_eq!(board.sandbox.listed("--status blocked"), [2]);
    (0..3).for_each(|_| board.mouse(MouseEventKind::ScrollDown, card));
    board.shows("↑3").click("TASK-2 ");
    board.shows("╭ TASK-2").click("Plans");
    board.shows("No plans yet").press("p").click("urgent");
    assert_eq!(board.sandbox.task(2)["priority"], 1);
}

#[test]
fn a_ref_or_a_task_is_copied() {
    let mut board = Board::with_tasks(2);
    board.meanwhile("task update 1 -d 'Text\u{1b}'");
    assert_eq!(board.press("Y  y").copied, ["# TASK-1: Task 1\n\nText␛", "TASK-1 TASK-2"]);
}

#[test]
fn a_plan_is_edited_as_a_new_version_and_an_old_one_is_restored() {
    let mut board = Board::with_tasks(1);
    board
        .press("<enter><tab><tab>nSteps<tab>read the header<c-s>e<c-w>footer<c-s>d")
        .shows("changes from v1 to v2");
    let is_marked = |board: &Board, word| {
        board.buffer()[board.place_of(word)].modifier.contains(ratatui::style::Modifier::REVERSED)
    };
    assert!(is_marked(&board, "footer") && !is_marked(&board, "read the footer"));
    board.press("jR").shows("restored v1 as v3");
    assert_eq!(board.sandbox.task(1)["plans"][0]["version"]["body"], "read the header");
    board.press("DnRunbook<tab>one<c-s>e two<c-s>").shows("text of v2").shows("one two");
}

#[test]
fn comments_fold_and_are_filtered_by_role() {
    let mut board = Board::with_tasks(1);
    board.meanwhile(&format!("comment add '{}the end' --task 1 --role dev", "line\n".repeat(12)));
    board.press("<enter><tab>").shows("7 more lines").hides("the end").press("<enter>").shows("the end");
    board
        .press("cScoped<tab><enter>")
        .shows(" PM  @sam")
        .press("r")
        .hides("the end")
        .press("r")
        .hides("Scoped")
        .press("X");
    assert_eq!(each(&board.sandbox.task(1)["comments"], "role"), ["pm"]);
}

#[test]
fn memory_is_searched_added_edited_and_deleted() {
    let mut board = Board::demo(160, 45);
    board.press("m/vat<enter>").shows("per line").hides("cents").press("e Really.<c-s>").shows("Really.");
    board.press("X<esc>").hides("per line").press("lnFresh<c-s>").shows("Fresh").hides("seed data");
    assert_eq!(board.sandbox.json("memory list --tag arch")["entries"][0]["body"], "Fresh");
}

#[test]
fn links_findings_and_events_lead_to_their_tasks() {
    let mut board = Board::demo(160, 45);
    board.press("j<enter><tab><tab><tab>j<enter>").shows("╭ TASK-11").press("<esc>").shows("╭ TASK-10");
    board.press("I<enter>").shows("╭ TASK-10").press("A").meanwhile("comment add Hi --task 17");
    board.shows("Added comment on TASK-17").press("<enter>").shows("Try a subscription box");
}

#[test]
fn a_file_is_attached_by_path_previewed_and_saved_but_never_run() {
    let sandbox = Sandbox::with_tasks(1);
    let (path, copy) = (sandbox.write("run.sh", "echo hello"), sandbox.folder.join("copy.sh"));
    let mut board = Board::open(sandbox, 160, 45);
    board.press(&format!("<enter><s-tab><s-tab>n{}<enter><enter>", path.display())).shows("echo hello");
    board.press(&format!("<esc>S<c-u>{}<enter>", path.display())).shows("already exists");
    board.press(&format!("<c-u>{}<enter>o", copy.display())).shows("could run something");
    assert_eq!(board.sandbox.read("copy.sh"), "echo hello");
}

#[test]
fn a_huge_task_scrolls_to_its_end() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.feed(
        "task update 1 --from-file -",
        format!("{}\n```\n{}the very end\n```", "word ".repeat(100_000), "code\n".repeat(50_000)),
    );
    Board::open(sandbox, 80, 24).press("<enter>").shows("word word").press("G").shows("│ the very end");
}

#[test]
fn triage_goes_on_from_where_a_card_was_before_it_moved_or_left() {
    let mut board = Board::with_tasks(6);
    assert_eq!(board.press("p5<enter>]").selected(), Some(2));
    assert_eq!(board.press("<enter>L]").selected(), Some(3));
    assert_eq!(board.press("x]").selected(), Some(4));
    board.shows("╭ TASK-4");
}

#[test]
fn enter_does_not_act_on_what_was_not_meant() {
    let mut board = Board::with_tasks(2);
    board.press("p<enter>").shows("Nothing changed").press("#triage<enter>").shows("added #triage");
    board.press(" /z").shows("marks are cleared").press("<esc>DnRunbook<enter>Steps<c-s>");
    let doc = board.sandbox.json("doc list")["docs"][0]["id"].as_str().unwrap().to_owned();
    assert_eq!(board.sandbox.json(&format!("doc show {doc}"))["version"]["body"], "Steps");
}

#[test]
fn the_feed_names_the_fields_that_were_changed() {
    Board::with_tasks(1).press("p1<enter>A").shows("(priority");
}
