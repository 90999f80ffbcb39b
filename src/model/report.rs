//! The comments that carry facts: receipts, submissions, handoffs and questions.

use pulldown_cmark::{Event, Options, Parser, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, Error, Id, Result, Role, Timestamp, keyword::keywords, limits};

keywords! {
    Verdict, "result" {
        Pass = "pass" | "passed",
        Fail = "fail" | "failed",
    }
}

/// A verdict on one criterion. It belongs to the text, wherever that stands in the description.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    /// The criterion's number at the time.
    pub number: usize,
    pub text: String,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Id>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandRun {
    pub command: String,
    #[serde(alias = "exit", alias = "exitcode")]
    pub exit_code: i32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub result: Verdict,
    pub summary: String,
    /// For QA and Judge receipts: which try this is, and how many there may be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_rounds: Option<u32>,
    /// A person's acceptance or rejection.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub decision: bool,
    pub criteria: Vec<Judgement>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandRun>,
    /// What to try next.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hint: String,
    /// Those that are tied to no criterion.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Id>,
    /// How often a person had sent the task back or unblocked it by then.
    pub cycle: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Submission {
    /// A few plain sentences for a client.
    pub summary: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub details: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub branch: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Handoff {
    pub why: String,
    /// What a person has to do.
    pub todo: Vec<Chore>,
    /// What is already done in code.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub done: String,
    /// The end of the log, if a runner handed the task off. Reports for clients leave it out.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub log: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chore {
    pub text: String,
    pub checked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub text: String,
    pub options: Vec<String>,
    /// Null while it is open.
    pub answer: Option<Answer>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub text: String,
    pub actor: Actor,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    Receipt(Receipt),
    Submission(Submission),
    Handoff(Handoff),
    Question(Question),
}

/// A tester's own verdict on a criterion, before they accept or reject the task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    #[serde(flatten)]
    pub judgement: Judgement,
    pub actor: Actor,
}

/// A criterion, with where it stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Criterion {
    pub number: usize,
    pub text: String,
    pub checked: bool,
    /// From the latest receipt that judged this text.
    pub verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Id>,
    /// The tester's, while the task is in To test.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
}

/// How far a task's delivery has come, for its card.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Progress {
    /// Criteria that have passed, or are ticked and have not failed.
    pub met: usize,
    pub criteria: usize,
    /// The try that it is on, and the limit, once a round has failed.
    pub round: Option<(u32, u32)>,
    pub open_questions: usize,
    /// Since when it has waited for a person.
    pub waiting_since: Option<Timestamp>,
}

impl Submission {
    pub fn check(&self) -> Result<()> {
        limits::body("summary", &self.summary)?;
        limits::text("details", &self.details)?;
        limits::short("branch", &self.branch)?;
        let words = Role::opening(&self.summary).map_or(self.summary.as_str(), |(_, rest)| rest);
        let opening = match Parser::new_ext(words, Options::ENABLE_TABLES)
            .find(|event| *event != Event::Start(Tag::Paragraph))
        {
            Some(Event::Start(Tag::Heading { .. })) => "a heading",
            Some(Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) | Event::Code(_)) => "code",
            Some(Event::Start(Tag::Table(_))) => "a table",
            _ => return Ok(()),
        };
        Err(Error::invalid(
            format!("the summary opens with {opening}, but a client reads it first"),
            "say in a few plain sentences what was wrong and what is better now; the technical part goes in --details",
        ))
    }
}

/// `0:cargo test`
impl std::str::FromStr for CommandRun {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let run = text.split_once(':').and_then(|(code, command)| {
            Some(Self { exit_code: code.trim().parse().ok()?, command: command.trim().to_owned() })
        });
        run.ok_or_else(|| {
            Error::invalid(format!("{text:?} does not open with an exit code"), "write 0:cargo test")
        })
    }
}

impl Report {
    pub fn is_open_question(&self) -> bool {
        matches!(self, Self::Question(Question { answer: None, .. }))
    }
}
