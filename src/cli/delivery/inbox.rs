//! `backlog inbox`

use clap::Args;

use crate::{
    cli::{
        Session, input,
        table::{cell, cut_note, table},
    },
    model::{Result, TimeSpan},
    ops::delivery::{InboxItem, ShowInbox},
    render::fit,
};

#[derive(Args)]
pub struct InboxArgs {
    /// How long a task in Doing may lie untouched
    #[arg(long, default_value = "1d", value_name = "LENGTH")]
    stale_after: TimeSpan,
    /// How many to show; 0 shows all
    #[arg(long, default_value_t = 50, allow_negative_numbers = true, value_name = "N")]
    limit: i64,
}

pub(super) fn run(args: InboxArgs, session: &mut Session) -> Result<()> {
    session.show(
        ShowInbox { stale_after: args.stale_after, limit: input::limit(args.limit) },
        |inbox, canvas| {
            let row = |item: &InboxItem| {
                let detail = item
                    .detail
                    .lines()
                    .next()
                    .map(|first| fit(canvas.theme.muted(format!("  {first}")), 100).spans);
                [
                    cell(item.since.age(canvas.now)),
                    vec![canvas.wanted(item.kind)],
                    cell(item.task),
                    cell(&item.title).into_iter().chain(detail.into_iter().flatten()).collect(),
                ]
            };
            let mut lines = table(
                canvas,
                ["WAITED", "FOR", "REF", "TITLE"],
                inbox.items.iter().map(row),
                "Nothing waits for a person.",
            );
            lines.extend(cut_note(&inbox.page, canvas));
            lines
        },
    )
}
