package intake

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// However commits arrive, their jobs lead from the first tree to the last, and there is one once more than ten wait.
func TestARangeIsTheNetChangeOfItsCommits(t *testing.T) {
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	version := func(text string) *change.Version {
		if text == "" {
			return nil
		}
		return change.NewVersion([]byte(text))
	}
	rapid.Check(t, func(t *rapid.T) {
		sent := map[string]string{"a": "one\n", "b": "two\n"}
		tree, count := maps.Clone(sent), rapid.IntRange(1, 16).Draw(t, "commits")
		err := st.Update(func(tx *store.Tx) error {
			for i := range count {
				path := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "path")
				text := rapid.SampledFrom([]string{"", "one\n", "two\n"}).Filter(func(s string) bool { return s != tree[path] }).Draw(t, "text")
				job := store.Job{Route: "project", Trigger: store.Commit, Commit: fmt.Sprint(i), Branch: "main", Note: fmt.Sprintf("Subject %d.", i),
					Changes: []change.Change{{Path: path, Old: version(tree[path]), New: version(text)}}}
				tree[path] = text
				if err := errors.Join(tx.Enqueue(job), gatherRanges(tx, "main")); err != nil {
					return err
				}
			}
			jobs, err := tx.UnattemptedCommits("main")
			isRange := count > maxSingleCommits
			if isRange && len(jobs) != 1 || !isRange && len(jobs) != count || jobs[0].Backlog != isRange {
				t.Errorf("%d commits became %+v", count, jobs)
			}
			subjects := 0
			for _, job := range jobs {
				subjects += strings.Count(job.Note, "Subject ")
				changes, err := tx.Withdraw(job)
				if err != nil {
					return err
				}
				for path, c := range change.Halves(changes) {
					if !change.Same(c.Old, version(sent[path])) {
						t.Errorf("the patch of %s does not apply", path)
					}
					if sent[path] = ""; c.New != nil {
						sent[path] = string(c.New.Text)
					}
				}
			}
			if subjects != count || sent["a"] != tree["a"] || sent["b"] != tree["b"] || sent["c"] != tree["c"] {
				t.Errorf("sent %d subjects and %q, committed %d and %q", subjects, sent, count, tree)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestARangeDoesNotSpanAChangeThatWasNotToBeSent(t *testing.T) {
	edit := func(before, after string) map[string]change.Change {
		return map[string]change.Change{"a": {Path: "a", Old: change.NewVersion([]byte(before)), New: change.NewVersion([]byte(after))}}
	}
	r := newRange()
	r.add(store.Job{}, nil, edit("1", "2"))
	if !r.takes(edit("2", "3")) || !r.takes(edit("1", "amended")) || r.takes(edit("2 and private", "3 and private")) {
		t.Error("a range must take the next patch and an amend, and nothing else")
	}
}
