//! What a task's reports add up to: verdicts, rounds, open questions.

use crate::{
    model::{
        Criterion, Entity, Error, EventAction, Handoff, Judgement, Mark, Progress, Receipt, Report, Result,
        Role, Status, Submission, Verdict, criteria, limits,
    },
    ops::{Reader, Writer, core::Subject},
    store::{CommentRow, Json, Key, Marks, ProjectRow, TaskRow, TaskTextRow},
};

pub(in crate::ops) struct History {
    /// Oldest first.
    pub reports: Vec<CommentRow>,
    cycle: u32,
}

/// The judgement on the criterion at `index`. Where a text stands twice, each has its own.
fn judgement_on<'a>(
    texts: &[&str],
    index: usize,
    judged: impl Iterator<Item = &'a Judgement> + Clone,
) -> Option<&'a Judgement> {
    let mut same = judged.filter(|one| one.text == texts[index]);
    let is_repeated = texts.iter().filter(|text| **text == texts[index]).nth(1).is_some();
    same.find(|one| !is_repeated || one.number == index + 1)
}

impl History {
    fn each(&self) -> impl DoubleEndedIterator<Item = (&CommentRow, &Report)> {
        self.reports.iter().filter_map(|row| Some((row, &row.report.as_ref()?.0)))
    }

    pub fn receipts(&self) -> impl DoubleEndedIterator<Item = (&CommentRow, &Receipt)> {
        self.each().filter_map(|(row, report)| {
            if let Report::Receipt(receipt) = report { Some((row, receipt)) } else { None }
        })
    }

    /// The tries of one role since a person last sent the task back or unblocked it.
    pub fn rounds(&self, role: Role) -> impl DoubleEndedIterator<Item = &Receipt> {
        self.receipts()
            .filter(move |(row, receipt)| {
                row.role == Some(role) && receipt.cycle == self.cycle && !receipt.decision
            })
            .map(|(_, receipt)| receipt)
    }

    pub fn failed_rounds(&self, role: Role) -> u32 {
        self.rounds(role)
            .filter(|receipt| receipt.result == Verdict::Fail)
            .count()
            .try_into()
            .unwrap_or(u32::MAX)
    }

    /// The latest, unless a tester has rejected it.
    pub fn submission(&self) -> Option<&Submission> {
        let latest = self.each().rev().find_map(|(_, report)| match report {
            Report::Submission(submission) => Some(Some(submission)),
            Report::Receipt(Receipt { decision: true, result: Verdict::Fail, .. }) => Some(None),
            _ => None,
        });
        latest.flatten()
    }

    /// The latest branch that a submission named.
    pub fn submitted_branch(&self) -> Option<&str> {
        self.each().rev().find_map(|(_, report)| match report {
            Report::Submission(submission) if !submission.branch.is_empty() => {
                Some(submission.branch.as_str())
            }
            _ => None,
        })
    }

    pub fn has_judged(&self, text: &str) -> bool {
        self.receipts().any(|(_, receipt)| receipt.criteria.iter().any(|judged| judged.text == text))
    }

    /// Why the work is plainly not finished.
    pub fn loose_end(&self) -> Option<&'static str> {
        // An unblock voids passes, but a failure stands until the next check.
        let has_failed = |role| {
            let last = self.receipts().rfind(|(row, _)| row.role == Some(role));
            last.is_some_and(|(_, receipt)| receipt.result == Verdict::Fail)
        };
        let failure = (has_failed(Role::Qa) || has_failed(Role::Judge)).then_some("its last check failed");
        failure.or(self.reports.iter().any(|row| row.is_open_question).then_some("it has an open question"))
    }

    /// The handoff that has the task in Blocked now.
    pub fn handoff(&self, task: &TaskRow) -> Option<(&CommentRow, &Handoff)> {
        let latest = self.each().rev().find_map(|(row, report)| {
            if let Report::Handoff(handoff) = report { Some((row, handoff)) } else { None }
        });
        latest.filter(|(row, _)| task.status == Status::Blocked && row.created_at >= task.status_since)
    }

    pub fn criteria(&self, task: &TaskRow, text: &TaskTextRow) -> Vec<Criterion> {
        let listed = criteria::list(&text.description);
        let texts: Vec<_> = listed.iter().map(|one| one.text.as_str()).collect();
        let marks = text.marks.0.valid_for(task);
        let criterion = |(index, one): (usize, &criteria::Listed)| {
            let latest = self.receipts().rev().find_map(|(_, receipt)| {
                Some((receipt.cycle, judgement_on(&texts, index, receipt.criteria.iter())?))
            });
            // A rejection or an unblock voids the passes before it. A failure stands until the work is submitted again.
            let judged = latest
                .filter(|(cycle, judged)| {
                    *cycle == self.cycle || (judged.verdict == Verdict::Fail && self.submission().is_none())
                })
                .map(|(_, judged)| judged);
            let marked = judgement_on(&texts, index, marks.iter().map(|mark| &mark.judgement));
            Criterion {
                number: index + 1,
                text: one.text.clone(),
                checked: one.checked,
                verdict: judged.map(|judged| judged.verdict),
                note: judged.map(|judged| judged.note.clone()).unwrap_or_default(),
                attachments: judged.map(|judged| judged.attachments.clone()).unwrap_or_default(),
                mark: marks.iter().find(|mark| Some(&mark.judgement) == marked).cloned(),
            }
        };
        listed.iter().enumerate().map(criterion).collect()
    }

    /// Whether the latest Judge receipt passed, on the criteria as they stand.
    pub fn is_approved(&self, description: &str) -> bool {
        let listed = criteria::list(description);
        let covers = |receipt: &Receipt| {
            !listed.is_empty()
                && listed.iter().all(|one| receipt.criteria.iter().any(|judged| judged.text == one.text))
        };
        self.rounds(Role::Judge)
            .next_back()
            .is_some_and(|receipt| receipt.result == Verdict::Pass && covers(receipt))
    }
}

impl TaskRow {
    pub(super) fn require_status(&self, status: Status, hint: &str) -> Result<()> {
        if self.status == status {
            return Ok(());
        }
        Err(Error::conflict(
            format!("{} is in {}, not in {}", self.key, self.status.title(), status.title()),
            hint,
        ))
    }
}

impl ProjectRow {
    /// How many failed receipts of a role move a task to Blocked, if that role has rounds.
    pub(in crate::ops) fn max_rounds(&self, role: Role) -> Option<u32> {
        match role {
            Role::Qa => Some(self.qa_rounds),
            Role::Judge => Some(self.judge_rounds),
            _ => None,
        }
    }
}

impl Marks {
    /// Marks are for one stay in To test.
    pub(in crate::ops) fn valid_for(&self, task: &TaskRow) -> &[Mark] {
        if task.status == Status::Review && (self.since, self.cycle) == (task.status_since, task.cycle) {
            &self.marks
        } else {
            &[]
        }
    }
}

impl Reader<'_> {
    pub(in crate::ops) fn history(&self, task: &TaskRow) -> Result<History> {
        Ok(History { reports: self.store.reports_of(task.key)?, cycle: task.cycle })
    }

    pub(in crate::ops) fn criteria(&self, task: &TaskRow) -> Result<Vec<Criterion>> {
        Ok(self.history(task)?.criteria(task, &self.store.get(task.key)?))
    }

    pub(in crate::ops) fn progress(&self, task: &TaskRow) -> Result<Progress> {
        let (history, project) = (self.history(task)?, self.project_of(task.project)?);
        let criteria = history.criteria(task, &self.store.get(task.key)?);
        let round = |role| {
            let (failed, most) = (history.failed_rounds(role), project.max_rounds(role)?);
            (failed > 0).then(|| (failed.saturating_add(1).min(most), most))
        };
        let open = || history.reports.iter().filter(|row| row.is_open_question);
        let waits_in_column =
            matches!(task.status, Status::Review | Status::Blocked).then_some(task.status_since);
        Ok(Progress {
            met: criteria
                .iter()
                .filter(|one| one.verdict.map_or(one.checked, |verdict| verdict == Verdict::Pass))
                .count(),
            criteria: criteria.len(),
            round: round(Role::Qa).or_else(|| round(Role::Judge)),
            open_questions: open().count(),
            waiting_since: waits_in_column.or_else(|| open().map(|row| row.created_at).min()),
        })
    }
}

impl Writer<'_> {
    /// Adds a comment that carries a report, and logs it as `event`.
    pub(super) fn add_report(
        &mut self,
        task: &TaskRow,
        role: Option<Role>,
        report: Report,
        event: String,
    ) -> Result<CommentRow> {
        let body = report.body();
        limits::text("report", &body)?;
        let row = CommentRow {
            key: Key::NEW,
            id: self.new_id(),
            live: true,
            task: task.key,
            role,
            is_open_question: report.is_open_question(),
            actor: self.caller.actor.clone(),
            created_at: self.now,
            report: Some(Json(report)),
            body,
        };
        let row = self.create(row)?;
        self.announce(Subject::on_task(task, Entity::Comment, row.id), EventAction::Reported, event)?;
        self.comment_changed(&row)?;
        Ok(row)
    }

    pub(super) fn change_report(
        &mut self,
        task: &TaskRow,
        before: &CommentRow,
        report: Report,
        event: String,
    ) -> Result<CommentRow> {
        let after = CommentRow {
            is_open_question: report.is_open_question(),
            body: report.body(),
            report: Some(Json(report)),
            ..before.clone()
        };
        if *before != after {
            limits::text("report", &after.body)?;
            self.save(before, &after)?;
            self.announce(Subject::on_task(task, Entity::Comment, after.id), EventAction::Updated, event)?;
            self.comment_changed(&after)?;
        }
        Ok(after)
    }
}
