//! Labels, plans and comments that stand twice.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{BuildHasher, RandomState},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::analyze::Cutter;
use crate::{
    model::{Entity, Result, TaskNumber},
    ops::Reader,
    store::{Glance, Key, ProjectRow},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Duplicate {
    pub kind: Entity,
    /// `project`, or a task's ref.
    pub scope: String,
    pub value: String,
    pub count: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task_ref: Option<TaskNumber>,
}

impl Duplicate {
    fn on_task(kind: Entity, task: TaskNumber, value: String, count: usize) -> Self {
        Self { kind, scope: task.to_string(), value, count, task_ref: Some(task) }
    }
}

/// The groups of more than one value, where values are grouped by their owner and their text in any case.
fn alike<O: Ord>(values: impl Iterator<Item = (O, String)>) -> impl Iterator<Item = (O, Vec<String>)> {
    let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
    values.for_each(|(owner, value)| groups.entry((owner, value.to_lowercase())).or_default().push(value));
    groups.into_iter().filter(|(_, group)| group.len() > 1).map(|((owner, _), group)| (owner, group))
}

/// Reading every comment is the costly part, so it also adds the tasks that have one to `commented`.
pub(super) fn duplicates(
    reader: &Reader,
    project: Key<ProjectRow>,
    tasks: &[Glance],
    cutter: &mut Cutter,
    commented: &mut HashSet<TaskNumber>,
) -> Result<Vec<Duplicate>> {
    let on_board = |number: &TaskNumber| tasks.binary_search_by_key(number, |task| task.key).is_ok();
    let labels = alike(reader.store.labels_of_project(project)?.into_iter().map(|label| ((), label.name)));
    let labels = labels.map(|((), names)| Duplicate {
        kind: Entity::Label,
        scope: "project".to_owned(),
        value: names.join(", "),
        count: names.len(),
        task_ref: None,
    });
    let plans = alike(reader.store.plan_titles(project)?.into_iter().filter(|(task, _)| on_board(task)));
    let plans = plans.map(|(task, titles)| {
        Duplicate::on_task(Entity::Plan, task, titles.first().cloned().unwrap_or_default(), titles.len())
    });

    let hasher = RandomState::new();
    let mut bodies: HashMap<_, (usize, String)> = HashMap::new();
    reader.store.each_comment(|task, body| {
        if on_board(&task) {
            commented.insert(task);
            let (count, start) = bodies.entry((task, hasher.hash_one(body))).or_default();
            *count += 1;
            if *count == 2 {
                *start = body.chars().take(80).collect();
            }
        }
    })?;
    let repeated = bodies.into_iter().filter(|(_, (count, _))| *count > 1);
    let mut comments: Vec<_> = repeated
        .map(|((task, _), (count, start))| Duplicate::on_task(Entity::Comment, task, start, count))
        .collect();
    comments.sort_by(|a, b| (a.task_ref, &a.value).cmp(&(b.task_ref, &b.value)));
    Ok([
        cutter.cut("duplicates.label", labels.collect()),
        cutter.cut("duplicates.plan", plans.collect()),
        cutter.cut("duplicates.comment", comments),
    ]
    .concat())
}
