//! What agents make of the skills that they follow, one by one and added up.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Query, Reader, Writer, core::Subject, insight::Since, task::Page};
use crate::{
    model::{
        Achieved, Assessment, Entity, EventAction, NEEDS_TRIAGE, Result, SkillName, TaskNumber, TaskRef,
        Theme,
        import::{TaskFields, TaskRecord},
        limits, text,
    },
    store::{AssessmentRow, Json, Key, RunRow},
};

impl Reader<'_> {
    fn present_assessment(&self, row: AssessmentRow) -> Result<Assessment> {
        let run = row.run.map(|run| self.store.find_by_id::<RunRow>(run)).transpose()?.flatten();
        Ok(Assessment {
            id: row.id,
            project: self.project_of(row.project)?.alias.clone(),
            task: row.task,
            skill: row.skill,
            goal: row.goal,
            reason: row.reason,
            surprises: row.surprises.0,
            critiques: row.critiques.0,
            follow_ups: row.follow_ups.0,
            run: run.map(|run| self.present_run(run)).transpose()?,
            actor: row.actor,
            created_at: row.created_at,
        })
    }
}

/// Each follow-up becomes a task that is labelled `needs-triage` and needs the assessed one. Naming
/// the same follow-up again makes no second task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddAssessment {
    pub skill: SkillName,
    pub goal: Achieved,
    pub reason: String,
    /// Inside a run, it is the run's task unless another is named.
    pub task: Option<TaskRef>,
    #[serde(default)]
    pub surprises: Vec<String>,
    #[serde(default)]
    pub follow_ups: Vec<String>,
    #[serde(default)]
    pub critiques: Vec<String>,
}

impl Command for AddAssessment {
    type Reply = Assessment;

    fn run(mut self, writer: &mut Writer) -> Result<Assessment> {
        limits::body("reason", &self.reason)?;
        for remarks in [&mut self.surprises, &mut self.follow_ups, &mut self.critiques] {
            // Models fill in "none" where they have nothing to say.
            remarks.retain(|remark| {
                !matches!(
                    remark.trim().trim_end_matches('.').to_lowercase().as_str(),
                    "" | "none" | "n/a" | "-"
                )
            });
            limits::text("list of remarks", &remarks.concat())?;
        }
        let run = writer.writing_run()?;
        let task = self
            .task
            .or(run.as_ref().map(|run| run.task.into()))
            .map(|task| writer.task(task))
            .transpose()?;
        let project = task
            .as_ref()
            .map_or_else(|| writer.project_or_first().map(|project| project.key), |task| Ok(task.project))?;
        let mut row = AssessmentRow {
            key: Key::NEW,
            id: writer.new_id(),
            live: true,
            project,
            task: task.map(|task| task.key),
            run: run.map(|run| run.id),
            skill: self.skill,
            goal: self.goal,
            actor: writer.caller.actor.clone(),
            created_at: writer.now,
            reason: self.reason,
            surprises: Json(self.surprises),
            critiques: Json(self.critiques),
            follow_ups: Json::default(),
        };
        for follow_up in &self.follow_ups {
            let number = writer.follow_up(&row, follow_up)?;
            if !row.follow_ups.0.contains(&number) {
                row.follow_ups.0.push(number);
            }
        }
        let row = writer.create(row)?;
        let subject =
            Subject { project: Some(project), task: row.task, entity: Entity::Assessment, id: row.id };
        writer.announce(
            subject,
            EventAction::Reported,
            format!("Assessed the skill {}: {}", row.skill, row.goal),
        )?;
        writer.present_assessment(row)
    }
}

impl Writer<'_> {
    fn follow_up(&mut self, assessment: &AssessmentRow, words: &str) -> Result<TaskNumber> {
        let gist = text::start(&text::squeezed(words).to_lowercase(), 900);
        let mut key = String::new();
        // What was done once and is noticed again is new work.
        for time in 1.. {
            key = format!("follow-up:{time}:{gist}");
            match self.store.task_with_key(assessment.project, &key)? {
                Some(known) if self.task(known)?.standing().is_open() => return Ok(known),
                Some(_) => {}
                None => break,
            }
        }
        let origin = assessment.task.map(|task| format!(" on {task}")).unwrap_or_default();
        let fields = TaskFields {
            title: text::start(words.trim().lines().next().unwrap_or_default(), 120),
            description: format!(
                "{}\n\nNoticed while following the skill `{}`{origin}.",
                words.trim(),
                assessment.skill
            ),
            source: "assessment".to_owned(),
            external_ref: assessment.id.to_string(),
            labels: vec![NEEDS_TRIAGE.to_owned()],
            ..TaskFields::default()
        };
        let record = TaskRecord { fields, ..TaskRecord::default() };
        record.check()?;
        let task = self.add_task(assessment.project, record, Some(key), None)?.key;
        assessment.task.map(|origin| self.set_dependency(task, origin, true)).transpose()?;
        Ok(task)
    }
}

/// Newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListAssessments {
    pub skill: Option<SkillName>,
    pub task: Option<TaskRef>,
    pub since: Since,
    /// All of them, if there is none.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assessments {
    pub page: Page,
    pub assessments: Vec<Assessment>,
}

impl Query for ListAssessments {
    type Reply = Assessments;

    fn run(self, reader: &Reader) -> Result<Assessments> {
        let task = self.task.map(|task| reader.task(task)).transpose()?;
        let scope = task.as_ref().map_or_else(|| reader.scope(), |task| Ok(Some(task.project)))?;
        let mut rows = reader.store.assessments(scope, self.since.start(reader.now))?;
        rows.retain(|row| {
            self.skill.as_ref().is_none_or(|skill| *skill == row.skill)
                && task.as_ref().is_none_or(|task| row.task == Some(task.key))
        });
        let total = rows.len();
        rows.truncate(self.limit.unwrap_or(total));
        let page = Page { count: rows.len(), total };
        Ok(Assessments {
            page,
            assessments: rows.into_iter().map(|row| reader.present_assessment(row)).collect::<Result<_>>()?,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReportOnSkills {
    pub skill: Option<SkillName>,
    pub since: Since,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkillReport {
    /// By name.
    pub skills: Vec<SkillRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkillRecord {
    pub skill: SkillName,
    pub assessments: usize,
    pub yes: usize,
    pub partial: usize,
    pub no: usize,
    /// The share of `yes`, from 0 to 1. Null without an assessment.
    pub success_rate: Option<f64>,
    /// Runs that were to follow the skill, and ended without an assessment.
    pub unassessed_runs: usize,
    pub follow_ups: usize,
    /// The five most frequent of each.
    pub surprises: Vec<Theme>,
    pub critiques: Vec<Theme>,
}

impl Query for ReportOnSkills {
    type Reply = SkillReport;

    fn run(self, reader: &Reader) -> Result<SkillReport> {
        const THEMES: usize = 5;
        let (scope, since) = (reader.scope()?, self.since.start(reader.now));
        let mut by_skill: BTreeMap<SkillName, (Vec<AssessmentRow>, usize)> = BTreeMap::new();
        for row in reader.store.assessments(scope, since)? {
            by_skill.entry(row.skill.clone()).or_default().0.push(row);
        }
        for run in reader
            .store
            .runs_without_assessment(scope, since)?
            .into_iter()
            .filter(|run| run.outcome.had_its_chance())
        {
            by_skill.entry(run.skill).or_default().1 += 1;
        }
        by_skill.retain(|skill, _| self.skill.as_ref().is_none_or(|only| only == skill));
        let record = |(skill, (rows, unassessed_runs)): (SkillName, (Vec<AssessmentRow>, usize))| {
            let [yes, partial, no] =
                Achieved::ALL.map(|goal| rows.iter().filter(|row| row.goal == goal).count());
            let themes = |list: fn(&AssessmentRow) -> &Vec<String>| {
                Theme::gather(rows.iter().flat_map(list)).into_iter().take(THEMES).collect()
            };
            SkillRecord {
                skill,
                assessments: rows.len(),
                yes,
                partial,
                no,
                success_rate: (!rows.is_empty()).then(|| yes as f64 / rows.len() as f64),
                unassessed_runs,
                follow_ups: rows.iter().map(|row| row.follow_ups.0.len()).sum(),
                surprises: themes(|row| &row.surprises.0),
                critiques: themes(|row| &row.critiques.0),
            }
        };
        Ok(SkillReport { skills: by_skill.into_iter().map(record).collect() })
    }
}
