//! Actions on tasks: on the open one, or else on the marked cards or the selected one.

mod agent;
mod forms;
mod pickers;

pub(super) use forms::add;

use super::{App, Effect, action::Action, context::Context, screen::Flow};
use crate::{
    model::{Card, TaskNumber, text},
    ops::{
        batch::{Batch, Step},
        task::{ArchiveTask, DeleteTask, ShowTask},
    },
};

/// `TASK-4`, or `3 tasks`.
pub(super) fn name_of(cards: &[Card]) -> String {
    match cards {
        [only] => only.number.to_string(),
        _ => text::count(cards.len(), "task"),
    }
}

/// Writes the steps as one, which one undo takes back.
pub(super) fn apply(steps: Vec<Step>, message: String, cx: &mut Context) {
    cx.write(Batch { steps }, move |app, applied| {
        if applied.changed { app.cx.confirm(message) } else { app.cx.say("Nothing changed") }
    });
}

pub(super) fn act(app: &mut App, action: Action) -> Flow {
    let cards = match app.screens.last() {
        Some(screen) => screen.subject().into_iter().collect(),
        None if app.board.is_unsettled() => return Flow::Wait,
        None => app.board.targets(),
    };
    let (Some(first), name) = (cards.first().cloned(), name_of(&cards)) else { return Flow::Done };
    let cx = &mut app.cx;
    match action {
        Action::MoveLeft | Action::MoveRight => {
            let steps = if action == Action::MoveLeft { -1 } else { 1 };
            app.board.move_cards(cards, |status| status.step(steps), cx);
        }
        Action::Archive => {
            let archived = !cards.iter().all(|card| card.archived);
            app.board.remove_cards(
                &cards.iter().filter(|card| card.archived != archived).cloned().collect::<Vec<_>>(),
            );
            let steps =
                cards.iter().map(|card| Step::Archive(ArchiveTask { task: card.number.into(), archived }));
            apply(
                steps.collect(),
                format!("{} {name}", if archived { "Archived" } else { "Brought back" }),
                cx,
            );
        }
        Action::Delete => {
            app.board.remove_cards(&cards);
            app.screens.pop();
            apply(
                cards.iter().map(|card| Step::Delete(DeleteTask { task: card.number.into() })).collect(),
                format!("Deleted {name}"),
                cx,
            );
        }
        Action::Edit | Action::EditOutside => {
            // A form is for one task, and the one under the cursor is the one that is meant.
            let selected = app
                .board
                .selected_card()
                .filter(|_| app.screens.is_empty())
                .map_or(first.number, |card| card.number);
            forms::edit(selected, action == Action::EditOutside, cx);
        }
        Action::HandToAgent => agent::hand_over(cards, app.board.runners(), cx),
        Action::StopAgent => agent::stop(cards, cx),
        Action::Comment => forms::comment(cards, cx),
        Action::Due => forms::due_date(cards, cx),
        Action::Status => pickers::status(cards, cx),
        Action::Priority => pickers::priority(cards, cx),
        Action::Type => pickers::kind(cards, cx),
        Action::Labels => pickers::labels(cards, cx),
        Action::Assignee => pickers::assignee(cards, cx),
        Action::Needs => pickers::needs(cards, cx),
        Action::Parent => pickers::parent(cards, cx),
        Action::CopyRef => {
            cx.effects.push(Effect::Copy(TaskNumber::join(
                &cards.iter().map(|card| card.number).collect::<Vec<_>>(),
                " ",
            )));
            cx.say(format!("Copied {name}"));
        }
        Action::CopyTask => copy_tasks(cards, name, cx),
        _ => {}
    }
    Flow::Done
}

fn copy_tasks(cards: Vec<Card>, name: String, cx: &mut Context) {
    let read = move |handle: &mut crate::ops::Handle, caller: &crate::model::Caller| {
        let markdown = |card: &Card| {
            let task = handle.read(caller, ShowTask::bare(card.number))?;
            Ok(format!(
                "# {}: {}\n\n{}",
                task.number,
                text::line(&task.title),
                text::block(&task.description)
            )
            .trim_end()
            .to_owned())
        };
        cards.iter().map(markdown).collect::<crate::model::Result<Vec<_>>>()
    };
    cx.read_with(read, move |app, tasks| {
        app.on_success(tasks, |app, tasks| {
            app.cx.effects.push(Effect::Copy(tasks.join("\n\n")));
            app.cx.say(format!("Copied {name} as Markdown"));
        });
    });
}
