//! The tester's walk through To test, one task at a time.

mod picture;
mod sheet;
mod verdicts;

use std::collections::BTreeMap;

use crossterm::event::MouseEvent;
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use self::{picture::Pictures, sheet::Part, verdicts::Acceptance};
use super::{
    App,
    action::{Action, Scope},
    context::Context,
    screen::{Flow, Placement, Screen},
    screens::Reader,
    task::{TaskPane, diff, open_outside},
    widgets::{List, frame, inside, put, rows, split_left, split_top},
};
use crate::{
    model::{Criterion, TaskNumber, Verdict},
    ops::{
        delivery::{Seen, Stop, Walk, WalkView},
        undo::Undo,
    },
};

/// From this width on, the picture is beside the text.
const WIDE: u16 = 110;

pub(super) struct WalkScreen {
    /// Those that are decided keep their place, so that the count goes up.
    order: Vec<TaskNumber>,
    decided: BTreeMap<TaskNumber, Verdict>,
    /// None stands for the first in To test, if there is one.
    current: Option<TaskNumber>,
    stop: Option<Stop>,
    /// The task as it was when the tester came to it.
    seen: Option<Seen>,
    /// The epoch in which `current` was read.
    read_in: Option<u64>,
    sheet: List<Part>,
    pictures: Pictures,
    is_zoomed: bool,
    area: Rect,
    text_area: Rect,
}

impl WalkScreen {
    pub fn starting_at(current: Option<TaskNumber>) -> Self {
        let (order, decided, stop, seen, read_in, pictures) = Default::default();
        Self {
            order,
            decided,
            current,
            stop,
            seen,
            read_in,
            sheet: List::new(),
            pictures,
            is_zoomed: false,
            area: Rect::ZERO,
            text_area: Rect::ZERO,
        }
    }

    fn go_to(&mut self, task: Option<TaskNumber>) {
        (self.current, self.seen, self.read_in, self.is_zoomed) = (task, None, None, false);
    }

    /// The nearest undecided task, going round the end.
    fn neighbour(&self, forward: bool) -> Option<TaskNumber> {
        let (count, at) = (self.order.len(), self.place());
        let around =
            (1..=count).map(|step| self.order[(at + if forward { step } else { count - step }) % count]);
        around.into_iter().find(|task| !self.decided.contains_key(task))
    }

    fn place(&self) -> usize {
        self.order.iter().position(|task| Some(*task) == self.current).unwrap_or(0)
    }

    fn leave_decided(&mut self, task: TaskNumber, verdict: Verdict) {
        self.decided.insert(task, verdict);
        self.go_to(self.neighbour(true));
    }

    fn criterion(&self) -> Option<&Criterion> {
        self.sheet.selected().and_then(|part| if let Part::Criterion(one) = part { Some(one) } else { None })
    }

    fn select_criterion(&mut self, wanted: impl Fn(&Criterion) -> bool) {
        self.sheet.select_where(|part| matches!(part, Part::Criterion(one) if wanted(one)));
        self.show_evidence();
    }

    fn show_evidence(&mut self) {
        let evidence = self.criterion().map(|one| one.attachments.clone()).unwrap_or_default();
        self.pictures.show_one_of(&evidence);
    }

    fn next_criterion(&mut self, cx: &Context) {
        let next = self.criterion().map(|one| one.number + 1);
        self.select_criterion(|one| Some(one.number) == next);
        self.sheet.reveal(cx);
    }

    fn receive(&mut self, WalkView { queue, stop }: WalkView, cx: &mut Context) {
        let task = stop.as_ref().map(|stop| stop.report.number);
        if task.is_none() && self.current.is_some() {
            cx.say("That task has been deleted");
            self.go_to(None);
            return self.refresh(cx);
        }
        let waiting: std::collections::BTreeSet<_> = queue.iter().copied().collect();
        self.decided.retain(|task, _| !waiting.contains(task));
        self.order.retain(|known| {
            waiting.contains(known) || self.decided.contains_key(known) || Some(*known) == task
        });
        let known: std::collections::BTreeSet<_> = self.order.iter().copied().collect();
        self.order.extend(queue.into_iter().filter(|task| !known.contains(task)));

        let parts =
            stop.as_ref().map(|stop| sheet::parts(stop, cx.canvas(self.area.width))).unwrap_or_default();
        self.pictures.set(stop.as_ref().map(|stop| stop.report.screenshots.clone()).unwrap_or_default());
        if task == self.stop.as_ref().map(|shown| shown.report.number) {
            self.sheet.set(parts);
        } else {
            self.sheet.replace(parts);
            self.select_criterion(|one| one.mark.is_none());
            self.sheet.reveal(cx);
        }
        let tally = |verdict| self.decided.values().filter(|given| **given == verdict).count();
        self.sheet.empty = match (tally(Verdict::Pass), tally(Verdict::Fail)) {
            (0, 0) => "Nothing is waiting in To test.".to_owned(),
            (accepted, rejected) => {
                format!("That was the last one: {accepted} accepted, {rejected} sent back.")
            }
        };
        self.seen = self.seen.take().or(stop.as_ref().map(|stop| stop.seen.clone()));
        (self.current, self.stop, self.read_in) = (task, stop, Some(cx.epoch));
    }

    fn undo(cx: &mut Context) {
        cx.write(Undo {}, |app, reply| {
            app.with(|walk: &mut Self, _| {
                if reply.task.is_some_and(|task| walk.order.contains(&task)) {
                    walk.go_to(reply.task);
                }
            });
            app.cx.say(reply.message);
        });
    }

    fn judge(&mut self, action: Action, cx: &mut Context) -> Flow {
        let Some(Stop { report, branches, .. }) = &self.stop else { return Flow::Pass };
        // No verdict is given on a criterion that is out of sight.
        if self.is_zoomed && matches!(action, Action::Pass | Action::Fail) {
            self.is_zoomed = false;
            return Flow::Done;
        }
        match (action, self.criterion()) {
            (Action::Pass, Some(one)) => verdicts::pass(report.number, one, cx),
            (Action::Fail, Some(one)) => verdicts::fail(report, one, cx),
            (Action::Pass | Action::Fail, None) => cx.say(format!(
                "It has no criteria: {} accepts it, and {} sends it back",
                cx.key(Action::Accept),
                cx.key(Action::Reject)
            )),
            (Action::Accept, _) => verdicts::accept(
                Acceptance { task: report.number, branches: branches.clone(), seen: self.seen.clone() },
                &report.criteria,
                cx,
            ),
            (Action::Diff, _) if branches.is_empty() => cx.say("It has no branch"),
            (Action::Diff, _) => {
                let title = format!("What {} changes", report.number);
                cx.awaited += 1;
                diff::load(branches.clone(), cx, |app, parts| {
                    app.cx.awaited -= 1;
                    app.open(Reader::new(title, parts));
                });
            }
            (Action::Reject, _) => verdicts::reject(report, self.seen.clone(), cx),
            (Action::Open, _) => cx.open(TaskPane::new(report.number)),
            (Action::Left | Action::Right, _) => self.pictures.step(action == Action::Right),
            (Action::Zoom, _) => self.is_zoomed ^= self.pictures.current().is_some(),
            (Action::OpenFile, _) => {
                self.pictures.current().into_iter().for_each(|file| open_outside(file.clone(), cx))
            }
            _ => {
                let flow = self.sheet.act(action, cx);
                self.show_evidence();
                return flow;
            }
        }
        Flow::Done
    }
}

impl Screen for WalkScreen {
    fn placement(&self, _: Size) -> Placement {
        Placement::Full
    }

    fn scopes(&self) -> Vec<Scope> {
        self.stop.iter().map(|_| Scope::Walk).chain([Scope::Moving, Scope::Anywhere]).collect()
    }

    fn is_ready(&self, cx: &Context) -> bool {
        // A verdict is on what the screen shows, so that must be the board as it is.
        cx.writes == 0 && self.read_in == Some(cx.epoch)
    }

    fn tested(&self) -> Option<TaskNumber> {
        self.current
    }

    fn refresh(&mut self, cx: &mut Context) {
        let (asked, epoch) = (self.current, cx.epoch);
        let request = Walk { task: asked, seen: self.seen.clone(), visitor: cx.visitor.clone() };
        let then = move |app: &mut App, view: crate::model::Result<WalkView>| {
            app.with(|walk: &mut Self, cx| match view.clone() {
                // Another read is on its way.
                _ if epoch != cx.epoch
                    || (asked != walk.current && (asked.is_some() || walk.read_in.is_none())) => {}
                Ok(_) if asked != walk.current => walk.refresh(cx),
                Ok(view) => walk.receive(view, cx),
                Err(error) => {
                    (walk.stop, walk.read_in) = (None, Some(epoch));
                    walk.sheet.replace([]);
                    cx.fail(error);
                }
            });
        };
        cx.read_with(|handle, caller| handle.read(caller, request), then);
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Back if self.is_zoomed => self.is_zoomed = false,
            Action::Walk => return Flow::Close,
            Action::Undo => Self::undo(cx),
            Action::Skip | Action::PreviousTask => match self.neighbour(action == Action::Skip) {
                next if next == self.current => cx.say("This is the only one left"),
                next => {
                    self.go_to(next);
                    self.refresh(cx);
                }
            },
            _ => return self.judge(action, cx),
        }
        Flow::Done
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        self.sheet.point(event, cx);
        self.show_evidence();
        Flow::Done
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        let warnings =
            self.stop.as_ref().map_or(0, |stop| sheet::warnings(stop, cx.canvas(inside(area).width)).len());
        let room = split_top(inside(area), rows(warnings)).1;
        let (text, picture) = match self.pictures.current() {
            None => (room, Rect::ZERO),
            Some(_) if self.is_zoomed => (Rect { height: 0, ..room }, room),
            Some(_) if room.width >= WIDE => split_left(room, room.width / 2),
            Some(_) => {
                // The picture has what the text leaves, and at least a quarter.
                let most = split_top(room, room.height - room.height / 4).0;
                self.sheet.arrange(most, cx);
                split_top(room, rows(self.sheet.used(cx) + 1).min(most.height))
            }
        };
        if !self.is_zoomed {
            self.sheet.arrange(text, cx);
            if std::mem::replace(&mut self.text_area, text) != text {
                self.sheet.reveal(cx);
            }
        }
        self.pictures.arrange(picture.inner(ratatui::layout::Margin::new(1, 0)));
    }

    fn arranged(&mut self, cx: &mut Context) {
        self.pictures.load_if_needed(cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        let place = self.stop.as_ref().map(|stop| {
            format!(": {} of {} · {}", self.place() + 1, self.order.len().max(1), stop.report.number)
        });
        frame(&format!("To test{}", place.unwrap_or_default()), self.area, buffer, cx);
        let room = inside(self.area);
        put(self.stop.iter().flat_map(|stop| sheet::warnings(stop, cx.canvas(room.width))), room, buffer);
        if !self.is_zoomed {
            self.sheet.draw(buffer, cx);
        }
        self.pictures.draw(buffer, cx);
    }
}
