//! Keys and the mouse on the board itself. What changes a task is in `triage` and `edits`.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{Board, filter};
use crate::{
    model::{Error, Status, TaskNumber},
    ops::project::UpdateProject,
    tui::{
        App,
        action::Action,
        context::Context,
        screen::Flow,
        task::TaskPane,
        triage,
        widgets::{Field, Form},
    },
};

impl Board {
    pub(in crate::tui) fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Filter => filter::open(self.filter_text(), cx),
            Action::SavedFilters => filter::pick_saved(cx),
            Action::Density => self.compact = !self.compact,
            Action::Back if !self.marked.is_empty() => self.marked.clear(),
            Action::Back => self.set_filter(String::new(), Default::default()),
            _ if self.view.is_none() && (self.stale || self.loading) && action != Action::Quit => {
                return Flow::Wait;
            }
            Action::Limit => self.edit_limit(cx),
            Action::New | Action::NewInForm => {
                triage::add(self.project(), self.selected_card(), action == Action::NewInForm, cx)
            }
            Action::Open
            | Action::Mark
            | Action::NextTask
            | Action::PreviousTask
            | Action::RankUp
            | Action::RankDown
                if self.is_unsettled() =>
            {
                return Flow::Wait;
            }
            Action::Open => self.selected.into_iter().for_each(|task| cx.open(TaskPane::new(task))),
            Action::Mark => self.mark(),
            Action::NextTask | Action::PreviousTask => {
                _ = self.step_on(self.selected, action == Action::NextTask, cx)
            }
            Action::RankUp | Action::RankDown => self.reorder(action == Action::RankDown, cx),
            _ => return self.navigate(action, cx),
        }
        Flow::Done
    }

    fn navigate(&mut self, action: Action, cx: &Context) -> Flow {
        let index = self.cursors[self.column.index()].index;
        let page = || {
            self.placed(self.column, self.column_areas()[self.column.index()], cx).len().div_ceil(2).max(1)
        };
        let beside = |steps| {
            self.column.step(steps).map_or((self.column, index), |status| {
                let cursor = self.cursors[status.index()];
                (status, cursor.index.clamp(cursor.top, cursor.top + self.capacity()))
            })
        };
        let (status, index) = match action {
            Action::Up => (self.column, index.saturating_sub(1)),
            Action::Down => (self.column, index + 1),
            Action::PageUp => (self.column, index.saturating_sub(page())),
            Action::PageDown => (self.column, index + page()),
            Action::Top => (self.column, 0),
            Action::Bottom => (self.column, usize::MAX),
            Action::Left => beside(-1),
            Action::Right => beside(1),
            _ => return Flow::Pass,
        };
        // A step is from the selected card, so it waits if that is about to be another.
        if self.is_unsettled()
            && (self.scope != self.shown_scope
                || (self.selected.is_some() && cx.writes == 0 && self.selected_card().is_none()))
        {
            return Flow::Wait;
        }
        self.expecting = false;
        self.select_at(status, index);
        Flow::Done
    }

    /// Selects the task that was below or above `from`, even if that has since moved or left the board.
    pub(in crate::tui) fn step_on(
        &mut self,
        from: Option<TaskNumber>,
        down: bool,
        cx: &Context,
    ) -> Option<TaskNumber> {
        match self.origin.filter(|origin| Some(origin.task) == from) {
            Some(origin) => {
                if down { origin.below } else { origin.above }.into_iter().for_each(|task| self.select(task))
            }
            // It has left, and the one that was below it is selected in its place.
            None if down && self.selected != from => {}
            None => _ = self.navigate(if down { Action::Down } else { Action::Up }, cx),
        }
        self.selected
    }

    fn mark(&mut self) {
        if let Some(card) = self.selected_card().cloned() {
            if self.marked.remove(&card.number).is_none() {
                self.marked.insert(card.number, card);
            }
            self.select_at(self.column, self.cursors[self.column.index()].index + 1);
        }
    }

    fn edit_limit(&self, cx: &mut Context) {
        let Some(project) = self.project() else {
            return cx.fail(Error::invalid(
                "a limit belongs to one project",
                format!("press {} to choose one", cx.key(Action::Project)),
            ));
        };
        let (status, id) = (self.column, project.id);
        let limit = project.limits.get(&status).map(u32::to_string).unwrap_or_default();
        let field = Field::line("limit", "", &limit).placeholder("a number of cards; empty for no limit");
        cx.open(Form::new(
            format!("Limit on {}", status.title()),
            vec![field],
            move |values, handle, caller| {
                let limit = Some(values.get("limit"))
                    .filter(|text| !text.trim().is_empty())
                    .map_or(Ok(0), |text| text.trim().parse());
                let limit = limit.map_err(|_| {
                    Error::invalid("that is not a number of cards", "write 3, or nothing for no limit")
                })?;
                handle.write(
                    caller,
                    UpdateProject {
                        project: id.to_string(),
                        limits: [(status, limit)].into(),
                        ..UpdateProject::default()
                    },
                )?;
                Ok(|app: &mut App| app.cx.confirm("Changed the limit"))
            },
        ));
    }

    /// With a task open beside the board, one click shows another there.
    pub(in crate::tui) fn point(&mut self, event: MouseEvent, beside_task: bool, cx: &mut Context) {
        let at = Position::new(event.column, event.row);
        let under = Status::ALL.into_iter().zip(self.column_areas()).find(|(_, area)| area.contains(at));
        match (event.kind, under) {
            (MouseEventKind::Down(MouseButton::Left), Some((status, area))) => {
                let clicked = self
                    .placed(status, area, cx)
                    .into_iter()
                    .find(|card| card.area.contains(at))
                    .map(|card| card.index);
                let card = clicked.and_then(|index| self.card_at(status, index)).cloned();
                // Selecting waits for the release, since it may shift the columns under a drag.
                self.drag = card.map(|card| (card, status));
                if self.drag.is_none() {
                    self.select_at(status, self.cursors[status.index()].top);
                }
            }
            (MouseEventKind::Drag(MouseButton::Left), Some((status, _))) => {
                self.drag.iter_mut().for_each(|(_, over)| *over = status)
            }
            (MouseEventKind::Up(MouseButton::Left), _) => {
                let Some(((card, _), (status, _))) = self.drag.take().zip(under) else { return };
                let (task, was_selected) = (card.number, self.selected == Some(card.number));
                self.select(task);
                if status != card.status {
                    let cards = if self.marked.contains_key(&task) { self.targets() } else { vec![card] };
                    self.move_cards(cards, |_| Some(status), cx);
                } else if beside_task {
                    cx.later(move |app| TaskPane::show(app, task));
                } else if was_selected {
                    cx.open(TaskPane::new(task));
                }
            }
            (MouseEventKind::ScrollDown | MouseEventKind::ScrollUp, Some((status, _))) => {
                let (step, last) = (
                    if event.kind == MouseEventKind::ScrollDown { 1 } else { -1 },
                    self.stretch(status).total.saturating_sub(1),
                );
                let cursor = &mut self.cursors[status.index()];
                let index = cursor.index.saturating_add_signed(step);
                cursor.top = cursor.top.saturating_add_signed(step).min(last);
                if status == self.column {
                    self.select_at(status, index);
                }
            }
            _ => {}
        }
    }
}
