//! Filtered, ordered pages of tasks, with true totals.

use std::collections::{BTreeSet, BinaryHeap};

use rusqlite::{ToSql, params};

use super::{Json, Key, Lane, LaneSize, ProjectRow, Store, TaskRow};
use crate::model::{ActorKind, Priority, Rank, Result, Status, TaskNumber, TaskSort, TaskType, Timestamp};

/// Conditions that all hold. An empty list sets none.
#[derive(Debug, Clone, Default)]
pub struct TaskFilter {
    /// The lanes to look in. These also settle the project, the status and readiness.
    pub lanes: Vec<LaneSize>,
    /// Done tasks alone are listed newest first.
    pub newest_first: bool,
    pub priorities: Vec<Priority>,
    pub kinds: Vec<TaskType>,
    pub assignee: Option<String>,
    /// The name, without its kind, of the holder or the assignee.
    pub owners: Vec<String>,
    /// One of each list.
    pub labels: Vec<Vec<String>>,
    pub due_by: Option<Timestamp>,
    pub actor_kind: Option<ActorKind>,
    pub actor_name: Option<String>,
    pub source: Option<String>,
    /// Only these tasks, such as the matches of a search.
    pub among: Option<Among>,
}

/// A set of tasks, all of which are in `lanes`.
#[derive(Debug, Clone, Default)]
pub struct Among {
    /// Ascending.
    pub tasks: std::rc::Rc<Vec<TaskNumber>>,
    pub lanes: Vec<LaneSize>,
}

impl Among {
    fn has(&self, task: TaskNumber) -> bool {
        self.tasks.binary_search(&task).is_ok()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub offset: usize,
    pub limit: usize,
}

impl Window {
    pub const ALL: Self = Self { offset: 0, limit: usize::MAX };

    fn end(self) -> usize {
        self.offset.saturating_add(self.limit)
    }
}

/// SQL conditions, each opening with `AND`, and their values.
#[derive(Default)]
pub(super) struct Conditions<'a> {
    pub sql: String,
    pub values: Vec<&'a dyn ToSql>,
}

impl<'a> Conditions<'a> {
    pub fn optional(&mut self, condition: &str, value: Option<&'a impl ToSql>) {
        if let Some(value) = value {
            self.sql += &format!(" AND {condition}");
            self.values.push(value);
        }
    }

    /// `condition` has a `?` wherever the list goes.
    pub fn any_of(&mut self, condition: &str, values: &'a [impl ToSql]) {
        if !values.is_empty() {
            self.sql += &format!(" AND {}", condition.replace('?', &vec!["?"; values.len()].join(", ")));
            self.values.extend(condition.matches('?').flat_map(|_| values).map(|value| value as &dyn ToSql));
        }
    }

    pub fn actor(&mut self, kind: Option<&'a ActorKind>, name: Option<&'a String>) {
        if let Some(kind) = kind {
            self.sql += &format!(" AND actor GLOB '{kind}:*'");
        }
        self.optional("substr(actor, instr(actor, ':') + 1) = ?", name);
    }

    fn in_lane(&self, lane: &'a LaneSize) -> Vec<&'a dyn ToSql> {
        [&lane.project as &dyn ToSql, &lane.status, &lane.lane]
            .into_iter()
            .chain(self.values.iter().copied())
            .collect()
    }
}

impl TaskFilter {
    fn conditions(&self) -> Conditions<'_> {
        let mut all = Conditions::default();
        all.any_of("priority IN (?)", &self.priorities);
        all.any_of("kind IN (?)", &self.kinds);
        all.optional("assignee = ?", self.assignee.as_ref());
        all.optional("source = ?", self.source.as_ref());
        all.actor(self.actor_kind.as_ref(), self.actor_name.as_ref());
        all.optional("due_at <= ?", self.due_by.as_ref());
        all.any_of("(substr(holder, instr(holder, ':') + 1) COLLATE NOCASE IN (?) OR ltrim(substr(assignee, instr(assignee, ':') + 1), '@') COLLATE NOCASE IN (?))", &self.owners);
        for group in &self.labels {
            all.any_of("key IN (SELECT task FROM task_labels WHERE live = 1 AND label IN (SELECT key FROM labels WHERE name IN (?)))", group);
        }
        all
    }

    /// Whether walking the order index beats looking up each candidate. It must hold every column
    /// that the conditions name, and the candidates must not be few.
    fn suits_index(&self) -> bool {
        // A lookup in the table costs about as much as this many steps through the index.
        const LOOKUP: usize = 12;
        self.is_indexed()
            && self.among.as_ref().is_none_or(|among| among.tasks.len() * LOOKUP > size(&self.lanes))
    }

    fn is_indexed(&self) -> bool {
        self.labels.is_empty()
            && self.owners.is_empty()
            && self.due_by.is_none()
            && self.source.is_none()
            && self.actor_kind.is_none()
            && self.actor_name.is_none()
    }

    /// The same conditions, in one lane.
    pub fn within(&self, lane: LaneSize) -> Self {
        Self { lanes: vec![lane], ..self.clone() }
    }

    /// Whether it is no more than its lanes.
    pub fn is_plain(&self) -> bool {
        self.among.is_none() && self.conditions().sql.is_empty()
    }

    fn admits(&self, task: TaskNumber) -> bool {
        self.among.as_ref().is_none_or(|among| among.has(task))
    }
}

fn size(lanes: &[LaneSize]) -> usize {
    lanes.iter().map(|lane| lane.size as usize).sum()
}

const IN_LANE: &str = "FROM tasks INDEXED BY tasks_order WHERE project = ?1 AND status = ?2 AND lane = ?3";
/// Names the status, so that the partial index of done tasks applies.
const IN_DONE_LANE: &str =
    "FROM tasks INDEXED BY tasks_done WHERE project = ?1 AND status = 'done' AND ?2 = 'done' AND lane = ?3";

/// A place in a list. Smaller comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Ranked(Priority, Rank),
    Finished(std::cmp::Reverse<(Option<Timestamp>, TaskNumber)>),
    Number(Timestamp, TaskNumber),
    Title(String, TaskNumber),
}

/// How to list in one order: the columns to read after the key, and the place that they give.
struct Order {
    columns: &'static str,
    place: fn(TaskNumber, &rusqlite::Row) -> rusqlite::Result<Place>,
}

impl Order {
    fn of(filter: &TaskFilter, sort: TaskSort) -> Self {
        let by_time = |task, row: &rusqlite::Row| Ok(Place::Number(row.get(1)?, task));
        match sort {
            TaskSort::Priority if filter.newest_first => Self {
                columns: "completed_at",
                place: |task, row| Ok(Place::Finished(std::cmp::Reverse((row.get(1)?, task)))),
            },
            TaskSort::Priority => Self {
                columns: "priority, rank",
                place: |_, row| Ok(Place::Ranked(row.get(1)?, row.get(2)?)),
            },
            TaskSort::Created => Self { columns: "created_at", place: by_time },
            TaskSort::Updated => Self { columns: "updated_at", place: by_time },
            TaskSort::Seq => Self { columns: "0", place: by_time },
            TaskSort::Title => {
                Self { columns: "title", place: |task, row| Ok(Place::Title(row.get(1)?, task)) }
            }
        }
    }
}

/// Keeps the first `most` of the tasks that it is offered.
struct Leaders {
    most: usize,
    kept: BinaryHeap<(Place, TaskNumber)>,
}

impl Leaders {
    /// Whether the task is among the first so far.
    fn offer(&mut self, place: Place, task: TaskNumber) -> bool {
        if self.kept.len() < self.most {
            self.kept.push((place, task));
            return true;
        }
        match self.kept.peek_mut() {
            Some(mut last) if place < last.0 => {
                *last = (place, task);
                true
            }
            _ => false,
        }
    }
}

impl Store {
    /// One page of the tasks that match, and how many match in all.
    pub fn list_tasks(
        &self,
        filter: &TaskFilter,
        sort: TaskSort,
        window: Window,
    ) -> Result<(Vec<TaskNumber>, usize)> {
        let mut leaders = Leaders { most: window.end(), kept: Default::default() };
        let order = Order::of(filter, sort);
        let total = if sort == TaskSort::Priority && filter.suits_index() {
            self.merge_lanes(filter, &order, &mut leaders)?;
            self.count_in_lanes(filter)?
        } else {
            self.scan_tasks(filter, &order, &mut leaders)?
        };
        Ok((
            leaders.kept.into_sorted_vec().into_iter().skip(window.offset).map(|(_, task)| task).collect(),
            total,
        ))
    }

    /// The same filter, with the conditions that need a scan already answered. Listing parts of
    /// it then costs no further scans.
    pub fn narrowed(&self, filter: TaskFilter) -> Result<TaskFilter> {
        if filter.is_indexed() {
            return Ok(filter);
        }
        let (tasks, _) = self.list_tasks(&filter, TaskSort::Seq, Window::ALL)?;
        Ok(TaskFilter {
            among: Some(Among { tasks: tasks.into(), lanes: filter.lanes.clone() }),
            lanes: filter.lanes,
            ..TaskFilter::default()
        })
    }

    /// The first task that matches, in the board's order.
    pub fn first_task(&self, filter: &TaskFilter) -> Result<Option<TaskNumber>> {
        let mut leaders = Leaders { most: 1, kept: Default::default() };
        self.merge_lanes(filter, &Order::of(filter, TaskSort::Priority), &mut leaders)?;
        Ok(leaders.kept.pop().map(|(_, task)| task))
    }

    fn count_in_lanes(&self, filter: &TaskFilter) -> Result<usize> {
        let conditions = filter.conditions();
        let Some(among) = &filter.among else {
            let sql = format!("SELECT count(*) {IN_LANE}{}", conditions.sql);
            let count = |lane| self.count(&sql, conditions.in_lane(lane).as_slice());
            return if conditions.sql.is_empty() {
                Ok(size(&filter.lanes))
            } else {
                filter.lanes.iter().map(count).sum()
            };
        };
        let mut query = self.db.prepare_cached(&format!("SELECT key {IN_LANE}{}", conditions.sql))?;
        let mut count = |lanes: &[LaneSize]| -> Result<usize> {
            let mut found = 0;
            for lane in lanes {
                for task in query.query_map(conditions.in_lane(lane).as_slice(), |row| row.get(0))? {
                    found += usize::from(among.has(task?));
                }
            }
            Ok(found)
        };
        // Most lists leave out little, and then it is quicker to count what they leave out.
        let others: Vec<_> =
            among.lanes.iter().filter(|lane| !filter.lanes.contains(lane)).copied().collect();
        if conditions.sql.is_empty() && size(&others) < size(&filter.lanes) {
            return Ok(among.tasks.len().saturating_sub(count(&others)?));
        }
        count(&filter.lanes)
    }

    /// Reads each lane in order, and only for as long as its tasks can still make the page.
    fn merge_lanes(&self, filter: &TaskFilter, order: &Order, leaders: &mut Leaders) -> Result<()> {
        let conditions = filter.conditions();
        let (from, by) = if filter.newest_first {
            (IN_DONE_LANE, "completed_at DESC, key DESC")
        } else {
            (IN_LANE, "priority, rank")
        };
        let mut query = self.db.prepare_cached(&format!(
            "SELECT key, {} {from}{} ORDER BY {by}",
            order.columns, conditions.sql
        ))?;
        for lane in &filter.lanes {
            let values = conditions.in_lane(lane);
            let mut rows = query.query(values.as_slice())?;
            while let Some(row) = rows.next()? {
                let task = row.get(0)?;
                if filter.admits(task) && !leaders.offer((order.place)(task, row)?, task) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Reads every task that meets the conditions, once.
    fn scan_tasks(&self, filter: &TaskFilter, order: &Order, leaders: &mut Leaders) -> Result<usize> {
        let mut conditions = filter.conditions();
        let candidates = filter
            .among
            .as_ref()
            .map(|among| Json(among.tasks.iter().map(|task| task.0).collect::<Vec<_>>()));
        conditions.optional("key IN (SELECT value FROM json_each(?))", candidates.as_ref());
        let lanes: BTreeSet<_> =
            filter.lanes.iter().map(|lane| (lane.project, lane.status, lane.lane)).collect();
        let sql = format!(
            "SELECT key, {}, project, status, lane FROM tasks NOT INDEXED WHERE live{}",
            order.columns, conditions.sql
        );
        let mut query = self.db.prepare_cached(&sql)?;
        let last = query.column_count() - 1;
        let mut rows = query.query(conditions.values.as_slice())?;
        let mut total = 0;
        while let Some(row) = rows.next()? {
            let lane: (Key<ProjectRow>, Status, Lane) =
                (row.get(last - 2)?, row.get(last - 1)?, row.get(last)?);
            if lanes.contains(&lane) {
                total += 1;
                let task = row.get(0)?;
                leaders.offer((order.place)(task, row)?, task);
            }
        }
        Ok(total)
    }

    /// How many tasks of `lanes` come before `task` in its column.
    pub fn position_in_column(&self, lanes: &[LaneSize], task: &TaskRow) -> Result<usize> {
        let ahead = |lane: &LaneSize| {
            if task.status == Status::Done {
                let sql = format!("SELECT count(*) {IN_DONE_LANE} AND (completed_at, key) > (?, ?)");
                self.count(&sql, params![lane.project, lane.status, lane.lane, task.completed_at, task.key])
            } else {
                let sql = format!("SELECT count(*) {IN_LANE} AND (priority, rank) < (?, ?)");
                self.count(&sql, params![lane.project, lane.status, lane.lane, task.priority, task.rank])
            }
        };
        lanes.iter().map(ahead).sum()
    }
}
