package store

import (
	"database/sql"
	"encoding/json"

	"hypervigilant/internal/event"
)

// Bounds on the findings that are kept beside the open ones of saves and commits.
const (
	MaxClosedFindings = 500  // of each closed state, in each scope
	MaxReviewFindings = 2000 // of all reviews together; their conversations hold them too
)

// FindingState is where a finding stands.
type FindingState string

// A finding is also resolved when its file is deleted.
const (
	FindingOpen      FindingState = "open"
	FindingResolved  FindingState = "resolved"
	FindingDismissed FindingState = "dismissed"
)

// Finding is a problem that the agent reported. Its JSON is what a review's conversation holds.
type Finding struct {
	event.Issue
	Scope   string       `json:"-"`
	State   FindingState `json:"-"`
	Route   string       `json:"route"`          // that reported it
	Version string       `json:"file,omitempty"` // a hash of the text in which Line is right
	Anchor  string       `json:"text,omitempty"` // a hash of that line
	Why     string       `json:"why,omitempty"`  // it was dismissed
	Told    []string     `json:"-"`              // the routes that know of the dismissal
}

const selectFindings = "SELECT scope, id, state, route, path, line, severity, version, anchor, told, why, message FROM findings "

const scopeFindings = selectFindings + "WHERE scope = ? ORDER BY rowid"

// Findings lists a scope's findings in every state, the last changed last.
func (s *Store) Findings(scope string) ([]Finding, error) {
	return collect(s.db, scanFinding, scopeFindings, scope)
}

// Findings lists a scope's findings in every state, the last changed last.
func (tx *Tx) Findings(scope string) ([]Finding, error) {
	return collect(tx, scanFinding, scopeFindings, scope)
}

// OpenFindings lists the open findings of every scope, by place.
func (s *Store) OpenFindings() ([]Finding, error) {
	return collect(s.db, scanFinding, selectFindings+"WHERE state = ? ORDER BY scope, path, line, id", FindingOpen)
}

// CountOpenFindings counts those of saves and commits.
func (s *Store) CountOpenFindings() (int, error) {
	return single[int](s.db, "SELECT count() FROM findings WHERE scope = '' AND state = ?", FindingOpen)
}

// FindingScopes lists the scopes that hold a finding with this id.
func (s *Store) FindingScopes(id string) ([]string, error) {
	return collect(s.db, column[string], "SELECT scope FROM findings WHERE id = ? ORDER BY scope", id)
}

// PutFindings stores findings of one scope, and trims the oldest that are past the bounds.
func (tx *Tx) PutFindings(scope string, findings ...Finding) error {
	if len(findings) == 0 {
		return nil
	}
	for _, f := range findings {
		err := tx.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			scope, f.ID, f.State, f.Route, f.Path, f.Line, f.Severity, f.Version, f.Anchor, jsonList(f.Told), f.Why, f.Message)
		if err != nil {
			return err
		}
	}
	const oldest = "DELETE FROM findings WHERE rowid IN (SELECT rowid FROM findings WHERE "
	const beyond = " ORDER BY rowid DESC LIMIT -1 OFFSET ?)"
	for _, state := range []FindingState{FindingResolved, FindingDismissed} {
		if err := tx.run(oldest+"scope = ? AND state = ?"+beyond, scope, state, MaxClosedFindings); err != nil {
			return err
		}
	}
	if scope == "" {
		return nil
	}
	return tx.run(oldest+"scope NOT IN ('', ?)"+beyond, scope, MaxReviewFindings)
}

// DropFindings forgets a scope.
func (tx *Tx) DropFindings(scope string) error {
	return tx.run("DELETE FROM findings WHERE scope = ?", scope)
}

func scanFinding(rows *sql.Rows) (f Finding, err error) {
	var told []byte
	err = rows.Scan(&f.Scope, &f.ID, &f.State, &f.Route, &f.Path, &f.Line, &f.Severity, &f.Version, &f.Anchor, &told, &f.Why, &f.Message)
	if err == nil && string(told) != "[]" {
		err = json.Unmarshal(told, &f.Told)
	}
	return f, err
}
