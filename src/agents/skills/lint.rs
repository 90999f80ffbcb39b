//! Checking a skill: its shape, the limits of the Agent Skills format, and its links.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

use pulldown_cmark::HeadingLevel;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{
    MAIN_FILE, Skill,
    outline::{Heading, Outline},
};
use crate::{
    model::{Error, Result, SkillName, keywords, text},
    workspace::{Words, read_text, split_front_matter},
};

const SECTIONS: [&str; 6] =
    ["Trigger", "Project context", "Steps", "Outputs", "Post-execution assessment", "Failure modes"];
const DECLARED: [&str; 4] = ["surfaces", "inputs", "outputs", "hooks"];
/// The format's own keys, then those that Claude Code adds.
const KEYS: [&str; 16] = [
    "name",
    "description",
    "allowed-tools",
    "license",
    "compatibility",
    "metadata",
    "argument-hint",
    "arguments",
    "model",
    "effort",
    "disable-model-invocation",
    "user-invocable",
    "hooks",
    "context",
    "agent",
    "paths",
];

keywords! {
    Severity, "severity" {
        Error = "error",
        Warning = "warning",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Fault {
    pub file: PathBuf,
    pub line: usize,
    pub severity: Severity,
    pub message: String,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}: {}", self.file.display(), self.line, self.severity, text::line(&self.message))
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Linted {
    pub skills: Vec<String>,
    pub faults: Vec<Fault>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FrontMatter {
    name: String,
    pub description: String,
    #[serde(rename = "allowed-tools")]
    allowed_tools: Option<Words>,
    compatibility: String,
    pub metadata: BTreeMap<String, String>,
}

fn yaml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, (usize, String)> {
    let (front, _) = split_front_matter(text)
        .ok_or((1, "it does not open with front matter between two lines of ---".to_owned()))?;
    crate::workspace::parse_yaml(front)
        .map_err(|(line, cause)| (line + 1, format!("the front matter cannot be read: {cause}")))
}

/// Or the line of its fault, and the fault.
pub(super) fn front_matter(text: &str) -> Result<FrontMatter, (usize, String)> {
    yaml(text)
}

/// Where a skill's files come from.
enum Source<'a> {
    Embedded(Skill),
    Folder(&'a Path),
}

impl Source<'_> {
    fn root(&self) -> &Path {
        match self {
            Self::Embedded(skill) => skill.name().as_ref(),
            Self::Folder(folder) => folder,
        }
    }

    fn has(&self, file: &Path) -> bool {
        match self {
            Self::Embedded(skill) => skill.files().iter().any(|(path, _)| path.starts_with(file)),
            Self::Folder(folder) => folder.join(file).exists(),
        }
    }

    fn read(&self, file: &Path) -> Result<String> {
        match self {
            Self::Embedded(skill) => skill.file(file.to_str()).map(str::to_owned),
            Self::Folder(folder) => read_text(&folder.join(file)),
        }
    }
}

struct Linter<'a> {
    source: Source<'a>,
    faults: Vec<Fault>,
}

impl Linter<'_> {
    fn note(&mut self, file: &Path, line: usize, severity: Severity, message: impl Into<String>) {
        self.faults.push(Fault {
            file: self.source.root().join(file),
            line,
            severity,
            message: message.into(),
        });
    }

    fn error(&mut self, line: usize, message: impl Into<String>) {
        self.note(MAIN_FILE.as_ref(), line, Severity::Error, message);
    }

    fn warn(&mut self, line: usize, message: impl Into<String>) {
        self.note(MAIN_FILE.as_ref(), line, Severity::Warning, message);
    }

    fn check_front_matter(&mut self, text: &str, folder_name: &str) {
        let (keys, front) = match yaml::<BTreeMap<String, IgnoredAny>>(text)
            .and_then(|keys| Ok((keys, front_matter(text)?)))
        {
            Ok(read) => read,
            Err((line, fault)) => return self.error(line, fault),
        };
        let line =
            |key: &str| text.lines().position(|line| line.starts_with(&format!("{key}:"))).unwrap_or(0) + 1;
        match front.name.parse::<SkillName>() {
            _ if front.name.is_empty() => self.error(line("name"), "it has no name"),
            Err(error) => self.error(line("name"), format!("{error}: {}", error.hint)),
            Ok(_) if front.name != folder_name => {
                self.error(line("name"), format!("its name must be that of its folder, {folder_name}"))
            }
            Ok(_) => {}
        }
        self.check_description(line("description"), front.description.trim());
        if front.allowed_tools.is_none_or(|tools| tools.0.concat().trim().is_empty()) {
            self.error(line("allowed-tools"), "it does not list its allowed-tools");
        }
        if front.compatibility.chars().count() > 500 {
            self.error(line("compatibility"), "its compatibility is over the limit of 500 characters");
        }
        for key in DECLARED
            .iter()
            .filter(|key| front.metadata.get(**key).is_none_or(|value| value.trim().is_empty()))
        {
            self.error(line("metadata"), format!("it does not declare its {key}, under metadata"));
        }
        for key in keys.keys().filter(|key| !KEYS.contains(&key.as_str())) {
            self.warn(line(key), format!("no tool is known to read the key {}", text::quote(key)));
        }
    }

    fn check_description(&mut self, line: usize, description: &str) {
        const PERSONAL: [&str; 8] = ["i", "i'll", "my", "we", "our", "you", "you'll", "your"];
        // What a user might say is quoted, and may be in any person.
        let own_words: String =
            description.split(['"', '“', '”', '`']).step_by(2).collect::<String>().to_lowercase();
        let words: Vec<_> = own_words
            .split(|c: char| !c.is_alphanumeric() && !"'/-".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let Some(first) = words.first().filter(|_| !description.is_empty()) else {
            return self.error(line, "it has no description");
        };
        if description.chars().count() > 1_024 {
            self.error(line, "its description is over the limit of 1,024 characters");
        }
        if let Some(word) = words.iter().find(|word| PERSONAL.contains(word)) {
            self.error(line, format!("its description is not in the third person: it says \"{word}\""));
        } else if !first.ends_with('s') && !["a", "an", "the"].contains(first) {
            self.warn(line, "its description should open in the third person, as in \"Checks …\"");
        }
        if !words.iter().any(|word| ["when", "whenever", "after", "before"].contains(word)) {
            self.warn(line, "its description does not say when to use it");
        }
    }

    fn check_sections(&mut self, text: &str, outline: &Outline) {
        let mut last: Option<&Heading> = None;
        for name in SECTIONS {
            // As in `Outputs / postconditions`.
            let is_named = |heading: &&Heading| {
                heading.title.split('/').next().is_some_and(|title| title.trim().eq_ignore_ascii_case(name))
            };
            let Some(section) =
                outline.headings.iter().filter(|heading| heading.level == HeadingLevel::H2).find(is_named)
            else {
                self.error(last.map_or(1, |last| last.line), format!("the section \"## {name}\" is missing"));
                continue;
            };
            match last {
                Some(last) if last.line > section.line => {
                    self.error(section.line, format!("\"{name}\" must come after \"{}\"", last.title))
                }
                _ if !section.has_content => self.error(section.line, format!("\"{name}\" is empty")),
                _ if name == "Steps" && !section.has_steps => {
                    self.error(section.line, "its steps are not numbered")
                }
                _ => {}
            }
            last = Some(section);
        }
        if text.lines().count() > 500 {
            self.error(501, "it is over 500 lines; move detail to references/");
        } else if text.len() > 20_000 {
            self.warn(1, "it is over about 5,000 tokens, which is all that Claude Code keeps of a skill after compaction");
        }
    }

    /// Gives the Markdown files of the skill that it links to.
    fn check_links(&mut self, file: &Path, outline: &Outline) -> Vec<PathBuf> {
        let mut linked = Vec::new();
        for (line, link) in outline.links.iter().filter(|(_, link)| !link.contains(':')) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() {
                Some(file.to_owned())
            } else {
                within(&file.with_file_name(path.replace("%20", " ")))
            };
            let is_markdown = Path::new(path).extension().is_none_or(|extension| extension == "md");
            let fault = match &target {
                None => "leads out of the skill's folder, which is all that gets installed",
                Some(target) if !self.source.has(target) => "leads nowhere",
                Some(target)
                    if is_markdown
                        && !anchor.is_empty()
                        && self
                            .source
                            .read(target)
                            .is_ok_and(|text| !Outline::of(&text).has_anchor(anchor)) =>
                {
                    "names a heading that is not there"
                }
                Some(_) => {
                    linked.extend(target.filter(|_| path.ends_with(".md")));
                    continue;
                }
            };
            self.note(file, *line, Severity::Error, format!("the link to {link} {fault}"));
        }
        linked
    }

    fn check(mut self, folder_name: &str) -> Vec<Fault> {
        let text = match self.source.read(MAIN_FILE.as_ref()) {
            Ok(text) => text,
            Err(error) => {
                return vec![Fault {
                    file: self.source.root().join(MAIN_FILE),
                    line: 1,
                    severity: Severity::Error,
                    message: error.message,
                }];
            }
        };
        let outline = Outline::of(&text);
        self.check_front_matter(&text, folder_name);
        self.check_sections(&text, &outline);
        let mut references = self.check_links(MAIN_FILE.as_ref(), &outline);
        references.sort();
        references.dedup();
        for reference in references.iter().filter(|reference| *reference != MAIN_FILE) {
            let further = match self.source.read(reference) {
                Ok(text) => self.check_links(reference, &Outline::of(&text)),
                Err(error) => {
                    return vec![Fault {
                        file: self.source.root().join(reference),
                        line: 1,
                        severity: Severity::Error,
                        message: error.message,
                    }];
                }
            };
            for far in further.iter().filter(|far| *far != MAIN_FILE && !references.contains(far)) {
                self.note(
                    reference,
                    1,
                    Severity::Warning,
                    format!("{} is two links from {MAIN_FILE}, and may never be read", far.display()),
                );
            }
        }
        self.faults.sort();
        self.faults
    }
}

/// The same path without `.` and `..`, unless it leaves the folder that it starts in.
fn within(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut so_far, part| match part {
        Component::Normal(name) => Some(so_far.join(name)),
        Component::CurDir => Some(so_far),
        Component::ParentDir => so_far.pop().then_some(so_far),
        Component::RootDir | Component::Prefix(_) => None,
    })
}

impl Linted {
    fn add(&mut self, source: Source, name: &str) {
        self.faults.extend(Linter { source, faults: Vec::new() }.check(name));
        self.skills.push(name.to_owned());
    }
}

pub fn lint_embedded() -> Linted {
    let mut linted = Linted::default();
    Skill::all().for_each(|skill| linted.add(Source::Embedded(skill), skill.name()));
    linted
}

/// `path` is a `SKILL.md`, a skill's folder, or a folder of skills.
pub fn lint_path(path: &Path) -> Result<Linted> {
    let entries = |folder: &Path| {
        let mut paths: Vec<_> =
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort();
        paths
    };
    let main_file = |folder: &Path| {
        entries(folder)
            .into_iter()
            .find(|file| file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MAIN_FILE)))
    };
    let top = if path.is_file() {
        path.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref())
    } else {
        path
    };
    let files: Vec<_> = main_file(top).map_or_else(
        || entries(top).iter().filter_map(|folder| main_file(folder)).collect(),
        |own| vec![own],
    );
    if files.is_empty() {
        return Err(Error::not_found(
            format!("there is no skill in {}", path.display()),
            "name a folder that has a SKILL.md, or one of such folders",
        ));
    }
    let mut linted = Linted::default();
    for (file, folder) in files.iter().filter_map(|file| Some((file, file.parent()?))) {
        if file.ends_with(MAIN_FILE) {
            let named = if folder.file_name().is_some() {
                folder.to_owned()
            } else {
                folder.canonicalize().unwrap_or_default()
            };
            linted.add(Source::Folder(folder), &named.file_name().unwrap_or_default().to_string_lossy());
        } else {
            let message = format!("no tool reads a skill unless its file is named {MAIN_FILE}, in capitals");
            linted.faults.push(Fault { file: file.clone(), line: 1, severity: Severity::Error, message });
        }
    }
    Ok(linted)
}
