//! Text in progress is never lost.

use backlog::tui::Msg;
use crossterm::event::Event;
use serde_json::json;

use super::Board;

/// Pitfall: one agent erases another's text.
#[test]
fn a_clash_shows_both_texts_and_can_keep_both() {
    let mut board = Board::with_tasks(1);
    board.press("e<tab>mine").meanwhile("task update 1 -d theirs --priority 1 --as ai:bot");
    board.press("<c-s>").shows("mine").shows("Their description:").shows("theirs");
    assert_eq!(board.sandbox.task(1)["description"], "theirs");
    board.press("<c-b><c-s>").shows("Saved TASK-1");
    assert_eq!(
        json!([board.sandbox.task(1)["description"], board.sandbox.task(1)["priority"]]),
        json!(["mine\n\ntheirs", 1])
    );
}

#[test]
fn a_clash_on_a_plan_or_a_memory_entry_shows_both_texts_too() {
    let mut board = Board::with_tasks(1);
    let [plan, entry] =
        ["plan add --task 1 --title P --content old", "memory add old"].map(|line| board.sandbox.id(line));
    for (keys, line) in [
        ("<enter><tab><tab>e", format!("plan update {plan} --content theirs")),
        ("me", format!("memory update {entry} theirs")),
    ] {
        board.press(keys).press(" mine").meanwhile(&line);
        board.press("<c-s>").shows("Their body:").press("<c-s>").hides("Their body:").shows("old mine");
    }
}

#[test]
fn a_form_writes_only_what_was_changed_in_it() {
    let mut board = Board::with_tasks(1);
    board.meanwhile("task update 1 -d 'a\r\n\tb\r\n' --due-date 2030-01-01T10:00:00");
    board.press("e!").meanwhile("task update 1 --assignee bo --add-label ui");
    let before = board.sandbox.task(1);
    let after = board.press("<enter>").sandbox.task(1);
    assert!(
        after["title"] == "Task 1!"
            && ["description", "due_at", "assignee", "labels"].iter().all(|key| after[key] == before[key])
    );
    assert_eq!(board.press("e<tab>c<c-s>").sandbox.task(1)["description"], "a\r\n\tb\r\nc");
}

#[test]
fn text_survives_a_stray_escape_and_a_crash_until_it_is_saved_or_discarded() {
    let mut board = Board::with_tasks(2);
    board
        .press("cHalf a thought<esc>")
        .shows("Your text is kept")
        .press("jc")
        .hides("Half a thought")
        .press("<esc>kc, and more");
    let mut board = board.reopen();
    board
        .press("c")
        .shows("your unsaved draft")
        .shows("Half a thought, and more")
        .press("<enter>nNever mind<c-x>");
    assert_eq!(board.sandbox.task(1)["comments"][0]["body"], "Half a thought, and more");
    board.reopen().press("c").hides("unsaved draft").press("<esc>n").hides("Never mind");
}

#[test]
fn an_old_draft_cannot_overwrite_a_newer_change_unseen() {
    let mut board = Board::with_tasks(1);
    board.press("e mine<esc>").meanwhile("task update 1 -t Theirs");
    board.reopen().press("e<enter>").shows("Their title:");
}

#[test]
fn a_failed_save_brings_the_form_back_with_the_cause() {
    let mut board = Board::with_tasks(1);
    board.press("cStill here").meanwhile("task delete 1");
    board.press("<enter>").shows("Still here").shows("it was deleted").meanwhile("undo");
    assert_eq!(board.press("<enter>").sandbox.task(1)["comments"][0]["body"], "Still here");
    board.press("np1<enter>").shows("the title is empty");
}

#[test]
fn a_paste_is_text_and_never_keys() {
    let mut board = Board::with_tasks(1);
    let paste = || Msg::Input(Event::Paste("xq\r\rтест 日本語".to_owned()));
    board.send(paste());
    board.press("c").send(paste());
    assert_eq!(board.press("<backspace><enter>").sandbox.task(1)["comments"][0]["body"], "xq\n\nтест 日本");
    assert!(!board.has_quit && board.sandbox.listed("") == [1]);
}

#[test]
fn a_comment_on_a_task_that_was_deleted_meanwhile_is_not_lost() {
    let mut board = Board::with_tasks(1);
    board.press("cMy words").meanwhile("task delete 1 --as ai:bot");
    board.press("<enter><esc>").shows("copied to the clipboard");
    assert_eq!(board.copied, ["My words"]);
}

#[test]
fn a_resumed_draft_keeps_the_labels_that_others_have_added() {
    let mut board = Board::with_tasks(1);
    board.press("e<tab><tab><tab><tab><tab><tab>mine<esc>").meanwhile("label attach theirs --task 1");
    board.reopen().press("e").shows("your unsaved draft").press("<c-s>").shows("mine").shows("theirs");
}
