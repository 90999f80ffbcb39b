//! The five columns: which cards are loaded, which one is selected, and which are marked.

mod card;
mod columns;
mod edits;
mod filter;
mod input;
mod view;

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use ratatui::layout::Rect;

use super::context::{Context, Effect};
use crate::{
    model::{Card, Id, Priority, Project, Result, Runner, Status, TaskNumber, Timestamp},
    ops::{
        board::{BoardView, Stretch, ViewBoard},
        task::Selection,
    },
};

/// Positions count from the top of the whole column, not from the top of what is loaded.
#[derive(Debug, Clone, Copy, Default)]
struct Cursor {
    index: usize,
    top: usize,
}

/// Where the selected card stood before it was last moved, so that triage can go on from there.
#[derive(Debug, Clone, Copy)]
struct Origin {
    task: TaskNumber,
    standing: (Status, Priority),
    above: Option<TaskNumber>,
    below: Option<TaskNumber>,
}

pub(super) struct Board {
    view: Option<BoardView>,
    column: Status,
    cursors: [Cursor; 5],
    /// The selection is a task, not a row: it goes wherever the task goes.
    selected: Option<TaskNumber>,
    origin: Option<Origin>,
    marked: BTreeMap<TaskNumber, Card>,
    filter: (String, Selection),
    compact: bool,
    /// Until when each card that someone else changed is highlighted.
    glow: HashMap<TaskNumber, Timestamp>,
    /// A card being dragged, and the column that it is over.
    drag: Option<(Card, Status)>,
    area: Rect,
    /// What is loaded may be out of date.
    stale: bool,
    loading: bool,
    /// Rises with the filter or the project. The view is of `shown_scope`.
    scope: u64,
    shown_scope: u64,
    /// A task is being added, and will be selected.
    expecting: bool,
    /// The next view holds a write of this board's own.
    wrote: bool,
    last_event: Option<Id>,
}

impl Board {
    pub fn new(cx: &Context) -> Self {
        Self {
            view: None,
            column: Status::Todo,
            cursors: Default::default(),
            selected: None,
            origin: None,
            marked: BTreeMap::new(),
            filter: Default::default(),
            compact: cx.config.board.compact.unwrap_or(false),
            glow: HashMap::new(),
            drag: None,
            area: Rect::ZERO,
            stale: false,
            loading: false,
            scope: 0,
            shown_scope: 0,
            expecting: false,
            wrote: false,
            last_event: None,
        }
    }

    pub fn has_loaded(&self) -> bool {
        self.view.is_some()
    }

    /// None when the board shows all projects.
    pub fn project(&self) -> Option<&Project> {
        self.view.as_ref()?.project.as_ref()
    }

    pub fn filter_text(&self) -> &str {
        &self.filter.0
    }

    /// How many things wait for a person.
    pub fn inbox(&self) -> usize {
        self.view.as_ref().map_or(0, |view| view.inbox)
    }

    pub fn runners(&self) -> &[Runner] {
        self.view.as_ref().map_or(&[], |view| &view.runners)
    }

    /// Whether a card shows a clock that is going.
    pub fn has_running_card(&self) -> bool {
        Status::ALL.iter().any(|status| self.stretch(*status).cards.iter().any(Card::is_running))
    }

    pub fn marked_count(&self) -> usize {
        self.marked.len()
    }

    pub fn is_glowing(&self, now: Timestamp) -> bool {
        self.glow.values().any(|until| *until > now)
    }

    fn stretch(&self, status: Status) -> &Stretch {
        const NONE: &Stretch = &Stretch { total: 0, unfiltered: 0, offset: 0, cards: Vec::new() };
        self.view.as_ref().map_or(NONE, |view| &view.columns[status.index()])
    }

    fn is_empty(&self) -> bool {
        Status::ALL.iter().all(|status| self.stretch(*status).total == 0)
    }

    fn card_at(&self, status: Status, index: usize) -> Option<&Card> {
        let stretch = self.stretch(status);
        stretch.cards.get(index.checked_sub(stretch.offset)?)
    }

    fn find(view: &BoardView, task: TaskNumber) -> Option<(Status, usize)> {
        let place = |(status, stretch): (Status, &Stretch)| {
            Some((status, stretch.offset + stretch.cards.iter().position(|card| card.number == task)?))
        };
        Status::ALL.into_iter().zip(&view.columns).find_map(place)
    }

    pub fn selected_card(&self) -> Option<&Card> {
        self.card_at(self.column, self.cursors[self.column.index()].index)
            .filter(|card| Some(card.number) == self.selected)
    }

    /// Whether it is not known yet which task a key would act on.
    pub fn is_unsettled(&self) -> bool {
        let is_unloaded = self.selected_card().is_none()
            && (self.selected.is_some() || self.stretch(self.column).total > 0);
        self.expecting
            || ((self.view.is_none() || self.scope != self.shown_scope || is_unloaded)
                && (self.stale || self.loading))
    }

    /// The marked cards, or else the selected one.
    pub fn targets(&self) -> Vec<Card> {
        if self.marked.is_empty() {
            self.selected_card().into_iter().cloned().collect()
        } else {
            self.marked.values().cloned().collect()
        }
    }

    fn select_at(&mut self, status: Status, index: usize) {
        let index = index.min(self.stretch(status).total.saturating_sub(1));
        (self.column, self.cursors[status.index()].index) = (status, index);
        let number_at = |index: Option<usize>| self.card_at(status, index?).map(|card| card.number);
        let (above, below) = (number_at(index.checked_sub(1)), number_at(Some(index + 1)));
        let here = self.card_at(status, index).map(|card| Origin {
            task: card.number,
            standing: (status, card.priority),
            above,
            below,
        });
        let has_moved = self
            .origin
            .zip(here)
            .is_some_and(|(origin, here)| origin.task == here.task && origin.standing != here.standing);
        self.selected = here.map(|here| here.task);
        if !has_moved {
            self.origin = here;
        }
    }

    /// Selects a task, wherever it is. If it is not on this board, the selection stays.
    pub fn select(&mut self, task: TaskNumber) {
        self.expecting = false;
        match self.view.as_ref().and_then(|view| Self::find(view, task)) {
            Some((status, index)) => self.select_at(status, index),
            None => (self.selected, self.stale) = (Some(task), true),
        }
    }

    pub fn expect_new_task(&mut self) {
        self.expecting = true;
    }

    pub fn stop_expecting(&mut self) {
        self.expecting = false;
    }

    pub fn note_own_write(&mut self) {
        self.wrote = true;
    }

    pub fn invalidate(&mut self) {
        self.stale = true;
    }

    pub fn set_filter(&mut self, text: String, selection: Selection) {
        if self.filter.1 != selection {
            self.rescope();
        }
        self.filter = (text, selection);
    }

    /// Other cards are about to be shown. The marks go, so that no action reaches a card out of sight.
    pub fn rescope(&mut self) {
        self.scope += 1;
        self.stale = true;
        self.cursors = Default::default();
        self.marked.clear();
    }

    /// How many cards a column can show at most.
    fn capacity(&self) -> usize {
        usize::from(self.area.height) / if self.compact { 1 } else { 3 } + 1
    }

    /// Whether a column is about to show cards that are not loaded.
    fn runs_short(&self) -> bool {
        Status::ALL.into_iter().any(|status| {
            let (stretch, top) = (self.stretch(status), self.cursors[status.index()].top);
            let margin = self.capacity() / 4;
            stretch.offset > top.saturating_sub(margin)
                || stretch.offset + stretch.cards.len() < stretch.total.min(top + self.capacity() + margin)
        })
    }

    pub fn load_if_needed(&mut self, cx: &mut Context) {
        let needed = self.stale
            || (cx.writes == 0
                && !cx.is_offline
                && !matches!(cx.notice, Some(super::context::Notice::Failed(_)))
                && self.runs_short());
        if self.loading || !needed {
            return;
        }
        (self.loading, self.stale) = (true, false);
        let request = ViewBoard {
            selection: self.filter.1.clone(),
            offsets: self.cursors.map(|cursor| cursor.top.saturating_sub(self.capacity())),
            limit: 3 * self.capacity(),
            focus: self.selected,
            marked: self.marked.keys().copied().collect(),
            since: self.last_event,
        };
        let (asked, epoch, scope) = (request.clone(), cx.epoch, self.scope);
        cx.read_with(
            |handle, caller| handle.read(caller, request),
            move |app, view| app.board.receive(view, &asked, (epoch, scope), &mut app.cx),
        );
    }

    fn receive(
        &mut self,
        view: Result<BoardView>,
        asked: &ViewBoard,
        (epoch, scope): (u64, u64),
        cx: &mut Context,
    ) {
        self.loading = false;
        let view = match view {
            Ok(view) => view,
            Err(error) => return cx.fail(error),
        };
        // A move is shown before it is written. A view from before that would make the card jump back.
        if cx.writes > 0 && self.view.is_some() && scope == self.shown_scope {
            return;
        }
        let place = self.selected.and_then(|task| Self::find(&view, task));
        if epoch != cx.epoch || (place.is_none() && self.selected.is_some() && self.selected != asked.focus) {
            self.stale = true;
            return;
        }
        let own = std::mem::take(&mut self.wrote);
        self.glow.retain(|_, until| *until > cx.now);
        let touched = view.touched.iter().filter(|(_, actor)| !own || *actor != cx.caller.actor);
        self.glow.extend(touched.map(|(task, _)| (*task, cx.now.plus(Duration::from_millis(2_500)))));
        self.marked.retain(|task, _| {
            !asked.marked.contains(task) || view.marked.iter().any(|card| card.number == *task)
        });
        for card in &view.marked {
            self.marked.entry(card.number).and_modify(|marked| marked.clone_from(card));
        }
        let is_new_scope = self.view.is_none() || scope != self.shown_scope;
        if let Some(alert) =
            cx.config.board.notify.filter(|_| !own && !is_new_scope && view.inbox > self.inbox())
        {
            cx.effects.push(Effect::Announce(alert, format!("{} for you", view.inbox)));
        }
        (self.last_event, self.shown_scope) = (view.last_event, scope);
        self.view = Some(view);
        for status in Status::ALL {
            let last = self.stretch(status).total.saturating_sub(1);
            let cursor = &mut self.cursors[status.index()];
            *cursor = Cursor { index: cursor.index.min(last), top: cursor.top.min(last) };
        }
        let has_cards = |status: &Status| self.stretch(*status).total > 0;
        let column = [self.column]
            .into_iter()
            .chain(Status::ALL)
            .find(has_cards)
            .filter(|_| is_new_scope)
            .unwrap_or(self.column);
        let (status, index) = place.unwrap_or((column, self.cursors[column.index()].index));
        self.select_at(status, index);
    }
}
