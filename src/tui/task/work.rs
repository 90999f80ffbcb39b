//! The tabs that show an agent at work: its progress, and the live log of its latest run.

use crate::{
    model::{Checkpoint, Id, Run, TaskRef},
    ops::runs::{ReadLog, RunLog},
    render::{Line, hanging, plain, task::Canvas, wrap},
    tui::{
        action::Action,
        context::Context,
        widgets::{List, Row},
    },
};

/// An entry of the work log, and whether it is the newest.
#[derive(PartialEq)]
pub(super) struct Step(pub Checkpoint, pub bool);

impl Row for Step {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        [canvas.checkpoint(&self.0, self.1), vec![Line::default()]].concat()
    }

    fn is_selectable(&self) -> bool {
        false
    }
}

#[derive(PartialEq)]
pub(super) struct LogLine(String);

impl Row for LogLine {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        hanging(&[], &[plain("  ")], &[canvas.log_line(&self.0)], canvas.width)
    }

    fn is_selectable(&self) -> bool {
        false
    }
}

pub(super) struct Log {
    pub list: List<LogLine>,
    /// The task's latest.
    run: Option<Run>,
    cursor: u64,
    is_stale: bool,
    is_loading: bool,
}

impl Log {
    /// About as many as the board keeps.
    const LINES: usize = 5_000;

    pub fn new() -> Self {
        let mut list = List::new();
        list.empty = "It has printed nothing yet.".to_owned();
        Self { list, run: None, cursor: 0, is_stale: false, is_loading: false }
    }

    pub fn set(&mut self, run: Option<Run>) {
        if run.as_ref().map(|run| run.id) != self.run.as_ref().map(|run| run.id) {
            *self = Self::new();
        }
        (self.run, self.is_stale) = (run, true);
    }

    /// The request for what is new, if it is time for one.
    pub fn due(&mut self) -> Option<(Id, ReadLog)> {
        let run = self.run.as_ref().filter(|_| self.is_stale && !self.is_loading)?.id;
        (self.is_stale, self.is_loading) = (false, true);
        Some((run, ReadLog { run: TaskRef::Id(run), after: self.cursor }))
    }

    /// It follows the end, unless the user has scrolled up.
    pub fn receive(&mut self, (run, after): (Id, u64), log: Option<&RunLog>, cx: &Context) {
        if self.run.as_ref().map(|run| run.id) != Some(run) || after != self.cursor {
            return;
        }
        self.is_loading = false;
        let Some(log) = log else { return };
        let follows = self.list.is_at_end(cx);
        let gap = (log.dropped > 0).then_some("· the start of the log is not kept");
        self.list.append(
            gap.into_iter().chain(log.text.lines()).map(|line| LogLine(line.to_owned())),
            Self::LINES,
        );
        self.cursor = log.cursor;
        if follows {
            self.list.act(Action::Bottom, cx);
        }
    }

    /// What stays in sight above the log.
    pub fn heading(&self, canvas: Canvas) -> Vec<Line> {
        let Some(run) = &self.run else { return Vec::new() };
        let reason = Some(&run.reason).filter(|reason| !reason.is_empty());
        let reason =
            reason.into_iter().flat_map(|reason| wrap(&[plain(reason)], canvas.width).into_iter().take(2));
        [canvas.run_heading(run)].into_iter().chain(reason).chain([Line::default()]).collect()
    }
}
