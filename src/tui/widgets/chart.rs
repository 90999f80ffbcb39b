//! The charts of the insights screen.

use ratatui::text::Span;

use crate::{
    model::{ActorKind, text::count},
    ops::insight::{Analysis, DayFlow},
    render::{Line, Tone, fit, plain, task::Canvas},
};

#[derive(PartialEq)]
pub(in crate::tui) struct Chart(pub Analysis);

const LABEL: usize = 14;

impl Chart {
    pub fn lines(&self, canvas: Canvas) -> Vec<Line> {
        let report = &self.0;
        let mut lines = vec![canvas.heading("Flow by day")];
        lines.extend(flow(&report.flow_by_day, canvas));

        let cycles = report.cycle_time_by_type.iter().map(|cycle| {
            (
                cycle.kind.to_string(),
                cycle.average_nanos as f64,
                Tone::Accent,
                format!("{}, {}", cycle.average, count(cycle.count, "task")),
            )
        });
        let closed_by = |kind| {
            report
                .human_vs_ai_closes
                .iter()
                .find(|closes| closes.actor_kind == kind)
                .map_or(0, |closes| closes.count)
        };
        let holding = |kind| {
            report
                .wip_by_actor
                .iter()
                .filter(|load| load.actor_kind == kind)
                .map(|load| load.count)
                .sum::<usize>()
        };
        let sides = [("people", ActorKind::Human, Tone::Person), ("agents", ActorKind::Ai, Tone::Agent)];
        let sides = sides.map(|(name, kind, tone)| {
            (
                name.to_owned(),
                closed_by(kind) as f64,
                tone,
                format!("{} closed, {} in Doing", closed_by(kind), holding(kind)),
            )
        });
        for (heading, rows) in
            [("Cycle time, from creation to done", cycles.collect()), ("People and agents", sides.to_vec())]
        {
            lines.extend([Line::default(), canvas.heading(heading)]);
            lines.extend(bars(rows, canvas));
        }
        lines.into_iter().map(|line| fit(line, canvas.width)).collect()
    }
}

/// Each row is a name, a size, its tone and a note.
fn bars(rows: Vec<(String, f64, Tone, String)>, canvas: Canvas) -> Vec<Line> {
    if rows.is_empty() {
        return vec![canvas.theme.muted("Nothing was completed in this period.").into()];
    }
    let (largest, room) =
        (rows.iter().map(|row| row.1).fold(1.0, f64::max), canvas.width.saturating_sub(LABEL + 26).min(60));
    let bar = |(name, size, tone, note): (String, f64, Tone, String)| {
        let bar = "■".repeat((size / largest * room as f64).ceil() as usize);
        let gap = if bar.is_empty() { "" } else { " " };
        Line::from(vec![
            plain(format!("{name:<LABEL$}")),
            canvas.theme.span(tone, bar),
            canvas.theme.muted(format!("{gap}{note}")),
        ])
    };
    rows.into_iter().map(bar).collect()
}

/// Two rows of columns, one for each of the latest days that fit, on one scale.
fn flow(days: &[DayFlow], canvas: Canvas) -> Vec<Line> {
    const BLOCKS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
    const ROWS: usize = 2;
    let room = canvas.width.saturating_sub(LABEL).max(1);
    let days = &days[days.len().saturating_sub(room)..];
    let width = (room / days.len().max(1)).clamp(1, 6);
    let peak = days.iter().map(|day| day.created.max(day.completed)).max().unwrap_or(0).max(1);
    let series = |name: &str, tone, value: fn(&DayFlow) -> usize| -> Vec<Line> {
        let column = |day: &DayFlow, row: usize| -> Span<'static> {
            let eighths = (value(day) * 8 * ROWS).div_ceil(peak).saturating_sub(8 * row).min(8);
            let (mark, tone) =
                if row == 0 && eighths == 0 { ("_", Tone::Muted) } else { (BLOCKS[eighths], tone) };
            canvas.theme.span(tone, format!("{:<width$}", mark.repeat((width - 1).max(1))))
        };
        let label = |row| {
            if row == 0 { format!("{} {name}", days.iter().map(value).sum::<usize>()) } else { String::new() }
        };
        (0..ROWS)
            .rev()
            .map(|row| {
                [plain(format!("{:<LABEL$}", label(row)))]
                    .into_iter()
                    .chain(days.iter().map(|day| column(day, row)))
                    .collect()
            })
            .collect()
    };
    let date = |day: Option<&DayFlow>| day.map(|day| day.date.clone()).unwrap_or_default();
    let axis = format!("{:LABEL$}{} to {}, at most {peak} a day", "", date(days.first()), date(days.last()));
    [
        series("created", Tone::Accent, |day| day.created),
        series("done", Tone::Done, |day| day.completed),
        vec![canvas.theme.muted(axis).into()],
    ]
    .concat()
}
