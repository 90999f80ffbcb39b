//! The commands for skills, and those that skills call.

mod assessment;
mod goal;
mod skill;

use clap::Subcommand;

use super::{Call, Group};
use crate::model::Result;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum SkillsCommand {
    /// List, read, start and check skills
    Skill(Group<skill::SkillCommand>),
    /// Write the skills where your coding agents look for them
    #[command(visible_alias = "install-skill")]
    InstallSkills(skill::InstallArgs),
    /// Record how a skill did, and see how skills fare
    Assessment(Group<assessment::AssessmentCommand>),
    /// Seed and follow a goal of several checkpoints
    Goal(Group<goal::GoalCommand>),
}

impl SkillsCommand {
    pub fn run(self, call: Call) -> Result<()> {
        match self {
            Self::Skill(group) => group.command.run(call.output),
            Self::InstallSkills(args) => skill::install(&args, call.output),
            Self::Assessment(group) => call.on_board(|session| group.command.run(session)),
            Self::Goal(group) => call.on_board(|session| group.command.run(session)),
        }
    }
}
