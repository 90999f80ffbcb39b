//! The delivery cycle: criteria, receipts, handoffs, questions, and people's decisions.

mod criteria;
mod decision;
mod handoff;
mod history;
mod inbox;
mod question;
mod receipt;
mod report;
mod time;
mod walk;

pub use criteria::{AddCriterion, CheckCriteria, Criteria, ListCriteria};
pub use decision::{Accept, Finish, Reject, Seen, Submit};
pub use handoff::{HandOff, TickHandoff, Unblock};
pub(super) use history::History;
pub use inbox::{Inbox, InboxItem, ShowInbox, Wanted};
pub use question::{AnswerQuestion, AskQuestion, Asked, ListQuestions, Questions};
pub use receipt::{AddReceipt, Evidence, Failure, Filed, ListReceipts, Receipts};
pub use report::{MakeReport, ReportSubject, TaskReport, WorkReport};
pub use time::{LogTime, Logged, SumTime, TimeTotals, Total};
pub use walk::{MarkCriterion, Stop, Visit, Walk, WalkView};
