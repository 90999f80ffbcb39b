//! The project's memory, by tag.

use std::collections::BTreeMap;

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use crate::{
    model::{Error, Id, Memory, search::words},
    ops::memory::{AddMemory, DeleteMemory, ListMemory, UpdateMemory},
    render::{Line, Tone, fit, task::Canvas},
    tui::{
        App,
        action::{Action, Scope},
        context::Context,
        drafts::Base,
        screen::{Flow, Placement, Screen, Typed},
        widgets::{Field, Form, List, Row, Sidebar, frame, inside, put, split_left, split_top},
    },
};

impl Row for Memory {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        [vec![fit(canvas.memory_heading(self), canvas.width)], canvas.text(&self.body), vec![Line::default()]]
            .concat()
    }

    fn is(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

pub(super) struct MemoryScreen {
    /// None on the board of all projects.
    project: Option<Id>,
    /// None until they have been read.
    all: Option<Vec<Memory>>,
    /// Its first entry stands for every tag.
    tags: Sidebar,
    search: Field,
    is_searching: bool,
    list: List<Memory>,
    area: Rect,
}

impl MemoryScreen {
    pub fn new(project: Option<Id>) -> Self {
        Self {
            project,
            all: None,
            tags: Sidebar::default(),
            search: Field::line("", "", ""),
            is_searching: false,
            list: List::new(),
            area: Rect::ZERO,
        }
    }

    fn tag(&self) -> Option<&str> {
        self.tags.entries.get(self.tags.chosen).and_then(|(name, _)| name.strip_prefix('#'))
    }

    fn receive(&mut self, entries: Vec<Memory>, cx: &Context) {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        entries
            .iter()
            .flat_map(|entry| entry.tags.iter())
            .for_each(|tag| *counts.entry(format!("#{}", tag.to_lowercase())).or_default() += 1);
        let chosen = self.tags.entries.get(self.tags.chosen).map(|(name, _)| name.clone());
        let tags = [("All".to_owned(), entries.len())].into_iter().chain(counts);
        self.tags.entries = tags.map(|(name, count)| (name, count.to_string())).collect();
        self.tags.chosen =
            self.tags.entries.iter().position(|(name, _)| Some(name) == chosen.as_ref()).unwrap_or(0);
        self.list.empty = if entries.is_empty() {
            format!(
                "Nothing is remembered yet. Press {} to add what every agent should know.",
                cx.key(Action::New)
            )
        } else {
            "No entry matches.".to_owned()
        };
        self.all = Some(entries);
        self.relist();
    }

    fn relist(&mut self) {
        let search = self.search.value();
        let matches = |entry: &&Memory| {
            let texts = || entry.tags.iter().chain(entry.key.as_deref()).chain([entry.body.as_str()]);
            let has = |wanted: &str| texts().flat_map(words).any(|(_, word)| word.starts_with(wanted));
            self.tag().is_none_or(|tag| entry.tags.has(tag)) && words(&search).all(|(_, wanted)| has(&wanted))
        };
        let shown: Vec<_> = self.all.iter().flatten().filter(matches).cloned().collect();
        if self.list.is_at_start() { self.list.replace(shown) } else { self.list.set(shown) }
    }

    fn choose_tag(&mut self, index: usize) {
        self.tags.chosen = index.min(self.tags.entries.len().saturating_sub(1));
        self.list.replace([]);
        self.relist();
    }

    /// The sidebar, the search line and the entries.
    fn areas(&self) -> (Rect, Rect, Rect) {
        let (sidebar, main) = Sidebar::split(inside(self.area));
        let (search, entries) =
            split_top(main, if self.is_searching || self.search.is_changed() { 2 } else { 0 });
        (sidebar, split_top(search, 1).0, entries)
    }

    fn add(&self, cx: &mut Context) {
        let Some(project) = self.project.or(self.list.selected().map(|entry| entry.project_id)) else {
            return cx.fail(Error::invalid(
                "memory belongs to one project",
                format!("press {} to choose one", cx.key(Action::Project)),
            ));
        };
        let form = Form::new(
            "New memory entry",
            fields("", self.tag().unwrap_or_default()),
            move |values, handle, caller| {
                handle.write(
                    &caller.clone().in_project(project),
                    AddMemory { body: values.get("body"), tags: values.get("tags").parse()? },
                )?;
                Ok(|app: &mut App| app.cx.confirm("Added the entry"))
            },
        );
        cx.open(form.drafted(format!("new-memory-{project}"), Base::default(), cx));
    }
}

fn fields(body: &str, tags: &str) -> Vec<Field> {
    vec![Field::text("body", "Text", body), Field::line("tags", "Tags", tags).placeholder("arch, decisions")]
}

fn edit_form(entry: &Memory, cx: &Context) -> Form {
    let id = entry.id;
    let form = Form::new(
        "Edit the memory entry",
        fields(&entry.body, &entry.tags.to_string()),
        move |values, handle, caller| {
            let tags = values.changed("tags").map(|tags| tags.parse()).transpose()?;
            handle.write(
                caller,
                UpdateMemory { id, body: values.changed("body"), tags, if_body: values.base.text.clone() },
            )?;
            Ok(|app: &mut App| app.cx.say("Saved the entry"))
        },
    );
    form.drafted(format!("memory-{id}"), Base { text: Some(entry.body.clone()), ..Base::default() }, cx)
}

impl Screen for MemoryScreen {
    fn placement(&self, _: Size) -> Placement {
        Placement::Full
    }

    fn scopes(&self) -> Vec<Scope> {
        if self.is_searching {
            vec![Scope::Search]
        } else {
            vec![Scope::Memory, Scope::Moving, Scope::Anywhere]
        }
    }

    fn takes_text(&self) -> bool {
        self.is_searching
    }

    fn refresh(&mut self, cx: &mut Context) {
        cx.read_with(
            |handle, caller| handle.read(caller, ListMemory::default()),
            |app, reply| {
                let entries =
                    reply.map(|reply| reply.entries).map_err(|error| app.cx.fail(error)).unwrap_or_default();
                app.with(|screen: &mut Self, cx| screen.receive(entries.clone(), cx));
            },
        );
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match (action, self.list.selected()) {
            (Action::Memory, _) => return Flow::Close,
            (Action::Filter | Action::Submit, _) => self.is_searching = action == Action::Filter,
            (Action::Back, _) if self.is_searching || self.search.is_changed() => {
                self.is_searching = false;
                self.search.set("");
                self.relist();
            }
            (Action::Back | Action::Quit, _) => return Flow::Pass,
            _ if self.all.is_none() => return Flow::Wait,
            (Action::Left, _) => self.choose_tag(self.tags.chosen.saturating_sub(1)),
            (Action::Right, _) => self.choose_tag(self.tags.chosen + 1),
            (Action::New, _) => self.add(cx),
            (Action::Edit, Some(entry)) => cx.open(edit_form(entry, cx)),
            (Action::Delete, Some(entry)) => cx.change(DeleteMemory { id: entry.id }, "Deleted the entry"),
            _ => return self.list.act(action, cx),
        }
        Flow::Done
    }

    fn type_in(&mut self, typed: Typed, _: &mut Context) {
        if self.is_searching {
            self.search.type_in(typed);
            self.relist();
        }
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        let (sidebar, ..) = self.areas();
        match self.tags.entry_at(sidebar, event.row) {
            Some(index)
                if event.column < sidebar.right() && matches!(event.kind, MouseEventKind::Down(_)) =>
            {
                self.choose_tag(index)
            }
            _ => drop(self.list.point(event, cx)),
        }
        Flow::Done
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.search.set_focus(self.is_searching);
        self.list.arrange(self.areas().2, cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        frame("Memory", self.area, buffer, cx);
        let (sidebar, search, _) = self.areas();
        self.tags.draw(sidebar, buffer, cx);
        let (prompt, input) = split_left(search, 3);
        put([Line::from(cx.theme.span(Tone::Accent, " /"))], prompt, buffer);
        self.search.draw(input, buffer, cx);
        self.list.draw(buffer, cx);
    }
}
