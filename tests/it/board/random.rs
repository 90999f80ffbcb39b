//! Random keys, clicks, resizes and outside writes, with reads and writes that lag behind.

use backlog::{
    model::{Actor, Caller, Entity},
    ops::{activity::ListEvents, doctor::Check},
    tui::{Effect, Msg},
};
use crossterm::event::{MouseButton, MouseEventKind};
use proptest::{collection::vec, prelude::*, sample::select};

use super::Board;
use crate::{
    properties::{Write, any_write},
    support::cases,
};

#[derive(Debug, Clone)]
enum Happening {
    Keys(&'static str),
    Mouse(MouseEventKind, u16, u16),
    Resize(u16, u16),
    Outside(Write),
    /// The board hears that the database has changed.
    Poll,
    /// The oldest waiting read, or else write, is done. The two have a thread each, so either may overtake.
    Finish {
        write: bool,
    },
}

fn background() -> impl Strategy<Value = Happening> {
    prop_oneof![2 => any_write(17).prop_map(Happening::Outside), 2 => Just(Happening::Poll), 5 => any::<bool>().prop_map(|write| Happening::Finish { write })]
}

fn any_happening() -> impl Strategy<Value = Happening> {
    // Every key but those that name files: this test must not write outside its folder.
    let keys = "t t i a p U h j k l j l g G H L J K n N e E c p T # @ d w ^ s x X u y Y m D A I P f / F z W : ? r R [ ] 1 é 日 <enter> <enter> <esc> <esc> <tab> <s-tab> <down> <backspace> <c-s> <c-r> <c-d> <c-u> <c-b> <c-x> <c-g> <c-j>";
    let kinds =
        [MouseEventKind::Down, MouseEventKind::Up, MouseEventKind::Drag].map(|kind| kind(MouseButton::Left));
    prop_oneof![
        12 => select(keys.split(' ').chain([" "]).collect::<Vec<_>>()).prop_map(Happening::Keys),
        2 => (select([&kinds[..], &[MouseEventKind::ScrollDown, MouseEventKind::ScrollUp]].concat()), 0..160_u16, 0..45_u16).prop_map(|(kind, x, y)| Happening::Mouse(kind, x, y)),
        1 => prop_oneof![(0..30_u16, 0..10_u16), (60..200_u16, 20..50_u16)].prop_map(|(width, height)| Happening::Resize(width, height)),
        12 => background(),
    ]
}

fn happen(board: &mut Board, happening: Happening) {
    match happening {
        Happening::Keys(keys) => drop(board.press(keys)),
        Happening::Mouse(kind, x, y) => board.mouse(kind, (x, y)),
        Happening::Resize(width, height) => board.resize(width, height),
        Happening::Outside(write) => {
            write.apply(&mut board.handle, &Caller::new(Actor::human("outsider")));
        }
        Happening::Poll => board.send(Msg::Changed),
        Happening::Finish { write } => {
            let next = board.waiting.iter().position(|effect| matches!(effect, Effect::Write(_)) == write);
            if let Some(effect) = next.and_then(|next| board.waiting.remove(next)) {
                board.carry_out(effect);
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn nothing_panics_and_the_board_stays_sound(happenings in vec(any_happening(), 150)) {
        let mut board = Board::demo(160, 45);
        board.is_slow = true;
        for happening in happenings {
            happen(&mut board, happening);
            prop_assert!(!board.screen().contains("please report"), "{}", board.screen());
        }
        board.catch_up();
        board.handle.read(&Caller::new(Actor::human("sam")), Check {}).unwrap();
        // However it was left, it still answers.
        board.is_slow = false;
        board.resize(160, 45);
        board.press(&"<esc>".repeat(40)).press("?").shows("or arrows to select");
    }

    #[test]
    fn a_write_goes_to_the_task_that_was_selected_when_its_key_was_pressed(
        rounds in vec((select(vec!["j", "k", "h", "l", "l", "jj", "G", "g"]), vec(background(), 0..5), select(vec!["L", "H", "J", "K", "x", "p", "c"]), vec(background(), 0..5)), 25),
    ) {
        let mut board = Board::demo(160, 45);
        let own = ListEvents { actor_name: Some("sam".to_owned()), ..ListEvents::default() };
        let caller = Caller::new(Actor::human("sam"));
        for (steps, before, key, meanwhile) in rounds {
            let after = Some(board.handle.read(&caller, own.clone()).unwrap().cursor);
            board.is_slow = true;
            board.press(steps);
            before.into_iter().for_each(|happening| happen(&mut board, happening));
            let Some(seen) = board.selected() else { continue };
            board.press(key);
            meanwhile.into_iter().for_each(|happening| happen(&mut board, happening));
            board.press(match key { "p" => "4<enter>", "c" => "note<enter>", _ => "" });
            board.catch_up();
            board.is_slow = false;
            board.press("<c-x><esc>");
            // Closing a tree also closes its subtasks, after the task itself.
            let events = board.handle.read(&caller, ListEvents { after, ..own.clone() }).unwrap().events;
            let first = events.iter().find(|event| matches!(event.entity, Entity::Task | Entity::Comment));
            prop_assert!(first.is_none_or(|event| event.task.is_some_and(|task| task.0 == seen)), "{key} on TASK-{seen}: {events:?}");
        }
    }
}
