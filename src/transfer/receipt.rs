//! A receipt as an agent writes it, with its files named by their paths.

use std::{path::PathBuf, str::FromStr};

use serde::Deserialize;

use crate::{
    model::{Caller, CommandRun, Error, Result, Role, TaskRef, Verdict},
    ops::{
        Handle,
        delivery::{AddReceipt, Evidence, Failure, Filed},
    },
    workspace::Uploads,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReceiptDraft {
    pub task: Option<TaskRef>,
    pub role: Option<Role>,
    pub result: Option<Verdict>,
    pub summary: Option<String>,
    pub pass: Vec<usize>,
    pub fail: Vec<Failure>,
    pub hint: Option<String>,
    pub commands: Vec<CommandRun>,
    pub attachments: Vec<Enclosure>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Enclosure {
    pub path: PathBuf,
    pub criterion: Option<usize>,
}

/// `shot.png`, or `2:shot.png` for criterion 2.
impl FromStr for Enclosure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let tied = text.split_once(':').and_then(|(number, path)| Some((Some(number.parse().ok()?), path)));
        let (criterion, path) = tied.unwrap_or((None, text));
        Ok(Self { path: path.into(), criterion })
    }
}

impl ReceiptDraft {
    pub fn read(name: &str, source: impl std::io::Read) -> Result<Self> {
        serde_path_to_error::deserialize(super::loose_json::read(name, source)?).map_err(|cause| {
            Error::invalid(format!("{name} is not a receipt: {cause}"), "see `backlog receipt add --help`")
        })
    }

    pub fn send(self, handle: &mut Handle, caller: &Caller) -> Result<Filed> {
        let missing =
            |name: &str| Error::usage(format!("the receipt has no {name}"), format!("pass --{name}"));
        let mut uploads = Uploads::default();
        let evidence =
            |Enclosure { path, criterion }| Ok(Evidence { file: uploads.add(&path, None)?, criterion });
        let receipt = AddReceipt {
            task: self.task.ok_or_else(|| missing("task"))?,
            role: self.role.ok_or_else(|| missing("role"))?,
            result: self.result.ok_or_else(|| missing("result"))?,
            summary: self.summary.ok_or_else(|| missing("summary"))?,
            pass: self.pass,
            fail: self.fail,
            hint: self.hint.unwrap_or_default(),
            commands: self.commands,
            files: self.attachments.into_iter().map(evidence).collect::<Result<_>>()?,
        };
        uploads.send(handle, caller, receipt)
    }
}
