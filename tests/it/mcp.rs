//! The MCP server, over its real standard input and output. `tests/mcp_client.py` drives it with the official client.

use serde_json::{Value, json};

use crate::support::{Sandbox, each};

/// Sends the requests after a handshake, closes the input, and gives their replies.
fn exchange(sandbox: &Sandbox, flags: &str, requests: &[Value]) -> Vec<Value> {
    let hello = json!({ "method": "initialize", "params": { "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": { "name": "tester-client", "version": "1" } } });
    let line = |(id, request): (usize, &Value)| {
        format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": id, "method": request["method"], "params": request.get("params").unwrap_or(&json!({})) })
        )
    };
    let mut lines: Vec<_> = [&hello].into_iter().chain(requests).enumerate().map(line).collect();
    lines.insert(1, "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n".to_owned());
    let ran = sandbox.feed(&format!("{flags} mcp serve"), lines.concat());
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    let mut replies: Vec<Value> = ran.stdout.lines().map(|line| line.parse().unwrap()).collect();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(
        (replies.len(), &replies[0]["result"]["protocolVersion"]),
        (requests.len() + 1, &json!("2024-11-05"))
    );
    replies.split_off(1)
}

/// Each call's structured result, which its text must repeat.
fn call(sandbox: &Sandbox, flags: &str, calls: &[(&str, Value)]) -> Vec<Value> {
    let requests: Vec<_> = calls.iter().map(|(name, arguments)| json!({ "method": "tools/call", "params": { "name": name, "arguments": arguments } })).collect();
    let result = |reply: Value| {
        let structure = reply["result"]["structuredContent"].clone();
        assert_eq!(
            reply["result"]["content"][0]["text"].as_str().unwrap().parse::<Value>().unwrap(),
            structure
        );
        assert_eq!(reply["result"]["isError"], structure.get("error").is_some());
        structure
    };
    exchange(sandbox, flags, &requests).into_iter().map(result).collect()
}

/// Pitfall: the tool eats the context.
#[test]
fn the_tool_list_is_small_flat_and_annotated() {
    let reply = &exchange(&Sandbox::bare(), "", &[json!({ "method": "tools/list" })])[0];
    let (text, tools) = (reply.to_string(), &reply["result"]["tools"]);
    assert!(
        text.len() <= 14_000
            && !["$ref", "anyOf", "oneOf", "allOf", "\"type\":["].iter().any(|word| text.contains(word)),
        "{text}"
    );
    let of_the_go_tool = "project_list task_create task_list task_show task_update task_move plan_add plan_update plan_history comment_add memory_add memory_list doc_add doc_list doc_show doc_update";
    assert!(of_the_go_tool.split(' ').all(|name| each(tools, "name").contains(&json!(name))));
    assert!(each(tools, "annotations").iter().all(|hints| hints["openWorldHint"] == false
        && (hints["readOnlyHint"] == true || hints["destructiveHint"] == false)));
}

#[test]
fn the_protocol_has_its_errors_and_the_server_ends_with_its_input() {
    let sandbox = Sandbox::bare();
    let replies = exchange(
        &sandbox,
        "",
        &[
            json!({ "method": "ping" }),
            json!({ "method": "tools/call", "params": { "name": "nope" } }),
            json!({ "method": "dance" }),
        ],
    );
    assert_eq!(
        json!([replies[0]["result"], replies[1]["error"]["code"], replies[2]["error"]["code"]]),
        json!([{}, -32602, -32601])
    );
    assert_eq!(sandbox.ok("mcp serve"), "");
    let bare = sandbox.feed("mcp serve", "{nonsense\n{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"task_create\",\"arguments\":{\"title\":\"No handshake\"}}}\n");
    assert!(bare.stdout.contains("TASK-1"), "{}", bare.stdout);
}

#[test]
fn the_actor_is_the_client_unless_one_is_named_and_the_rules_hold() {
    let sandbox = Sandbox::with_tasks(1);
    let moves = ["doing", "review", "done"].map(|status| ("task_move", json!({ "id": 1, "status": status })));
    let results = call(&sandbox, "", &[&[("task_next", json!({ "claim": true }))], &moves[..]].concat());
    assert_eq!(results[0]["task"]["holder"], json!({ "kind": "ai", "name": "tester-client" }));
    assert_eq!(
        json!([results[1]["error"]["code"], results[2]["status"], results[3]["error"]["code"]]),
        json!(["conflict", "review", "refused"])
    );
    assert_eq!(
        call(&sandbox, "--as ai:named", &[("comment_add", json!({ "task_id": "TASK-1", "body": "Hi" }))])[0]
            ["actor"]["name"],
        "named"
    );
}

/// Pitfall: success with no effect.
#[test]
fn an_empty_value_is_refused_and_clear_empties_the_field() {
    let sandbox = Sandbox::new();
    let calls = [
        (
            "task_create",
            json!({ "title": "T", "description": "d", "due_date": "2030-01-01", "priority": "P2", "source": null }),
        ),
        ("task_update", json!({ "id": "1", "description": "" })),
        ("task_update", json!({ "id": "1", "clear": ["description", "due_date"] })),
        ("task_update", json!({ "id": "1", "colour": "red" })),
        ("task_move", json!({ "id": "1", "status": "shipped" })),
        ("task_list", json!({})),
    ];
    let results = call(&sandbox, "", &calls);
    assert!(results[1]["error"]["hint"].as_str().unwrap().contains("clear"));
    assert_eq!(json!([results[2]["description"], results[2]["due_at"]]), json!(["", null]));
    assert!(
        results[3]["error"]["message"].as_str().unwrap().contains("colour")
            && results[4]["error"]["message"].as_str().unwrap().starts_with("status: unknown status")
    );
    assert_eq!(
        results[5],
        json!({ "tasks": [{ "ref": "TASK-1", "title": "T", "status": "todo", "priority": 2 }], "total": 1 })
    );
}

/// Pitfall: a server that was started elsewhere sees another board.
#[test]
fn a_server_started_elsewhere_writes_to_the_same_board() {
    let mut sandbox = Sandbox::bare();
    sandbox.git("init -q");
    sandbox.ok("task add First");
    let repository = std::mem::replace(&mut sandbox.folder, "/".into());
    call(&sandbox, "", &[("task_create", json!({ "title": "Second" }))]);
    sandbox.folder = repository;
    assert_eq!(sandbox.listed(""), [1, 2]);
}

/// Pitfall: an agent marks its own work done.
#[test]
fn an_agent_delivers_through_tools_and_cannot_close_what_it_delivered() {
    let sandbox = Sandbox::with_tasks(1);
    let receipt = json!({ "task_id": 1, "role": "qa", "result": "fail", "summary": "No", "fail": [{ "number": 1, "note": "blank" }], "commands": ["1:make"] });
    let replies = call(
        &sandbox,
        "",
        &[
            ("criteria_add", json!({ "task_id": 1, "texts": ["Works"] })),
            ("receipt_add", receipt),
            ("task_move", json!({ "id": 1, "status": "blocked" })),
            ("task_submit", json!({ "id": 1, "summary": "It works." })),
            ("task_move", json!({ "id": 1, "status": "done" })),
            ("task_update", json!({ "id": 1, "status": "done" })),
        ],
    );
    assert_eq!(
        (&replies[1]["criteria"][0]["note"], &replies[3]["summary"]),
        (&json!("blank"), &json!("It works."))
    );
    assert_eq!([2, 4, 5].map(|index| replies[index]["error"]["code"].clone()), ["refused"; 3]);
}

#[test]
fn a_broken_line_is_answered_and_the_server_goes_on() {
    let lines = [
        "{bad",
        r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"task_create","arguments":{"title":"cut \ud83d"}}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/progress","params":5}"#,
        r#"{"id":8}"#,
        "",
        r#"{"jsonrpc":"2.0","id":9,"method":"ping"}"#,
    ];
    let ran = Sandbox::new().feed("mcp serve", lines.join("\r\n"));
    let replies = ran.stdout.lines().map(|line| line.parse::<Value>().unwrap());
    let outcomes: Vec<_> = replies.map(|reply| json!([reply["id"], reply["error"]["code"]])).collect();
    assert_eq!(json!(outcomes), json!([[null, -32700], [7, -32700], [8, -32600], [9, null]]));
}

#[test]
fn every_field_can_be_set_and_a_stale_doc_is_refused() {
    let sandbox = Sandbox::with_tasks(2);
    let doc = sandbox.id("doc add --title Doc --content one");
    let version = |body| ("doc_update", json!({ "id": doc, "body": body, "if_version": 1 }));
    let fields = json!({ "id": 2, "type": "bug", "parent": 1, "source": "scan", "external_ref": "X-1" });
    let results = call(&sandbox, "", &[("task_update", fields), version("two"), version("three")]);
    assert_eq!(
        ["type", "parent", "source", "external_ref"].map(|key| &results[0][key]),
        ["bug", "TASK-1", "scan", "X-1"]
    );
    assert_eq!(results[2]["error"]["code"], "conflict");
}
