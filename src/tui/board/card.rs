//! How a card looks.

use ratatui::{style::Style, text::Span};

use crate::{
    model::{Attention, Card, Progress, RunOutcome, Status, TaskType, Wait},
    render::{
        Line, Tone, fit, plain, span, spread,
        task::{Canvas, joined},
        wrap,
    },
};

#[derive(Clone, Copy)]
pub(super) struct Look {
    pub compact: bool,
    pub selected: bool,
    pub marked: bool,
    /// Someone else has just changed it.
    pub changed: bool,
    pub names_project: bool,
}

const TITLE_LINES: usize = 3;

/// Each line opens with the gutter, where the selection's bar goes.
pub(super) fn lines(card: &Card, look: Look, canvas: Canvas) -> Vec<Line> {
    let theme = canvas.theme;
    let canvas =
        Canvas { width: canvas.width.saturating_sub(if canvas.width >= 18 { 2 } else { 1 }), ..canvas };
    let gutter = match look {
        Look { selected: true, .. } => theme.span(Tone::Accent, "▌"),
        Look { marked: true, .. } => theme.span(Tone::Accent, "┆"),
        Look { changed: true, .. } => theme.span(Tone::Warning, "┃"),
        _ => plain(" "),
    };
    let mut lines = if look.compact { vec![compact(card, look, canvas)] } else { roomy(card, look, canvas) };
    lines.iter_mut().for_each(|line| line.spans.insert(0, gutter.clone()));
    lines
}

fn name(text: String, look: Look, canvas: Canvas) -> Span<'static> {
    let tone = if look.changed { Tone::Warning } else { Tone::Accent };
    let style = if look.selected || look.changed {
        canvas.theme.style(tone).reversed().bold()
    } else {
        canvas.theme.style(Tone::Muted)
    };
    span(text, style)
}

fn title(card: &Card, look: Look) -> Span<'static> {
    // No card shows more than this, and wrapping the rest would be wasted.
    let start: String = card.title.chars().take(300).collect();
    span(start, if look.selected { Style::new().bold() } else { Style::new() })
}

fn marks(card: &Card, look: Look, canvas: Canvas) -> Vec<Span<'static>> {
    let state = match card.attention {
        Some(Attention::Running(_)) => Some(canvas.theme.span(Tone::Agent, "▶")),
        None if card.waiting_for.is_empty() => None,
        _ => Some(canvas.theme.span(Tone::Warning, "◷")),
    };
    state.into_iter().chain(look.marked.then(|| canvas.theme.span(Tone::Accent, "●"))).collect()
}

fn compact(card: &Card, look: Look, canvas: Canvas) -> Line {
    let mut left = vec![name(card.number.0.to_string(), look, canvas), plain(" ")];
    if canvas.width >= 18 {
        left.extend([canvas.theme.priority(card.priority), plain(" ")]);
    }
    left.push(title(card, look));
    let owner = card
        .owner()
        .filter(|_| canvas.width >= 40)
        .map(|owner| fit(canvas.theme.actor(&owner), 12).spans)
        .unwrap_or_default();
    spread(left, [owner, marks(card, look, canvas)].concat(), canvas.width)
}

fn roomy(card: &Card, look: Look, canvas: Canvas) -> Vec<Line> {
    let (theme, width) = (canvas.theme, canvas.width);
    let marks = marks(card, look, canvas);
    let mut head = Line::from(vec![
        name(card.number.to_string(), look, canvas),
        plain(" "),
        theme.priority(card.priority),
    ]);
    if head.width() + 2 * marks.len() > width {
        head.spans[0] = name(card.number.0.to_string(), look, canvas);
    }
    let kind = (card.kind != TaskType::Task).then(|| card.kind.as_str());
    for word in look
        .names_project
        .then(|| card.project.as_str())
        .into_iter()
        .chain(kind)
        .chain(card.archived.then_some("archived"))
    {
        if head.width() + 1 + word.len() + 2 * marks.len() <= width {
            head.push_span(theme.muted(format!(" {word}")));
        }
    }

    let mut title = wrap(&[title(card, look)], width);
    if title.len() > TITLE_LINES {
        let rest = title.split_off(TITLE_LINES - 1);
        title.push(fit(
            rest.into_iter().flat_map(|line| line.spans.into_iter().chain([plain(" ")])).collect::<Line>(),
            width,
        ));
    }
    let owner = card.owner().map(|owner| theme.actor(&owner));
    let due = card.due_at.filter(|_| card.status != Status::Done).map(|due| {
        let text = due.date().strftime("%b %-d");
        if due.date() < canvas.today {
            theme.span(Tone::Bad, format!("late {text}"))
        } else {
            theme.muted(format!("due {text}"))
        }
    });
    let who = joined(owner.into_iter().chain(due), &plain(" "));
    let labels = joined(card.labels.iter().map(|label| theme.label(label)), &plain(" "));
    let together = Line::from([who.clone(), vec![plain(" ")], labels.clone()].concat());
    let details =
        if !who.is_empty() && together.width() <= width { vec![together.spans] } else { vec![who, labels] };
    let waits = card
        .waiting_for
        .first()
        .filter(|wait| !matches!(wait, Wait::Triage | Wait::Questions { .. }))
        .map(|wait| vec![theme.muted(short(wait))]);
    let details = details
        .into_iter()
        .chain(card.progress.iter().flat_map(|progress| progress_lines(progress, canvas)))
        .chain(waits)
        .chain(card.attention.iter().flat_map(|attention| attention_lines(attention, canvas)))
        .filter(|spans| !spans.is_empty())
        .map(|spans| fit(spans, width));
    [spread(head, marks, width)].into_iter().chain(title).chain(details).collect()
}

/// `✓2/3 round 2/3 ?1 waits 3h`, broken between the facts where the card is narrow.
fn progress_lines(progress: &Progress, canvas: Canvas) -> Vec<Vec<Span<'static>>> {
    let (theme, Progress { met, criteria, .. }) = (canvas.theme, progress);
    let facts = [
        (*criteria > 0).then(|| {
            theme.span(if met == criteria { Tone::Good } else { Tone::Muted }, format!("✓{met}/{criteria}"))
        }),
        progress.round.map(|(round, most)| theme.span(Tone::Warning, format!("round {round}/{most}"))),
        (progress.open_questions > 0).then(|| {
            theme.span(Tone::Accent, crate::model::text::count(progress.open_questions, "question"))
        }),
        progress.waiting_since.map(|since| theme.muted(format!("waits {}", since.age(canvas.now)))),
    ];
    let mut lines: Vec<Vec<Span>> = Vec::new();
    for fact in facts.into_iter().flatten() {
        match lines
            .last_mut()
            .filter(|line| line.iter().map(Span::width).sum::<usize>() + fact.width() < canvas.width)
        {
            Some(line) => line.extend([plain(" "), fact]),
            None => lines.push(vec![fact]),
        }
    }
    lines
}

fn attention_lines(attention: &Attention, canvas: Canvas) -> Vec<Vec<Span<'static>>> {
    match attention {
        Attention::Running(run) => {
            let state = Some(run.state(canvas.now)).filter(|state| state != RunOutcome::Running.as_str());
            let clock = canvas
                .theme
                .span(Tone::Agent, format!("▶ {}", state.unwrap_or_else(|| run.clock(canvas.now))));
            vec![vec![clock], vec![canvas.theme.muted(&run.action)]]
        }
        Attention::Held(reason) => wrap(&[canvas.theme.muted(reason)], canvas.width)
            .into_iter()
            .take(TITLE_LINES)
            .map(|line| line.spans)
            .collect(),
    }
}

fn short(wait: &Wait) -> String {
    match wait {
        Wait::Subtasks { tasks, more } => crate::model::text::count(tasks.len() + more, "open subtask"),
        Wait::Tree { task, .. } => format!("with {task}"),
        Wait::Dependencies { .. } | Wait::Files { .. } | Wait::Questions { .. } | Wait::Triage => {
            wait.to_string()
        }
    }
}
