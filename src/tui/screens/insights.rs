//! Charts of a project's flow, over the tasks that look neglected.

use std::time::Duration;

use crossterm::event::MouseEvent;
use ratatui::{
    buffer::Buffer,
    layout::{Rect, Size},
};

use crate::{
    model::{Alias, Error, TimeSpan, Timestamp},
    ops::{
        assessment::{ReportOnSkills, SkillReport},
        insight::{Analysis, Analyze, Diagnose, Diagnosis, Since},
    },
    tui::{
        App,
        action::{Action, Scope},
        context::Context,
        screen::{Flow, Placement, Screen},
        widgets::{Chart, Linked, Links, frame, inside},
    },
};

const PERIODS: [u32; 4] = [7, 14, 30, 90];

struct Insights {
    project: Alias,
    /// An index into `PERIODS`.
    period: usize,
    rows: Links,
    /// The period that was last asked for, and when. These reports read the whole project, so
    /// a busy board does not start one for each write.
    asked: Option<(usize, Timestamp)>,
    area: Rect,
}

/// On the board of all projects, it is the selected card's project.
pub(super) fn open(app: &mut App) {
    let project = app
        .board
        .project()
        .map(|project| &project.alias)
        .or(app.board.selected_card().map(|card| &card.project));
    let Some(project) = project.cloned() else {
        return app.cx.fail(Error::invalid(
            "insights are about one project",
            format!("press {} to choose one", app.cx.key(Action::Project)),
        ));
    };
    let mut rows = Links::new();
    rows.empty("Reading the project…");
    app.open(Insights { project, period: 1, rows, asked: None, area: Rect::ZERO });
}

fn rows(analysis: &Analysis, diagnosis: &Diagnosis, report: &SkillReport) -> Vec<Linked> {
    let mut rows = vec![Linked::Chart(Box::new(Chart(analysis.clone())))];
    if !report.skills.is_empty() {
        rows.extend([Linked::Heading(String::new()), Linked::Heading("Skills".to_owned())]);
        rows.extend(report.skills.iter().map(|record| Linked::Skill(Box::new(record.clone()))));
    }
    for group in diagnosis.issues.chunk_by(|a, b| a.code == b.code) {
        rows.push(Linked::Findings(
            group[0].clone(),
            diagnosis.counts.get(&group[0].code).copied().unwrap_or(0),
        ));
        rows.extend(group.iter().cloned().map(Linked::Finding));
    }
    rows
}

impl Screen for Insights {
    fn placement(&self, _: Size) -> Placement {
        Placement::Full
    }

    fn scopes(&self) -> Vec<Scope> {
        vec![Scope::Insights, Scope::Links, Scope::Moving, Scope::Anywhere]
    }

    fn refresh(&mut self, cx: &mut Context) {
        let period = self.period;
        if self.asked.is_some_and(|(asked, at)| asked == period && cx.now < at.plus(Duration::from_secs(5))) {
            return;
        }
        self.asked = Some((period, cx.now));
        let (project, stale_after) = (self.project.clone(), TimeSpan::days(7));
        let analyze = Analyze {
            since: Since::Last(TimeSpan::days(PERIODS[period])),
            stale_after: stale_after.clone(),
            limit: Some(10),
        };
        let read = move |handle: &mut crate::ops::Handle, caller: &crate::model::Caller| {
            let caller = caller.clone().in_project(project);
            Ok((
                handle.read(&caller, ReportOnSkills { skill: None, since: analyze.since.clone() })?,
                handle.read(&caller, analyze)?,
                handle.read(&caller, Diagnose { stale_after, limit: None, limit_each: Some(20) })?,
            ))
        };
        cx.read_with(read, |app, reply| {
            app.on_success(reply, |app, (report, analysis, diagnosis)| {
                app.with(|screen: &mut Self, _| screen.rows.set(rows(&analysis, &diagnosis, &report)))
            });
        });
    }

    fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        self.period = match action {
            Action::Left => self.period.saturating_sub(1),
            Action::Right => (self.period + 1).min(PERIODS.len() - 1),
            Action::Insights => return Flow::Close,
            _ => return self.rows.act(action, cx),
        };
        self.refresh(cx);
        Flow::Done
    }

    fn point(&mut self, event: MouseEvent, cx: &mut Context) -> Flow {
        if self.rows.list.point(event, cx) { self.act(Action::Open, cx) } else { Flow::Done }
    }

    fn arrange(&mut self, area: Rect, cx: &Context) {
        self.area = area;
        self.rows.list.arrange(inside(area), cx);
    }

    fn draw(&self, buffer: &mut Buffer, cx: &Context) {
        frame(
            &format!("Insights: {}, the last {} days", self.project, PERIODS[self.period]),
            self.area,
            buffer,
            cx,
        );
        self.rows.list.draw(buffer, cx);
    }
}
