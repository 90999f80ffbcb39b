//! Reading a database of the Go `backlog` (its schema version 8) as the entries of a dump.

use std::{collections::HashMap, path::Path};

use rusqlite::{Connection, Row, types::FromSql};

use super::{open::connect_sparingly, schema::is_go_tools};
use crate::model::{
    Actor, ActorKind, Entity, Error, ErrorCode, EventAction, EventDetail, Id, JUDGE_ROUNDS, QA_ROUNDS,
    Result, Role, Status, Timestamp,
    dump::{
        AttachmentEntry, Bytes, CommentEntry, DocumentEntry, Entry, EventEntry, Header, LabelEntry,
        MemoryEntry, ProjectEntry, TaskEntry, VersionEntry,
    },
    import::{Item, Record},
};

const SCHEMA_VERSION: &str = "8";

pub struct GoDatabase {
    db: Connection,
}

/// `?1` in each query is the id of the one project to read, or NULL for all.
const IN_PROJECT: &str = "(?1 IS NULL OR project_id = ?1)";

impl GoDatabase {
    /// Nothing if the file is some other database. It is only read.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let db = connect_sparingly(path)?;
        if !is_go_tools(&db)? {
            return Ok(None);
        }
        db.execute_batch("PRAGMA query_only = ON; BEGIN")?;
        let version: String =
            db.query_row("SELECT value FROM schema_meta WHERE key = 'schema_version'", [], |row| row.get(0))?;
        if version != SCHEMA_VERSION {
            let message = format!(
                "{} has the Go backlog's schema version {version}, and only {SCHEMA_VERSION} can be read",
                path.display()
            );
            return Err(Error::new(
                ErrorCode::BadDatabase,
                message,
                "open it once with the Go backlog v1.0.4, which migrates it",
            ));
        }
        Ok(Some(Self { db }))
    }

    /// `project` is the alias of the only one to read.
    pub fn dump(&self, project: Option<&str>, each: &mut dyn FnMut(Record) -> Result<()>) -> Result<()> {
        let project_id = |alias| {
            let id = self.db.query_row("SELECT max(id) FROM projects WHERE alias = ?", [alias], |row| {
                row.get::<_, Option<String>>(0)
            })?;
            id.ok_or_else(|| {
                Error::not_found(
                    format!("project {alias:?} not found in the source"),
                    "leave out -p to import all of its projects",
                )
            })
        };
        let only = project.map(project_id).transpose()?;
        let last_number =
            self.db.query_row("SELECT coalesce(max(task_seq), 0) FROM tasks", [], |row| row.get(0))?;
        each(Record {
            at: String::new(),
            item: Item::Entry(Entry::Workspace(Header { format: Header::FORMAT, last_number })),
        })?;
        let owners = self.owners()?;
        let on_task =
            format!("JOIN (SELECT id AS owner, project_id FROM tasks) ON owner = task_id WHERE {IN_PROJECT}");
        let on_either = "LEFT JOIN (SELECT id AS owner, project_id FROM tasks UNION ALL SELECT id, project_id FROM project_docs) ON owner = linked_id";
        let mut table = |name: &str, clause: &str, read: &dyn Fn(&Row) -> Result<Entry>| {
            let mut statement =
                self.db.prepare(&format!("SELECT * FROM {name} {clause} ORDER BY {name}.rowid"))?;
            let mut rows = statement.query([&only])?;
            while let Some(row) = rows.next()? {
                let item = read(row).map_or_else(|error| Item::Unreadable(error.message), Item::Entry);
                each(Record { at: format!("{name} {}", get::<String>(row, "id")?), item })?;
            }
            Ok::<(), Error>(())
        };
        let in_project = format!("WHERE {IN_PROJECT}");
        table("projects", "WHERE ?1 IS NULL OR id = ?1", &project_entry)?;
        table("labels", &in_project, &|row| {
            Ok(Entry::Label(LabelEntry {
                id: get(row, "id")?,
                project: get(row, "project_id")?,
                name: get(row, "name")?,
                color: get(row, "color")?,
            }))
        })?;
        table("tasks", &in_project, &|row| self.task(row))?;
        table("comments", &on_task, &comment)?;
        table("plans", &on_task, &|row| self.document(row, Some(get(row, "task_id")?)))?;
        table("project_docs", &in_project, &|row| self.document(row, None))?;
        table("project_memory", &in_project, &memory)?;
        table("attachments", &format!("{on_either} {in_project}"), &attachment)?;
        table("activity_log", &in_project, &|row| event(row, &owners))
    }

    /// The project and the task that each id belongs to. The log itself often does not say.
    fn owners(&self) -> Result<Owners> {
        let sql = "SELECT id, id, NULL FROM projects UNION ALL SELECT id, project_id, id FROM tasks
                   UNION ALL SELECT o.id, t.project_id, t.id FROM tasks t JOIN (SELECT id, task_id FROM comments UNION ALL SELECT id, task_id FROM plans
                       UNION ALL SELECT id, linked_id FROM attachments) o ON o.task_id = t.id";
        let mut statement = self.db.prepare(sql)?;
        let rows = statement.query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
        Ok(rows.flatten().collect())
    }

    fn task(&self, row: &Row) -> Result<Entry> {
        let id: Id = get(row, "id")?;
        let mut labels = self
            .db
            .prepare_cached("SELECT name FROM labels JOIN task_labels ON label_id = id WHERE task_id = ?")?;
        let title: String = get(row, "title")?;
        Ok(Entry::Task(Box::new(TaskEntry {
            id,
            seq: get(row, "task_seq")?,
            project: get(row, "project_id")?,
            title: if title.trim().is_empty() { "(untitled)".to_owned() } else { title },
            description: get(row, "description")?,
            kind: get(row, "type").unwrap_or_default(),
            status: get(row, "status")?,
            priority: get(row, "priority").unwrap_or_default(),
            rank: None,
            assignee: get(row, "assignee")?,
            holder: None,
            reviewed: false,
            started_in_run: false,
            cycle: 0,
            status_since: get(row, "updated_at")?,
            marks: Vec::new(),
            parent: None,
            needs: Vec::new(),
            labels: labels.query_map([id], |row| row.get(0))?.collect::<Result<_, _>>()?,
            // A date past 2262 overflowed into one before 1970.
            due_at: get::<Option<Timestamp>>(row, "due_at")?.filter(|due| due.0 > 0),
            completed_at: get(row, "completed_at")?,
            archived_at: get(row, "archived_at")?,
            created_at: get(row, "created_at")?,
            updated_at: get(row, "updated_at")?,
            actor: actor(row)?,
            source: get(row, "source")?,
            external_ref: get(row, "external_ref")?,
            project_path: get(row, "project_path")?,
            key: None,
            goal: None,
            origin: None,
            extra: Default::default(),
        })))
    }

    fn document(&self, row: &Row, task: Option<Id>) -> Result<Entry> {
        let id: Id = get(row, "id")?;
        let table =
            if task.is_some() { "plan_versions WHERE plan_id" } else { "project_doc_versions WHERE doc_id" };
        let mut statement = self.db.prepare_cached(&format!("SELECT * FROM {table} = ? ORDER BY version"))?;
        let version = |row: &Row| {
            let (id, title, body, change_note) =
                (get(row, "id")?, get(row, "title")?, get(row, "body")?, get(row, "change_note")?);
            Ok(VersionEntry {
                id,
                title,
                body,
                change_note,
                actor: actor(row)?,
                created_at: get(row, "created_at")?,
            })
        };
        let versions: Vec<VersionEntry> = statement.query_and_then([id], version)?.collect::<Result<_>>()?;
        Ok(Entry::Document(DocumentEntry {
            id,
            project: get(row, "project_id")?,
            task,
            source: task.map_or(Ok(String::new()), |_| get(row, "source"))?,
            actor: versions.first().map_or_else(|| Actor::human("unknown"), |first| first.actor.clone()),
            created_at: get(row, "created_at")?,
            updated_at: get(row, "updated_at")?,
            versions,
        }))
    }
}

type Owners = HashMap<Id, (Id, Option<Id>)>;

fn get<T: FromSql>(row: &Row, column: &str) -> Result<T> {
    row.get(column).map_err(|cause| {
        Error::invalid(format!("its {column} cannot be read: {cause}"), "correct it in the source")
    })
}

fn actor(row: &Row) -> Result<Actor> {
    let (kind, name): (String, String) = (get(row, "actor_kind")?, get(row, "actor_name")?);
    let name = if name.trim().is_empty() { "unknown".to_owned() } else { name };
    Ok(match kind.parse() {
        Ok(kind) => Actor { kind, name },
        Err(_) if kind.is_empty() => Actor::human(name),
        Err(_) => Actor { kind: ActorKind::Ai, name: format!("{kind}:{name}") },
    })
}

fn project_entry(row: &Row) -> Result<Entry> {
    Ok(Entry::Project(ProjectEntry {
        id: get(row, "id")?,
        alias: get(row, "alias")?,
        name: get(row, "name")?,
        description: get(row, "description")?,
        repo_path: get(row, "repo_path")?,
        close_by: Default::default(),
        limits: Default::default(),
        qa_rounds: QA_ROUNDS,
        judge_rounds: JUDGE_ROUNDS,
        push: false,
        archived_at: get(row, "archived_at")?,
        created_at: get(row, "created_at")?,
        updated_at: get(row, "updated_at")?,
    }))
}

fn comment(row: &Row) -> Result<Entry> {
    let body: String = get(row, "body")?;
    let role = Role::opening(&body).map(|(role, _)| role);
    let (id, task, created_at) = (get(row, "id")?, get(row, "task_id")?, get(row, "created_at")?);
    Ok(Entry::Comment(Box::new(CommentEntry {
        id,
        task,
        role,
        actor: actor(row)?,
        created_at,
        body,
        report: None,
    })))
}

fn memory(row: &Row) -> Result<Entry> {
    let (id, project, created_at) = (get(row, "id")?, get(row, "project_id")?, get(row, "created_at")?);
    Ok(Entry::Memory(MemoryEntry {
        id,
        project,
        key: None,
        tags: get(row, "tags")?,
        body: get(row, "body")?,
        actor: actor(row)?,
        created_at,
        updated_at: created_at,
    }))
}

fn attachment(row: &Row) -> Result<Entry> {
    Ok(Entry::Attachment(AttachmentEntry {
        id: get(row, "id")?,
        owner: get(row, "linked_id")?,
        name: get(row, "name")?,
        mime_type: get(row, "mime_type")?,
        actor: actor(row)?,
        created_at: get(row, "created_at")?,
        data: Bytes(get::<Option<_>>(row, "data")?.unwrap_or_default()),
    }))
}

fn event(row: &Row, owners: &Owners) -> Result<Entry> {
    let (entity, action, summary): (Entity, EventAction, String) =
        (get(row, "entity")?, get(row, "action")?, get(row, "summary")?);
    let entity_id = get(row, "entity_id").unwrap_or(Id::NIL);
    let owner = owners.get(&entity_id);
    let project = get::<Id>(row, "project_id")
        .ok()
        .filter(|project| owners.contains_key(project))
        .or(owner.map(|(project, _)| *project));
    // The Go tool keeps these facts only in its prose.
    let statuses = summary
        .rsplit_once(" from ")
        .and_then(|(_, rest)| rest.split_once(" to "))
        .filter(|_| action == EventAction::StatusChanged);
    let status = |word: &str| word.parse::<Status>().ok();
    let label = summary
        .split_once('"')
        .and_then(|(_, rest)| rest.rsplit_once('"'))
        .filter(|_| entity == Entity::Label);
    let detail = EventDetail {
        from: statuses.and_then(|(from, _)| status(from)),
        to: statuses.and_then(|(_, to)| status(to)),
        label: label.map(|(name, _)| name.replace("\\\"", "\"").replace("\\\\", "\\")),
        ..EventDetail::default()
    };
    let (id, task, created_at) =
        (get(row, "id")?, owner.and_then(|(_, task)| *task), get(row, "created_at")?);
    Ok(Entry::Event(EventEntry {
        id,
        project,
        task,
        entity,
        entity_id,
        action,
        summary,
        detail,
        actor: actor(row)?,
        created_at,
    }))
}
