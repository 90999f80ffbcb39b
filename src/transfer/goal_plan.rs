//! A goal's plan, as a file.

use std::path::Path;

use crate::{
    model::{Error, GoalPlan, Result},
    workspace::{parse_yaml, read_text},
};

/// JSON is YAML too.
pub fn read(path: &Path) -> Result<GoalPlan> {
    parse_yaml(&read_text(path)?).map_err(|(line, cause)| {
        Error::invalid(
            format!("{}:{line}: {cause}", path.display()),
            "`backlog goal seed --help` shows the form of a plan",
        )
    })
}
