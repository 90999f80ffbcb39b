//! A kanban board in the terminal, for teams in which coding agents do much of the work and
//! people decide what is done. `docs/architecture.md` describes the layers; imports point down only.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable))]

pub mod agents;
pub mod cli;
pub mod demo;
mod folder;
pub mod mcp;
pub mod model;
pub mod ops;
pub mod render;
mod store;
pub mod transfer;
pub mod tui;
pub mod workspace;
