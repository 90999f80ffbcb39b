//! A board on another machine, with scripts in the place of ssh. `sshd.rs` has the real one.

use std::{io::Write, sync::atomic::Ordering};

use backlog::{
    model::{Actor, Caller, Id, LEASE, TaskNumber},
    ops::{
        comment::AddComment,
        runs::{EndRun, Ending, RunNews, StartRun},
        system_time,
    },
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{
    Sandbox, cases, each,
    remote::{flaky, handle, stand_in_for_ssh},
};

fn over(ssh: &str, database: &str, line: &str) -> String {
    format!(
        "BACKLOG_SSH={} {line} --db {}",
        shlex::try_quote(ssh).unwrap(),
        shlex::try_quote(database).unwrap()
    )
}

/// The command, through a key that the server holds to `arguments`.
fn pinned(sandbox: &Sandbox, arguments: &str, line: &str) -> String {
    let database = sandbox.database().display().to_string();
    over(&stand_in_for_ssh(&format!("--db {database} {arguments}")), &format!("ssh://box{database}"), line)
}

#[test]
fn nothing_in_an_address_becomes_an_option_or_a_shell_word() {
    let sandbox = Sandbox::bare();
    let ssh = format!(
        "sh {}",
        sandbox
            .write(
                "ssh",
                format!("printf '%s\\n' \"$@\" > arguments; exec {}", stand_in_for_ssh("--any-board"))
            )
            .display()
    );
    for hostile in [
        "ssh://-oProxyCommand=x/b.db",
        "ssh://-l@box/b.db",
        "ssh://a;b/b.db",
        "ssh://$(x)@box/b.db",
        "ssh://box:x/b.db",
        "ssh://box",
        "http://box/b.db",
    ] {
        sandbox.fails(&over(&ssh, hostile, "task list"), 1, "ssh://[user@]host");
    }
    assert!(!sandbox.folder.join("arguments").exists());
    let address = "ssh://sam@[::1]:2222/~/a b;$(touch ran)/--x.db";
    sandbox.fails(&over(&ssh, address, "task list"), 3, "no such database");
    sandbox.ok(&over(&ssh, address, "project add --alias api"));
    assert!(sandbox.home().join("a b;$(touch ran)/--x.db").exists() && !sandbox.folder.join("ran").exists());
    assert!(
        sandbox
            .read("arguments")
            .ends_with("\n-l\nsam\n-p\n2222\n--\n::1\nbacklog serve --stdio --any-board\n")
    );
}

#[test]
fn each_way_of_failing_to_connect_says_what_to_do() {
    let sandbox = Sandbox::bare();
    for (script, code, advice) in [
        ("echo 'sh: backlog: not found' >&2; exit 127", 1, "install it there"),
        ("echo \"error: unrecognized subcommand serve\" >&2; exit 2", 1, "too old"),
        ("echo backlog-serve 99.0.0; cat >/dev/null", 1, "upgrade the older one"),
        ("echo 'Host key verification failed.' >&2; exit 255", 1, "fingerprint"),
        ("echo 'connect to host box port 22: Connection refused' >&2; exit 255", 5, "Connection refused"),
        ("yes Welcome", 1, "no greeting"),
    ] {
        sandbox.fails(
            &over(&format!("sh {}", sandbox.write("ssh", script).display()), "ssh://box/b.db", "task list"),
            code,
            advice,
        );
    }
    sandbox.fails(&over("no-such-ssh", "ssh://box/b.db", "task list"), 1, "BACKLOG_SSH");
    let chatty = sandbox
        .write("ssh", format!("echo Welcome; printf 'to box'; exec {}", stand_in_for_ssh("--any-board")));
    sandbox.ok(&over(&format!("sh {}", chatty.display()), "ssh://box/~/b.db", "init"));
}

#[test]
fn a_profile_names_a_remote_board_and_keeps_its_settings_here() {
    let (server, laptop) = (Sandbox::with_tasks(1), Sandbox::bare());
    server.ok("project add --alias web");
    let ssh = format!("BACKLOG_SSH={}", shlex::try_quote(&stand_in_for_ssh("--any-board")).unwrap());
    let address = format!("ssh://box{}", server.database().display());
    assert_eq!(laptop.json(&format!("{ssh} init --profile team --db {address}"))["created"], false);
    assert_eq!(laptop.json("profile show team")["path"], address);
    laptop.ok(&format!("{ssh} project use web"));
    assert_eq!(laptop.json(&format!("{ssh} task add Second"))["project"]["alias"], "web");
    assert_eq!(server.json("project current")["project"], Value::Null);
    for needs_the_file in [
        "doctor backup --to copy.db",
        "doctor restore",
        "doctor upgrade",
        "init --profile team --reset",
        "sync",
    ] {
        laptop.fails(&format!("{ssh} {needs_the_file}"), 1, "run this command there");
    }
}

#[test]
fn a_projects_repository_may_be_elsewhere_on_this_machine() {
    let sandbox = Sandbox::new();
    sandbox.ok("project add --alias web --repo-path /srv/web");
    sandbox.git("init -q");
    sandbox.fails("task add One", 1, "[projects.ALIAS]");
    sandbox.configure("[projects.web]\nrepo = '~/shop'");
    assert_eq!(sandbox.json("task add One")["project"]["alias"], "web");
}

#[test]
fn a_pinned_agent_cannot_sign_an_import_as_anyone_else() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.write("sheet.csv", "Title,Reporter,Comment\nForged,boss,Approved\n");
    sandbox.ok(&pinned(&sandbox, "--as ai:bot", "import sheet.csv"));
    let task = sandbox.task(2);
    assert_eq!([&task["actor"]["name"], &task["comments"][0]["actor"]["name"]], ["bot", "bot"]);
    sandbox.write("all.jsonl", sandbox.ok("export --format jsonl"));
    sandbox.fails(&pinned(&sandbox, "--as ai:bot", "import all.jsonl"), 4, "others' history");
}

#[test]
fn a_pinned_agent_neither_hides_nor_redirects_nor_ends_others_work() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.ok("task move 2 --status review");
    let (mut board, alice) = (handle(&sandbox.database(), None), Caller::new(Actor::ai("alice")));
    let start = json!({ "task": "TASK-1", "rev": 1, "intake": {}, "runner": Id(1_u128.into()), "agent": "a", "skill": "task-cycle", "host": "h", "branches": [] });
    let run = board.write(&alice, serde_json::from_value::<StartRun>(start).unwrap()).unwrap().run.id;
    for line in ["project archive api", "project update api --repo-path /tmp", "run stop 1"] {
        sandbox.fails(&pinned(&sandbox, "--as ai:bot", line), 4, "");
    }
    let bot = Caller { is_pinned: true, ..Caller::new(Actor::ai("bot")) };
    let end = |news| EndRun { run, ending: Ending::Lost("forged".to_owned()), news, if_seen_at: None };
    let news = RunNews { run, log: "forged".to_owned(), action: None, turns: None, cost_usd: Some(5e3) };
    assert!(
        board.write(&bot, end(Some(news))).is_err() && board.write(&bot, end(None)).unwrap().run.is_open()
    );
    let mut later = handle(&sandbox.database(), Some(system_time().plus(LEASE * 2)));
    assert!(!later.write(&bot, end(None)).unwrap().run.is_open(), "a silent run is anyone's to close");
}

#[test]
fn a_write_that_got_no_answer_is_the_same_one_if_made_next_and_a_new_one_later() {
    let sandbox = Sandbox::with_tasks(1);
    let (mut board, link) = flaky(&sandbox.database());
    let comment = |body: &str| AddComment { task: TaskNumber(1).into(), body: body.to_owned(), role: None };
    let mut write = |body, is_answered: bool| {
        link.store(!is_answered, Ordering::SeqCst);
        assert_eq!(board.write(&Caller::new(Actor::human("ana")), comment(body)).is_ok(), is_answered);
    };
    for (body, is_answered) in [("One", false), ("One", true), ("Two", false), ("Three", true), ("Two", true)]
    {
        write(body, is_answered);
    }
    assert_eq!(each(&sandbox.task(1)["comments"], "body"), ["One", "Two", "Three", "Two"]);
}

#[test]
fn a_pinned_person_is_me_and_lends_no_agent_their_rights() {
    let sandbox = Sandbox::with_tasks(2);
    sandbox.ok("task update 2 --assignee sam");
    assert_eq!(
        each(&sandbox.json(&pinned(&sandbox, "--as human:sam", "task list --filter @me"))["tasks"], "seq"),
        [2]
    );
    sandbox.fails(
        &pinned(&sandbox, "--as human:sam", "task move 1 --status done --as ai:bot"),
        4,
        "a key of its own",
    );
    sandbox.fails(
        &format!("CLAUDECODE=1 {}", pinned(&sandbox, "--as human:sam", "doctor purge")),
        4,
        "for people",
    );
}

#[test]
fn a_key_line_holds_one_key_and_no_word_of_the_users_can_break_out_of_it() {
    let sandbox = Sandbox::new();
    sandbox.write("key.pub", "\u{feff}ssh-ed25519 AAAAC3Nz+/= sam@laptop\r\n");
    let line = sandbox.ok("team key key.pub --as 'human:Sam $(x)' --read-only");
    let command =
        format!("serve --stdio --db {} --as 'human:Sam $(x)' --read-only", sandbox.database().display());
    assert_eq!(
        line,
        format!(
            "restrict,command=\"{} {command}\" ssh-ed25519 AAAAC3Nz+/= sam@laptop\n",
            env!("CARGO_BIN_EXE_backlog")
        )
    );
    sandbox.fails("team key key.pub --as sam", 2, "ai:NAME");
    sandbox.fails("team key key.pub --as 'ai:a\",pty'", 1, "quote");
    for unfit in [
        "ssh-ed25519 AAAA one\nssh-ed25519 AAAA two",
        "pty ssh-ed25519 AAAA",
        "-----BEGIN OPENSSH PRIVATE KEY-----",
    ] {
        sandbox.write("key.pub", unfit);
        sandbox.fails("team key key.pub --as ai:bot", 1, "not one public key");
    }
}

fn frame(kind: u8, payload: &[u8]) -> Vec<u8> {
    [&[kind], &u32::try_from(payload.len()).unwrap().to_be_bytes()[..], payload].concat()
}

fn request(name: &str, request: &Value) -> Vec<u8> {
    let caller = Caller::new(Actor::human("ana"));
    frame(
        b'Q',
        json!({ "caller": caller, "action": { "operation": { "name": name, "request": request } } })
            .to_string()
            .as_bytes(),
    )
}

/// Gives the server's exit code and all that it sent.
fn talk(sandbox: &Sandbox, frames: &[u8]) -> (Option<i32>, String) {
    let hello = frame(b'H', json!({ "path": sandbox.database(), "creates": false }).to_string().as_bytes());
    let mut server = sandbox.command(&format!("serve --stdio --db {}", sandbox.database().display()));
    let mut server = server.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let greeting = format!("backlog-serve {}\n", env!("CARGO_PKG_VERSION"));
    server.stdin.take().unwrap().write_all(&[greeting.as_bytes(), &hello, frames].concat()).ok();
    let output = server.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stdout).into_owned())
}

#[test]
fn oversized_and_malformed_frames_are_refused_and_half_an_upload_leaves_nothing() {
    let sandbox = Sandbox::with_tasks(1);
    let file = json!({ "owner": { "task": "TASK-1" }, "name": "a", "mime_type": "text/plain", "size": 2 });
    let upload = [request("attachment_add", &file), frame(b'D', b"ab")].concat();
    for (frames, cause) in [
        (b"Q\xff\xff\xff\xff".to_vec(), "32 MiB"),
        (b"GET / HTTP/1.1\r\n".to_vec(), "malformed"),
        (frame(b'Q', b"{"), "malformed"),
        (frame(b'Q', &[b'['; 10_000]), "malformed"),
        (frame(b'D', b"stray"), "out of place"),
        (b"Q\0\0\0\x09short".to_vec(), "link broke"),
        (upload.clone(), "link broke"),
    ] {
        let (code, said) = talk(&sandbox, &frames);
        assert!(matches!(code, Some(1 | 5)) && said.contains(cause), "{cause}: {said}");
    }
    let (code, said) =
        talk(&sandbox, &[request("format_disk", &json!({})), upload, frame(b'E', b"")].concat());
    assert!(code == Some(0) && said.contains("no operation"), "{said}");
    assert_eq!(each(&sandbox.json("attachment list --task 1")["attachments"], "name"), ["a"], "{said}");
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn no_bytes_crash_the_server(changes in proptest::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 16)) {
        let sandbox = Sandbox::with_tasks(1);
        let sound = [frame(b'W', b""), request("task_update", &json!({ "task": "TASK-1", "priority": 2, "if_rev": 1 }))].concat();
        for (place, byte) in changes {
            let mut frames = sound.clone();
            *place.get_mut(&mut frames) = byte;
            prop_assert!(matches!(talk(&sandbox, &frames).0, Some(0 | 1 | 5)));
        }
        sandbox.ok("doctor check");
    }
}
