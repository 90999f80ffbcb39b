//! Ending all that a run has started.
//!
//! Its process group is not enough: agents give each shell command a session of its own. What they all
//! inherit is the run's id in their environment, which also survives the death of the runner.

use std::{
    collections::HashSet,
    ffi::OsString,
    os::unix::process::ExitStatusExt,
    process::ExitStatus,
    time::{Duration, Instant},
};

// Not rustix, which cannot stand the group 0 that kernel threads and some processes in containers have.
use nix::{
    sys::signal::{Signal, kill},
    unistd::{Pid, getpgid, getpgrp, getpid},
};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// How long a process has to end by itself.
const GRACE: Duration = Duration::from_secs(5);

/// As a shell reports it.
pub(super) fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code().or_else(|| Some(128 + status.signal()?))
}

pub(super) fn host_name() -> String {
    System::host_name().unwrap_or_default()
}

/// The live processes that carry the mark, or share a group with one that does. Such groups are added to `groups`.
fn find(mark: &OsString, groups: &mut HashSet<Pid>) -> Vec<Pid> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    let mut live = Vec::new();
    for process in system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie) {
        let pid =
            i32::try_from(process.pid().as_u32()).ok().map(Pid::from_raw).filter(|pid| *pid != getpid());
        let Some((pid, group)) = pid.and_then(|pid| Some((pid, getpgid(Some(pid)).ok()?))) else { continue };
        let is_marked = process.environ().contains(mark);
        // A group that someone else leads, such as a user's shell, is not the run's.
        if is_marked && group != getpgrp() && (group == pid || kill(group, None) == Err(nix::Error::ESRCH)) {
            groups.insert(group);
        }
        live.push((pid, group, is_marked));
    }
    live.into_iter()
        .filter(|(_, group, is_marked)| *is_marked || groups.contains(group))
        .map(|(pid, ..)| pid)
        .collect()
}

/// Returns once they are gone. `group` is the agent's own, if the caller started it.
pub(super) fn end_all(run: &str, group: Option<u32>) {
    let group = group.map(|leader| Pid::from_raw(leader.cast_signed()));
    let mark = OsString::from(format!("BACKLOG_RUN={run}"));
    let (mut groups, mut asked, started) = (HashSet::from_iter(group), HashSet::new(), Instant::now());
    loop {
        let found = find(&mark, &mut groups);
        // Past that, what is left is stuck in the kernel or is another user's.
        if found.is_empty() || started.elapsed() > 2 * GRACE {
            return;
        }
        for pid in found {
            let signal = if started.elapsed() > GRACE {
                Some(Signal::SIGKILL)
            } else {
                asked.insert(pid).then_some(Signal::SIGTERM)
            };
            // It may have ended meanwhile.
            signal.map(|signal| kill(pid, signal));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
