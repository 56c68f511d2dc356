package store

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
)

func openTestStore(t *testing.T, dir string) *Store {
	t.Helper()
	st, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	return st
}

func mustUpdate(t *testing.T, st *Store, change func(*Tx) error) {
	t.Helper()
	if err := st.Update(change); err != nil {
		t.Fatal(err)
	}
}

func filesIn(dir string) map[string][]byte {
	files := map[string][]byte{}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		files[e.Name()], _ = os.ReadFile(filepath.Join(dir, e.Name()))
	}
	return files
}

func TestStateIsPrivateAndIgnoresItself(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?name#%20")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	openTestStore(t, dir)
	if files := filesIn(dir); string(files[".gitignore"]) != "*\n" || len(files[FileName]) == 0 {
		t.Errorf("the folder holds %d files", len(files))
	}
	for _, name := range []string{".", FileName, FileName + "-wal"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v", name, err)
		}
	}
}

func TestReadingAndScratchChangeNothing(t *testing.T) {
	dir := t.TempDir()
	st := openTestStore(t, dir)
	mustUpdate(t, st, func(tx *Tx) error { return tx.SetSetting("k", "stored") })
	st.Close()
	before := filesIn(dir)
	for name, open := range map[string]func(string) (*Store, error){"read-only": OpenReadOnly, "scratch": OpenScratch} {
		st, err := open(dir)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := st.Setting("k"); got != "stored" {
			t.Errorf("%s: read %q, %v", name, got, err)
		}
		if err := st.SetSetting("k", "other"); (err == nil) != st.IsScratch() {
			t.Errorf("%s: writing gave %v", name, err)
		}
		if st.Close(); !maps.EqualFunc(before, filesIn(dir), bytes.Equal) {
			t.Errorf("%s changed the folder", name)
		}
	}
}

func TestScratchReadsSnapshotTextsBesideAWriter(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?name#%20")
	put := func(st *Store, path, text string) {
		mustUpdate(t, st, func(tx *Tx) error { return tx.PutSnapshot("", path, change.NewVersion([]byte(text))) })
	}
	expect := func(st *Store, path, want string) {
		t.Helper()
		packed, err := st.SnapshotText("", path)
		if text, _ := packed.Unpack(); string(text) != want {
			t.Errorf("%s holds %q, not %q: %v", path, text, want, err)
		}
	}
	original := openTestStore(t, dir)
	put(original, "kept.md", "stored")
	put(original, "changed.md", "stored")
	scratch, err := OpenScratch(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Close()
	put(scratch, "changed.md", "tried")
	put(original, "later.md", "not held up")
	expect(scratch, "kept.md", "stored")
	expect(scratch, "changed.md", "tried")
	expect(original, "changed.md", "stored")
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	st := openTestStore(t, dir)
	mustUpdate(t, st, func(tx *Tx) error { return tx.run("PRAGMA user_version = 99") })
	st.Close()
	before := filesIn(dir)
	for _, open := range []func(string) (*Store, error){Open, OpenReadOnly, OpenScratch} {
		if _, err := open(dir); err == nil || !strings.Contains(err.Error(), "format 99") {
			t.Errorf("opening gave %v", err)
		}
	}
	if !maps.EqualFunc(before, filesIn(dir), bytes.Equal) {
		t.Error("the folder changed")
	}
}

func TestADamagedFileIsSetAsideWhole(t *testing.T) {
	dir, rubbish := t.TempDir(), bytes.Repeat([]byte("not a database "), 1000)
	if err := os.WriteFile(filepath.Join(dir, FileName), rubbish, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenReadOnly(dir); !IsDamaged(err) || WasSetAside(dir) {
		t.Errorf("reading gave %v", err)
	}
	_, err := Open(dir)
	if err == nil || !strings.Contains(err.Error(), "set aside") {
		t.Fatalf("opening gave %v", err)
	}
	if kept, _ := os.ReadFile(err.Error()[strings.Index(err.Error(), dir):]); !bytes.Equal(kept, rubbish) {
		t.Error("the named file does not hold the damaged one")
	}
	openTestStore(t, dir)
}

func TestASecondOwnerIsToldOfTheFirst(t *testing.T) {
	dir := t.TempDir()
	release, err := openTestStore(t, dir).Own("watch")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := openTestStore(t, dir).Own("scan"); err == nil || !strings.Contains(err.Error(), "hypervigilant watch (pid") {
		t.Errorf("the second owner got %v", err)
	}
	if release(); Owner(dir) != "" {
		t.Errorf("%s still owns the folder", Owner(dir))
	}
}

func TestHistoryIsTrimmedAndTokensAreNot(t *testing.T) {
	for _, c := range []struct{ turns, replyBytes, kept int }{
		{MaxTurns + trimEvery, 10, MaxTurns},
		{6 * trimEvery, 2 * maxReplyBytes, MaxHistoryBytes/maxReplyBytes - 1},
	} {
		st := openTestStore(t, t.TempDir())
		for range c.turns {
			addTurn(t, st, Turn{Reply: strings.Repeat("x", c.replyBytes), Usage: event.Usage{Total: 2}})
		}
		turns, err := st.Turns(TurnFilter{})
		_, total, _ := st.Tokens()
		if err != nil || len(turns) != c.kept || turns[0].ID != int64(c.turns) || total != int64(2*c.turns) {
			t.Errorf("%+v: kept %d turns and %d tokens, %v", c, len(turns), total, err)
		}
	}
}

func TestHistoryFilters(t *testing.T) {
	st := openTestStore(t, t.TempDir())
	addTurn(t, st, Turn{Commit: "abc123", Files: []event.File{{Event: "add", Path: "docs/a&b.md"}}, Reply: "100% Fine",
		Findings: []event.Issue{{ID: "c0ffee", Path: "b.go", Severity: "note", Message: `Use a && b, not "<b>".`}}})
	addTurn(t, st, Turn{Files: []event.File{{Path: "new.md", OldPath: "old.md"}}, Edits: []string{"docs2/c.md"}, Reply: "100 fine"})
	for filter, want := range map[TurnFilter]int64{
		{File: "docs"}: 1, {File: "docs/a&b.md"}: 1, {File: "old.md"}: 2, {File: "docs2"}: 2, {File: "add"}: 0,
		{Commit: "ABC"}: 1, {Text: "0% fine"}: 1, {Text: "_"}: 0, {ID: 1}: 1, {Limit: 1}: 2,
		{Text: "A && b"}: 1, {Text: `"<b>"`}: 1, {Text: "c0ffee"}: 1, {Text: "b.go"}: 1, {Text: "line"}: 0, {Text: "message"}: 0,
	} {
		turns, err := st.Turns(filter)
		if err != nil || len(turns) != int(min(want, 1)) || want != 0 && turns[0].ID != want {
			t.Errorf("%+v gave %+v, %v; want turn %d", filter, turns, err, want)
		}
	}
}

func addTurn(t *testing.T, st *Store, turn Turn) {
	t.Helper()
	turn.Started = time.Now()
	mustUpdate(t, st, func(tx *Tx) error {
		if err := tx.StartTurn(&turn); err != nil {
			return err
		}
		return tx.FinishTurn(&turn)
	})
}
