//! A form. What is typed into it is kept as a draft until it is saved or discarded, and a save
//! that fails brings the form back with the cause.

use std::sync::Arc;

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect, Size},
};

use super::{Completion, Field, frame, put, rows, split_left, split_top};
use crate::{
    model::{Caller, Error, ErrorCode, Result, text},
    ops::Handle,
    render::{Line, Tone, hanging, plain, span, wrap},
    tui::{
        App, Effect,
        action::{Action, Scope},
        context::{Context, Then},
        drafts::{Base, Draft},
        screen::{Flow, Placement, Screen, Typed},
    },
};

/// What was in a form when it was saved.
pub(in crate::tui) struct Values {
    fields: Vec<(&'static str, String, bool)>,
    pub base: Base,
}

impl Values {
    pub fn get(&self, name: &str) -> String {
        self.fields.iter().find(|field| field.0 == name).map(|field| field.1.clone()).unwrap_or_default()
    }

    /// Only what the user changed is written, so that what others changed meanwhile stays.
    pub fn changed(&self, name: &str) -> Option<String> {
        self.fields.iter().find(|field| field.0 == name && field.2).map(|field| field.1.clone())
    }
}

/// Runs off the drawing thread, and gives what to do afterwards.
type Saver = Arc<dyn Fn(&Values, &mut Handle, &Caller) -> Result<Then> + Send + Sync>;
type Preview = Arc<dyn Fn(&str, &Context) -> Line + Send + Sync>;

#[derive(Clone)]
pub(in crate::tui) struct Form {
    title: String,
    fields: Vec<Field>,
    focus: usize,
    save: Saver,
    /// The name of its draft, if it keeps one.
    draft: Option<String>,
    base: Base,
    error: Option<Error>,
    /// Enter sends, and Tab changes the one choice.
    is_chat: bool,
    /// The board should wait for the task that it adds.
    adds_task: bool,
    completion: Option<(Completion, Preview)>,
    area: Rect,
}

impl Form {
    pub fn new<T: FnOnce(&mut App) + Send + 'static>(
        title: impl Into<String>,
        fields: Vec<Field>,
        save: impl Fn(&Values, &mut Handle, &Caller) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        let save: Saver = Arc::new(move |values, handle, caller| Ok(Box::new(save(values, handle, caller)?)));
        let title = title.into();
        Self {
            title,
            fields,
            focus: 0,
            save,
            draft: None,
            base: Base::default(),
            error: None,
            is_chat: false,
            adds_task: false,
            completion: None,
            area: Rect::ZERO,
        }
    }

    /// Keeps a draft under `name`, and takes up the one that is there.
    pub fn drafted(mut self, name: String, base: Base, cx: &Context) -> Self {
        self.base = base;
        if let Some(draft) = cx.drafts.get(&name) {
            self.fields.iter_mut().for_each(|field| {
                draft.fields.get(field.name).into_iter().for_each(|value| field.set(value))
            });
            self.base = draft.base.clone();
            self.title += " (your unsaved draft)";
        }
        Self { draft: Some(name), ..self }
    }

    pub fn focus_on(self, name: &str) -> Self {
        Self { focus: self.fields.iter().position(|field| field.name == name).unwrap_or(0), ..self }
    }

    pub fn chat(self) -> Self {
        Self { is_chat: true, ..self }
    }

    pub fn adding_task(self) -> Self {
        Self { adds_task: true, ..self }
    }

    /// Completes terms in the first field, and otherwise shows what they mean.
    pub fn completing(self, preview: impl Fn(&str, &Context) -> Line + Send + Sync + 'static) -> Self {
        Self { completion: Some((Completion::for_new_task(), Arc::new(preview))), ..self }
    }

    /// Hands the long text to the user's editor. With `then_save`, a change is saved on return.
    pub fn edit_outside(mut self, then_save: bool, cx: &mut Context) {
        let Some(index) = self.fields.iter().position(Field::is_text) else { return cx.open(self) };
        let before = self.fields[index].value();
        let back = move |edited: Result<String>| -> Then {
            Box::new(move |app| {
                match edited {
                    Ok(text) if text.trim_end() == self.fields[index].value().trim_end() => {}
                    Ok(text) => self.fields[index].set(&text),
                    Err(error) => self.error = Some(error),
                }
                self.keep_draft(&mut app.cx);
                match (then_save && self.error.is_none(), self.is_changed()) {
                    (true, true) => self.submit(&mut app.cx),
                    (true, false) => app.cx.say("Nothing changed"),
                    (false, _) => app.open(self),
                }
            })
        };
        cx.effects.push(Effect::Edit(before, Box::new(back)));
    }

    fn is_changed(&self) -> bool {
        self.fields.iter().any(Field::is_changed)
    }

    fn keep_draft(&self, cx: &mut Context) {
        let Some(name) = &self.draft else { return };
        let changed = self
            .fields
            .iter()
            .filter(|field| field.is_changed())
            .map(|field| (field.name.to_owned(), field.value()));
        let draft = self.is_changed().then(|| Draft { fields: changed.collect(), base: self.base.clone() });
        cx.effects.extend(cx.drafts.keep(name, draft));
    }

    fn submit(mut self, cx: &mut Context) {
        let fields =
            self.fields.iter().map(|field| (field.name, field.value(), field.is_changed())).collect();
        let (values, save) = (Values { fields, base: self.base.clone() }, self.save.clone());
        // The draft stays on disk until the write is through, but a new form starts empty.
        let draft = self.draft.clone().inspect(|name| cx.drafts.set_aside(name));
        if self.adds_task {
            cx.later(|app| app.board.expect_new_task());
        }
        let then = move |app: &mut App, saved: Result<Then>| match saved {
            Ok(then) => {
                app.cx.effects.extend(draft.and_then(|name| app.cx.drafts.saved(&name)));
                then(app);
            }
            Err(error) => {
                // Having seen the clash, the user may save over it.
                if let Some(clash) = error.clashes.first() {
                    self.base.rev = error.rev;
                    self.base.text.iter_mut().for_each(|text| text.clone_from(&clash.stored));
                }
                self.error = Some(error);
                self.keep_draft(&mut app.cx);
                app.open(self);
            }
        };
        cx.write_with(move |handle, caller| save(&values, handle, caller), then);
    }

    fn keep_both(&mut self) {
        for clash in self.error.take().map(|error| error.clashes).unwrap_or_default() {
            for field in
                self.fields.iter_mut().filter(|field| field.name == clash.field && !field.is_choice())
            {
                field.set(&[field.value(), clash.stored.clone()].join(if field.is_text() {
                    "\n\n"
                } else {
                    " / "
                }));
            }
        }
    }

    fn is_before_empty_text(&self) -> bool {
        !self.is_chat
            && self.focus == 0
            && !self.adds_task
            && self.base.rev.is_none()
            && self.fields.get(1).is_some_and(|next| next.is_text() && next.value().is_empty())
    }

    fn has_clash(&self) -> bool {
        self.error.as_ref().is_some_and(|error| !error.clashes.is_empty())
    }

    fn label_width(&self) -> u16 {
        let labels = self.fields.iter().filter(|field| !field.is_text() && !field.label.is_empty());
        labels.map(|field| rows(field.label.len()) + 2).max().unwrap_or(0)
    }

    /// Under the fields: the completions or a preview, then any error, with the stored side of a clash.
    fn footer(&self, width: usize, cx: Option<&Context>) -> Vec<Line> {
        let mut lines = Vec::new();
        if let (Some((completion, preview)), Some(first)) = (&self.completion, self.fields.first()) {
            lines.push(
                cx.map(|cx| {
                    if completion.is_offering() {
                        completion.line(width, cx)
                    } else {
                        preview(&first.value(), cx)
                    }
                })
                .unwrap_or_default(),
            );
        }
        let Some(error) = &self.error else { return lines };
        let style = |tone| cx.map(|cx| cx.theme.style(tone)).unwrap_or_default();
        let words = if self.has_clash() {
            "Someone changed this while you were editing. Yours is above.".to_owned()
        } else {
            format!("{}; {}", error.message, error.hint)
        };
        lines.extend(hanging(
            &[span("✗ ", style(Tone::Bad))],
            &[plain("  ")],
            &[span(words, style(Tone::Bad))],
            width,
        ));
        for clash in &error.clashes {
            lines.push(span(format!("Their {}:", clash.field), style(Tone::Warning).bold()).into());
            lines.extend(
                text::block(&clash.stored).lines().take(200).flat_map(|line| wrap(&[plain(line)], width)),
            );
        }
        lines
    }

    /// Each field's area with its label, and the footer's.
    fn areas(&self) -> (Vec<Rect>, Rect) {
        let inner = self.area.inner(Margin::new(2, 1));
        let lines = rows(self.fields.iter().filter(|field| !field.is_text()).count());
        let spare = inner.height.saturating_sub(lines);
        let footer = rows(self.footer(inner.width.into(), None).len())
            .min(if self.fields.iter().any(Field::is_text) { spare * 3 / 5 } else { spare });
        let mut rest = inner;
        let mut take = |height| {
            let (taken, after) = split_top(rest, height);
            rest = after;
            taken
        };
        (
            self.fields.iter().map(|field| take(if field.is_text() { spare - footer } else { 1 })).collect(),
            take(footer),
        )
    }
}

impl Screen for Form {
    fn placement(&self, room: Size) -> Placement {
        let has_text = self.fields.iter().any(Field::is_text);
        let width = room.width.saturating_sub(2).min(if has_text { 100 } else { 76 });
        let text_rows = match (has_text, self.is_chat) {
            (false, _) => 0,
            (true, true) => 8,
            (true, false) => 22,
        };
        let footer = self.footer(usize::from(width).saturating_sub(4), None).len();
        Placement::Popup(Size::new(width, rows(self.fields.len() + text_rows + footer + 2)))
    }

    fn scopes(&self) -> Vec<Scope> {
        let in_text = self.fields.get(self.focus).is_some_and(Field::is_text);
        let scopes = [
            (Scope::Conflict, self.has_clash()),
            (
                Scope::Completing,
                self.completion.as_ref().is_some_and(|(completion, _)| completion.is_offering()),
            ),
            (Scope::Chat, self.is_chat),
            (Scope::Line, !in_text),
            (Scope::Text, self.fields.iter().any(Field::is_text)),
            (Scope::Fields, self.fields.len() > 1),
            (Scope::Form, true),
            (Scope::Draft, self.draft.is_some() && self.is_changed()),
        ];
        scopes.into_iter().filter(|(_, applies)| *applies).map(|(scope, _)| scope).collect()
    }

    fn takes_text(&self) -> bool {
        true
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        let completed = self
            .completion
            .as_mut()
            .zip(self.fields.first_mut())
            .map(|((completion, _), field)| completion.act(action, field));
        let step = if action == Action::NextTab { 1 } else { -1 };
        match action {
            _ if completed == Some(Flow::Done) => {}
            // A title has just been typed, and the text that it is for is still to come.
            Action::Submit if self.is_before_empty_text() => self.focus += 1,
            Action::Submit | Action::Save => {
                self.clone().submit(cx);
                return Flow::Close;
            }
            Action::Editor => {
                self.clone().edit_outside(false, cx);
                return Flow::Close;
            }
            // With its task gone, the form cannot be opened again to get at the draft.
            Action::Back
                if self.draft.is_some()
                    && self.error.as_ref().is_some_and(|error| error.code == ErrorCode::NotFound) =>
            {
                let typed = self
                    .fields
                    .iter()
                    .filter(|field| field.is_changed() && !field.is_choice())
                    .map(Field::value);
                cx.effects.push(Effect::Copy(typed.collect::<Vec<_>>().join("\n\n")));
                cx.say("Not saved. Your text is copied to the clipboard");
                return Flow::Close;
            }
            Action::Back => {
                if self.draft.is_some() && self.is_changed() {
                    cx.say("Not saved. Your text is kept, and comes back with this form");
                }
                return Flow::Close;
            }
            Action::Discard => {
                cx.effects.extend(self.draft.as_ref().and_then(|name| cx.drafts.keep(name, None)));
                return Flow::Close;
            }
            Action::NextTab | Action::PreviousTab if self.is_chat => {
                self.fields.iter_mut().for_each(|field| field.cycle(step))
            }
            Action::NextTab | Action::PreviousTab => {
                self.focus =
                    (self.focus + self.fields.len()).saturating_add_signed(step) % self.fields.len().max(1)
            }
            Action::Newline => self.fields.get_mut(self.focus).into_iter().for_each(Field::new_line),
            Action::KeepBoth => self.keep_both(),
            _ => return Flow::Pass,
        }
        self.keep_draft(cx);
        Flow::Done
    }

    fn type_in(&mut self, typed: Typed, cx: &mut Context) {
        if let Some(field) = self.fields.get_mut(self.focus) {
            field.type_in(typed);
        }
        self.error.take_if(|error| error.clashes.is_empty());
        self.keep_draft(cx);
    }

    fn point(&mut self, event: MouseEvent, _: &mut Context) -> Flow {
        let clicked = self.areas().0.iter().position(|area| area.contains((event.column, event.row).into()));
        self.focus = clicked
            .filter(|_| matches!(event.kind, MouseEventKind::Down(_)) && !self.is_chat)
            .unwrap_or(self.focus);
        Flow::Done
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.fields.iter_mut().enumerate().for_each(|(index, field)| field.set_focus(index == self.focus));
        if let (Some((completion, _)), Some(field)) = (&mut self.completion, self.fields.first()) {
            completion.update(field, cx);
        }
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        frame(&self.title, self.area, buffer, cx);
        let (areas, footer) = self.areas();
        for (index, (field, area)) in self.fields.iter().zip(areas).enumerate() {
            let style = if index == self.focus {
                cx.theme.style(Tone::Accent).bold().underlined()
            } else {
                cx.theme.style(Tone::Muted)
            };
            let (label, input) =
                if field.is_text() { split_top(area, 1) } else { split_left(area, self.label_width()) };
            let rule =
                field.is_text().then(|| cx.theme.muted(format!(" {}", "─".repeat(label.width.into()))));
            put([[span(field.label, style)].into_iter().chain(rule).collect::<Line>()], label, buffer);
            field.draw(input, buffer, cx);
        }
        put(self.footer(footer.width.into(), Some(cx)), footer, buffer);
    }
}
