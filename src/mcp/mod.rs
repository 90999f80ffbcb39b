//! `backlog mcp serve`: the board as tools for an agent, over standard input and output.

mod delivery;
mod notes;
mod server;
mod stdio;
mod tasks;
mod tool;

pub use server::serve;

use self::tool::Tool;

fn tools() -> Vec<Tool> {
    tasks::tools().into_iter().chain(delivery::tools()).chain(notes::tools()).collect()
}
