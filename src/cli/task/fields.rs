//! `task list --fields`: only the named keys of each task.

use serde::{Serialize, ser::SerializeMap};
use serde_json::Value;

use crate::{
    cli::table::{cell, grid},
    model::{Error, Result, Task, text::quote},
    render::{Line, task::Canvas},
};

/// These are part of a task, but not of one in a list.
const SHOWN_ONLY: [&str; 4] = ["links", "plans", "comments", "extra"];

pub(super) fn check(names: &[String]) -> Result<()> {
    let schema = schemars::schema_for!(Task);
    let known =
        schema.get("properties").and_then(Value::as_object).into_iter().flat_map(|fields| fields.keys());
    let known: Vec<_> = known.map(String::as_str).filter(|name| !SHOWN_ONLY.contains(name)).collect();
    match names.iter().find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(Error::invalid(
            format!("--fields: a listed task has no field {}", quote(name)),
            format!("use any of: {}", known.join(", ")),
        )),
        None => Ok(()),
    }
}

/// The keys stay in the order in which they were asked for. One that is not set is null.
pub(super) struct Picked<'a>(Vec<(&'a str, Value)>);

impl<'a> Picked<'a> {
    pub fn from(task: &Task, names: &'a [String]) -> Self {
        let whole = serde_json::to_value(task).unwrap_or_default();
        Self(names.iter().map(|name| (name.as_str(), whole[name].clone())).collect())
    }
}

impl Serialize for Picked<'_> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(Some(self.0.len()))?;
        self.0.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.end()
    }
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(","),
        Value::Object(actor) if actor.contains_key("kind") => {
            format!("{}:{}", words(&value["kind"]), words(&value["name"]))
        }
        Value::Object(fields) => {
            ["alias", "name", "reason"].iter().find_map(|key| fields.get(*key)).map(words).unwrap_or_default()
        }
        other => other.to_string(),
    }
}

pub(super) fn lines(tasks: &[Picked], names: &[String], canvas: Canvas) -> Vec<Line> {
    let headings: Vec<_> = names.iter().map(|name| name.to_uppercase()).collect();
    let rows =
        tasks.iter().map(|task| task.0.iter().map(|(_, value)| cell(words(value))).collect()).collect();
    grid(canvas, &headings.iter().map(String::as_str).collect::<Vec<_>>(), rows, "No tasks.")
}
