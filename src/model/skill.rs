//! Skills' names, and what an agent makes of a skill after following it.

use std::{collections::BTreeSet, fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Actor, Alias, Error, Id, Result, Run, TaskNumber, Timestamp,
    keyword::{as_text, keywords},
    search::words,
    text::quote,
};

/// As the Agent Skills format has it: up to 64 of `a-z` and `0-9`, with single hyphens inside.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SkillName(String);

impl SkillName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The one that the runner has agents follow unless it is told otherwise.
impl Default for SkillName {
    fn default() -> Self {
        Self("task-cycle".to_owned())
    }
}

impl FromStr for SkillName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        };
        if text.len() <= 64 && text.split('-').all(is_word) {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::invalid(
            format!("{} is not a skill's name", quote(text)),
            "use up to 64 of a-z and 0-9, with single hyphens between words",
        ))
    }
}

impl fmt::Display for SkillName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

as_text!(SkillName);

keywords! {
    /// Whether a skill did what it was called for.
    Achieved, "answer" {
        Yes = "yes",
        Partial = "partial" | "partly",
        No = "no",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assessment {
    pub id: Id,
    pub project: Alias,
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskNumber>,
    pub skill: SkillName,
    pub goal: Achieved,
    pub reason: String,
    /// What the skill did not foresee.
    pub surprises: Vec<String>,
    /// What in the skill's own text made the work harder.
    pub critiques: Vec<String>,
    pub follow_ups: Vec<TaskNumber>,
    /// The run that it was made in, with its timing and outcome as they are now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    pub actor: Actor,
    pub created_at: Timestamp,
}

/// A remark, and how many assessments have made it in much the same words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Theme {
    pub text: String,
    pub count: usize,
}

impl Theme {
    /// Groups remarks that share at least half of their longer words. The most frequent come first, and then the earliest given.
    pub fn gather<'a>(remarks: impl Iterator<Item = &'a String>) -> Vec<Self> {
        // Each remark is compared with every theme, so their number is bounded.
        const MOST: usize = 300;
        let mut themes: Vec<(BTreeSet<String>, Self)> = Vec::new();
        for text in remarks {
            let all: BTreeSet<_> = words(text).map(|(_, word)| word.into_owned()).take(60).collect();
            let longer: BTreeSet<_> = all.iter().filter(|word| word.len() > 3).cloned().collect();
            let own = if longer.is_empty() { all } else { longer };
            let is_alike =
                |known: &BTreeSet<String>| 2 * known.intersection(&own).count() >= known.union(&own).count();
            match themes.iter().position(|(known, _)| is_alike(known)) {
                Some(index) => themes[index].1.count += 1,
                None if themes.len() < MOST => themes.push((own, Self { text: text.clone(), count: 1 })),
                None => {}
            }
        }
        themes.sort_by_key(|(_, theme)| std::cmp::Reverse(theme.count));
        themes.into_iter().map(|(_, theme)| theme).collect()
    }
}
