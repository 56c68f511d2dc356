package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
)

// The history keeps the newest turns within both bounds.
const (
	MaxTurns        = 2000
	MaxHistoryBytes = 8 << 20

	maxReplyBytes  = 32 << 10
	maxListedFiles = 1000
	trimEvery      = 50
)

// Outcome is how a turn ended.
type Outcome string

// A turn stays Unfinished while it runs, and when its process was killed.
const (
	Unfinished  Outcome = "unfinished"
	Delivered   Outcome = "delivered"
	Stopped     Outcome = "stopped" // taken by the route, but cut off at steps_per_turn
	Unread      Outcome = "unread"  // taken by the route, but the model did not see all of it
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted"
)

// Taken reports whether the route acknowledged.
func (o Outcome) Taken() bool { return o == Delivered || o == Stopped || o == Unread }

// Turn is one entry of the history.
type Turn struct {
	ID        int64         `json:"id"`
	Started   time.Time     `json:"started"`
	Trigger   Trigger       `json:"trigger"`
	Route     string        `json:"route"`
	Commit    string        `json:"commit,omitempty"`
	Request   string        `json:"request,omitempty"`   // the message that was sent on a person's behalf
	ByPerson  bool          `json:"by_person,omitempty"` // the person wrote Request themselves
	FileCount int           `json:"file_count"`
	Files     []event.File  `json:"files"`
	Reply     string        `json:"reply"`
	Edits     []string      `json:"edits"`
	Findings  []event.Issue `json:"findings"`
	Usage     event.Usage   `json:"usage"`
	Outcome   Outcome       `json:"outcome"`
	Problem   string        `json:"error,omitempty"`
	Verdict   string        `json:"-"` // of a review's turn: "clean", "problems", or "" without a valid one; not stored
}

// TurnFilter selects turns. Its zero fields select all.
type TurnFilter struct {
	ID     int64
	File   string // a file or a folder
	Commit string // the start of a hash
	Text   string // in the reply, a finding or the error, in any ASCII letter case
	Limit  int
}

// StartTurn records a turn and gives it its id.
func (tx *Tx) StartTurn(t *Turn) (err error) {
	t.ID, err = single[int64](tx, `INSERT INTO turns (started, cause, route, commit_hash, outcome, request, by_person, file_count, files)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		t.Started.UnixMilli(), t.Trigger, t.Route, t.Commit, Unfinished, t.Request, t.ByPerson, len(t.Files), jsonList(t.Files[:min(len(t.Files), maxListedFiles)]))
	return err
}

// FinishTurn records what came of a turn.
func (tx *Tx) FinishTurn(t *Turn) error {
	reply := display.Clip(t.Reply, maxReplyBytes)
	err := tx.run(`UPDATE turns SET outcome = ?1, problem = ?2, reply = ?3, edits = ?4, findings = ?5,
		size = octet_length(files || request) + octet_length(?2 || ?3 || ?4 || ?5), prompt_tokens = ?6, completion_tokens = ?7, total_tokens = ?8 WHERE id = ?9`,
		t.Outcome, t.Problem, reply, jsonList(t.Edits), jsonList(t.Findings), t.Usage.Prompt, t.Usage.Completion, t.Usage.Total, t.ID)
	if err != nil {
		return err
	}
	err = tx.run("INSERT INTO daily_tokens VALUES (?1, ?2) ON CONFLICT DO UPDATE SET tokens = tokens + ?2", today(), t.Usage.Total)
	if err == nil && t.ID%indexEvery == 0 {
		err = tx.index()
	}
	if err != nil || t.ID%trimEvery != 0 {
		return err
	}
	return tx.run(`DELETE FROM turns WHERE id <= (SELECT max(id) FROM
		(SELECT id, count() OVER newer AS n, sum(size) OVER newer AS bytes FROM turns WINDOW newer AS (ORDER BY id DESC))
		WHERE n > ? OR bytes > ?)`, MaxTurns, MaxHistoryBytes)
}

// Turns lists the history, newest first.
func (s *Store) Turns(f TurnFilter) ([]Turn, error) {
	var file, folder string
	if f.File != "" {
		file = strings.Trim(jsonList([]string{f.File}), "[]")
		folder = strings.TrimSuffix(file, `"`) + "/"
	}
	if f.Limit <= 0 {
		f.Limit = -1
	}
	pattern := "%" + strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(f.Text) + "%"
	return collect(s.db, scanTurn, `SELECT id, started, cause, route, commit_hash, outcome, problem, request, by_person, file_count, files, edits, findings, reply,
		prompt_tokens, completion_tokens, total_tokens FROM turns
		WHERE (?1 = 0 OR id = ?1)
		AND (?2 = '' OR instr(files, 'path":' || ?2) OR instr(files, 'path":' || ?3) OR instr(edits, ?2) OR instr(edits, ?3))
		AND (substr(commit_hash, 1, length(?4)) = ?4
			OR (route, commit_hash) IN (SELECT route, tip FROM range_commits WHERE substr(hash, 1, length(?4)) = ?4))
		AND (?5 = '%%' OR reply LIKE ?5 ESCAPE '\' OR problem LIKE ?5 ESCAPE '\' OR request LIKE ?5 ESCAPE '\'
			OR findings != '[]' AND EXISTS (SELECT 1 FROM json_tree(findings) WHERE type = 'text' AND atom LIKE ?5 ESCAPE '\'))
		ORDER BY id DESC LIMIT ?6`, f.ID, file, folder, strings.ToLower(f.Commit), pattern, f.Limit)
}

func scanTurn(rows *sql.Rows) (t Turn, err error) {
	var started int64
	var files, edits, findings []byte
	err = rows.Scan(&t.ID, &started, &t.Trigger, &t.Route, &t.Commit, &t.Outcome, &t.Problem, &t.Request, &t.ByPerson, &t.FileCount, &files, &edits, &findings, &t.Reply,
		&t.Usage.Prompt, &t.Usage.Completion, &t.Usage.Total)
	if err != nil {
		return t, err
	}
	t.Started = time.UnixMilli(started)
	return t, errors.Join(json.Unmarshal(files, &t.Files), json.Unmarshal(edits, &t.Edits), json.Unmarshal(findings, &t.Findings))
}

// jsonList encodes lists of plain values, which cannot fail.
func jsonList[T any](list []T) string {
	text, _ := json.Marshal(append([]T{}, list...))
	return string(text)
}
