//! Every operation by name, with the JSON Schemas of its request and its reply, and the way to serve it.

use std::{any::TypeId, collections::BTreeMap, io::Read};

use schemars::{Schema, SchemaGenerator, generate::SchemaSettings};
use serde::Serialize;

use super::{
    Command, LocalBoard, Message, Query, Upload, activity, assessment, attachment, batch, board, comment,
    context, delivery, dependency, doc, doctor, goal, import, insight, label, memory, plan, project, runs,
    search, task, undo,
    wire::{decode, encode},
    work,
};
use crate::model::{Caller, Error, Result, text::quote};

pub struct Operation {
    pub name: &'static str,
    kind: Kind,
    request_type: TypeId,
    request: fn(&mut SchemaGenerator) -> Schema,
    reply: fn(&mut SchemaGenerator) -> Schema,
    serve: Serve,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Query,
    Command,
    Upload,
}

/// Carries out a request that came as JSON, with its contents, and gives the reply as JSON.
type Serve = fn(&mut LocalBoard, &Caller, &[u8], &mut dyn Read) -> Result<Vec<u8>>;

impl Operation {
    pub fn writes(&self) -> bool {
        self.kind != Kind::Query
    }

    pub(super) fn has_contents(&self) -> bool {
        self.kind == Kind::Upload
    }

    pub(super) fn serve(
        &self,
        board: &mut LocalBoard,
        caller: &Caller,
        request: &[u8],
        contents: &mut dyn Read,
    ) -> Result<Vec<u8>> {
        (self.serve)(board, caller, request, contents)
    }
}

fn unknown(name: &str) -> Error {
    Error::not_found(format!("there is no operation {}", quote(name)), "`backlog schema` lists them")
}

pub fn named(name: &str) -> Result<&'static Operation> {
    OPERATIONS.iter().find(|operation| operation.name == name).ok_or_else(|| unknown(name))
}

pub(super) fn of<R: Message>() -> Result<&'static Operation> {
    let found = OPERATIONS.iter().find(|operation| operation.request_type == TypeId::of::<R>());
    found.ok_or_else(|| unknown(std::any::type_name::<R>()))
}

const fn operation<Request: Message, Reply: Message>(
    name: &'static str,
    kind: Kind,
    serve: Serve,
) -> Operation {
    Operation {
        name,
        kind,
        request_type: TypeId::of::<Request>(),
        request: SchemaGenerator::subschema_for::<Request>,
        reply: SchemaGenerator::subschema_for::<Reply>,
        serve,
    }
}

const fn query<Q: Query>(name: &'static str) -> Operation {
    operation::<Q, Q::Reply>(name, Kind::Query, |board, caller, query, _| {
        encode(&board.read::<Q>(caller, decode(query)?)?)
    })
}

const fn command<C: Command>(name: &'static str) -> Operation {
    operation::<C, C::Reply>(name, Kind::Command, |board, caller, command, _| {
        encode(&board.write::<C>(caller, decode(command)?)?)
    })
}

const fn upload<U: Upload>(name: &'static str) -> Operation {
    operation::<U, U::Reply>(name, Kind::Upload, |board, caller, request, contents| {
        encode(&board.upload::<U>(caller, decode(request)?, contents)?)
    })
}

pub const OPERATIONS: &[Operation] = &[
    query::<activity::ListEvents>("activity"),
    query::<insight::Analyze>("activity_analyze"),
    command::<assessment::AddAssessment>("assessment_add"),
    query::<assessment::ListAssessments>("assessment_list"),
    query::<assessment::ReportOnSkills>("assessment_report"),
    upload::<attachment::AddAttachment>("attachment_add"),
    command::<attachment::DeleteAttachment>("attachment_delete"),
    query::<attachment::ListAttachments>("attachment_list"),
    query::<attachment::ShowAttachment>("attachment_show"),
    command::<batch::Batch>("batch"),
    query::<board::ShowBoard>("board"),
    query::<board::FindCards>("board_find"),
    query::<board::ViewBoard>("board_view"),
    query::<board::GetVocabulary>("board_vocabulary"),
    command::<comment::AddComment>("comment_add"),
    command::<comment::DeleteComment>("comment_delete"),
    query::<comment::ListComments>("comment_list"),
    command::<work::Complete>("complete"),
    command::<work::CheckMerge>("check_merge"),
    query::<context::GetContext>("context"),
    command::<delivery::AddCriterion>("criteria_add"),
    command::<delivery::CheckCriteria>("criteria_check"),
    query::<delivery::ListCriteria>("criteria_list"),
    upload::<delivery::MarkCriterion>("criteria_mark"),
    command::<delivery::CheckCriteria>("criteria_uncheck"),
    command::<dependency::AddDependencies>("dep_add"),
    command::<dependency::RemoveDependencies>("dep_remove"),
    command::<doc::AddDoc>("doc_add"),
    command::<doc::AppendDoc>("doc_append"),
    command::<plan::DeleteDocument>("doc_delete"),
    query::<plan::ShowHistory>("doc_history"),
    query::<doc::ListDocs>("doc_list"),
    query::<doc::ShowDoc>("doc_show"),
    command::<doc::UpdateDoc>("doc_update"),
    query::<doctor::Check>("doctor_check"),
    query::<insight::Diagnose>("doctor_project"),
    command::<goal::AddErrand>("goal_add"),
    command::<goal::ClearGoal>("goal_clear"),
    command::<goal::PauseGoal>("goal_pause"),
    command::<goal::SeedGoal>("goal_seed"),
    query::<goal::ShowGoal>("goal_status"),
    // Its records are a stream of their own, so the wire has an action for it.
    operation::<import::Import, import::ImportReport>("import", Kind::Command, |_, _, _, _| {
        Err(unknown("import"))
    }),
    query::<delivery::ShowInbox>("inbox"),
    command::<label::CreateLabel>("label_create"),
    query::<label::ListLabels>("label_list"),
    command::<work::Launch>("launch"),
    command::<memory::AddMemory>("memory_add"),
    command::<memory::AppendMemory>("memory_append"),
    command::<memory::DeleteMemory>("memory_delete"),
    query::<memory::ListMemory>("memory_list"),
    command::<memory::SetMemory>("memory_set"),
    command::<memory::UpdateMemory>("memory_update"),
    command::<plan::AddPlan>("plan_add"),
    command::<plan::DeleteDocument>("plan_delete"),
    query::<plan::ShowHistory>("plan_history"),
    query::<plan::ListPlans>("plan_list"),
    query::<plan::ShowPlan>("plan_show"),
    command::<plan::UpdatePlan>("plan_update"),
    command::<work::SaveProgress>("progress_save"),
    query::<work::ShowProgress>("progress_show"),
    command::<project::AddProject>("project_add"),
    command::<project::ArchiveProject>("project_archive"),
    query::<project::ShowCurrentProject>("project_current"),
    command::<project::DeleteProject>("project_delete"),
    query::<project::ListProjects>("project_list"),
    query::<project::ShowProject>("project_show"),
    command::<project::StartProject>("project_start"),
    command::<project::ArchiveProject>("project_unarchive"),
    command::<project::UpdateProject>("project_update"),
    command::<delivery::AnswerQuestion>("question_answer"),
    command::<delivery::AskQuestion>("question_ask"),
    query::<delivery::ListQuestions>("question_list"),
    query::<work::ReadTask>("read"),
    upload::<delivery::AddReceipt>("receipt_add"),
    query::<delivery::ListReceipts>("receipt_list"),
    command::<undo::Redo>("redo"),
    query::<delivery::MakeReport>("report"),
    query::<runs::ListRuns>("run_list"),
    query::<runs::ReadLog>("run_log"),
    query::<runs::ShowRun>("run_show"),
    command::<runs::StopRun>("run_stop"),
    command::<runs::Beat>("runner_beat"),
    command::<runs::EndRun>("runner_end"),
    query::<runs::FindWork>("runner_find"),
    query::<runs::ShowRunners>("runner_list"),
    command::<runs::Retire>("runner_retire"),
    command::<runs::StartRun>("runner_start"),
    query::<search::Search>("search"),
    query::<work::ShowStatus>("status"),
    command::<project::SyncProjects>("sync"),
    command::<delivery::Accept>("task_accept"),
    command::<task::AddTask>("task_add"),
    command::<task::ArchiveTask>("task_archive"),
    query::<work::GetAssignment>("task_assignment"),
    command::<task::ClaimNext>("task_claim"),
    command::<task::DeleteTask>("task_delete"),
    command::<delivery::Finish>("task_finish"),
    query::<work::ListFinished>("task_finished"),
    command::<delivery::HandOff>("task_handoff"),
    query::<task::ListTasks>("task_list"),
    command::<task::MoveTasks>("task_move"),
    query::<task::NextTask>("task_next"),
    query::<task::OpenTask>("task_open"),
    command::<task::RankTask>("task_rank"),
    command::<delivery::Reject>("task_reject"),
    query::<task::ShowTask>("task_show"),
    command::<delivery::Submit>("task_submit"),
    command::<delivery::TickHandoff>("task_tick"),
    query::<task::ShowTree>("task_tree"),
    command::<task::ArchiveTask>("task_unarchive"),
    command::<delivery::Unblock>("task_unblock"),
    command::<task::UpdateTask>("task_update"),
    command::<delivery::LogTime>("time_log"),
    query::<delivery::SumTime>("time_totals"),
    command::<undo::Undo>("undo"),
    query::<delivery::Walk>("walk"),
    command::<delivery::Visit>("walk_visit"),
];

/// One JSON Schema document: `operations` points into `$defs`.
#[derive(Serialize)]
pub struct Schemas {
    #[serde(rename = "$schema")]
    dialect: &'static str,
    operations: BTreeMap<&'static str, Signature>,
    /// What `--json` prints on standard error, under the key `error`.
    error: Schema,
    #[serde(rename = "$defs")]
    definitions: serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
struct Signature {
    writes: bool,
    request: Schema,
    reply: Schema,
}

pub fn schemas<'a>(operations: impl IntoIterator<Item = &'a Operation>) -> Schemas {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let signature = |operation: &Operation| {
        (
            operation.name,
            Signature {
                writes: operation.writes(),
                request: (operation.request)(&mut generator),
                reply: (operation.reply)(&mut generator),
            },
        )
    };
    Schemas {
        dialect: "https://json-schema.org/draft/2020-12/schema",
        operations: operations.into_iter().map(signature).collect(),
        error: generator.subschema_for::<Error>(),
        definitions: generator.take_definitions(true),
    }
}
