-- The commits that a route was sent as one range. Its job and its turn name only the last of them, the tip.
CREATE TABLE range_commits (
    route TEXT NOT NULL,
    tip   TEXT NOT NULL,
    hash  TEXT NOT NULL,
    note  TEXT NOT NULL,
    bases TEXT NOT NULL
);
