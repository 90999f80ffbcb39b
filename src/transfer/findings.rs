//! A findings file: the tasks that a scan or a review proposes.

use std::io::Read;

use serde::Deserialize;
use serde_json::Value;

use super::{loose_json, payload::Payload, readers::id_from_title};
use crate::model::{
    Error, Result,
    import::{IdKind, Item, Record, TaskFields, TaskRecord},
    text::quote,
};

pub const SOURCE: &str = "findings";

#[derive(Deserialize)]
pub struct Findings {
    pub project: Option<String>,
    items: Option<Vec<Value>>,
}

impl Findings {
    pub fn read(name: &str, source: impl Read) -> Result<Self> {
        let unfit = |cause: &dyn std::fmt::Display| {
            Error::invalid(
                format!("{name} is not a findings file: {cause}"),
                r#"write {"project": "api", "items": [{"title": "…"}]}"#,
            )
        };
        match loose_json::read(name, source)? {
            document @ Value::Object(_) => Self::deserialize(document).map_err(|cause| unfit(&cause)),
            _ => Err(unfit(&"it is not a JSON object")),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.items.as_ref().is_none_or(Vec::is_empty)
    }

    /// `defaults` gives the type, status and priority that an item leaves out.
    pub fn records(self, defaults: &TaskFields) -> impl Iterator<Item = Record> {
        self.items.into_iter().flatten().map(|item| Record {
            at: quote(item["title"].as_str().unwrap_or_default()),
            item: task(item, defaults).map_or_else(Item::Unreadable, |task| Item::Task(Box::new(task))),
        })
    }
}

fn task(item: Value, defaults: &TaskFields) -> Result<TaskRecord, String> {
    let mut payload = Payload::deserialize(item).map_err(|cause| cause.to_string())?;
    // Scanners have scales of their own; a finding is not worth losing over one.
    payload.priority.take_if(|priority| priority.read().is_err());
    let fields = payload.into_fields(defaults).map_err(|error| error.message)?;
    let (foreign_id, id_kind) = match fields.external_ref.as_str() {
        "" => (
            format!(
                "{}:{}",
                fields.source,
                id_from_title(&[fields.title.as_str(), &fields.description].join("\n"))
            ),
            IdKind::Reused,
        ),
        reference => (format!("{}:{reference}", fields.source), IdKind::Reference),
    };
    Ok(TaskRecord { foreign_id, id_kind, fields, ..TaskRecord::default() })
}
