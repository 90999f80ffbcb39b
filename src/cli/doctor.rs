//! `backlog doctor`

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;

use super::{Session, import, input, report};
use crate::{
    model::{Actor, Caller, Error, ErrorCode, Result, TimeSpan, text::count},
    ops::{GoDatabase, Handle, IfMissing, doctor::Check, import::ImportReport, insight::Diagnose},
    transfer::source,
    workspace::{DATABASE_FILE, Workspace},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum DoctorCommand {
    /// Check the database; exits with 1 if anything is wrong
    Check,
    /// Copy the database, safely, while it is in use
    Backup {
        /// A file that does not exist yet [default: backlog.backup.db in the workspace]
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
    },
    /// List tasks that look neglected, or closed without evidence
    Project {
        /// How long without a change makes a task stale
        #[arg(long, default_value = "7d", value_name = "TIME")]
        stale_after: TimeSpan,
        /// How many to list; 0 lists all
        #[arg(long, default_value = "100", allow_negative_numbers = true, value_name = "N")]
        limit: i64,
    },
    /// Erase all that was deleted, and everyone's undo history, for good
    Purge,
    /// Convert the Go backlog's database in place, after backing it up
    Upgrade,
}

#[derive(Serialize)]
struct BackedUp {
    ok: bool,
    backup: PathBuf,
    #[serde(flatten)]
    imported: Option<ImportReport>,
}

impl DoctorCommand {
    pub fn run(self, session: &mut Session) -> Result<()> {
        match self {
            Self::Check => {
                let sound = session.read(Check {})?;
                session.output.confirm(&sound, |sound| {
                    format!("the database is sound ({})", count(sound.tasks, "task"))
                })
            }
            Self::Backup { to } => {
                let backup = session
                    .workspace
                    .home
                    .resolve(&to.unwrap_or_else(|| session.workspace.folder().join("backlog.backup.db")))?;
                if backup.symlink_metadata().is_ok() {
                    return Err(Error::new(
                        ErrorCode::Conflict,
                        format!("{} already exists", backup.display()),
                        "name a new file with --to",
                    ));
                }
                session.handle()?.0.back_up(&backup)?;
                session.output.confirm(&BackedUp { ok: true, backup, imported: None }, |done| {
                    format!("backed up to {}", done.backup.display())
                })
            }
            Self::Project { stale_after, limit } => session.show(
                Diagnose { stale_after, limit: input::limit(limit), limit_each: None },
                report::diagnosis,
            ),
            Self::Purge => {
                let (handle, caller) = session.handle()?;
                let purged = handle.purge(caller)?;
                session.output.confirm(&purged, |purged| {
                    let notes = purged.comments + purged.plans_and_docs + purged.memory + purged.attachments;
                    format!(
                        "erased {}, {}, {} and the undo history",
                        count(purged.projects, "project"),
                        count(purged.tasks, "task"),
                        count(notes, "other item")
                    )
                })
            }
            Self::Upgrade => upgrade(session),
        }
    }
}

fn upgrade(session: &mut Session) -> Result<()> {
    let database = session.workspace.database.clone();
    if !database.exists() || GoDatabase::open(&database)?.is_none() {
        session.handle()?;
        return session.output.done("upgrade", "the database is already up to date");
    }
    let scratch = tempfile::tempdir().map_err(|cause| Error::io("make a temporary folder", &cause))?;
    let mut converted = Handle::open(&scratch.path().join(DATABASE_FILE), IfMissing::Create)?;
    let (request, mut records) = source::open(&database, DATABASE_FILE, None)?;
    // Under a name of its own, so that nobody's first undo takes the whole board away.
    let report = converted.import(&Caller::new(Actor::human("backlog upgrade")), request, &mut records)?;
    let backup = Workspace::backup_name(&database);
    converted.replace(&database, &backup)?;
    let quiet = session.output.quiet;
    session.output.show(&BackedUp { ok: true, backup, imported: Some(report) }, |done, canvas| {
        let kept =
            crate::render::plain(format!("The Go backlog's database is kept as {}", done.backup.display()));
        done.imported
            .iter()
            .flat_map(|report| import::text(report, quiet, canvas))
            .chain([kept.into()])
            .collect()
    })
}
