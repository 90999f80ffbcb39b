//! `backlog activity`

use std::time::Duration;

use clap::{Args, Subcommand};

use crate::{
    cli::{Session, input, insight, output::write_json},
    model::{Id, Result, TaskRef, TimeSpan},
    ops::{
        activity::ListEvents,
        insight::{Analyze, Since},
    },
};

#[derive(Args)]
#[command(after_help = "Examples:
  backlog activity --actor-kind ai --limit 20
  backlog activity --follow --after 01JD0000000000000000000000")]
pub struct ActivityArgs {
    #[command(subcommand)]
    command: Option<ActivityCommand>,
    /// Only events on a project, task, plan, doc, comment, label, memory or attachment
    #[arg(long)]
    kind: Option<String>,
    /// Only events on this task
    #[arg(long, value_name = "REF")]
    task: Option<TaskRef>,
    /// Only by a human, or only by an ai
    #[arg(long, value_name = "KIND")]
    actor_kind: Option<String>,
    /// Only by this name
    #[arg(long, value_name = "NAME")]
    actor_name: Option<String>,
    /// How many to list; 0 lists up to 10,000
    #[arg(long, default_value = "50", allow_negative_numbers = true, value_name = "N")]
    limit: i64,
    /// Only what came after this event, oldest first
    #[arg(long, value_name = "ID")]
    after: Option<Id>,
    /// Keep running, and print each new event as a line of JSON
    #[arg(short, long)]
    follow: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum ActivityCommand {
    /// Sum up a project's flow, cycle times and loose ends
    Analyze {
        /// The window: 7d, 12h, a date, or all
        #[arg(long, default_value = "7d")]
        since: Since,
        /// How long without a change makes a task stale
        #[arg(long, default_value = "7d", value_name = "TIME")]
        stale_after: TimeSpan,
        /// The most entries in each list; 0 lists all
        #[arg(long, default_value = "10", allow_negative_numbers = true, value_name = "N")]
        limit: i64,
    },
}

pub(super) fn run(args: ActivityArgs, session: &mut Session) -> Result<()> {
    if let Some(ActivityCommand::Analyze { since, stale_after, limit }) = args.command {
        return session.show(Analyze { since, stale_after, limit: input::limit(limit) }, insight::analysis);
    }
    let request = ListEvents {
        task: args.task,
        entity: input::filter(args.kind)?,
        actor_kind: input::filter(args.actor_kind)?,
        actor_name: args.actor_name.filter(|name| !name.is_empty()),
        after: args.after,
        limit: input::limit(args.limit),
    };
    if args.follow { follow(request, session) } else { session.show(request, insight::events) }
}

fn follow(mut request: ListEvents, session: &mut Session) -> Result<()> {
    session.output.json = true;
    request.limit = None;
    if request.after.is_none() {
        request.after = Some(session.read(ListEvents { limit: Some(0), ..request.clone() })?.cursor);
    }
    loop {
        let reply = session.read(request.clone())?;
        session
            .output
            .stream(|out| reply.events.iter().try_for_each(|event| write_json(out, event, false)))?;
        request.after = Some(reply.cursor);
        while reply.page.count == reply.page.total && !session.handle()?.0.changed()? {
            if session.output.wait_for_close(Duration::from_millis(50)) {
                return Ok(());
            }
        }
    }
}
