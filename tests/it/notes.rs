//! Comments, plans, docs, memory, labels and attachments.

use serde_json::json;

use crate::support::{Sandbox, each};

/// Pitfall: text is altered.
#[test]
fn every_long_text_comes_back_byte_for_byte_from_standard_input() {
    let text = "  lead\n\n\n```sh\n`a`  $(b)\n\n\n```\r\n---\n<!-- x -->\t\u{1b}[31m\0 日本語 \n\n";
    let sandbox = Sandbox::with_tasks(1);
    let commands = [
        ("comment add --task 1", "/body"),
        ("task add T", "/description"),
        ("task update 1", "/description"),
        ("plan add --task 1 --title P", "/version/body"),
        ("doc add --title D", "/version/body"),
        ("memory add", "/body"),
        ("memory set key", "/body"),
        ("project update api", "/description"),
    ];
    for (line, pointer) in commands {
        let reply: serde_json::Value =
            sandbox.feed(&format!("{line} --from-file - --json"), text).stdout.parse().unwrap();
        assert_eq!(reply.pointer(pointer).unwrap(), text, "{line}");
    }
    assert_eq!(sandbox.task(1)["comments"][0]["body"], text);
}

#[test]
fn a_file_saved_by_windows_reads_like_a_clean_one() {
    let sandbox = Sandbox::with_tasks(1);
    let utf16: Vec<u8> = "\u{feff}café".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, "\u{feff}café".into()] {
        sandbox.write("note.md", bytes);
        assert_eq!(sandbox.json("comment add --task 1 --from-file note.md")["body"], "café");
    }
    sandbox.write("note.md", b"caf\xe9");
    sandbox.fails("comment add --task 1 --from-file note.md", 1, "UTF-8");
}

#[test]
fn a_text_may_open_with_a_hyphen_but_a_mistyped_flag_is_no_text() {
    let sandbox = Sandbox::with_tasks(1);
    assert_eq!(sandbox.json("comment add '- one\n- two' --task 1")["body"], "- one\n- two");
    assert_eq!(sandbox.json("task add T -d '- [ ] works'")["description"], "- [ ] works");
    sandbox.fails("comment add --task 1 --rol=qa", 2, "--rol");
    sandbox.fails("task add --titel", 2, "--titel");
    assert!(sandbox.ok("task add --json -- --force").contains(r#""title":"--force""#));
}

#[test]
fn a_comment_gets_its_role_from_the_flag_or_its_opening() {
    let sandbox = Sandbox::with_tasks(1);
    for arguments in [
        "Plain",
        "Plain --role judge",
        "'**PM** scoped'",
        "'**QA**: passed'",
        "'**Dev** x' --role review",
        "'**Devops** no'",
    ] {
        sandbox.ok(&format!("comment add --task 1 {arguments}"));
    }
    let comments = &sandbox.json("comment list --task 1")["comments"];
    assert_eq!(json!(each(comments, "role")), json!([null, "judge", "pm", "qa", "review", null]));
    assert_eq!(comments[2]["body"], "**PM** scoped");
    sandbox.fails("comment add ' ' --task 1", 1, "empty");
}

#[test]
fn a_plan_keeps_every_version() {
    let sandbox = Sandbox::with_tasks(1);
    let id = sandbox.id("plan add --task 1 --title First --content one");
    sandbox.ok(&format!("plan update {id} --content two --change-note why --as ai:bot --if-version 1"));
    let clash = sandbox.fails(&format!("plan update {id} --content late --if-version 1"), 4, "ai:bot");
    assert_eq!(clash["clashes"][0]["stored"], "two");
    let versions = &sandbox.json(&format!("plan history {id}"))["versions"];
    assert_eq!(
        json!([each(versions, "body"), each(versions, "title"), each(versions, "change_note")]),
        json!([["one", "two"], ["First", "First"], [null, "why"]])
    );
    assert_eq!(sandbox.json(&format!("plan show {id} --version 1"))["version"]["body"], "one");
    sandbox.fails(&format!("plan show {id} --version 3"), 3, "1 to 2");
    sandbox.fails(&format!("doc show {id}"), 3, "not found");
    assert_eq!(sandbox.json(&format!("plan delete {id}"))["ref"], id);
    assert_eq!(sandbox.json("plan list --task 1"), json!({ "plans": [] }));
}

#[test]
fn renaming_a_doc_keeps_its_text() {
    let sandbox = Sandbox::new();
    let id = sandbox.id("doc add --title Old --content text");
    assert_eq!(sandbox.json(&format!("doc update {id} --title New"))["version"]["body"], "text");
    assert_eq!(sandbox.json(&format!("doc append {id} --content more"))["version"]["body"], "text\nmore");
    assert_eq!(each(&sandbox.json("doc list")["docs"], "title"), ["New"]);
}

#[test]
fn setting_a_memory_twice_makes_no_duplicate() {
    let sandbox = Sandbox::new();
    let id = sandbox.id("memory set arch One");
    assert_eq!(sandbox.id("memory set Arch Two"), id);
    sandbox.ok("memory add Other --tag Architecture,misc");
    assert_eq!(each(&sandbox.json("memory list --tag ARCH")["entries"], "body"), ["Two"]);
    let entry = sandbox.json(&format!("memory update {id} --tag ''"));
    assert_eq!((&entry["body"], &entry["tags"]), (&json!("Two"), &json!(null)));
}

#[test]
fn labels_are_made_once_and_detached_only_if_known() {
    let sandbox = Sandbox::with_tasks(1);
    let label = sandbox.json("label create urgent --color red");
    assert_eq!(sandbox.json("label create urgent --color blue"), label);
    assert_eq!(sandbox.json("label attach urgent --task 1")["labels"], json!([label]));
    sandbox.fails("label detach Urgent --task 1", 3, "not found");
    assert!(sandbox.json("label detach urgent --task 1")["labels"].is_null());
}

#[test]
fn a_stored_name_cannot_leave_the_folder_or_overwrite_a_file() {
    let sandbox = Sandbox::with_tasks(1);
    let bytes: Vec<u8> = (0..=255).cycle().take(70_000).collect();
    sandbox.write("shot.png", &bytes);
    let file = sandbox.json("attachment add shot.png --task 1");
    assert_eq!((&file["mime_type"], &file["size"]), (&json!("image/png"), &json!(70_000)));
    let id = file["id"].as_str().unwrap();
    sandbox.write("shot.png", "mine");
    sandbox.fails(&format!("attachment fetch {id}"), 4, "already exists");
    assert_eq!(sandbox.read("shot.png"), "mine");
    sandbox.ok(&format!("attachment fetch {id} --out shot.png"));
    assert_eq!(std::fs::read(sandbox.folder.join("shot.png")).unwrap(), bytes);
    assert_eq!(sandbox.command(&format!("attachment fetch {id} --out -")).output().unwrap().stdout, bytes);

    for (stored, written) in
        [("../escape.txt", "escape.txt"), ("/tmp/.bashrc", "bashrc"), ("..", "attachment")]
    {
        sandbox.ok(&format!(
            "attachment fetch {}",
            sandbox.id(&format!("attachment add shot.png --task 1 --name {stored}"))
        ));
        assert!(sandbox.folder.join(written).is_file(), "{stored}");
    }
    assert!(!sandbox.home().join("escape.txt").exists());
}

#[test]
fn deleting_a_project_needs_an_archive_and_takes_its_contents_along() {
    let sandbox = Sandbox::with_tasks(1);
    let entry = sandbox.id("memory add Note");
    sandbox.fails("project delete api", 4, "archive");
    sandbox.ok("project archive api");
    sandbox.ok("project delete api");
    sandbox.fails("task show 1", 3, "not found");
    sandbox.fails(&format!("memory append {entry} more"), 3, "not found");
    assert_eq!(sandbox.json("activity")["page"]["total"], 0);
    sandbox.ok("undo");
    assert_eq!(
        (sandbox.listed("-p api"), each(&sandbox.json("memory list -p api")["entries"], "body")),
        (vec![1], vec![json!("Note")])
    );
}
