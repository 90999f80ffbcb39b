//! The parsers that are our own, on damaged input. `properties.rs` has search and filters, and `remote.rs` the frames.

use std::{fs, path::Path};

use backlog::{
    model::{Actor, Caller, ErrorCode, criteria},
    ops::doctor::Check,
    transfer::source,
};
use proptest::{
    prelude::*,
    sample::{Index, select},
};

use crate::support::{cases, remote};

/// Each fixture, and where it is put. The first part of that is what is imported.
const SOURCES: [(&str, &str); 11] = [
    ("beads.jsonl", "file"),
    ("format-2.jsonl", "file"),
    ("sources/jira.csv", "file"),
    ("sources/linear.csv", "file"),
    ("sources/sheet.csv", "file"),
    ("sources/github.json", "file"),
    ("sources/markdown/backlog/tasks/sh-2 - Pay.md", "backlog/tasks/sh-2 - Pay.md"),
    ("sources/markdown/backlog/tasks/sh-2.10 - No.md", "backlog/tasks/sh-2 - No.md"),
    ("sources/plugin/tasks/INDEX.md", "tasks/INDEX.md"),
    ("sources/plugin/tasks/SH-1-login/TASK.md", "tasks/SH-1-é/TASK.md"),
    ("sources/plugin/tasks/SH-1-login/PROGRESS.md", "tasks/SH-1/PROGRESS.md"),
];

fn piece() -> impl Strategy<Value = &'static str> {
    select(vec![
        "",
        "\n",
        "\r",
        "\t",
        " ",
        "\"",
        "'",
        ",",
        ";",
        ":",
        ": ",
        "- ",
        "#",
        "## ",
        "é",
        "日",
        "\u{a0}",
        "\0",
        "\\",
        "[",
        "]",
        "{",
        "}",
        "{code}",
        "{{",
        "|",
        "@",
        "---\n",
        "```\n",
        "- [ ] ",
        "1. ",
        "> ",
        "**",
        "<!-- AC:END -->\n",
        "-1",
        "0",
        "99999999999999999999",
        "null",
    ])
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn a_damaged_source_is_refused_or_leaves_a_sound_board(
        (fixture, place) in select(SOURCES.to_vec()),
        changes in proptest::collection::vec((any::<Index>(), 0..6_usize, piece()), 1..8),
    ) {
        let mut text: Vec<char> = fs::read_to_string(Path::new("tests/fixtures").join(fixture)).unwrap().chars().collect();
        for (at, length, piece) in changes {
            let start = at.index(text.len() + 1);
            text.splice(start..text.len().min(start + length), piece.chars());
        }
        let (folder, choices, ana) = (tempfile::tempdir().unwrap(), source::Choices::default(), Caller::new(Actor::human("ana")).in_project("api"));
        fs::create_dir_all(folder.path().join(place).parent().unwrap()).unwrap();
        fs::write(folder.path().join(place), String::from_iter(text)).unwrap();
        let (path, mut board) = (folder.path().join(place.split('/').next().unwrap()), remote::handle(&folder.path().join("board.db"), None));
        for _ in 0..2 {
            let outcome = source::open(&path, "it", &choices).and_then(|mut source| board.import(&ana, source.import, &mut source.records));
            prop_assert!(!outcome.as_ref().is_err_and(|error| matches!(error.code, ErrorCode::Failed | ErrorCode::BadDatabase)), "{:?}", outcome);
        }
        board.read(&ana, Check {}).unwrap();
    }
}

proptest! {
    #![proptest_config(cases(1_000))]

    #[test]
    fn ticking_a_criterion_ticks_that_one_and_rewords_none(pieces in proptest::collection::vec(prop_oneof![piece(), select(vec!["\n- a", "\n- [x] b", "c"])], 0..24), at in any::<Index>()) {
        let description = pieces.concat();
        let before = criteria::list(&description);
        prop_assume!(!before.is_empty());
        let place = at.index(before.len());
        let Ok(ticked) = criteria::set_checked(&description, &[place + 1], true) else { return Ok(()) };
        let expected: Vec<_> = before.into_iter().enumerate().map(|(index, one)| (one.text, one.checked || index == place)).collect();
        prop_assert_eq!(criteria::list(&ticked).into_iter().map(|one| (one.text, one.checked)).collect::<Vec<_>>(), expected, "{:?}", ticked);
    }
}
