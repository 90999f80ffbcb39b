//! `backlog criteria`

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::{
    cli::{Session, input::prose},
    model::{Result, TaskRef, Verdict},
    ops::delivery::{AddCriterion, CheckCriteria, Criteria, ListCriteria, MarkCriterion},
    render::{Line, task::Canvas},
    workspace::Uploads,
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum CriteriaCommand {
    /// List a task's criteria: the checkboxes of its description, or else the items of its lists
    List {
        #[arg(value_name = "REF")]
        task: TaskRef,
    },
    /// Add criteria to a task's description
    #[command(after_help = "Example:\n  backlog criteria add TASK-4 \"A basket survives 30 idle minutes\"")]
    Add {
        #[arg(value_name = "REF")]
        task: TaskRef,
        #[arg(value_name = "TEXT", required = true, value_parser = prose)]
        texts: Vec<String>,
    },
    /// Tick criteria
    Check(Numbered),
    /// Untick criteria
    Uncheck(Numbered),
    /// Give your own verdict as a tester, as p and f do in the walk
    Mark {
        #[arg(value_name = "REF")]
        task: TaskRef,
        #[arg(value_name = "N")]
        number: usize,
        /// pass or fail
        verdict: Verdict,
        /// What you saw; a failure needs it
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        note: Option<String>,
        /// A file that shows it
        #[arg(long, value_name = "FILE")]
        attach: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct Numbered {
    #[arg(value_name = "REF")]
    task: TaskRef,
    #[arg(value_name = "N", required = true, value_delimiter = ',')]
    numbers: Vec<usize>,
}

impl CriteriaCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        let criteria = match self {
            Self::List { task } => session.read(ListCriteria { task }),
            Self::Add { task, texts } => session.write(AddCriterion { task, texts }),
            Self::Check(Numbered { task, numbers }) => {
                session.write(CheckCriteria { task, numbers, checked: true })
            }
            Self::Uncheck(Numbered { task, numbers }) => {
                session.write(CheckCriteria { task, numbers, checked: false })
            }
            Self::Mark { task, number, verdict, note, attach } => {
                let mut uploads = Uploads::default();
                let file = attach.map(|path| uploads.add(&path, None)).transpose()?;
                let (handle, caller) = session.handle()?;
                uploads.send(
                    handle,
                    caller,
                    MarkCriterion { task, number, text: None, verdict, note: note.unwrap_or_default(), file },
                )
            }
        };
        session.output.show(&criteria?, text)
    }
}

fn text(list: &Criteria, canvas: Canvas) -> Vec<Line> {
    if list.criteria.is_empty() {
        return vec![canvas.theme.muted("No criteria.").into()];
    }
    list.criteria.iter().flat_map(|one| canvas.criterion(one)).collect()
}
