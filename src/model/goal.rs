//! A goal: a project of checkpoints, each with Scouts, Workers and a Judge, and a final audit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Alias, Role, keyword::keywords, text};

keywords! {
    GoalRole, "role" {
        Checkpoint = "checkpoint",
        Scout = "scout",
        Worker = "worker",
        Judge = "judge",
        FinalAudit = "final-audit",
    }
}

impl GoalRole {
    /// The receipt that closes a task of this role, if it is not a Judge's.
    pub fn own_receipt(self) -> Option<Role> {
        match self {
            Self::Scout => Some(Role::Scout),
            Self::Worker => Some(Role::Worker),
            _ => None,
        }
    }
}

/// What a task is in its goal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GoalPart {
    pub role: GoalRole,
    /// The files, folders and globs that a Worker may change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

impl GoalPart {
    /// Whether some file might be allowed to both. Globs are compared up to their first wildcard, which errs on the safe side.
    pub fn overlaps(&self, other: &Self) -> bool {
        let stem = |pattern: &String| {
            let parts: Vec<_> =
                pattern.trim().split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
            // With a slash at its end, `src/a` covers `src/a/b` but not `src/ab`.
            let path: String = parts.iter().map(|part| format!("{}/", part.to_lowercase())).collect();
            path.split(['*', '?', '[', '{']).next().unwrap_or_default().to_owned()
        };
        let theirs: Vec<_> = other.files.iter().map(stem).collect();
        self.files
            .iter()
            .map(stem)
            .any(|own| theirs.iter().any(|their| own.starts_with(their) || their.starts_with(&own)))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GoalPlan {
    /// The alias of the project to make.
    pub slug: Alias,
    pub title: String,
    /// Markdown: what is wanted and why, what is out of scope, and what a wrong result would look like.
    pub brief: String,
    /// Three to seven, which are worked through in order.
    pub checkpoints: Vec<CheckpointPlan>,
    /// What the final audit checks besides every checkpoint's criteria.
    #[serde(default)]
    pub audit: Vec<Measure>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckpointPlan {
    pub title: String,
    #[serde(default)]
    pub description: String,
    pub criteria: Vec<Measure>,
    /// Without any, the checkpoint gets one that surveys the ground.
    #[serde(default)]
    pub scouts: Vec<Errand>,
    pub workers: Vec<Errand>,
}

/// A criterion, with the way to verify it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    pub text: String,
    /// A command that the Judge runs. backlog itself never does.
    pub verify: Option<String>,
    /// Instead of a command: what is to be reviewed by hand, and how.
    pub manual: Option<String>,
}

/// The work of a Scout or a Worker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Errand {
    pub title: String,
    #[serde(default)]
    pub description: String,
    /// A Worker's allowed files, from the repository's root.
    #[serde(default)]
    pub files: Vec<String>,
}

fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl Measure {
    /// Whether it names a number, an exact value, or a presence or an absence. Digits, signs and quotes count in any language.
    fn is_quantified(&self) -> bool {
        const WORDS: [&str; 22] = [
            "zero",
            "one",
            "two",
            "three",
            "no",
            "none",
            "never",
            "every",
            "each",
            "exactly",
            "equal",
            "equals",
            "identical",
            "exist",
            "exists",
            "present",
            "absent",
            "contain",
            "contains",
            "empty",
            "exit",
            "exits",
        ];
        let lower = self.text.to_lowercase();
        lower.contains(|c: char| c.is_numeric() || "=<>≤≥`\"“«".contains(c))
            || lower.split(|c: char| !c.is_alphabetic()).any(|word| WORDS.contains(&word))
    }

    fn fault(&self) -> Option<String> {
        let fault = match (filled(&self.verify), filled(&self.manual)) {
            _ if !self.is_quantified() => {
                "is not quantified: give a number, an exit code, an exact value in quotes, or what must exist or be absent"
            }
            (None, None) => "has neither a verify command nor a manual review",
            (Some(_), Some(_)) => "has both a verify command and a manual review",
            _ => return None,
        };
        Some(format!("{} {fault}", text::quote(&self.text)))
    }

    /// As an item of a Markdown checklist. The way to verify it is part of its text, so that a verdict covers both.
    pub fn item(&self) -> String {
        let how = match filled(&self.verify) {
            // The exact command follows in a block, if it is more than a line can hold.
            Some(command) if command.contains(['\n', '`']) => {
                let block: String = command.lines().map(|line| format!("\n      {line}")).collect();
                format!("Verify with:\n{block}")
            }
            Some(command) => format!("Verify: `{command}`"),
            None => format!("Manual review: {}", text::squeezed(filled(&self.manual).unwrap_or_default())),
        };
        format!("- [ ] {}. {how}", text::squeezed(&self.text).trim_end_matches('.'))
    }
}

impl Errand {
    pub fn fault(&self, role: GoalRole) -> Option<String> {
        let leaves_root = |file: &&String| {
            file.trim().is_empty() || file.starts_with(['/', '~']) || file.split('/').any(|part| part == "..")
        };
        match (role, self.files.iter().find(leaves_root)) {
            _ if self.title.trim().is_empty() => Some("it has no title".to_owned()),
            (GoalRole::Worker, Some(file)) => {
                Some(format!("{} is not a path from the repository's root", text::quote(file)))
            }
            (GoalRole::Worker, None) if self.files.is_empty() => {
                Some("a Worker must list the files that it may change".to_owned())
            }
            (GoalRole::Worker, None) => None,
            _ => (!self.files.is_empty()).then(|| "a Scout changes no files".to_owned()),
        }
    }
}

impl GoalPlan {
    /// All that is wrong with it, each with its place.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let mut note = |place: String, fault: Option<String>| {
            faults.extend(fault.map(|fault| format!("{place}: {fault}")))
        };
        let lacks = |is_lacking: bool, what: &str| is_lacking.then(|| what.to_owned());
        let count = self.checkpoints.len();
        note("title".to_owned(), lacks(self.title.trim().is_empty(), "it is empty"));
        note("brief".to_owned(), lacks(self.brief.trim().is_empty(), "it is empty"));
        note(
            "checkpoints".to_owned(),
            lacks(!(3..=7).contains(&count), &format!("there must be 3 to 7, not {count}")),
        );
        for (number, checkpoint) in (1..).zip(&self.checkpoints) {
            let place = format!("checkpoint {number}");
            note(place.clone(), lacks(checkpoint.title.trim().is_empty(), "it has no title"));
            note(place.clone(), lacks(checkpoint.criteria.is_empty(), "it has no criteria"));
            note(place.clone(), lacks(checkpoint.workers.is_empty(), "it has no Worker"));
            (1..)
                .zip(&checkpoint.criteria)
                .for_each(|(nth, one)| note(format!("{place}, criterion {nth}"), one.fault()));
            for (role, errands) in
                [(GoalRole::Scout, &checkpoint.scouts), (GoalRole::Worker, &checkpoint.workers)]
            {
                (1..)
                    .zip(errands)
                    .for_each(|(nth, errand)| note(format!("{place}, {role} {nth}"), errand.fault(role)));
            }
        }
        (1..).zip(&self.audit).for_each(|(nth, one)| note(format!("audit, criterion {nth}"), one.fault()));
        faults
    }
}
