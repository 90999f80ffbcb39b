//! The files tab: attaching, previewing, saving and opening.

use crate::{
    model::{Attachment, AttachmentOwner, Error, TaskNumber, text},
    ops::attachment::{DeleteAttachment, FetchAttachment},
    render::{Line, plain, spread, task::Canvas},
    tui::{
        App,
        action::Action,
        context::Context,
        screen::Flow,
        screens::Reader,
        widgets::{Field, Form, List, Prose, Row},
    },
    workspace::{Existing, attach_file, decoded, open_attachment, safe_file_name, save_attachment},
};

impl Row for Attachment {
    fn lines(&self, canvas: Canvas) -> Vec<Line> {
        let facts = [
            vec![canvas.theme.muted(format!("{}  ", text::size(self.size)))],
            canvas.byline(&self.actor, self.created_at),
        ]
        .concat();
        vec![spread(plain(&self.name), facts, canvas.width)]
    }
}

pub(super) struct Files {
    pub list: List<Attachment>,
    task: TaskNumber,
}

impl Files {
    pub fn new(task: TaskNumber) -> Self {
        Self { list: List::new(), task }
    }

    pub fn set(&mut self, files: Vec<Attachment>, cx: &Context) {
        self.list.empty = format!("No files yet. Press {} to attach one.", cx.key(Action::New));
        self.list.set(files);
    }

    pub fn act(&mut self, action: Action, cx: &mut Context) -> Flow {
        match (action, self.list.selected().cloned()) {
            (Action::New, _) => cx.open(attach_form(self.task, cx)),
            (Action::Open, Some(file)) => preview(file, cx),
            (Action::SaveFile, Some(file)) => cx.open(save_form(file, cx)),
            (Action::OpenFile, Some(file)) => open_outside(file, cx),
            (Action::Delete, Some(file)) => {
                cx.change(DeleteAttachment { id: file.id }, format!("Deleted {}", file.name))
            }
            (Action::Delete, None) => {}
            _ => return self.list.act(action, cx),
        }
        Flow::Done
    }
}

pub(in crate::tui) fn open_outside(file: Attachment, cx: &mut Context) {
    let home = cx.home.clone();
    cx.read_with(
        move |handle, caller| open_attachment(handle, caller, &file, &home),
        |app, opened| app.on_success(opened, |app, ()| app.cx.say("Opened it in another program")),
    );
}

fn attach_form(task: TaskNumber, cx: &Context) -> Form {
    let home = cx.home.clone();
    Form::new(
        format!("Attach a file to {task}"),
        vec![Field::line("path", "", "").placeholder("the file's path")],
        move |values, handle, caller| {
            let path = home.existing_file(&values.get("path"))?;
            let file = attach_file(handle, caller, AttachmentOwner::Task(task.into()), &path, None)?;
            Ok(move |app: &mut App| app.cx.confirm(format!("Attached {}", file.name)))
        },
    )
}

fn save_form(file: Attachment, cx: &Context) -> Form {
    let (home, name) = (cx.home.clone(), safe_file_name(&file.name));
    Form::new(
        "Save the file as",
        vec![Field::line("path", "", &name.to_string_lossy())],
        move |values, handle, caller| {
            let path = home.resolve(values.get("path").trim().as_ref())?;
            let path = if path.is_dir() { path.join(&name) } else { path };
            save_attachment(handle, caller, file.id, &path, Existing::Keep)
                .map_err(|error| Error { hint: "choose another name".to_owned(), ..error })?;
            Ok(move |app: &mut App| app.cx.say(format!("Saved {}", path.display())))
        },
    )
}

fn preview(file: Attachment, cx: &mut Context) {
    const PREVIEWED: u64 = 256 * 1024;
    let hint = format!(
        "{} opens it in another program, and {} saves it",
        cx.key(Action::OpenFile),
        cx.key(Action::SaveFile)
    );
    let read =
        move |handle: &mut crate::ops::Handle, caller: &crate::model::Caller| {
            let mut bytes = Vec::new();
            handle.fetch(caller, FetchAttachment { id: file.id, most_bytes: Some(PREVIEWED) }, &mut bytes)?;
            let mut start = Vec::new();
            std::io::Read::read_to_end(&mut decoded(bytes.as_slice()), &mut start)
                .map_err(|cause| Error::io("read the file", &cause))?;
            if start.contains(&0) {
                return Err(Error::invalid(format!("{} is not text", file.name), hint));
            }
            let text = String::from_utf8_lossy(&start);
            let mut rows: Vec<_> = if file.mime_type.ends_with("markdown") {
                Prose::markdown(&text).collect()
            } else {
                text.lines().map(|line| Prose::Plain(line.to_owned())).collect()
            };
            rows.extend((u64::from(file.size) > PREVIEWED).then(|| {
                Prose::Markdown("*The preview ends here. Save the file to read the rest.*".to_owned())
            }));
            Ok(Reader::new(file.name, rows))
        };
    cx.read_with(read, |app, reader| app.on_success(reader, App::open));
}
