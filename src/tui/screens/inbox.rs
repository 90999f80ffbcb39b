//! All that waits for a person, with questions answered and handoffs ticked off in place.

use crossterm::event::MouseEvent;
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
    style::Style,
};

use crate::{
    model::{Chore, Error, Status, TaskNumber, Verdict},
    ops::delivery::{AnswerQuestion, Asked, InboxItem, ShowInbox, TickHandoff, Unblock, Wanted},
    render::{Line, hanging, plain, span, spread, task::Canvas},
    tui::{
        App,
        action::{Action, Scope},
        context::Context,
        drafts::Base,
        screen::{Flow, Placement, Screen},
        task::TaskPane,
        walk::WalkScreen,
        widgets::{Choice, Field, Form, List, Picker, Row, frame, inside},
    },
};

const SHOWN: usize = 200;

#[derive(PartialEq)]
enum Entry {
    Item(Box<InboxItem>),
    /// A line of a handoff's checklist, and its number.
    Chore(TaskNumber, usize, Chore),
    Gap,
}

impl Row for Entry {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        let indent = [plain(" ".repeat(9))];
        match self {
            Self::Gap => vec![Line::default()],
            Self::Chore(_, _, chore) => {
                let tick = if chore.checked { canvas.verdict(Verdict::Pass, "") } else { plain(" ") };
                hanging(
                    &[indent[0].clone(), plain("["), tick, plain("] ")],
                    &[plain(" ".repeat(13))],
                    &[plain(&chore.text)],
                    canvas.width,
                )
            }
            Self::Item(item) => {
                let head = vec![
                    canvas.wanted(item.kind),
                    canvas.theme.muted(format!(" {} ", item.task)),
                    span(&item.title, Style::new().bold()),
                ];
                let start = item.detail.split_whitespace().take(80).collect::<Vec<_>>().join(" ");
                let detail = hanging(&indent, &indent, &[plain(start)], canvas.width)
                    .into_iter()
                    .take(if item.detail.is_empty() { 0 } else { 4 });
                [spread(head, canvas.theme.muted(item.since.age(canvas.now)), canvas.width)]
                    .into_iter()
                    .chain(detail)
                    .collect()
            }
        }
    }

    fn is(&self, other: &Self) -> bool {
        let question = |item: &InboxItem| item.question.as_ref().map(|asked| asked.id);
        match (self, other) {
            (Self::Item(a), Self::Item(b)) => (a.kind, a.task, question(a)) == (b.kind, b.task, question(b)),
            (Self::Chore(task, number, _), Self::Chore(other_task, other_number, _)) => {
                (task, number) == (other_task, other_number)
            }
            _ => self == other,
        }
    }

    fn is_selectable(&self) -> bool {
        *self != Self::Gap
    }
}

pub(super) struct InboxScreen {
    list: List<Entry>,
    total: usize,
    read_in: Option<u64>,
    area: Rect,
}

impl InboxScreen {
    pub fn new() -> Self {
        Self { list: List::new(), total: 0, read_in: None, area: Rect::ZERO }
    }
}

fn entries(item: &InboxItem) -> Vec<Entry> {
    let chores = (1..).zip(item.handoff.iter().flat_map(|handoff| &handoff.todo));
    let chores = chores.map(|(number, chore)| Entry::Chore(item.task, number, chore.clone()));
    [Entry::Item(Box::new(item.clone()))].into_iter().chain(chores).chain([Entry::Gap]).collect()
}

fn answer_form(asked: &Asked, cx: &Context) -> Form {
    let (id, task) = (asked.id, asked.task);
    let form = Form::new(
        &asked.question.text,
        vec![Field::line("answer", "", "").placeholder("your answer")],
        move |values, handle, caller| {
            handle.write(caller, AnswerQuestion { id, text: values.get("answer"), unblock: false })?;
            Ok(move |app: &mut App| app.cx.confirm(format!("Answered on {task}")))
        },
    );
    form.drafted(format!("answer-{id}"), Base::default(), cx)
}

fn answer(asked: Asked, cx: &mut Context) {
    if asked.question.options.is_empty() {
        return cx.open(answer_form(&asked, cx));
    }
    let choices: Vec<_> = asked
        .question
        .options
        .iter()
        .map(Choice::plain)
        .chain([Choice::new("", "Something else…")])
        .collect();
    let picker = Picker::new(asked.question.text.clone(), choices, move |app, option| match option {
        "" => app.open(answer_form(&asked, &app.cx)),
        _ => app.cx.change(
            AnswerQuestion { id: asked.id, text: option.to_owned(), unblock: false },
            format!("Answered on {}", asked.task),
        ),
    });
    cx.open(picker.or_new("as typed"));
}

fn unblock(task: TaskNumber, cx: &mut Context) {
    let field = Field::line("note", "", "").placeholder("a note for the agent, if you have one");
    cx.open(Form::new(format!("Return {task} to To do"), vec![field], move |values, handle, caller| {
        handle.write(caller, Unblock { task: task.into(), note: values.get("note") })?;
        Ok(move |app: &mut App| app.cx.confirm(format!("Unblocked {task}")))
    }));
}

impl Screen for InboxScreen {
    fn placement(&self, _: Size) -> Placement {
        Placement::Full
    }

    fn scopes(&self) -> Vec<Scope> {
        let own = match self.list.selected() {
            Some(Entry::Chore(..)) => vec![Scope::Checklist, Scope::Handoff],
            Some(Entry::Item(item)) => {
                let first = if item.kind == Wanted::Answer { Scope::Question } else { Scope::Inbox };
                [first]
                    .into_iter()
                    .chain((item.status == Status::Blocked).then_some(Scope::Handoff))
                    .collect()
            }
            Some(Entry::Gap) | None => Vec::new(),
        };
        [own, vec![Scope::Moving, Scope::Anywhere]].concat()
    }

    fn is_ready(&self, cx: &Context) -> bool {
        cx.writes == 0 && self.read_in == Some(cx.epoch)
    }

    fn refresh(&mut self, cx: &mut Context) {
        let epoch = cx.epoch;
        let then = move |app: &mut App, inbox: Result<_, Error>| {
            app.with(|screen: &mut Self, _| screen.read_in = Some(epoch));
            app.on_success(inbox, |app, inbox: crate::ops::delivery::Inbox| {
                app.with(|screen: &mut Self, _| {
                    screen.list.set(inbox.items.iter().flat_map(entries));
                    (screen.total, screen.list.empty) =
                        (inbox.page.total, "Nothing waits for a person.".to_owned());
                });
            });
        };
        cx.read_with(|handle, caller| handle.read(caller, ShowInbox::first(SHOWN)), then);
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match (action, self.list.selected()) {
            (Action::Inbox, _) => return Flow::Close,
            (Action::Open | Action::Mark, Some(Entry::Chore(task, number, chore))) => {
                cx.write(
                    TickHandoff { task: (*task).into(), numbers: vec![*number], checked: !chore.checked },
                    |_, _| {},
                );
            }
            (Action::Unblock, Some(Entry::Chore(task, ..))) => unblock(*task, cx),
            (Action::Unblock, Some(Entry::Item(item))) => unblock(item.task, cx),
            (Action::Open, Some(Entry::Item(item))) => match (&item.question, item.kind) {
                (Some(asked), _) => answer(asked.clone(), cx),
                (None, Wanted::Test) => cx.open(WalkScreen::starting_at(Some(item.task))),
                (None, _) => cx.open(TaskPane::new(item.task)),
            },
            (Action::OpenFile, Some(Entry::Item(item))) => cx.open(TaskPane::new(item.task)),
            _ => return self.list.act(action, cx),
        }
        Flow::Done
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        if self.list.point(event, cx) { self.act(Action::Open, cx) } else { Flow::Done }
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.list.arrange(inside(area), cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        let cut = if self.total > SHOWN { format!(": {SHOWN} of {}", self.total) } else { String::new() };
        let order = if self.read_in.is_some() { ", longest wait first" } else { "" };
        frame(&format!("Inbox{order}{cut}"), self.area, buffer, cx);
        self.list.draw(buffer, cx);
    }
}
