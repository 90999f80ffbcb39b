//! The fields of a JSON object or of YAML front matter. What a reader does not take is kept with the task.

use serde_json::{Map, Value};

use super::ticket::Ticket;
use crate::model::{Timestamp, keyword::same_word};

pub(super) struct Fields(pub Map<String, Value>);

/// A person, a label or a milestone may be an object with a name.
fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        Value::Object(fields) => Fields(fields).text(&["login", "name", "title"]).unwrap_or_default(),
        other => other.to_string(),
    }
}

impl Fields {
    /// The first of the names that is there, in any case, with or without underscores.
    pub fn take(&mut self, names: &[&str]) -> Option<Value> {
        if let Some(exact) = self.0.remove(*names.first()?) {
            return Some(exact);
        }
        let key = names.iter().find_map(|name| self.0.keys().find(|key| same_word(key, name)))?.clone();
        self.0.remove(&key)
    }

    pub fn text(&mut self, names: &[&str]) -> Option<String> {
        self.take(names).map(text_of)
    }

    pub fn or_empty(&mut self, names: &[&str]) -> String {
        self.text(names).unwrap_or_default()
    }

    /// A list, or one text with commas.
    pub fn list(&mut self, names: &[&str]) -> Option<Vec<String>> {
        let items: Vec<_> = match self.take(names)? {
            Value::Array(items) => items.into_iter().map(text_of).collect(),
            one => text_of(one).split(',').map(|item| item.trim().to_owned()).collect(),
        };
        Some(items.into_iter().filter(|item| !item.is_empty()).collect())
    }

    pub fn objects(&mut self, names: &[&str]) -> Vec<Self> {
        let Some(Value::Array(items)) = self.take(names) else { return Vec::new() };
        items
            .into_iter()
            .filter_map(|item| if let Value::Object(fields) = item { Some(Self(fields)) } else { None })
            .collect()
    }

    pub fn date(&mut self, name: &str, ticket: &mut Ticket) -> Option<Timestamp> {
        ticket.date(name, &self.text(&[name])?)
    }

    pub fn keep_the_rest(self, ticket: &mut Ticket) {
        self.0.into_iter().for_each(|(name, value)| ticket.keep(&name, value));
    }
}
