//! Closing the runs of runners that have died.

use std::{collections::BTreeSet, fs::File, path::PathBuf};

use super::job::{Leftovers, commit_leftovers};
use crate::{
    agents::{processes::end_all, repo::worktrees_of},
    folder::make_folder,
    model::{Caller, Error, Id, LEASE, Result, Run, Timestamp},
    ops::{
        Handle,
        runs::{EndRun, Ended, Ending, Retire, ShowRunners},
        work::GetAssignment,
    },
    workspace::Home,
};

/// A lock that a runner holds for as long as it lives. On its own machine, a free one proves its death at once;
/// elsewhere that is known only when its lease runs out.
pub(super) struct Presence {
    path: PathBuf,
    _lock: File,
}

impl Presence {
    pub fn announce(home: &Home, runner: Id) -> Result<Self> {
        let folder = home.runners_folder()?;
        make_folder(&folder)?;
        let path = folder.join(runner.to_string());
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
        Ok(Self {
            _lock: lock.map_err(|cause| Error::io(format_args!("lock {}", path.display()), &cause))?,
            path,
        })
    }

    /// Holding a dead runner's lock keeps others from clearing up after it at the same time.
    fn inherit(home: &Home, runner: Id) -> Option<Self> {
        let path = home.runners_folder().ok()?.join(runner.to_string());
        let lock = File::open(&path).ok().filter(|file| file.try_lock().is_ok())?;
        Some(Self { path, _lock: lock })
    }

    /// Only once the runner has no open run left.
    pub fn withdraw(self) {
        std::fs::remove_file(self.path).ok();
    }
}

/// `own` is the caller's id, if it is a runner.
pub fn close_dead_runs(
    handle: &mut Handle,
    caller: &Caller,
    home: &Home,
    own: Option<Id>,
) -> Result<Vec<Ended>> {
    if caller.run.is_some() {
        return Ok(Vec::new());
    }
    let watch = handle.read(caller, ShowRunners {})?;
    let others: BTreeSet<_> =
        watch.runners.iter().map(|runner| runner.id).chain(watch.runs.iter().map(|run| run.runner)).collect();
    let mut closed = Vec::new();
    for id in others.into_iter().filter(|id| Some(*id) != own) {
        let presence = Presence::inherit(home, id);
        // It may have written once more before it died.
        let watch = if presence.is_some() { handle.read(caller, ShowRunners {})? } else { watch.clone() };
        let is_dead = |seen_at: Timestamp| presence.is_some() || seen_at.plus(LEASE) < watch.now;
        for run in watch.runs.iter().filter(|run| run.runner == id && is_dead(run.seen_at)) {
            closed.push(close(handle, caller, home, run, presence.is_some())?);
        }
        if watch.runners.iter().any(|runner| runner.id == id && is_dead(runner.seen_at)) {
            handle.write(caller, Retire { runner: id })?;
        }
        presence.into_iter().for_each(Presence::withdraw);
    }
    closed.retain(|ended| !ended.run.is_open());
    Ok(closed)
}

fn close(handle: &mut Handle, caller: &Caller, home: &Home, run: &Run, was_here: bool) -> Result<Ended> {
    end_all(&run.id.to_string(), None);
    if was_here && let Ok(assignment) = handle.read(caller, GetAssignment { task: run.task.into() }) {
        // What cannot be committed is still in the worktree.
        commit_leftovers(&worktrees_of(home, &assignment.branches), run, Leftovers::AfterAKill).ok();
    }
    let reason = if was_here {
        "its runner died".to_owned()
    } else {
        format!("its runner on {} fell silent", run.host)
    };
    handle.write(
        caller,
        EndRun { run: run.id, ending: Ending::Lost(reason), news: None, if_seen_at: Some(run.seen_at) },
    )
}
