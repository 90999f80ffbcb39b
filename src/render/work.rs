//! Runs, runners, logs, progress, and how skills fare.

use ratatui::{style::Style, text::Span};

use super::{Line, Tone, hanging, plain, span, task::Canvas};
use crate::{
    model::{Checkpoint, Run, RunOutcome, Runner, text},
    ops::assessment::SkillRecord,
};

impl Canvas<'_> {
    pub fn run_state(&self, run: &Run) -> Span<'static> {
        let tone = match run.outcome {
            RunOutcome::Running => Tone::Agent,
            RunOutcome::Delivered => Tone::Good,
            RunOutcome::Unfinished | RunOutcome::SetupFailed | RunOutcome::Lost => Tone::Bad,
            _ => Tone::Warning,
        };
        self.theme.span(tone, run.state(self.now))
    }

    /// `delivered  claude · attempt 1 · 4m 12s · 31 turns · $0.84`
    pub fn run_heading(&self, run: &Run) -> Line {
        let facts = [
            Some(run.agent.clone()),
            Some(format!("attempt {}", run.attempt)),
            Some(run.clock(self.now)),
            run.turns.map(|turns| text::count(turns as usize, "turn")),
            run.cost(),
            run.unassessed.then(|| "no assessment".to_owned()),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        vec![self.run_state(run), self.theme.muted(format!("  {facts}"))].into()
    }

    pub fn runner_summary(&self, runner: &Runner) -> Span<'static> {
        let tone = match runner.state {
            _ if !runner.is_alive(self.now) || runner.state.paused.is_some() => Tone::Bad,
            _ if runner.state.running == 0 && runner.state.waiting.is_some() => Tone::Warning,
            _ => Tone::Good,
        };
        self.theme.span(tone, runner.summary(self.now))
    }

    /// A log's line opens with `→` for a tool call, `✗` for an error and `·` for the runner's remark.
    pub fn log_line(&self, line: &str) -> Span<'static> {
        let line = line.replace('\t', "    ");
        match line.chars().next() {
            Some('→') => self.theme.span(Tone::Accent, line),
            Some('✗') => self.theme.span(Tone::Bad, line),
            Some('·') => self.theme.muted(line),
            _ => plain(line),
        }
    }

    pub fn skill_record(&self, record: &SkillRecord) -> Vec<Line> {
        let SkillRecord { yes, partial, no, .. } = record;
        let rate = record.success_rate.map(|rate| {
            let tone = if rate >= 0.8 { Tone::Good } else { Tone::Warning };
            [
                self.theme.span(tone, format!("  {:.0}%", rate * 100.0)),
                plain(format!("  {yes} yes, {partial} partial, {no} no")),
            ]
        });
        let unassessed = (record.unassessed_runs > 0).then(|| {
            self.theme.muted(format!("  {} unassessed", text::count(record.unassessed_runs, "run")))
        });
        let heading: Vec<_> = [span(record.skill.as_str(), Style::new().bold())]
            .into_iter()
            .chain(rate.into_iter().flatten())
            .chain(unassessed)
            .collect();
        let themes = [("Surprise", &record.surprises), ("Critique", &record.critiques)].into_iter().flat_map(
            |(name, themes)| {
                themes.iter().flat_map(move |theme| {
                    self.field(
                        name,
                        &[
                            self.theme.muted(format!("{}× ", theme.count)),
                            plain(text::start(&theme.text, 300)),
                        ],
                    )
                })
            },
        );
        super::wrap(&heading, self.width).into_iter().chain(themes).collect()
    }

    pub fn checkpoint(&self, entry: &Checkpoint, is_newest: bool) -> Vec<Line> {
        let (lead, style) = if is_newest {
            ("Next: ", Style::new().bold())
        } else {
            ("Then: ", self.theme.style(Tone::Muted))
        };
        let next = hanging(&[span(lead, style)], &[plain("      ")], &[span(&entry.next, style)], self.width);
        [vec![self.byline(&entry.actor, entry.created_at).into()], self.text(&entry.body), next].concat()
    }
}
