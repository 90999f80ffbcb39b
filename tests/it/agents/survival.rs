//! Stopping, crashes, and several runners: no agent is doubled, and none is left running.

use std::time::Duration;

use backlog::{
    model::{Actor, Caller, Id, LEASE, TaskNumber},
    ops::{
        runs::{Intake, StartRun},
        system_time,
    },
};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use rustix::process::Signal;

use super::{SUBMIT, is_alive, signal, until};
use crate::support::{Sandbox, cases};

/// Leaves one child in its group, one there that has no environment, and one in a session of its own.
const CHILDREN: &str = "sleep 600 & echo $! > ~/near; env -i sleep 600 & echo $! > ~/bare
    python3 -c 'import os, time; os.setsid(); open(os.environ[\"HOME\"] + \"/far\", \"w\").write(str(os.getpid())); time.sleep(600)' &
    until test -s ~/far; do sleep 0.02; done";

fn lingering() -> String {
    format!(
        "{CHILDREN}; echo draft > draft.txt; echo $PPID > ~/keeper; echo working; echo $$ > ~/agent; wait"
    )
}

fn survivors(sandbox: &Sandbox) -> Vec<&'static str> {
    ["near", "bare", "far"].into_iter().filter(|name| is_alive(sandbox.noted_pid(name))).collect()
}

/// Pitfall 19.
#[test]
fn children_end_with_a_finished_run() {
    let sandbox = Sandbox::repository(1);
    sandbox.drain("", &format!("{CHILDREN}; {SUBMIT}"));
    assert_eq!(survivors(&sandbox), [""; 0]);
}

/// Pitfall 19.
#[test]
fn a_stopped_run_ends_whole_and_goes_to_blocked() {
    let sandbox = Sandbox::repository(1);
    let _runner = sandbox.start_runner("", &format!("trap '' TERM; {}", lingering()));
    sandbox.noted_pid("agent");
    let follower = sandbox.command("run log 1 --follow").spawn().unwrap();
    sandbox.fails("launch 1", 4, "is running on TASK-1");
    sandbox.fails("complete 1 --merge", 4, "is running on TASK-1");
    sandbox.ok("run stop TASK-1");
    assert!(String::from_utf8(follower.wait_with_output().unwrap().stdout).unwrap().contains("working"));
    assert_eq!(survivors(&sandbox), [""; 0]);
    assert_eq!(
        (sandbox.runs("outcome"), &sandbox.task(1)["status"]),
        (vec!["stopped".into()], &"blocked".into())
    );
    assert_eq!(sandbox.shell("git show feature/TASK-1-task-1:draft.txt"), "draft");
    sandbox.fails("run stop 1", 4, "already ended");
}

#[test]
fn a_stopped_runner_charges_nothing() {
    let sandbox = Sandbox::repository(1);
    let mut runner = sandbox.start_runner("", &lingering());
    sandbox.noted_pid("agent");
    signal(runner.0.id().cast_signed(), Signal::TERM);
    assert!(runner.0.wait().unwrap().success());
    assert_eq!(survivors(&sandbox), [""; 0]);
    assert_eq!((sandbox.runs("charged"), &sandbox.task(1)["status"]), (vec![false.into()], &"todo".into()));
}

#[test]
fn a_person_who_takes_the_task_ends_the_run() {
    let sandbox = Sandbox::repository(1);
    let _runner =
        sandbox.start_runner("", &format!("test -e draft.txt && {SUBMIT} && exit; {}", lingering()));
    sandbox.noted_pid("agent");
    let run = sandbox.id("run show 1");
    sandbox.ok("task move 1 --status done");
    sandbox.fails(&format!("BACKLOG_RUN={run} task submit 1 --summary Late. --as ai:agent"), 4, "is over");
    until("the run's end", || sandbox.runs("outcome") == ["stopped"]);
    assert_eq!((survivors(&sandbox), &sandbox.task(1)["status"]), (vec![], &"done".into()));
    // Undo brings back the claim of a run that is over, which must not hold the task for good.
    sandbox.ok("undo");
    until("another run", || sandbox.task(1)["status"] == "review");
}

/// Pitfall 18.
#[test]
fn after_a_crash_the_run_is_closed_and_never_doubled() {
    for kills_keeper in [false, true] {
        let sandbox = Sandbox::repository(2);
        sandbox.ok("task move 2 --status doing");
        let runner = sandbox.start_runner("", &lingering());
        let agent = sandbox.noted_pid("agent");
        let run = sandbox.id("run show 1");
        // A live run is left alone, however slow it is.
        assert!(sandbox.ok("runner --drain -- false").contains("0 runs"));
        assert!(is_alive(agent));
        if kills_keeper {
            signal(runner.0.id().cast_signed(), Signal::STOP);
            signal(sandbox.noted_pid("keeper"), Signal::KILL);
        }
        drop(runner);
        if !kills_keeper {
            until("the keeper's work", || survivors(&sandbox).is_empty());
        }
        sandbox.drain("", &format!("test -e draft.txt && ! ps -o stat= -p {agent} | grep -qv Z && {SUBMIT}"));
        assert_eq!(sandbox.runs("outcome"), ["lost", "delivered"]);
        assert_eq!(survivors(&sandbox), [""; 0]);
        sandbox.fails(&format!("BACKLOG_RUN={run} comment add --task 1 Late --as ai:agent"), 4, "is over");
        assert_eq!(sandbox.task(2)["holder"]["name"], "tester");
    }
}

/// Pitfall 18.
#[test]
fn another_machines_run_is_closed_only_when_its_lease_is_out() {
    let sandbox = Sandbox::repository(2);
    for (task, silence) in [(1, LEASE / 2), (2, LEASE * 2)] {
        let mut handle =
            crate::support::remote::handle(&sandbox.database(), Some(system_time().minus(silence)));
        let (runner, host) = (Id(ulid::Ulid::generate()), "far-away".to_owned());
        let start = StartRun {
            task: TaskNumber(task),
            rev: 1,
            intake: Intake::default(),
            runner,
            agent: "claude".to_owned(),
            skill: Default::default(),
            host,
            branches: Vec::new(),
        };
        handle.write(&Caller::new(Actor::ai("claude")), start).unwrap();
    }
    sandbox.drain("", SUBMIT);
    assert_eq!(sandbox.runs("outcome"), ["running", "lost", "delivered"]);
    assert!(sandbox.ok("run list").contains("no signal"));
}

#[test]
fn two_runners_share_a_board() {
    let sandbox = Sandbox::repository(16);
    let line =
        format!("runner --drain --jobs 2 {}", sandbox.agent(&format!("echo $1 >> ~/started; {SUBMIT}")));
    let runners = [(); 2].map(|()| sandbox.command(&line).spawn().unwrap());
    assert!(
        runners.map(|runner| runner.wait_with_output().unwrap().status.success()).iter().all(|is_ok| *is_ok)
    );
    assert_eq!(sandbox.shell("wc -l < ~/started; sort -u ~/started | wc -l").replace(' ', ""), "16\n16");
    assert_eq!(sandbox.listed("--status review").len(), 16);
}

#[test]
fn two_hundred_tasks_drain_while_agents_and_runners_are_killed() {
    const TASKS: usize = 200;
    let sandbox = Sandbox::repository(TASKS);
    // Each start kills itself at one of four places, or gets through. Any process left from the start before is noted.
    let script = format!(
        "for pid in $(cat ~/pids/$1 2>/dev/null); do ps -o stat= -p $pid | grep -qv Z && echo $1 >> ~/doubled; done
         sleep 600 & echo $$ $! >> ~/pids/$1
         luck=$(echo $1 $(wc -l < ~/pids/$1) | cksum | cut -d' ' -f1)
         dies() {{ test $((luck % 12)) != $1 || kill -9 $$; }}
         dies 0; backlog progress save --next Work; dies 1; echo $1 >> work.txt; git add .; dies 2; git commit -qm Work; {SUBMIT}; dies 3"
    );
    std::fs::create_dir(sandbox.home().join("pids")).unwrap();
    let (mut random, mut kills) = (TestRunner::new(cases(1)), 0);
    let is_drained = || sandbox.listed("--status todo,doing --limit 1").is_empty();
    while !is_drained() {
        let runner = sandbox.start_runner("--drain --jobs 4 --review-limit 0", &script);
        std::thread::sleep(Duration::from_millis((100_u64..2_500).new_tree(&mut random).unwrap().current()));
        drop(runner);
        kills += 1;
        assert!(kills < 1_000, "it never drains");
    }
    sandbox.drain("", "exit 1");

    assert!(
        sandbox.runs("outcome").contains(&"lost".into())
            && sandbox.runs("outcome").contains(&"unfinished".into())
    );
    assert!(!sandbox.runs("outcome").contains(&"running".into()) && !sandbox.home().join("doubled").exists());
    let arrivals =
        "SELECT count(*), count(DISTINCT task) FROM events WHERE detail ->> 'to' IN ('review', 'blocked')";
    let arrivals: (u32, u32) = sandbox.sql().query_row(arrivals, [], |row| row.try_into()).unwrap();
    assert_eq!(arrivals, (200, 200));
    let delivered = sandbox.listed("--status review --limit 0");
    assert_eq!(delivered.len() + sandbox.listed("--status blocked --limit 0").len(), TASKS);
    let committed = sandbox.shell("git grep -l TASK $(git branch --format='%(refname:short)') -- work.txt");
    assert!(delivered.iter().all(|task| committed.contains(&format!("TASK-{task}-"))));
    assert_eq!(sandbox.shell("ps -o stat=,args= -p $(cat ~/pids/* | xargs | tr ' ' ,) | grep -v '^Z' | grep -e 'sleep 600' -e agent.sh || true"), "");
    sandbox.ok("doctor check");
}
