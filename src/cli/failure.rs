//! How a failure reaches the user: the cause and the next step on standard error, and an exit code.

use std::{
    error::Error as _,
    io::{self, Write},
    process::ExitCode,
};

use clap::{
    CommandFactory,
    error::{ContextKind, ErrorKind},
};
use serde::Serialize;

use super::{
    Cli,
    output::{Output, write_json},
};
use crate::model::{Error, ErrorCode, Result, text};

fn exit_code(code: ErrorCode) -> u8 {
    match code {
        ErrorCode::Invalid | ErrorCode::Failed | ErrorCode::BadDatabase => 1,
        ErrorCode::Usage => 2,
        ErrorCode::NotFound => 3,
        ErrorCode::Conflict | ErrorCode::Refused => 4,
        ErrorCode::Busy | ErrorCode::Unreachable => 5,
    }
}

pub(super) fn exit(outcome: Result<()>, output: &Output) -> ExitCode {
    match outcome {
        Err(error) if !output.closed => {
            // With standard error gone too, the exit code is all that is left to say it.
            let _ = report(&mut io::stderr().lock(), &error, output.json);
            exit_code(error.code).into()
        }
        _ => ExitCode::SUCCESS,
    }
}

fn report(out: &mut dyn Write, error: &Error, json: bool) -> io::Result<()> {
    #[derive(Serialize)]
    struct Failure<'a> {
        error: &'a Error,
    }
    if json {
        return write_json(out, &Failure { error }, false);
    }
    writeln!(out, "error: {}", text::block(&error.message))?;
    for clash in &error.clashes {
        writeln!(
            out,
            "--- the stored {0}\n{1}\n--- your {0}\n{2}\n---",
            clash.field,
            text::block(&clash.stored),
            text::block(&clash.yours)
        )?;
    }
    writeln!(out, "hint: {}", text::block(&error.hint))
}

/// Prints help that was asked for, and turns any other complaint of the parser into our kind of error.
pub(super) fn from_parser(complaint: &clap::Error, output: &mut Output) -> Result<()> {
    output.json = std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json");
    let rendered = complaint.render();
    let is_help = matches!(
        complaint.kind(),
        ErrorKind::DisplayHelp
            | ErrorKind::DisplayVersion
            | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
    );
    if is_help {
        let styled = output.theme.has_color;
        return output.stream(|out| {
            if styled { write!(out, "{}", rendered.ansi()) } else { write!(out, "{rendered}") }
        });
    }
    if let Some(ours) = complaint.source().and_then(|source| source.downcast_ref::<Error>()) {
        let flag = complaint.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        return Err(match flag.split(' ').next() {
            Some(flag) if flag.starts_with("--") => ours.clone().at(flag),
            _ => ours.clone(),
        });
    }
    let rendered = rendered.to_string();
    let mut paragraphs = rendered.split("\n\n").map(text::squeezed);
    let message = paragraphs.next().unwrap_or_default();
    let hints = paragraphs.filter_map(|paragraph| match paragraph.split_once(": ") {
        Some(("tip", tip)) => Some(tip.replace(" tip: ", "; ")),
        Some(("Usage", usage)) => Some(format!("usage: {usage}")),
        _ => None,
    });
    let hint: Vec<_> = hints.chain(["see --help".to_owned()]).collect();
    // To Claude Code, a hook's exit code 2 means that the agent must not stop.
    let named = Cli::command().ignore_errors(true).try_get_matches();
    let is_hook = named.is_ok_and(|matches| matches.subcommand_name() == Some("hook"));
    let code = if is_hook { ErrorCode::Invalid } else { ErrorCode::Usage };
    Err(Error::new(code, message.trim_start_matches("error: "), hint.join("; ")))
}
