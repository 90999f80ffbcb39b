//! Reports over a whole project: how work flows, and what looks neglected.

mod analyze;
mod duplicates;
mod findings;
mod flow;
mod since;

pub use analyze::{Analysis, Analyze, TaskNote};
pub use findings::{Diagnose, Diagnosis, Finding, FindingCode, Severity};
pub use flow::DayFlow;
pub use since::Since;
