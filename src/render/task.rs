//! The parts of a task that both `task show` and the board's pane display.

use ratatui::{style::Style, text::Span};

use super::{Line, Theme, Tone, fit, hanging, markdown, plain, span, wrap};
use crate::{
    model::{Actor, Card, Comment, Event, Link, Memory, Task, Timestamp, Version, Wait},
    ops::{
        insight::{Finding, Severity},
        task::{Tree, TreeNode},
    },
};

/// What drawing needs to know besides the thing itself.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub theme: &'a Theme,
    pub width: usize,
    pub now: Timestamp,
    /// Where the reader is.
    pub today: jiff::civil::Date,
    /// False for a pipe, whose reader is better served by the Markdown as it was written.
    pub formats_markdown: bool,
}

/// The spans with `between` between each two.
pub fn joined(spans: impl IntoIterator<Item = Span<'static>>, between: &Span<'static>) -> Vec<Span<'static>> {
    spans.into_iter().flat_map(|span| [between.clone(), span]).skip(1).collect()
}

pub fn reasons(waits: &[Wait]) -> String {
    waits.iter().map(Wait::to_string).collect::<Vec<_>>().join("; ")
}

/// Each task of a tree from the top down, with the lines that lead to it.
pub fn branches(tree: &Tree) -> Vec<(String, &Card)> {
    fn below<'a>(node: &'a TreeNode, indent: &str, all: &mut Vec<(String, &'a Card)>) {
        for (index, subtask) in node.subtasks.iter().enumerate() {
            let (branch, stem) =
                if index + 1 == node.subtasks.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            all.push((format!("{indent}{branch}"), &subtask.card));
            below(subtask, &format!("{indent}{stem}"), all);
        }
    }
    let lead = |depth: usize| {
        depth.checked_sub(1).map_or(String::new(), |outer| format!("{}└─ ", "   ".repeat(outer)))
    };
    let mut all = tree
        .ancestors
        .iter()
        .chain([&tree.task.card])
        .enumerate()
        .map(|(depth, card)| (lead(depth), card))
        .collect();
    below(&tree.task, &"   ".repeat(tree.ancestors.len()), &mut all);
    all
}

impl Canvas<'_> {
    /// The title, and after it what keeps the task from being taken.
    pub fn card_title(&self, card: &Card) -> Vec<Span<'static>> {
        let waits = (!card.waiting_for.is_empty())
            .then(|| self.theme.muted(format!("  ({})", reasons(&card.waiting_for))));
        [plain(&card.title)]
            .into_iter()
            .chain(card.archived.then(|| self.theme.muted("  (archived)")))
            .chain(waits)
            .collect()
    }

    /// One line for a task, after `lead`.
    pub fn branch(&self, lead: &str, card: &Card) -> Line {
        let owner = card.owner().into_iter().flat_map(|owner| [self.theme.actor(&owner), plain(" ")]);
        let start = [
            self.theme.muted(lead),
            plain(format!("{} ", card.number)),
            self.theme.status(card.status),
            plain(" "),
        ];
        fit(
            start.into_iter().chain(owner).chain([plain(" ")]).chain(self.card_title(card)).collect::<Line>(),
            self.width,
        )
    }

    pub fn text(&self, text: &str) -> Vec<Line> {
        if self.formats_markdown {
            return markdown::render(text, self.width, self.theme);
        }
        crate::model::text::block(text).lines().map(|line| Line::raw(line.to_owned())).collect()
    }

    pub fn title(&self, task: &Task) -> Vec<Line> {
        wrap(&[span(&task.title, Style::new().bold())], self.width)
    }

    /// Status, priority, type and labels, then a row for each other field that is set.
    pub fn fields(&self, task: &Task) -> Vec<Line> {
        let theme = self.theme;
        let archived = task.archived_at.map(|_| theme.span(Tone::Warning, "archived"));
        let labels = task.labels.iter().map(|label| theme.label(&label.name));
        let summary = [theme.status(task.status), theme.priority(task.priority), plain(task.kind.as_str())];
        let mut lines =
            wrap(&joined(summary.into_iter().chain(archived).chain(labels), &plain("  ")), self.width);

        let set = |text: &str| (!text.is_empty()).then(|| plain(text));
        let overdue = task.completed_at.is_none() && task.due_at.is_some_and(|due| due.date() < self.today);
        let due = task.due_at.map(|due| {
            if overdue {
                theme.span(Tone::Bad, format!("{} (overdue)", due.date()))
            } else {
                plain(due.date().to_string())
            }
        });
        let waits = task.waiting_for.iter().map(|wait| ("Waiting", Some(plain(wait.to_string()))));
        let rows = [
            ("Held by", task.holder.as_ref().map(|holder| theme.actor(holder))),
            ("Assignee", set(&task.assignee).map(|_| theme.actor(&Actor::named(&task.assignee)))),
            ("Due", due),
            ("Path", set(&task.project_path)),
            ("Source", set(format!("{} {}", task.source, task.external_ref).trim())),
        ];
        for (name, value) in waits.chain(rows) {
            lines.extend(value.into_iter().flat_map(|value| self.field(name, &[value])));
        }
        let created = [plain(format!("{} by ", task.created_at.ago(self.now))), theme.actor(&task.actor)];
        lines.extend(self.field("Created", &created));
        lines
    }

    pub fn field(&self, name: &str, value: &[Span<'static>]) -> Vec<Line> {
        hanging(&[self.theme.muted(format!("{name:<10}"))], &[plain(" ".repeat(10))], value, self.width)
    }

    pub fn link(&self, link: &Link) -> Vec<Span<'static>> {
        let state = if link.archived { self.theme.muted("archived") } else { self.theme.status(link.status) };
        vec![plain(format!("{} ", link.number)), state, plain(format!("  {}", link.title))]
    }

    pub fn heading(&self, text: impl AsRef<str>) -> Line {
        self.theme.span(Tone::Heading, text).into()
    }

    pub fn byline(&self, actor: &Actor, at: Timestamp) -> Vec<Span<'static>> {
        vec![self.theme.actor(actor), self.theme.muted(format!(" · {}", at.ago(self.now)))]
    }

    pub fn comment_heading(&self, comment: &Comment) -> Line {
        self.report_heading(comment.role, comment.report.as_deref(), &comment.actor, comment.created_at)
    }

    /// `v2  ai:claude · 3h ago  add a test`
    pub fn version_heading(&self, version: &Version) -> Line {
        let note = (!version.change_note.is_empty())
            .then(|| span(format!("  {}", version.change_note), Style::new().italic()));
        let number = span(format!("v{}  ", version.version), Style::new().bold());
        [number].into_iter().chain(self.byline(&version.actor, version.created_at)).chain(note).collect()
    }

    pub fn memory_heading(&self, entry: &Memory) -> Line {
        let key = entry.key.iter().map(|key| span(key, Style::new().bold()));
        let project = entry.project.iter().map(|project| plain(project.alias.as_str()));
        let names = project.chain(key).chain(entry.tags.iter().map(|tag| self.theme.label(tag)));
        names.flat_map(|name| [name, plain(" ")]).chain(self.byline(&entry.actor, entry.updated_at)).collect()
    }

    /// The heading of the `count` findings that are of this one's kind.
    pub fn finding_heading(&self, finding: &Finding, count: usize) -> Line {
        let tone = match finding.severity {
            Severity::Info => Tone::Muted,
            Severity::Warning => Tone::Warning,
            Severity::Error => Tone::Bad,
        };
        vec![
            span(format!("{count} {}", finding.detail), Style::new().bold()),
            self.theme.span(tone, format!("  {}", finding.severity)),
        ]
        .into()
    }

    pub fn finding(&self, finding: &Finding) -> Line {
        let evidence = self.theme.muted(format!("  {}", finding.evidence));
        let mut line = fit(
            plain(format!("{}  {}", finding.number, finding.title)),
            self.width.saturating_sub(evidence.width()),
        );
        line.push_span(evidence);
        line
    }

    pub fn event(&self, event: &Event, summary: &str) -> Vec<Line> {
        let when = self.theme.muted(format!("{:<11}", event.created_at.ago(self.now)));
        let fields = &event.payload.fields;
        let changed = (summary == event.summary && !fields.is_empty())
            .then(|| self.theme.muted(format!(" ({})", fields.join(", "))));
        hanging(
            &[when],
            &[plain(" ".repeat(11))],
            &[self.theme.actor(&event.actor), plain(format!(" {summary}")), changed.unwrap_or_default()],
            self.width,
        )
    }
}
