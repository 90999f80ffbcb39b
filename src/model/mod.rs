//! Plain types and pure rules. Nothing here does I/O.

mod actor;
mod attachment;
mod brief;
mod caller;
mod comment;
pub mod criteria;
mod document;
pub mod dump;
mod error;
mod event;
mod goal;
pub mod graph;
mod id;
pub mod import;
pub(crate) mod keyword;
pub mod limits;
mod memory;
pub mod origin;
mod place;
mod project;
mod rank;
mod report;
mod report_text;
pub mod rules;
mod run;
pub mod search;
mod skill;
mod span;
mod status;
mod task;
pub mod text;
mod time;
mod work;

pub use actor::{Actor, ActorKind};
pub use attachment::{Attachment, AttachmentOwner};
pub use brief::Brief;
pub use caller::Caller;
pub use comment::{Comment, Role};
pub use document::{Doc, DocumentKind, Plan, Version};
pub use error::{Clash, Error, ErrorCode, Result};
pub use event::{Entity, Event, EventAction, EventDetail};
pub use goal::{CheckpointPlan, Errand, GoalPart, GoalPlan, GoalRole, Measure};
pub use id::{Id, TaskNumber, TaskRef};
pub use keyword::Clearable;
pub(crate) use keyword::keywords;
pub use memory::{Memory, Tags};
pub use place::{Checkout, Place, ProjectChoice};
pub use project::{Alias, CloseBy, ColumnLimits, JUDGE_ROUNDS, Label, Project, QA_ROUNDS};
pub use rank::Rank;
pub use report::{
    Answer, Chore, CommandRun, Criterion, Handoff, Judgement, Mark, Progress, Question, Receipt, Report,
    Submission, Verdict,
};
pub use run::{
    AGENT, ATTEMPTS, Attention, FENCE, HEARTBEAT, Hold, LEASE, Run, RunOutcome, Runner, RunnerState,
};
pub use skill::{Achieved, Assessment, SkillName, Theme};
pub use span::{TimeSpan, hours_and_minutes, rough};
pub use status::{Priority, Status, TaskType};
pub use task::{Card, Link, NEEDS_TRIAGE, Relation, Task, TaskSort, Wait};
pub use time::Timestamp;
pub use work::{Branch, Checkpoint};
