//! The tools for checking work and handing it to people.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Board, Tool, reply};
use crate::{
    model::{Achieved, CommandRun, Error, Result, Role, SkillName, Submission, TaskRef, Verdict},
    ops::delivery::{
        AddCriterion, AskQuestion, CheckCriteria, Failure, HandOff, ListCriteria, LogTime, ShowInbox, Submit,
    },
    ops::{assessment::AddAssessment, work::SaveProgress},
    transfer::receipt::{Enclosure, ReceiptDraft},
    workspace::current_branch,
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::reading(
            "criteria_list",
            "A task's numbered acceptance criteria, with verdicts.",
            |board, Of { task_id }| board.answer(ListCriteria { task: task_id }),
        ),
        Tool::writing(
            "criteria_add",
            "Add acceptance criteria to a task.",
            |board, Add { task_id, texts }| board.apply(AddCriterion { task: task_id, texts }),
        ),
        Tool::writing(
            "criteria_check",
            "Tick or untick criteria.",
            |board, Check { task_id, numbers, checked }| {
                board.apply(CheckCriteria { task: task_id, numbers, checked: checked.unwrap_or(true) })
            },
        ),
        Tool::writing(
            "receipt_add",
            "Record a check. A qa or judge pass needs every criterion passed; the last failed round blocks the task.",
            receipt,
        ),
        Tool::writing(
            "task_submit",
            "Hand finished work to a tester.",
            |board, Finished { id, summary, details, branch }| {
                let branch = branch.or_else(current_branch).unwrap_or_default();
                board.apply(Submit {
                    task: id,
                    submission: Submission { summary, details: details.unwrap_or_default(), branch },
                })
            },
        ),
        Tool::writing(
            "task_handoff",
            "Block a task on something only a person can do.",
            |board, Stuck { id, why, todo, done }| {
                board.apply(HandOff {
                    task: id,
                    why,
                    todo,
                    done: done.unwrap_or_default(),
                    log: String::new(),
                })
            },
        ),
        Tool::writing(
            "ask_task_question",
            "Ask a person. The answer will be in context.",
            |board, Ask { task_id, question, options }| {
                board.apply(AskQuestion {
                    task: task_id,
                    text: question,
                    options: options.unwrap_or_default(),
                })
            },
        ),
        Tool::writing("time_log", "Record time spent.", |board, Spent { task_id, time }| {
            board.apply(LogTime { task: task_id, time: time.parse()?, note: String::new() })
        }),
        Tool::writing(
            "progress_save",
            "Save where you are, to resume from context after compaction.",
            |board, Reached { task_id, next, body }| {
                board.apply(SaveProgress { task: task_id, next, body: body.unwrap_or_default() })
            },
        ),
        Tool::writing(
            "assessment_add",
            "Record how following a skill went. Each follow-up becomes a task.",
            |board, verdict: Assess| {
                board.apply(AddAssessment {
                    skill: verdict.skill,
                    goal: verdict.goal,
                    reason: verdict.reason,
                    task: verdict.task_id,
                    surprises: verdict.surprises.unwrap_or_default(),
                    follow_ups: verdict.follow_ups.unwrap_or_default(),
                    critiques: verdict.critiques.unwrap_or_default(),
                })
            },
        ),
        Tool::reading("inbox", "What waits for a person, longest first.", |board, In { project }| {
            board.project(project).answer(ShowInbox::first(20))
        }),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Of {
    task_id: TaskRef,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct In {
    project: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Add {
    task_id: TaskRef,
    texts: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Check {
    task_id: TaskRef,
    numbers: Vec<usize>,
    checked: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Finished {
    id: TaskRef,
    /// A few plain sentences for a client; no heading or code first
    summary: String,
    /// The technical part
    details: Option<String>,
    branch: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Stuck {
    id: TaskRef,
    why: String,
    /// A checklist for the person
    todo: Vec<String>,
    /// What is already done in code
    done: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    task_id: TaskRef,
    #[serde(alias = "text")]
    question: String,
    options: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Spent {
    task_id: TaskRef,
    /// 1h30m
    time: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Checked {
    task_id: TaskRef,
    /// qa, judge, review, scout or worker
    #[schemars(with = "String")]
    role: Role,
    result: Verdict,
    summary: String,
    /// Criterion numbers
    pass: Option<Vec<usize>>,
    /// "N:what went wrong"
    #[schemars(with = "Option<Vec<String>>")]
    fail: Option<Vec<Spelled<Failure>>>,
    /// What to try next
    hint: Option<String>,
    /// "EXIT_CODE:command"
    #[schemars(with = "Option<Vec<String>>")]
    commands: Option<Vec<Spelled<CommandRun>>>,
    /// "path" or "N:path"
    #[schemars(with = "Option<Vec<String>>")]
    attachments: Option<Vec<Spelled<Enclosure>>>,
}

/// As the flat schema asks, or as a receipt's file has it.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string")]
enum Spelled<T> {
    Text(String),
    Whole(T),
}

fn each<T: std::str::FromStr<Err = Error>>(items: Option<Vec<Spelled<T>>>) -> Result<Vec<T>> {
    let read = |item| match item {
        Spelled::Text(text) => text.parse(),
        Spelled::Whole(whole) => Ok(whole),
    };
    items.into_iter().flatten().map(read).collect()
}

fn receipt(board: &mut Board, checked: Checked) -> Result<String> {
    let on_disk = |file: Enclosure| {
        Ok(Enclosure { path: board.workspace.home.existing_file(&file.path.to_string_lossy())?, ..file })
    };
    let draft = ReceiptDraft {
        task: Some(checked.task_id),
        role: Some(checked.role),
        result: Some(checked.result),
        summary: Some(checked.summary),
        pass: checked.pass.unwrap_or_default(),
        fail: each(checked.fail)?,
        hint: checked.hint,
        commands: each(checked.commands)?,
        attachments: each(checked.attachments)?.into_iter().map(on_disk).collect::<Result<_>>()?,
    };
    let (handle, caller) = board.handle()?;
    reply(&draft.send(handle, caller)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reached {
    task_id: TaskRef,
    /// The very next step
    next: String,
    /// What is done, files changed, test status
    body: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Assess {
    skill: SkillName,
    goal: Achieved,
    reason: String,
    task_id: Option<TaskRef>,
    surprises: Option<Vec<String>>,
    follow_ups: Option<Vec<String>>,
    critiques: Option<Vec<String>>,
}
