//! Which keys do what, after the user's config.

use std::{collections::BTreeMap, fmt, str::FromStr};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::{Action, Scope, USES, Use};
use crate::{
    model::{Error, Result, text::quote},
    workspace::Words,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Key(KeyCode, KeyModifiers);

const NAMED: [(&str, KeyCode); 15] = [
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("space", KeyCode::Char(' ')),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("insert", KeyCode::Insert),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];
const MODIFIERS: [(&str, KeyModifiers); 3] =
    [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT), ("shift-", KeyModifiers::SHIFT)];

impl Key {
    /// Raw mode takes away the terminal's own Ctrl-C, so it always quits and cannot be bound.
    pub const INTERRUPT: Self = Self(KeyCode::Char('c'), KeyModifiers::CONTROL);

    /// A character already says whether shift was down.
    fn new(code: KeyCode, modifiers: KeyModifiers) -> Self {
        match code {
            KeyCode::BackTab => Self(KeyCode::Tab, modifiers | KeyModifiers::SHIFT),
            KeyCode::Char(c) if modifiers.contains(KeyModifiers::SHIFT) => {
                Self(KeyCode::Char(c.to_ascii_uppercase()), modifiers - KeyModifiers::SHIFT)
            }
            _ => Self(code, modifiers),
        }
    }

    /// Whether a text field would take it as a character.
    pub fn is_typing(self) -> bool {
        matches!(self.0, KeyCode::Char(_)) && self.1.is_empty()
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        Self::new(event.code, event.modifiers)
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut rest, mut modifiers) = (text, KeyModifiers::NONE);
        let opens = |rest: &str, name: &str| {
            rest.get(..name.len()).is_some_and(|start| start.replace('+', "-").eq_ignore_ascii_case(name))
        };
        while let Some((name, modifier)) = MODIFIERS.into_iter().find(|(name, _)| opens(rest, name)) {
            (rest, modifiers) = (&rest[name.len()..], modifiers | modifier);
        }
        let named = NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(rest)).map(|(_, code)| code);
        let function = || {
            rest.strip_prefix(['f', 'F'])?
                .parse()
                .ok()
                .filter(|number| (1..=12).contains(number))
                .map(KeyCode::F)
        };
        // Terminals cannot tell Ctrl-R from Ctrl-r.
        let character = rest.parse().ok().map(|c: char| {
            if modifiers.contains(KeyModifiers::CONTROL) { c.to_ascii_lowercase() } else { c }
        });
        let code = named.or(character.map(KeyCode::Char)).or_else(function);
        let key = code.map(|code| Self::new(code, modifiers)).filter(|key| *key != Self::INTERRUPT);
        key.ok_or_else(|| {
            Error::invalid(
                format!("{} is not a key that can be bound", quote(text)),
                "write a character, or a name such as enter, f2 or ctrl-n",
            )
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        MODIFIERS
            .iter()
            .filter(|(_, modifier)| self.1.contains(*modifier))
            .try_for_each(|(name, _)| f.write_str(name))?;
        match NAMED.iter().find(|(_, code)| *code == self.0) {
            Some((name, _)) => f.write_str(name),
            None => self.0.fmt(f),
        }
    }
}

pub(super) struct Keymap {
    keys: BTreeMap<Action, Vec<Key>>,
}

impl Keymap {
    /// A binding that is faulty is left out, and named among the errors.
    pub fn new(config: &BTreeMap<String, Words>) -> (Self, Vec<Error>) {
        let usual = |action: Action| (action, action.usual_keys().split(' ').flat_map(str::parse).collect());
        let mut keymap = Self { keys: Action::ALL.into_iter().map(usual).collect() };
        let (mut errors, mut chosen) = (Vec::new(), Vec::new());
        for (name, Words(words)) in config {
            let binding = name.parse::<Action>().and_then(|action| {
                Ok((action, words.iter().map(|word| word.parse()).collect::<Result<Vec<Key>>>()?))
            });
            match binding {
                Ok(binding) => chosen.push(binding),
                Err(error) => errors.push(error.at(format_args!("[keys] {name}"))),
            }
        }
        keymap.keys.extend(chosen.iter().cloned());
        for (action, keys) in &chosen {
            for (rival, key) in keymap.rivals(*action, keys) {
                let message = format!("[keys] {action} takes {key} from {rival}");
                errors.push(Error::invalid(
                    message,
                    format!("give {rival} another key, or none: {rival} = []"),
                ));
                keymap.keys.entry(rival).or_default().retain(|own| *own != key);
            }
        }
        (keymap, errors)
    }

    /// The other actions that one of `keys` does in a place where `action` applies.
    fn rivals(&self, action: Action, keys: &[Key]) -> Vec<(Action, Key)> {
        // These are all in force on the board, and most of them on every other screen.
        let is_general =
            |scope| matches!(scope, Scope::Board | Scope::Cards | Scope::Moving | Scope::Anywhere);
        let meet = |a: Scope, b: Scope| a == b || (is_general(a) && is_general(b));
        let near = USES.iter().filter(|other| {
            other.action != action
                && USES.iter().any(|own| own.action == action && meet(own.scope, other.scope))
        });
        let actions: std::collections::BTreeSet<_> = near.map(|other| other.action).collect();
        actions
            .into_iter()
            .flat_map(|rival| {
                self.keys(rival).iter().filter(|key| keys.contains(key)).map(move |key| (rival, *key))
            })
            .collect()
    }

    fn keys(&self, action: Action) -> &[Key] {
        self.keys.get(&action).map_or(&[], Vec::as_slice)
    }

    pub fn first_key(&self, action: Action) -> String {
        self.keys(action).first().map(Key::to_string).unwrap_or_default()
    }

    pub fn all_keys(&self, action: Action) -> String {
        self.keys(action).iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
    }

    pub fn opens_editor(&self, key: Key) -> bool {
        [Action::Editor, Action::EditOutside].iter().any(|action| self.keys(*action).contains(&key))
    }

    pub fn action(&self, key: Key, scopes: &[Scope]) -> Option<Action> {
        uses_in(scopes).map(|found| found.action).find(|action| self.keys(*action).contains(&key))
    }

    /// What can be done in `scopes`: each action once, and none whose key another has taken.
    pub fn usable(&self, scopes: &[Scope]) -> Vec<&'static Use> {
        let mut usable: Vec<&Use> = Vec::new();
        for found in uses_in(scopes) {
            let reachable = self
                .keys(found.action)
                .first()
                .is_none_or(|key| self.action(*key, scopes) == Some(found.action));
            if reachable && usable.iter().all(|earlier| earlier.action != found.action) {
                usable.push(found);
            }
        }
        usable
    }
}

fn uses_in(scopes: &[Scope]) -> impl Iterator<Item = &'static Use> {
    scopes.iter().flat_map(|scope| USES.iter().filter(move |found| found.scope == *scope))
}

/// The usual keys as Markdown tables, for the docs.
pub fn key_reference() -> String {
    let table = |scope: Scope| {
        let row = |found: &Use| {
            let keys: Vec<_> = found.action.usual_keys().split(' ').map(|key| format!("`{key}`")).collect();
            format!("| {} | {} | `{}` |\n", keys.join(" "), found.help, found.action)
        };
        format!(
            "\n## {scope}\n\n| Keys | Action | Name in the config |\n|---|---|---|\n{}",
            uses_in(&[scope]).map(row).collect::<String>()
        )
    };
    Scope::ALL.into_iter().map(table).collect()
}
