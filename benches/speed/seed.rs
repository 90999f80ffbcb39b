//! Seeded boards with the proportions of real ones, as a beads file.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use serde_json::json;

/// In about twenty descriptions, on a board of any size.
pub const RARE_WORD: &str = "quince";
/// In about half of all descriptions, and in many comments.
pub const COMMON_WORD: &str = "request";

pub struct Random(pub u64);

impl Random {
    /// SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    /// One of 20,000 made-up words, with the skewed frequencies of a language.
    fn word(&mut self) -> String {
        const SYLLABLES: [&str; 24] = [
            "ka", "lo", "mi", "ren", "sta", "vo", "tu", "pel", "dor", "an", "is", "ex", "bu", "fa", "gri",
            "ho", "jun", "ne", "or", "pla", "si", "te", "ul", "wy",
        ];
        let mut rank = 20_000_f64.powf(self.below(1_000_000) as f64 / 1e6) as usize;
        if rank == 14 {
            return COMMON_WORD.to_owned();
        }
        let mut word = String::new();
        while rank > 0 {
            word += SYLLABLES[rank % SYLLABLES.len()];
            rank /= SYLLABLES.len();
        }
        word
    }

    pub fn text(&mut self, bytes: usize) -> String {
        let mut text = self.word();
        while text.len() < bytes {
            text += match self.below(60) {
                0 => ".\n\n",
                1..5 => ". ",
                _ => " ",
            };
            text += &self.word();
        }
        text
    }
}

/// A board with the usual proportions, or one that is lopsided in one way.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Usual,
    OneColumn,
    /// Each thousand tasks are open, and each needs the one before.
    Chains,
}

/// What a beads file cannot bring: four more events for each task, and a file of 8 KB on one in twenty.
/// It is written as rows, since half a million operations would take longer than all the timing.
pub fn add_history(database: &Path) {
    let sql = "BEGIN;
        WITH times(n) AS (VALUES (1), (2), (3), (4))
        INSERT INTO events (id, operation, project, task, entity, entity_id, action, actor, created_at, detail, summary)
        SELECT printf('7%d%024d', n, key), 1, project, key, 'task', id, 'updated', 'ai:bot', created_at + n, '{}', 'Updated task TASK-' || key
        FROM tasks CROSS JOIN times;
        DELETE FROM event_counts;
        INSERT INTO event_counts SELECT coalesce(project, 0), entity, actor, count(*) FROM events GROUP BY 1, 2, 3;
        INSERT INTO attachments SELECT key, printf('70%024d', key), 1, key, NULL, 'log.bin', 'application/octet-stream', 8000, 'ai:bot', created_at
        FROM tasks WHERE key % 20 = 0;
        INSERT INTO attachment_data SELECT key, randomblob(size) FROM attachments;
        COMMIT";
    rusqlite::Connection::open(database).unwrap().execute_batch(sql).unwrap();
}

pub fn write_beads(path: &Path, tasks: usize, seed: u64, shape: Shape) {
    let mut random = Random(seed);
    let mut file = BufWriter::new(File::create(path).unwrap());
    for number in 1..=tasks {
        let time = |minutes: usize| {
            jiff::Timestamp::from_second(1_700_000_000 + 60 * minutes as i64).unwrap().to_string()
        };
        let status = match random.below(100) {
            _ if shape != Shape::Usual => "open",
            0..60 => "closed",
            60..92 => "open",
            92..96 => "in_progress",
            96..99 => "in_review",
            _ => "blocked",
        };
        let rare = if random.below(tasks) < 20 { RARE_WORD } else { "" };
        let mut links = Vec::new();
        for (chance, kind) in [(25, "blocks"), (10, "parent-child")] {
            // Parents are the multiples of 50, which have no links, so that there is no cycle.
            let other =
                if kind == "blocks" { number.saturating_sub(1 + random.below(40)) } else { number / 50 * 50 };
            if random.percent(chance)
                && other > 0
                && number % 50 != 0
                && (kind == "blocks") == (other % 50 != 0)
            {
                links.push(json!({ "depends_on_id": format!("b-{other}"), "type": kind }));
            }
        }
        if shape == Shape::Chains {
            links = Vec::from_iter(
                (number % 1_000 != 1)
                    .then(|| json!({ "depends_on_id": format!("b-{}", number - 1), "type": "blocks" })),
            );
        }
        let comments: Vec<_> = (0..random.below(4))
            .map(|_| json!({ "author": "ai:bot", "text": random.text(200), "created_at": time(number) }))
            .collect();
        let issue = json!({
            "id": format!("b-{number}"),
            "title": random.text(45).replace('\n', ""),
            "description": format!("{} {rare}", random.text(600)),
            "design": if random.percent(10) { random.text(400) } else { String::new() },
            "status": status,
            "priority": random.below(5),
            "issue_type": (["task", "bug", "feature", "chore"][random.below(4)]),
            "assignee": if random.percent(30) { format!("dev{}", random.below(8)) } else { String::new() },
            "labels": (0..random.below(3)).map(|_| format!("area{}", random.below(40))).collect::<Vec<_>>(),
            "created_at": time(number),
            "closed_at": time(number + random.below(5_000)),
            "dependencies": links,
            "comments": comments,
        });
        writeln!(file, "{issue}").unwrap();
    }
    for number in 0..50 {
        writeln!(
            file,
            "{}",
            json!({ "_type": "memory", "key": format!("note-{number}"), "value": random.text(300) })
        )
        .unwrap();
    }
}
