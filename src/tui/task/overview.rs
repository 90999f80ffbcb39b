//! What the tabs that are only read are made of: the overview, the links and the activity.

use super::comments::Remark;
use crate::{
    model::{
        Attention, Branch, Comment, Criterion, Entity, Event, EventAction, Relation, Task, Version,
        hours_and_minutes, text::count,
    },
    ops::task::{PlanHistory, Tree},
    render::{
        Line, fit, plain,
        task::{Canvas, branches},
    },
    tui::widgets::{Linked, Prose, Row},
};

/// How the work on a task stands.
#[derive(PartialEq)]
pub(super) struct Work {
    pub branches: Vec<Branch>,
    pub attention: Option<Attention>,
    pub seconds: u64,
}

impl Work {
    fn fields(&self, canvas: Canvas) -> Vec<Line> {
        let attention = self.attention.iter().map(|attention| match attention {
            Attention::Running(run) => {
                ("Running", format!("{} on {}, attempt {}", run.agent, run.host, run.attempt))
            }
            Attention::Held(reason) => ("Runner", reason.clone()),
        });
        let branches = self.branches.iter().take(1).map(|branch| ("Branch", branch.name.clone()));
        let time = (self.seconds > 0).then(|| ("Time", hours_and_minutes(self.seconds)));
        attention
            .chain(branches)
            .chain(time)
            .flat_map(|(name, value)| canvas.field(name, &[plain(value)]))
            .collect()
    }
}

#[derive(PartialEq)]
pub(super) enum Part {
    /// The task without its description.
    Head(Box<Task>, Work),
    Criterion(Criterion),
    Prose(Prose),
    Heading(String),
    /// A plan's newest version, without its text.
    Plan(Box<Version>),
    Comment(Remark),
}

impl Row for Part {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        match self {
            Self::Criterion(one) => canvas.criterion(one),
            Self::Head(task, work) => {
                const LINKS: usize = 4;
                let links = task.links.iter().take(LINKS).flat_map(|link| {
                    canvas.field(
                        link.relation.title(),
                        &fit(canvas.link(link), canvas.width.saturating_sub(10)).spans,
                    )
                });
                let more = (task.links.len() > LINKS).then(|| {
                    canvas.field(
                        "",
                        &[canvas.theme.muted(format!("and {} more under Links", task.links.len() - LINKS))],
                    )
                });
                [
                    canvas.title(task),
                    task.summary
                        .iter()
                        .flat_map(|summary| canvas.text(summary).into_iter().chain([Line::default()]))
                        .collect(),
                    canvas.fields(task),
                    work.fields(canvas),
                    links.collect(),
                    more.unwrap_or_default(),
                    vec![Line::default()],
                ]
                .concat()
            }
            Self::Prose(prose) => prose.lines(canvas),
            Self::Heading(text) => vec![Line::default(), canvas.heading(text)],
            Self::Plan(version) => vec![
                fit(plain(&version.title), canvas.width),
                fit(canvas.version_heading(version), canvas.width),
            ],
            Self::Comment(comment) => comment.lines(canvas),
        }
    }

    fn is(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Head(..), Self::Head(..)))
    }

    fn is_selectable(&self) -> bool {
        false
    }
}

pub(super) fn parts(
    mut task: Task,
    criteria: Vec<Criterion>,
    work: Work,
    plans: &[PlanHistory],
    comments: &[Comment],
) -> Vec<Part> {
    const LATEST: usize = 5;
    let description = std::mem::take(&mut task.description);
    let mut parts = vec![Part::Head(Box::new(task), work)];
    parts.extend(
        Prose::markdown(if description.trim().is_empty() { "*No description.*" } else { &description })
            .map(Part::Prose),
    );
    if criteria.iter().any(|one| one.verdict.is_some() || one.mark.is_some()) {
        parts.push(Part::Heading("Verdicts".to_owned()));
        parts.extend(criteria.into_iter().map(Part::Criterion));
    }
    if !comments.is_empty() {
        let heading = if comments.len() > LATEST {
            format!("The latest {LATEST} of {} comments", comments.len())
        } else {
            count(comments.len(), "comment")
        };
        parts.push(Part::Heading(heading));
        parts.extend(
            comments.iter().rev().take(LATEST).map(|comment| Part::Comment(Remark::folded(comment.clone()))),
        );
    }
    if !plans.is_empty() {
        // A comment ends in an empty line of its own.
        let heading = count(plans.len(), "plan");
        parts.push(if comments.is_empty() {
            Part::Heading(heading)
        } else {
            Part::Prose(Prose::Markdown(format!("## {heading}")))
        });
        let newest = plans.iter().filter_map(|plan| plan.versions.last());
        parts.extend(
            newest.map(|version| Part::Plan(Box::new(Version { body: String::new(), ..version.clone() }))),
        );
    }
    parts
}

pub(super) fn links(task: &Task, tree: &Tree) -> Vec<Linked> {
    let family: Vec<_> =
        branches(tree).into_iter().map(|(lead, card)| Linked::Branch(lead, Box::new(card.clone()))).collect();
    let of = |relation| {
        task.links.iter().filter(|link| link.relation == relation).cloned().map(Linked::Link).collect()
    };
    let groups = [
        ("Subtask tree", if family.len() > 1 { family } else { Vec::new() }),
        ("Needs", of(Relation::Needs)),
        ("Needed by", of(Relation::NeededBy)),
    ];
    let group = |(heading, rows): (&str, Vec<Linked>)| {
        [Linked::Heading(String::new()), Linked::Heading(heading.to_owned())].into_iter().chain(rows)
    };
    groups.into_iter().filter(|(_, rows)| !rows.is_empty()).flat_map(group).skip(1).collect()
}

/// The summaries name the task, which here goes without saying.
pub(super) fn activity(task: &Task, events: Vec<Event>) -> Vec<Linked> {
    let row = |event: Event| {
        let detail = &event.payload;
        let summary = match (event.entity, event.action, detail.from.zip(detail.to)) {
            (_, EventAction::StatusChanged, Some((from, to))) => {
                format!("moved it from {} to {}", from.title(), to.title())
            }
            (Entity::Task, EventAction::Updated, _) if !detail.fields.is_empty() => {
                format!("changed the {}", detail.fields.join(", ").replace("due_at", "due date"))
            }
            (
                Entity::Task,
                EventAction::Created
                | EventAction::Archived
                | EventAction::Unarchived
                | EventAction::Deleted
                | EventAction::Restored,
                _,
            ) => format!("{} it", event.action),
            (Entity::Comment, EventAction::Created, _) => "commented".to_owned(),
            _ => {
                let summary = ["to", "from", "on"].iter().fold(event.summary.clone(), |summary, word| {
                    summary.replace(&format!(" {word} task {}", task.number), "")
                });
                summary.chars().take(1).flat_map(char::to_lowercase).chain(summary.chars().skip(1)).collect()
            }
        };
        Linked::Event(Box::new(Event { task: None, ..event }), summary)
    };
    events.into_iter().map(row).collect()
}
