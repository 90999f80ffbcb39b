//! The five columns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Reader, delivery::ShowInbox, task::Selection};
use crate::{
    model::{Actor, Card, Id, Project, Result, Runner, Status, Task, TaskNumber, TaskSort},
    store::{EventRow, Lane, TaskFilter, TaskRow, Window, tasks_in},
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
    pub selection: Selection,
    /// Where each column's stretch starts.
    pub offsets: [usize; 5],
    pub limit: usize,
    /// If this task is on the board, its column's stretch is moved to hold it.
    pub focus: Option<TaskNumber>,
    /// Tasks whose cards are wanted wherever they are.
    pub marked: Vec<TaskNumber>,
    /// The `last_event` of the view before.
    pub since: Option<Id>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BoardView {
    /// None when the board covers all projects.
    pub project: Option<Project>,
    pub columns: [Stretch; 5],
    /// Those of the marked tasks that are still on this board.
    pub marked: Vec<Card>,
    /// Who has done something to which task since the view before.
    pub touched: Vec<(TaskNumber, Actor)>,
    pub last_event: Option<Id>,
    /// How many things wait for a person.
    pub inbox: usize,
    pub runners: Vec<Runner>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stretch {
    pub total: usize,
    /// How many the column holds without the selection, which is what its limit is about.
    pub unfiltered: usize,
    pub offset: usize,
    pub cards: Vec<Card>,
}

impl Query for ViewBoard {
    type Reply = BoardView;

    fn run(self, reader: &Reader) -> Result<BoardView> {
        let store = reader.store;
        let project = reader.chosen_project()?;
        let lanes = store.lanes(project.as_ref().map(|project| project.key))?;
        let whole = store.narrowed(self.selection.filter(reader, &lanes)?)?;
        let shown = |number| -> Result<Option<TaskRow>> {
            let in_lane = |task: &TaskRow| {
                whole.lanes.iter().any(|lane| {
                    (lane.project, lane.status, lane.lane) == (task.project, task.status, task.lane)
                })
            };
            Ok(store.find::<TaskRow>(number)?.filter(in_lane))
        };
        let focus = self.focus.map(shown).transpose()?.flatten();
        let since = self.since.map(|id| store.find_by_id::<EventRow>(id)).transpose()?.flatten();
        let watch = reader.watch()?;
        let mut view = BoardView {
            runners: watch.runners.clone(),
            project: project.as_ref().map(Project::from),
            touched: since.map(|event| store.tasks_touched(event.key)).transpose()?.unwrap_or_default(),
            last_event: store.last_event()?.map(|event| event.id),
            inbox: ShowInbox::first(0).run(reader)?.page.total,
            ..BoardView::default()
        };
        for number in &self.marked {
            view.marked.extend(shown(*number)?.map(|task| reader.present_card(task)).transpose()?);
        }
        for ((status, stretch), offset) in Status::ALL.into_iter().zip(&mut view.columns).zip(self.offsets) {
            let own_lanes = whole.lanes.iter().filter(|lane| lane.status == status).copied().collect();
            let filter =
                TaskFilter { lanes: own_lanes, newest_first: status == Status::Done, ..whole.clone() };
            let focus = focus.as_ref().filter(|focus| focus.status == status);
            let (numbers, offset, total) =
                read_stretch(reader, &filter, Window { offset, limit: self.limit }, focus)?;
            let unfiltered = tasks_in(&lanes, status, &[Lane::Active, Lane::Waiting]);
            let card = |number| {
                let task: TaskRow = store.get(number)?;
                let progress = (status != Status::Done).then(|| reader.progress(&task)).transpose()?;
                Ok(watch.noted(Card { progress, ..reader.present_card(task)? }))
            };
            let cards = numbers.into_iter().map(card).collect::<Result<_>>()?;
            *stretch = Stretch { total, unfiltered, offset, cards };
        }
        Ok(view)
    }
}

/// The tasks at or near `window`, where they start, and the column's total.
fn read_stretch(
    reader: &Reader,
    filter: &TaskFilter,
    window: Window,
    focus: Option<&TaskRow>,
) -> Result<(Vec<TaskNumber>, usize, usize)> {
    let list = |window| reader.store.list_tasks(filter, TaskSort::Priority, window);
    let (numbers, total) = list(window)?;
    let position = match focus.filter(|focus| !numbers.contains(&focus.key)) {
        Some(focus) if filter.is_plain() => Some(reader.store.position_in_column(&filter.lanes, focus)?),
        Some(focus) => list(Window::ALL)?.0.iter().position(|number| *number == focus.key),
        None => None,
    };
    let offset = position
        .map_or(window.offset, |position| position.saturating_sub(window.limit / 2))
        .min(total.saturating_sub(window.limit));
    Ok((if offset == window.offset { numbers } else { list(Window { offset, ..window })?.0 }, offset, total))
}

/// The first cards that match, for choosing one: a task named by its number, then open tasks, then done ones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FindCards {
    pub selection: Selection,
    pub limit: usize,
}

impl Query for FindCards {
    type Reply = Vec<Card>;

    fn run(self, reader: &Reader) -> Result<Vec<Card>> {
        let whole = self.selection.filter(reader, &reader.store.lanes(reader.scope()?)?)?;
        let named =
            reader.task_named_by(self.selection.search.as_deref().unwrap_or_default())?.map(|task| task.key);
        let mut numbers = Vec::from_iter(named);
        for done in [false, true] {
            let lanes =
                whole.lanes.iter().filter(|lane| (lane.status == Status::Done) == done).copied().collect();
            let filter = TaskFilter { lanes, newest_first: done, ..whole.clone() };
            let window = Window { offset: 0, limit: self.limit.saturating_sub(numbers.len()) };
            numbers.extend(
                reader
                    .store
                    .list_tasks(&filter, TaskSort::Priority, window)?
                    .0
                    .into_iter()
                    .filter(|number| Some(*number) != named),
            );
        }
        reader.present_cards(&numbers)
    }
}

/// The names to offer in pickers and completions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GetVocabulary {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Vocabulary {
    pub labels: Vec<String>,
    pub people: Vec<String>,
}

impl Query for GetVocabulary {
    type Reply = Vocabulary;

    fn run(self, reader: &Reader) -> Result<Vocabulary> {
        let mut labels = std::collections::BTreeSet::new();
        for project in reader.projects_in_scope()? {
            labels.extend(reader.store.labels_of_project(project.key)?.into_iter().map(|label| label.name));
        }
        Ok(Vocabulary { labels: labels.into_iter().collect(), people: reader.store.people()? })
    }
}
