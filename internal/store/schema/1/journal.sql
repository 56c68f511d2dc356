-- Every write to a watched file: the agent's, and those that undo them.
CREATE TABLE writes (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    turn    INTEGER NOT NULL,
    route   TEXT NOT NULL,
    kind    TEXT NOT NULL,
    root    TEXT NOT NULL,
    path    TEXT NOT NULL,
    folders INTEGER NOT NULL,
    temp    TEXT NOT NULL,              -- empty once the temporary file is gone
    stage   TEXT NOT NULL,
    seen    INTEGER NOT NULL DEFAULT 0, -- the snapshot has adopted it
    undone  INTEGER NOT NULL DEFAULT 0,
    told    INTEGER NOT NULL DEFAULT 0  -- the agent knows that it was undone
);

-- Apart from writes, so that a change of stage does not rewrite the text.
CREATE TABLE write_versions (
    id  INTEGER PRIMARY KEY,
    old BLOB,
    new BLOB
);

CREATE TRIGGER drop_write_versions AFTER DELETE ON writes
BEGIN
    DELETE FROM write_versions WHERE id = old.id;
END;
