//! Changes that shift cards. They show at once, ahead of the write, so that the next key acts on
//! what the user sees even while the database is busy. If the write fails, the next view undoes them.

use super::Board;
use crate::{
    model::{Card, Error, Status, TaskNumber},
    ops::{
        batch::Step,
        task::{MoveTasks, Position, RankTask},
    },
    tui::{
        context::Context,
        triage::{apply, name_of},
    },
};

impl Board {
    fn take_out(&mut self, task: TaskNumber) -> Option<Card> {
        let view = self.view.as_mut()?;
        let (status, index) = Self::find(view, task)?;
        let stretch = &mut view.columns[status.index()];
        stretch.total = stretch.total.saturating_sub(1);
        stretch.unfiltered = stretch.unfiltered.saturating_sub(1);
        Some(stretch.cards.remove(index - stretch.offset))
    }

    fn put_in(&mut self, card: Card) {
        let Some(stretch) = self.view.as_mut().map(|view| &mut view.columns[card.status.index()]) else {
            return;
        };
        let ahead = |other: &Card| {
            card.status != Status::Done && (other.priority, other.number) < (card.priority, card.number)
        };
        stretch.total += 1;
        stretch.unfiltered += 1;
        stretch.cards.insert(stretch.cards.iter().take_while(|other| ahead(other)).count(), card);
    }

    /// Puts the cursor back on the selected task, or if that is gone, on the card that took its place.
    fn follow(&mut self) {
        let place = self.view.as_ref().zip(self.selected).and_then(|(view, task)| Self::find(view, task));
        let (status, index) = place.unwrap_or((self.column, self.cursors[self.column.index()].index));
        self.select_at(status, index);
    }

    pub(in crate::tui) fn remove_cards(&mut self, cards: &[Card]) {
        for card in cards {
            self.take_out(card.number);
            self.marked.remove(&card.number);
        }
        self.follow();
    }

    /// `destination` gives each card's new column, from its present one.
    pub(in crate::tui) fn move_cards(
        &mut self,
        cards: Vec<Card>,
        destination: impl Fn(Status) -> Option<Status>,
        cx: &mut Context,
    ) {
        let moves: Vec<_> =
            cards.into_iter().filter_map(|card| Some((destination(card.status)?, card))).collect();
        let Some((first, _)) = moves.first() else { return };
        let whither = if moves.iter().all(|(status, _)| status == first) {
            format!("to {}", first.title())
        } else {
            "one column".to_owned()
        };
        let message = format!(
            "Moved {} {whither}",
            name_of(&moves.iter().map(|(_, card)| card.clone()).collect::<Vec<_>>())
        );
        let mut steps = Vec::new();
        for (status, card) in moves {
            steps.push(Step::Move(MoveTasks {
                from: Some(card.status),
                ..MoveTasks::one(card.number, status)
            }));
            let holder = (status == Status::Doing).then(|| cx.caller.actor.clone());
            let moved = Card { status, holder, waiting_for: Vec::new(), ..card };
            self.marked.entry(moved.number).and_modify(|marked| marked.clone_from(&moved));
            if self.take_out(moved.number).is_some() {
                self.put_in(moved);
            }
        }
        self.follow();
        apply(steps, message, cx);
    }

    /// Swaps each of the column's marked cards, or else the selected one, with its neighbour.
    pub(super) fn reorder(&mut self, down: bool, cx: &mut Context) {
        if self.column == Status::Done {
            return cx.fail(Error::invalid("Done is always newest first", "reorder the other columns"));
        }
        let moving: Vec<_> = self.targets().iter().map(|card| card.number).collect();
        let Some(cards) = self.view.as_mut().map(|view| &mut view.columns[self.column.index()].cards) else {
            return;
        };
        let (mut steps, mut moved, mut new_priority) = (Vec::new(), Vec::new(), None);
        let mut pairs: Vec<_> = (1..cards.len())
            .map(|lower| if down { (lower - 1, lower) } else { (lower, lower - 1) })
            .collect();
        if down {
            pairs.reverse();
        }
        for (from, to) in pairs {
            if moving.contains(&cards[from].number) && !moving.contains(&cards[to].number) {
                let (other, priority) = (cards[to].number.into(), cards[to].priority);
                steps.push(Step::Rank(RankTask {
                    task: cards[from].number.into(),
                    position: if down { Position::After(other) } else { Position::Before(other) },
                }));
                new_priority =
                    Some(priority).filter(|priority| *priority != cards[from].priority).or(new_priority);
                cards[from].priority = priority;
                moved.push(cards[from].clone());
                cards.swap(from, to);
            }
        }
        if !steps.is_empty() {
            let crossing =
                new_priority.map(|priority| format!(", which makes it {priority}")).unwrap_or_default();
            self.follow();
            apply(
                steps,
                format!("Moved {} {}{crossing}", name_of(&moved), if down { "down" } else { "up" }),
                cx,
            );
        }
    }
}
