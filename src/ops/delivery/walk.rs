//! The tester's walk through To test.

use std::{io::Read, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Criteria, ListCriteria, Seen, TaskReport};
use crate::{
    model::{
        Actor, AttachmentOwner, Branch, Error, EventAction, Judgement, Mark, Result, Status, TaskNumber,
        TaskRef, TaskSort, Verdict, criteria::numbered, limits,
    },
    ops::{
        Command, Query, Reader, Upload, Writer,
        attachment::{AddAttachment, File},
        core::Subject,
        task::Selection,
    },
    store::{EventFilter, Json, Marks, TaskRow, TaskTextRow, Window},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Walk {
    /// Without one, the first in To test.
    pub task: Option<TaskNumber>,
    /// What the tester saw when they came to it.
    pub seen: Option<Seen>,
    /// The same as in `Visit`.
    pub visitor: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WalkView {
    /// The tasks in To test, in the board's order.
    pub queue: Vec<TaskNumber>,
    pub stop: Option<Stop>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    pub report: TaskReport,
    /// The task as it is now.
    pub seen: Seen,
    /// What has happened to it since the tester came to it.
    pub news: Option<String>,
    /// Others who have it open.
    pub visitors: Vec<Actor>,
    pub branches: Vec<Branch>,
}

impl Query for Walk {
    type Reply = WalkView;

    fn run(self, reader: &Reader) -> Result<WalkView> {
        let store = reader.store;
        let filter = Selection { statuses: vec![Status::Review], ..Selection::default() }
            .filter(reader, &store.lanes(reader.scope()?)?)?;
        let (queue, _) = store.list_tasks(&filter, TaskSort::Priority, Window::ALL)?;
        let task = self
            .task
            .or(queue.first().copied())
            .map(|task| store.find::<TaskRow>(task))
            .transpose()?
            .flatten();
        let stop = |task: TaskRow| {
            let latest = store.events(&EventFilter { task: Some(task.key), ..EventFilter::default() }, 1)?;
            Ok::<_, Error>(Stop {
                seen: Seen { rev: task.rev, event: latest.first().map(|event| event.id) },
                news: self.seen.as_ref().map(|seen| reader.news(&task, seen)).transpose()?.flatten(),
                visitors: store.visitors(task.key, &self.visitor, reader.now)?,
                branches: reader.branches(&task)?,
                report: reader.report_on(task)?,
            })
        };
        Ok(WalkView { queue, stop: task.filter(|task| task.live).map(stop).transpose()? })
    }
}

/// Says which task a tester has open. It lapses after 90 seconds unless it is said again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Visit {
    /// Any text that no other open board uses.
    pub visitor: String,
    pub task: Option<TaskNumber>,
}

impl Command for Visit {
    type Reply = ();

    fn run(self, writer: &mut Writer) -> Result<()> {
        limits::title("visitor", &self.visitor)?;
        writer.store.visit(
            &self.visitor,
            &writer.caller.actor,
            self.task,
            writer.now,
            writer.now.plus(Duration::from_secs(90)),
        )
    }
}

/// A tester's own verdict on one criterion of a task in To test. For people.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MarkCriterion {
    pub task: TaskRef,
    pub number: usize,
    /// The criterion as the tester read it. Finding another under that number is a conflict.
    pub text: Option<String>,
    pub verdict: Verdict,
    /// A failure needs one.
    #[serde(default)]
    pub note: String,
    /// Its contents follow the request.
    pub file: Option<File>,
}

impl Upload for MarkCriterion {
    type Reply = Criteria;

    fn run(self, writer: &mut Writer, contents: &mut dyn Read) -> Result<Criteria> {
        writer.caller.require_person("marking a criterion as a tester")?;
        if self.verdict == Verdict::Fail {
            limits::body("note", &self.note)
        } else {
            limits::text("note", &self.note)
        }?;
        let task = writer.task(self.task)?;
        task.require_status(Status::Review, "only tasks in To test are marked")?;
        let criteria = writer.criteria(&task)?;
        let text = numbered(&criteria, self.number)?.text.clone();
        if self.text.is_some_and(|read| read != text) {
            return Err(Error::conflict(
                format!("criterion {} has changed since you read it", self.number),
                "read it again, then mark it",
            ));
        }
        let attach = |file| {
            AddAttachment { owner: AttachmentOwner::Task(self.task), file }
                .run(writer, contents)
                .map(|attachment| attachment.id)
        };
        let attachments = self.file.map(attach).transpose()?.into_iter().collect();
        let mark = Mark {
            judgement: Judgement {
                number: self.number,
                text,
                verdict: self.verdict,
                note: self.note,
                attachments,
            },
            actor: writer.caller.actor.clone(),
        };
        let marks = criteria
            .into_iter()
            .filter_map(|one| if one.number == self.number { Some(mark.clone()) } else { one.mark })
            .collect();
        let before: TaskTextRow = writer.store.get(task.key)?;
        let after = TaskTextRow {
            marks: Json(Marks { since: task.status_since, cycle: task.cycle, marks }),
            ..before.clone()
        };
        if before != after {
            writer.save(&before, &after)?;
            writer.announce(
                Subject::task(&task),
                EventAction::Marked,
                format!("Marked criterion {} of {} as {}ed", self.number, task.key, self.verdict),
            )?;
        }
        ListCriteria { task: self.task }.run(writer)
    }
}
