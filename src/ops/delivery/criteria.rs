//! Listing, adding and ticking criteria. Each change is an edit of the description.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{
        Criterion, Result, TaskNumber, TaskRef, criteria, limits,
        text::{quote, squeezed},
    },
    ops::{
        Command, Query, Reader, Writer,
        task::{TaskChanges, UpdateTask},
    },
    store::{TaskRow, TaskTextRow},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListCriteria {
    pub task: TaskRef,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Criteria {
    #[serde(rename = "ref")]
    pub task: TaskNumber,
    pub criteria: Vec<Criterion>,
}

impl Query for ListCriteria {
    type Reply = Criteria;

    fn run(self, reader: &Reader) -> Result<Criteria> {
        let task = reader.task(self.task)?;
        Ok(Criteria { task: task.key, criteria: reader.criteria(&task)? })
    }
}

fn edit(writer: &mut Writer, task: TaskRef, change: impl FnOnce(&str) -> Result<String>) -> Result<Criteria> {
    let text: TaskTextRow = writer.store.get(writer.task(task)?.key)?;
    UpdateTask::of(
        task,
        TaskChanges { description: Some(change(&text.description)?), ..TaskChanges::default() },
    )
    .run(writer)?;
    ListCriteria { task }.run(writer)
}

/// A criterion that the task already has is not added again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddCriterion {
    pub task: TaskRef,
    pub texts: Vec<String>,
}

impl Command for AddCriterion {
    type Reply = Criteria;

    fn run(self, writer: &mut Writer) -> Result<Criteria> {
        let add = |description: String, text: &String| {
            limits::title("criterion", text)?;
            let is_there = criteria::list(&description).iter().any(|listed| listed.text == squeezed(text));
            if is_there { Ok(description) } else { criteria::add(&description, text) }
        };
        edit(writer, self.task, |description| self.texts.iter().try_fold(description.to_owned(), add))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckCriteria {
    pub task: TaskRef,
    pub numbers: Vec<usize>,
    pub checked: bool,
}

impl Command for CheckCriteria {
    type Reply = Criteria;

    fn run(self, writer: &mut Writer) -> Result<Criteria> {
        edit(writer, self.task, |description| criteria::set_checked(description, &self.numbers, self.checked))
    }
}

impl Reader<'_> {
    /// Keeps an agent from making a failure go away by removing or rewording what failed.
    pub(in crate::ops) fn check_criteria_are_kept(
        &self,
        task: &TaskRow,
        before: &TaskTextRow,
        after: &TaskTextRow,
    ) -> Result<()> {
        if self.caller.is_person() || before.description == after.description {
            return Ok(());
        }
        let history = self.history(task)?;
        let mut judged = history.criteria(task, before);
        judged.retain(|one| history.has_judged(&one.text) || one.mark.is_some());
        let kept = if judged.is_empty() { Vec::new() } else { criteria::list(&after.description) };
        match judged.iter().find(|one| kept.iter().all(|listed| listed.text != one.text)) {
            Some(gone) => {
                let message = format!(
                    "criterion {} of {} has a verdict, so only a person can remove or reword it: {}",
                    gone.number,
                    task.key,
                    quote(&gone.text)
                );
                Err(self
                    .caller
                    .refusal(message, "keep it in the description, or ask with `backlog question ask`"))
            }
            None => Ok(()),
        }
    }
}
