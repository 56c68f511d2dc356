ALTER TABLE parcels RENAME TO jobs;
ALTER TABLE parcel_changes RENAME TO job_changes;
ALTER TABLE job_changes RENAME COLUMN parcel TO job;

-- The branch that a commit was made on; '' on a detached HEAD.
ALTER TABLE jobs ADD COLUMN branch TEXT NOT NULL DEFAULT '';
