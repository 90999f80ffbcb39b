//! Automatic backups, and going back to one.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use crate::support::{Sandbox, each};

fn folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.database().with_added_extension("backups")
}

fn backups(sandbox: &Sandbox) -> Vec<String> {
    each(&sandbox.json("doctor restore")["backups"], "path")
        .iter()
        .map(|path| path.as_str().unwrap().to_owned())
        .collect()
}

fn age(path: &Path) {
    File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_hours(25)).unwrap();
}

fn with_old_backups(count: usize) -> Sandbox {
    let sandbox = Sandbox::with_tasks(1);
    assert!(!folder(&sandbox).exists(), "none is due on the first day");
    fs::create_dir(folder(&sandbox)).unwrap();
    (1..=count)
        .for_each(|day| age(&sandbox.write(folder(&sandbox).join(format!("2020010{day}-000000.db")), "old")));
    age(&folder(&sandbox));
    sandbox
}

#[test]
fn the_first_write_of_a_day_starts_a_backup_and_the_oldest_goes() {
    let sandbox = with_old_backups(5);
    sandbox.ok("task add Second");
    let (began, oldest) = (Instant::now(), folder(&sandbox).join("20200101-000000.db"));
    while oldest.exists() {
        assert!(began.elapsed() < Duration::from_secs(60), "no backup was made");
        std::thread::sleep(Duration::from_millis(20));
    }
    let kept = backups(&sandbox);
    assert_eq!(kept.len(), 5);
    assert_eq!(sandbox.listed(&format!("--db {}", kept[0])), [1, 2]);
    age(&folder(&sandbox));
    sandbox.ok("task add Third");
    assert!(
        folder(&sandbox).metadata().unwrap().modified().unwrap().elapsed().unwrap()
            > Duration::from_hours(24)
    );
}

#[test]
fn a_server_whose_program_has_been_upgraded_still_starts_the_backup() {
    let sandbox = with_old_backups(1);
    let call = |name, arguments| {
        format!(
            r#"echo '{{"jsonrpc":"2.0","id":"{name}","method":"tools/call","params":{{"name":"{name}","arguments":{arguments}}}}}'"#
        )
    };
    let (read, write) = (call("task_list", "{}"), call("task_create", r#"{"title":"New"}"#));
    sandbox.shell(&format!(
        "cp $(command -v backlog) own; cp own upgrade
        {{ {read}; until test -s replies; do sleep 0.02; done; mv upgrade own; {write}; }} | ./own mcp serve > replies"
    ));
    crate::agents::until("a second backup", || {
        backups(&sandbox).iter().filter(|name| name.ends_with(".db")).count() == 2
    });
}

#[test]
fn a_damaged_database_pushes_no_backup_out() {
    let sandbox = with_old_backups(5);
    let page: usize = sandbox
        .sql()
        .query_row("SELECT rootpage FROM sqlite_schema WHERE name = 'task_texts'", [], |row| {
            row.get::<_, u32>(0)
        })
        .unwrap() as usize;
    let mut bytes = fs::read(sandbox.database()).unwrap();
    bytes[(page - 1) * 4096..page * 4096].fill(0xff);
    fs::write(sandbox.database(), bytes).unwrap();
    sandbox.fails("doctor backup --rotate", 1, "damaged");
    assert!(backups(&sandbox).iter().all(|path| path.contains("2020010")) && backups(&sandbox).len() == 5);
}

#[test]
fn purge_leaves_nothing_erased_in_the_automatic_backups() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("doctor backup --rotate");
    sandbox.ok("task delete 1");
    sandbox.ok("doctor purge");
    assert_eq!(backups(&sandbox), [""; 0]);
}

#[test]
fn restoring_keeps_what_it_replaces_and_reuses_no_number() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("doctor backup --to one.db");
    sandbox.ok("task add Second");
    sandbox.fails("doctor restore one.db --as ai:bot", 4, "for people");
    sandbox.write("junk.db", "junk");
    sandbox.fails("doctor restore junk.db", 1, "junk.db");
    sandbox.fails("doctor restore nope.db", 3, "nope.db");
    assert_eq!(sandbox.listed(""), [1, 2]);
    let replaced = sandbox.json("doctor restore one.db")["replaced"].as_str().unwrap().to_owned();
    sandbox.ok("task add Third");
    assert_eq!((sandbox.listed(""), backups(&sandbox)), (vec![1, 3], vec![replaced.clone()]));
    sandbox.ok(&format!("doctor restore {replaced}"));
    assert_eq!(sandbox.listed(""), [1, 2]);
}

#[test]
fn a_backup_replaces_a_database_that_is_damaged_or_gone() {
    let sandbox = Sandbox::with_tasks(1);
    sandbox.ok("doctor backup --to one.db");
    fs::write(sandbox.database(), "junk").unwrap();
    let replaced = sandbox.json("doctor restore one.db")["replaced"].clone();
    assert_eq!((sandbox.listed(""), sandbox.read(replaced.as_str().unwrap())), (vec![1], "junk".to_owned()));
    fs::remove_file(sandbox.database()).unwrap();
    sandbox.ok("doctor restore one.db");
    assert_eq!(sandbox.json("doctor check")["tasks"], 1);
}

/// Pitfall: an upgrade strands the data.
#[test]
fn an_older_format_is_migrated_after_a_backup_and_is_left_alone_as_a_source() {
    let (sandbox, old) = (Sandbox::new(), include_bytes!("../fixtures/format-1.db"));
    let path = sandbox.write("old.db", old);
    sandbox.ok("import old.db");
    sandbox.ok("doctor restore old.db");
    assert!(fs::read(&path).unwrap() == old && !sandbox.folder.join("old.db.format-1.bak").exists());
    assert_eq!(sandbox.listed("--db old.db -p api"), sandbox.listed("-p api"));
    let backup = rusqlite::Connection::open(sandbox.folder.join("old.db.format-1.bak")).unwrap();
    assert_eq!(backup.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(1));
}
