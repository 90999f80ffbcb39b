//! The commands of the delivery cycle.

mod criteria;
mod inbox;
mod question;
mod receipt;
mod report;
mod time;

use clap::Subcommand;

use super::{Call, Group, triage::board};
use crate::model::Result;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum DeliveryCommand {
    /// List all that waits for a person, longest wait first
    Inbox(inbox::InboxArgs),
    /// Test the tasks in To test, one at a time
    Walk,
    /// Write a report that is fit for a client, as Markdown or HTML
    Report(report::ReportArgs),
    /// List, add and tick a task's acceptance criteria
    Criteria(Group<criteria::CriteriaCommand>),
    /// Record and read verdicts on a task
    Receipt(Group<receipt::ReceiptCommand>),
    /// Ask a person, and answer an agent
    Question(Group<question::QuestionCommand>),
    /// Log time, and sum it up
    Time(Group<time::TimeCommand>),
}

impl DeliveryCommand {
    pub fn run(self, call: Call) -> Result<()> {
        match self {
            Self::Inbox(args) => call.on_board(|session| inbox::run(args, session)),
            Self::Walk => call.on_board(board::walk),
            Self::Report(args) => call.on_board(|session| report::run(args, session)),
            Self::Criteria(group) => call.on_board(|session| group.command.run(session)),
            Self::Receipt(group) => call.on_board(|session| group.command.run(session)),
            Self::Question(group) => call.on_board(|session| group.command.run(session)),
            Self::Time(group) => call.on_board(|session| group.command.run(session)),
        }
    }
}
