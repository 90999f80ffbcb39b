//! Turning a checked plan into a project.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::GoalStatus;
use crate::{
    model::{
        CheckpointPlan, CloseBy, Errand, Error, GoalPart, GoalPlan, GoalRole, Measure, Result, Status, Task,
        TaskNumber, TaskRef,
        import::{Draft, TaskFields, TaskRecord},
    },
    ops::{Command, Writer, project::AddProject},
    store::{Json, Key, ProjectRow, TaskRow},
};

/// Makes the project, its brief and plan as docs, and all its tasks; or, if the plan has a fault, nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SeedGoal {
    pub plan: GoalPlan,
    #[serde(default)]
    pub repo_path: String,
    #[serde(default)]
    pub dry_run: bool,
}

fn checklist<'a>(measures: impl IntoIterator<Item = &'a Measure>) -> String {
    format!(
        "## Acceptance criteria\n\n{}",
        measures.into_iter().map(Measure::item).collect::<Vec<_>>().join("\n")
    )
}

fn paragraphs<const N: usize>(texts: [&str; N]) -> String {
    texts.map(str::trim).into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn plan_as_markdown(plan: &GoalPlan) -> String {
    let checkpoint = |(number, checkpoint): (u32, &CheckpointPlan)| {
        let criteria: Vec<_> = checkpoint.criteria.iter().map(Measure::item).collect();
        let worker = |worker: &Errand| format!("- Worker: {} ({})", worker.title, worker.files.join(", "));
        let scouts = checkpoint.scouts.iter().map(|scout| format!("- Scout: {}", scout.title));
        let errands: Vec<_> = scouts.chain(checkpoint.workers.iter().map(worker)).collect();
        let heading = format!("## {number}. {}", checkpoint.title);
        paragraphs([&heading, &checkpoint.description, &criteria.join("\n"), "Work:", &errands.join("\n")])
    };
    let audit = ["## Final audit\n\nAll of the criteria above, checked again.\n".to_owned()].into_iter();
    let audit: Vec<_> = audit.chain(plan.audit.iter().map(Measure::item)).collect();
    (1..).zip(&plan.checkpoints).map(checkpoint).chain([audit.join("\n")]).collect::<Vec<_>>().join("\n\n")
}

struct NewPart<'a> {
    role: GoalRole,
    errand: Errand,
    parent: Option<TaskNumber>,
    needs: &'a [TaskNumber],
}

fn titled(title: String, description: String) -> Errand {
    Errand { title, description, files: Vec::new() }
}

impl Writer<'_> {
    fn add_part(
        &mut self,
        project: Key<ProjectRow>,
        NewPart { role, errand, parent, needs }: NewPart,
    ) -> Result<TaskNumber> {
        let files: Vec<_> = errand.files.iter().map(|file| format!("`{file}`")).collect();
        let limit = if files.is_empty() {
            String::new()
        } else {
            format!("Change only these files: {}.", files.join(", "))
        };
        let description = paragraphs([&errand.description, &limit]);
        let fields = TaskFields {
            title: errand.title,
            description,
            labels: vec![role.to_string()],
            ..TaskFields::default()
        };
        let record = TaskRecord { fields, ..TaskRecord::default() };
        record.check()?;
        let task = self.add_task(project, record, None, parent)?;
        self.save_task(
            &task,
            TaskRow { goal: Some(Json(GoalPart { role, files: errand.files })), ..task.clone() },
            None,
        )?;
        needs.iter().try_for_each(|needed| self.set_dependency(task.key, *needed, true).map(drop))?;
        Ok(task.key)
    }

    fn add_checkpoint(
        &mut self,
        project: Key<ProjectRow>,
        number: u32,
        plan: CheckpointPlan,
        after: &[TaskNumber],
    ) -> Result<TaskNumber> {
        let CheckpointPlan { title, description, criteria, mut scouts, workers } = plan;
        let criteria = checklist(&criteria);
        let errand = titled(format!("Checkpoint {number}: {title}"), paragraphs([&description, &criteria]));
        let checkpoint = self
            .add_part(project, NewPart { role: GoalRole::Checkpoint, errand, parent: None, needs: after })?;
        if scouts.is_empty() {
            let task = "Change nothing. Find the code that this checkpoint touches, how it is tested, and what could go wrong.";
            scouts.push(titled(format!("Survey the ground for: {title}"), task.to_owned()));
        }
        let verdict = "Change nothing. Verify each criterion yourself, by its own command or review.";
        let judge = titled(format!("Judge checkpoint {number}: {title}"), paragraphs([verdict, &criteria]));
        let mut earlier = after.to_vec();
        for (role, errands) in
            [(GoalRole::Scout, scouts), (GoalRole::Worker, workers), (GoalRole::Judge, vec![judge])]
        {
            let add = |errand| {
                self.add_part(project, NewPart { role, errand, parent: Some(checkpoint), needs: &earlier })
            };
            earlier = errands.into_iter().map(add).collect::<Result<_>>()?;
        }
        Ok(checkpoint)
    }
}

impl SeedGoal {
    fn seed(self, writer: &mut Writer) -> Result<GoalStatus> {
        let (plan, repo_path) = (self.plan, self.repo_path);
        let settings = AddProject {
            name: Some(plan.title.clone()),
            repo_path,
            close_by: CloseBy::Judge,
            ..AddProject::new(plan.slug.clone())
        };
        let project = writer.add_project(settings).map_err(|error| Error {
            hint: "see `backlog goal status`, or choose another slug".to_owned(),
            ..error
        })?;
        for (title, body) in [("Brief", plan.brief.clone()), ("Plan", plan_as_markdown(&plan))] {
            writer.add_document(
                project.key,
                None,
                Draft { title: title.to_owned(), body, ..Draft::default() },
            )?;
        }
        let all = checklist(
            plan.audit.iter().chain(plan.checkpoints.iter().flat_map(|checkpoint| &checkpoint.criteria)),
        );
        let mut checkpoints = Vec::new();
        for (number, checkpoint) in (1..).zip(plan.checkpoints) {
            let added = writer.add_checkpoint(
                project.key,
                number,
                checkpoint,
                checkpoints.last().copied().as_slice(),
            )?;
            checkpoints.push(added);
        }
        let task = "Change nothing. Read the brief, then verify every criterion again on the finished work: later work can break earlier.";
        let errand = titled(format!("Final audit: {}", plan.title), paragraphs([task, &all]));
        writer.add_part(
            project.key,
            NewPart { role: GoalRole::FinalAudit, errand, parent: None, needs: &checkpoints },
        )?;
        writer.settle()?;
        writer.goal_status(&project)
    }
}

impl Command for SeedGoal {
    type Reply = GoalStatus;

    fn run(self, writer: &mut Writer) -> Result<GoalStatus> {
        let faults = self.plan.faults();
        if !faults.is_empty() {
            let message = format!("the plan was not seeded:\n  {}", faults.join("\n  "));
            return Err(Error::invalid(
                message,
                "correct each of these; `backlog goal seed --help` shows the form",
            ));
        }
        if self.dry_run { writer.rehearse(|writer| self.seed(writer)) } else { self.seed(writer) }
    }
}

/// Adds a Scout or a Worker to a checkpoint, whose Judge then waits for it; or one that the final audit waits for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddErrand {
    /// A checkpoint, its Judge, or the final audit.
    pub to: TaskRef,
    pub role: GoalRole,
    #[serde(flatten)]
    pub errand: Errand,
}

impl Command for AddErrand {
    type Reply = Task;

    fn run(self, writer: &mut Writer) -> Result<Task> {
        let named = writer.task(self.to)?;
        let fault = self.errand.fault(self.role).or(self
            .role
            .own_receipt()
            .is_none()
            .then(|| "only a Scout or a Worker can be added".to_owned()));
        if let Some(fault) = fault {
            return Err(Error::invalid(fault, "see `backlog goal add --help`"));
        }
        let judge = match named.part().map(|part| part.role) {
            Some(GoalRole::Judge | GoalRole::FinalAudit) => Some(named.clone()),
            Some(GoalRole::Checkpoint) => writer
                .store
                .subtasks_of(named.key)?
                .into_iter()
                .find(|subtask| subtask.plays(GoalRole::Judge)),
            _ => None,
        };
        let judge = judge.filter(|judge| judge.standing().is_open()).ok_or_else(|| {
            Error::invalid(
                format!("{} is not a checkpoint that is still to be judged, nor the final audit", named.key),
                "see `backlog goal status`",
            )
        })?;
        // It waits for whatever its checkpoint does.
        let needs =
            judge.parent.map(|checkpoint| writer.store.needs_of(checkpoint)).transpose()?.unwrap_or_default();
        let added = writer.add_part(
            judge.project,
            NewPart { role: self.role, errand: self.errand, parent: judge.parent, needs: &needs },
        )?;
        writer.set_dependency(judge.key, added, true)?;
        if judge.status == Status::Doing {
            writer.put_in(judge.key, Status::Todo)?;
        }
        writer.reply_task(added)
    }
}
