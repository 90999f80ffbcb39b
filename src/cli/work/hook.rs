//! `backlog hook`

use std::io::{self, IsTerminal, Read};

use clap::Subcommand;

use crate::{
    agents::hooks::{self, HookInput},
    cli::{Output, output::write_json},
    model::{Error, Result, text},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum HookCommand {
    /// Claude Code's Stop hook: send the agent back to its prompt until it makes a promise
    Stop,
    /// Claude Code's SessionStart hook: print the task's context
    SessionStart,
    /// Let the agent in this checkout exit, whatever it says
    Release,
}

fn input() -> Result<HookInput> {
    const MOST_BYTES: u64 = 64 * 1024 * 1024;
    if io::stdin().is_terminal() {
        return Ok(HookInput::default());
    }
    serde_json::from_reader(io::stdin().lock().take(MOST_BYTES))
        .map_err(|cause| Error::invalid(format!("the hook's input is not Claude Code's: {cause}"), ""))
}

impl HookCommand {
    pub fn run(self, output: &mut Output) -> Result<()> {
        let outcome = match self {
            Self::Release => {
                return output.done("release", &format!("the agent on {} may exit", hooks::release()?));
            }
            Self::Stop => input().and_then(|input| hooks::stop(&input)).and_then(|block| {
                output.stream(|out| block.iter().try_for_each(|block| write_json(out, block, false)))
            }),
            Self::SessionStart => {
                input().and_then(|input| hooks::session_start(&input)).and_then(|context| {
                    output.stream(|out| {
                        context.iter().try_for_each(|context| write!(out, "{}", text::block(context)))
                    })
                })
            }
        };
        // No fault of ours may hold an agent.
        outcome.unwrap_or_else(|error| output.note(&error.message));
        Ok(())
    }
}
