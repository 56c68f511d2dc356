package store

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"hypervigilant/internal/event"
)

func TestTheScopesOfFormat1ShareTheirFindings(t *testing.T) {
	const format1 = `INSERT INTO findings VALUES
		('',     'aaaaaa', 'resolved',  'project', 'a.md', 2, 'error', 'c20414', '6c0560', '[]', '', 'Wrong "word".'),
		('pr-1', 'aaaaaa', 'open',      'project', 'a.md', 3, 'error', 'c20415', '6c0560', '[]', '', 'Wrong "word".'),
		('pr-1', 'bbbbbb', 'open',      'named:x', 'é.md', 1, 'note',  'c20414', '911fab', '[]', '', 'Abrupt.'),
		('pr-2', 'bbbbbb', 'dismissed', 'named:x', 'é.md', 1, 'note',  'c20414', '911fab', '["project"]', 'Intended.', 'Abrupt.');
		INSERT INTO turns (started, cause, route, commit_hash, outcome, file_count, files, findings) VALUES
		(2000000, 'review', 'project', 'later', 'delivered', 0, '[]', '[{"id":"aaaaaa"}]'),
		(1000000, 'commit', 'project', 'first', 'delivered', 0, '[]', '[{"id":"aaaaaa"}]')`
	s, err := connect(t.TempDir(), "file:")
	if err != nil {
		t.Fatal(err)
	}
	s.db.SetMaxOpenConns(1)
	err = errors.Join(s.migrate(0, 1), s.Update(func(tx *Tx) error { return tx.run(format1) }), s.migrate(1, 2))
	got, readErr := s.Findings()
	want := []Finding{{
		Issue: event.Issue{ID: "aaaaaa", Path: "a.md", Line: 3, Severity: "error", Message: `Wrong "word".`},
		State: FindingOpen, Time: time.Unix(1000, 0).UTC(), Commit: "first", Route: "project", Branches: []string{""}, Told: []string{},
		Places:  []Place{{Path: "a.md", Line: 3, Lines: 1, File: "c20415", Text: "6c0560", Unique: true}},
		Watched: true, Reviews: map[string]FindingState{"pr-1": FindingOpen},
	}, {
		Issue: event.Issue{ID: "bbbbbb", Path: "é.md", Line: 1, Severity: "note", Message: "Abrupt."},
		State: FindingDismissed, Route: "named:x", Branches: []string{""}, Why: "Intended.", Told: []string{"project"},
		Places:  []Place{{Path: "é.md", Line: 1, Lines: 1, File: "c20414", Text: "911fab", Unique: true}},
		Reviews: map[string]FindingState{"pr-1": FindingOpen, "pr-2": FindingDismissed},
	}}
	if err = errors.Join(err, readErr, s.Close()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}
