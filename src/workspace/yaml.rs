//! YAML, as it opens a Markdown file.

use serde::de::DeserializeOwned;

/// What stands between the two lines of `---` that open a text, and what follows them.
pub fn split_front_matter(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    let closing = lines.find(|line| {
        line.trim_end() == "---" || {
            end += line.len();
            false
        }
    })?;
    Some((&text[start..end], &text[end + closing.len()..]))
}

/// A fault comes with its line.
pub fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T, (usize, String)> {
    serde_saphyr::from_str(text).map_err(|cause| {
        let line = cause.location().and_then(|place| place.line().try_into().ok()).unwrap_or(1);
        let words = cause.without_snippet().to_string();
        (line, words.split(" at line ").next().unwrap_or_default().to_owned())
    })
}
