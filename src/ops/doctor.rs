//! Checking a board, and erasing what was deleted from it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Reader, Writer, core::Subject};
use crate::{
    model::{Entity, Error, ErrorCode, EventAction, Result, TaskNumber, limits::SUBTASK_DEPTH},
    store::{
        AssessmentRow, AttachmentRow, BranchRow, CommentRow, DocumentRow, EventRow, LabelRow, MemoryRow,
        ProgressRow, ProjectRow, Record, RunRow, TaskRow, TaskTextRow, TimeRow, VersionRow,
    },
};

/// Checks SQLite's invariants and ours. Any fault makes it an error, which lists them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sound {
    pub ok: bool,
    /// How many tasks were checked, archived ones included.
    pub tasks: usize,
}

impl Query for Check {
    type Reply = Sound;

    fn run(self, reader: &Reader) -> Result<Sound> {
        const LISTED: usize = 20;
        let mut faults = reader.store.file_faults()?;
        let mut tasks = Vec::new();
        // On a damaged file, our own checks would only trip over the same damage.
        if faults.is_empty() {
            faults = reader.store.broken_invariants()?;
            check_tasks(reader, &mut tasks, &mut faults)?;
            check_readable(reader)?;
        }
        if faults.is_empty() {
            return Ok(Sound { ok: true, tasks: tasks.len() });
        }
        let more = if faults.len() > LISTED {
            format!("\n  and {} more", faults.len() - LISTED)
        } else {
            String::new()
        };
        faults.truncate(LISTED);
        let message = format!("the check failed:\n  {}{more}", faults.join("\n  "));
        Err(Error::new(
            ErrorCode::BadDatabase,
            message,
            "see `backlog doctor restore`, or import this database into a new workspace",
        ))
    }
}

fn check_tasks(reader: &Reader, tasks: &mut Vec<TaskNumber>, faults: &mut Vec<String>) -> Result<()> {
    reader.store.each_row(|task: TaskRow| {
        if reader.settled_lane(&task)? != task.lane {
            faults.push(format!("{} is stored as {}, which it is not", task.key, task.lane));
        }
        if task.live && reader.ancestors(&task)?.len() > SUBTASK_DEPTH {
            faults.push(format!("{} lies more than {SUBTASK_DEPTH} levels deep", task.key));
        }
        tasks.extend(task.live.then_some(task.key));
        Ok(())
    })?;
    let cycle = reader.cycle_through(tasks.iter().copied())?;
    faults.extend(cycle.map(|cycle| format!("there is a cycle: {}", TaskNumber::join(&cycle.0, " → "))));
    Ok(())
}

/// Reading a row checks that each of its columns holds a value of its type.
fn check_readable(reader: &Reader) -> Result<()> {
    fn read<R: Record>(reader: &Reader) -> Result<()> {
        reader.store.each_row(|_: R| Ok(())).map_err(|error| error.at(R::TABLE))
    }
    let tables = [
        read::<ProjectRow>,
        read::<TaskTextRow>,
        read::<LabelRow>,
        read::<CommentRow>,
        read::<DocumentRow>,
        read::<VersionRow>,
        read::<MemoryRow>,
        read::<TimeRow>,
        read::<ProgressRow>,
        read::<BranchRow>,
        read::<RunRow>,
        read::<AssessmentRow>,
        read::<AttachmentRow>,
        read::<EventRow>,
    ];
    tables.iter().try_for_each(|read| read(reader))
}

/// How many deleted things were erased, not counting what they held.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Purged {
    pub ok: bool,
    pub projects: usize,
    pub tasks: usize,
    pub comments: usize,
    pub plans_and_docs: usize,
    pub memory: usize,
    pub attachments: usize,
}

pub(super) fn purge(writer: &mut Writer) -> Result<Purged> {
    writer.caller.require_person("purging")?;
    let store = writer.store;
    let purged = Purged {
        ok: true,
        projects: store.count_deleted::<ProjectRow>()?,
        tasks: store.count_deleted::<TaskRow>()?,
        comments: store.count_deleted::<CommentRow>()?,
        plans_and_docs: store.count_deleted::<DocumentRow>()?,
        memory: store.count_deleted::<MemoryRow>()?,
        attachments: store.count_deleted::<AttachmentRow>()?,
    };
    store.purge()?;
    let workspace = Subject { project: None, task: None, entity: Entity::Workspace, id: writer.new_id() };
    writer.announce(
        workspace,
        EventAction::Purged,
        "Purged everything deleted, and the undo history".to_owned(),
    )?;
    Ok(purged)
}
