-- The changed files that a job does not send, and why, as JSON.
ALTER TABLE jobs ADD COLUMN left_out TEXT NOT NULL DEFAULT '[]';
