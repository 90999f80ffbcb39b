//! Colours by what they mean. They are the terminal's own sixteen on its own background, so they
//! suit light and dark themes, and none carries a meaning alone.

use ratatui::{
    style::{Color, Modifier, Style},
    text::Span,
};

use super::span;
use crate::model::{Actor, ActorKind, Error, Priority, Result, Role, Status, keywords, text::quote};

keywords! {
    Tone, "colour name" {
        Accent = "accent",
        Muted = "muted",
        Heading = "heading",
        Code = "code",
        Link = "link",
        Label = "label",
        Person = "person",
        Agent = "agent",
        Good = "good",
        Warning = "warning",
        Bad = "bad",
        Todo = "todo",
        Doing = "doing",
        Review = "review",
        Blocked = "blocked",
        Done = "done",
        Pm = "pm",
        Dev = "dev",
        Qa = "qa",
        OtherRole = "other_role",
    }
}

impl Tone {
    fn usual(self) -> Style {
        let color = |color| Style::new().fg(color);
        match self {
            Self::Muted => Style::new().dim(),
            Self::Heading => color(Color::Blue).bold(),
            Self::Link => color(Color::Blue).underlined(),
            Self::Todo => Style::new(),
            Self::Accent | Self::Doing | Self::Dev => color(Color::Blue),
            Self::Code | Self::Label | Self::OtherRole => color(Color::Cyan),
            Self::Agent | Self::Review | Self::Pm => color(Color::Magenta),
            Self::Person | Self::Good | Self::Done | Self::Qa => color(Color::Green),
            Self::Warning => color(Color::Yellow),
            Self::Bad | Self::Blocked => color(Color::Red),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Theme {
    styles: [Style; Tone::ALL.len()],
    pub has_color: bool,
}

impl Theme {
    pub fn new(has_color: bool) -> Self {
        let style = |tone: Tone| Style { fg: tone.usual().fg.filter(|_| has_color), ..tone.usual() };
        Self { styles: Tone::ALL.map(style), has_color }
    }

    /// Gives a tone another colour: a name such as `lightblue`, a number from 0 to 255, or `#rrggbb`.
    pub fn recolor(&mut self, tone: &str, color: &str) -> Result<()> {
        let unknown = |_| {
            Error::invalid(
                format!("{} is not a colour", quote(color)),
                "use a name such as blue, a number from 0 to 255, or #rrggbb",
            )
        };
        let (tone, color): (Tone, Color) = (tone.parse()?, color.parse().map_err(unknown)?);
        if self.has_color {
            self.styles[tone as usize] = self.style(tone).fg(color).not_dim();
        }
        Ok(())
    }

    pub fn style(&self, tone: Tone) -> Style {
        self.styles[tone as usize]
    }

    pub fn span(&self, tone: Tone, text: impl AsRef<str>) -> Span<'static> {
        span(text, self.style(tone))
    }

    pub fn muted(&self, text: impl AsRef<str>) -> Span<'static> {
        self.span(Tone::Muted, text)
    }

    pub fn status_style(&self, status: Status) -> Style {
        self.style(match status {
            Status::Todo => Tone::Todo,
            Status::Doing => Tone::Doing,
            Status::Review => Tone::Review,
            Status::Blocked => Tone::Blocked,
            Status::Done => Tone::Done,
        })
    }

    pub fn status(&self, status: Status) -> Span<'static> {
        span(status.title(), self.status_style(status))
    }

    pub fn priority(&self, priority: Priority) -> Span<'static> {
        let style = match priority.number() {
            1 => self.style(Tone::Bad).bold(),
            2 => Style::new().bold(),
            _ => self.style(Tone::Muted),
        };
        span(priority.to_string(), style)
    }

    /// `@name` for a person, `ai:name` for an agent.
    pub fn actor(&self, actor: &Actor) -> Span<'static> {
        match actor.kind {
            ActorKind::Human => self.span(Tone::Person, format!("@{}", actor.name.trim_start_matches('@'))),
            ActorKind::Ai => self.span(Tone::Agent, actor.to_string()),
        }
    }

    pub fn label(&self, name: &str) -> Span<'static> {
        self.span(Tone::Label, format!("#{name}"))
    }

    pub fn badge(&self, role: Role) -> Span<'static> {
        let tone = match role {
            Role::Pm => Tone::Pm,
            Role::Dev => Tone::Dev,
            Role::Qa => Tone::Qa,
            _ => Tone::OtherRole,
        };
        let text = if self.has_color { format!(" {} ", role.badge()) } else { format!("[{}]", role.badge()) };
        span(text, self.style(tone).add_modifier(Modifier::REVERSED | Modifier::BOLD))
    }
}
