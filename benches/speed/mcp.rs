//! The MCP server's rows: one call's round trip on a running server.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
    time::Instant,
};

use serde_json::{Value, json};

use crate::{
    Bench, Target,
    measure::{Sample, Unit},
    seed::{COMMON_WORD, Random},
};

pub fn run(bench: &mut Bench) {
    if !bench.table.wants("MCP") {
        return;
    }
    let mut server =
        bench.backlog(["mcp", "serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut ask = |method: &str, params: Value| {
        let (request, mut reply) = (
            format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })),
            String::new(),
        );
        let start = Instant::now();
        input.write_all(request.as_bytes()).unwrap();
        output.read_line(&mut reply).unwrap();
        let elapsed = start.elapsed();
        assert!(reply.contains(r#""result""#) && !reply.contains(r#""isError":true"#), "{request}{reply}");
        (elapsed, reply.len())
    };
    bench.table.add(
        "MCP `tools/list`, size",
        Target(Some(14.0), "KB"),
        Sample::Amount(ask("tools/list", json!({})).1 as f64 / 1000.0),
    );
    let mut random = Random(11);
    let (text, task) = (random.text(200), "1");
    let id = |bench: &Bench, line: &str| bench.json(&line.split(' ').collect::<Vec<_>>())["id"].take();
    let (plan, doc) = (
        id(bench, "plan add --task 1 --title Plan --content Steps"),
        id(bench, "doc add --title Doc --content Text"),
    );
    // An id of 0 is a random task, and one of -1 a new task.
    let reads = [
        ("task_show", Some(1.25), json!({ "id": 0 })),
        ("task_list", Some(1.5), json!({})),
        ("context", Some(3.0), json!({ "id": 0 })),
        ("search", Some(3.0), json!({ "query": COMMON_WORD })),
        ("inbox", Some(3.0), json!({})),
        ("project_list", None, json!({})),
        ("criteria_list", None, json!({ "task_id": task })),
        ("plan_history", None, json!({ "plan_id": plan })),
        ("memory_list", None, json!({})),
        ("doc_list", None, json!({})),
        ("doc_show", None, json!({ "id": doc })),
    ];
    let writes = [
        ("task_create", Some(1.1), json!({ "title": "Title", "description": random.text(600) })),
        ("task_next", Some(1.1), json!({ "claim": true })),
        ("task_move", Some(1.1), json!({ "id": -1, "status": "doing" })),
        ("comment_add", Some(1.1), json!({ "task_id": task, "body": text })),
        ("task_update", None, json!({ "id": -1, "priority": 1 })),
        ("task_submit", None, json!({ "id": -1, "summary": text })),
        ("task_handoff", None, json!({ "id": -1, "why": text, "todo": ["Look"] })),
        ("ask_task_question", None, json!({ "task_id": "3", "question": text })),
        ("criteria_add", None, json!({ "task_id": task, "texts": ["It works"] })),
        ("criteria_check", None, json!({ "task_id": task, "numbers": [1] })),
        ("receipt_add", None, json!({ "task_id": "2", "role": "scout", "result": "pass", "summary": text })),
        ("progress_save", None, json!({ "task_id": task, "next": "Test", "body": text })),
        ("time_log", None, json!({ "task_id": task, "time": "1h" })),
        ("assessment_add", None, json!({ "skill": "task-cycle", "goal": "yes", "reason": text })),
        ("attachment_add", None, json!({ "task_id": task, "path": "note.txt" })),
        ("plan_add", None, json!({ "task_id": "2", "title": "Plan", "body": text })),
        ("plan_update", None, json!({ "plan_id": plan, "title": "Plan", "body": text })),
        ("memory_add", None, json!({ "body": text })),
        ("doc_add", None, json!({ "title": "Doc", "body": text })),
        ("doc_update", None, json!({ "id": doc, "body": text })),
    ];
    let calls =
        reads.map(|call| (call, Unit::R, "R")).into_iter().chain(writes.map(|call| (call, Unit::W, "W")));
    for ((tool, most, arguments), unit, letter) in calls {
        let sample = bench.floor.compare(unit, 21, |_| {
            let mut arguments = arguments.clone();
            match arguments["id"].as_i64() {
                Some(0) => arguments["id"] = (1 + random.below(bench.tasks)).into(),
                Some(_) => arguments["id"] = id(bench, "task add New"),
                None => {}
            }
            ask("tools/call", json!({ "name": tool, "arguments": arguments })).0
        });
        bench.table.add(&format!("MCP `{tool}`"), Target(most, letter), sample);
    }
    drop(input);
    server.wait().unwrap();
}
