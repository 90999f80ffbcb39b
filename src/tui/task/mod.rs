//! One task, open beside the board or over it.

mod comments;
pub(super) mod diff;
mod files;
mod overview;
mod work;

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect, Size},
};

pub(super) use self::files::open_outside;
use self::{
    comments::Comments,
    diff::Diff,
    files::Files,
    overview::Part,
    work::{Log, Step},
};
use super::{
    App,
    action::{Action, Scope},
    context::Context,
    screen::{Flow, Placement, Screen},
    widgets::{Links, List, Owner, Versions, frame, inside, put, rows, split_top},
};
use crate::{
    model::{Card, DocumentKind, Error, ErrorCode, Result, TaskNumber, keywords},
    ops::task::{OpenTask, TaskDossier},
    render::{Line, Tone, plain, span, spread, wrap},
};

keywords! {
    Tab, "tab" {
        Overview = "Task",
        Comments = "Comments",
        Log = "Log",
        Progress = "Progress",
        Diff = "Diff",
        Plans = "Plans",
        Links = "Links",
        Files = "Files",
        Activity = "Activity",
    }
}

pub(super) struct TaskPane {
    number: TaskNumber,
    /// None until the task has been read, and again if it is deleted.
    card: Option<Card>,
    fault: Option<Error>,
    tab: Tab,
    /// The tabs that there are, and how many things each holds. Those about an agent's work come with that work.
    tabs: Vec<(Tab, usize)>,
    overview: List<Part>,
    comments: Comments,
    plans: Versions,
    links: Links,
    files: Files,
    activity: Links,
    log: Log,
    progress: List<Step>,
    diff: Diff,
    /// A read is under way, and whether another must follow it.
    loading: Option<bool>,
    area: Rect,
}

impl TaskPane {
    pub fn new(number: TaskNumber) -> Self {
        Self {
            number,
            card: None,
            fault: None,
            tab: Tab::Overview,
            tabs: Vec::new(),
            overview: List::new(),
            comments: Comments::new(),
            plans: Versions::new(DocumentKind::Plan),
            links: Links::new(),
            files: Files::new(number),
            activity: Links::new(),
            log: Log::new(),
            progress: List::new(),
            diff: Diff::new(),
            loading: None,
            area: Rect::ZERO,
        }
    }

    /// Shows another task in place of those that are open, on the same tab.
    pub fn show(app: &mut App, task: TaskNumber) {
        let mut tab = Tab::Overview;
        app.with(|pane: &mut Self, _| tab = pane.tab);
        app.screens.clear();
        app.open(Self { tab, ..Self::new(task) });
    }

    fn receive(&mut self, dossier: Result<TaskDossier>, cx: &mut Context) {
        if self.loading.take() == Some(true) {
            self.refresh(cx);
        }
        let TaskDossier {
            mut task,
            plans,
            attachments,
            tree,
            events,
            criteria,
            seconds,
            progress,
            runs,
            branches,
            attention,
        } = match dossier {
            Ok(dossier) => dossier,
            Err(error) if error.code == ErrorCode::NotFound || self.card.is_none() => {
                return (self.card, self.fault) = (None, Some(error));
            }
            Err(error) => return cx.fail(error),
        };
        (self.card, self.fault) = (Some(Card { attention: attention.clone(), ..Card::from(&task) }), None);
        let count = |tab| match tab {
            Tab::Overview | Tab::Activity => Some(0),
            Tab::Comments => Some(task.comments.len()),
            Tab::Plans => Some(plans.len()),
            Tab::Links => Some(task.links.len()),
            Tab::Files => Some(attachments.len()),
            Tab::Log => runs.first().map(|_| 0),
            Tab::Progress => progress.first().map(|_| 0),
            Tab::Diff => branches.first().map(|_| 0),
        };
        self.tabs = Tab::ALL.into_iter().filter_map(|tab| Some((tab, count(tab)?))).collect();
        self.tab = count(self.tab).map_or(Tab::Overview, |_| self.tab);
        let work = overview::Work { branches: branches.clone(), attention, seconds };
        self.log.set(runs.into_iter().next());
        self.progress.set(progress.into_iter().enumerate().map(|(age, entry)| Step(entry, age == 0)));
        (self.diff.branches, self.diff.is_stale) = (branches, true);
        self.links.set(overview::links(&task, &tree));
        self.links.empty(format!(
            "No subtasks or dependencies. {} sets a parent, and {} a task to wait for.",
            cx.key(Action::Parent),
            cx.key(Action::Needs)
        ));
        self.activity.set(overview::activity(&task, events));
        self.files.set(attachments, cx);
        let comments = std::mem::take(&mut task.comments);
        let owner = Owner::Task(task.number, task.id);
        self.overview.set(overview::parts(task, criteria, work, &plans, &comments));
        self.comments.set(comments, cx);
        self.plans.set(Some(owner), plans, cx);
    }

    fn step_tab(&mut self, forward: bool) {
        let mut tabs: Vec<_> = self.tabs.iter().map(|(tab, _)| *tab).collect();
        if !forward {
            tabs.reverse();
        }
        self.tab = tabs
            .iter()
            .skip_while(|tab| **tab != self.tab)
            .nth(1)
            .or(tabs.first())
            .copied()
            .unwrap_or(self.tab);
    }

    /// As many as fit, from the first one that leaves room for the open tab.
    fn tab_labels(&self) -> Vec<(Tab, String)> {
        let room = usize::from(inside(self.area).width);
        let labels = |gap: &str| -> Vec<_> {
            let label = |&(tab, count): &(Tab, usize)| {
                (tab, if count == 0 { format!("{gap}{tab} ") } else { format!("{gap}{tab} {count} ") })
            };
            self.tabs.iter().map(label).collect()
        };
        let width = |labels: &[(Tab, String)]| labels.iter().map(|(_, label)| label.len()).sum::<usize>();
        let mut shown = Some(labels(" ")).filter(|roomy| width(roomy) <= room).unwrap_or_else(|| labels(""));
        while let Some(open @ 1..) = shown.iter().position(|(tab, _)| *tab == self.tab)
            && width(&shown[..=open]) > room
        {
            shown.remove(0);
        }
        shown
    }
}

impl Screen for TaskPane {
    fn placement(&self, _: Size) -> Placement {
        Placement::Side
    }

    fn scopes(&self) -> Vec<Scope> {
        let own = match self.tab {
            Tab::Overview | Tab::Activity | Tab::Log | Tab::Progress | Tab::Diff => None,
            Tab::Comments => Some(Scope::Comments),
            Tab::Plans => Some(Scope::Versions),
            Tab::Links => Some(Scope::Links),
            Tab::Files => Some(Scope::Files),
        };
        let running = self.card.as_ref().filter(|card| card.is_running()).map(|_| Scope::Running);
        own.into_iter()
            .chain(running)
            .chain([Scope::Task, Scope::Cards, Scope::Moving, Scope::Anywhere])
            .collect()
    }

    fn subject(&self) -> Option<Card> {
        self.card.clone()
    }

    fn refresh(&mut self, cx: &mut Context) {
        if self.loading.replace(true).is_some() {
            return;
        }
        self.loading = Some(false);
        let number = self.number;
        cx.read_with(
            move |handle, caller| handle.read(caller, OpenTask { task: number.into() }),
            move |app, dossier| {
                // Each open pane has asked for itself, so each answer goes to one that is waiting.
                let mut dossier = Some(dossier);
                app.with(|pane: &mut Self, cx| {
                    if let Some(dossier) =
                        dossier.take_if(|_| pane.number == number && pane.loading.is_some())
                    {
                        pane.receive(dossier, cx);
                    }
                });
            },
        );
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::NextTab | Action::Right | Action::PreviousTab | Action::Left
                if self.tabs.is_empty() && self.fault.is_none() =>
            {
                return Flow::Wait;
            }
            Action::NextTab | Action::Right => self.step_tab(true),
            Action::PreviousTab | Action::Left => self.step_tab(false),
            Action::NextTask | Action::PreviousTask => {
                let from = self.number;
                cx.later(move |app| {
                    let next = app.board.step_on(Some(from), action == Action::NextTask, &app.cx);
                    next.into_iter().for_each(|task| Self::show(app, task));
                });
            }
            Action::Back | Action::Quit => return Flow::Pass,
            _ if self.card.is_none() && self.fault.is_none() => return Flow::Wait,
            // Its column is about to be another, and a move is from the column.
            Action::MoveLeft | Action::MoveRight if self.loading.is_some() || cx.writes > 0 => {
                return Flow::Wait;
            }
            _ => {
                return match self.tab {
                    Tab::Overview => self.overview.act(action, cx),
                    Tab::Comments => self.comments.act(action, cx),
                    Tab::Plans => self.plans.act(action, cx),
                    Tab::Links => self.links.act(action, cx),
                    Tab::Files => self.files.act(action, cx),
                    Tab::Activity => self.activity.act(action, cx),
                    Tab::Log => self.log.list.act(action, cx),
                    Tab::Progress => self.progress.act(action, cx),
                    Tab::Diff => self.diff.list.act(action, cx),
                };
            }
        }
        Flow::Done
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        let inner = inside(self.area);
        if event.row == inner.y && matches!(event.kind, MouseEventKind::Down(_)) {
            let mut right = usize::from(inner.x);
            let reaches = |(_, label): &(Tab, String)| {
                right += label.len();
                usize::from(event.column) < right
            };
            self.tab = self.tab_labels().into_iter().find(reaches).map_or(self.tab, |(tab, _)| tab);
            return Flow::Done;
        }
        let opens = match self.tab {
            Tab::Overview => self.overview.point(event, cx),
            Tab::Comments => self.comments.list.point(event, cx),
            Tab::Links => self.links.list.point(event, cx),
            Tab::Files => self.files.list.point(event, cx),
            Tab::Activity => self.activity.list.point(event, cx),
            Tab::Log => self.log.list.point(event, cx),
            Tab::Progress => self.progress.point(event, cx),
            Tab::Diff => self.diff.list.point(event, cx),
            Tab::Plans => {
                self.plans.point(event, cx);
                false
            }
        };
        if opens { self.act(Action::Open, cx) } else { Flow::Done }
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        let content = split_top(inside(area), 2).1;
        match self.tab {
            Tab::Overview => self.overview.arrange(content, cx),
            Tab::Comments => self.comments.list.arrange(content, cx),
            Tab::Plans => self.plans.arrange(content, cx),
            Tab::Links => self.links.list.arrange(content, cx),
            Tab::Files => self.files.list.arrange(content, cx),
            Tab::Activity => self.activity.list.arrange(content, cx),
            Tab::Log => {
                let heading = self.log.heading(cx.canvas(content.width.saturating_sub(2)));
                self.log.list.arrange(split_top(content, rows(heading.len())).1, cx);
            }
            Tab::Progress => self.progress.arrange(content, cx),
            Tab::Diff => self.diff.list.arrange(content, cx),
        }
    }

    fn arranged(&mut self, cx: &mut Context) {
        let number = self.number;
        if self.tab == Tab::Log
            && let Some((run, request)) = self.log.due()
        {
            let asked = (run, request.after);
            cx.read_with(
                |handle, caller| handle.read(caller, request),
                move |app, log| {
                    app.with(|pane: &mut Self, cx| pane.log.receive(asked, log.as_ref().ok(), cx))
                },
            );
        }
        if self.tab == Tab::Diff && self.diff.is_due(cx.now) {
            diff::load(self.diff.branches.clone(), cx, move |app, parts| {
                let mut parts = Some(parts);
                app.with(|pane: &mut Self, _| {
                    parts
                        .take_if(|_| pane.number == number)
                        .into_iter()
                        .for_each(|parts| pane.diff.list.set(parts))
                });
            });
        }
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        let title = self
            .card
            .as_ref()
            .filter(|_| self.tab != Tab::Overview)
            .map_or(self.number.to_string(), |card| format!("{}  {}", card.number, card.title));
        frame(&title, self.area, buffer, cx);
        let inner = inside(self.area);
        if let Some(fault) = &self.fault {
            return put(wrap(&[plain(format!(" {fault}"))], inner.width.into()), inner, buffer);
        }
        let style = |tab| {
            if tab == self.tab {
                cx.theme.style(Tone::Accent).bold().reversed()
            } else {
                cx.theme.style(Tone::Muted)
            }
        };
        let tabs: Line = self.tab_labels().into_iter().map(|(tab, label)| span(label, style(tab))).collect();
        let key = Some(cx.theme.muted(format!("{} › ", cx.key(Action::NextTab))))
            .filter(|key| tabs.width() + key.width() < inner.width.into());
        put([spread(tabs, key.unwrap_or_default(), inner.width.into())], inner, buffer);
        match self.tab {
            Tab::Overview => self.overview.draw(buffer, cx),
            Tab::Comments => self.comments.list.draw(buffer, cx),
            Tab::Plans => self.plans.draw(buffer, cx),
            Tab::Links => self.links.list.draw(buffer, cx),
            Tab::Files => self.files.list.draw(buffer, cx),
            Tab::Activity => self.activity.list.draw(buffer, cx),
            Tab::Log => {
                let content = split_top(inner, 2).1.inner(Margin::new(1, 0));
                put(self.log.heading(cx.canvas(content.width)), content, buffer);
                self.log.list.draw(buffer, cx);
            }
            Tab::Progress => self.progress.draw(buffer, cx),
            Tab::Diff => self.diff.list.draw(buffer, cx),
        }
    }
}
