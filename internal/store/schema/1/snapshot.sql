-- A snapshot's entries, many to a row, because start-up pays for each row that it reads.
CREATE TABLE snapshot_pages (
  scope   TEXT NOT NULL,
  entries BLOB NOT NULL
);

-- Entries that have changed since the pages were written, so that one save writes one small row.
CREATE TABLE snapshot_updates (
  scope TEXT NOT NULL,
  path  TEXT NOT NULL,
  entry BLOB NOT NULL,
  PRIMARY KEY (scope, path)
) WITHOUT ROWID;

CREATE TABLE snapshot_texts (
  scope TEXT NOT NULL,
  path  TEXT NOT NULL,
  text  BLOB NOT NULL,
  UNIQUE (scope, path)
);

-- The rules under which a snapshot was last brought up to date.
CREATE TABLE snapshot_rules (
  scope TEXT PRIMARY KEY,
  rules BLOB NOT NULL
) WITHOUT ROWID;
