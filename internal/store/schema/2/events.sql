-- The latest events of every process, as JSON, for other processes to follow.
CREATE TABLE events (
    id    INTEGER PRIMARY KEY,
    event TEXT NOT NULL
);
