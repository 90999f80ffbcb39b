//! Lanes: the stretches of the order index that share a project, a status and a state.
//! Each is in the board's order and has a stored size, so a page and its total cost the same
//! however large the board is.

use rusqlite::params;

use super::{Key, ProjectRow, Store, TaskRow};
use crate::model::{Priority, Rank, Result, Status, TaskNumber, keywords};

keywords! {
    Lane, "lane" {
        /// On the board, and, if it is in To do, ready.
        Active = "active",
        /// In To do, but not ready.
        Waiting = "waiting",
        Archived = "archived",
        Deleted = "deleted",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LaneSize {
    pub project: Key<ProjectRow>,
    pub status: Status,
    pub lane: Lane,
    pub size: u32,
}

/// How many tasks have this status, in lanes of these kinds.
pub fn tasks_in(lanes: &[LaneSize], status: Status, kinds: &[Lane]) -> usize {
    let own = lanes.iter().filter(|lane| lane.status == status && kinds.contains(&lane.lane));
    own.map(|lane| lane.size as usize).sum()
}

impl Store {
    /// Every lane that holds tasks, deleted ones aside.
    pub fn lanes(&self, project: Option<Key<ProjectRow>>) -> Result<Vec<LaneSize>> {
        let (first, last) = project.map_or((0, i64::MAX), |key| (key.0, key.0));
        self.rows(
            "SELECT project, status, lane, size FROM lanes WHERE project BETWEEN ? AND ? AND size > 0 AND lane <> 'deleted'",
            [first, last],
            |row| Ok(LaneSize { project: row.get(0)?, status: row.get(1)?, lane: row.get(2)?, size: row.get(3)? }),
        )
    }

    pub fn insert_task(&self, task: TaskRow) -> Result<TaskRow> {
        self.resize_lane(&task, 1)?;
        self.insert(task)
    }

    pub fn update_task(&self, before: &TaskRow, after: &TaskRow) -> Result<()> {
        if (before.project, before.status, before.lane) != (after.project, after.status, after.lane) {
            self.resize_lane(before, -1)?;
            self.resize_lane(after, 1)?;
        }
        self.update(before, after)
    }

    fn resize_lane(&self, task: &TaskRow, by: i32) -> Result<()> {
        self.execute(
            "INSERT INTO lanes VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET size = size + excluded.size",
            params![task.project, task.status, task.lane, by],
        )?;
        Ok(())
    }

    /// The first rank of this priority after `rank`, on any task but `except`.
    pub fn rank_after(&self, priority: Priority, rank: &Rank, except: TaskNumber) -> Result<Option<Rank>> {
        Ok(self
            .nearest_ranks("rank > ? AND key <> ? ORDER BY rank", priority, rank, except)?
            .into_iter()
            .min())
    }

    /// The last rank of this priority before `rank`, on any task but `except`.
    pub fn rank_before(&self, priority: Priority, rank: &Rank, except: TaskNumber) -> Result<Option<Rank>> {
        Ok(self
            .nearest_ranks("rank < ? AND key <> ? ORDER BY rank DESC", priority, rank, except)?
            .into_iter()
            .max())
    }

    fn nearest_ranks(
        &self,
        side: &str,
        priority: Priority,
        rank: &Rank,
        except: TaskNumber,
    ) -> Result<Vec<Rank>> {
        let sql = format!(
            "SELECT rank FROM tasks WHERE project = ? AND status = ? AND lane = ? AND priority = ? AND {side} LIMIT 1"
        );
        let nearest = |lane: LaneSize| {
            self.value(&sql, params![lane.project, lane.status, lane.lane, priority, rank, except])
                .transpose()
        };
        self.lanes(None)?.into_iter().filter_map(nearest).collect()
    }
}
