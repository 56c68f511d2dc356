-- A job can be a person's own message. Its words are in note.
ALTER TABLE jobs ADD COLUMN about_path TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN about_finding TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN teaches INTEGER NOT NULL DEFAULT 0;

-- The slot of the process at which that person waits for the answer, or 0.
ALTER TABLE jobs ADD COLUMN asker INTEGER NOT NULL DEFAULT 0;

ALTER TABLE turns ADD COLUMN request TEXT NOT NULL DEFAULT '';
