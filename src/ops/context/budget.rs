//! Sharing a budget of bytes among the parts of a context.

use super::{Context, Omission, Section, Topic};
use crate::model::{Error, Result, text};

/// The candidates for one section.
pub(super) struct Part {
    pub topic: Topic,
    /// The most wanted first.
    pub entries: Vec<String>,
    /// How many more there are, which were not even read.
    pub unread: usize,
    /// What an entry is, as in "3 comments".
    pub noun: &'static str,
    /// The percentage of the budget that it may take before later parts have had their turn.
    pub share: usize,
    /// The command that prints all of it.
    pub how: String,
}

/// The most bytes that a character takes in either form of the output.
fn cost(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\t' | '\r' => 2,
        c if text::is_control(c) => 6,
        c => c.len_utf8(),
    }
}

/// The longest start of `text` that costs at most `room`, and its cost.
fn start_of(text: &str, room: usize) -> (&str, usize) {
    let mut used = 0;
    for (at, c) in text.char_indices() {
        if used + cost(c) > room {
            return (&text[..at], used);
        }
        used += cost(c);
    }
    (text, used)
}

/// What a part shows in a given room.
#[derive(Default)]
struct Taken {
    text: String,
    cost: usize,
    entries: usize,
    /// The last entry shown is only its start.
    cut: bool,
}

impl Part {
    fn take(&self, room: usize) -> Taken {
        // Less than this of a text says too little to be worth its heading.
        const LEAST: usize = 80;
        const ELLIPSIS: &str = " […]";
        let mut taken = Taken::default();
        for entry in &self.entries {
            let left = room.saturating_sub(taken.cost + cost('\n'));
            let (mut start, mut used) = start_of(entry, left);
            if start.len() < entry.len() {
                if left < LEAST {
                    break;
                }
                (start, used) = start_of(entry, left - ELLIPSIS.len());
                taken.cut = true;
            }
            taken.text.extend([
                if taken.entries > 0 { "\n" } else { "" },
                start,
                if taken.cut { ELLIPSIS } else { "" },
            ]);
            taken.cost += used + cost('\n') + if taken.cut { ELLIPSIS.len() } else { 0 };
            taken.entries += 1;
            if taken.cut {
                break;
            }
        }
        taken
    }

    fn omission(&self, taken: &Taken) -> Option<Omission> {
        let missing = self.entries.len() + self.unread - taken.entries;
        let what = match (missing, taken.cut) {
            (0, false) => return None,
            (0, true) => format!("the rest of the {}", self.noun),
            (_, false) => text::count(missing, self.noun),
            (_, true) => format!("{} and the rest of one", text::count(missing, self.noun)),
        };
        Some(Omission { what, how: self.how.clone() })
    }
}

/// Each part in turn gets up to its share of `room`; then each in turn gets what is left.
fn fill(frame: &Context, parts: &[Part], room: usize) -> Context {
    let mut left = room;
    let mut shown: Vec<Taken> = parts.iter().map(|_| Taken::default()).collect();
    for capped in [true, false] {
        for (part, taken) in parts.iter().zip(&mut shown) {
            left += taken.cost;
            *taken = part.take(if capped { left.min(room / 100 * part.share) } else { left });
            left = left.saturating_sub(taken.cost);
        }
    }
    let omitted = parts.iter().zip(&shown).filter_map(|(part, taken)| part.omission(taken)).collect();
    let sections = parts
        .iter()
        .zip(shown)
        .filter(|(_, taken)| taken.entries > 0)
        .map(|(part, taken)| Section { kind: part.topic, text: taken.text });
    Context { sections: sections.collect(), omitted, ..frame.clone() }
}

fn size(context: &Context) -> usize {
    let json =
        serde_json::to_string(context).map_or(usize::MAX, |json| text::inert_json(&json).len() + "\n".len());
    json.max(text::block(&context.to_string()).len())
}

pub(super) fn fit(mut frame: Context, parts: &[Part], budget: usize) -> Result<Context> {
    for line in [&mut frame.title, &mut frame.summary] {
        let start = start_of(line, budget / 5).0;
        *line = text::line(&if start.len() < line.len() { format!("{start}…") } else { start.to_owned() })
            .into_owned();
    }
    // Headings and omissions take room too, and which there are depends on what fits.
    let mut room = budget.saturating_sub(size(&frame));
    loop {
        let context = fill(&frame, parts, room);
        match size(&context).checked_sub(budget) {
            None | Some(0) => return Ok(context),
            Some(excess) if room > 0 => room = room.saturating_sub(excess.max(16)),
            Some(_) => return terse(context, budget),
        }
    }
}

/// With no room even to list what is left out, says so in one line.
fn terse(mut context: Context, budget: usize) -> Result<Context> {
    let subject = context.task.map_or(format!("-p {}", context.project), |task| task.to_string());
    context.omitted =
        vec![Omission { what: "everything".to_owned(), how: format!("backlog context {subject}") }];
    if size(&context) > budget {
        return Err(Error::invalid(
            format!("a budget of {budget} bytes is too small to say anything"),
            "pass --budget 1000 or more",
        ));
    }
    Ok(context)
}
