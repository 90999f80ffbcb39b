//! What a task gathers while it is worked on: a branch, and a log of progress.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Actor, Alias, Id, TaskNumber, Timestamp};

/// One entry of a task's work log. The newest is where an agent resumes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Checkpoint {
    pub id: Id,
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    /// The very next thing to do.
    pub next: String,
    /// What was done, which files changed, and how the tests stand.
    pub body: String,
    pub actor: Actor,
    pub created_at: Timestamp,
}

/// A task's branch in one project's repository.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Branch {
    pub project: Alias,
    pub repo_path: String,
    #[serde(rename = "branch")]
    pub name: String,
    /// What it was started from. None for a branch that is known only from a submission.
    pub base: Option<String>,
}

impl Branch {
    /// `feature/TASK-7-fix-the-login`. It holds nothing that git or a shell would read as more than a name.
    pub fn name_for(task: TaskNumber, title: &str) -> String {
        const LONGEST_SLUG: usize = 40;
        let unaccented: String =
            title.nfkd().filter(|c| !unicode_normalization::char::is_combining_mark(*c)).collect();
        let mut slug = String::new();
        for word in unaccented.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
            if !slug.is_empty() && slug.len() + word.len() > LONGEST_SLUG {
                break;
            }
            slug.extend(['-'].into_iter().chain(word.to_ascii_lowercase().chars().take(LONGEST_SLUG)));
        }
        format!("feature/{task}{slug}")
    }

    pub fn is_a_tasks(name: &str) -> bool {
        name.starts_with("feature/TASK-")
    }

    /// Whether a whole team works on a branch of this name, so that it is never one task's to push or rebase.
    pub fn is_shared(name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        matches!(
            name.as_str(),
            "main" | "master" | "develop" | "trunk" | "dev" | "staging" | "production" | "head"
        ) || matches!(name.split(['/', '-']).next(), Some("release" | "releases" | "refs"))
    }
}
