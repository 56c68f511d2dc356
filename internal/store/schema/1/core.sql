CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE conversations (
    route TEXT PRIMARY KEY,
    id    TEXT NOT NULL
) WITHOUT ROWID;

-- What a route is still owed, oldest first.
CREATE TABLE parcels (
    id          INTEGER PRIMARY KEY,
    route       TEXT NOT NULL,
    cause       TEXT NOT NULL,
    commit_hash TEXT NOT NULL,
    note        TEXT NOT NULL,
    created     INTEGER NOT NULL,
    message_id  TEXT NOT NULL DEFAULT '',
    refusals    INTEGER NOT NULL DEFAULT 0,
    problem     TEXT NOT NULL DEFAULT ''
);

CREATE TABLE parcel_changes (
    parcel   INTEGER NOT NULL,
    path     TEXT NOT NULL,
    old_path TEXT NOT NULL,
    size     INTEGER NOT NULL,
    old      BLOB,
    new      BLOB,
    UNIQUE (parcel, path)
);

CREATE TABLE turns (
    id                INTEGER PRIMARY KEY,
    started           INTEGER NOT NULL,
    cause             TEXT NOT NULL,
    route             TEXT NOT NULL,
    commit_hash       TEXT NOT NULL,
    outcome           TEXT NOT NULL,
    size              INTEGER NOT NULL DEFAULT 0,
    prompt_tokens     INTEGER NOT NULL DEFAULT 0,
    completion_tokens INTEGER NOT NULL DEFAULT 0,
    total_tokens      INTEGER NOT NULL DEFAULT 0,
    problem           TEXT NOT NULL DEFAULT '',
    file_count        INTEGER NOT NULL,
    files             TEXT NOT NULL,
    edits             TEXT NOT NULL DEFAULT '[]',
    findings          TEXT NOT NULL DEFAULT '[]',
    reply             TEXT NOT NULL DEFAULT ''
);

-- Outlives the trimmed turns. A day is the local date.
CREATE TABLE daily_tokens (
    day    TEXT PRIMARY KEY,
    tokens INTEGER NOT NULL
) WITHOUT ROWID;

-- Patches that have been handed on, so that a rebase does not send them again.
CREATE TABLE patches (
    patch_id    TEXT NOT NULL UNIQUE,
    commit_hash TEXT NOT NULL
);
