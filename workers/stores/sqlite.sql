CREATE TABLE sessions (
    name TEXT PRIMARY KEY,
    incarnation TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    -- When a worker may next claim it: null with an empty queue, and ahead while leased.
    ready_at REAL
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_ready ON sessions (ready_at) WHERE ready_at IS NOT NULL;

-- Apart from `sessions`, so that a lease does not rewrite megabytes.
CREATE TABLE models (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    spec BLOB NOT NULL,
    checkpoint BLOB NOT NULL DEFAULT x''
) STRICT;

CREATE TABLE queue (
    position INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id TEXT NOT NULL,
    payload BLOB NOT NULL
) STRICT;
CREATE INDEX queue_order ON queue (session, position);

CREATE TABLE tickets (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id TEXT NOT NULL,
    digest TEXT NOT NULL,
    receipt BLOB NOT NULL,
    -- Both null while queued. Applied and other tickets are numbered apart.
    is_applied INTEGER,
    number INTEGER,
    PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX tickets_age ON tickets (session, is_applied, number) WHERE number IS NOT NULL;

CREATE TABLE aliases (
    session TEXT NOT NULL,
    alias TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (session, alias),
    FOREIGN KEY (session, id) REFERENCES tickets ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_ticket ON aliases (session, id);

CREATE TABLE notices (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    sent_at REAL NOT NULL,
    notice BLOB NOT NULL
) STRICT;

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

PRAGMA user_version = 1;
