//! A report in words: its caption, and its comment's body.

use std::fmt::Write;

use super::{Chore, CommandRun, Judgement, Receipt, Report, Verdict};

/// A text as one item of a Markdown list.
fn item(text: &str) -> String {
    text.trim().replace('\n', "\n  ")
}

impl Report {
    /// What stands beside the badge: `failed, round 2 of 3`.
    pub fn caption(&self) -> String {
        match self {
            Self::Receipt(Receipt { decision: true, result, .. }) => {
                if *result == Verdict::Pass { "accepted" } else { "sent back" }.to_owned()
            }
            Self::Receipt(receipt) => {
                let round = receipt
                    .round
                    .zip(receipt.max_rounds)
                    .map(|(round, most)| format!(", round {round} of {most}"));
                format!("{}ed{}", receipt.result, round.unwrap_or_default())
            }
            Self::Submission(_) => "submitted".to_owned(),
            Self::Handoff(_) => "handed off".to_owned(),
            Self::Question(question) => {
                if question.answer.is_some() { "question, answered" } else { "question" }.to_owned()
            }
        }
    }

    /// The same facts as Markdown, which is the comment's body.
    pub fn body(&self) -> String {
        let mut body = String::new();
        // Writing to a string cannot fail.
        self.write_body(&mut body).ok();
        body
    }

    fn write_body(&self, body: &mut String) -> std::fmt::Result {
        let paragraph = |body: &mut String, lead: &str, text: &str| {
            if text.trim().is_empty() { Ok(()) } else { write!(body, "\n\n{lead}{}", text.trim_end()) }
        };
        match self {
            Self::Receipt(receipt) => {
                let judged = |one: &Judgement| {
                    let note =
                        if one.note.is_empty() { String::new() } else { format!(": {}", item(&one.note)) };
                    format!("- **{} {}** {}{note}", one.number, one.verdict, one.text)
                };
                let mut criteria: Vec<_> = receipt.criteria.iter().collect();
                criteria.sort_by_key(|one| one.verdict == Verdict::Pass);
                let ran = |run: &CommandRun| {
                    format!("    $ {}  # exit {}", run.command.replace('\n', "\n    "), run.exit_code)
                };
                body.push_str(receipt.summary.trim_end());
                paragraph(body, "", &criteria.into_iter().map(judged).collect::<Vec<_>>().join("\n"))?;
                paragraph(body, "**Next:** ", &receipt.hint)?;
                paragraph(
                    body,
                    "**Ran**\n\n",
                    &receipt.commands.iter().map(ran).collect::<Vec<_>>().join("\n"),
                )
            }
            Self::Submission(submission) => {
                body.push_str(submission.summary.trim_end());
                paragraph(body, "**Branch:** ", &submission.branch)?;
                paragraph(body, "", &submission.details)
            }
            Self::Handoff(handoff) => {
                let chore = |chore: &Chore| {
                    format!("- [{}] {}", if chore.checked { 'x' } else { ' ' }, item(&chore.text))
                };
                body.push_str(handoff.why.trim_end());
                paragraph(
                    body,
                    "**For a person**\n",
                    &handoff.todo.iter().map(chore).collect::<Vec<_>>().join("\n"),
                )?;
                paragraph(body, "**Done in code:** ", &handoff.done)?;
                let log: Vec<_> = handoff.log.lines().map(|line| format!("    {line}")).collect();
                paragraph(body, "**The end of the log**\n\n", &log.join("\n"))
            }
            Self::Question(question) => {
                let options: Vec<_> = (1..)
                    .zip(&question.options)
                    .map(|(number, option)| format!("{number}. {}", item(option)))
                    .collect();
                body.push_str(question.text.trim_end());
                paragraph(body, "", &options.join("\n"))?;
                question.answer.iter().try_for_each(|answer| {
                    paragraph(body, &format!("**{} answered:** ", answer.actor.name), &answer.text)
                })
            }
        }
    }
}
