//! `backlog task list`

use clap::Args;
use serde::Serialize;

use super::{
    fields::{self, Picked},
    print,
};
use crate::{
    cli::{Session, input, table::page_note},
    model::{Brief, Card, Error, Result, TaskSort},
    ops::task::{ListTasks, Page, Selection, Terms},
    workspace::today,
};

#[derive(Args)]
pub(in crate::cli) struct ListArgs {
    /// The board's filter language: words, label:auth, @sam, p1, type:bug, is:ready, by:ai, due:friday, saved:NAME
    #[arg(value_name = "FILTER")]
    terms: Vec<String>,
    /// The same as FILTER
    #[arg(long, allow_hyphen_values = true, value_name = "FILTER")]
    filter: Option<String>,
    /// Also save FILTER under this name; an empty one forgets the name
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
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
    /// Words in the title or description, in any order; or a task's number
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    search: Option<String>,
    /// Only ref, title, status, priority and who has it: about a tenth of the JSON
    #[arg(long, conflicts_with = "fields")]
    brief: bool,
    /// Only these keys of each task, such as ref,title,labels
    #[arg(long, value_name = "KEYS")]
    fields: Vec<String>,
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
        let mut selection = Selection {
            statuses: input::each(&self.status)?,
            types: input::each(&self.kind)?,
            priorities: input::each(&self.priority)?,
            assignee: set(self.assignee).or(self.unassigned.then(String::new)),
            labels: input::names(&self.label),
            actor_kind: input::filter(self.actor_kind)?,
            actor_name: set(self.actor_name),
            source: set(self.source),
            ready: self.ready.then_some(true),
            include_archived: self.include_archived,
            search: self.search,
            ..Selection::default()
        };
        if self.save.is_some()
            && (selection != Selection::default() || (self.terms.is_empty() && self.filter.is_none()))
        {
            return Err(Error::invalid(
                "--save keeps a FILTER, and no other flag's conditions",
                "write them all as terms, as in `backlog task list is:ready label:auth --save mine`",
            ));
        }
        let filter = self.terms.into_iter().chain(self.filter).collect::<Vec<_>>().join(" ");
        if !filter.is_empty() {
            Terms { me: &session.caller.actor, today: today(), saved: &session.workspace.config.filters }
                .narrow(&mut selection, &filter)?;
        }
        self.save.iter().try_for_each(|name| session.workspace.home.save_filter(name, &filter))?;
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
        let names = input::names(&self.fields);
        if !names.is_empty() {
            fields::check(&names)?;
        }
        let list = session.read(ListTasks { selection, sort, offset, limit })?;
        let page = &list.page;
        let noted = |lines: Vec<_>, canvas: crate::render::task::Canvas| {
            lines.into_iter().chain(page_note(page, offset, canvas)).collect()
        };
        if !names.is_empty() {
            let tasks: Vec<_> = list.tasks.iter().map(|task| Picked::from(task, &names)).collect();
            session.output.show(&Listed { page, tasks }, |list, canvas| {
                noted(fields::lines(&list.tasks, &names, canvas), canvas)
            })
        } else if self.brief && session.output.json {
            session.output.show(&Listed { page, tasks: Brief::list(&list.tasks) }, |_, _| Vec::new())
        } else {
            session.output.show(&list, |list, canvas| {
                noted(
                    print::cards(&list.tasks.iter().map(Card::from).collect::<Vec<_>>(), true, canvas),
                    canvas,
                )
            })
        }
    }
}

#[derive(Serialize)]
struct Listed<'a, T> {
    page: &'a Page,
    tasks: Vec<T>,
}
