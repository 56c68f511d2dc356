-- Until when, in Unix milliseconds, the file that a write replaced is kept and watched for a late save; else 0.
ALTER TABLE writes ADD COLUMN held_until INTEGER NOT NULL DEFAULT 0;
