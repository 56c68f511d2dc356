-- The patches that commits have brought, so that a rebase does not bring them again.
CREATE TABLE patches (
    id          TEXT NOT NULL UNIQUE,
    commit_hash TEXT NOT NULL
);
