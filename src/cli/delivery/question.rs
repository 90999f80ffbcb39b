//! `backlog question`

use clap::Subcommand;

use crate::{
    cli::{
        Session,
        input::Body,
        table::{blocks, entry},
    },
    model::{Id, Report, Result, TaskRef},
    ops::delivery::{AnswerQuestion, AskQuestion, ListQuestions},
    render::plain,
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum QuestionCommand {
    /// Ask a person; the task is not ready until they answer
    #[command(
        after_help = "Example:\n  backlog question ask --task TASK-4 \"Which currency?\" --option EUR --option GBP"
    )]
    Ask {
        #[command(flatten)]
        text: Body,
        /// The task
        #[arg(long, value_name = "REF")]
        task: TaskRef,
        /// An answer to choose
        #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
        option: Vec<String>,
    },
    /// Answer in words, or with an option's number
    Answer {
        id: Id,
        #[command(flatten)]
        text: Body,
        /// Also return the task to To do, if it is in Blocked
        #[arg(long)]
        unblock: bool,
    },
    /// Show the open questions, oldest first
    List {
        /// All the questions of one task
        #[arg(long, value_name = "REF")]
        task: Option<TaskRef>,
        /// Answered questions too
        #[arg(long)]
        all: bool,
    },
}

impl QuestionCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Ask { text, task, option } => session
                .change(AskQuestion { task, text: text.required()?, options: option }, |asked| {
                    format!("question {} asked on {}", asked.id, asked.task)
                }),
            Self::Answer { id, text, unblock } => session
                .change(AnswerQuestion { id, text: text.required()?, unblock }, |asked| {
                    format!("question on {} answered", asked.task)
                }),
            Self::List { task, all } => {
                session.show(ListQuestions { task, include_answered: all }, |list, canvas| {
                    let questions = list.questions.iter().map(|asked| {
                        let heading = [
                            vec![plain(format!("{} ", asked.task))],
                            canvas.byline(&asked.actor, asked.created_at),
                        ]
                        .concat();
                        entry(
                            canvas,
                            heading.into(),
                            asked.id,
                            &Report::Question(asked.question.clone()).body(),
                        )
                    });
                    blocks(canvas, questions, "No questions.")
                })
            }
        }
    }
}
