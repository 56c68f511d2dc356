ALTER TABLE parcels RENAME TO jobs;
ALTER TABLE parcel_changes RENAME TO job_changes;
ALTER TABLE job_changes RENAME COLUMN parcel TO job;

-- The branch that a commit was made on; '' on a detached HEAD.
ALTER TABLE jobs ADD COLUMN branch TEXT NOT NULL DEFAULT '';

-- A backlog waits behind newer work.
ALTER TABLE jobs ADD COLUMN backlog INTEGER NOT NULL DEFAULT 0;

-- The slot of the process that is sending the job, or 0.
ALTER TABLE jobs ADD COLUMN slot INTEGER NOT NULL DEFAULT 0;
