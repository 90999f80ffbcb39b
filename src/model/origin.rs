//! What an imported task was like in its source. A later import tells by it which side has changed what.

use serde::{Deserialize, Serialize};

use super::{
    Timestamp,
    import::{CommentRecord, Draft, LinkRecord, ProgressRecord, TaskFields, TaskRecord},
    keywords,
};

keywords! {
    /// Their order is stored, so a new one goes last.
    Aspect, "field" {
        Title = "title",
        Description = "description",
        Type = "type",
        Status = "status",
        Priority = "priority",
        Assignee = "assignee",
        Due = "due date",
        /// A value that hardly any other task has.
        Telling = "identity",
        Label = "label",
        Link = "link",
        Comment = "comment",
        Plan = "plan",
        Progress = "progress",
    }
}

/// A fingerprint of one value, with its aspect in the top four bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact(u32);

impl Fact {
    const HASH_BITS: u32 = 28;

    pub fn new(aspect: Aspect, parts: &[&str]) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        parts.iter().for_each(|part| {
            [part.trim().as_bytes(), b"\0"].into_iter().for_each(|bytes| hasher.update(bytes))
        });
        Self((aspect as u32) << Self::HASH_BITS | hasher.finalize() >> (u32::BITS - Self::HASH_BITS))
    }

    fn is_about(self, aspect: Aspect) -> bool {
        self.0 >> Self::HASH_BITS == aspect as u32
    }

    pub fn label(name: &str) -> Self {
        Self::new(Aspect::Label, &[name])
    }

    /// The source has a field for labels. Without one, a task's labels only follow from its status and the like.
    fn lists_labels() -> Self {
        Self::label("")
    }

    pub fn link(link: &LinkRecord) -> Self {
        Self::new(Aspect::Link, &[link.kind.as_str(), &link.target])
    }

    pub fn comment(comment: &CommentRecord) -> Self {
        Self::new(
            Aspect::Comment,
            &[comment.author.as_ref().map_or("", |author| &author.name), &comment.body],
        )
    }

    pub fn plan(plan: &Draft) -> Self {
        Self::new(Aspect::Plan, &[&plan.body])
    }

    pub fn progress(progress: &ProgressRecord) -> Self {
        Self::new(Aspect::Progress, &[&progress.body])
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// When the source last changed it, if the source says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    facts: Vec<Fact>,
}

impl Origin {
    /// The aspects that have one value each. An empty value leaves no fact.
    pub fn of_fields(fields: &TaskFields, archived: bool) -> Self {
        let due = fields.due_at.map(|due| due.0.to_string()).unwrap_or_default();
        let values = [
            (Aspect::Title, fields.title.as_str()),
            (Aspect::Description, &fields.description),
            (Aspect::Type, fields.kind.as_str()),
            (Aspect::Status, if archived { "archived" } else { fields.status.as_str() }),
            (Aspect::Priority, &fields.priority.to_string()),
            (Aspect::Assignee, &fields.assignee),
            (Aspect::Due, &due),
        ];
        let filled = values.into_iter().filter(|(_, value)| !value.trim().is_empty());
        Self { at: None, facts: filled.map(|(aspect, value)| Fact::new(aspect, &[value])).collect() }
    }

    pub fn of(record: &TaskRecord) -> Self {
        let mut facts = Self::of_fields(&record.fields, record.archived).facts;
        // A bare date, or a description like "TBD", says too little about which task this is.
        let exact = record.created_at.filter(|at| at.instant().as_second() % 86_400 != 0);
        facts.extend(exact.map(|at| Fact::new(Aspect::Telling, &[&at.0.to_string()])));
        let description = record.fields.description.as_str();
        facts.extend((description.len() >= 40).then(|| Fact::new(Aspect::Telling, &[description])));
        facts.extend(record.fields.labels.iter().map(|label| Fact::label(label)));
        facts.extend((!record.unstated.contains(&Aspect::Label)).then(Fact::lists_labels));
        facts.extend(record.links.iter().map(Fact::link));
        facts.extend(record.comments.iter().map(Fact::comment));
        facts.extend(record.fields.plans.iter().map(Fact::plan));
        facts.extend(record.progress.iter().map(Fact::progress));
        Self { at: record.updated_at, facts }
    }

    pub fn has(&self, fact: Fact) -> bool {
        self.facts.contains(&fact)
    }

    pub fn value(&self, aspect: Aspect) -> Option<Fact> {
        self.facts.iter().copied().find(|fact| fact.is_about(aspect))
    }

    /// Whether there is more than an id to say that the two are one task.
    pub fn resembles(&self, other: &Self) -> bool {
        [Aspect::Title, Aspect::Telling]
            .into_iter()
            .any(|aspect| self.facts.iter().any(|fact| fact.is_about(aspect) && other.has(*fact)))
    }

    /// Whether they have one title, and then how many facts they share.
    pub fn likeness(&self, other: &Self) -> (bool, usize) {
        (
            self.value(Aspect::Title) == other.value(Aspect::Title),
            self.facts.iter().filter(|fact| other.has(**fact)).count(),
        )
    }

    /// Takes from `earlier` what a source with fewer fields has left unsaid.
    pub fn completed_by(mut self, earlier: &Self, unstated: &[Aspect]) -> Self {
        let was_stated = |aspect: &&Aspect| **aspect != Aspect::Label || earlier.has(Fact::lists_labels());
        let is_unstated =
            |fact: &Fact| unstated.iter().filter(was_stated).any(|aspect| fact.is_about(*aspect));
        let only_grows =
            |fact: &Fact| [Aspect::Comment, Aspect::Link].iter().any(|aspect| fact.is_about(*aspect));
        self.facts.retain(|fact| !is_unstated(fact));
        let kept =
            earlier.facts.iter().filter(|fact| (is_unstated(fact) || only_grows(fact)) && !self.has(**fact));
        let kept: Vec<_> = kept.copied().collect();
        self.facts.extend(kept);
        Self { at: self.at.or(earlier.at), ..self }
    }

    pub fn says_the_same(&self, other: &Self) -> bool {
        let covers = |one: &Self, other: &Self| {
            other.facts.iter().all(|fact| fact.is_about(Aspect::Telling) || one.has(*fact))
        };
        covers(self, other) && covers(other, self)
    }
}
