ALTER TABLE projects ADD COLUMN push INTEGER NOT NULL DEFAULT 0;

-- Its part in a goal. Unlike a label, this cannot be changed, so rules can rest on it.
ALTER TABLE tasks ADD COLUMN goal TEXT;
CREATE INDEX tasks_goal ON tasks (project) WHERE goal IS NOT NULL;

-- Fingerprints of what an imported task was like in its source.
ALTER TABLE task_texts ADD COLUMN origin TEXT;

-- The replies to the last day's requests that had an id, so that one which is sent again is not applied again.
DROP INDEX operations_request;
ALTER TABLE operations DROP COLUMN request_id;
ALTER TABLE operations DROP COLUMN reply;
CREATE TABLE replies (
    request_id TEXT NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    reply TEXT NOT NULL,
    UNIQUE (request_id, actor)
);

CREATE INDEX tasks_held ON tasks (holder_run) WHERE holder_run IS NOT NULL;

-- A task's work log. The newest row is its checkpoint.
CREATE TABLE progress (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    task INTEGER NOT NULL REFERENCES tasks,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    next TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX progress_task ON progress (task);

-- A task's branch in a project's repository. Where it is checked out differs by machine, and git knows.
CREATE TABLE branches (
    key INTEGER PRIMARY KEY,
    task INTEGER NOT NULL REFERENCES tasks,
    project INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    base TEXT NOT NULL,
    UNIQUE (task, project)
);

CREATE TABLE runs (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    task INTEGER NOT NULL REFERENCES tasks,
    runner TEXT NOT NULL,
    actor TEXT NOT NULL,
    agent TEXT NOT NULL,
    skill TEXT NOT NULL,
    host TEXT NOT NULL,
    cycle INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    charged INTEGER NOT NULL,
    wrote INTEGER NOT NULL,
    stopped_by TEXT,
    started_at INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    turns INTEGER,
    cost_usd REAL,
    action TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX runs_task ON runs (task);
CREATE INDEX runs_runner ON runs (runner, seen_at);
CREATE INDEX runs_costs ON runs (actor, started_at, cost_usd) WHERE cost_usd IS NOT NULL;
-- No task ever has two runs at once.
CREATE UNIQUE INDEX runs_open ON runs (task) WHERE outcome = 'running';

-- The end of each run's log, in pieces. `upto` counts the bytes of the whole log, dropped ones too.
CREATE TABLE run_logs (
    run INTEGER NOT NULL REFERENCES runs,
    upto INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (run, upto)
);

-- What each runner last said of itself.
CREATE TABLE runners (id TEXT PRIMARY KEY, seen_at INTEGER NOT NULL, state TEXT NOT NULL) WITHOUT ROWID;

-- What an agent made of a skill after following it. The last three columns are JSON lists.
CREATE TABLE assessments (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    project INTEGER NOT NULL REFERENCES projects,
    task INTEGER REFERENCES tasks,
    run TEXT,
    skill TEXT NOT NULL,
    goal TEXT NOT NULL,
    actor TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    reason TEXT NOT NULL,
    surprises TEXT NOT NULL,
    critiques TEXT NOT NULL,
    follow_ups TEXT NOT NULL
);
CREATE INDEX assessments_run ON assessments (run) WHERE run IS NOT NULL;

-- The size of the write-ahead log, in multiples of its limit, at which a writer last gave up waiting for a reader.
CREATE TABLE log_excuse (excess INTEGER NOT NULL);
