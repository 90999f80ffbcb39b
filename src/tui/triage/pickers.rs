//! Setting one field of the chosen tasks from a list.

use super::{apply, name_of};
use crate::{
    model::{AGENT, Card, Clearable, NEEDS_TRIAGE, Priority, Status, TaskNumber, TaskType},
    ops::{
        batch::Step,
        board::GetVocabulary,
        dependency::{AddDependencies, RemoveDependencies},
        task::{TaskChanges, UpdateTask},
    },
    tui::{
        context::Context,
        widgets::{Choice, Picker},
    },
};

pub(super) fn updates<'a>(cards: impl IntoIterator<Item = &'a Card>, changes: &TaskChanges) -> Vec<Step> {
    cards
        .into_iter()
        .map(|card| Step::Update(Box::new(UpdateTask::of(card.number, changes.clone()))))
        .collect()
}

/// A picker whose value, by way of `change`, is written to every card. `change` also words it, as in "is P1".
fn setter(
    what: &str,
    cards: Vec<Card>,
    choices: Vec<Choice>,
    change: fn(&str) -> (TaskChanges, String),
) -> Picker {
    let name = name_of(&cards);
    Picker::new(format!("{what} of {name}"), choices, move |app, value| {
        let (changes, result) = change(value);
        apply(updates(&cards, &changes), format!("{name}: {result}"), &mut app.cx);
    })
    .on_checked()
}

pub(super) fn status(cards: Vec<Card>, cx: &mut Context) {
    let choices = Status::ALL.map(|status| {
        Choice::new(status, status.title()).checked(cards.iter().all(|card| card.status == status))
    });
    cx.open(
        Picker::new(format!("Move {} to", name_of(&cards)), choices, move |app, status| {
            app.board.move_cards(cards.clone(), |_| status.parse().ok(), &mut app.cx);
        })
        .on_checked(),
    );
}

pub(super) fn priority(cards: Vec<Card>, cx: &mut Context) {
    let choice = |(number, word): (i64, &str)| {
        let priority = Priority::try_from(number).unwrap_or_default();
        Choice::new(number, format!("{priority}  {word}"))
            .checked(cards.iter().all(|card| card.priority == priority))
    };
    let choices = (1..).zip(["urgent", "high", "normal", "low", "someday"]).map(choice).collect();
    cx.open(setter("Priority", cards, choices, |value| {
        (TaskChanges { priority: value.parse().ok(), ..TaskChanges::default() }, format!("priority P{value}"))
    }));
}

pub(super) fn kind(cards: Vec<Card>, cx: &mut Context) {
    let choices = TaskType::ALL
        .map(|kind| Choice::plain(kind).checked(cards.iter().all(|card| card.kind == kind)))
        .into();
    cx.open(setter("Type", cards, choices, |value| {
        (TaskChanges { kind: value.parse().ok(), ..TaskChanges::default() }, format!("type {value}"))
    }));
}

pub(super) fn assignee(cards: Vec<Card>, cx: &mut Context) {
    cx.prepare(GetVocabulary {}, |app, vocabulary| {
        let me = app.cx.caller.actor.name.clone();
        let others =
            vocabulary.people.into_iter().filter(|name| *name != me && name != AGENT).map(Choice::plain);
        let usual = [
            Choice::plain(&me).note("you"),
            Choice::plain(AGENT).note("any agent"),
            Choice::new("", "no one"),
        ];
        let choices = usual.into_iter().chain(others).map(|choice| Choice {
            checked: cards.iter().all(|card| card.assignee == choice.value),
            ..choice
        });
        let choices = choices.collect();
        let change = |name: &str| {
            let result =
                if name.is_empty() { "unassigned".to_owned() } else { format!("assigned to {name}") };
            (TaskChanges { assignee: Some(name.to_owned()), ..TaskChanges::default() }, result)
        };
        app.open(setter("Assignee", cards, choices, change).or_new("someone new"));
    });
}

pub(super) fn labels(cards: Vec<Card>, cx: &mut Context) {
    cx.prepare(GetVocabulary {}, |app, mut vocabulary| {
        let all_have =
            |cards: &[Card], label: &str| cards.iter().all(|card| card.labels.iter().any(|own| own == label));
        if !vocabulary.labels.iter().any(|label| label == NEEDS_TRIAGE) {
            vocabulary.labels.push(NEEDS_TRIAGE.to_owned());
        }
        let mut choices: Vec<_> = vocabulary
            .labels
            .iter()
            .map(|label| Choice::plain(label).checked(all_have(&cards, label)))
            .collect();
        choices.sort_by_key(|choice| !choice.checked);
        let name = name_of(&cards);
        let picker = Picker::new(format!("Add or remove a label on {name}"), choices, move |app, label| {
            let (labels, mut changes) = (vec![label.to_owned()], TaskChanges::default());
            let (list, verb) = if all_have(&cards, label) {
                (&mut changes.remove_labels, "removed")
            } else {
                (&mut changes.add_labels, "added")
            };
            *list = labels;
            apply(updates(&cards, &changes), format!("{name}: {verb} #{label}"), &mut app.cx);
        });
        app.open(picker.or_new("new label"));
    });
}

fn numbers(cards: &[Card]) -> Vec<TaskNumber> {
    cards.iter().map(|card| card.number).collect()
}

pub(super) fn needs(cards: Vec<Card>, cx: &mut Context) {
    let needed_by_all = |task: &&TaskNumber| cards.iter().all(|card| card.needs.contains(task));
    let needed: Vec<_> =
        cards.iter().take(1).flat_map(|card| &card.needs).filter(needed_by_all).copied().collect();
    let choices: Vec<_> =
        needed.iter().map(|task| Choice::plain(task).note("choose it to remove it").checked(true)).collect();
    let (name, own, checked) = (name_of(&cards), numbers(&cards), needed.clone());
    let picker = Picker::new(format!("Make {name} wait for"), choices, move |app, value| {
        let Ok(other) = value.parse::<TaskNumber>() else { return };
        let removes = needed.contains(&other);
        let step = |card: &Card| match (card.number.into(), vec![other.into()]) {
            (task, needs) if removes => Step::RemoveDependencies(RemoveDependencies { task, needs }),
            (task, needs) => Step::AddDependencies(AddDependencies { task, needs }),
        };
        apply(
            cards.iter().map(step).collect(),
            format!("{name}: {} {other}", if removes { "no longer needs" } else { "needs" }),
            &mut app.cx,
        );
    });
    cx.open(picker.with_tasks(checked, own));
}

pub(super) fn parent(cards: Vec<Card>, cx: &mut Context) {
    let own = numbers(&cards);
    let change = |value: &str| {
        let parent = value.parse().ok();
        let result = if parent == Some(Clearable::Clear) {
            "no parent".to_owned()
        } else {
            format!("subtask of {value}")
        };
        (TaskChanges { parent, ..TaskChanges::default() }, result)
    };
    cx.open(setter("Parent", cards, vec![Choice::new("", "no parent")], change).with_tasks(Vec::new(), own));
}
