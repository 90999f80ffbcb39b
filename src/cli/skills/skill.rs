//! `backlog skill` and `backlog install-skills`

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Serialize;

use crate::{
    agents::skills::{
        self, Fault, FileState, Installation, Installed, Linted, Reach, Severity, Skill, Summary,
    },
    cli::{
        Output, input,
        table::{blocks, cell, table},
    },
    model::{Error, Result, text},
    render::{Line, Tone, plain, task::Canvas},
    workspace::Home,
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum SkillCommand {
    /// List the built-in skills
    List,
    /// Print a built-in skill, or one of its references
    #[command(
        after_help = "Examples:\n  backlog skill show task-cycle\n  backlog skill show task-cycle references/qa.md"
    )]
    Show {
        name: String,
        /// A file that the skill links to
        file: Option<String>,
    },
    /// Start a skill of your own, in the required shape
    #[command(after_help = "Example:\n  backlog skill new .claude/skills/release-notes")]
    New {
        /// The folder to make; its name is the skill's
        path: PathBuf,
    },
    /// Check skills for their shape, the Agent Skills limits, and broken links
    Lint {
        /// A skill's folder, or a folder of skills [default: the built-in ones]
        path: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct InstallArgs {
    /// Replace files that differ from ours
    #[arg(long)]
    force: bool,
    /// Only say what would be written
    #[arg(long)]
    dry_run: bool,
    /// Install for all four tools, found or not
    #[arg(long)]
    all: bool,
    /// Only this skill
    #[arg(long, value_name = "NAME")]
    skill: Vec<String>,
    /// Into this repository, instead of your home folder
    #[arg(long)]
    local: bool,
}

impl SkillCommand {
    pub fn run(self, output: &mut Output) -> Result<()> {
        #[derive(Serialize)]
        struct Listed {
            skills: Vec<Summary>,
        }
        #[derive(Serialize)]
        struct Shown {
            #[serde(flatten)]
            summary: Summary,
            text: &'static str,
        }
        match self {
            Self::List => output.show(
                &Listed { skills: Skill::all().map(Skill::summary).collect::<Result<_>>()? },
                |list, canvas| {
                    let row = |skill: &Summary| {
                        [
                            cell(&skill.name),
                            cell(
                                skill.description.split_inclusive(". ").next().unwrap_or_default().trim_end(),
                            ),
                        ]
                    };
                    table(canvas, ["NAME", "DESCRIPTION"], list.skills.iter().map(row), "")
                },
            ),
            Self::Show { name, file } => {
                let skill = Skill::named(&name)?;
                output.show(&Shown { summary: skill.summary()?, text: skill.file(file.as_deref())? }, |shown, canvas| {
                    let way = (file.is_none() && shown.summary.files.len() > 1)
                        .then(|| canvas.theme.muted(format!("To read a file that is linked above: backlog skill show {name} references/FILE.md")));
                    let lines = shown.text.lines().map(|line| Line::from(plain(line)));
                    lines.chain(way.into_iter().flat_map(|way| [Line::default(), way.into()])).collect()
                })
            }
            Self::New { path } => {
                output.done("new", &format!("wrote {}", skills::scaffold(&path)?.display()))
            }
            Self::Lint { path } => lint(
                path.map_or_else(|| Ok(skills::lint_embedded()), |path| skills::lint_path(&path))?,
                output,
            ),
        }
    }
}

fn lint(linted: Linted, output: &mut Output) -> Result<()> {
    let errors = linted.faults.iter().filter(|fault| fault.severity == Severity::Error).count();
    if errors > 0 {
        let faults: Vec<_> = linted.faults.iter().map(Fault::to_string).collect();
        let message = format!("lint found {}:\n{}", text::count(errors, "error"), faults.join("\n"));
        return Err(Error::invalid(message, "`backlog skill new NAME` writes a skill that has the shape"));
    }
    output.show(&linted, |Linted { skills, faults }, canvas| {
        let passed = vec![
            canvas.theme.span(Tone::Good, "✓ "),
            plain(format!("{} passed", text::count(skills.len(), "skill"))),
        ];
        faults
            .iter()
            .map(|fault| canvas.theme.span(Tone::Warning, fault.to_string()).into())
            .chain([passed.into()])
            .collect()
    })
}

pub(super) fn install(args: &InstallArgs, output: &mut Output) -> Result<()> {
    let named = input::names(&args.skill);
    let order = Installation {
        skills: if named.is_empty() {
            Skill::all().collect()
        } else {
            named.iter().map(|name| Skill::named(name)).collect::<Result<_>>()?
        },
        reach: if args.local { Reach::Local } else { Reach::User },
        all: args.all,
        force: args.force,
        dry_run: args.dry_run,
    };
    output.show(&skills::install(&Home::load()?, &order)?, installed_text)
}

fn installed_text(installed: &Installed, canvas: Canvas) -> Vec<Line> {
    let theme = canvas.theme;
    let targets = installed.targets.iter().map(|target| {
        let tools: Vec<_> = target.tools.iter().map(|tool| tool.as_str()).collect();
        let skills = target.files.chunk_by(|a, b| a.skill == b.skill).map(|files| {
            let have = |state| files.iter().filter(move |file| file.state == state);
            let stale: Vec<_> =
                have(FileState::OutOfDate).filter_map(|file| file.path.file_name()?.to_str()).collect();
            let (tone, words) = match (
                have(FileState::Replaced).count(),
                have(FileState::Written).count(),
                installed.dry_run,
            ) {
                _ if !stale.is_empty() => (
                    Tone::Warning,
                    format!("skipped, out of date or edited: {}; --force replaces", stale.join(", ")),
                ),
                (0, 0, _) => (Tone::Muted, "up to date".to_owned()),
                (0, _, is_dry) => {
                    (Tone::Good, if is_dry { "would be written" } else { "written" }.to_owned())
                }
                (_, _, is_dry) => {
                    (Tone::Good, if is_dry { "would be replaced" } else { "replaced" }.to_owned())
                }
            };
            Line::from(vec![plain(format!("  {:<23}", files[0].skill)), theme.span(tone, words)])
        });
        [canvas.heading(format!("{} for {}", target.folder.display(), tools.join(", ")))]
            .into_iter()
            .chain(skills)
            .collect()
    });
    let strays = installed.strays.iter().map(|path| {
        theme.span(Tone::Warning, format!("{} is another copy; remove it", path.display())).into()
    });
    blocks(
        canvas,
        targets.chain([strays.collect::<Vec<_>>()]).filter(|block: &Vec<Line>| !block.is_empty()),
        "",
    )
}
