//! The project's docs, each with its versions.

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use crate::{
    model::{Caller, Doc, DocumentKind, Id},
    ops::{Handle, doc::ListDocs, plan::ShowHistory, task::PlanHistory},
    tui::{
        action::{Action, Scope},
        context::Context,
        screen::{Flow, Placement, Screen},
        widgets::{Owner, Sidebar, Versions, frame, inside},
    },
};

pub(super) struct DocsScreen {
    /// None on the board of all projects.
    project: Option<Id>,
    /// By title, so that editing one does not move it.
    docs: Vec<Doc>,
    titles: Sidebar,
    versions: Versions,
    /// How many reads are under way.
    loading: usize,
    area: Rect,
}

impl DocsScreen {
    pub fn new(project: Option<Id>) -> Self {
        Self {
            project,
            docs: Vec::new(),
            titles: Sidebar::default(),
            versions: Versions::new(DocumentKind::Doc),
            loading: 0,
            area: Rect::ZERO,
        }
    }

    fn choose(&mut self, index: usize, cx: &mut Context) {
        if index < self.docs.len() {
            self.titles.chosen = index;
            self.refresh(cx);
        }
    }

    fn receive(&mut self, docs: Vec<Doc>, history: Option<PlanHistory>, cx: &Context) {
        self.titles.entries =
            docs.iter().map(|doc| (doc.title.clone(), format!("v{}", doc.current_version))).collect();
        self.titles.chosen = docs
            .iter()
            .position(|doc| Some(doc.id) == history.as_ref().map(|history| history.id))
            .unwrap_or(0);
        let project = self.project.or(docs.get(self.titles.chosen).map(|doc| doc.project_id));
        self.versions.set(project.map(Owner::Project), history.into_iter().collect(), cx);
        self.docs = docs;
    }
}

impl Screen for DocsScreen {
    fn placement(&self, _: Size) -> Placement {
        Placement::Full
    }

    fn scopes(&self) -> Vec<Scope> {
        vec![Scope::Docs, Scope::Versions, Scope::Moving, Scope::Anywhere]
    }

    fn refresh(&mut self, cx: &mut Context) {
        let chosen = self.docs.get(self.titles.chosen).map(|doc| doc.id);
        let read = move |handle: &mut Handle, caller: &Caller| {
            let mut docs = handle.read(caller, ListDocs {})?.docs;
            docs.sort_by_key(|doc| doc.title.to_lowercase());
            let id = docs.iter().find(|doc| Some(doc.id) == chosen).or(docs.first()).map(|doc| doc.id);
            let history = |id| {
                handle
                    .read(caller, ShowHistory { kind: DocumentKind::Doc, id })
                    .map(|history| PlanHistory { id, versions: history.versions })
            };
            Ok((docs, id.map(history).transpose()?))
        };
        self.loading += 1;
        cx.read_with(read, |app, reply| {
            let (docs, history) = reply.map_err(|error| app.cx.fail(error)).unwrap_or_default();
            app.with(|screen: &mut Self, cx| {
                screen.loading = screen.loading.saturating_sub(1);
                if screen.loading == 0 {
                    screen.receive(docs.clone(), history.clone(), cx);
                }
            });
        });
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Docs => return Flow::Close,
            Action::Back | Action::Quit => return Flow::Pass,
            _ if self.loading > 0 => return Flow::Wait,
            Action::Left => self.choose(self.titles.chosen.saturating_sub(1), cx),
            Action::Right => self.choose(self.titles.chosen + 1, cx),
            _ => return self.versions.act(action, cx),
        }
        Flow::Done
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        let (sidebar, _) = Sidebar::split(inside(self.area));
        match self.titles.entry_at(sidebar, event.row) {
            Some(index)
                if event.column < sidebar.right() && matches!(event.kind, MouseEventKind::Down(_)) =>
            {
                self.choose(index, cx)
            }
            _ => self.versions.point(event, cx),
        }
        Flow::Done
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.versions.arrange(Sidebar::split(inside(area)).1, cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        frame("Docs", self.area, buffer, cx);
        self.titles.draw(Sidebar::split(inside(self.area)).0, buffer, cx);
        self.versions.draw(buffer, cx);
    }
}
