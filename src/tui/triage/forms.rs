//! The forms for adding, editing and commenting on tasks.

use jiff::civil::Date;

use super::{name_of, pickers::updates};
use crate::{
    model::{
        Actor, Card, Clearable, Error, Id, Priority, Project, Result, Role, Status, Task, TaskNumber,
        TaskType, Timestamp, import::TaskFields,
    },
    ops::{
        batch::{Batch, Step},
        comment::AddComment,
        project::{ListProjects, ShowProject},
        task::{AddTask, ShowTask, TaskChanges, Terms, UpdateTask},
    },
    render::{Line, plain, task::joined},
    tui::{
        App,
        context::Context,
        drafts::Base,
        widgets::{Choice, Field, Form, Picker, Values},
    },
};

/// Adds to the board's project. On the board of all projects it asks which, starting at the selected card's.
pub(in crate::tui) fn add(
    project: Option<&Project>,
    selected: Option<&Card>,
    in_full: bool,
    cx: &mut Context,
) {
    let open = move |project: &Project, cx: &mut Context| {
        cx.open(if in_full { full_form(project, cx) } else { quick_form(project, cx) })
    };
    cx.load_vocabulary();
    if let Some(project) = project {
        return open(project, cx);
    }
    let nearest = selected.map(|card| card.project.clone());
    cx.prepare(ListProjects::default(), move |app, mut list| {
        list.projects.sort_by_key(|project| Some(&project.alias) != nearest.as_ref());
        if list.projects.is_empty() {
            return app.cx.fail(Error::invalid(
                "there is no project to add a task to",
                "make one with `backlog project add NAME`",
            ));
        }
        let choices: Vec<_> = list
            .projects
            .iter()
            .map(|project| Choice::new(&project.alias, &project.name).note(&project.alias))
            .collect();
        app.open(Picker::new("Add a task to", choices, move |app, alias| {
            app.cx.prepare(ShowProject { project: alias.to_owned() }, move |app, project| {
                open(&project, &mut app.cx)
            });
        }));
    });
}

fn adding_form(
    title: String,
    project: Id,
    fields: Vec<Field>,
    read: impl Fn(&Values, &Actor) -> Result<TaskFields> + Send + Sync + 'static,
) -> Form {
    let form = Form::new(title, fields, move |values, handle, caller| {
        let request = AddTask { fields: read(values, &caller.actor)?, ..AddTask::default() };
        let task = handle.write(&caller.clone().in_project(project), request)?;
        Ok(move |app: &mut App| {
            app.board.select(task.number);
            let unseen = if app.board.filter_text().is_empty() { "" } else { " (filter on)" };
            app.cx.confirm(format!("Added {} to {}{unseen}", task.number, task.status.title()));
        })
    });
    form.adding_task()
}

fn quick_form(project: &Project, cx: &Context) -> Form {
    let (usual, today) = (cx.config.defaults.task(), cx.today());
    let read = move |line: &str, me: &Actor| {
        let mut task = usual.clone();
        Terms { me, today, saved: &Default::default() }.describe(&mut task, line);
        task
    };
    let preview = {
        let read = read.clone();
        move |line: &str, cx: &Context| -> Line {
            let (task, theme) = (read(line, &cx.caller.actor), &cx.theme);
            if task.title == line.trim() {
                return theme.muted("add any of:  p1  label:auth  @sam  type:bug  due:friday").into();
            }
            let assignee = (!task.assignee.is_empty()).then(|| theme.actor(&Actor::named(&task.assignee)));
            let basics =
                [theme.status(task.status), theme.priority(task.priority), plain(task.kind.as_str())];
            let due = task.due_at.map(|due| plain(format!("due {}", due.date())));
            joined(
                basics
                    .into_iter()
                    .chain(assignee)
                    .chain(task.labels.iter().map(|label| theme.label(label)))
                    .chain(due),
                &plain("  "),
            )
            .into()
        }
    };
    let fields = vec![Field::line("line", "", "").placeholder("What is to be done?")];
    let form =
        adding_form(format!("New task in {}", project.alias), project.id, fields, move |values, me| {
            Ok(read(&values.get("line"), me))
        });
    form.completing(preview).drafted(format!("quick-add-{}", project.id), Base::default(), cx)
}

fn task_fields(task: &TaskFields) -> Vec<Field> {
    let priorities = (1..=5).filter_map(|number| Priority::try_from(number).ok());
    vec![
        Field::line("title", "Title", &task.title),
        Field::text("description", "Description", &task.description),
        Field::choice("status", "Column", Status::ALL.map(Status::title), task.status.title()),
        Field::choice("priority", "Priority", priorities, task.priority),
        Field::choice("type", "Type", TaskType::ALL, task.kind),
        Field::line("assignee", "Assignee", &task.assignee),
        Field::line("labels", "Labels", &task.labels.join(", ")),
        Field::line("due_at", "Due", &task.due_at.map(|due| due.date().to_string()).unwrap_or_default()),
    ]
}

fn label_list(text: &str) -> Vec<String> {
    text.split(',').map(|label| label.trim().to_owned()).filter(|label| !label.is_empty()).collect()
}

fn day(text: &str, today: Date) -> Result<Clearable<Timestamp>> {
    Clearable::parse(text, |text| Timestamp::parse_day(text, today))
}

fn full_form(project: &Project, cx: &Context) -> Form {
    let today = cx.today();
    let read = move |values: &Values, _: &Actor| {
        Ok(TaskFields {
            title: values.get("title"),
            description: values.get("description"),
            status: values.get("status").parse()?,
            priority: values.get("priority").parse()?,
            kind: values.get("type").parse()?,
            assignee: values.get("assignee"),
            labels: label_list(&values.get("labels")),
            due_at: day(&values.get("due_at"), today)?.value(),
            ..TaskFields::default()
        })
    };
    let form = adding_form(
        format!("New task in {}", project.alias),
        project.id,
        task_fields(&cx.config.defaults.task()),
        read,
    );
    form.drafted(format!("new-task-{}", project.id), Base::default(), cx)
}

pub(super) fn edit(task: TaskNumber, outside: bool, cx: &mut Context) {
    cx.prepare(ShowTask::bare(task), move |app, task| {
        let form = edit_form(task, &app.cx);
        if outside { form.focus_on("description").edit_outside(true, &mut app.cx) } else { app.open(form) }
    });
}

fn edit_form(task: Task, cx: &Context) -> Form {
    let Task { id, number, rev, title, description, status, priority, kind, assignee, due_at, .. } = task;
    let labels: Vec<_> = task.labels.into_iter().map(|label| label.name).collect();
    let fields = task_fields(&TaskFields {
        title,
        description,
        status,
        priority,
        kind,
        assignee,
        due_at,
        labels: labels.clone(),
        ..TaskFields::default()
    });
    let (today, base) = (cx.today(), Base { rev: Some(rev), text: None, labels: Some(labels.clone()) });
    let form =
        Form::new(format!("Edit {number}"), fields, move |values, handle, caller| {
            let seen = values.base.labels.as_ref().unwrap_or(&labels);
            let (old_labels, new_labels) = values
                .changed("labels")
                .map(|new| (label_list(&seen.join(",")), label_list(&new)))
                .unwrap_or_default();
            let changes = TaskChanges {
                title: values.changed("title"),
                description: values.changed("description"),
                status: values.changed("status").map(|status| status.parse()).transpose()?,
                priority: values.changed("priority").map(|priority| priority.parse()).transpose()?,
                kind: values.changed("type").map(|kind| kind.parse()).transpose()?,
                assignee: values.changed("assignee"),
                due_at: values.changed("due_at").map(|due| day(&due, today)).transpose()?,
                remove_labels: old_labels
                    .iter()
                    .filter(|old| !new_labels.contains(old) && labels.contains(old))
                    .cloned()
                    .collect(),
                add_labels: new_labels.iter().filter(|new| !old_labels.contains(new)).cloned().collect(),
                ..TaskChanges::default()
            };
            let changed = changes != TaskChanges::default();
            handle.write(caller, UpdateTask { task: number.into(), changes, if_rev: values.base.rev })?;
            Ok(move |app: &mut App| {
                if changed {
                    app.cx.confirm(format!("Saved {number}"))
                } else {
                    app.cx.say("Nothing changed")
                }
            })
        });
    form.drafted(format!("edit-{id}"), base, cx)
}

pub(super) fn comment(cards: Vec<Card>, cx: &mut Context) {
    const NO_ROLE: &str = "none";
    let (Some(first), name) = (cards.first(), name_of(&cards)) else { return };
    let draft = format!("comment-{}", first.id);
    let roles = [NO_ROLE].into_iter().chain(Role::ALL.map(Role::badge));
    let fields = vec![
        Field::text("body", "Comment", "").placeholder("Markdown works here"),
        Field::choice("role", "Role", roles, NO_ROLE),
    ];
    let form = Form::new(format!("Comment on {name}"), fields, move |values, handle, caller| {
        let step = |card: &Card| {
            Step::Comment(AddComment {
                task: card.number.into(),
                body: values.get("body"),
                role: values.get("role").parse().ok(),
            })
        };
        handle.write(caller, Batch { steps: cards.iter().map(step).collect() })?;
        let message = format!("Commented on {name}");
        Ok(|app: &mut App| app.cx.confirm(message))
    });
    cx.open(form.chat().drafted(draft, Base::default(), cx));
}

pub(super) fn due_date(cards: Vec<Card>, cx: &mut Context) {
    let (name, today) = (name_of(&cards), cx.today());
    let choice = |word: &str| {
        Choice::plain(word).note(
            Timestamp::parse_day(word, today)
                .map(|day| day.date().strftime("%a %-d %b").to_string())
                .unwrap_or_default(),
        )
    };
    let choices = ["today", "tomorrow", "friday", "monday", "+1w", "+2w", "+1m"]
        .map(choice)
        .into_iter()
        .chain([Choice::new("none", "no due date")]);
    let picker = Picker::new(format!("Due date of {name}"), choices, move |app, text| {
        app.on_success(day(text, today), |app, due_at| {
            let result = due_at.value().map_or("no due date".to_owned(), |due| format!("due {}", due.date()));
            super::apply(
                updates(&cards, &TaskChanges { due_at: Some(due_at), ..TaskChanges::default() }),
                format!("{name}: {result}"),
                &mut app.cx,
            );
        });
    });
    cx.open(picker.or_new("use this date"));
}
