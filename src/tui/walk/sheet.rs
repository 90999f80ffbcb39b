//! What a tester reads of one task.

use ratatui::style::Style;

use crate::{
    model::{Criterion, Report, Status, Verdict},
    ops::delivery::Stop,
    render::{Line, Tone, fit, plain, span, task::Canvas, wrap},
    tui::widgets::{Prose, Row},
};

#[derive(PartialEq)]
pub(super) enum Part {
    Prose(Prose),
    Summary(String),
    Criterion(Criterion),
}

impl Row for Part {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        let one = match self {
            Self::Prose(prose) => return prose.lines(canvas),
            Self::Summary(text) => return opening(text, canvas),
            Self::Criterion(one) => one,
        };
        let sign = |verdict: Option<Verdict>, gap: &str| {
            verdict.map_or(canvas.theme.muted(format!("·{gap}")), |verdict| canvas.verdict(verdict, gap))
        };
        let own = one.mark.as_ref().map(|mark| mark.judgement.verdict);
        canvas.criterion_after(
            &[
                plain("  "),
                sign(one.verdict, "    "),
                sign(own, " "),
                canvas.theme.muted(format!("{:>2} ", one.number)),
            ],
            one,
        )
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Criterion(one), Self::Criterion(other)) => one.number == other.number,
            _ => self == other,
        }
    }

    fn is_selectable(&self) -> bool {
        matches!(self, Self::Criterion(_))
    }
}

/// A summary that is too long must not push the criteria off the screen.
fn opening(summary: &str, canvas: Canvas) -> Vec<Line> {
    const LINES: usize = 5;
    let mut lines = canvas.text(&summary[..summary.floor_char_boundary(4_096)]);
    if lines.len() > LINES {
        lines.truncate(LINES - 1);
        lines.push(canvas.theme.muted("… open the details for the rest").into());
    }
    lines
}

/// The summary first, then how the task came here, then the criteria.
pub(super) fn parts(stop: &Stop, canvas: Canvas) -> Vec<Part> {
    const UNSAID: &str = "*It came without a summary. Open the details to read the task.*";
    let (task, theme) = (&stop.report, canvas.theme);
    let title = Line::from(span(&task.title, Style::new().bold()));
    let summary = task.submission.as_ref().map_or(UNSAID, |submission| &submission.summary);
    let mut prose = Vec::new();
    let submitted =
        task.submission.as_ref().map(|submission| &submission.branch).filter(|name| !name.is_empty());
    let branch = stop.branches.first().map(|branch| &branch.name).or(submitted).into_iter();
    let branch =
        branch.flat_map(|name| [theme.muted("branch "), theme.span(Tone::Accent, name), plain("  ")]);
    let check = task.receipts.iter().rfind(|filed| !filed.receipt.decision).map(|filed| {
        canvas
            .report_heading(
                filed.role,
                Some(&Report::Receipt(filed.receipt.clone()).caption()),
                &filed.actor,
                filed.created_at,
            )
            .spans
    });
    prose.extend([
        Prose::gap(),
        Prose::Line(
            branch.chain(check.unwrap_or_else(|| vec![theme.muted("No agent has checked it.")])).collect(),
        ),
        Prose::gap(),
    ]);
    if let Some(filed) = task
        .receipts
        .iter()
        .rfind(|filed| filed.receipt.decision)
        .filter(|filed| filed.receipt.result == Verdict::Fail)
    {
        let failures = filed
            .receipt
            .criteria
            .iter()
            .filter(|one| one.verdict == Verdict::Fail)
            .map(|one| one.note.as_str());
        let said = [filed.receipt.summary.as_str()].into_iter().chain(failures).collect::<Vec<_>>().join(" ");
        prose.insert(
            2,
            Prose::Line(fit(
                theme.span(Tone::Warning, format!("{} sent it back before: {said}", filed.actor.name)),
                150,
            )),
        );
    }
    prose.push(Prose::Line(
        theme.muted(if task.criteria.is_empty() { "It has no criteria." } else { "agent you" }).into(),
    ));
    let head = [Part::Prose(Prose::Line(title)), Part::Summary(summary.to_owned())];
    head.into_iter()
        .chain(prose.into_iter().map(Part::Prose))
        .chain(task.criteria.iter().cloned().map(Part::Criterion))
        .collect()
}

/// What the tester must know before deciding. It stays in sight above the rest.
pub(super) fn warnings(stop: &Stop, canvas: Canvas) -> Vec<Line> {
    let status = stop.report.status;
    let news = stop.news.iter().flat_map(|news| {
        let words = if status == Status::Review {
            format!(" Changed since you opened it. {news}")
        } else {
            format!(" It is in {} now. {news}", status.title())
        };
        wrap(&[canvas.theme.span(Tone::Warning, words)], canvas.width).into_iter().take(2)
    });
    let visitors = stop.visitors.iter().map(|actor| {
        fit(canvas.theme.span(Tone::Warning, format!(" {} has this task open too", actor.name)), canvas.width)
    });
    news.chain(visitors.take(2)).collect()
}
