//! The bar in which the board is filtered as the user types, and saved filters.

use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use crate::{
    model::{Error, Result},
    ops::task::Selection,
    render::{Line, Tone, fit, span},
    tui::{
        App,
        action::{Action, Scope},
        context::Context,
        screen::{Flow, Placement, Screen, Typed},
        widgets::{Choice, Completion, Field, Form, Picker, put, split_left, split_top},
    },
};

struct FilterBar {
    field: Field,
    completion: Completion,
    /// Why what is typed is no filter yet. The board keeps the last one that was.
    fault: Option<Error>,
    area: Rect,
}

pub(super) fn open(current: &str, cx: &mut Context) {
    cx.load_vocabulary();
    cx.open(FilterBar {
        field: Field::line("", "", current),
        completion: Completion::default(),
        fault: None,
        area: Rect::ZERO,
    });
}

fn apply(text: &str, cx: &mut Context) -> Result<()> {
    let (text, mut selection) = (text.trim().to_owned(), Selection::default());
    cx.terms().narrow(&mut selection, &text)?;
    cx.later(|app| {
        let marked = app.board.marked_count();
        app.board.set_filter(text, selection);
        if app.board.marked_count() < marked {
            app.cx.say("The marks are cleared, since other cards are shown");
        }
    });
    Ok(())
}

pub(super) fn pick_saved(cx: &mut Context) {
    if cx.config.filters.is_empty() {
        return cx.say(format!(
            "None yet: press {}, type a filter, then {}",
            cx.key(Action::Filter),
            cx.key(Action::Save)
        ));
    }
    let choices: Vec<_> =
        cx.config.filters.iter().map(|(name, filter)| Choice::plain(name).note(filter)).collect();
    cx.open(Picker::new("Saved filters", choices, |app, name| {
        let filter = app.cx.config.filters.get(name).cloned().unwrap_or_default();
        let applied = apply(&filter, &mut app.cx);
        app.on_success(applied, |_, ()| {});
    }));
}

fn naming_form(filter: String, cx: &Context) -> Form {
    let home = cx.home.clone();
    Form::new(
        format!("Save the filter “{filter}” as"),
        vec![Field::line("name", "", "")],
        move |values, _, _| {
            let (name, filter) = (values.get("name").trim().to_owned(), filter.clone());
            home.save_filter(&name, &filter)?;
            Ok(move |app: &mut App| {
                app.cx.say(format!(
                    "Saved as “{name}”; {} lists the saved filters",
                    app.cx.key(Action::SavedFilters)
                ));
                app.cx.config.filters.insert(name, filter);
            })
        },
    )
}

impl FilterBar {
    fn apply(&mut self, cx: &mut Context) {
        self.completion.update(&self.field, cx);
        self.fault = apply(&self.completion.as_meant(self.field.value()), cx).err();
    }
}

impl Screen for FilterBar {
    fn placement(&self, _: Size) -> Placement {
        Placement::Bar(2)
    }

    fn scopes(&self) -> Vec<Scope> {
        self.completion
            .is_offering()
            .then_some(Scope::Completing)
            .into_iter()
            .chain([Scope::Filter])
            .collect()
    }

    fn takes_text(&self) -> bool {
        true
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        let flow = match action {
            Action::Back => {
                self.field.set("");
                Flow::Close
            }
            Action::Submit | Action::Save if self.fault.is_some() => Flow::Done,
            Action::Save if !self.field.value().trim().is_empty() => {
                cx.open(naming_form(self.completion.as_meant(self.field.value()).trim().to_owned(), cx));
                Flow::Close
            }
            Action::Submit | Action::Save => Flow::Close,
            _ => self.completion.act(action, &mut self.field),
        };
        self.apply(cx);
        flow
    }

    fn type_in(&mut self, typed: Typed, cx: &mut Context) {
        self.field.type_in(typed);
        self.apply(cx);
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.completion.update(&self.field, cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        let (above, input) = split_top(self.area, 1);
        let (above, (prompt, input)) = (split_left(above, 3).1, split_left(input, 3));
        let help = match &self.fault {
            _ if self.completion.is_offering() => self.completion.line(above.width.into(), cx),
            Some(fault) => cx.theme.span(Tone::Bad, format!("✗ {fault}; {}", fault.hint)).into(),
            None => {
                cx.theme.muted("words  label:auth  @sam  p1  type:bug  is:ready  by:ai  due:friday").into()
            }
        };
        put([fit(help, above.width.into())], above, buffer);
        put([Line::from(span(" /", cx.theme.style(Tone::Accent).bold()))], prompt, buffer);
        self.field.draw(input, buffer, cx);
    }
}
