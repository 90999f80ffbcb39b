//! `backlog serve` and `backlog team`

use std::{io, path::PathBuf};

use clap::{Args, Subcommand};
use serde::Serialize;

use crate::{
    cli::Output,
    model::{Actor, Error, Result, text::is_control},
    ops::wire::{self, Access, Hello},
    workspace::{Choices, Setup, Workspace, read_text},
};

#[derive(Args)]
pub struct ServeArgs {
    /// Speak on standard input and output
    #[arg(long, required = true)]
    stdio: bool,
    /// Refuse every write
    #[arg(long)]
    read_only: bool,
    /// Open whichever database the client names; only for one who has a shell here anyway
    #[arg(long, conflicts_with_all = ["db", "profile", "actor", "read_only"])]
    any_board: bool,
}

pub(super) fn serve(args: &ServeArgs, choices: Choices) -> Result<()> {
    // Only the command line pins the actor: the environment may be the client's.
    let access = Access { actor: choices.actor.clone(), read_only: args.read_only };
    wire::serve(io::stdin(), io::stdout().lock(), &access, |Hello { path, creates }| {
        if args.any_board {
            let workspace = Workspace::find(Choices { db: Some(path.clone()), ..choices })?;
            return workspace.open_file(if *creates { Setup::Always } else { Setup::Never });
        }
        let workspace = Workspace::find(choices)?;
        let own = workspace.file("serving a board")?;
        if workspace.home.resolve(path)? != own {
            return Err(Error::refused(
                format!("this key opens only {}", own.display()),
                "put that path in the address",
            ));
        }
        workspace.open_file(Setup::Never)
    })
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TeamCommand {
    /// Print a line for authorized_keys that lets a key use this board, as --as, and do nothing else
    #[command(after_help = "Example, on the machine that has the board:
  backlog team key sam.pub --as human:sam >> ~/.ssh/authorized_keys")]
    Key {
        /// The public key's file; - is standard input
        key: PathBuf,
        /// Let it only read
        #[arg(long)]
        read_only: bool,
    },
}

#[derive(Serialize)]
struct KeyLine {
    line: String,
    actor: Actor,
    database: PathBuf,
}

impl TeamCommand {
    pub fn run(self, choices: Choices, output: &mut Output) -> Result<()> {
        let Self::Key { key, read_only } = self;
        // A slip here would make a person of an agent.
        let actor = choices.actor.clone().filter(|_| choices.kind_is_named);
        let actor = actor.ok_or_else(|| {
            Error::usage("it is not said whose key this is", "pass --as human:NAME or --as ai:NAME")
        })?;
        let key = public_key(&read_text(&key)?)?;
        let workspace = Workspace::find(choices)?;
        let database = workspace.file("adding a key")?.to_owned();
        workspace.open_file(Setup::Never)?;
        let program = crate::agents::own_program()?;
        let (program, path, name) =
            (program.to_string_lossy(), database.to_string_lossy(), actor.to_string());
        let words = [&*program, "serve", "--stdio", "--db", &path, "--as", &name]
            .into_iter()
            .chain(read_only.then_some("--read-only"));
        let line = format!("restrict,command=\"{}\" {key}", forced_command(words)?);
        if !output.json && !output.quiet {
            output.note(&format!(
                "add this to ~/.ssh/authorized_keys here; its owner then uses --db ssh://USER@HOST{path}"
            ));
        }
        let reply = KeyLine { line, actor, database: database.clone() };
        output.show(&reply, |reply, _| vec![crate::render::plain(&reply.line).into()])
    }
}

/// The type, the key and its comment, and nothing that could add an option or a second key.
fn public_key(text: &str) -> Result<String> {
    let words: Vec<_> = text.split_whitespace().collect();
    let is_key = |key: &str| {
        key.starts_with("AAAA") && key.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c))
    };
    let is_type = |kind: &str| ["ssh-", "ecdsa-", "sk-"].iter().any(|start| kind.starts_with(start));
    match words[..] {
        [kind, key, ..]
            if is_type(kind) && is_key(key) && !text.trim().contains(|c| is_control(c) && c != '\t') =>
        {
            Ok(words.join(" "))
        }
        _ => Err(Error::invalid(
            "this is not one public key",
            "name a .pub file, such as id_ed25519.pub; a private key stays with its owner",
        )),
    }
}

/// sshd hands it to the account's shell, between double quotes of its own.
fn forced_command<'a>(words: impl Iterator<Item = &'a str>) -> Result<String> {
    let quoted = |word: &str| match word {
        _ if word.contains(|c| is_control(c) || "\"'\\".contains(c)) => Err(Error::invalid(
            format!("{word:?} has a quote, a backslash or a control code in it"),
            "use a plainer name",
        )),
        _ if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._:-".contains(c)) => Ok(word.to_owned()),
        _ => Ok(format!("'{word}'")),
    };
    Ok(words.map(quoted).collect::<Result<Vec<_>>>()?.join(" "))
}
