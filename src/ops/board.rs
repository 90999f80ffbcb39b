//! The five columns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Reader, task::Selection};
use crate::{
    model::{Card, Project, Result, Status, Task, TaskNumber, TaskSort},
    store::{Lane, TaskRow, Window},
};

fn column_of(status: Status) -> Selection {
    Selection { statuses: vec![status], ..Selection::default() }
}

/// The top of each column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShowBoard {
    /// For each column. All of its tasks, if there is none.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Board {
    /// Left out when the board covers all projects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<Project>,
    pub columns: Vec<Column>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Column {
    pub status: Status,
    pub total: usize,
    pub tasks: Vec<Task>,
}

impl Query for ShowBoard {
    type Reply = Board;

    fn run(self, reader: &Reader) -> Result<Board> {
        let project = reader.chosen_project()?;
        let lanes = reader.store.lanes(project.as_ref().map(|project| project.key))?;
        let window = Window { offset: 0, limit: self.limit.unwrap_or(usize::MAX) };
        let column = |status| {
            let (numbers, total) = reader.store.list_tasks(
                &column_of(status).filter(reader, &lanes)?,
                TaskSort::Priority,
                window,
            )?;
            Ok(Column { status, total, tasks: reader.present_tasks(&numbers)? })
        };
        Ok(Board {
            project: project.as_ref().map(Project::from),
            columns: Status::ALL.into_iter().map(column).collect::<Result<_>>()?,
        })
    }
}

/// The stretch of each column that a screen has room for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ViewBoard {
    /// Where each column's stretch starts.
    pub offsets: [usize; 5],
    pub limit: usize,
    /// If this task is on the board, its column's stretch is moved to hold it.
    pub focus: Option<TaskNumber>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BoardView {
    /// None when the board covers all projects.
    pub project: Option<Project>,
    pub columns: [Stretch; 5],
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stretch {
    pub total: usize,
    pub offset: usize,
    pub cards: Vec<Card>,
}

impl Query for ViewBoard {
    type Reply = BoardView;

    fn run(self, reader: &Reader) -> Result<BoardView> {
        let store = reader.store;
        let project = reader.chosen_project()?;
        let lanes = store.lanes(project.as_ref().map(|project| project.key))?;
        let focus =
            self.focus.map(|task| store.find::<TaskRow>(task)).transpose()?.flatten().filter(|task| {
                matches!(task.lane, Lane::Active | Lane::Waiting)
                    && project.as_ref().is_none_or(|project| project.key == task.project)
            });
        let mut view = BoardView { project: project.as_ref().map(Project::from), ..BoardView::default() };
        for ((status, stretch), offset) in Status::ALL.into_iter().zip(&mut view.columns).zip(self.offsets) {
            let filter = column_of(status).filter(reader, &lanes)?;
            let total: usize = filter.lanes.iter().map(|lane| lane.size as usize).sum();
            let read = |offset: usize| {
                let offset = offset.min(total.saturating_sub(self.limit));
                store
                    .list_tasks(&filter, TaskSort::Priority, Window { offset, limit: self.limit })
                    .map(|(numbers, _)| (offset, numbers))
            };
            let (mut offset, mut numbers) = read(offset)?;
            if let Some(focus) =
                focus.as_ref().filter(|focus| focus.status == status && !numbers.contains(&focus.key))
            {
                (offset, numbers) =
                    read(store.position_in_column(&filter.lanes, focus)?.saturating_sub(self.limit / 2))?;
            }
            *stretch = Stretch { total, offset, cards: reader.present_cards(&numbers)? };
        }
        Ok(view)
    }
}
