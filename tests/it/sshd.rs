//! A team on several machines, through a real sshd. `.ci/run` installs one, and runs these with `--ignored`.

use std::{fs, path::Path};

use serde_json::json;

use crate::support::{Sandbox, each, sshd::Sshd, terminal::Terminal};

struct Team {
    sshd: Sshd,
    server: Sandbox,
}

impl Team {
    fn around(server: Sandbox) -> Self {
        Self { sshd: Sshd::start(server.home().join("sshd"), env!("CARGO_BIN_EXE_backlog").as_ref()), server }
    }

    fn machine(&self, name: &str, line_for: impl FnOnce(&Path) -> String) -> Sandbox {
        let mut machine = Sandbox::bare();
        machine.settings = vec![
            ("BACKLOG_SSH", self.sshd.admit(name, line_for)),
            ("BACKLOG_DB", self.sshd.address(&self.server.database())),
        ];
        machine
    }

    /// A machine whose key `team key` has let in, with these arguments.
    fn member(&self, name: &str, arguments: &str) -> Sandbox {
        self.machine(name, |key| self.server.ok(&format!("team key {} {arguments}", key.display())))
    }

    fn connections(&self) -> usize {
        self.sshd.relay.lock().unwrap().connections.len()
    }
}

#[test]
#[ignore = "needs sshd"]
fn a_key_acts_only_as_its_actor_and_only_on_its_board() {
    let team = Team::around(Sandbox::with_tasks(1));
    let (agent, tester) = (team.member("bot", "--as ai:runner"), team.member("sam", "--as human:sam"));
    assert_eq!(
        agent.json("task move 1 --status doing --as human:sam")["holder"],
        json!({ "kind": "ai", "name": "runner" })
    );
    agent.ok("task submit 1 --summary Done");
    for line in [
        "task accept 1",
        "task move 1 --status done",
        "task delete 1",
        "project update api --close-by anyone",
        "doctor purge",
    ] {
        agent.fails(&format!("{line} --as human:sam"), 4, "");
    }
    let other = team.server.home().join("other.db");
    agent.fails(&format!("init --db {}", team.sshd.address(&other)), 4, "opens only");
    assert!(!other.exists());
    assert_eq!(team.connections(), 1, "commands share a connection");

    // On one machine, an agent's key does not ride on the person's connection.
    tester.ok("task list");
    let agents_key = shlex::try_quote(&agent.settings[0].1).unwrap();
    tester.fails(&format!("BACKLOG_SSH={agents_key} task accept 1"), 4, "for people");
    assert_eq!(tester.json("task accept 1")["status"], "done");
    team.machine("stranger", |_| String::new()).fails("task list", 1, "refused your key");
}

#[test]
#[ignore = "needs sshd"]
fn a_client_reads_and_files_stay_on_each_machine() {
    let team = Team::around(Sandbox::with_tasks(1));
    let (owner, client) = (
        team.machine("owner", |key| fs::read_to_string(key).unwrap()),
        team.member("client", "--as human:cy --read-only"),
    );
    let picture: Vec<u8> = (0..5_000_000_u32).map(|number| (number % 251) as u8).collect();
    owner.write("shot.png", &picture);
    let id = owner.id("attachment add shot.png --task 1");
    client.ok(&format!("attachment fetch {id} --out copy.png"));
    assert!(fs::read(client.folder.join("copy.png")).unwrap() == picture);
    client.write("sheet.csv", "Title\nOne\n");
    for line in [
        "task add No",
        "comment add No --task 1",
        "attachment add copy.png --task 1",
        "import sheet.csv",
        "undo",
        "doctor purge",
    ] {
        client.fails(line, 4, "only read");
    }
    assert_eq!(client.ok("export --format jsonl"), team.server.ok("export --format jsonl"));
}

#[test]
#[ignore = "needs sshd"]
fn a_write_whose_answer_is_lost_with_the_link_is_applied_once() {
    let team = Team::around(Sandbox::with_tasks(1));
    let (tester, board) = (team.member("sam", "--as human:sam"), team.server.sql());
    let is_written =
        move || board.query_row("SELECT count(*) > 0 FROM comments", [], |row| row.get(0)).unwrap();
    team.sshd.relay.lock().unwrap().cut_when = Some(Box::new(is_written));
    let id = tester.id("comment add Once --task 1");
    assert_eq!((each(&team.server.task(1)["comments"], "id"), team.connections()), (vec![json!(id)], 2));
}

#[test]
#[ignore = "needs sshd"]
fn the_board_is_live_and_keeps_what_is_typed_while_the_link_is_down() {
    let team = Team::around(Sandbox::with_tasks(1));
    let tester = team.member("sam", "--as human:sam");
    let mut board = Terminal::start(&tester.command(""), 100, 24);
    board.wait_for("@sam");
    team.server.ok("task add Pushed");
    board.wait_for("Pushed");
    board.press("cHalf a");
    board.wait_for("Half a");
    let set_down = |is_down| {
        let mut relay = team.sshd.relay.lock().unwrap();
        relay.is_down = is_down;
        relay.cut();
    };
    set_down(true);
    board.wait_for("offline");
    board.press(" thought\x13");
    board.wait_until("the failure", |board| {
        board.screen().contains("Half a thought") && board.screen().contains("cannot reach")
    });
    team.server.ok("task add Meanwhile");
    set_down(false);
    board.wait_until("the link", |board| !board.screen().contains("offline"));
    board.press("\x13");
    board.wait_for("Meanwhile");
    board.wait_for("undoes");
    assert_eq!(each(&team.server.task(1)["comments"], "body"), ["Half a thought"]);
}

#[test]
#[ignore = "needs sshd"]
fn runners_on_two_machines_share_the_queue_and_outlast_a_cut() {
    const TASKS: usize = 8;
    let team = Team::around(Sandbox::repository(TASKS));
    let (started, board) = (team.server.home().join("started"), team.server.sql());
    fs::create_dir(&started).unwrap();
    let is_midway = move || board.query_row("SELECT count(*) > 3 FROM runs", [], |row| row.get(0)).unwrap();
    team.sshd.relay.lock().unwrap().cut_when = Some(Box::new(is_midway));
    let machines = ["one", "two"].map(|name| {
        let machine = team.member(name, &format!("--as ai:{name}"));
        machine.shell(&format!("git clone -q {} .", team.server.folder.display()));
        machine.write("../.config/backlog/config.toml", "[projects.api]\nrepo = '~/shop'");
        machine
    });
    // Each waits until the other machine has begun, so that neither can take all the work.
    let script = format!(
        "cd {}; echo $BACKLOG_TASK >> $BACKLOG_ACTOR; until [ $(ls | wc -l) = 2 ]; do sleep 0.1; done; {}",
        started.display(),
        crate::agents::SUBMIT
    );
    let runners = machines.each_ref().map(|machine| {
        machine.command(&format!("runner --drain {}", machine.agent(&script))).spawn().unwrap()
    });
    for runner in runners {
        let output = runner.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert!(team.sshd.relay.lock().unwrap().cut_when.is_none());
    assert_eq!(team.server.listed("--status review").len(), TASKS);
    assert_eq!(team.server.runs("outcome"), ["delivered"; TASKS]);
    assert_eq!(team.server.shell_in(&started, "cat * | sort | uniq -u | wc -l").trim(), TASKS.to_string());
    assert_eq!(team.server.shell("git branch | wc -l").trim(), "1", "the work is on the runners' machines");
}
