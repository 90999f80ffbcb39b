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
    let calls = [
        ("task_show", Unit::R, 1.25, json!({ "id": 0 })),
        ("task_list", Unit::R, 1.5, json!({})),
        ("context", Unit::R, 3.0, json!({ "id": 0 })),
        ("search", Unit::R, 3.0, json!({ "query": COMMON_WORD })),
        ("inbox", Unit::R, 3.0, json!({})),
        ("task_create", Unit::W, 1.1, json!({ "title": "Title", "description": random.text(600) })),
        ("task_next", Unit::W, 1.1, json!({ "claim": true })),
        (
            "receipt_add",
            Unit::W,
            1.1,
            json!({ "task_id": "2", "role": "scout", "result": "pass", "summary": random.text(200) }),
        ),
        ("progress_save", Unit::W, 1.1, json!({ "task_id": "1", "next": "Test", "body": random.text(200) })),
        ("comment_add", Unit::W, 1.1, json!({ "task_id": "1", "body": random.text(200) })),
    ];
    for (tool, unit, most, mut arguments) in calls {
        let sample = bench.floor.compare(unit, 41, |_| {
            arguments.get_mut("id").into_iter().for_each(|id| *id = (1 + random.below(bench.tasks)).into());
            ask("tools/call", json!({ "name": tool, "arguments": arguments })).0
        });
        bench.table.add(
            &format!("MCP `{tool}`"),
            Target(Some(most), if unit == Unit::R { "R" } else { "W" }),
            sample,
        );
    }
    drop(input);
    server.wait().unwrap();
}
