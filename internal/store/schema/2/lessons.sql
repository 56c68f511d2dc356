-- What the person has taught. `added` and `forgotten` are readings of the setting lesson_clock.
-- A forgotten lesson stays for a while, so that conversations can be told which one is withdrawn.
CREATE TABLE lessons (
    entry     INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    text      TEXT NOT NULL,
    glob      TEXT NOT NULL,
    source    TEXT NOT NULL,
    time      INTEGER NOT NULL,
    path      TEXT NOT NULL,
    about     TEXT NOT NULL,
    finding   TEXT NOT NULL,
    shared    INTEGER NOT NULL,
    added     INTEGER NOT NULL,
    forgotten INTEGER NOT NULL DEFAULT 0
);

-- A conversation may know the lessons added up to `offered`, and has heard of those forgotten up to `heard`.
-- Unlike its context, this outlasts a summary, which may keep a lesson.
CREATE TABLE lesson_readers (
    conversation TEXT PRIMARY KEY,
    offered      INTEGER NOT NULL,
    heard        INTEGER NOT NULL
) WITHOUT ROWID;
