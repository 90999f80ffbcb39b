//! The reference pages are generated from the code. `UPDATE_DOCS=1 cargo test docs` writes them again.

use std::{fmt::Write, path::Path};

use clap::{Arg, Command, CommandFactory, Parser as _, error::ErrorKind};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
fn assert_current(name: &str, generated: &str) {
    let path = root().join("docs").join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == generated,
        "docs/{name} is out of date: run `UPDATE_DOCS=1 cargo test docs`"
    );
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>, page: &mut String) {
    let row = |arg: &Arg| {
        let short = arg.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
        let default = arg
            .get_default_values()
            .first()
            .filter(|_| arg.get_action().takes_values())
            .map(|value| format!(" (default: {})", value.display()));
        format!(
            "| `{short}{arg}` | {}{} |\n",
            arg.get_help().map(ToString::to_string).unwrap_or_default().replace('*', "\\*"),
            default.unwrap_or_default()
        )
    };
    let rows: String = arguments
        .filter(|arg| arg.get_id() != "help" && arg.get_id() != "version" || arg.get_action().takes_values())
        .filter(|arg| arg.get_help().is_some())
        .map(row)
        .collect();
    if !rows.is_empty() {
        write!(page, "\n| Argument | Meaning |\n|---|---|\n{rows}").unwrap();
    }
}

fn describe(command: &mut Command, depth: usize, page: &mut String) {
    let aliases: String = command.get_visible_aliases().map(|alias| format!(" Also `{alias}`.")).collect();
    let name = command.get_bin_name().unwrap().trim_start_matches("backlog ");
    write!(page, "\n{} {name}\n\n{}.{aliases}\n", "#".repeat(depth), command.get_about().unwrap()).unwrap();
    if !command.is_subcommand_required_set() {
        write!(page, "\n`{}`\n", command.render_usage().to_string().trim_start_matches("Usage: ")).unwrap();
        table(command.get_arguments().filter(|arg| !arg.is_global_set()), page);
        command
            .get_after_help()
            .into_iter()
            .for_each(|examples| write!(page, "\n```text\n{examples}\n```\n").unwrap());
    }
    command.get_subcommands_mut().for_each(|subcommand| describe(subcommand, depth + 1, page));
}

#[test]
fn the_command_reference_is_current() {
    let mut root = backlog::cli::Cli::command().disable_help_subcommand(true);
    root.build();
    let mut page = "# Commands\n\nThis page is generated from the code. A `REF` is `TASK-7`, `7` or a task's id. These options work with every command:\n".to_owned();
    table(root.get_arguments(), &mut page);
    root.get_subcommands_mut().for_each(|command| describe(command, 2, &mut page));
    assert_current("commands.md", &page);
}

#[test]
fn the_key_reference_is_current() {
    let intro = "# Keys\n\nThis page is generated from the code. `?` on any screen lists the keys that work there, and `ctrl-c` always quits.\n[Configuration](configuration.md#keys-and-colours) shows how to change them.\n";
    assert_current("keys.md", &format!("{intro}{}", backlog::tui::key_reference()));
}

fn markdown_under(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let pages = entries.flat_map(|path| if path.is_dir() { markdown_under(&path) } else { vec![path] });
    pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Each command in a code block or a code span, and whether it must be whole. In a sentence, one may be only named.
fn commands_in(text: &str) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    let mut is_in_block = false;
    for event in Parser::new_ext(text, pulldown_cmark::Options::ENABLE_TABLES) {
        let (code, is_whole) = match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                is_in_block = !is_in_block;
                continue;
            }
            Event::Text(code) if is_in_block => (code, true),
            Event::Code(code) => (code, false),
            _ => continue,
        };
        for line in code.lines().filter(|line| !line.contains("[OPTIONS]")) {
            // It may follow a cron line's times, `run:` or a program's folder.
            let opens = |(at, _): &(usize, &str)| {
                line[..*at].trim().is_empty()
                    || ["bin ", "bin/", "run: "].iter().any(|lead| line[..*at].ends_with(lead))
            };
            let command = line.match_indices("backlog ").find(opens).map(|(at, _)| &line[at..]);
            let ends = ["   ", " | ", " > ", " >> ", " # "];
            found.extend(command.map(|command| {
                (ends.iter().fold(command, |line, end| line.split(end).next().unwrap()).to_owned(), is_whole)
            }));
        }
    }
    found
}

#[test]
fn every_command_in_the_docs_and_skills_parses_and_every_link_leads_somewhere() {
    let folders =
        ["docs", "skills", "src/agents"].map(|folder| markdown_under(&root().join(folder))).concat();
    let mut examples = 0;
    for page in folders.into_iter().chain(["README.md", "CHANGELOG.md"].map(|name| root().join(name))) {
        let text = std::fs::read_to_string(&page).unwrap();
        for (command, is_whole) in commands_in(&text) {
            let words = shlex::split(&command.replace("{name}", "mine"))
                .unwrap_or_else(|| panic!("{}: {command}", page.display()));
            let words = words.iter().map(|word| match word.as_str() {
                "REF" | "{task}" if !command.contains(" -- ") => "TASK-1",
                "ID" => "01JD0000000000000000000000",
                word => word,
            });
            let may_be_cut = !is_whole && !command.contains("REF");
            match backlog::cli::Cli::try_parse_from(words).map_err(|error| (error.kind(), error)) {
                Ok(_) | Err((ErrorKind::DisplayHelp, _)) => examples += 1,
                Err((
                    ErrorKind::MissingRequiredArgument | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand,
                    _,
                )) if may_be_cut => {}
                Err((_, error)) => panic!("{}: {command}\n{error}", page.display()),
            }
        }
        for target in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.contains("://"))
        {
            assert!(
                page.with_file_name(target).exists() || target.is_empty(),
                "{} links to {target}",
                page.display()
            );
        }
    }
    assert!(examples > 250, "only {examples}");
}
