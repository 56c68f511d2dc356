package store

import (
	"errors"
	"strings"
	"unicode"

	"hypervigilant/internal/event"
)

// indexEvery is how many turns may wait to be indexed, which bounds what a search has to catch up with.
const indexEvery = 10

// RecordKind says what a record of the search index is made from. The triggers in schema/2/recall.sql use the numbers.
type RecordKind int64

// The kinds of record.
const (
	ReplyRecord RecordKind = iota
	RequestRecord
	FindingRecord
	LessonRecord

	recordKinds = 4
)

// recordWords selects the text of each kind of record by its row.
var recordWords = [recordKinds]string{
	ReplyRecord:   "SELECT reply FROM turns WHERE id = ?",
	RequestRecord: "SELECT request FROM turns WHERE id = ? AND by_person AND outcome != 'unfinished'",
	FindingRecord: `SELECT concat_ws(' ', id, body ->> 'path', body ->> 'message',
		(SELECT group_concat(value ->> 'text', ' ') FROM json_each(body, '$.thread'))) FROM findings WHERE rowid = ?`,
	LessonRecord: "SELECT concat_ws(' ', id, text, glob, path, about) FROM lessons WHERE entry = ? AND NOT forgotten",
}

// A Record names something that a search found.
type Record int64

// Kind says which of the store's methods loads the record.
func (r Record) Kind() RecordKind { return RecordKind(r % recordKinds) }

func (r Record) row() int64 { return int64(r / recordKinds) }

// index brings the stale records up to date.
func (tx *Tx) index() error {
	err := tx.run(`INSERT OR IGNORE INTO recall_stale SELECT turns.id * 4 + kind.value FROM turns, json_each('[0, 1]') AS kind
			WHERE turns.id > coalesce((SELECT CAST(value AS INTEGER) FROM settings WHERE key = 'indexed_turn'), 0);
		INSERT OR REPLACE INTO settings SELECT 'indexed_turn', id FROM turns ORDER BY id DESC LIMIT 1`)
	if err != nil {
		return err
	}
	stale, err := collect(tx, column[Record], "DELETE FROM recall_stale RETURNING record")
	if err != nil || len(stale) == 0 {
		return err
	}
	// FTS5 writes out what it has gathered whenever a row is deleted, so the deletions come first.
	if err := tx.run("DELETE FROM recall WHERE rowid IN (SELECT value FROM json_each(?))", jsonList(stale)); err != nil {
		return err
	}
	for _, record := range stale {
		text, err := single[string](tx, recordWords[record.Kind()], record.row())
		if err == nil && text != "" {
			err = tx.run("INSERT INTO recall (rowid, words) VALUES (?, ?)", record, spaceOut(text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spaceOut makes a word of each character of the scripts that put no space between words. A search takes them as a phrase.
func spaceOut(text string) string {
	var spaced strings.Builder
	for _, r := range text {
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

// Search lists the records that hold any of the words, the best first. No word is taken for an operator.
func (s *Store) Search(words []string, limit int) ([]Record, error) {
	if err := s.Update((*Tx).index); err != nil || len(words) == 0 {
		return nil, err
	}
	phrases := make([]string, len(words))
	for i, word := range words {
		phrases[i] = `"` + strings.ReplaceAll(spaceOut(word), `"`, `""`) + `"`
	}
	return collect(s.db, column[Record], "SELECT rowid FROM recall WHERE recall MATCH ? ORDER BY bm25(recall), rowid DESC LIMIT ?",
		strings.Join(phrases, " OR "), limit)
}

// ErrGone means that a record was trimmed or replaced after the search found it.
var ErrGone = errors.New("the record is gone")

// TurnOf loads the turn of a ReplyRecord or a RequestRecord.
func (s *Store) TurnOf(r Record) (Turn, error) { return only(s.Turns(TurnFilter{ID: r.row()})) }

// FindingOf loads a FindingRecord.
func (s *Store) FindingOf(r Record) (Finding, error) {
	return only(queryFindings(s.db, "SELECT body FROM findings WHERE rowid = ?", r.row()))
}

// LessonOf loads a LessonRecord.
func (s *Store) LessonOf(r Record) (event.Lesson, error) {
	return only(collect(s.db, scanLesson, selectLessons+"entry = ? AND NOT forgotten", r.row()))
}

// NoteConsulted records the files that a finished turn read or found a match in.
func (tx *Tx) NoteConsulted(t *Turn, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return tx.run("UPDATE turns SET consulted = ?1, size = size + octet_length(?1) WHERE id = ?2", jsonList(paths[:min(len(paths), maxListedFiles)]), t.ID)
}

// PathsOf lists the files that a turn's reply may quote. The list is incomplete for a turn with more than are kept.
func (s *Store) PathsOf(t Turn) (paths []string, complete bool, err error) {
	paths, err = collect(s.db, column[string], "SELECT value FROM turns, json_each(consulted) WHERE turns.id = ?", t.ID)
	complete = len(paths) < maxListedFiles && t.FileCount == len(t.Files)
	for _, file := range t.Files {
		paths = append(paths, file.Path, file.OldPath)
	}
	for _, issue := range t.Findings {
		paths = append(paths, issue.Path)
	}
	return append(paths, t.Edits...), complete, err
}

func only[T any](all []T, err error) (one T, _ error) {
	if err != nil {
		return one, err
	} else if len(all) == 0 {
		return one, ErrGone
	}
	return all[0], nil
}
