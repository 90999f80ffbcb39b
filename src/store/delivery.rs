//! Queries for the delivery cycle: reports, what waits for a person, time, and who has a task open.

use rusqlite::params;

use super::{CommentRow, Key, LaneSize, ProjectRow, Store, TaskRow};
use crate::model::{Actor, Result, TaskNumber, Timestamp};

/// Word for word as in the index `tasks_waiting`, which is how SQLite knows to use it.
macro_rules! waiting_since {
    () => {
        "iif(status = 'doing', updated_at, status_since)"
    };
}

const WAITING: &str = concat!(
    "FROM tasks INDEXED BY tasks_waiting WHERE lane = 'active' AND status IN ('doing', 'review', 'blocked') AND project = ? AND status = ? AND ",
    waiting_since!(),
    " < ?"
);

impl Store {
    /// The task's comments that carry a report, oldest first.
    pub fn reports_of(&self, task: TaskNumber) -> Result<Vec<CommentRow>> {
        self.select(
            "INDEXED BY comments_reports WHERE task = ? AND report IS NOT NULL AND live ORDER BY key",
            [task],
        )
    }

    pub fn open_questions_on(&self, task: TaskNumber) -> Result<usize> {
        self.count("SELECT count(*) FROM comments WHERE task = ? AND is_open_question AND live", [task])
    }

    /// Oldest first. With `include_answered`, other reports come along.
    pub fn questions(
        &self,
        project: Option<Key<ProjectRow>>,
        include_answered: bool,
    ) -> Result<Vec<CommentRow>> {
        let which = if include_answered {
            "comments_reports WHERE report IS NOT NULL"
        } else {
            "comments_open_questions WHERE is_open_question"
        };
        let in_project =
            "EXISTS (SELECT 1 FROM tasks t WHERE t.key = task AND t.live AND (?1 IS NULL OR t.project = ?1))";
        self.select(&format!("INDEXED BY {which} AND live AND {in_project} ORDER BY key"), [project])
    }

    /// The first of a lane's tasks that have waited since before a time: in Doing since their last
    /// change, and elsewhere since they got there.
    pub fn longest_waiting(
        &self,
        lane: &LaneSize,
        before: Timestamp,
        limit: usize,
    ) -> Result<Vec<(Timestamp, TaskNumber)>> {
        let sql = format!(concat!("SELECT ", waiting_since!(), ", key {} ORDER BY 1 LIMIT ?"), WAITING);
        self.rows(
            &sql,
            params![lane.project, lane.status, before, i64::try_from(limit).unwrap_or(i64::MAX)],
            |row| row.try_into(),
        )
    }

    pub fn count_waiting(&self, lane: &LaneSize, before: Timestamp) -> Result<usize> {
        self.count(&format!("SELECT count(*) {WAITING}"), params![lane.project, lane.status, before])
    }

    /// The tasks that wait in To do and have this label, in any case.
    pub fn waiting_with_label(&self, name: &str) -> Result<Vec<(Key<ProjectRow>, Timestamp, TaskNumber)>> {
        let sql = "SELECT project, status_since, key FROM tasks NOT INDEXED WHERE lane = 'waiting' AND key IN
                   (SELECT task FROM task_labels WHERE live = 1 AND label IN (SELECT key FROM labels WHERE name = ? COLLATE NOCASE))";
        self.rows(sql, [name], |row| row.try_into())
    }

    /// Those in To test or Blocked, and those that went to Doing or Done at or after `since`.
    pub fn tasks_to_report(&self, project: Key<ProjectRow>, since: Timestamp) -> Result<Vec<TaskRow>> {
        let open = "WHERE project = ? AND status IN ('doing', 'review', 'blocked') AND lane = 'active' AND (status <> 'doing' OR status_since >= ?)";
        let done = "INDEXED BY tasks_done WHERE project = ? AND status = 'done' AND lane = 'active' AND completed_at >= ?";
        Ok([self.select(open, params![project, since])?, self.select(done, params![project, since])?]
            .concat())
    }

    pub fn seconds_on(&self, task: TaskNumber) -> Result<u64> {
        Ok(self
            .value::<i64>("SELECT sum(seconds) FROM time_logs WHERE task = ? AND live", [task])?
            .unwrap_or(0)
            .cast_unsigned())
    }

    /// The seconds that each actor has logged on each task.
    pub fn time_sums(
        &self,
        task: Option<TaskNumber>,
        since: Timestamp,
    ) -> Result<Vec<(TaskNumber, Actor, i64)>> {
        let (first, last) = task.map_or((0, i64::MAX), |task| (task.0, task.0));
        let sql = "SELECT task, actor, sum(seconds) FROM time_logs WHERE task BETWEEN ? AND ? AND live AND created_at >= ? GROUP BY task, actor";
        self.rows(sql, params![first, last, since], |row| row.try_into())
    }

    pub fn visit(
        &self,
        visitor: &str,
        actor: &Actor,
        task: Option<TaskNumber>,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<()> {
        self.execute("DELETE FROM visits WHERE visitor = ? OR until <= ?", params![visitor, now])?;
        task.iter().try_for_each(|task| {
            self.execute("INSERT INTO visits VALUES (?, ?, ?, ?)", params![visitor, actor, task, until])
                .map(drop)
        })
    }

    pub fn visitors(&self, task: TaskNumber, except: &str, now: Timestamp) -> Result<Vec<Actor>> {
        self.values(
            "SELECT DISTINCT actor FROM visits WHERE task = ? AND visitor <> ? AND until > ?",
            params![task, except, now],
        )
    }
}
