//! The tools for finding, taking and changing tasks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::{Board, Tool, reply};
use crate::{
    model::{
        Brief, Clearable, Error, Priority, Result, Status, TaskRef, TaskType, Timestamp, import::TaskFields,
        keywords, search::Searched,
    },
    ops::{
        context::{GetContext, USUAL_BUDGET},
        project::ListProjects,
        search::Search,
        task::{
            AddTask, ClaimNext, ListTasks, MoveTasks, NextTask, Selection, ShowTask, TaskChanges, UpdateTask,
        },
    },
    workspace::{Setup, today},
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::reading(
            "project_list",
            "List projects. Other tools take an alias as project; it defaults to this repository's.",
            |board, Nothing {}| board.answer(ListProjects::default()),
        ),
        Tool::writing("task_next", "The first task that is ready, or why none is.", next),
        Tool::reading(
            "context",
            "All you need to start on a task, within a budget; without id, the project's memory, docs and open work.",
            context,
        ),
        Tool::reading("task_list", "List tasks in board order, briefly. project \"*\" is all.", list),
        Tool::reading("task_show", "A task with its links, plans and comments.", |board, One { id }| {
            board.answer(ShowTask::whole(id))
        }),
        Tool::reading("search", "Search tasks, comments, plans, docs and memory.", search),
        Tool::writing("task_create", "Add a task.", create),
        Tool::writing("task_update", "Change the given fields. Empty values are ignored; use clear.", update),
        Tool::writing(
            "task_move",
            "Move a task. doing claims it. For review prefer task_submit, and for blocked task_handoff.",
            put,
        ),
    ]
}

fn due(text: Option<String>) -> Result<Option<Timestamp>> {
    text.map(|text| Timestamp::parse_day(&text, today())).transpose()
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct One {
    /// TASK-7
    id: TaskRef,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Next {
    project: Option<String>,
    /// Also move it to doing, so that no one else gets it
    claim: Option<bool>,
    assignee: Option<String>,
    label: Option<String>,
}

fn next(board: &mut Board, Next { project, claim, assignee, label }: Next) -> Result<String> {
    let next = NextTask { assignee, labels: label.into_iter().collect() };
    if claim == Some(true) {
        board.project(project).apply(ClaimNext(next))
    } else {
        board.project(project).answer(next)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Context {
    id: Option<TaskRef>,
    project: Option<String>,
    /// Bytes; 8000
    budget: Option<usize>,
}

fn context(board: &mut Board, Context { id, project, budget }: Context) -> Result<String> {
    board.project(project).answer(GetContext { task: id, budget: budget.unwrap_or(USUAL_BUDGET) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {
    project: Option<String>,
    /// One, or several with commas
    status: Option<String>,
    #[schemars(with = "Option<String>")]
    r#type: Option<TaskType>,
    priority: Option<Priority>,
    search: Option<String>,
    assignee: Option<String>,
    label: Option<String>,
    ready: Option<bool>,
    /// Every field, descriptions too
    full: Option<bool>,
    limit: Option<usize>,
    offset: Option<usize>,
}

fn list(board: &mut Board, list: List) -> Result<String> {
    #[derive(Serialize)]
    struct Listed<T> {
        tasks: T,
        total: usize,
    }
    let selection = Selection {
        statuses: list
            .status
            .iter()
            .flat_map(|statuses| statuses.split(','))
            .map(str::parse)
            .collect::<Result<_>>()?,
        types: list.r#type.into_iter().collect(),
        priorities: list.priority.into_iter().collect(),
        assignee: list.assignee,
        labels: list.label.into_iter().collect(),
        ready: list.ready.filter(|ready| *ready),
        search: list.search,
        ..Selection::default()
    };
    let limit = Some(list.limit.filter(|limit| *limit > 0).unwrap_or(50));
    let found = board.project(list.project).read(ListTasks {
        selection,
        offset: list.offset.unwrap_or(0),
        limit,
        ..ListTasks::default()
    })?;
    let total = found.page.total;
    if list.full == Some(true) {
        reply(&Listed { tasks: found.tasks, total })
    } else {
        reply(&Listed { tasks: Brief::list(&found.tasks), total })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Find {
    /// Words in any order; sql*, "a phrase", OR
    query: String,
    project: Option<String>,
    kind: Option<Searched>,
    limit: Option<usize>,
}

fn search(board: &mut Board, Find { query, project, kind, limit }: Find) -> Result<String> {
    board.project(project).answer(Search {
        text: query,
        kind,
        offset: 0,
        limit: Some(limit.filter(|limit| *limit > 0).unwrap_or(20)),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Create {
    project: Option<String>,
    title: String,
    /// Markdown
    description: Option<String>,
    r#type: Option<TaskType>,
    #[schemars(with = "Option<String>")]
    status: Option<Status>,
    /// 1 (top) to 5
    priority: Option<Priority>,
    assignee: Option<String>,
    labels: Option<Vec<String>>,
    parent: Option<TaskRef>,
    /// Tasks that must be done first
    needs: Option<Vec<TaskRef>>,
    /// Makes a retry safe: the same key returns the same task
    key: Option<String>,
    source: Option<String>,
    external_ref: Option<String>,
    /// YYYY-MM-DD
    due_date: Option<String>,
    /// Place in the code
    project_path: Option<String>,
}

fn create(board: &mut Board, task: Create) -> Result<String> {
    let usual = board.workspace.config.defaults.task();
    let fields = TaskFields {
        title: task.title,
        description: task.description.unwrap_or_default(),
        kind: task.r#type.unwrap_or(usual.kind),
        status: task.status.unwrap_or(usual.status),
        priority: task.priority.unwrap_or(usual.priority),
        assignee: task.assignee.unwrap_or_default(),
        due_at: due(task.due_date)?,
        source: task.source.unwrap_or_default(),
        external_ref: task.external_ref.unwrap_or_default(),
        project_path: task.project_path.unwrap_or_default(),
        labels: task.labels.unwrap_or_default(),
        plans: Vec::new(),
    };
    board.setup = Setup::FirstRun;
    board.project(task.project).apply(AddTask {
        fields,
        parent: task.parent,
        needs: task.needs.unwrap_or_default(),
        key: task.key,
    })
}

keywords! {
    Optional, "field to clear" {
        Description = "description",
        Assignee = "assignee",
        DueDate = "due_date",
        ProjectPath = "project_path",
        Parent = "parent",
        Source = "source",
        ExternalRef = "external_ref",
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Update {
    id: TaskRef,
    title: Option<String>,
    description: Option<String>,
    #[schemars(with = "Option<String>")]
    status: Option<Status>,
    priority: Option<Priority>,
    assignee: Option<String>,
    due_date: Option<String>,
    project_path: Option<String>,
    #[serde(rename = "type")]
    kind: Option<TaskType>,
    parent: Option<TaskRef>,
    source: Option<String>,
    external_ref: Option<String>,
    add_labels: Option<Vec<String>>,
    remove_labels: Option<Vec<String>>,
    clear: Option<Vec<Optional>>,
    /// The rev that you read; a clash is refused
    if_rev: Option<u32>,
}

fn update(board: &mut Board, task: Update) -> Result<String> {
    let clears = |field| task.clear.iter().flatten().any(|cleared| *cleared == field);
    let text = |field, text: Option<String>| text.or(clears(field).then(String::new));
    let changes = TaskChanges {
        title: task.title,
        description: text(Optional::Description, task.description),
        kind: task.kind,
        status: task.status,
        priority: task.priority,
        assignee: text(Optional::Assignee, task.assignee),
        due_at: due(task.due_date)?
            .map(Clearable::Set)
            .or(clears(Optional::DueDate).then_some(Clearable::Clear)),
        source: text(Optional::Source, task.source),
        external_ref: text(Optional::ExternalRef, task.external_ref),
        project_path: text(Optional::ProjectPath, task.project_path),
        parent: task.parent.map(Clearable::Set).or(clears(Optional::Parent).then_some(Clearable::Clear)),
        add_labels: task.add_labels.unwrap_or_default(),
        remove_labels: task.remove_labels.unwrap_or_default(),
    };
    if changes == TaskChanges::default() {
        return Err(Error::invalid(
            "no field to change was given",
            "an empty value changes nothing; to empty a field, name it in clear",
        ));
    }
    board.apply(UpdateTask { task: task.id, changes, if_rev: task.if_rev })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Move {
    id: TaskRef,
    status: Status,
    /// Needed for blocked
    reason: Option<String>,
}

fn put(board: &mut Board, Move { id, status, reason }: Move) -> Result<String> {
    reply(&board.write(MoveTasks { reason, ..MoveTasks::one(id, status) })?.tasks.first())
}
