//! The sample board of `backlog demo`: an invented fruit shop's week, played through `ops`.

mod screenshots;
mod story;

use std::time::Duration;

use crate::{
    model::{
        Caller, CommandRun, Result, Role, Status, TaskNumber, TaskType, Timestamp, Verdict,
        import::{Draft, TaskFields},
    },
    ops::{
        Command, LocalBoard,
        attachment::File,
        comment::AddComment,
        delivery::{AddReceipt, Evidence, Failure},
        plan::{AddPlan, ListPlans, UpdatePlan},
        task::{AddTask, MoveTasks},
    },
};

pub const PROJECT: &str = "orchard";

/// Fills an empty board with work that ends at `now`.
pub fn fill(handle: &mut LocalBoard, now: Timestamp) -> Result<()> {
    let mut stage = Stage { hours_ago: 0.0, tasks: 0, scenes: Vec::new() };
    story::write(&mut stage)?;
    stage.scenes.sort_by(|a, b| b.hours_ago.total_cmp(&a.hours_ago));
    for (order, scene) in (0..).zip(stage.scenes) {
        let time =
            now.minus(Duration::from_secs_f64(scene.hours_ago * 3600.0)).plus(Duration::from_millis(order));
        handle.set_clock(move || time);
        (scene.play)(handle, &Caller::new(scene.actor.parse()?).in_project(PROJECT))?;
    }
    Ok(())
}

type Play = Box<dyn FnOnce(&mut LocalBoard, &Caller) -> Result<()>>;

struct Scene {
    hours_ago: f64,
    actor: &'static str,
    play: Play,
}

/// The story is written one task at a time, and played in the order of time.
struct Stage {
    hours_ago: f64,
    tasks: i64,
    scenes: Vec<Scene>,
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

impl Stage {
    fn hours_ago(&mut self, hours: f64) {
        self.hours_ago = hours;
    }

    fn scene(
        &mut self,
        actor: &'static str,
        play: impl FnOnce(&mut LocalBoard, &Caller) -> Result<()> + 'static,
    ) {
        self.scenes.push(Scene { hours_ago: self.hours_ago, actor, play: Box::new(play) });
    }

    fn act(&mut self, actor: &'static str, command: impl Command) {
        self.scene(actor, |handle, caller| handle.write(caller, command).map(drop));
    }

    /// Tasks must be added in the order of time, so that their numbers are known beforehand.
    fn add(&mut self, actor: &'static str, task: AddTask) -> TaskNumber {
        self.act(actor, task);
        self.tasks += 1;
        TaskNumber(self.tasks)
    }

    fn put(&mut self, actor: &'static str, task: TaskNumber, status: Status) {
        self.act(actor, MoveTasks::one(task, status));
    }

    fn say(&mut self, actor: &'static str, task: TaskNumber, body: &str) {
        self.act(actor, AddComment { task: task.into(), body: body.to_owned(), role: None });
    }

    /// A QA receipt that passes `pass` and fails `fail`, with screenshots for the first criteria.
    fn check(
        &mut self,
        actor: &'static str,
        task: TaskNumber,
        summary: &str,
        (pass, fail): (&[usize], Option<Failure>),
        shots: Vec<(&str, Vec<u8>)>,
    ) {
        let evidence = |(criterion, (name, png)): (usize, &(&str, Vec<u8>))| Evidence {
            file: File {
                name: (*name).to_owned(),
                mime_type: "image/png".to_owned(),
                size: png.len() as u64,
            },
            criterion: Some(criterion),
        };
        let receipt = AddReceipt {
            task: task.into(),
            role: Role::Qa,
            result: if fail.is_some() { Verdict::Fail } else { Verdict::Pass },
            summary: summary.to_owned(),
            pass: pass.to_vec(),
            fail: fail.into_iter().collect(),
            hint: String::new(),
            commands: vec![CommandRun { command: "just e2e --headless".to_owned(), exit_code: 0 }],
            files: (1..).zip(&shots).map(evidence).collect(),
        };
        let contents: Vec<u8> = shots.into_iter().flat_map(|(_, png)| png).collect();
        self.scene(actor, move |handle, caller| {
            handle.upload(caller, receipt, &mut contents.as_slice()).map(drop)
        });
    }

    fn plan(&mut self, actor: &'static str, task: TaskNumber, title: &str, body: &str) {
        let draft = Draft {
            title: title.to_owned(),
            body: body.to_owned(),
            change_note: "first draft".to_owned(),
            ..Draft::default()
        };
        self.act(actor, AddPlan { task: task.into(), draft });
    }

    fn replan(&mut self, actor: &'static str, task: TaskNumber, note: &str, body: &str) {
        let (body, change_note) = (body.to_owned(), note.to_owned());
        self.scene(actor, move |handle, caller| {
            let Some(plan) = handle.read(caller, ListPlans { task: task.into() })?.plans.pop() else {
                return Ok(());
            };
            handle
                .write(caller, UpdatePlan { id: plan.id, title: None, body, change_note, if_version: None })
                .map(drop)
        });
    }
}
