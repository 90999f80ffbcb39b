//! Arguments that several commands share: long texts, dates and lists.

use std::{path::PathBuf, str::FromStr};

use clap::Args;

use crate::{
    model::{Clearable, Error, Result, Timestamp},
    workspace::{read_text, today},
};

#[derive(Args)]
pub(super) struct FromFile {
    /// Read the text from a file; - is standard input
    #[arg(long, value_name = "FILE")]
    pub from_file: Option<PathBuf>,
}

impl FromFile {
    /// The file's text if a file is named, else the text that was typed.
    pub fn or(&self, typed: Option<String>) -> Result<Option<String>> {
        self.from_file.as_deref().map_or(Ok(typed), |path| read_text(path).map(Some))
    }

    /// `argument` is how the text is given without a file.
    pub fn or_required(&self, typed: Option<String>, argument: &str) -> Result<String> {
        self.or(typed)?.ok_or_else(|| {
            Error::usage(
                "the text is missing",
                format!("give {argument}, or --from-file FILE (- is standard input)"),
            )
        })
    }
}

// The text of a plan or a doc.
#[derive(Args)]
pub(super) struct Content {
    /// The text, in Markdown
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    content: Option<String>,
    #[command(flatten)]
    file: FromFile,
}

impl Content {
    pub fn optional(self) -> Result<Option<String>> {
        self.file.or(self.content)
    }

    pub fn required(self) -> Result<String> {
        self.file.or_required(self.content, "--content")
    }
}

// A text given as a positional argument.
#[derive(Args)]
pub(super) struct Body {
    /// The text, in Markdown
    #[arg(allow_hyphen_values = true, value_parser = prose)]
    body: Option<String>,
    #[command(flatten)]
    file: FromFile,
}

impl Body {
    pub fn optional(self) -> Result<Option<String>> {
        self.file.or(self.body)
    }

    pub fn required(self) -> Result<String> {
        self.file.or_required(self.body, "it as an argument")
    }
}

/// A positional text may open with a hyphen, as a Markdown list does, but a mistyped flag is not a text.
pub(super) fn prose(text: &str) -> Result<String> {
    let name = text.split('=').next().unwrap_or(text);
    let word = name.strip_prefix("--").or_else(|| name.strip_prefix('-'));
    let like_a_flag =
        word.is_some_and(|word| word.starts_with(char::is_alphabetic) && !word.contains(char::is_whitespace));
    if (like_a_flag || text == "-") && !std::env::args_os().any(|arg| arg == "--") {
        let hint = if like_a_flag {
            "see --help; to use it as the text, put -- before it"
        } else {
            "to read standard input, pass --from-file -"
        };
        return Err(Error::usage(format!("unexpected argument '{text}' found"), hint));
    }
    Ok(text.to_owned())
}

pub(super) fn due_date(text: &str) -> Result<Clearable<Timestamp>> {
    Clearable::parse(text, |text| Timestamp::parse_day(text, today()))
}

/// The values of a flag that repeats or takes commas. Scripts pass `''` to mean none.
pub(super) fn each<T: FromStr<Err = Error>>(values: &[String]) -> Result<Vec<T>> {
    names(values).iter().map(|value| value.parse()).collect()
}

pub(super) fn names(values: &[String]) -> Vec<String> {
    values
        .iter()
        .flat_map(|value| value.split(','))
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The value of a filter. Scripts pass `''` to mean none.
pub(super) fn filter<T: FromStr<Err = Error>>(value: Option<String>) -> Result<Option<T>> {
    value.filter(|value| !value.is_empty()).map(|value| value.parse()).transpose()
}

/// A `--limit` of 0 or less means all.
pub(super) fn limit(number: i64) -> Option<usize> {
    usize::try_from(number).ok().filter(|limit| *limit > 0)
}
