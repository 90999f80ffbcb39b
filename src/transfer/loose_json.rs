//! JSON as scripts write it for the Go tool: keys in any case, and `null` or `""` for "not set".

use std::io::{BufReader, Read};

use serde::Deserialize;
use serde_json::Value;

use crate::model::{Error, Priority, Result};

/// Reads a document, with its keys in lower case and without underscores.
pub(super) fn read(name: &str, source: impl Read) -> Result<Value> {
    let parsed = serde_json::from_reader(BufReader::new(source));
    parsed
        .map(tidy)
        .map_err(|cause| Error::invalid(format!("{name} is not valid JSON: {cause}"), "correct the file"))
}

fn tidy(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !value.is_null() && value.as_str() != Some(""));
            set.map(|(key, value)| (key.trim().to_lowercase().replace('_', ""), tidy(value))).collect()
        }
        other => other,
    }
}

/// A priority written as `2`, `"2"` or `"P2"`.
#[derive(Deserialize)]
pub(super) struct LoosePriority(Value);

impl LoosePriority {
    /// 0 means that it is not set.
    pub fn read(&self) -> Result<Option<Priority>> {
        match &self.0 {
            Value::String(text) => text.parse().map(Some),
            other if other.as_f64() == Some(0.0) => Ok(None),
            other => other
                .as_f64()
                .map_or_else(|| other.to_string(), |number| number.to_string())
                .parse()
                .map(Some),
        }
    }
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct LoosePlan {
    title: String,
    body: String,
    source: String,
    changenote: String,
}

impl From<LoosePlan> for crate::model::import::Draft {
    fn from(plan: LoosePlan) -> Self {
        Self { title: plan.title, body: plan.body, source: plan.source, change_note: plan.changenote }
    }
}
