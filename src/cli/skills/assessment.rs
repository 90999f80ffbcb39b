//! `backlog assessment`

use clap::{Args, Subcommand};

use crate::{
    cli::{
        Session, input,
        table::{blocks, cut_note},
    },
    model::{Achieved, Assessment, Result, SkillName, TaskNumber, TaskRef},
    ops::{
        assessment::{AddAssessment, ListAssessments, ReportOnSkills},
        insight::Since,
    },
    render::{Line, Tone, plain, task::Canvas},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum AssessmentCommand {
    /// Record how following a skill went
    #[command(
        after_help = "Example:\n  backlog assessment add --skill task-cycle --task TASK-4 --goal partial --reason \"No browser here\" --follow-up \"Add Playwright to CI\""
    )]
    Add {
        /// The skill that was followed
        #[arg(long, value_name = "NAME")]
        skill: SkillName,
        /// Whether it did what it was called for: yes, no or partial
        #[arg(long, value_name = "ANSWER")]
        goal: Achieved,
        /// Why, in one line
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        reason: Option<String>,
        #[command(flatten)]
        file: input::FromFile,
        /// The task that it was used on [default: the run's]
        #[arg(long, value_name = "REF")]
        task: Option<TaskRef>,
        /// Something that the skill did not foresee
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        surprise: Vec<String>,
        /// Work that is left; each becomes a task labelled needs-triage
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        follow_up: Vec<String>,
        /// Something in the skill's text that made the work harder
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        critique: Vec<String>,
    },
    /// List assessments, newest first
    List {
        #[command(flatten)]
        which: Which,
        /// Only this task's
        #[arg(long, value_name = "REF")]
        task: Option<TaskRef>,
        /// How many to list; 0 lists all
        #[arg(long, default_value = "20", allow_negative_numbers = true, value_name = "N")]
        limit: i64,
    },
    /// Show each skill's success rate, and its recurring surprises and critiques
    Report(Which),
}

#[derive(Args)]
pub struct Which {
    /// Only this skill
    #[arg(long, value_name = "NAME")]
    skill: Option<SkillName>,
    /// A length such as 7d, a date, or all
    #[arg(long, default_value = "all")]
    since: Since,
}

impl AssessmentCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Add { skill, goal, reason, file, task, surprise, follow_up, critique } => {
                let reason = file.or_required(reason, "--reason")?;
                let request = AddAssessment {
                    skill,
                    goal,
                    reason,
                    task,
                    surprises: surprise,
                    follow_ups: follow_up,
                    critiques: critique,
                };
                session.change(request, |added| match added.follow_ups.as_slice() {
                    [] => format!("assessed {}", added.skill),
                    tasks => {
                        format!("assessed {}; to be triaged: {}", added.skill, TaskNumber::join(tasks, ", "))
                    }
                })
            }
            Self::List { which: Which { skill, since }, task, limit } => session.show(
                ListAssessments { skill, task, since, limit: input::limit(limit) },
                |list, canvas| {
                    let entries = list.assessments.iter().map(|one| entry(one, canvas));
                    blocks(
                        canvas,
                        entries.chain(cut_note(&list.page, canvas).map(|note| vec![note])),
                        "No assessments yet.",
                    )
                },
            ),
            Self::Report(Which { skill, since }) => {
                session.show(ReportOnSkills { skill, since }, |report, canvas| {
                    blocks(
                        canvas,
                        report.skills.iter().map(|record| canvas.skill_record(record)),
                        "No assessments yet.",
                    )
                })
            }
        }
    }
}

fn entry(one: &Assessment, canvas: Canvas) -> Vec<Line> {
    let tone = match one.goal {
        Achieved::Yes => Tone::Good,
        Achieved::Partial => Tone::Warning,
        Achieved::No => Tone::Bad,
    };
    let task = one.task.map(|task| format!("{task}  ")).unwrap_or_default();
    let lead = [
        canvas.theme.span(Tone::Heading, one.skill.as_str()),
        canvas.theme.span(tone, format!("  {}  ", one.goal)),
        plain(task),
    ];
    let follow_ups = Some(TaskNumber::join(&one.follow_ups, ", ")).filter(|tasks| !tasks.is_empty());
    let remarks = [("Reason", &one.reason)]
        .into_iter()
        .chain(one.surprises.iter().map(|words| ("Surprise", words)))
        .chain(one.critiques.iter().map(|words| ("Critique", words)))
        .chain(follow_ups.iter().map(|tasks| ("Follow-up", tasks)));
    [lead.into_iter().chain(canvas.byline(&one.actor, one.created_at)).collect()]
        .into_iter()
        .chain(remarks.flat_map(|(name, words)| canvas.field(name, &[plain(words)])))
        .chain(one.run.iter().flat_map(|run| canvas.field("Run", &canvas.run_heading(run).spans)))
        .collect()
}
