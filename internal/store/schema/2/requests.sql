-- The person's words, in a turn that answers a message.
ALTER TABLE turns ADD COLUMN request TEXT NOT NULL DEFAULT '';
