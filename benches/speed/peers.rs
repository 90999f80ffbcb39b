//! Taskwarrior 2 and Backlog.md on the same tasks. `TASKWARRIOR` and `BACKLOG_MD` name their programs.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde::Deserialize;

use crate::{
    Bench, Target,
    measure::{Sample, percentile},
    seed::RARE_WORD,
};

#[derive(Deserialize)]
struct Issue {
    title: String,
    description: String,
    status: String,
    labels: Vec<String>,
}

struct Peer {
    name: &'static str,
    variable: &'static str,
    /// Writes its own files, which is much quicker than adding the tasks through it.
    fill: fn(&Path, &mut dyn Iterator<Item = (usize, Issue)>),
    /// Show one, list fifty, search for a rare word, add one.
    commands: [&'static str; 4],
}

const PEERS: [Peer; 2] = [
    Peer {
        name: "Taskwarrior",
        variable: "TASKWARRIOR",
        fill: fill_taskwarrior,
        commands: ["1 export", "export next limit:50", "/{rare}/ export", "add New"],
    },
    Peer {
        name: "Backlog.md",
        variable: "BACKLOG_MD",
        fill: fill_backlog_md,
        commands: [
            "task view 1 --plain",
            "task list --plain --limit 50",
            "search {rare} --plain",
            "task create New",
        ],
    },
];

fn fill_taskwarrior(home: &Path, issues: &mut dyn Iterator<Item = (usize, Issue)>) {
    fs::write(
        home.join(".taskrc"),
        format!("data.location={}\nverbose=nothing\nconfirmation=off\n", home.display()),
    )
    .unwrap();
    let mut files = ["pending", "completed"]
        .map(|status| (status, File::create(home.join(format!("{status}.data"))).unwrap()));
    for (number, issue) in issues {
        let (status, file) = &mut files[usize::from(issue.status == "closed")];
        let (title, text, tags) = (issue.title, issue.description.replace('\n', " "), issue.labels.join(","));
        let end = if *status == "completed" { r#" end:"1700000001""# } else { "" };
        let uuid = format!("00000000-0000-4000-8000-{number:012}");
        let line = format!(
            r#"[annotation_1700000000:"{text}" description:"{title}"{end} entry:"1700000000" status:"{status}" tags:"{tags}" uuid:"{uuid}"]"#
        );
        writeln!(file, "{line}").unwrap();
    }
}

fn fill_backlog_md(home: &Path, issues: &mut dyn Iterator<Item = (usize, Issue)>) {
    let tasks = home.join("backlog/tasks");
    fs::create_dir_all(&tasks).unwrap();
    // Without git, which is its quickest setting.
    fs::write(home.join("backlog/config.yml"), "project_name: Bench\nfilesystem_only: true\nremote_operations: false\ncheck_active_branches: false\n").unwrap();
    for (number, Issue { title, description, status, labels }) in issues {
        let status = if status == "closed" { "Done" } else { "To Do" };
        let text = format!(
            "---\nid: TASK-{number}\ntitle: {title:?}\nstatus: {status}\ncreated_date: '2023-11-14'\nlabels: {labels:?}\n---\n\n## Description\n\n{description}\n"
        );
        fs::write(tasks.join(format!("task-{number} - Task.md")), text).unwrap();
    }
}

/// Nothing, if it takes over ten seconds.
fn time_at_most(command: &mut Command) -> Option<Duration> {
    let start = Instant::now();
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).status().unwrap();
    assert!(matches!(status.code(), Some(0 | 124)), "{command:?} failed");
    status.success().then(|| start.elapsed())
}

pub fn run(bench: &mut Bench) {
    let programs = PEERS.iter().filter_map(|peer| Some((peer, std::env::var_os(peer.variable)?)));
    for (peer, program) in programs.filter(|_| bench.table.wants("Peer")).collect::<Vec<_>>() {
        let home = tempfile::tempdir_in(&bench.folder).unwrap();
        let lines =
            BufReader::new(File::open(bench.folder.join("issues.jsonl")).unwrap()).lines().take(bench.tasks);
        (peer.fill)(
            home.path(),
            &mut (1..).zip(lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap())),
        );
        for (what, line) in
            ["show one", "list 50", "search for a rare word", "add one"].into_iter().zip(peer.commands)
        {
            let mut command = Command::new("timeout");
            command.arg("10").arg(&program).args(line.replace("{rare}", RARE_WORD).split(' '));
            command.current_dir(home.path()).env("HOME", home.path());
            let times: Option<Vec<_>> = (0..3).map(|_| time_at_most(&mut command)).collect();
            let sample = times
                .map_or(Sample::Missing("over 10 s"), |times| bench.floor.against(percentile(times, 50)));
            bench.table.add(&format!("Peer {}: {what}", peer.name), Target(None, "R"), sample);
        }
    }
}
