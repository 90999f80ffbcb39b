//! The command line's rows: whole processes, with `--json`.

use serde_json::json;

use crate::{
    Bench, Target,
    measure::{Sample, Unit, time, time_and_memory},
    seed::{COMMON_WORD, RARE_WORD, Random, add_history},
};

const RUNS: usize = 41;

/// In a command, `{task}` is a random task, `{new}` one that the benchmark added, `{run}` the run's
/// number, `{text}` 600 bytes of text, and `{plan}`, `{doc}` and `{file}` are ids. What stands before
/// a `;` runs untimed before each run, and `{made}` is the id that it printed.
const READS: &[(&str, Option<f64>)] = &[
    ("task show {task}", Some(1.25)),
    ("task list", Some(1.5)),
    ("task list --brief", Some(1.5)),
    ("task list --ready", Some(1.5)),
    ("task list --status done", Some(1.5)),
    ("task list --status todo --type bug", None),
    ("task list --label area7", None),
    ("task list --sort updated", None),
    ("task next", Some(1.5)),
    ("task tree 50", None),
    ("search {rare}", Some(1.5)),
    ("task list --search {rare}", Some(1.5)),
    ("search {common}", Some(3.0)),
    ("task list --search {common}", Some(3.0)),
    ("board", Some(3.0)),
    ("context {task}", Some(3.0)),
    ("context", Some(3.0)),
    ("inbox", Some(3.0)),
    ("status", None),
    ("read {task}", None),
    ("progress show --task {task}", None),
    ("run list", None),
    ("assessment list", None),
    ("assessment report", None),
    ("skill show task-cycle", None),
    ("skill lint", None),
    ("install-skills --all", None),
    ("criteria list {task}", None),
    ("report {task}", None),
    ("activity", None),
    ("comment list --task {task}", None),
    ("plan show {plan}", None),
    ("doc show {doc}", None),
    ("memory list", None),
    ("label list", None),
    ("project list", None),
    ("attachment fetch {file} --out -", None),
    ("sync", None),
    ("receipt list --task {task}", None),
    ("question list", None),
    ("time totals", None),
    ("plan list --task {task}", None),
    ("plan history {plan}", None),
    ("doc list", None),
    ("doc history {doc}", None),
    ("attachment list --task 1", None),
    ("project show {project}", None),
    ("project current", None),
    ("completion bash", None),
    ("man", None),
    ("skill list", None),
    ("mcp config codex", None),
    ("doctor upgrade", None),
    ("doctor restore", None),
    ("team key key.pub --as ai:bot", None),
    ("init", None),
    ("profile show default", None),
    ("profile current", None),
    ("profile list", None),
    ("schema", None),
    ("version", None),
];

const WRITES: &[(&str, Option<f64>)] = &[
    ("task add Title{run} -d {text} --label area1", Some(1.1)),
    ("task update {new} --priority 2", None),
    ("task rank {new} --top", None),
    ("dep add {new} --needs 1", None),
    ("criteria add {new} Works", None),
    ("receipt add --task {new} --role qa --result pass --summary {text} --pass 1", None),
    ("task move {new} --status review", Some(1.1)),
    ("task reject {new} --note {text}", None),
    ("task handoff {new} --why {text} --todo Look", None),
    ("task unblock {new}", None),
    ("task submit {new} --summary {text}", None),
    ("task accept {new}", None),
    ("progress save --task {task} --next Test {text}", None),
    ("assessment add --skill task-cycle --goal yes --reason {text} --task {task}", None),
    ("time log --task {task} 1h", None),
    ("task next --claim --as ai:bench", Some(1.1)),
    ("comment add {text} --task {task}", Some(1.1)),
    ("plan add --task {task} --title Plan --content {text}", None),
    ("doc update {doc} --content {text}", None),
    ("memory set theme {text}", None),
    ("label attach area2 --task {new}", None),
    ("attachment add note.txt --task {task}", None),
    ("criteria check {new} 1", None),
    ("task submit {new} --summary Works;criteria mark {new} 1 pass", None),
    ("task handoff {new} --why Stuck --todo Look;task tick {new} 1", None),
    ("question ask --task {new} {text}", None),
    ("question ask --task {new} Why{run};question answer {made} {text}", None),
    ("dep remove {new} --needs 1", None),
    ("label create name{run}", None),
    ("label detach area2 --task {new}", None),
    ("comment add Note --task {new};comment delete {made}", None),
    ("plan update {plan} --content {text}", None),
    ("plan add --task {new} --title Plan --content Steps;plan delete {made}", None),
    ("doc add --title Doc{run} --content {text}", None),
    ("doc append {doc} --content {text}", None),
    ("doc add --title Gone{run};doc delete {made}", None),
    ("memory add Note{run};memory append {made} {text}", None),
    ("memory add Draft{run};memory update {made} {text}", None),
    ("memory add Gone{run};memory delete {made}", None),
    ("memory add {text}", None),
    ("attachment add note.txt --task {new};attachment delete {made}", None),
    ("project update {project} --description {text}", None),
    ("import-findings findings{run}.json", None),
    ("criteria uncheck {new} 1", None),
    ("task finish {new} --summary {text}", None),
    ("project add --alias extra{run}", None),
    ("project archive extra{run}", None),
    ("project unarchive extra{run}", None),
    ("project archive extra{run};project delete extra{run}", None),
    ("project clear-default", None),
    ("project set-default {project}", None),
    ("project use {project}", None),
    ("profile add extra{run} --path extra", None),
    ("profile remove extra{run}", None),
    ("profile use default;profile clear-default", None),
    ("profile set-default default", None),
    ("profile use default", None),
    ("skill new extra{run}", None),
    ("goal seed goal{run}.json", None),
    ("task list -p goal{run} --sort seq --limit 1;goal add More --to {made} --file docs", None),
    ("goal status goal{run}", None),
    ("goal pause goal{run}", None),
    ("goal clear goal{run}", None),
    ("project archive goal{run};project delete goal{run}", None),
    ("task archive {new}", None),
    ("undo", None),
    ("redo", None),
    ("task unarchive {new}", None),
    ("task add Gone{run};task delete {made}", None),
];

/// Their targets are set for 10,000 tasks.
const REPORTS: &[(&str, Option<f64>)] = &[
    ("doctor project", Some(50.0)),
    ("activity analyze --since all", Some(50.0)),
    ("report --since 7d --format html", None),
    ("doctor check", None),
    ("doctor purge", None),
    ("doctor backup --to {run}.db", None),
    ("doctor restore {run}.db", None),
    ("demo", None),
];

pub fn run(bench: &mut Bench) {
    bulk(bench, "import issues.jsonl");
    std::fs::write(bench.folder.join("note.txt"), "note").unwrap();
    std::fs::write(bench.folder.join("key.pub"), "ssh-ed25519 AAAA").unwrap();
    for run in 0..RUNS {
        let findings = json!({ "items": [{ "title": format!("Finding {run}") }] });
        std::fs::write(bench.folder.join(format!("findings{run}.json")), findings.to_string()).unwrap();
        let stage = json!({ "title": "Stage", "criteria": [{ "text": "It exits with 0", "verify": "true" }], "workers": [{ "title": "Work", "files": ["src"] }] });
        let plan = json!({ "slug": format!("goal{run}"), "title": "Goal", "brief": "Why", "checkpoints": [stage, stage, stage] });
        std::fs::write(bench.folder.join(format!("goal{run}.json")), plan.to_string()).unwrap();
    }
    add_history(&bench.folder.join(".backlog/default/backlog.db"));
    let id = |args: &[&str]| bench.json(args)["id"].as_str().unwrap().to_owned();
    let ids = [
        ("{plan}", id(&["plan", "add", "--task", "1", "--title", "Plan", "--content", "Steps"])),
        ("{doc}", id(&["doc", "add", "--title", "Doc", "--content", "Text"])),
        ("{file}", id(&["attachment", "add", "note.txt", "--task", "1"])),
        ("{project}", bench.json(&["project", "list"])["projects"][0]["alias"].as_str().unwrap().to_owned()),
        ("{rare}", RARE_WORD.to_owned()),
        ("{common}", COMMON_WORD.to_owned()),
    ];
    let mut random = Random(7);
    for (rows, unit, runs) in [(READS, Unit::R, RUNS), (REPORTS, Unit::R, 3), (WRITES, Unit::W, RUNS)] {
        for (steps, most) in rows {
            let (setup, line) =
                steps.split_once(';').map_or((None, *steps), |(setup, line)| (Some(setup), line));
            let name = format!(
                "`{}`",
                line.replace("{run}.db", "file")
                    .replace("goal{run}.json", "file")
                    .replace("{run}", "")
                    .replace("{made}", "id")
                    .replace(['{', '}'], "")
                    .replace("Title", "title")
            );
            // Later writes work on the tasks that the first one adds.
            if !bench.table.wants(&name) && !line.starts_with("task add") {
                continue;
            }
            let sample = bench.floor.compare(unit, runs, |run| {
                let changing = [
                    ("{task}", (1 + random.below(bench.tasks)).to_string()),
                    ("{new}", (bench.tasks + 1 + run).to_string()),
                    ("{run}", run.to_string()),
                    ("{text}", random.text(600)),
                ];
                let fill = |word: &str| {
                    ids.iter()
                        .chain(&changing)
                        .fold(word.to_owned(), |word, (mark, value)| word.replace(mark, value))
                };
                let made = setup.map(|setup| bench.json(&setup.split(' ').map(fill).collect::<Vec<_>>()));
                let made = made
                    .as_ref()
                    .and_then(|made| made["id"].as_str().or(made["tasks"][0]["id"].as_str()))
                    .unwrap_or_default();
                time(
                    bench
                        .backlog(line.split(' ').map(|word| fill(word).replace("{made}", made)))
                        .arg("--json"),
                )
            });
            let most = most.filter(|_| rows != REPORTS || bench.tasks <= 10_000);
            bench.table.add(&name, Target(most, if unit == Unit::R { "R" } else { "W" }), sample);
        }
    }
    for line in ["export --format json", "export --format csv", "export --format jsonl"] {
        if bench.table.wants(line) {
            bulk(bench, line);
        }
    }
    for (name, args, most) in [
        ("`task list --brief`, size", &["task", "list", "--brief"][..], 8.0),
        ("`context`, size", &["context"], 8.0),
    ] {
        let bytes = bench.backlog(args).arg("--json").output().unwrap().stdout.len();
        bench.table.add(name, Target(Some(most), "KB"), Sample::Amount(bytes as f64 / 1000.0));
    }
}

fn bulk(bench: &mut Bench, line: &str) {
    let (elapsed, memory) = time_and_memory(&mut bench.backlog(line.split(' ')));
    bench.table.add(&format!("`{line}`"), Target(Some(2_000.0), "R"), bench.floor.against(elapsed));
    bench.table.add(&format!("`{line}`, memory"), Target(Some(150.0), "MB"), Sample::Amount(memory));
}
