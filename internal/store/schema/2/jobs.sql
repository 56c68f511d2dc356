-- What a route is still owed, oldest first. The tables are made anew, because each ALTER reads the
-- whole schema again, and a command without a state pays for that every time.
CREATE TABLE jobs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT, -- never used again, since a process may still speak of a job that is gone
    route         TEXT NOT NULL,
    cause         TEXT NOT NULL,
    commit_hash   TEXT NOT NULL,
    note          TEXT NOT NULL,                     -- for a person's own message, its words
    created       INTEGER NOT NULL,
    message_id    TEXT NOT NULL DEFAULT '',
    refusals      INTEGER NOT NULL DEFAULT 0,
    problem       TEXT NOT NULL DEFAULT '',
    branch        TEXT NOT NULL DEFAULT '',          -- that a commit was made on; '' on a detached HEAD
    backlog       INTEGER NOT NULL DEFAULT 0,        -- it waits behind newer work
    slot          INTEGER NOT NULL DEFAULT 0,        -- of the process that is sending it, or 0
    about_path    TEXT NOT NULL DEFAULT '',
    about_finding TEXT NOT NULL DEFAULT '',
    teaches       INTEGER NOT NULL DEFAULT 0,
    asker         INTEGER NOT NULL DEFAULT 0,        -- the slot of the process at which a person waits for the answer, or 0
    left_out      TEXT NOT NULL DEFAULT '[]'         -- the changed files that it does not send, and why, as JSON
);

CREATE TABLE job_changes (
    job      INTEGER NOT NULL,
    path     TEXT NOT NULL,
    old_path TEXT NOT NULL,
    size     INTEGER NOT NULL,
    old      BLOB,
    new      BLOB,
    UNIQUE (job, path)
);

INSERT INTO jobs (id, route, cause, commit_hash, note, created, message_id, refusals, problem) SELECT * FROM parcels;
INSERT INTO job_changes SELECT * FROM parcel_changes;
DROP TABLE parcels;
DROP TABLE parcel_changes;
