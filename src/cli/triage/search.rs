//! `backlog search`

use clap::Args;

use crate::{
    cli::{Session, input, table::page_note},
    model::{
        Result,
        search::{SearchQuery, Searched},
    },
    ops::search::{Hit, Search},
    render::{Line, fit, hanging, marked, plain, task::Canvas},
};

#[derive(Args)]
#[command(after_help = "Words match in any order, ignoring case and accents.

Examples:
  backlog search login timeout
  backlog search '\"idle session\"' OR 'cook*' --kind comment")]
pub struct SearchArgs {
    /// What to look for
    #[arg(required = true)]
    text: Vec<String>,
    /// Only task, comment, plan, doc or memory
    #[arg(long)]
    kind: Option<Searched>,
    /// How many to list; 0 lists all
    #[arg(long, default_value = "20", allow_negative_numbers = true, value_name = "N")]
    limit: i64,
    /// How many to skip
    #[arg(long, default_value = "0", value_name = "N")]
    offset: usize,
}

pub(super) fn run(args: &SearchArgs, session: &mut Session) -> Result<()> {
    let text = args.text.join(" ");
    let query = SearchQuery::parse(&text);
    session.show(
        Search { text, kind: args.kind, offset: args.offset, limit: input::limit(args.limit) },
        |found, canvas| {
            let hits = found.results.iter().flat_map(|result| hit(result, &query, canvas));
            let nothing = (found.page.total == 0).then(|| canvas.theme.muted("Nothing matches.").into());
            hits.chain(nothing).chain(page_note(&found.page, args.offset, canvas)).collect()
        },
    )
}

fn hit(hit: &Hit, query: &SearchQuery, canvas: Canvas) -> Vec<Line> {
    let theme = canvas.theme;
    let mut head = vec![plain(hit.task.map_or(hit.id.to_string(), |task| task.to_string())), plain("  ")];
    head.push(match hit.status {
        _ if hit.kind != Searched::Task => theme.muted(hit.kind.as_str()),
        Some(status) if !hit.archived => theme.status(status),
        _ => theme.muted("archived"),
    });
    head.extend([plain("  ")].into_iter().chain(marked(&hit.title, query, Default::default())));
    let indent = [plain("    ")];
    let snippet = (hit.snippet != hit.title)
        .then(|| hanging(&indent, &indent, &marked(&hit.snippet, query, Default::default()), canvas.width));
    [fit(head, canvas.width)].into_iter().chain(snippet.into_iter().flatten()).collect()
}
