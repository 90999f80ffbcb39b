//! `backlog doctor`

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;

use crate::{
    cli::{Session, input, insight, transfer::import},
    model::{Actor, Caller, Error, ErrorCode, Result, TimeSpan, Timestamp, text::count},
    ops::{
        Backups, GoDatabase, IfMissing, LocalBoard, doctor::Check, import::ImportReport, insight::Diagnose,
        system_time,
    },
    render::{Line, plain},
    transfer::source,
    workspace::{DATABASE_FILE, Setup, Workspace},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum DoctorCommand {
    /// Check the database; exits with 1 if anything is wrong
    Check,
    /// Copy the database, safely, while it is in use
    Backup {
        /// A file that does not exist yet [default: backlog.backup.db in the workspace]
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
        /// Make it one of the automatic backups, of which the oldest goes
        #[arg(long, conflicts_with = "to")]
        rotate: bool,
    },
    /// Go back to a backup, keeping what it replaces; without one, list them
    Restore { backup: Option<PathBuf> },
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

#[derive(Serialize)]
struct Restored {
    ok: bool,
    backup: PathBuf,
    replaced: Option<PathBuf>,
}

#[derive(Serialize)]
struct Listed {
    backups: Vec<Backup>,
}

#[derive(Serialize)]
struct Backup {
    path: PathBuf,
    created_at: Timestamp,
}

fn confirm_backup(backup: PathBuf, session: &mut Session) -> Result<()> {
    session.output.confirm(&BackedUp { ok: true, backup, imported: None }, |done| {
        format!("backed up to {}", done.backup.display())
    })
}

fn list_backups(session: &mut Session) -> Result<()> {
    let backups = Backups::of(session.workspace.file("listing backups")?).all().into_iter();
    let backups = backups.map(|(time, path)| Backup { path, created_at: time.into() });
    session.output.show(&Listed { backups: backups.collect() }, |Listed { backups }, canvas| {
        let row = |backup: &Backup| {
            Line::from(vec![
                canvas.theme.muted(format!("{:<12}", backup.created_at.ago(system_time()))),
                plain(backup.path.to_string_lossy()),
            ])
        };
        let next = if backups.is_empty() {
            "No backups yet."
        } else {
            "`backlog doctor restore FILE` goes back to one."
        };
        backups.iter().map(row).chain([canvas.theme.muted(next).into()]).collect()
    })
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
            Self::Backup { rotate: true, .. } => {
                let backups = Backups::of(session.workspace.file("a backup")?);
                session.workspace.open_file(Setup::Never)?;
                let backup = backups.rotate(session.workspace.backups_to_keep())?;
                confirm_backup(backup, session)
            }
            Self::Restore { backup: Some(backup) } => {
                let replaced = session.workspace.restore(&backup)?;
                session.output.confirm(
                    &Restored { ok: true, backup, replaced },
                    |Restored { backup, replaced, .. }| {
                        let kept = replaced
                            .iter()
                            .map(|kept| format!("; what it replaced is kept as {}", kept.display()));
                        format!("restored {}{}", backup.display(), kept.collect::<String>())
                    },
                )
            }
            Self::Restore { backup: None } => list_backups(session),
            Self::Backup { to, .. } => {
                session.workspace.file("a backup")?;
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
                session.workspace.open_file(Setup::Never)?.back_up(&backup)?;
                confirm_backup(backup, session)
            }
            Self::Project { stale_after, limit } => session.show(
                Diagnose { stale_after, limit: input::limit(limit), limit_each: None },
                insight::diagnosis,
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
    let database = session.workspace.file("an upgrade")?.to_owned();
    if !database.exists() || GoDatabase::open(&database)?.is_none() {
        session.handle()?;
        return session.output.done("upgrade", "the database is already up to date");
    }
    let scratch = tempfile::tempdir().map_err(|cause| Error::io("make a temporary folder", &cause))?;
    let mut converted = LocalBoard::open(&scratch.path().join(DATABASE_FILE), IfMissing::Create)?;
    let choices = source::Choices::default();
    let source::Source { import: request, mut records, .. } =
        source::open(&database, DATABASE_FILE, &choices)?;
    // Under a name of its own, so that nobody's first undo takes the whole board away.
    let report = converted.import(&Caller::new(Actor::human("backlog upgrade")), request, &mut records)?;
    let backup = Workspace::backup_name(&database);
    converted.replace(&session.caller, &database, &backup)?;
    let quiet = session.output.quiet;
    session.output.show(&BackedUp { ok: true, backup, imported: Some(report) }, |done, canvas| {
        let kept = plain(format!("The Go backlog's database is kept as {}", done.backup.display()));
        done.imported
            .iter()
            .flat_map(|report| import::text(report, quiet, canvas))
            .chain([kept.into()])
            .collect()
    })
}
