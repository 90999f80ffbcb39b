//! Claude Code's hooks, given what Claude Code gives them.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Whether the stop hook sends the agent back.
#[track_caller]
fn holds(sandbox: &Sandbox, settings: &str, input: &Value) -> bool {
    let ran = sandbox.feed(&format!("{settings} hook stop"), input.to_string());
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    !ran.stdout.is_empty() && {
        let block: Value = ran.stdout.parse().unwrap();
        block["decision"] == "block" && block["reason"].as_str().unwrap().contains("PROMPT.md")
    }
}

fn said(folder: &Path, session: &str, message: &str) -> Value {
    json!({ "cwd": folder, "session_id": session, "last_assistant_message": message, "stop_hook_active": true })
}

#[test]
fn the_stop_hook_wants_a_promise_and_never_changes_the_board() {
    let sandbox = Sandbox::repository(1);
    sandbox.configure("[agent]\niterations = 3");
    let worktree = sandbox.launch(1);
    let settings = std::fs::read_to_string(worktree.join(".claude/settings.local.json")).unwrap();
    assert!(settings.contains("hook stop") && !sandbox.folder.join(".claude").exists());
    let before = sandbox.ok("export --format jsonl");
    let stops = |message: &str| holds(&sandbox, "", &said(&worktree, "own", message));
    assert!(
        !stops("All done.\n<promise>PHASE_DONE</promise>") && !stops("<promise>BLOCKED: no key</promise>")
    );
    assert_eq!(
        ["PHASE_DONE", "<promise>SOON</promise>", "", "Enough."].map(stops),
        [true, true, true, false]
    );
    assert_eq!(sandbox.ok("export --format jsonl"), before);

    sandbox.launch(1);
    assert_eq!(std::fs::read_to_string(worktree.join(".claude/settings.local.json")).unwrap(), settings);
    assert!(stops("Nearly."));
    sandbox.shell_in(&worktree, "backlog hook release");
    assert!(!stops("Nearly."));
    sandbox.launch(1);
    sandbox.ok("task submit 1 --summary Done.");
    assert!(!stops("Submitted."));
}

#[test]
fn an_unrelated_conversation_is_never_held() {
    let sandbox = Sandbox::repository(2);
    let launched = sandbox.json("launch 1");
    let worktree = Path::new(launched["worktree"].as_str().unwrap());
    let opening = |folder: &Path, session: &str, words: &str| {
        let entry = |role, text| json!({ "message": { "role": role, "content": text } });
        let transcript = sandbox
            .write("../transcript", format!("{}\n{}\n", entry("user", words), entry("assistant", "Hmm.")));
        json!({ "cwd": folder, "session_id": session, "transcript_path": transcript })
    };
    assert!(!holds(&sandbox, "", &opening(worktree, "idle", "What does this do?")));
    assert!(holds(&sandbox, "", &opening(worktree, "own", "Follow PROMPT.md")));
    assert!(!holds(&sandbox, "", &said(worktree, "other", "Hmm.")));
    assert!(!holds(&sandbox, "BACKLOG_RUN=another", &said(worktree, "own", "Hmm.")));
    assert!(holds(
        &sandbox,
        &format!("BACKLOG_RUN={}", launched["run"]),
        &said(worktree, "restarted", "Hmm.")
    ));

    sandbox.write("PROMPT.md", "A prompt of the user's own");
    assert!(!holds(&sandbox, "", &said(&sandbox.folder, "any", "Hmm.")));
    sandbox.ok("work 2 --replace-prompt");
    assert!(!holds(&sandbox, "", &said(&sandbox.folder, "any", "Hmm.")));
    assert_eq!(sandbox.feed("hook session-start", said(&sandbox.folder, "any", "").to_string()).stdout, "");
    sandbox.ok("CLAUDE_CODE_SESSION_ID=caller work 2");
    assert!(holds(&sandbox, "", &said(&sandbox.folder, "caller", "Hmm.")));
    sandbox.git("switch -q main");
    assert!(!holds(&sandbox, "", &said(&sandbox.folder, "caller", "Hmm.")));
}

#[test]
fn session_start_gives_the_context_and_any_fault_lets_the_agent_go() {
    let sandbox = Sandbox::repository(1);
    let worktree = sandbox.launch(1);
    sandbox.ok("progress save --task 1 --next 'Add the test'");
    let input = said(&worktree, "own", "Hmm.");
    assert!(sandbox.feed("hook session-start", input.to_string()).stdout.contains("Next: Add the test"));
    for garbage in ["", "{", "[]", r#"{"cwd":5}"#, r#"{"conversation_id":"cursor"}"#] {
        let ran = sandbox.feed("hook stop", garbage);
        assert_eq!((ran.code, ran.stdout.as_str()), (0, ""));
    }
    assert_eq!([sandbox.run("hook stop --new-flag").code, sandbox.run("hook newer").code], [1, 1]);
    assert_eq!(sandbox.run("search hook --new-flag").code, 2);
    assert!(holds(&sandbox, "", &input));
    std::fs::write(sandbox.database(), "not a database").unwrap();
    assert!(!holds(&sandbox, "", &input));
    sandbox.write("../.config/backlog/config.toml", "[[");
    assert!(!holds(&sandbox, "", &input));
}
