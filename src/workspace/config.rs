//! The two config files: the user's and the workspace's.

use std::{
    collections::BTreeMap,
    fmt::Display,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Deserializer, de};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::files::{Existing, read_text, write_text};
use super::{AgentSettings, ProjectSettings, RunnerSettings};
use crate::{
    folder::lock_folder,
    model::{Actor, Error, Priority, Result, Status, TaskType, import::TaskFields, keywords},
};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    #[serde(deserialize_with = "unless_unset")]
    pub default_profile: Option<String>,
    pub profiles: BTreeMap<String, Profile>,
    #[serde(deserialize_with = "unless_unset")]
    pub default_project: Option<String>,
    /// How many automatic backups to keep.
    pub backups: Option<usize>,
    pub output: OutputSettings,
    pub defaults: Defaults,
    /// Saved filters, by name.
    pub filters: BTreeMap<String, String>,
    pub board: BoardSettings,
    /// Checked by the board, so that a slip in one never stops a command.
    pub keys: BTreeMap<String, Words>,
    pub colors: BTreeMap<String, Words>,
    pub agent: AgentSettings,
    pub runner: RunnerSettings,
    /// By alias.
    pub projects: BTreeMap<String, ProjectSettings>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct BoardSettings {
    /// One line for each card.
    pub compact: Option<bool>,
    pub mouse: Option<bool>,
    #[serde(deserialize_with = "unless_unset")]
    pub images: Option<Graphics>,
    /// How something new in the inbox is announced.
    #[serde(deserialize_with = "unless_unset")]
    pub notify: Option<Alert>,
}

keywords! {
    Graphics, "kind of images" {
        Kitty = "kitty",
        Iterm2 = "iterm2",
        Sixel = "sixel",
        Blocks = "blocks",
        Off = "off" | "false",
    }
}

impl Graphics {
    /// Going by the environment: asking the terminal would race with the keys that are typed.
    pub fn of_terminal() -> Self {
        let [term, program] = ["TERM", "TERM_PROGRAM"].map(|name| super::variable(name).unwrap_or_default());
        match (term.as_str(), program.as_str()) {
            _ if ["TMUX", "STY", "ZELLIJ"].into_iter().any(|name| super::variable(name).is_some()) => {
                Self::Blocks
            }
            ("xterm-kitty" | "xterm-ghostty", _) => Self::Kitty,
            (_, "iTerm.app" | "WezTerm") => Self::Iterm2,
            ("foot" | "foot-extra" | "mlterm", _) => Self::Sixel,
            _ => Self::Blocks,
        }
    }
}

keywords! {
    Alert, "kind of notification" {
        Off = "off" | "false",
        Bell = "bell" | "true",
        Desktop = "desktop",
    }
}

/// One word or a list of them.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "serde_json::Value")]
pub struct Words(pub Vec<String>);

impl From<serde_json::Value> for Words {
    fn from(value: serde_json::Value) -> Self {
        let word =
            |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Self(value.as_array().map_or_else(|| vec![word(&value)], |list| list.iter().map(word).collect()))
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct Profile {
    /// The workspace's folder.
    pub path: PathBuf,
}

keywords! {
    OutputFormat, "output format" {
        Table = "table" | "text",
        Json = "json",
    }
}

keywords! {
    ColorChoice, "colour setting" {
        Auto = "auto" | "true",
        Always = "always",
        Never = "never" | "false",
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct OutputSettings {
    #[serde(deserialize_with = "unless_unset")]
    pub default_format: Option<OutputFormat>,
    #[serde(deserialize_with = "unless_unset")]
    color: Option<ColorChoice>,
}

impl OutputSettings {
    pub fn wants_color(&self, on_terminal: bool) -> bool {
        match self.color.unwrap_or(ColorChoice::Auto) {
            _ if super::variable("NO_COLOR").is_some() => false,
            ColorChoice::Auto => on_terminal && super::variable("TERM").is_none_or(|term| term != "dumb"),
            choice => choice == ColorChoice::Always,
        }
    }
}

/// What a new task gets unless its author says otherwise.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Defaults {
    #[serde(deserialize_with = "unless_unset")]
    pub actor: Option<Actor>,
    #[serde(deserialize_with = "unless_unset")]
    pub priority: Option<Priority>,
    #[serde(deserialize_with = "unless_unset")]
    pub status: Option<Status>,
    #[serde(rename = "type", deserialize_with = "unless_unset")]
    pub kind: Option<TaskType>,
}

impl Defaults {
    /// An empty task with the configured type, status and priority.
    pub fn task(&self) -> TaskFields {
        TaskFields {
            kind: self.kind.unwrap_or_default(),
            status: self.status.unwrap_or_default(),
            priority: self.priority.unwrap_or_default(),
            ..TaskFields::default()
        }
    }
}

/// `""` and `0` mean that a setting is not set.
pub(super) fn unless_unset<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string, a number, true or false")]
    enum Scalar {
        Text(String),
        Number(i64),
        Flag(bool),
    }
    let text = match Scalar::deserialize(from)? {
        Scalar::Number(0) => String::new(),
        Scalar::Text(text) => text,
        Scalar::Number(number) => number.to_string(),
        Scalar::Flag(flag) => flag.to_string(),
    };
    (!text.is_empty()).then(|| text.parse().map_err(de::Error::custom)).transpose()
}

fn read(path: &Path) -> Result<String> {
    if path.exists() { read_text(path) } else { Ok(String::new()) }
}

fn malformed(path: &Path, cause: impl Display) -> Error {
    Error::invalid(format!("{}: {}", path.display(), cause.to_string().trim_end()), "correct the file")
}

impl Config {
    /// A missing file sets nothing.
    pub fn load(path: &Path) -> Result<Self> {
        toml_edit::de::from_str(&read(path)?).map_err(|cause| malformed(path, cause))
    }

    /// A workspace's settings, completed from the user's. Profiles, keys and looks are the user's alone,
    /// and so is all that names a command to run: agents can write in a workspace.
    pub(super) fn over(self, user: &Self) -> Self {
        let user = user.clone();
        Self {
            backups: self.backups.or(user.backups),
            default_project: self.default_project.or(user.default_project),
            filters: self.filters.into_iter().chain(user.filters).collect(),
            output: OutputSettings {
                default_format: self.output.default_format.or(user.output.default_format),
                color: self.output.color.or(user.output.color),
            },
            defaults: Defaults {
                actor: self.defaults.actor.or(user.defaults.actor),
                priority: self.defaults.priority.or(user.defaults.priority),
                status: self.defaults.status.or(user.defaults.status),
                kind: self.defaults.kind.or(user.defaults.kind),
            },
            ..user
        }
    }
}

/// A config file being changed. Comments, order and unknown keys stay as the user wrote them.
pub struct ConfigEdit {
    pub current: Config,
    document: DocumentMut,
}

impl ConfigEdit {
    fn table(&mut self, path: &[&str]) -> Option<&mut dyn TableLike> {
        path.iter().try_fold(self.document.as_table_mut() as &mut dyn TableLike, |table, name| {
            if !table.contains_key(name) {
                let mut implied = Table::new();
                implied.set_implicit(true);
                table.insert(name, Item::Table(implied));
            }
            table.get_mut(name)?.as_table_like_mut()
        })
    }

    pub fn set(&mut self, path: &[&str], value: impl Into<Value>) {
        let Some((key, tables)) = path.split_last() else { return };
        let Some(table) = self.table(tables) else { return };
        let mut value = value.into();
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key, Item::Value(value))),
        }
    }

    /// Empties a top-level setting rather than removing it, which would take its comment along.
    pub fn unset(&mut self, key: &str) {
        if self.document.contains_key(key) {
            self.set(&[key], "");
        }
    }

    pub fn remove(&mut self, path: &[&str]) {
        if let Some((key, tables)) = path.split_last()
            && let Some(table) = self.table(tables)
        {
            table.remove(key);
        }
    }
}

/// Changes a config file, making it if need be, without losing another process's change.
pub fn edit_config(path: &Path, change: impl FnOnce(&mut ConfigEdit) -> Result<()>) -> Result<()> {
    let _lock = lock_folder(path.parent().unwrap_or(path))?;
    let before = read(path)?;
    let document = before.parse().map_err(|cause| malformed(path, cause))?;
    let mut edit = ConfigEdit { current: Config::load(path)?, document };
    change(&mut edit)?;
    let after = edit.document.to_string();
    if after == before && path.exists() {
        return Ok(());
    }
    write_text(path, Existing::Replace, &after)
}
