//! `ops` against a plain model of the rules: both must take and refuse the same writes, and end up alike.

use std::collections::{BTreeMap, BTreeSet};

use backlog::{
    model::{Actor, Caller, Clearable, Status, TaskNumber, TaskRef, import::TaskFields},
    ops::{
        Handle,
        dependency::{AddDependencies, RemoveDependencies},
        project::AddProject,
        task::{AddTask, ArchiveTask, ListTasks, MoveTasks, Selection, ShowTask, TaskChanges, UpdateTask},
        undo::{Redo, Undo},
    },
};
use proptest::{prelude::*, sample::select};

use crate::support::{cases, remote};

const TASKS: i64 = 5;

#[derive(Debug, Clone, Default, PartialEq)]
struct Task {
    status: Status,
    priority: u8,
    archived: bool,
    needs_triage: bool,
    parent: Option<i64>,
    needs: BTreeSet<i64>,
}

type Board = BTreeMap<i64, Task>;

#[derive(Debug, Clone, Copy)]
enum Step {
    Move(i64, Status),
    Prioritise(i64, u8),
    Archive(i64, bool),
    Triage(i64),
    Need(i64, i64, bool),
    Nest(i64, Option<i64>),
    Undo,
    Redo,
}

/// A task waits for what it needs, and for its subtasks.
fn awaited(board: &Board, task: i64) -> impl Iterator<Item = i64> {
    let subtasks =
        board.iter().filter(move |(_, other)| other.parent == Some(task)).map(|(number, _)| *number);
    board[&task].needs.iter().copied().chain(subtasks)
}

fn has_cycle(board: &Board) -> bool {
    let further = |tasks: BTreeSet<i64>, _| tasks.into_iter().flat_map(|task| awaited(board, task)).collect();
    !(0..TASKS).fold(board.keys().copied().collect(), further).is_empty()
}

fn ready(board: &Board) -> Vec<i64> {
    let is_open = |task: i64| board[&task].status != Status::Done && !board[&task].archived;
    let is_ready = |&task: &i64| {
        is_open(task)
            && board[&task].status == Status::Todo
            && !board[&task].needs_triage
            && !awaited(board, task).any(is_open)
    };
    let mut ready: Vec<_> = board.keys().copied().filter(is_ready).collect();
    ready.sort_by_key(|task| board[task].priority);
    ready
}

#[derive(Default)]
struct Model {
    board: Board,
    past: Vec<Board>,
    undone: Vec<Board>,
}

impl Model {
    fn takes(&mut self, step: Step) -> bool {
        let mut next = self.board.clone();
        let mut change = |task, change: &dyn Fn(&mut Task)| next.get_mut(&task).into_iter().for_each(change);
        match step {
            Step::Undo => {
                return self
                    .past
                    .pop()
                    .map(|past| self.undone.push(std::mem::replace(&mut self.board, past)))
                    .is_some();
            }
            Step::Redo => {
                return self
                    .undone
                    .pop()
                    .map(|later| self.past.push(std::mem::replace(&mut self.board, later)))
                    .is_some();
            }
            Step::Move(task, status) => change(task, &|task| task.status = status),
            Step::Prioritise(task, priority) => change(task, &|task| task.priority = priority),
            Step::Archive(task, archived) => change(task, &|task| task.archived = archived),
            Step::Triage(task) => change(task, &|task| task.needs_triage = true),
            Step::Need(task, other, true) => change(task, &|task| _ = task.needs.insert(other)),
            Step::Need(task, other, false) if !self.board[&task].needs.contains(&other) => return false,
            Step::Need(task, other, false) => change(task, &|task| _ = task.needs.remove(&other)),
            Step::Nest(task, parent) => change(task, &|task| task.parent = parent),
        }
        let is_sound = !has_cycle(&next);
        // A write that changes nothing is no step for undo.
        if is_sound && next != self.board {
            self.past.push(std::mem::replace(&mut self.board, next));
            self.undone.clear();
        }
        is_sound
    }
}

fn to_ref(number: i64) -> TaskRef {
    TaskNumber(number).into()
}

fn takes(handle: &mut Handle, caller: &Caller, step: Step) -> bool {
    let mut update = |task, changes| handle.write(caller, UpdateTask::of(to_ref(task), changes)).is_ok();
    let nothing = TaskChanges::default();
    match step {
        Step::Prioritise(task, priority) => {
            update(task, TaskChanges { priority: i64::from(priority).try_into().ok(), ..nothing })
        }
        Step::Triage(task) => {
            update(task, TaskChanges { add_labels: vec!["needs-triage".to_owned()], ..nothing })
        }
        Step::Nest(task, parent) => update(
            task,
            TaskChanges {
                parent: Some(parent.map(to_ref).map_or(Clearable::Clear, Clearable::Set)),
                ..nothing
            },
        ),
        Step::Move(task, status) => handle.write(caller, MoveTasks::one(to_ref(task), status)).is_ok(),
        Step::Archive(task, archived) => {
            handle.write(caller, ArchiveTask { task: to_ref(task), archived }).is_ok()
        }
        Step::Need(task, other, true) => {
            handle.write(caller, AddDependencies { task: to_ref(task), needs: vec![to_ref(other)] }).is_ok()
        }
        Step::Need(task, other, false) => handle
            .write(caller, RemoveDependencies { task: to_ref(task), needs: vec![to_ref(other)] })
            .is_ok(),
        Step::Undo => handle.write(caller, Undo {}).is_ok(),
        Step::Redo => handle.write(caller, Redo {}).is_ok(),
    }
}

fn stored(handle: &mut Handle, caller: &Caller) -> Board {
    let read = |number| {
        let task = handle.read(caller, ShowTask::whole(to_ref(number))).unwrap();
        let modelled = Task {
            status: task.status,
            priority: task.priority.number(),
            archived: task.archived_at.is_some(),
            needs_triage: !task.labels.is_empty(),
            parent: task.parent.map(|parent| parent.0),
            needs: task.needs.iter().map(|needed| needed.0).collect(),
        };
        (number, modelled)
    };
    (1..=TASKS).map(read).collect()
}

fn any_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => (1..=TASKS, select(Status::ALL.to_vec())).prop_map(|(task, status)| Step::Move(task, status)),
        1 => (1..=TASKS, 1..=5_u8).prop_map(|(task, priority)| Step::Prioritise(task, priority)),
        2 => (1..=TASKS, any::<bool>()).prop_map(|(task, archived)| Step::Archive(task, archived)),
        1 => (1..=TASKS).prop_map(Step::Triage),
        3 => (1..=TASKS, 1..=TASKS, any::<bool>()).prop_map(|(task, other, needs)| Step::Need(task, other, needs)),
        2 => (1..=TASKS, proptest::option::of(1..=TASKS)).prop_map(|(task, parent)| Step::Nest(task, parent)),
        4 => Just(Step::Undo),
        2 => Just(Step::Redo),
    ]
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn the_board_does_as_the_model_does(steps in proptest::collection::vec(any_step(), 1..60)) {
        let (folder, [seeder, ana]) = (tempfile::tempdir().unwrap(), ["seed", "ana"].map(Actor::human).map(Caller::new));
        let mut handle = remote::handle(&folder.path().join("backlog.db"), None);
        handle.write(&seeder, AddProject::new("api".parse().unwrap())).unwrap();
        for _ in 0..TASKS {
            let fields = TaskFields { title: "A task".to_owned(), ..TaskFields::default() };
            handle.write(&seeder, AddTask { fields, ..AddTask::default() }).unwrap();
        }
        let mut model = Model { board: stored(&mut handle, &ana), ..Model::default() };
        for step in steps {
            prop_assert_eq!(takes(&mut handle, &ana, step), model.takes(step), "{:?}", step);
            prop_assert_eq!(&stored(&mut handle, &ana), &model.board, "{:?}", step);
            let selection = Selection { ready: Some(true), ..Selection::default() };
            let listed = handle.read(&ana, ListTasks { selection, ..ListTasks::default() }).unwrap().tasks;
            prop_assert_eq!(listed.iter().map(|task| task.number.0).collect::<Vec<_>>(), ready(&model.board), "{:?}", step);
        }
    }
}
