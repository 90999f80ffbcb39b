//! The rows that have a target, on lopsided boards.

use crate::{
    Bench, Target,
    measure::{Unit, time},
    seed::{Shape, write_beads},
};

const PROJECTS: usize = 200;

/// `{last}` is the newest task, which in a chain has the most before it.
const ROWS: [(&str, Unit, f64); 9] = [
    ("task show {last}", Unit::R, 1.25),
    ("task list", Unit::R, 1.5),
    ("task next", Unit::R, 1.5),
    ("board", Unit::R, 3.0),
    ("inbox", Unit::R, 3.0),
    ("context {last}", Unit::R, 3.0),
    ("context -p p0", Unit::R, 3.0),
    ("task add New --needs {last} -p p0", Unit::W, 1.1),
    ("task next --claim --as ai:bench", Unit::W, 1.1),
];

pub fn run(usual: &mut Bench, seed: u64) {
    if !usual.table.wants("Lopsided") {
        return;
    }
    for (name, shape, projects) in [
        ("one column", Shape::OneColumn, 1),
        ("chains of 1,000", Shape::Chains, 1),
        ("200 projects", Shape::Usual, PROJECTS),
    ] {
        let folder = tempfile::tempdir_in(&usual.folder).unwrap();
        let bench = Bench {
            folder: folder.path().to_owned(),
            tasks: usual.tasks,
            floor: usual.floor,
            table: usual.table,
        };
        write_beads(&bench.folder.join("issues.jsonl"), bench.tasks / projects, seed, shape);
        (0..projects).for_each(|project| {
            _ = time(&mut bench.backlog(["import", "issues.jsonl", "-p", &format!("p{project}")]))
        });
        for (line, unit, most) in ROWS {
            let words = line.replace("{last}", &bench.tasks.to_string());
            let sample =
                bench.floor.compare(unit, 21, |_| time(bench.backlog(words.split(' ')).arg("--json")));
            let name = format!("Lopsided, {name}: `{}`", line.replace(['{', '}'], "").replace(" -p p0", ""));
            bench.table.add(&name, Target(Some(most), if unit == Unit::R { "R" } else { "W" }), sample);
        }
        let launch = bench.floor.compare(Unit::R, 5, |_| crate::board::start(&bench).1);
        bench.table.add(&format!("Lopsided, {name}: launch to full board"), Target(Some(10.0), "R"), launch);
    }
}
