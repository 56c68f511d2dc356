-- The scope is '' for saves and commits, and otherwise a review's conversation name.
-- A row is replaced when it changes, so rowid orders them by their last change.
CREATE TABLE findings (
    scope    TEXT NOT NULL,
    id       TEXT NOT NULL,
    state    TEXT NOT NULL,
    route    TEXT NOT NULL,
    path     TEXT NOT NULL,
    line     INTEGER NOT NULL,
    severity TEXT NOT NULL,
    version  TEXT NOT NULL,
    anchor   TEXT NOT NULL,
    told     TEXT NOT NULL,
    why      TEXT NOT NULL,
    message  TEXT NOT NULL,
    UNIQUE (scope, id)
);
