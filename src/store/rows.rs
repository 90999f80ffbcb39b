//! One struct for each table. The migrations say what the tables are for.

use std::collections::BTreeMap;

use super::{Json, Key, Lane, OperationState, record::record};
use crate::model::{
    Achieved, Actor, Alias, CloseBy, ColumnLimits, DocumentKind, Entity, EventAction, EventDetail, GoalPart,
    Id, Mark, Priority, Rank, Report, Role, RunOutcome, SkillName, Status, Tags, TaskNumber, TaskType,
    Timestamp, rules::Standing,
};

record! {
    ProjectRow in Projects "projects" {
        key: Key<ProjectRow>,
        id: Id,
        live: bool,
        alias: Alias,
        name: String,
        description: String,
        repo_path: String,
        close_by: CloseBy,
        limits: Json<ColumnLimits>,
        qa_rounds: u32,
        judge_rounds: u32,
        push: bool,
        archived_at: Option<Timestamp>,
        created_at: Timestamp,
        updated_at: Timestamp,
    }
}

record! {
    TaskRow in Tasks "tasks" {
        key: TaskNumber,
        id: Id,
        live: bool,
        project: Key<ProjectRow>,
        status: Status,
        lane: Lane,
        priority: Priority,
        rank: Rank,
        kind: TaskType,
        assignee: String,
        holder: Option<Actor>,
        holder_run: Option<String>,
        reviewed: bool,
        started_in_run: bool,
        /// How often a person has sent it back or unblocked it.
        cycle: u32,
        status_since: Timestamp,
        parent: Option<TaskNumber>,
        due_at: Option<Timestamp>,
        completed_at: Option<Timestamp>,
        archived_at: Option<Timestamp>,
        created_at: Timestamp,
        updated_at: Timestamp,
        rev: u32,
        /// The revision at which each field last changed.
        field_revs: Json<BTreeMap<String, u32>>,
        actor: Actor,
        title: String,
        source: String,
        external_ref: String,
        project_path: String,
        unique_key: Option<String>,
        goal: Option<Json<GoalPart>>,
    }
}

impl TaskRow {
    pub fn standing(&self) -> Standing {
        Standing {
            status: self.status,
            archived: self.archived_at.is_some(),
            deleted: !self.live,
            reviewed: self.reviewed,
            started_in_run: self.started_in_run,
        }
    }
}

record! {
    TaskTextRow in TaskTexts "task_texts" {
        key: TaskNumber,
        description: String,
        extra: Json<BTreeMap<String, serde_json::Value>>,
        marks: Json<Marks>,
        origin: Option<Json<crate::model::origin::Origin>>,
    }
}

/// Testers' marks, and the stay in To test that they were made in.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Marks {
    pub since: Timestamp,
    pub cycle: u32,
    pub marks: Vec<Mark>,
}

record! {
    TimeRow in TimeLogs "time_logs" {
        key: Key<TimeRow>,
        id: Id,
        live: bool,
        task: TaskNumber,
        seconds: u32,
        actor: Actor,
        created_at: Timestamp,
        note: String,
    }
}

record! {
    DependencyRow in Dependencies "dependencies" {
        key: Key<DependencyRow>,
        live: bool,
        task: TaskNumber,
        needs: TaskNumber,
    }
}

record! {
    LabelRow in Labels "labels" {
        key: Key<LabelRow>,
        id: Id,
        live: bool,
        project: Key<ProjectRow>,
        name: String,
        color: String,
    }
}

record! {
    TaskLabelRow in TaskLabels "task_labels" {
        key: Key<TaskLabelRow>,
        live: bool,
        task: TaskNumber,
        label: Key<LabelRow>,
    }
}

record! {
    CommentRow in Comments "comments" {
        key: Key<CommentRow>,
        id: Id,
        live: bool,
        task: TaskNumber,
        role: Option<Role>,
        is_open_question: bool,
        actor: Actor,
        created_at: Timestamp,
        report: Option<Json<Report>>,
        body: String,
    }
}

record! {
    DocumentRow in Documents "documents" {
        key: Key<DocumentRow>,
        id: Id,
        live: bool,
        project: Key<ProjectRow>,
        task: Option<TaskNumber>,
        current_version: u32,
        source: String,
        actor: Actor,
        created_at: Timestamp,
        updated_at: Timestamp,
    }
}

impl DocumentRow {
    pub fn kind(&self) -> DocumentKind {
        if self.task.is_some() { DocumentKind::Plan } else { DocumentKind::Doc }
    }
}

record! {
    VersionRow in Versions "versions" {
        key: Key<VersionRow>,
        id: Id,
        live: bool,
        document: Key<DocumentRow>,
        version: u32,
        actor: Actor,
        created_at: Timestamp,
        title: String,
        change_note: String,
        body: String,
    }
}

record! {
    MemoryRow in Memory "memory" {
        key: Key<MemoryRow>,
        id: Id,
        live: bool,
        project: Key<ProjectRow>,
        theme: Option<String>,
        tags: Tags,
        actor: Actor,
        created_at: Timestamp,
        updated_at: Timestamp,
        body: String,
    }
}

record! {
    AttachmentRow in Attachments "attachments" {
        key: Key<AttachmentRow>,
        id: Id,
        live: bool,
        task: Option<TaskNumber>,
        doc: Option<Key<DocumentRow>>,
        name: String,
        mime_type: String,
        size: u32,
        actor: Actor,
        created_at: Timestamp,
    }
}

record! {
    ProgressRow in Progress "progress" {
        key: Key<ProgressRow>,
        id: Id,
        live: bool,
        task: TaskNumber,
        actor: Actor,
        created_at: Timestamp,
        next: String,
        body: String,
    }
}

record! {
    BranchRow in Branches "branches" {
        key: Key<BranchRow>,
        task: TaskNumber,
        project: Key<ProjectRow>,
        name: String,
        base: String,
    }
}

record! {
    RunRow in Runs "runs" {
        key: Key<RunRow>,
        id: Id,
        task: TaskNumber,
        runner: Id,
        actor: Actor,
        agent: String,
        skill: SkillName,
        host: String,
        /// The task's, when the run began.
        cycle: u32,
        attempt: u32,
        outcome: RunOutcome,
        charged: bool,
        wrote: bool,
        stopped_by: Option<Actor>,
        started_at: Timestamp,
        /// When it ended, or else when its lease was last renewed.
        seen_at: Timestamp,
        turns: Option<u32>,
        cost_usd: Option<f64>,
        action: String,
        reason: String,
    }
}

record! {
    AssessmentRow in Assessments "assessments" {
        key: Key<AssessmentRow>,
        id: Id,
        live: bool,
        project: Key<ProjectRow>,
        task: Option<TaskNumber>,
        run: Option<Id>,
        skill: SkillName,
        goal: Achieved,
        actor: Actor,
        created_at: Timestamp,
        reason: String,
        surprises: Json<Vec<String>>,
        critiques: Json<Vec<String>>,
        follow_ups: Json<Vec<TaskNumber>>,
    }
}

record! {
    OperationRow in Operations "operations" {
        key: Key<OperationRow>,
        actor: Actor,
        /// Empty outside a run.
        run: String,
        state: OperationState,
        /// The event that stands for the whole write.
        event: Key<EventRow>,
        summary: String,
    }
}

record! {
    EventRow in Events "events" {
        key: Key<EventRow>,
        id: Id,
        operation: Key<OperationRow>,
        project: Option<Key<ProjectRow>>,
        task: Option<TaskNumber>,
        entity: Entity,
        entity_id: Id,
        action: EventAction,
        actor: Actor,
        created_at: Timestamp,
        detail: Json<EventDetail>,
        summary: String,
    }
}
