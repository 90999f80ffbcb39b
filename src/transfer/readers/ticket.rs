//! A task in another tool's words, turned into a record field by field.

use serde_json::Value;

use super::{
    Reading, dates, id_from_title,
    words::{self, Landing},
};
use crate::model::{
    Actor, NEEDS_TRIAGE, Priority, Role, Status, TaskType, Timestamp,
    import::{CommentRecord, Draft, IdKind, Item, LinkKind, LinkRecord, Mapping, TaskRecord},
    keyword::same_word,
    origin::Aspect,
    text::quote,
};

pub(super) struct Ticket<'a> {
    pub record: TaskRecord,
    pub reading: &'a Reading,
}

pub(super) fn person(name: &str) -> Option<Actor> {
    let name = name.trim().trim_start_matches('@');
    let is_bot = name.ends_with("[bot]") || name.starts_with("app/");
    (!name.is_empty()).then(|| if is_bot { Actor::ai(name) } else { Actor::named(name) })
}

impl<'a> Ticket<'a> {
    /// Without an `id`, it is known by its title.
    pub fn new(reading: &'a Reading, source: &str, id: &str, title: &str) -> Self {
        use Aspect::{Assignee, Description, Due, Label, Priority, Status, Type};
        let unstated = vec![Description, Type, Status, Priority, Assignee, Due, Label];
        let mut record = TaskRecord { unstated, ..TaskRecord::default() };
        (record.foreign_id, record.id_kind) = if id.is_empty() {
            (id_from_title(title), IdKind::Reused)
        } else {
            (id.to_owned(), IdKind::Unique)
        };
        let fields = &mut record.fields;
        (fields.source, fields.external_ref, fields.title) =
            (source.to_owned(), id.to_owned(), title.trim().to_owned());
        Self { record, reading }
    }

    fn states(&mut self, aspect: Aspect) {
        self.record.unstated.retain(|unstated| *unstated != aspect);
    }

    fn maps(&mut self, field: Aspect, from: &str, to: &dyn std::fmt::Display) {
        self.record.mapped.push(Mapping { field, from: from.to_owned(), to: to.to_string() });
    }

    pub fn description(&mut self, text: String) {
        self.states(Aspect::Description);
        self.record.fields.description = text;
    }

    /// Adds to the description, under a heading.
    pub fn section(&mut self, heading: &str, text: &str) {
        if !text.trim().is_empty() {
            let description = &self.record.fields.description;
            let gap = if description.is_empty() { "" } else { "\n\n" };
            self.description(format!("{description}{gap}## {heading}\n\n{text}"));
        }
    }

    /// The user's rule comes first, then what the source says `for_certain`, then the usual meaning of the word,
    /// and then the source's `hint`. Failing all, a person has to look.
    pub fn status(&mut self, word: &str, for_certain: Option<Landing>, hint: Option<Landing>) {
        let word = word.trim();
        let rule = self.reading.statuses.iter().find(|rule| rule.covers(word)).map(|rule| rule.ours);
        let usual =
            if word.is_empty() { hint.or(Some(Landing::In(Status::Todo))) } else { words::landing(word) };
        let landing = rule.or(for_certain).or(usual).or(hint).unwrap_or(Landing::Triage);
        self.states(Aspect::Status);
        let status = match landing {
            Landing::In(status) => status,
            Landing::Triage => Status::Todo,
            Landing::Archived => Status::Done,
        };
        (self.record.fields.status, self.record.archived) = (status, landing == Landing::Archived);
        if landing == Landing::Triage {
            self.record.fields.labels.extend([word, NEEDS_TRIAGE].map(str::to_owned));
        }
        if rule.is_some() || !(word.is_empty() || same_word(word, &landing.to_string())) {
            self.maps(Aspect::Status, word, &landing);
        }
        if !matches!(landing, Landing::In(status) if word.parse() == Ok(status)) {
            self.keep(Aspect::Status.as_str(), word);
        }
    }

    pub fn priority(&mut self, word: &str) {
        let (word, known) = (word.trim(), words::priority(word));
        self.ranked(word, known.unwrap_or_default());
        if known.is_none() {
            self.keep("priority", word);
        }
    }

    pub fn ranked(&mut self, word: &str, priority: Priority) {
        self.states(Aspect::Priority);
        self.record.fields.priority = priority;
        if !word.is_empty() && word.parse() != Ok(priority) {
            self.maps(Aspect::Priority, word, &priority);
        }
    }

    /// A type that we lack is kept as a label.
    pub fn kind(&mut self, word: &str) {
        let (word, kind) = (word.trim(), words::kind(word).unwrap_or_default());
        self.states(Aspect::Type);
        self.record.fields.kind = kind;
        if !word.is_empty() && word.parse::<TaskType>().is_err() {
            self.maps(Aspect::Type, word, &kind);
            self.record.fields.labels.push(word.to_lowercase());
        }
    }

    pub fn labels(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        self.states(Aspect::Label);
        let names = names.into_iter().map(|name| name.as_ref().trim().to_owned());
        self.record.fields.labels.extend(names.filter(|name| !name.is_empty()));
    }

    pub fn milestone(&mut self, title: &str) {
        self.record.fields.labels.extend((!title.is_empty()).then(|| format!("milestone:{title}")));
    }

    /// For a tool that says with labels what type and priority a task has.
    pub fn classify_by_labels(&mut self) {
        let labels = self.record.fields.labels.clone();
        let unscoped = |label: &String| label.rsplit([':', '/']).next().and_then(words::kind);
        if self.record.unstated.contains(&Aspect::Type)
            && let Some(kind) = labels.iter().find_map(unscoped)
        {
            self.kind(kind.as_str());
        }
        if self.record.unstated.contains(&Aspect::Priority)
            && let Some((label, priority)) =
                labels.iter().find_map(|label| Some((label, words::priority_of_label(label)?)))
        {
            self.ranked(label, priority);
        }
    }

    /// A task has one assignee here, so the first is taken, and all are kept.
    pub fn assignees(&mut self, names: Vec<String>) {
        self.states(Aspect::Assignee);
        let first = names.first().map_or("", |name| name.trim().trim_start_matches('@'));
        first.clone_into(&mut self.record.fields.assignee);
        if names.len() > 1 {
            self.keep("assignees", names);
        }
    }

    /// What is no date is kept as it is, and named.
    pub fn date(&mut self, field: &str, text: &str) -> Option<Timestamp> {
        // Go writes the year 1 for a time that is not set.
        if matches!(words::bare(text).as_str(), "" | "-" | "na" | "null" | "none")
            || text.starts_with("0001-")
        {
            return None;
        }
        let date = dates::read(text, self.reading.dates);
        if date.is_none() {
            self.record
                .warnings
                .push(format!("{field} is not a date, so it is kept as text: {}", quote(text)));
            self.keep(field, text);
        }
        date
    }

    pub fn due(&mut self, field: &str, text: &str) {
        self.states(Aspect::Due);
        self.record.fields.due_at = self.date(field, text);
    }

    pub fn link(&mut self, kind: LinkKind, target: &str) {
        let link = LinkRecord { kind, target: target.trim().to_owned() };
        if !link.target.is_empty() && !self.record.links.contains(&link) {
            self.record.links.push(link);
        }
    }

    /// One that nobody signed is signed by the tool.
    pub fn comment(&mut self, body: String, author: &str, created_at: Option<Timestamp>, role: Option<Role>) {
        if !body.trim().is_empty() {
            let author = person(author).or_else(|| Some(Actor::human(&self.record.fields.source)));
            self.record.comments.push(CommentRecord { body, role, author, created_at });
        }
    }

    /// A part of the task that becomes a comment, under its name.
    pub fn note(&mut self, name: &str, text: &str, role: Option<Role>) {
        if !text.trim().is_empty() {
            self.comment(
                format!("**{name}**\n\n{text}"),
                "",
                self.record.updated_at.or(self.record.created_at),
                role,
            );
        }
    }

    pub fn plan(&mut self, title: &str, body: String) {
        if !body.trim().is_empty() {
            let source = self.record.fields.source.clone();
            self.record.fields.plans.push(Draft {
                title: title.to_owned(),
                body,
                source,
                change_note: String::new(),
            });
        }
    }

    /// Keeps what we have no field for, unless it is empty.
    pub fn keep(&mut self, name: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Null => {}
            Value::String(text) if text.is_empty() => {}
            Value::Array(items) if items.is_empty() => {}
            value => drop(self.record.extra.insert(name.to_owned(), value)),
        }
    }

    pub fn finish(mut self) -> Item {
        let record = &mut self.record;
        record.holder = person(&record.fields.assignee).or_else(|| record.author.clone());
        Item::Task(Box::new(self.record))
    }
}
