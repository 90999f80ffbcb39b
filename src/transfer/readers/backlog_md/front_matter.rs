//! Front matter as Backlog.md and its users write it, which is not always YAML.

use serde::Deserialize;
use serde_json::Value;

use crate::{
    transfer::readers::fields::Fields,
    workspace::{parse_yaml, split_front_matter},
};

/// Read again as text, since YAML would take the id `1.10` for 1.1, and the title `No` for false.
#[derive(Deserialize)]
struct Names {
    id: Option<String>,
    title: Option<String>,
}

/// The fields, and the text after them. A fault comes with its line.
pub(super) fn read(text: &str) -> Result<(Fields, &str), (usize, String)> {
    let start = text.trim_start();
    let Some((yaml, body)) = split_front_matter(start) else { return Ok((Fields(Default::default()), text)) };
    let fields = parse(yaml).or_else(|_| parse(&yaml.lines().map(quoted).collect::<Vec<_>>().join("\n")));
    let lines_above = 1 + text[..text.len() - start.len()].matches('\n').count();
    fields.map(|fields| (fields, body)).map_err(|(line, cause)| (line + lines_above, cause))
}

fn parse(yaml: &str) -> Result<Fields, (usize, String)> {
    let mut fields = Fields(parse_yaml(yaml)?);
    if ["id", "title"].iter().any(|name| fields.0.get(*name).is_some_and(|value| !value.is_string())) {
        let Names { id, title } = parse_yaml(yaml)?;
        fields.0.extend([("id".to_owned(), id.into()), ("title".to_owned(), title.into())]);
    }
    Ok(fields)
}

/// The line with quotes around what needs them: `@name`, or a title with a colon.
fn quoted(line: &str) -> String {
    let item = line.trim_start().strip_prefix("- ");
    let Some(value) = item.or_else(|| Some(line.split_once(": ")?.1)).map(str::trim) else {
        return line.to_owned();
    };
    let lead = &line[..line.trim_end().len().saturating_sub(value.len())];
    let quote = |text: &str| Value::from(text).to_string();
    let name = |text: &str| if text.starts_with('@') { quote(text) } else { text.to_owned() };
    match value.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        _ if line.starts_with("title:") && !value.starts_with(['"', '\'', '>', '|']) => {
            format!("{lead}{}", quote(value))
        }
        Some(list) => {
            format!("{lead}[{}]", list.split(',').map(str::trim).map(name).collect::<Vec<_>>().join(", "))
        }
        None => format!("{lead}{}", name(value)),
    }
}
