//! The size limits, each refused by name.

use super::{Error, Result};

const MIB: u64 = 1024 * 1024;

/// For titles, and for names of any kind.
const TITLE_CHARS: usize = 1_000;
pub const SUBTASK_DEPTH: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct SizeLimit {
    pub bytes: u64,
    name: &'static str,
    hint: &'static str,
}

pub const TEXT: SizeLimit =
    SizeLimit { bytes: MIB, name: "1 MiB limit on a text", hint: "shorten it, or add it as an attachment" };
pub const ATTACHMENT: SizeLimit =
    SizeLimit { bytes: 50 * MIB, name: "50 MiB limit on an attachment", hint: "compress it, or link to it" };
pub const IMPORT: SizeLimit =
    SizeLimit { bytes: 1024 * MIB, name: "1 GiB limit on an import file", hint: "split the file" };

impl SizeLimit {
    pub fn check(self, what: &str, bytes: u64) -> Result<()> {
        if bytes > self.bytes {
            return Err(Error::invalid(format!("{what} is over the {}", self.name), self.hint));
        }
        Ok(())
    }
}

/// A one-line field that may be empty.
pub fn short(field: &str, text: &str) -> Result<()> {
    if text.chars().nth(TITLE_CHARS).is_some() {
        return Err(Error::invalid(
            format!("the {field} is over the limit of 1,000 characters"),
            "shorten it",
        ));
    }
    Ok(())
}

/// A one-line field that must say something.
pub fn title(field: &str, text: &str) -> Result<()> {
    filled(field, text)?;
    short(field, text)
}

/// A long text that may be empty.
pub fn text(field: &str, text: &str) -> Result<()> {
    TEXT.check(&format!("the {field}"), text.len() as u64)
}

/// A long text that must say something.
pub fn body(field: &str, body: &str) -> Result<()> {
    filled(field, body)?;
    text(field, body)
}

fn filled(field: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::invalid(format!("the {field} is empty"), format!("write a {field}")));
    }
    Ok(())
}
