package store

import "strings"

// CommitsWith lists the latest commits that were reviewed in a turn with that file, alone or in a range.
func (s *Store) CommitsWith(path string, limit int) ([]string, error) {
	return collect(s.db, column[string], `SELECT coalesce(hash, commit_hash) FROM turns
		LEFT JOIN range_commits ON range_commits.route = turns.route AND tip = commit_hash
		WHERE commit_hash != '' AND instr(files, 'path":' || ?) GROUP BY 1 ORDER BY max(id) DESC LIMIT ?`,
		strings.Trim(jsonList([]string{path}), "[]"), limit)
}

// IsCommitOwed reports whether a commit waits in the outbox, alone or in a range.
func (s *Store) IsCommitOwed(hash string) (bool, error) {
	return single[bool](s.db, `SELECT EXISTS (SELECT 1 FROM jobs
		WHERE commit_hash = ?1 OR (route, commit_hash) IN (SELECT route, tip FROM range_commits WHERE hash = ?1))`, hash)
}
