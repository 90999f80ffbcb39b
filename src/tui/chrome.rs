//! What surrounds every screen: the header, the hint bar and notices, and where each screen goes.

use std::time::Duration;

use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
    style::Style,
    text::Span,
    widgets::{Clear, Widget},
};

use super::{
    App,
    action::{Action, Scope},
    context::Notice,
    screen::{Placement, Screen},
    widgets::put,
};
use crate::{
    model::text::count,
    render::{Line, Tone, hanging, plain, span, spread},
};

/// From this width on, a task opens beside the board.
const WIDE: u16 = 140;

pub(super) struct Layout {
    pub whole: Rect,
    /// Between the header and the hint bar.
    pub body: Rect,
    /// None for whatever is wholly covered.
    pub board: Option<Rect>,
    pub screens: Vec<Option<Rect>>,
}

impl Layout {
    pub fn of(size: Size, screens: &[Box<dyn Screen>]) -> Self {
        let whole = Rect::new(0, 0, size.width, size.height);
        // A tall terminal can spare an empty row under the header.
        let top = if size.height >= 32 { 2 } else { 1 };
        let body = Rect { y: top.min(size.height), height: size.height.saturating_sub(top + 1), ..whole };
        let mut layout = Self { whole, body, board: Some(body), screens: Vec::new() };
        for screen in screens {
            let placement = screen.placement(body.as_size());
            let area = match placement {
                Placement::Side if body.width >= WIDE && layout.board.is_some() => {
                    let width = (body.width / 20 * 9).min(100);
                    layout.board = Some(Rect { width: body.width - width, ..body });
                    Rect { x: body.width - width, width, ..body }
                }
                Placement::Side | Placement::Full => {
                    layout.board = None;
                    body
                }
                Placement::Popup(most) => {
                    // Slivers of the board at its sides would only be noise.
                    let width =
                        if most.width.saturating_add(8) > body.width { body.width } else { most.width };
                    let height = most.height.min(body.height);
                    // Its top stays put while its height changes with what is typed.
                    Rect::new(
                        (body.width - width) / 2,
                        body.y + (body.height / 6).min((body.height - height) / 2),
                        width,
                        height,
                    )
                }
                Placement::Bar(rows) => {
                    Rect { y: body.bottom() - rows.min(body.height), height: rows.min(body.height), ..body }
                }
            };
            if matches!(placement, Placement::Side | Placement::Full) {
                layout.screens.fill(None);
            }
            layout.screens.push(Some(area));
        }
        layout
    }
}

pub(super) fn clear(area: Rect, buffer: &mut Buffer) {
    // A wide character that straddles the left edge would push the whole row along.
    for y in area.top()..area.bottom() {
        if let Some(cell) = area.x.checked_sub(1).and_then(|x| buffer.cell_mut((x, y)))
            && Span::raw(cell.symbol()).width() > 1
        {
            cell.set_symbol(" ");
        }
    }
    Clear.render(area, buffer);
}

pub(super) fn draw(app: &App, layout: &Layout, buffer: &mut Buffer) {
    let (whole, width) = (layout.whole, usize::from(layout.whole.width));
    put([header(app, width)], whole, buffer);
    let mut bottom = notice(app, width);
    bottom.truncate(4);
    // A short notice shares the row with the hints, so that nothing on the board is covered.
    if !matches!(app.cx.notice, Some(Notice::Done { .. })) {
        bottom.push(hints(app, width));
    }
    let height = u16::try_from(bottom.len()).unwrap_or(1).min(whole.height);
    let area = Rect { y: whole.height - height, height, ..whole };
    clear(area, buffer);
    put(bottom, area, buffer);
}

fn header(app: &App, width: usize) -> Line {
    let (cx, theme) = (&app.cx, &app.cx.theme);
    let name = app.board.project().map_or("All projects", |project| &project.name);
    let mut left = vec![
        span(" backlog ", theme.style(Tone::Accent).reversed().bold()),
        span(format!(" {name}"), Style::new().bold()),
    ];
    if !app.board.filter_text().is_empty() {
        left.push(theme.span(Tone::Accent, format!("  / {}", app.board.filter_text())));
    }
    let is_slow = cx.writes > 0 && cx.writing_since.plus(Duration::from_millis(400)) <= cx.now;
    let offline = cx.is_offline.then(|| span("offline, reconnecting…  ", theme.style(Tone::Bad).bold()));
    let mut right =
        Vec::from_iter(offline.or(is_slow.then(|| theme.span(Tone::Warning, "waiting for the database…  "))));
    if let marked @ 1.. = app.board.marked_count() {
        right.push(span(format!("● {} marked  ", count(marked, "task")), theme.style(Tone::Accent).bold()));
    }
    if let waiting @ 1.. = app.board.inbox() {
        right.extend([
            span(cx.key(Action::Inbox), theme.style(Tone::Accent).bold()),
            theme.span(Tone::Warning, format!(" {waiting} for you  ")),
        ]);
    }
    right.extend([theme.actor(&cx.caller.actor), plain(" ")]);
    // A runner in trouble matters more than one that works.
    let runners = app.board.runners();
    let telling = runners.iter().min_by_key(|runner| {
        (!runner.is_alive(cx.now), runner.state.paused.is_none(), runner.state.running == 0)
    });
    if let Some(runner) = telling {
        let lead = if runners.len() > 1 {
            format!("  {} runners, one ", runners.len())
        } else {
            "  runner ".to_owned()
        };
        left.extend([theme.muted(lead), cx.canvas(0).runner_summary(runner)]);
    }
    spread(left, right, width)
}

fn notice(app: &App, width: usize) -> Vec<Line> {
    let theme = &app.cx.theme;
    match &app.cx.notice {
        Some(Notice::Done { text, .. }) => {
            vec![spread(vec![theme.span(Tone::Good, " ✓ "), plain(text)], fixed_hints(app), width)]
        }
        Some(Notice::Failed(error)) => {
            let words = [
                span(&error.message, theme.style(Tone::Bad).bold()),
                theme.muted(format!("  {}", error.hint)),
            ];
            hanging(&[span(" ✗ ", theme.style(Tone::Bad).bold())], &[plain("   ")], &words, width)
        }
        None => Vec::new(),
    }
}

fn hint(app: &App, keys: &str, text: &str) -> [Span<'static>; 2] {
    [
        span(format!(" {keys}"), app.cx.theme.style(Tone::Accent).bold()),
        app.cx.theme.muted(format!(" {text} ")),
    ]
}

/// The ways out and to everything else, which always fit.
fn fixed_hints(app: &App) -> Line {
    let back = (!app.screens.is_empty()).then_some((Action::Back, "back"));
    let clear = (app.screens.is_empty()
        && (app.board.marked_count() > 0 || !app.board.filter_text().is_empty()))
    .then_some((Action::Back, "clear"));
    let fixed = back.or(clear).into_iter().chain([(Action::Palette, "more"), (Action::Help, "help")]);
    fixed
        .filter(|_| app.scopes().contains(&Scope::Anywhere))
        .flat_map(|(action, text)| hint(app, &app.cx.key(action), text))
        .collect()
}

fn hints(app: &App, width: usize) -> Line {
    let fixed = fixed_hints(app);
    let mut usable = app.cx.keymap.usable(&app.scopes());
    usable.retain(|found| !found.hint.is_empty() && !app.cx.key(found.action).is_empty());
    let mut line = Line::default();
    // A pair such as H and L shares one hint.
    for pair in usable.chunk_by(|a, b| a.hint == b.hint) {
        let keys: Vec<_> = pair.iter().map(|found| app.cx.key(found.action)).collect();
        let spans = hint(app, &keys.join("/"), pair[0].hint);
        if line.width() + spans.iter().map(Span::width).sum::<usize>() + fixed.width() >= width {
            break;
        }
        line.spans.extend(spans);
    }
    spread(line, fixed, width)
}
