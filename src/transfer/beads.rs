//! The `issues.jsonl` of beads: one JSON object a line.

use std::{collections::BTreeMap, io::Read};

use serde::Deserialize;
use serde_json::Value;

use crate::model::{
    Actor, Error, NEEDS_TRIAGE, Priority, Result, Status, TaskType, Timestamp,
    import::{
        CommentRecord, Draft, Item, LinkKind, LinkRecord, MemoryRecord, Record, TaskFields, TaskRecord,
    },
    keyword::same_word,
};

pub const SOURCE: &str = "beads";

pub fn records(name: &str, source: impl Read) -> impl Iterator<Item = Result<Record>> {
    super::lines::records(name, source, item)
}

fn item(line: &[u8]) -> Result<Item, String> {
    let mut fields: serde_json::Map<String, Value> =
        serde_json::from_slice(line).map_err(|cause| format!("not a JSON object: {cause}"))?;
    fields.retain(|_, value| !value.is_null());
    let kind = fields.remove("_type");
    if kind.as_ref().and_then(Value::as_str) == Some("memory") {
        let Note { key, value } = Note::deserialize(fields).map_err(|cause| cause.to_string())?;
        return Ok(Item::Memory(MemoryRecord { key: Some(key), body: value, tags: Default::default() }));
    }
    let issue = Issue::deserialize(fields).map_err(|cause| cause.to_string())?;
    issue.into_task().map(|task| Item::Task(Box::new(task))).map_err(|error| error.message)
}

#[derive(Deserialize)]
struct Note {
    key: String,
    value: String,
}

#[derive(Deserialize)]
struct Issue {
    id: String,
    title: String,
    #[serde(flatten)]
    rest: Details,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Details {
    description: String,
    design: String,
    acceptance_criteria: String,
    notes: String,
    close_reason: String,
    status: String,
    priority: Option<i64>,
    issue_type: String,
    assignee: String,
    created_by: String,
    created_at: String,
    updated_at: String,
    closed_at: String,
    due_at: String,
    external_ref: String,
    parent: String,
    labels: Vec<String>,
    dependencies: Vec<Value>,
    comments: Vec<Comment>,
    #[serde(flatten)]
    extra: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Dependency {
    depends_on_id: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Comment {
    author: Option<String>,
    text: Option<String>,
    created_at: Option<String>,
}

/// Go writes the year 1 for a time that is not set.
fn time(text: &str) -> Result<Option<Timestamp>> {
    (!text.trim().is_empty() && !text.starts_with("0001-")).then(|| text.parse()).transpose()
}

fn person(name: &str) -> Option<Actor> {
    Some(name.trim()).filter(|name| !name.is_empty()).map(Actor::named)
}

impl Issue {
    fn into_task(self) -> Result<TaskRecord> {
        let mut issue = self.rest;
        let archived = same_word(&issue.status, "tombstone");
        let (status, kind, links) = (issue.status(), issue.kind(), issue.links()?);
        let (updated_at, closed_at) = (time(&issue.updated_at)?, time(&issue.closed_at)?);
        let comments = issue.comments(updated_at, closed_at)?;
        // These only count what the record itself lists.
        issue.extra.retain(|key, _| {
            !matches!(key.as_str(), "dependency_count" | "dependent_count" | "comment_count")
        });
        if !issue.acceptance_criteria.trim().is_empty() {
            let gap = if issue.description.is_empty() { "" } else { "\n\n" };
            issue.description += &format!("{gap}## Acceptance criteria\n\n{}", issue.acceptance_criteria);
        }
        let design = Draft {
            title: "Design".to_owned(),
            body: issue.design,
            source: SOURCE.to_owned(),
            change_note: String::new(),
        };
        Ok(TaskRecord {
            author: person(&issue.created_by),
            holder: person(&issue.assignee).or_else(|| person(&issue.created_by)),
            created_at: time(&issue.created_at)?,
            updated_at,
            completed_at: closed_at,
            archived,
            comments,
            links,
            extra: issue.extra,
            fields: TaskFields {
                title: self.title,
                description: issue.description,
                kind,
                status,
                priority: issue
                    .priority
                    .map_or(Ok(Priority::default()), |number| (number.clamp(0, 4) + 1).try_into())?,
                assignee: issue.assignee,
                due_at: time(&issue.due_at)?,
                source: SOURCE.to_owned(),
                external_ref: if issue.external_ref.is_empty() {
                    self.id.clone()
                } else {
                    issue.external_ref
                },
                project_path: String::new(),
                labels: issue.labels,
                plans: Some(design).filter(|design| !design.body.trim().is_empty()).into_iter().collect(),
            },
            foreign_id: Some(self.id),
        })
    }
}

impl Details {
    fn status(&mut self) -> Status {
        match self.status.trim() {
            "" => Status::Todo,
            word if same_word(word, "hooked") => Status::Doing,
            word if same_word(word, "tombstone") => Status::Done,
            // Beads does not offer deferred, pinned or custom work to agents, so neither do we.
            word => word.parse().unwrap_or_else(|_| {
                self.labels.extend([word, NEEDS_TRIAGE].map(str::to_owned));
                Status::Todo
            }),
        }
    }

    /// A type that we lack is kept as a label.
    fn kind(&mut self) -> TaskType {
        self.issue_type.parse().unwrap_or_else(|_| {
            self.labels.push(self.issue_type.clone());
            let is_feature = ["epic", "story"].iter().any(|word| same_word(&self.issue_type, word));
            if is_feature { TaskType::Feature } else { TaskType::Task }
        })
    }

    /// The links as beads wrote them are also kept, since some have no counterpart here.
    fn links(&mut self) -> Result<Vec<LinkRecord>> {
        let mut links = Vec::new();
        for dependency in &self.dependencies {
            let Dependency { depends_on_id, kind } = Dependency::deserialize(dependency)
                .map_err(|cause| Error::invalid(format!("a dependency: {cause}"), "correct the record"))?;
            let is = |word| same_word(kind.as_deref().unwrap_or("blocks"), word);
            let kind = match () {
                () if is("blocks") || is("conditional-blocks") || is("waits-for") => LinkKind::Needs,
                () if is("parent-child") => LinkKind::Parent,
                () => LinkKind::Related,
            };
            links.push(LinkRecord { kind, target: depends_on_id });
        }
        let parent = LinkRecord { kind: LinkKind::Parent, target: std::mem::take(&mut self.parent) };
        if !parent.target.is_empty() && !links.contains(&parent) {
            links.insert(0, parent);
        }
        if !self.dependencies.is_empty() {
            self.extra.insert("dependencies".to_owned(), std::mem::take(&mut self.dependencies).into());
        }
        Ok(links)
    }

    fn comments(
        &mut self,
        updated_at: Option<Timestamp>,
        closed_at: Option<Timestamp>,
    ) -> Result<Vec<CommentRecord>> {
        let mut comments = Vec::new();
        let mut add = |lead: &str, text: &str, author: &str, created_at| {
            if !text.trim().is_empty() {
                let author = person(author).or_else(|| Some(Actor::human(SOURCE)));
                comments.push(CommentRecord {
                    body: format!("{lead}{text}"),
                    role: None,
                    author,
                    created_at,
                });
            }
        };
        add("**Notes**\n\n", &self.notes, "", updated_at);
        for Comment { author, text, created_at } in std::mem::take(&mut self.comments) {
            add(
                "",
                &text.unwrap_or_default(),
                &author.unwrap_or_default(),
                time(&created_at.unwrap_or_default())?,
            );
        }
        // "Closed" is what beads writes when it is given no reason.
        if self.close_reason != "Closed" {
            add("**Closed:** ", &self.close_reason, "", closed_at.or(updated_at));
        }
        Ok(comments)
    }
}
