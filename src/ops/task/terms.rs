//! The filter language: `login label:auth @sam p1 is:ready`. Quick add reads the same terms.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::Selection;
use crate::model::{
    Actor, Error, Priority, Result, Status, TaskType, Timestamp, import::TaskFields, keywords, search,
    text::quote,
};

keywords! {
    State, "state" {
        Ready = "ready",
        Waiting = "waiting",
        Unassigned = "unassigned",
        Archived = "archived",
    }
}

/// One term, with its value as it was typed.
enum Term<'a> {
    Labels(&'a str),
    Person(&'a str),
    Priority(Priority),
    Type(&'a str),
    Is(&'a str),
    By(&'a str),
    Due(&'a str),
    Saved(&'a str),
    Word,
}

impl<'a> Term<'a> {
    fn of(term: &'a str) -> Self {
        let unquoted = |value: &'a str| value.trim_matches('"');
        if let Some(name) = term.strip_prefix('@') {
            return Self::Person(unquoted(name));
        }
        // `#12` is a task's number.
        if let Some(name) =
            term.strip_prefix('#').filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '"'))
        {
            return Self::Labels(unquoted(name));
        }
        if let Some(priority) = term
            .strip_prefix(['p', 'P'])
            .filter(|digit| digit.len() == 1)
            .and_then(|digit| digit.parse().ok())
        {
            return Self::Priority(priority);
        }
        let Some((key, value)) = term.split_once(':').filter(|(_, value)| !value.starts_with(':')) else {
            return Self::Word;
        };
        match key {
            "label" => Self::Labels(unquoted(value)),
            "type" => Self::Type(value),
            "is" | "status" => Self::Is(unquoted(value)),
            "by" => Self::By(unquoted(value)),
            "due" => Self::Due(value),
            "saved" => Self::Saved(unquoted(value)),
            _ => Self::Word,
        }
    }
}

fn list(values: &str) -> impl Iterator<Item = &str> {
    values.split(',').filter(|value| !value.is_empty())
}

/// What the terms' meaning depends on.
pub struct Terms<'a> {
    /// Who `@me` is.
    pub me: &'a Actor,
    pub today: Date,
    /// The filters that `saved:NAME` stands for.
    pub saved: &'a BTreeMap<String, String>,
}

impl Terms<'_> {
    fn person(&self, name: &str) -> String {
        if name == "me" { self.me.name.clone() } else { name.to_owned() }
    }

    /// Narrows `selection` by a filter. A term that has no value yet sets no condition.
    pub fn narrow(&self, selection: &mut Selection, filter: &str) -> Result<()> {
        self.narrow_within(selection, filter, 0)
    }

    fn narrow_within(&self, selection: &mut Selection, filter: &str, depth: usize) -> Result<()> {
        const DEEPEST: usize = 3;
        for term in search::terms(filter) {
            match Term::of(term) {
                Term::Labels("")
                | Term::Person("")
                | Term::Is("")
                | Term::By("")
                | Term::Due("")
                | Term::Saved("") => {}
                Term::Labels(names) => selection.label_groups.push(list(names).map(str::to_owned).collect()),
                Term::Person(name) => selection.owners.push(self.person(name)),
                Term::Priority(priority) => selection.priorities.push(priority),
                Term::Type(kinds) => {
                    selection.types.extend(list(kinds).map(str::parse).collect::<Result<Vec<TaskType>>>()?)
                }
                Term::Is(states) => list(states).try_for_each(|state| narrow_by_state(selection, state))?,
                Term::By(who) => match (who.parse(), who.parse::<Actor>()) {
                    (Ok(kind), _) => selection.actor_kind = Some(kind),
                    (_, Ok(actor)) if who.contains(':') => {
                        (selection.actor_kind, selection.actor_name) = (Some(actor.kind), Some(actor.name))
                    }
                    _ => selection.actor_name = Some(self.person(who)),
                },
                Term::Due(day) => {
                    selection.due_by = Some(Timestamp::parse_day(day, self.today)?.end_of_day())
                }
                Term::Saved(name) => {
                    let names = || self.saved.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
                    let unknown = || {
                        Error::not_found(
                            format!("there is no saved filter {}", quote(name)),
                            format!("the saved filters are: {}", names()),
                        )
                    };
                    if depth == DEEPEST {
                        return Err(Error::invalid(
                            format!("the saved filter {} leads back to itself", quote(name)),
                            "correct [filters] in the config",
                        ));
                    }
                    self.narrow_within(selection, self.saved.get(name).ok_or_else(unknown)?, depth + 1)?;
                }
                Term::Word => {
                    // A word may be half typed; a phrase, an operator or a number is meant as it stands.
                    let is_whole = term.ends_with(['"', '*', ')'])
                        || matches!(term, "OR" | "AND" | "NOT")
                        || term.parse::<crate::model::TaskNumber>().is_ok();
                    let search = selection.search.get_or_insert_default();
                    search.extend([
                        if search.is_empty() { "" } else { " " },
                        term,
                        if is_whole { "" } else { "*" },
                    ]);
                }
            }
        }
        Ok(())
    }

    /// Reads `Fix login p1 label:auth @sam` into `task`. What is no term, or no valid one, is the title.
    pub fn describe(&self, task: &mut TaskFields, line: &str) {
        let mut title = Vec::new();
        for term in search::terms(line) {
            match Term::of(term) {
                Term::Labels(names) if !names.is_empty() => {
                    task.labels.extend(list(names).map(str::to_owned))
                }
                Term::Person(name) if !name.is_empty() && task.assignee.is_empty() => {
                    task.assignee = self.person(name)
                }
                Term::Priority(priority) => task.priority = priority,
                Term::Type(kind) if let Ok(kind) = kind.parse() => task.kind = kind,
                Term::Is(status) if let Ok(status) = status.parse() => task.status = status,
                Term::Due(day) if let Ok(day) = Timestamp::parse_day(day, self.today) => {
                    task.due_at = Some(day)
                }
                _ => title.push(term),
            }
        }
        task.title = title.join(" ");
    }

    /// The terms that `typed` may be the start of.
    pub fn completions(
        &self,
        typed: &str,
        labels: &[String],
        people: &[String],
        for_new_task: bool,
    ) -> Vec<String> {
        let with = |key: &str, values: &mut dyn Iterator<Item = &str>| -> Vec<String> {
            values
                .map(|value| {
                    if value.contains(char::is_whitespace) {
                        format!("{key}\"{value}\"")
                    } else {
                        format!("{key}{value}")
                    }
                })
                .collect()
        };
        let (mut labels, people) = (labels.iter().map(String::as_str), people.iter().map(String::as_str));
        let offers = match typed.split_once(':').map(|(key, _)| key) {
            _ if typed.starts_with('@') => with("@", &mut ["me"].into_iter().chain(people)),
            _ if typed.starts_with('#') => with("#", &mut labels),
            Some("label") => with("label:", &mut labels),
            Some("type") => with("type:", &mut TaskType::WORDS.iter().copied()),
            Some("due") => with("due:", &mut ["today", "tomorrow", "friday", "+1w"].into_iter()),
            Some("is") => {
                with("is:", &mut State::WORDS.iter().filter(|_| !for_new_task).chain(Status::WORDS).copied())
            }
            Some("by") if !for_new_task => with("by:", &mut ["ai", "human", "me"].into_iter().chain(people)),
            Some("saved") if !for_new_task => with("saved:", &mut self.saved.keys().map(String::as_str)),
            None if typed.len() > 1 => {
                with(
                    "",
                    &mut ["label:", "type:", "due:", "is:", "by:", "saved:"]
                        .into_iter()
                        .take(if for_new_task { 3 } else { 6 }),
                )
            }
            _ => Vec::new(),
        };
        let bare = |term: &str| term.to_lowercase().replace('"', "");
        let mut offers: Vec<_> =
            offers.into_iter().filter(|offer| bare(offer).starts_with(&bare(typed))).collect();
        // What is typed may be whole already, and then it is what the user means.
        offers.sort_by_key(|offer| bare(offer) != bare(typed));
        offers
    }
}

fn narrow_by_state(selection: &mut Selection, state: &str) -> Result<()> {
    match (state.parse(), state.parse::<Status>()) {
        (Ok(State::Ready), _) => selection.ready = Some(true),
        (Ok(State::Waiting), _) => selection.ready = Some(false),
        (Ok(State::Unassigned), _) => selection.assignee = Some(String::new()),
        (Ok(State::Archived), _) => selection.only_archived = true,
        (_, Ok(Status::Todo)) if state.eq_ignore_ascii_case("open") => {
            selection.statuses.extend(Status::ALL.into_iter().filter(|status| *status != Status::Done))
        }
        (_, Ok(status)) => selection.statuses.push(status),
        (Err(unknown), _) => {
            return Err(Error {
                hint: format!("{}, open, {}", unknown.hint, Status::WORDS.join(", ")),
                ..unknown
            });
        }
    }
    Ok(())
}
