//! `doctor project`: tasks that look neglected, or closed without proof.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    model::{Alias, Id, Result, Status, TaskNumber, TimeSpan, Timestamp, keywords, text::count},
    ops::{Query, Reader},
    store::{Glance, TaskRow},
};

/// A comment with one of these, in any case, counts as evidence of completion.
const EVIDENCE: [&str; 6] =
    ["verified", "implemented", "fixed", "tested", "[worker receipt]", "[judge receipt]"];

keywords! {
    Severity, "severity" {
        Info = "info",
        Warning = "warning",
        Error = "error",
    }
}

keywords! {
    /// In the order in which findings are listed.
    FindingCode, "finding" {
        NeverStarted = "task_created_never_started",
        StaleDoing = "stale_doing_task",
        StaleReview = "stale_review_task",
        StaleBlocked = "stale_blocked_task",
        WithoutPlan = "task_without_plan",
        DoneWithoutComments = "done_without_comments",
        DoneWithoutEvidence = "done_without_completion_evidence",
        LabelChurnOnly = "latest_activity_label_churn_only",
        EarlyFinalAudit = "final_audit_closed_with_open_work",
    }
}

impl FindingCode {
    fn severity(self) -> Severity {
        match self {
            Self::WithoutPlan | Self::LabelChurnOnly => Severity::Info,
            Self::EarlyFinalAudit => Severity::Error,
            _ => Severity::Warning,
        }
    }

    fn detail(self) -> &'static str {
        match self {
            Self::NeverStarted => "created but never started",
            Self::StaleDoing => "stale in Doing",
            Self::StaleReview => "still waiting for a tester",
            Self::StaleBlocked => "still waiting to be unblocked",
            Self::WithoutPlan => "open without a plan",
            Self::DoneWithoutComments => "done without a comment",
            Self::DoneWithoutEvidence => "done without evidence",
            Self::LabelChurnOnly => "last changed only by a label",
            Self::EarlyFinalAudit => "final audit closed while work is open",
        }
    }

    /// Smaller comes first.
    fn order(self, task: &Glance) -> i64 {
        match self {
            Self::StaleDoing | Self::StaleReview | Self::StaleBlocked => task.updated_at.0,
            Self::DoneWithoutComments | Self::DoneWithoutEvidence => {
                task.completed_at.map_or(0, |at| at.0.saturating_neg())
            }
            _ => task.created_at.0,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnose {
    pub stale_after: TimeSpan,
    /// All findings, if there is none.
    pub limit: Option<usize>,
    /// The most to list of each code. No cap, if there is none.
    pub limit_each: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    pub project: Alias,
    pub generated_at: Timestamp,
    pub stale_after: TimeSpan,
    pub issue_count: usize,
    pub total_detected: usize,
    pub truncated: bool,
    pub issues: Vec<Finding>,
    /// How many there are of each code, listed or not.
    pub counts: std::collections::BTreeMap<FindingCode, usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    pub code: FindingCode,
    #[serde(rename = "ref")]
    pub number: TaskNumber,
    pub task_id: Id,
    pub title: String,
    pub detail: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub evidence: String,
}

impl Query for Diagnose {
    type Reply = Diagnosis;

    fn run(self, reader: &Reader) -> Result<Diagnosis> {
        let (store, now) = (reader.store, reader.now);
        let project = reader.required_project()?;
        let tasks = store.tasks_on_board(project.key)?;
        let (moved, planned) = (store.tasks_that_changed_status()?, store.tasks_with_plans()?);
        let relabelled = store.tasks_whose_last_event_is_a_label()?;
        let audits =
            &store.tasks_with_label("final-audit")? | &store.tasks_with_title_words("final audit")?;
        let mut has_evidence: HashMap<TaskNumber, bool> = HashMap::new();
        store.each_comment(|task, body| {
            let found = has_evidence.entry(task).or_default();
            if !*found {
                let body = body.to_ascii_lowercase();
                *found = EVIDENCE.iter().any(|word| body.contains(word));
            }
        })?;
        has_evidence.extend(store.tasks_with_passing_receipts()?.into_iter().map(|task| (task, true)));
        let mut open_since: Vec<_> =
            tasks.iter().filter(|task| task.status != Status::Done).map(|task| task.created_at).collect();
        open_since.sort_unstable();
        let open_before =
            |audit: &Glance| open_since.partition_point(|created| Some(*created) < audit.completed_at);

        let cutoff = now.minus(self.stale_after.length);
        let applies = |code, task: &Glance| match (code, task.status) {
            (FindingCode::NeverStarted, Status::Todo) => !moved.contains(&task.key),
            (FindingCode::StaleDoing, Status::Doing)
            | (FindingCode::StaleReview, Status::Review)
            | (FindingCode::StaleBlocked, Status::Blocked) => task.updated_at < cutoff,
            (FindingCode::WithoutPlan, Status::Todo | Status::Doing) => !planned.contains(&task.key),
            (FindingCode::DoneWithoutComments, Status::Done) => !has_evidence.contains_key(&task.key),
            (FindingCode::DoneWithoutEvidence, Status::Done) => has_evidence.get(&task.key) != Some(&true),
            (FindingCode::LabelChurnOnly, _) => relabelled.contains(&task.key),
            (FindingCode::EarlyFinalAudit, Status::Done) => {
                audits.contains(&task.key) && open_before(task) > 0
            }
            _ => false,
        };
        let evidence = |code, task: &Glance| match code {
            FindingCode::NeverStarted | FindingCode::WithoutPlan => {
                format!("created {}", task.created_at.ago(now))
            }
            FindingCode::DoneWithoutComments | FindingCode::DoneWithoutEvidence => {
                format!("closed {}", task.completed_at.unwrap_or(now).ago(now))
            }
            FindingCode::EarlyFinalAudit => {
                format!("{} from before it", count(open_before(task), "open task"))
            }
            _ => format!("updated {}", task.updated_at.ago(now)),
        };

        let (mut issues, mut counts) = (Vec::new(), std::collections::BTreeMap::new());
        for code in FindingCode::ALL {
            let mut found: Vec<_> = tasks.iter().filter(|task| applies(code, task)).collect();
            counts.extend((!found.is_empty()).then_some((code, found.len())));
            found.sort_by_key(|task| code.order(task));
            let room =
                (self.limit.unwrap_or(usize::MAX) - issues.len()).min(self.limit_each.unwrap_or(usize::MAX));
            for task in found.into_iter().take(room) {
                let TaskRow { id, title, .. } = store.get(task.key)?;
                issues.push(Finding {
                    severity: code.severity(),
                    code,
                    number: task.key,
                    task_id: id,
                    title,
                    detail: code.detail().to_owned(),
                    evidence: evidence(code, task),
                });
            }
        }
        let total_detected = counts.values().sum();
        Ok(Diagnosis {
            project: project.alias,
            generated_at: now,
            stale_after: self.stale_after,
            issue_count: issues.len(),
            total_detected,
            truncated: issues.len() < total_detected,
            issues,
            counts,
        })
    }
}
