//! How every screen looks, at two sizes.

use ratatui::style::Color;

use super::{Board, demo_board};
use crate::support::Sandbox;

const SCREENS: [(&str, &str); 25] = [
    ("board", ""),
    ("board_compact_with_marks", "z  "),
    ("task", "l<enter>"),
    ("comments", "l<enter><tab>"),
    ("plans", "l<enter><tab><tab>"),
    ("plans_compared", "l<enter><tab><tab> jj"),
    ("links", "jj<enter><tab><tab><tab>"),
    ("files", "l<enter><s-tab><s-tab>"),
    ("activity", "l<enter><s-tab>"),
    ("memory", "ml"),
    ("docs", "D"),
    ("feed", "A"),
    ("insights", "I"),
    ("help", "?"),
    ("palette", ":"),
    ("filter", "/label:d"),
    ("quick_add", "nFix login p1 label:auth @sam due:2027-02-01 "),
    ("edit_form", "le"),
    ("comment_form", "cLooks right<tab><tab><tab>"),
    ("label_picker", "#c"),
    ("walk", "tsp"),
    ("walk_with_screenshot", "tpfIt is still there<enter>"),
    ("walk_failing", "tsf"),
    ("inbox", "ijjj "),
    ("task_picker", "fslot"),
];

#[test]
fn every_screen_at_two_sizes() {
    for (name, keys) in SCREENS {
        let at = |(width, height)| Board::demo(width, height).press(keys).screen();
        insta::assert_snapshot!(name, [(80, 24), (160, 45)].map(at).join("\n"));
    }
}

#[test]
fn an_empty_board_says_what_to_do_and_a_narrow_one_scrolls_its_columns() {
    insta::assert_snapshot!(Board::open(Sandbox::new(), 80, 16).screen());
    insta::assert_snapshot!(Board::demo(48, 16).press("ll").screen());
}

#[test]
fn every_screen_draws_at_any_size() {
    for (_, keys) in SCREENS {
        let mut board = Board::demo(80, 24);
        let usual = board.press(keys).screen().lines().next().map(str::to_owned);
        for (width, height) in
            [(0, 0), (1, 1), (3, 2), (9, 5), (20, 4), (75, 9), (76, 3), (140, 6), (250, 70), (80, 24)]
        {
            board.resize(width, height);
            assert_eq!(board.screen().lines().count(), usize::from(height));
        }
        assert_eq!(board.screen().lines().next().map(str::to_owned), usual);
    }
}

#[test]
fn wide_characters_and_control_codes_keep_the_columns_straight() {
    let sandbox = Sandbox::new();
    for status in ["todo", "doing"] {
        sandbox.ok(&format!("task add '商品ページの日本語表示を修正する 👩‍👩‍👧 e\u{301}\u{1b}[2J' --status {status} --label 日本語"));
    }
    let mut board = Board::open(sandbox, 80, 12);
    insta::assert_snapshot!(board.screen());
    for keys in ["", "e", "<esc><enter>", "<esc>p"] {
        assert!(!board.press(keys).screen().replace('\n', "").contains(char::is_control));
    }
}

#[test]
fn markdown_renders_tables_task_lists_links_and_highlighted_code() {
    let sandbox = Sandbox::new();
    let text = "| A | Long |\n|---|---|\n| 1 | words that have to wrap inside their narrow cell |\n\n1. [x] done\n   - nested [link](https://example.com)\n\n> quoted ~~text~~\n\n```python\ndef f(): pass\n```";
    sandbox.ok(&format!("task add T -d '{text}'"));
    let mut board = Board::open(sandbox, 44, 26);
    let screen = board.press("<enter>").screen();
    insta::assert_snapshot!(screen.lines().skip(8).collect::<Vec<_>>().join("\n"));
    assert_ne!(board.buffer()[board.place_of("def f")].fg, board.buffer()[board.place_of("): pass")].fg);
}

/// Pitfall: unreadable on light terminals.
#[test]
fn the_default_theme_uses_only_the_terminals_own_colours() {
    let own =
        [Color::Reset, Color::Red, Color::Green, Color::Yellow, Color::Blue, Color::Magenta, Color::Cyan];
    for (name, keys) in SCREENS.into_iter().filter(|(name, _)| !name.ends_with("screenshot")) {
        assert!(
            Board::demo(160, 45)
                .press(keys)
                .buffer()
                .content
                .iter()
                .all(|cell| cell.bg == Color::Reset && own.contains(&cell.fg)),
            "{name}"
        );
    }
}

#[test]
fn the_config_changes_keys_and_colours_and_a_bad_entry_is_named() {
    let configured = |config: &str| {
        let sandbox = demo_board().0;
        sandbox.write("../.config/backlog/config.toml", config);
        Board::open(sandbox, 160, 45)
    };
    let mut board = configured(
        "[keys]\nmove_right = ['>', 'ctrl-l']\n[colors]\nblocked = '#ff8800'\n[board]\ncompact = true\n",
    );
    assert_eq!(board.buffer()[board.place_of("Blocked")].fg, Color::Rgb(0xff, 0x88, 0));
    board
        .shows("H/> move")
        .shows("13 P1 Search")
        .press("L")
        .hides("Moved")
        .press("<c-l>")
        .shows("Moved TASK-13 to Doing");
    configured("[keys]\nmove_rihgt = 'x'\n").shows("[keys] move_rihgt");
    configured("[keys]\nquit = 'hyper-q'\n").shows("[keys] quit: \"hyper-q\" is not a key");
    configured("[keys]\nmemory = 'n'\n").shows("memory takes n from new").press("n").shows("╭ Memory");
    configured("[colors]\naccent = 'bleu'\n").shows("[colors] accent: \"bleu\" is not a colour");
}
