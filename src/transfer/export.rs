//! Tasks as JSON, CSV or Markdown, written one at a time.

use std::io::{self, Write};

use super::inert;
use crate::{
    model::{Caller, Error, Result, Task, keywords, text},
    ops::Handle,
};

keywords! {
    Format, "export format" {
        Json = "json",
        Csv = "csv",
        Markdown = "md" | "markdown",
        Jsonl = "jsonl",
    }
}

const CSV_HEADER: [&str; 12] = [
    "id",
    "project",
    "title",
    "type",
    "status",
    "priority",
    "assignee",
    "actor_kind",
    "actor_name",
    "source",
    "external_ref",
    "created_at",
];

/// Gives how many tasks it wrote.
pub fn write(handle: &mut Handle, caller: &Caller, format: Format, out: &mut dyn Write) -> Result<usize> {
    let failed = |cause: io::Error| Error::io("write the export", &cause);
    if format == Format::Jsonl {
        return super::native::write(handle, caller, out);
    }
    let mut count = 0;
    // Nothing is written before the first task is read, so a request that fails leaves no output.
    handle.each_task(caller, &mut |task| {
        count += 1;
        if count == 1 { opening(format, out) } else { Ok(()) }
            .and_then(|()| entry(format, &task, count == 1, out))
            .map_err(failed)
    })?;
    if count == 0 {
        opening(format, out).map_err(failed)?;
    }
    out.write_all(if format == Format::Json { b"]}\n" } else { b"" }).map_err(failed)?;
    Ok(count)
}

fn opening(format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Json => out.write_all(br#"{"tasks":["#),
        Format::Csv => csv_row(CSV_HEADER, out),
        Format::Markdown => out.write_all(b"# Backlog Export\n\n"),
        Format::Jsonl => Ok(()),
    }
}

fn entry(format: Format, task: &Task, is_first: bool, out: &mut dyn Write) -> io::Result<()> {
    let Task { id, project, title, kind, status, priority, actor, .. } = task;
    match format {
        Format::Json | Format::Jsonl => write!(
            out,
            "{}{}",
            if is_first { "" } else { "," },
            text::inert_json(&serde_json::to_string(task)?)
        ),
        Format::Csv => csv_row(
            [
                &id.to_string(),
                project.alias.as_str(),
                title,
                kind.as_str(),
                status.as_str(),
                &priority.to_string(),
                &task.assignee,
                actor.kind.as_str(),
                &actor.name,
                &task.source,
                &task.external_ref,
                &task.created_at.to_string(),
            ],
            out,
        ),
        Format::Markdown => {
            write!(out, "## [{priority}][{status}] [{}] {}\n\n", project.alias, inert::inline(title))?;
            if !task.description.is_empty() {
                write!(out, "{}\n\n", inert::markdown(&task.description))?;
            }
            write!(
                out,
                "- ID: `{id}`\n- Type: {kind}\n- Actor: {}\n\n---\n\n",
                inert::inline(&actor.to_string())
            )
        }
    }
}

fn csv_row(cells: [&str; 12], out: &mut dyn Write) -> io::Result<()> {
    let mut row = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
    row.write_record(cells.map(inert::cell))?;
    out.write_all(&row.into_inner().map_err(csv::IntoInnerError::into_error)?)
}
