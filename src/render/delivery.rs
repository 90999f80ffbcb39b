//! Criteria, receipts and what else the delivery cycle shows.

use ratatui::{style::Style, text::Span};

use super::{Line, Tone, hanging, plain, span, task::Canvas};
use crate::{
    model::{Actor, Criterion, Role, Status, Timestamp, Verdict},
    ops::delivery::Wanted,
};

impl Canvas<'_> {
    pub fn verdict(&self, verdict: Verdict, words: impl AsRef<str>) -> Span<'static> {
        let (tone, sign) = if verdict == Verdict::Pass { (Tone::Good, "✓") } else { (Tone::Bad, "✗") };
        self.theme.span(tone, format!("{sign}{}", words.as_ref()))
    }

    /// The text after `lead`, and under it what the latest receipt and the tester found wrong.
    pub fn criterion_after(&self, lead: &[Span<'static>], one: &Criterion) -> Vec<Line> {
        let indent = [plain(" ".repeat(lead.iter().map(Span::width).sum()))];
        let words = super::markdown::render(&one.text, super::UNLIMITED, self.theme)
            .into_iter()
            .flat_map(|line| line.spans);
        let own = one.mark.iter().map(|mark| (mark.actor.name.as_str(), &mark.judgement.note));
        let notes = [("last check", &one.note)].into_iter().chain(own).filter(|(_, note)| !note.is_empty());
        let notes = notes.flat_map(|(who, note)| {
            hanging(
                &indent,
                &indent,
                &[
                    self.theme.muted(format!("{who}: ")),
                    self.theme.span(Tone::Warning, note.replace('\n', " ")),
                ],
                self.width,
            )
        });
        hanging(lead, &indent, &words.collect::<Vec<_>>(), self.width).into_iter().chain(notes).collect()
    }

    /// ` 2 [x] ✓ pass  A basket survives`
    pub fn criterion(&self, one: &Criterion) -> Vec<Line> {
        let verdict = one.mark.as_ref().map(|mark| mark.judgement.verdict).or(one.verdict);
        let lead = [
            plain(format!("{:>2} [{}] ", one.number, if one.checked { "x" } else { " " })),
            verdict.map_or(self.theme.muted("·       "), |verdict| {
                self.verdict(verdict, format!(" {verdict}  "))
            }),
        ];
        self.criterion_after(&lead, one)
    }

    /// `QA failed, round 2 of 3  ai:claude · 3h ago`
    pub fn report_heading(
        &self,
        role: Option<Role>,
        caption: Option<&str>,
        actor: &Actor,
        at: Timestamp,
    ) -> Line {
        let badge = role.map(|role| self.theme.badge(role));
        let caption = caption.map(|caption| span(caption, Style::new().bold()));
        badge
            .into_iter()
            .chain(caption)
            .flat_map(|part| [part, plain(" ")])
            .chain(self.byline(actor, at))
            .collect()
    }

    pub fn wanted(&self, kind: Wanted) -> Span<'static> {
        let (words, style) = match kind {
            Wanted::Test => ("to test", self.theme.status_style(Status::Review)),
            Wanted::Unblock => ("blocked", self.theme.status_style(Status::Blocked)),
            Wanted::Answer => ("question", self.theme.style(Tone::Accent)),
            Wanted::Stale => ("stale", self.theme.style(Tone::Warning)),
            Wanted::Triage => ("triage", self.theme.style(Tone::Muted)),
        };
        span(format!("{words:<8}"), style)
    }
}
