//! Handing tasks to the agent, and stopping it.

use super::{apply, name_of};
use crate::{
    agents::runner::close_dead_runs,
    model::{AGENT, Card, Error, Runner, Status},
    ops::{
        batch::Step,
        runs::StopRun,
        task::{TaskChanges, UpdateTask},
    },
    tui::{
        context::Context,
        widgets::{Choice, Picker},
    },
};

/// Assigns the cards to whoever a runner is watching for, and puts them where it looks.
pub(super) fn hand_over(mut cards: Vec<Card>, runners: &[Runner], cx: &mut Context) {
    cards.retain(|card| !card.is_running() && !matches!(card.status, Status::Review | Status::Done));
    if cards.is_empty() {
        let message = "only a task that is still to do can go to the agent";
        return cx.fail(Error::invalid(message, "one in To test goes back to it when you send it back"));
    }
    let alive = runners.iter().find(|runner| runner.is_alive(cx.now));
    let assignee = alive.and_then(|runner| runner.state.assignee.as_deref()).unwrap_or(AGENT);
    let steps = cards.iter().map(|card| {
        let status = (card.status != Status::Todo).then_some(Status::Todo);
        Step::Update(Box::new(UpdateTask::of(
            card.number,
            TaskChanges { assignee: Some(assignee.to_owned()), status, ..TaskChanges::default() },
        )))
    });
    let rest = if alive.is_some() { "" } else { "; `backlog runner` starts it" };
    apply(steps.collect(), format!("Handed {} to the agent{rest}", name_of(&cards)), cx);
}

pub(super) fn stop(mut cards: Vec<Card>, cx: &mut Context) {
    cards.retain(Card::is_running);
    if cards.is_empty() {
        return cx.say("No agent is running on it");
    }
    let name = name_of(&cards);
    let choices = [
        Choice::new("yes", "Stop it: the work so far is kept, and the task goes to Blocked"),
        Choice::new("no", "Let it run"),
    ];
    cx.open(Picker::new(format!("Stop the agent on {name}?"), choices, move |app, answer| {
        if answer != "yes" {
            return;
        }
        let (cards, home, said) =
            (cards.clone(), app.cx.home.clone(), format!("Stopping the agent on {name}"));
        app.cx.write_with(
            move |handle, caller| {
                cards.iter().try_for_each(|card| {
                    handle.write(caller, StopRun { run: card.number.into() }).map(drop)
                })?;
                close_dead_runs(handle, caller, &home, None)
            },
            |app, stopped| app.on_success(stopped, |app, _| app.cx.say(said)),
        );
    }));
}
