//! A dump's record of the work on a task: comments, time, progress, branches, runs and assessments.

use super::{Importer, Sought};
use crate::{
    model::{
        ActorKind, Report, Result,
        dump::{AssessmentEntry, BranchEntry, CommentEntry, ProgressEntry, RunEntry, TimeEntry},
        limits,
    },
    ops::work::NewBranch,
    store::{AssessmentRow, CommentRow, Json, Key, ProgressRow, RunRow, TimeRow},
};

impl Importer<'_, '_> {
    pub(super) fn take_comment(&mut self, entry: CommentEntry) -> Result<()> {
        limits::text("comment", &entry.body)?;
        let task = self.task_number(entry.task)?;
        // One that was deleted here stays deleted.
        let Sought::Absent(id) = self.seek(entry.id, |row: &CommentRow| Ok(row.task == task))? else {
            return Ok(());
        };
        let CommentEntry { role, actor, created_at, body, report, .. } = entry;
        match &report {
            Some(Report::Receipt(_)) if actor.kind == ActorKind::Human => {
                self.writer.caller.require_person("importing a person's receipt")?
            }
            Some(Report::Question(question)) if question.answer.is_some() => {
                self.writer.caller.require_person("importing a person's answer")?
            }
            _ => {}
        }
        let is_open_question = report.as_ref().is_some_and(Report::is_open_question);
        let row = CommentRow {
            key: Key::NEW,
            id,
            live: true,
            task,
            role,
            is_open_question,
            actor,
            created_at,
            report: report.map(Json),
            body,
        };
        self.report.comments += 1;
        let row = self.writer.create_under(Some(task), row)?;
        self.writer.comment_changed(&row)
    }

    pub(super) fn take_time(&mut self, entry: TimeEntry) -> Result<()> {
        limits::short("note", &entry.note)?;
        let task = self.task_number(entry.task)?;
        let Sought::Absent(id) = self.seek(entry.id, |row: &TimeRow| Ok(row.task == task))? else {
            return Ok(());
        };
        let TimeEntry { seconds, note, actor, created_at, .. } = entry;
        self.writer
            .create_under(
                Some(task),
                TimeRow { key: Key::NEW, id, live: true, task, seconds, actor, created_at, note },
            )
            .map(drop)
    }

    pub(super) fn take_progress(&mut self, entry: ProgressEntry) -> Result<()> {
        limits::text("next step", &entry.next).and(limits::text("progress note", &entry.body))?;
        let task = self.task_number(entry.task)?;
        let Sought::Absent(id) = self.seek(entry.id, |row: &ProgressRow| Ok(row.task == task))? else {
            return Ok(());
        };
        let ProgressEntry { next, body, actor, created_at, .. } = entry;
        let row = ProgressRow { key: Key::NEW, id, live: true, task, actor, created_at, next, body };
        self.writer.create_under(Some(task), row).map(drop)
    }

    pub(super) fn take_branch(&mut self, entry: BranchEntry) -> Result<()> {
        let task = self.task_number(entry.task)?;
        let project = self.writer.project_of(self.project_key(entry.project)?)?.alias.to_string();
        self.writer.add_branch(task, NewBranch { project, name: entry.name, base: entry.base })
    }

    pub(super) fn take_assessment(&mut self, entry: AssessmentEntry) -> Result<()> {
        limits::text(
            "assessment",
            &[entry.reason.clone(), entry.surprises.concat(), entry.critiques.concat()].concat(),
        )?;
        let project = self.project_key(entry.project)?;
        let Sought::Absent(id) = self.seek(entry.id, |row: &AssessmentRow| Ok(row.live))? else {
            return Ok(());
        };
        let row = AssessmentRow {
            key: Key::NEW,
            id,
            live: true,
            project,
            task: entry.task.map(|task| self.task_number(task)).transpose()?,
            run: entry.run,
            skill: entry.skill,
            goal: entry.goal,
            actor: entry.actor,
            created_at: entry.created_at,
            reason: entry.reason,
            surprises: Json(entry.surprises),
            critiques: Json(entry.critiques),
            follow_ups: Json(
                entry.follow_ups.into_iter().filter_map(|task| self.task_number(task).ok()).collect(),
            ),
        };
        self.writer.create(row).map(drop)
    }

    pub(super) fn take_run(&mut self, entry: RunEntry) -> Result<()> {
        [&entry.agent, &entry.host, &entry.action, &entry.reason, &entry.log]
            .into_iter()
            .try_for_each(|text| limits::text("text of a run", text))?;
        let task = self.task_number(entry.task)?;
        let Sought::Absent(id) = self.seek(entry.id, |row: &RunRow| Ok(row.task == task))? else {
            return Ok(());
        };
        let run = self.writer.store.insert(RunRow {
            key: Key::NEW,
            task,
            id,
            runner: entry.runner,
            actor: entry.actor,
            agent: entry.agent,
            skill: entry.skill,
            host: entry.host,
            cycle: entry.cycle,
            attempt: entry.attempt,
            outcome: entry.outcome.in_a_copy(),
            charged: entry.charged,
            wrote: entry.wrote,
            stopped_by: entry.stopped_by,
            started_at: entry.started_at,
            seen_at: entry.seen_at,
            turns: entry.turns,
            cost_usd: entry.cost_usd,
            action: entry.action,
            reason: entry.reason,
        })?;
        self.writer.add_to_log(&run, &entry.log)
    }
}
