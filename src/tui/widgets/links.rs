//! A list in which each line about a task leads to that task.

use super::{List, Row};
use crate::{
    model::{Card, Event, Link, TaskNumber},
    ops::{assessment::SkillRecord, insight::Finding},
    render::{Line, fit, task::Canvas},
    tui::{action::Action, context::Context, screen::Flow, task::TaskPane},
};

#[derive(PartialEq)]
pub(in crate::tui) enum Linked {
    Heading(String),
    /// A task in a tree, with the lines that lead to it.
    Branch(String, Box<Card>),
    Link(Link),
    /// With the summary to show.
    Event(Box<Event>, String),
    /// Over this many findings of its kind.
    Findings(Finding, usize),
    Finding(Finding),
    Chart(Box<super::Chart>),
    Skill(Box<SkillRecord>),
}

impl Linked {
    fn task(&self) -> Option<TaskNumber> {
        match self {
            Self::Branch(_, card) => Some(card.number),
            Self::Link(link) => Some(link.number),
            Self::Event(event, _) => event.task,
            Self::Finding(finding) => Some(finding.number),
            Self::Heading(_) | Self::Findings(..) | Self::Chart(_) | Self::Skill(_) => None,
        }
    }
}

impl Row for Linked {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        match self {
            Self::Heading(text) => vec![canvas.heading(text)],
            Self::Branch(lead, card) => vec![canvas.branch(lead, card)],
            Self::Link(link) => vec![fit(canvas.link(link), canvas.width)],
            Self::Event(event, summary) => canvas.event(event, summary),
            Self::Findings(first, count) => vec![Line::default(), canvas.finding_heading(first, *count)],
            Self::Finding(finding) => vec![canvas.finding(finding)],
            Self::Chart(chart) => chart.lines(canvas),
            Self::Skill(record) => canvas.skill_record(record),
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Event(a, _), Self::Event(b, _)) => a.id == b.id,
            (Self::Finding(a), Self::Finding(b)) => (a.code, a.number) == (b.code, b.number),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && self.task() == other.task(),
        }
    }

    fn is_selectable(&self) -> bool {
        matches!(self, Self::Event(..)) || self.task().is_some()
    }
}

pub(in crate::tui) struct Links {
    pub list: List<Linked>,
}

impl Links {
    pub fn new() -> Self {
        Self { list: List::new() }
    }

    /// Until the user moves, the selection stays on the first line as new ones arrive.
    pub fn set(&mut self, rows: Vec<Linked>) {
        if self.list.is_at_start() { self.list.replace(rows) } else { self.list.set(rows) }
    }

    pub fn empty(&mut self, text: impl Into<String>) {
        self.list.empty = text.into();
    }

    pub fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        if action != Action::Open {
            return self.list.act(action, cx);
        }
        self.list.selected().and_then(Linked::task).into_iter().for_each(|task| cx.open(TaskPane::new(task)));
        Flow::Done
    }
}
