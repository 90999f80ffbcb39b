//! The versions of plans or of a doc: a list, and under it the chosen one's text or its changes.

use crossterm::event::MouseEvent;
use ratatui::{buffer::Buffer, layout::Rect};

use super::{Field, Form, List, Prose, Row, put, rows, split_top};
use crate::{
    model::{Caller, DocumentKind, Id, Result, TaskNumber, Version, import::Draft},
    ops::{
        Handle,
        doc::{AddDoc, UpdateDoc},
        plan::{AddPlan, DeleteDocument, UpdatePlan},
        task::PlanHistory,
    },
    render::{Line, Tone, fit, plain, spread, task::Canvas},
    tui::{App, action::Action, context::Context, drafts::Base, screen::Flow},
};

/// What a new one would belong to.
#[derive(Clone, Copy)]
pub(in crate::tui) enum Owner {
    Task(TaskNumber, Id),
    Project(Id),
}

#[derive(PartialEq)]
enum Entry {
    Title(String),
    Version { document: Id, version: Box<Version>, is_base: bool },
}

impl Row for Entry {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        vec![match self {
            Self::Title(title) => fit(canvas.heading(title), canvas.width),
            Self::Version { version, is_base, .. } => spread(
                canvas.version_heading(version),
                canvas.theme.span(Tone::Accent, if *is_base { "● base" } else { "" }),
                canvas.width,
            ),
        }]
    }

    fn is(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Version { version: a, .. }, Self::Version { version: b, .. }) if a.id == b.id)
    }

    fn is_selectable(&self) -> bool {
        matches!(self, Self::Version { .. })
    }
}

pub(in crate::tui) struct Versions {
    kind: DocumentKind,
    owner: Option<Owner>,
    histories: Vec<PlanHistory>,
    list: List<Entry>,
    text: List<Prose>,
    shows_diff: bool,
    /// The version that others are compared with, instead of each with the one before it.
    base: Option<Id>,
    /// The version whose text or changes are shown, and the one that it is compared with.
    shown: Option<(Id, Option<Id>)>,
    caption: String,
    rule: Rect,
}

impl Versions {
    pub fn new(kind: DocumentKind) -> Self {
        Self {
            kind,
            owner: None,
            histories: Vec::new(),
            list: List::new(),
            text: List::new(),
            shows_diff: false,
            base: None,
            shown: None,
            caption: String::new(),
            rule: Rect::ZERO,
        }
    }

    pub fn set(&mut self, owner: Option<Owner>, histories: Vec<PlanHistory>, cx: &Context) {
        (self.owner, self.histories) = (owner, histories);
        self.list.empty = format!("No {}s yet. Press {} to write one.", self.kind, cx.key(Action::New));
        self.list_versions();
    }

    fn list_versions(&mut self) {
        let of_history = |history: &PlanHistory| {
            let title = history.versions.last().map(|newest| Entry::Title(newest.title.clone()));
            let entry = |version: &Version| Entry::Version {
                document: history.id,
                version: Box::new(version.clone()),
                is_base: Some(version.id) == self.base,
            };
            title.into_iter().chain(history.versions.iter().rev().map(entry)).collect::<Vec<_>>()
        };
        let entries: Vec<_> = self.histories.iter().rev().flat_map(of_history).collect();
        // Someone who is looking at the newest version wants to see a newer one.
        if self.list.is_at_start() && self.base.is_none() {
            self.list.replace(entries)
        } else {
            self.list.set(entries)
        }
    }

    /// The chosen version, and all the versions of its plan or doc.
    fn chosen(&self) -> Option<(&Version, &PlanHistory)> {
        let Entry::Version { document, version, .. } = self.list.selected()? else { return None };
        Some((version, self.histories.iter().find(|history| history.id == *document)?))
    }

    fn show_chosen(&mut self) {
        let Some((version, history)) = self.chosen() else {
            self.shown = None;
            return self.text.replace([]);
        };
        let base = self
            .histories
            .iter()
            .flat_map(|history| &history.versions)
            .find(|base| Some(base.id) == self.base && base.id != version.id);
        let other = base
            .or_else(|| history.versions.iter().rfind(|earlier| earlier.version < version.version))
            .filter(|_| self.shows_diff);
        let shown = Some((version.id, other.map(|other| other.id)));
        if shown == self.shown {
            return;
        }
        let (caption, text) = match other {
            Some(other) => {
                let (old, new) =
                    if other.version > version.version { (version, other) } else { (other, version) };
                (
                    format!("changes from v{} to v{}", old.version, new.version),
                    vec![Prose::Diff(old.body.clone(), new.body.clone())],
                )
            }
            None => (format!("text of v{}", version.version), Prose::markdown(&version.body).collect()),
        };
        (self.caption, self.shown) = (caption, shown);
        self.text.replace(text);
    }

    pub fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        let kind = self.kind;
        match (action, self.chosen()) {
            (Action::New, _) => self.owner.into_iter().for_each(|owner| cx.open(new_form(kind, owner, cx))),
            (Action::Diff, _) => self.shows_diff = !self.shows_diff,
            (Action::Mark, Some((version, _))) => {
                self.base = Some(version.id).filter(|id| Some(*id) != self.base);
                self.shows_diff = self.base.is_some();
                self.list_versions();
            }
            (Action::Edit, Some((version, history))) => cx.open(edit_form(kind, version, history, cx)),
            (Action::Restore, Some((version, history))) if history.versions.last() == Some(version) => {
                cx.say("This is already the newest version")
            }
            (Action::Restore, Some((version, history))) => {
                let (id, seen, note) = (
                    history.id,
                    history.versions.last().map(|newest| newest.version),
                    format!("restored v{}", version.version),
                );
                let draft = Draft {
                    title: version.title.clone(),
                    body: version.body.clone(),
                    change_note: note.clone(),
                    ..Draft::default()
                };
                let restore =
                    move |handle: &mut Handle, caller: &Caller| revise(kind, id, draft, seen, handle, caller);
                cx.write_with(restore, move |app, new| {
                    app.on_success(new, |app, new| app.cx.confirm(format!("{note} as v{new}")))
                });
            }
            (Action::Delete, Some((version, history))) => cx.change(
                DeleteDocument { kind, id: history.id },
                format!("Deleted the {kind} “{}”", version.title),
            ),
            // With nothing here, these must not fall through to the task itself.
            (Action::Edit | Action::Delete | Action::Restore | Action::Mark, None) => {}
            (Action::Up | Action::Down, _) if self.list.len() > 2 => return self.list.act(action, cx),
            _ => return self.text.act(action, cx),
        }
        Flow::Done
    }

    pub fn point(&mut self, event: MouseEvent, cx: &Context) {
        if event.row < self.rule.y {
            self.list.point(event, cx)
        } else {
            self.text.point(event, cx)
        };
    }

    pub fn arrange(&mut self, area: Rect, cx: &Context) {
        let (list, rest) = split_top(area, rows(self.list.len().max(2)).min((area.height / 3).max(2)));
        let (rule, text) = split_top(rest, 1);
        self.rule = rule;
        self.show_chosen();
        self.list.arrange(list, cx);
        self.text.arrange(text, cx);
    }

    pub fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        self.list.draw(buffer, cx);
        if self.shown.is_some() {
            let rule = vec![
                cx.theme.muted("─ "),
                plain(&self.caption),
                cx.theme.muted(format!(" {}", "─".repeat(self.rule.width.into()))),
            ];
            put([Line::from(rule)], self.rule, buffer);
            self.text.draw(buffer, cx);
        }
    }
}

/// Gives the new version's number.
fn revise(
    kind: DocumentKind,
    id: Id,
    Draft { title, body, change_note, .. }: Draft,
    if_version: Option<u32>,
    handle: &mut Handle,
    caller: &Caller,
) -> Result<u32> {
    match kind {
        DocumentKind::Plan => Ok(handle
            .write(caller, UpdatePlan { id, title: Some(title), body, change_note, if_version })?
            .current_version),
        DocumentKind::Doc => Ok(handle
            .write(caller, UpdateDoc { id, title: Some(title), body: Some(body), change_note, if_version })?
            .current_version),
    }
}

fn edit_form(kind: DocumentKind, version: &Version, history: &PlanHistory, cx: &Context) -> Form {
    let (id, newest) = (history.id, history.versions.last().map(|newest| newest.version));
    let fields = vec![
        Field::line("title", "Title", &version.title),
        Field::line("note", "Note", "").placeholder("what changed, and why"),
        Field::text("body", "Text", &version.body),
    ];
    let form = Form::new(
        format!("New version of the {kind}, from v{}", version.version),
        fields,
        move |values, handle, caller| {
            let draft = Draft {
                title: values.get("title"),
                body: values.get("body"),
                change_note: values.get("note"),
                ..Draft::default()
            };
            let new = revise(kind, id, draft, values.base.rev, handle, caller)?;
            Ok(move |app: &mut App| app.cx.confirm(format!("Saved as v{new}")))
        },
    );
    form.focus_on("body").drafted(format!("version-{id}"), Base { rev: newest, ..Base::default() }, cx)
}

fn new_form(kind: DocumentKind, owner: Owner, cx: &Context) -> Form {
    let form = Form::new(
        format!("New {kind}"),
        vec![Field::line("title", "Title", ""), Field::text("body", "Text", "")],
        move |values, handle, caller| {
            let (title, body) = (values.get("title"), values.get("body"));
            match owner {
                Owner::Task(task, _) => handle
                    .write(
                        caller,
                        AddPlan { task: task.into(), draft: Draft { title, body, ..Draft::default() } },
                    )
                    .map(drop)?,
                Owner::Project(project) => {
                    handle.write(&caller.clone().in_project(project), AddDoc { title, body }).map(drop)?
                }
            }
            Ok(move |app: &mut App| app.cx.confirm(format!("Added the {kind}")))
        },
    );
    let (Owner::Task(_, id) | Owner::Project(id)) = owner;
    form.drafted(format!("new-{kind}-{id}"), Base::default(), cx)
}
