//! Other tools' words for statuses, priorities and types.

use std::{fmt, str::FromStr};

use unicode_normalization::UnicodeNormalization;

use crate::model::{Error, Priority, Result, Status, TaskType, keyword::same_word, text::quote};

/// Where a task ends up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Landing {
    In(Status),
    /// In To do, but not offered to agents until a person has looked at it.
    Triage,
    Archived,
}

impl fmt::Display for Landing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::In(status) => status.as_str(),
            Self::Triage => "triage",
            Self::Archived => "archived",
        })
    }
}

/// `Their status=ours`
#[derive(Debug, Clone)]
pub struct StatusRule {
    pub theirs: String,
    pub(super) ours: Landing,
}

impl StatusRule {
    pub fn covers(&self, word: &str) -> bool {
        bare(&self.theirs) == bare(word)
    }
}

impl FromStr for StatusRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let hint = format!(
            "write \"Their status=ours\", where ours is one of: {}, triage, archived",
            Status::WORDS.join(", ")
        );
        let rule = text
            .rsplit_once('=')
            .and_then(|(theirs, ours)| Some(Self { theirs: theirs.trim().to_owned(), ours: landing(ours)? }));
        rule.ok_or_else(|| Error::invalid(format!("{} does not end in a status of ours", quote(text)), hint))
    }
}

/// Only its letters and digits, in lower case, so that `✅ Won’t-do` reads as `wontdo`. Without any, all of it.
pub(super) fn bare(word: &str) -> String {
    if word.is_ascii() && word.contains(|c: char| c.is_ascii_alphanumeric()) {
        return word.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    }
    let letters: String = word.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if letters.is_empty() { word.trim().to_owned() } else { letters }
}

fn look_up<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    let word = bare(word);
    table
        .iter()
        .find(|(_, words)| words.split_whitespace().any(|known| known == word))
        .map(|(value, _)| *value)
}

pub(super) fn landing(word: &str) -> Option<Landing> {
    const TABLE: &[(Landing, &str)] = &[
        (
            Landing::In(Status::Todo),
            "new backlog ready pending planned notstarted unstarted reopened upnext selectedfordevelopment changesrequested",
        ),
        (Landing::In(Status::Doing), "started active ongoing underway indevelopment workingonit hooked"),
        (
            Landing::In(Status::Review),
            "qa inqa test intest intesting codereview needsreview underreview readyforreview readyforqa readyfortest pendingmerge",
        ),
        (Landing::In(Status::Blocked), "onhold waiting stuck"),
        (Landing::In(Status::Done), "resolved fixed finished shipped released merged delivered ✅ ✓ ✔"),
        (Landing::Triage, "triage needstriage draft idea icebox someday deferred"),
        (
            Landing::Archived,
            "archived cancelled canceled wontdo wontfix notplanned duplicate declined rejected invalid obsolete abandoned dropped \
             superseded cannotreproduce deleted tombstone",
        ),
    ];
    let ours = word.parse().or_else(|_| bare(word).parse());
    ours.ok().map(Landing::In).or_else(|| look_up(TABLE, word))
}

pub(super) fn priority(word: &str) -> Option<Priority> {
    const TABLE: &[(i64, &str)] = &[
        (1, "p0 0 urgent highest critical blocker immediate veryhigh"),
        (2, "high major important"),
        (3, "medium normal moderate med none nopriority"),
        (4, "low minor"),
        (5, "lowest trivial verylow"),
    ];
    let whole = |word: &str| word.parse().ok().or_else(|| look_up(TABLE, word)?.try_into().ok());
    // In "1 - High" the word says more than the number, whose scale is unknown.
    whole(word).or_else(|| word.trim_end_matches(".0").rsplit([' ', '-', ':', '(', ')']).find_map(whole))
}

pub(super) fn kind(word: &str) -> Option<TaskType> {
    const TABLE: &[(TaskType, &str)] = &[
        (TaskType::Task, "subtask"),
        (TaskType::Bug, "defect"),
        (TaskType::Feature, "epic story userstory newfeature featurerequest"),
        (TaskType::Improvement, "enhancement"),
    ];
    word.parse().ok().or_else(|| look_up(TABLE, word))
}

/// The priority that a label such as `P1` or `priority: high` gives.
pub(super) fn priority_of_label(label: &str) -> Option<Priority> {
    match label.split_once([':', '/', '-', ' ']) {
        Some((scope, value)) if ["priority", "prio", "pri"].iter().any(|name| same_word(scope, name)) => {
            priority(value)
        }
        None if label.len() == 2 && label.starts_with(['p', 'P']) => priority(label),
        _ => None,
    }
}
