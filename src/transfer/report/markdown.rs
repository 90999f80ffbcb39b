//! The report as Markdown. Pictures are only named.

use super::{Block, Check, FOLD, Page};
use crate::{
    model::{Verdict, text},
    transfer::inert,
};

/// Text that is not Markdown, such as a title.
fn literal(words: &str) -> String {
    let escape = |c: char| "\\`*_[]<>#~&".contains(c).then_some('\\').into_iter().chain([c]);
    text::line(words).chars().flat_map(escape).collect()
}

pub(super) fn text(page: &Page) -> String {
    let mut parts = vec![format!("# {}", literal(&page.title)), literal(&page.lead)];
    for entry in &page.entries {
        parts.extend([
            format!("## {}", literal(&entry.task.title)),
            format!("**{}** · {}", entry.state, literal(&entry.facts)),
        ]);
        parts.extend(entry.blocks.iter().map(block));
    }
    parts.join("\n\n") + "\n"
}

fn block(block: &Block) -> String {
    let item = |check: &Check| {
        let mark = match check.verdict {
            Some(Verdict::Pass) => "[x]",
            Some(Verdict::Fail) => "[ ] **Failed:**",
            None => "[ ]",
        };
        format!("- {mark} {}", check.text.trim().replace('\n', "\n  "))
    };
    match block {
        Block::Prose(prose) => inert::markdown(prose),
        Block::Label(label) => format!("**{}**", literal(label)),
        Block::Checklist(checks) => inert::markdown(&checks.iter().map(item).collect::<Vec<_>>().join("\n")),
        Block::Pictures(files) => format!(
            "Screenshots: {}",
            files.iter().map(|file| literal(&file.name)).collect::<Vec<_>>().join(", ")
        ),
        Block::Folded(blocks) => {
            format!(
                "<details>\n<summary>{FOLD}</summary>\n\n{}\n\n</details>",
                blocks.iter().map(self::block).collect::<Vec<_>>().join("\n\n")
            )
        }
    }
}
