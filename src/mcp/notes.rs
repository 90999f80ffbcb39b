//! The tools for what is written about tasks and projects.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::{Board, Tool, reply};
use crate::{
    model::{AttachmentOwner, DocumentKind, Id, Memory, Result, Role, Tags, TaskRef, import::Draft},
    ops::{
        comment::AddComment,
        doc::{AddDoc, ListDocs, ShowDoc, UpdateDoc},
        memory::{AddMemory, ListMemory, SetMemory},
        plan::{AddPlan, ShowHistory, UpdatePlan},
    },
    workspace::attach_file,
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::writing("comment_add", "Comment on a task.", |board, Comment { task_id, body, role }| {
            board.apply(AddComment { task: task_id, body, role })
        }),
        Tool::writing("attachment_add", "Attach a file to a task.", attach),
        Tool::writing("plan_add", "Add a plan to a task.", |board, Plan { task_id, title, body, source }| {
            board.apply(AddPlan {
                task: task_id,
                draft: Draft { title, body, source: source.unwrap_or_default(), ..Draft::default() },
            })
        }),
        Tool::writing(
            "plan_update",
            "Add a version to a plan.",
            |board, PlanVersion { plan_id, title, body, change_note, if_version }| {
                board.apply(UpdatePlan {
                    id: plan_id,
                    title,
                    body,
                    change_note: change_note.unwrap_or_default(),
                    if_version,
                })
            },
        ),
        Tool::reading("plan_history", "Every version of a plan.", |board, OnePlan { plan_id }| {
            board.answer(ShowHistory { kind: DocumentKind::Plan, id: plan_id })
        }),
        Tool::writing("memory_add", "Remember something for the project.", remember),
        Tool::reading("memory_list", "The project's memory, newest first.", recall),
        Tool::writing("doc_add", "Add a project doc.", |board, Doc { project, title, body }| {
            board.project(project).apply(AddDoc { title, body })
        }),
        Tool::reading("doc_list", "List docs, without their text.", |board, InProject { project }| {
            board.project(project).answer(ListDocs {})
        }),
        Tool::reading("doc_show", "Read a doc.", |board, OneDoc { id }| {
            board.answer(ShowDoc { id, version: 0 })
        }),
        Tool::writing(
            "doc_update",
            "Add a version to a doc.",
            |board, DocVersion { id, body, title, change_note, if_version }| {
                board.apply(UpdateDoc {
                    id,
                    title,
                    body: Some(body),
                    change_note: change_note.unwrap_or_default(),
                    if_version,
                })
            },
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Comment {
    task_id: TaskRef,
    body: String,
    role: Option<Role>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Attach {
    task_id: TaskRef,
    path: String,
}

fn attach(board: &mut Board, Attach { task_id, path }: Attach) -> Result<String> {
    let path = board.workspace.home.existing_file(&path)?;
    let (handle, caller) = board.handle()?;
    reply(&attach_file(handle, caller, AttachmentOwner::Task(task_id), &path, None)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Plan {
    task_id: TaskRef,
    title: String,
    body: String,
    source: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlanVersion {
    plan_id: Id,
    title: Option<String>,
    body: String,
    change_note: Option<String>,
    /// The version that you read; a newer one is a conflict
    if_version: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OnePlan {
    plan_id: Id,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Remember {
    project: Option<String>,
    body: String,
    /// With commas
    tags: Option<Tags>,
    /// Replaces the entry with this key
    key: Option<String>,
}

fn remember(board: &mut Board, Remember { project, body, tags, key }: Remember) -> Result<String> {
    match key {
        Some(key) => board.project(project).apply(SetMemory { key, body, tags }),
        None => board.project(project).apply(AddMemory { body, tags: tags.unwrap_or_default() }),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recall {
    project: Option<String>,
    tag: Option<String>,
    offset: Option<usize>,
}

fn recall(board: &mut Board, Recall { project, tag, offset }: Recall) -> Result<String> {
    // Well within what a client passes on to its model.
    const BYTES: usize = 32_000;
    const BYTES_AROUND_A_BODY: usize = 250;
    #[derive(Serialize)]
    struct Recalled {
        entries: Vec<Memory>,
        total: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        next_offset: Option<usize>,
    }
    let all = board.project(project).read(ListMemory { tag })?.entries;
    let (total, offset, mut used) = (all.len(), offset.unwrap_or(0), 0);
    let fits = |entry: &Memory| {
        let is_first = used == 0;
        used += entry.body.len() + BYTES_AROUND_A_BODY;
        is_first || used <= BYTES
    };
    let entries: Vec<_> = all.into_iter().skip(offset).take_while(fits).collect();
    reply(&Recalled {
        next_offset: Some(offset + entries.len()).filter(|next| *next < total),
        entries,
        total,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Doc {
    project: Option<String>,
    title: String,
    body: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct InProject {
    project: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OneDoc {
    id: Id,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DocVersion {
    id: Id,
    body: String,
    title: Option<String>,
    change_note: Option<String>,
    /// The version that you read; a newer one is a conflict
    if_version: Option<u32>,
}
