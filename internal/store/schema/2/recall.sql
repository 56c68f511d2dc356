-- The files that the agent read or found a match in, which its reply may quote.
ALTER TABLE turns ADD COLUMN consulted TEXT NOT NULL DEFAULT '[]';

-- The request is the person's own words. One that a program wrote is not searched, so that it cannot pass for theirs.
ALTER TABLE turns ADD COLUMN by_person INTEGER NOT NULL DEFAULT 0;

-- The words of turns, findings and lessons. A record's rowid is four times that of its row, plus its store.RecordKind.
CREATE VIRTUAL TABLE recall USING fts5 (
    words, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);

-- The records that are out of date. They are indexed in batches, so that a save does not wait for it.
CREATE TABLE recall_stale (record INTEGER PRIMARY KEY);

INSERT INTO recall_stale SELECT rowid * 4 + 2 FROM findings;

-- Turns past the setting indexed_turn are out of date without being listed, which spares each a write.
CREATE TRIGGER recall_finished_turn AFTER UPDATE OF outcome ON turns
WHEN new.id <= (SELECT CAST(value AS INTEGER) FROM settings WHERE key = 'indexed_turn')
BEGIN
    INSERT OR IGNORE INTO recall_stale VALUES (new.id * 4), (new.id * 4 + 1);
END;

CREATE TRIGGER recall_dropped_turn AFTER DELETE ON turns
BEGIN
    INSERT OR IGNORE INTO recall_stale VALUES (old.id * 4), (old.id * 4 + 1);
END;

-- A row that INSERT OR REPLACE removes fires no trigger of its own.
CREATE TRIGGER recall_replaced_finding BEFORE INSERT ON findings
BEGIN
    INSERT OR IGNORE INTO recall_stale SELECT rowid * 4 + 2 FROM findings WHERE id = new.id;
END;

CREATE TRIGGER recall_new_finding AFTER INSERT ON findings
BEGIN
    INSERT OR IGNORE INTO recall_stale VALUES (new.rowid * 4 + 2);
END;

CREATE TRIGGER recall_dropped_finding AFTER DELETE ON findings
BEGIN
    INSERT OR IGNORE INTO recall_stale VALUES (old.rowid * 4 + 2);
END;

CREATE TRIGGER recall_new_lesson AFTER INSERT ON lessons
BEGIN
    INSERT OR IGNORE INTO recall_stale VALUES (new.entry * 4 + 3);
END;

CREATE TRIGGER recall_changed_lesson AFTER UPDATE OF forgotten ON lessons
BEGIN
    INSERT OR IGNORE INTO recall_stale VALUES (new.entry * 4 + 3);
END;
