//! `backlog task list`

use clap::Args;

use super::print;
use crate::{
    cli::{Session, input},
    model::{Error, Result, TaskSort},
    ops::task::{ListTasks, Selection},
};

#[derive(Args)]
pub(in crate::cli) struct ListArgs {
    /// todo, doing, review, blocked, done; several with commas
    #[arg(long)]
    status: Vec<String>,
    /// Task types; several with commas
    #[arg(long = "type", value_name = "TYPE")]
    kind: Vec<String>,
    /// 1 to 5; several with commas
    #[arg(long)]
    priority: Vec<String>,
    /// Assigned to this name
    #[arg(long, value_name = "NAME")]
    assignee: Option<String>,
    /// Assigned to no one
    #[arg(long, conflicts_with = "assignee")]
    unassigned: bool,
    /// With any of these labels
    #[arg(long, value_name = "NAME")]
    label: Vec<String>,
    /// Created by a human or an ai
    #[arg(long, value_name = "KIND")]
    actor_kind: Option<String>,
    /// Created by this name
    #[arg(long, value_name = "NAME")]
    actor_name: Option<String>,
    /// From this source
    #[arg(long)]
    source: Option<String>,
    /// Only tasks that are ready to be taken
    #[arg(long)]
    ready: bool,
    /// Archived tasks too
    #[arg(long)]
    include_archived: bool,
    /// priority (the board's order), created, updated, seq or title
    #[arg(long, value_name = "ORDER")]
    sort: Option<String>,
    /// How many to list; 0 lists all
    #[arg(long, default_value = "50", allow_negative_numbers = true, value_name = "N")]
    limit: i64,
    /// How many to skip
    #[arg(long, default_value = "0", value_name = "N")]
    offset: usize,
}

impl ListArgs {
    pub fn run(self, session: &mut Session) -> Result<()> {
        // Scripts pass an empty variable to mean no filter.
        let set = |value: Option<String>| value.filter(|value| !value.is_empty());
        let selection = Selection {
            statuses: input::each(&self.status)?,
            types: input::each(&self.kind)?,
            priorities: input::each(&self.priority)?,
            assignee: set(self.assignee).or(self.unassigned.then(String::new)),
            labels: input::names(&self.label),
            actor_kind: set(self.actor_kind).map(|kind| kind.parse()).transpose()?,
            actor_name: set(self.actor_name),
            source: set(self.source),
            ready: self.ready.then_some(true),
            include_archived: self.include_archived,
        };
        let sort = set(self.sort).map_or(Ok(TaskSort::default()), |sort| sort.parse()).unwrap_or_else(
            |unknown: Error| {
                session
                    .output
                    .note(&format!("{unknown}, so the list is in the board's order; {}", unknown.hint));
                TaskSort::default()
            },
        );
        let limit = input::limit(self.limit);
        let offset = limit.map_or(0, |_| self.offset);
        session.show(ListTasks { selection, sort, offset, limit }, |list, canvas| {
            print::list(list, offset, canvas)
        })
    }
}
