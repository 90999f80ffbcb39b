//! The sample board of `backlog demo`: an invented fruit shop's week, played through `ops`.

mod story;

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};
use std::time::Duration;

use crate::{
    model::{
        Actor, Caller, Id, Result, Status, TaskNumber, TaskType, Timestamp,
        import::{Draft, TaskFields},
    },
    ops::{
        Command, Handle,
        comment::AddComment,
        plan::{AddPlan, UpdatePlan},
        task::{AddTask, MoveTasks},
    },
};

pub const PROJECT: &str = "orchard";

/// Fills an empty board with work that ends at `now`.
pub fn fill(handle: &mut Handle, now: Timestamp) -> Result<()> {
    let time = Arc::new(AtomicI64::new(now.0));
    let clock = time.clone();
    // Each reading is a little later than the last, as on a real clock.
    handle.set_clock(move || Timestamp(clock.fetch_add(1_000_000, Ordering::Relaxed)));
    story::play(&mut Stage { handle, now, time })
}

struct Stage<'a> {
    handle: &'a mut Handle,
    now: Timestamp,
    time: Arc<AtomicI64>,
}

/// A task as the story writes it. The first word of `marks` is its type, the second its priority,
/// and the rest are labels and an `@assignee`.
fn task(title: &str, marks: &str, description: &str) -> Result<AddTask> {
    let mut words = marks.split_whitespace();
    let kind: TaskType = words.next().unwrap_or_default().parse()?;
    let priority = words.next().unwrap_or_default().parse()?;
    let (assignees, labels): (Vec<_>, Vec<_>) =
        words.map(str::to_owned).partition(|word| word.starts_with('@'));
    let assignee = assignees.concat().trim_start_matches('@').to_owned();
    let fields = TaskFields {
        title: title.to_owned(),
        description: description.to_owned(),
        kind,
        priority,
        assignee,
        labels,
        ..TaskFields::default()
    };
    Ok(AddTask { fields, ..AddTask::default() })
}

impl Stage<'_> {
    fn hours_ago(&mut self, hours: f64) {
        self.time.store(self.now.minus(Duration::from_secs_f64(hours * 3600.0)).0, Ordering::Relaxed);
    }

    fn act<C: Command>(&mut self, actor: &str, command: C) -> Result<C::Reply> {
        self.handle.write(&Caller::new(actor.parse::<Actor>()?).in_project(PROJECT), command)
    }

    fn add(&mut self, actor: &str, task: AddTask) -> Result<TaskNumber> {
        Ok(self.act(actor, task)?.number)
    }

    fn put(&mut self, actor: &str, task: TaskNumber, status: Status) -> Result<()> {
        self.act(actor, MoveTasks::one(task, status)).map(drop)
    }

    fn say(&mut self, actor: &str, task: TaskNumber, body: &str) -> Result<()> {
        self.act(actor, AddComment { task: task.into(), body: body.to_owned(), role: None }).map(drop)
    }

    fn plan(&mut self, actor: &str, task: TaskNumber, title: &str, body: &str) -> Result<Id> {
        let draft = Draft {
            title: title.to_owned(),
            body: body.to_owned(),
            change_note: "first draft".to_owned(),
            ..Draft::default()
        };
        Ok(self.act(actor, AddPlan { task: task.into(), draft })?.id)
    }

    fn replan(&mut self, actor: &str, id: Id, note: &str, body: &str) -> Result<()> {
        self.act(
            actor,
            UpdatePlan {
                id,
                title: None,
                body: body.to_owned(),
                change_note: note.to_owned(),
                if_version: None,
            },
        )
        .map(drop)
    }
}
