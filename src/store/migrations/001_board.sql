-- Times are Unix nanoseconds. Actors are 'human:name' or 'ai:name'.
-- A deleted row stays, with live = 0, so that undo can bring it back.

CREATE TABLE projects (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    alias TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    repo_path TEXT NOT NULL,
    close_by TEXT NOT NULL,
    limits TEXT NOT NULL,
    qa_rounds INTEGER NOT NULL,
    judge_rounds INTEGER NOT NULL,
    archived_at INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE UNIQUE INDEX projects_alias ON projects (alias) WHERE live;

-- The key is the N of TASK-N; AUTOINCREMENT keeps it from being used again.
CREATE TABLE tasks (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    project INTEGER NOT NULL REFERENCES projects,
    status TEXT NOT NULL,
    lane TEXT NOT NULL,
    priority INTEGER NOT NULL,
    rank BLOB NOT NULL,
    kind TEXT NOT NULL,
    assignee TEXT NOT NULL,
    holder TEXT,
    holder_run TEXT,
    reviewed INTEGER NOT NULL,
    started_in_run INTEGER NOT NULL,
    cycle INTEGER NOT NULL,
    status_since INTEGER NOT NULL,
    parent INTEGER REFERENCES tasks,
    due_at INTEGER,
    completed_at INTEGER,
    archived_at INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    rev INTEGER NOT NULL,
    field_revs TEXT NOT NULL,
    actor TEXT NOT NULL,
    title TEXT NOT NULL,
    source TEXT NOT NULL,
    external_ref TEXT NOT NULL,
    project_path TEXT NOT NULL,
    unique_key TEXT
);
CREATE INDEX tasks_order ON tasks (project, status, lane, priority, rank, kind, assignee);
CREATE INDEX tasks_done ON tasks (project, lane, completed_at) WHERE status = 'done';
CREATE INDEX tasks_waiting ON tasks (project, status, iif(status = 'doing', updated_at, status_since))
    WHERE lane = 'active' AND status IN ('doing', 'review', 'blocked');
CREATE INDEX tasks_parent ON tasks (parent) WHERE parent IS NOT NULL;
CREATE UNIQUE INDEX tasks_unique_key ON tasks (project, unique_key) WHERE unique_key IS NOT NULL AND live;

-- Apart from the task, so that moving or listing tasks never touches a long text.
CREATE TABLE task_texts (
    key INTEGER PRIMARY KEY REFERENCES tasks,
    description TEXT NOT NULL,
    extra TEXT NOT NULL,
    marks TEXT NOT NULL
);

-- The size of each stretch of tasks_order, so that a total costs the same on any board.
CREATE TABLE lanes (
    project INTEGER NOT NULL,
    status TEXT NOT NULL,
    lane TEXT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (project, status, lane)
) WITHOUT ROWID;

CREATE TABLE dependencies (
    key INTEGER PRIMARY KEY,
    live INTEGER NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    needs INTEGER NOT NULL REFERENCES tasks,
    UNIQUE (task, needs)
);
CREATE INDEX dependencies_needs ON dependencies (needs);

CREATE TABLE labels (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    live INTEGER NOT NULL,
    project INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    color TEXT NOT NULL,
    UNIQUE (name, project)
);

CREATE TABLE task_labels (
    key INTEGER PRIMARY KEY,
    live INTEGER NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    label INTEGER NOT NULL REFERENCES labels,
    UNIQUE (task, label)
);
CREATE INDEX task_labels_label ON task_labels (label, live, task);

-- A receipt, a submission, a handoff or a question is a comment with a report.
CREATE TABLE comments (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    role TEXT,
    is_open_question INTEGER NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    report TEXT,
    body TEXT NOT NULL
);
CREATE INDEX comments_task ON comments (task);
CREATE INDEX comments_reports ON comments (task) WHERE report IS NOT NULL;
CREATE INDEX comments_open_questions ON comments (task) WHERE is_open_question;

CREATE TABLE time_logs (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    seconds INTEGER NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    note TEXT NOT NULL
);
CREATE INDEX time_logs_task ON time_logs (task);

-- Which tester has which task open.
CREATE TABLE visits (visitor TEXT NOT NULL, actor TEXT NOT NULL, task INTEGER NOT NULL, until INTEGER NOT NULL);

-- A plan if it has a task, else a doc.
CREATE TABLE documents (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    project INTEGER NOT NULL REFERENCES projects,
    task INTEGER REFERENCES tasks,
    current_version INTEGER NOT NULL,
    source TEXT NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE INDEX documents_task ON documents (task, project);

CREATE TABLE versions (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    document INTEGER NOT NULL REFERENCES documents,
    version INTEGER NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    title TEXT NOT NULL,
    change_note TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX versions_document ON versions (document, version);

CREATE TABLE memory (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    project INTEGER NOT NULL REFERENCES projects,
    theme TEXT,
    tags TEXT NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE UNIQUE INDEX memory_theme ON memory (project, theme) WHERE live;

CREATE TABLE attachments (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    task INTEGER REFERENCES tasks,
    doc INTEGER REFERENCES documents,
    name TEXT NOT NULL,
    mime_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX attachments_owner ON attachments (task, doc);

CREATE TABLE attachment_data (
    key INTEGER PRIMARY KEY REFERENCES attachments,
    data BLOB NOT NULL
);

-- One row for each write, with the changes that undo reverts.
CREATE TABLE operations (
    key INTEGER PRIMARY KEY,
    actor TEXT NOT NULL,
    run TEXT NOT NULL,
    state TEXT NOT NULL,
    event INTEGER NOT NULL,
    summary TEXT NOT NULL,
    request_id TEXT,
    reply TEXT
);
CREATE INDEX operations_actor ON operations (actor, run, state);
CREATE UNIQUE INDEX operations_request ON operations (request_id, actor) WHERE request_id IS NOT NULL;

CREATE TABLE changes (
    operation INTEGER NOT NULL,
    step INTEGER NOT NULL,
    entity TEXT NOT NULL,
    row INTEGER NOT NULL,
    field TEXT NOT NULL,
    old,
    new,
    PRIMARY KEY (operation, step)
) WITHOUT ROWID;

CREATE TABLE events (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    operation INTEGER NOT NULL,
    project INTEGER REFERENCES projects,
    task INTEGER REFERENCES tasks,
    entity TEXT NOT NULL,
    entity_id TEXT NOT NULL,
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    detail TEXT NOT NULL,
    summary TEXT NOT NULL
);
CREATE INDEX events_task ON events (task);

-- How many events there are of each sort, for totals. Project 0 is the workspace itself.
CREATE TABLE event_counts (
    project INTEGER NOT NULL,
    entity TEXT NOT NULL,
    actor TEXT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (project, entity, actor)
) WITHOUT ROWID;

-- Words are folded before they get here. A rowid packs a project, a kind and a row's key.
CREATE VIRTUAL TABLE search USING fts5 (title, body, content = '', contentless_delete = 1, tokenize = 'ascii');
-- A large import then writes a few big segments instead of merging hundreds of small ones.
INSERT INTO search (search, rank) VALUES ('hashsize', 33554432);

-- Where each purged event stood, so that a reader who last saw it can go on from there.
CREATE TABLE purged_events (id TEXT PRIMARY KEY, after INTEGER NOT NULL) WITHOUT ROWID;
