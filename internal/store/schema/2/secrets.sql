-- Files that once had a secret's name. They stay closed on every branch, and in the worktree.
CREATE TABLE renamed_secrets (
  path TEXT PRIMARY KEY
) WITHOUT ROWID;
