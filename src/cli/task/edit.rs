//! `backlog task add` and `backlog task update`

use clap::Args;

use super::print;
use crate::{
    cli::{
        Session,
        input::{self, FromFile},
    },
    model::{
        Clearable, Error, Priority, Result, Status, TaskRef, TaskType, Timestamp, import::TaskFields, limits,
        text::quote,
    },
    ops::task::{AddTask, TaskChanges, UpdateTask},
    transfer::payload::Payload,
    workspace::{Setup, decoded, open_input},
};

#[derive(Args)]
struct FieldArgs {
    /// One line that says what is to be done
    #[arg(short, long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The description, in Markdown
    #[arg(short, long, allow_hyphen_values = true, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    file: FromFile,
    /// task, bug, issue, improvement, feature, vulnerability, chore, spike or bucket-list
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<TaskType>,
    /// todo, doing, review (To test), blocked or done
    #[arg(long)]
    status: Option<Status>,
    /// 1 (top) to 5
    #[arg(long, allow_negative_numbers = true)]
    priority: Option<Priority>,
    /// Who should do it
    #[arg(long, value_name = "NAME")]
    assignee: Option<String>,
    /// 2030-03-01, tomorrow, friday, +3d, +2w
    #[arg(long, value_name = "DATE", value_parser = input::due_date)]
    due_date: Option<Clearable<Timestamp>>,
    /// The task that this one is a subtask of
    #[arg(long, value_name = "REF")]
    parent: Option<Clearable<TaskRef>>,
    /// Where it came from, such as a scanner's name
    #[arg(long)]
    source: Option<String>,
    /// Its id in another system
    #[arg(long, value_name = "ID")]
    external_ref: Option<String>,
    /// The place in the code, such as src/login.rs:84
    #[arg(long, value_name = "PATH")]
    project_path: Option<String>,
}

impl FieldArgs {
    fn changes(self) -> Result<TaskChanges> {
        Ok(TaskChanges {
            title: self.title,
            description: self.file.or(self.description)?,
            kind: self.kind,
            status: self.status,
            priority: self.priority,
            assignee: self.assignee,
            due_at: self.due_date,
            source: self.source,
            external_ref: self.external_ref,
            project_path: self.project_path,
            parent: self.parent,
            ..TaskChanges::default()
        })
    }
}

#[derive(Args)]
pub(in crate::cli) struct AddArgs {
    /// The title, instead of --title
    #[arg(value_name = "TITLE", conflicts_with = "title", allow_hyphen_values = true, value_parser = input::prose)]
    bare_title: Option<String>,
    #[command(flatten)]
    fields: FieldArgs,
    /// Labels, made if need be; repeat it, or use commas
    #[arg(long, value_name = "NAME")]
    label: Vec<String>,
    /// Tasks that must be done first; repeat it, or use commas
    #[arg(long, value_name = "REF")]
    needs: Vec<String>,
    /// Makes a retry safe: the same key returns the same task
    #[arg(long)]
    key: Option<String>,
}

impl AddArgs {
    pub fn run(mut self, session: &mut Session) -> Result<()> {
        let mut base = session.workspace.config.defaults.task();
        if let Some(path) = self
            .fields
            .file
            .from_file
            .take_if(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")))
        {
            let name = path.display().to_string();
            let mut payload = Payload::read(&name, decoded(open_input(&path, limits::ATTACHMENT)?.0))?;
            for key in payload.unknown.keys() {
                session
                    .output
                    .note(&format!("{name}: a task has no field {}, so it was left out", quote(key)));
            }
            session.workspace.prefer_project(&mut session.caller, payload.project.take());
            base = payload.into_fields(&base)?;
        }
        let given = self.fields.changes()?;
        let title = given.title.or(self.bare_title).or(Some(base.title).filter(|title| !title.is_empty()));
        let labels = input::names(&self.label);
        let fields = TaskFields {
            title: title
                .ok_or_else(|| Error::usage("the title is missing", "write `backlog task add \"TITLE\"`"))?,
            description: given.description.unwrap_or(base.description),
            kind: given.kind.unwrap_or(base.kind),
            status: given.status.unwrap_or(base.status),
            priority: given.priority.unwrap_or(base.priority),
            assignee: given.assignee.unwrap_or(base.assignee),
            due_at: given.due_at.map_or(base.due_at, Clearable::value),
            source: given.source.unwrap_or(base.source),
            external_ref: given.external_ref.unwrap_or(base.external_ref),
            project_path: given.project_path.unwrap_or(base.project_path),
            labels: if labels.is_empty() { base.labels } else { labels },
            plans: base.plans,
        };
        let request = AddTask {
            fields,
            parent: given.parent.and_then(Clearable::value),
            needs: input::each(&self.needs)?,
            key: self.key,
        };
        session.setup = Setup::FirstRun;
        session.change(request, |task| {
            format!(
                "{}, in {}: {}",
                print::standing(task),
                task.project.alias,
                crate::model::text::line(&task.title)
            )
        })
    }
}

#[derive(Args)]
pub(in crate::cli) struct UpdateArgs {
    #[arg(value_name = "REF")]
    task: TaskRef,
    #[command(flatten)]
    fields: FieldArgs,
    /// Labels to put on it; repeat it, or use commas
    #[arg(long, value_name = "LABEL")]
    add_label: Vec<String>,
    /// Labels to take off it
    #[arg(long, value_name = "LABEL")]
    remove_label: Vec<String>,
    /// Refuse if a field that you change has changed since this revision
    #[arg(long, value_name = "REV")]
    if_rev: Option<u32>,
}

impl UpdateArgs {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let changes = TaskChanges {
            add_labels: input::names(&self.add_label),
            remove_labels: input::names(&self.remove_label),
            ..self.fields.changes()?
        };
        if changes == TaskChanges::default() {
            return Err(Error::usage("no field to change was given", "see `backlog task update --help`"));
        }
        session.change(UpdateTask { task: self.task, changes, if_rev: self.if_rev }, |task| {
            format!("{} (rev {})", print::standing(task), task.rev)
        })
    }
}
