package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"hypervigilant/internal/event"
)

// Bounds on the findings that are kept. Those that have gone longest without a change go first.
const (
	MaxClosedFindings = 500  // of each closed state
	MaxOpenFindings   = 2000 // of saves and commits on all branches, and as many of reviews alone
)

// FindingState is where a finding stands.
type FindingState string

// A finding is also resolved when its file is deleted.
const (
	FindingOpen      FindingState = "open"
	FindingResolved  FindingState = "resolved"
	FindingDismissed FindingState = "dismissed"
)

// Finding is a problem that the agent reported. The path and lines of its Issue are where it was
// last seen; package finding says where it is in a given tree.
type Finding struct {
	event.Issue
	State  FindingState `json:"state"`
	Time   time.Time    `json:"time,omitzero"`    // of its first report
	Commit string       `json:"commit,omitempty"` // the first that was seen to hold its text
	Branch string       `json:"branch,omitempty"` // that it was raised on
	Route  string       `json:"route"`            // that raised it
	Turn   int64        `json:"turn,omitempty"`   // that raised it; 0 on another machine
	Thread []Reply      `json:"thread,omitempty"`

	// Places holds where it was reported, and then where it has been seen since, the latest last.
	Places []Place `json:"places"`
	// Branches are known to have had its text. "" stands for every branch.
	Branches []string `json:"branches,omitempty"`

	Watched bool `json:"watched,omitempty"` // a save or a commit raised it
	// Reviews holds the reviews that raised it, each with the state that its conversation has.
	Reviews map[string]FindingState `json:"reviews,omitempty"`
	// StagedOn is the commit that was HEAD when a review of the index last raised it.
	StagedOn string `json:"staged_on,omitempty"`

	Why  string   `json:"why,omitempty"`  // it was dismissed
	Told []string `json:"told,omitempty"` // the routes that know of the dismissal

	ResolvedBy int64  `json:"resolved_by,omitempty"` // the turn
	Deleted    bool   `json:"deleted,omitempty"`     // it was resolved by the deletion of its file
	Unmerged   *Place `json:"unmerged,omitempty"`    // lines of a fix in the worktree, which resolve it where they are
}

// A Place is some lines of one version of a file. It holds hashes, and none of their text.
type Place struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Lines  int    `json:"lines,omitempty"`  // 0 where lines are gone; Line is then the one after them
	File   string `json:"file"`             // a hash of the file's text
	Text   string `json:"text,omitempty"`   // a hash of the first line, without its indentation
	Exact  string `json:"exact,omitempty"`  // a hash of all the lines
	Around string `json:"around,omitempty"` // a short hash of each line nearby
	Unique bool   `json:"unique,omitempty"` // no other line of the file is like the first
}

// Author says who wrote a reply.
type Author string

// The voices of a thread.
const (
	Person Author = "person"
	Agent  Author = "agent"
	Guest  Author = "coding agent"
)

// Reply is one entry in a finding's thread.
type Reply struct {
	Time time.Time `json:"time"`
	From Author    `json:"from"`
	Text string    `json:"text"`
}

const selectFindings = "SELECT body FROM findings ORDER BY rowid"

// Findings lists the findings in every state, the last changed last.
func (s *Store) Findings() ([]Finding, error) { return queryFindings(s.db, selectFindings) }

// Findings lists the findings in every state, the last changed last.
func (tx *Tx) Findings() ([]Finding, error) { return queryFindings(tx, selectFindings) }

const selectFinding = "SELECT body FROM findings WHERE id = ?"

// FindingsWith lists the finding with that id, or none.
func (s *Store) FindingsWith(id string) ([]Finding, error) {
	return queryFindings(s.db, selectFinding, id)
}

// FindingsWith lists the finding with that id, or none.
func (tx *Tx) FindingsWith(id string) ([]Finding, error) {
	return queryFindings(tx, selectFinding, id)
}

// UnsettledFindings lists those that are open, or would be if their file were back.
func (s *Store) UnsettledFindings() ([]Finding, error) {
	return queryFindings(s.db, `SELECT body FROM findings WHERE state = ? OR state = ? AND instr(body, '"deleted":true')`,
		FindingOpen, FindingResolved)
}

// HasFindings reports whether there is any finding, in whatever state.
func (s *Store) HasFindings() (bool, error) {
	return single[bool](s.db, "SELECT EXISTS (SELECT 1 FROM findings)")
}

// PutFindings stores findings, and trims the oldest that are past the bounds.
func (tx *Tx) PutFindings(findings ...Finding) error {
	if len(findings) == 0 {
		return nil
	}
	for _, f := range findings {
		body, err := json.Marshal(f)
		if err != nil {
			return err
		}
		if err := tx.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)", f.ID, f.State, f.Watched, string(body)); err != nil {
			return err
		}
	}
	return tx.run(`DELETE FROM findings WHERE rowid IN (SELECT row FROM
		(SELECT rowid AS row, state, row_number() OVER (PARTITION BY state, watched AND state = ?1 ORDER BY rowid DESC) AS n FROM findings)
		WHERE n > iif(state = ?1, ?2, ?3))`, FindingOpen, MaxOpenFindings, MaxClosedFindings)
}

// DropFinding forgets a finding.
func (tx *Tx) DropFinding(id string) error { return tx.run("DELETE FROM findings WHERE id = ?", id) }

// queryFindings decodes a long list on all processors, since that takes longer than reading it.
func queryFindings(db querier, query string, args ...any) ([]Finding, error) {
	const share = 250
	bodies, err := collect(db, column[[]byte], query, args...)
	findings := make([]Finding, len(bodies))
	var decoders errgroup.Group
	for first := 0; first < len(bodies); first += share {
		decoders.Go(func() error {
			for i := first; i < min(first+share, len(bodies)); i++ {
				if err := json.Unmarshal(bodies[i], &findings[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return findings, cmp.Or(err, decoders.Wait())
}

// FindingsHash changes whenever a finding does. It is much quicker than reading them.
func (s *Store) FindingsHash() (uint64, error) {
	all := xxh3.New()
	_, err := collect(s.db, func(rows *sql.Rows) (size int, err error) {
		var body sql.RawBytes
		if err := rows.Scan(&body); err != nil {
			return 0, err
		}
		return all.Write(body)
	}, selectFindings)
	return all.Sum64(), err
}
