package hooks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hypervigilant/gitwatch"
	"hypervigilant/internal/git"
	"hypervigilant/internal/testkit/gittest"
)

// courier empties a queue as the worker does.
type courier struct {
	gittest.Repo
	t       *testing.T
	project *Project
	seen    map[string]string
}

// newCourier starts on branch topic, one commit behind main.
func newCourier(t *testing.T) courier {
	r := gittest.New(t)
	r.Commit("first", "a.md", "a\n")
	r.Commit("upstream", "up.md", "up\n")
	r.Git("switch", "-c", "topic", "HEAD^")
	p, _ := install(t, r, "")
	return courier{r, t, p, map[string]string{}}
}

// expect compares what is sent: each delivery's files, or "summary".
func (c courier) expect(want string) {
	c.t.Helper()
	repo, err := gitwatch.Open(c.t.Context(), c.Dir)
	c.Must(err)
	defer repo.Close()
	filter := gitwatch.Filter{Selects: func(path string) (bool, string) { return strings.HasSuffix(path, ".md"), "" }, MaxFileSize: 1000}
	entries, err := c.project.Pending()
	c.Must(err)
	var sent []string
	for _, e := range entries {
		d, err := repo.Resolve(c.t.Context(), e.Queued, filter, func(id string) (string, error) { return c.seen[id], nil })
		c.Must(errors.Join(err, c.project.Remove(e)))
		c.seen[d.PatchID] = d.Commit
		var parts []string
		for _, change := range d.Changes {
			parts = append(parts, change.Path)
		}
		if strings.Contains(d.Header, "summary") {
			parts = append(parts, "summary")
		}
		if d.Header != "" {
			sent = append(sent, strings.Join(parts, "+"))
		}
	}
	c.Expect(strings.Join(sent, " "), want)
}

func TestAReviewedPatchIsNotSentAgain(t *testing.T) {
	for _, backend := range []string{"--merge", "--apply"} {
		c := newCourier(t)
		c.Commit("one", "1.md", "1\n")
		c.Commit("two", "2.md", "2\n")
		c.expect("1.md 2.md")
		c.Git("rebase", backend, "main")
		c.Git("commit", "--amend", "-m", "reworded")
		c.expect("")
		c.Write("2.md", "two\n")
		c.Git("commit", "--all", "--amend", "--no-edit")
		c.expect("2.md")
	}
}

func TestACommitRebasedBeforeItsReviewIsSentOnce(t *testing.T) {
	c := newCourier(t)
	c.Commit("one", "1.md", "1\n")
	c.Git("rebase", "main")
	c.expect("1.md")
}

func TestARebaseSendsWhatWasNeverQueued(t *testing.T) {
	for _, backend := range []string{"--merge", "--apply"} {
		c := newCourier(t)
		c.Write("1.md", "1\n")
		c.Git("add", ".")
		c.Git("-c", "core.hooksPath=none", "commit", "-m", "unseen")
		c.Git("rebase", backend, "main")
		c.expect("1.md")
	}
}

func TestASquashIsSentWithoutItsSteps(t *testing.T) {
	c := newCourier(t)
	c.Commit("one", "1.md", "1\n")
	c.Commit("fixup! one", "2.md", "2\n")
	c.Commit("fixup! one", "3.md", "3\n")
	c.expect("1.md 2.md 3.md")
	c.Git("rebase", "--interactive", "--autosquash", "main")
	c.expect("1.md+2.md+3.md")
}

func TestAPatchThatReturnsAfterARevertIsSent(t *testing.T) {
	c := newCourier(t)
	c.Commit("one", "a.md", "b\n")
	c.Commit("back", "a.md", "a\n")
	c.Commit("again", "a.md", "b\n")
	c.expect("a.md a.md a.md")
	c.Git("rebase", "main")
	c.expect("")
}

func TestAPullIsOneSummary(t *testing.T) {
	for _, way := range []string{"--rebase", "--no-rebase"} {
		c := newCourier(t)
		c.Commit("one", "1.md", "1\n")
		c.expect("1.md")
		c.Git("pull", way, ".", "main")
		c.expect("summary")
		c.Git("commit", "--amend", "-m", "reworded")
		c.expect("")
	}
	c := newCourier(t)
	c.Git("pull", "--ff-only", ".", "main")
	c.expect("summary")
}

func TestASettledConflictIsSentAsADiff(t *testing.T) {
	c := newCourier(t)
	c.Commit("mine", "up.md", "mine\n")
	c.expect("up.md")
	_, _ = c.Try("", "merge", "main")
	c.Commit("merged", "up.md", "both\n")
	c.expect("up.md+summary")
}

func TestWhatIsSkipped(t *testing.T) {
	c := newCourier(t)
	c.Commit("private [Skip HV]", "1.md", "1\n")
	c.Commit("not selected", "a.go", "package a\n")
	c.Git("switch", "-c", "agent")
	c.Commit("fix\n\n"+git.AgentTrailer, "a.md", "fixed\n")
	c.Git("switch", "topic")
	c.Git("merge", "--no-ff", "agent")
	c.expect("")
	t.Setenv(git.SkipVariable, "1")
	c.Commit("by variable", "2.md", "2\n")
	c.expect("")
}

func TestWorkAmendedIntoTheAgentsCommitIsSent(t *testing.T) {
	c := newCourier(t)
	c.Commit("fix\n\n"+git.AgentTrailer, "a.md", "fixed\n")
	c.Write("mine.md", "mine\n")
	c.Git("add", ".")
	c.Git("commit", "--amend", "--no-edit")
	c.expect("mine.md")
}

func TestAHalfWrittenEntryWaitsAndThenCountsAsDamaged(t *testing.T) {
	c := newCourier(t)
	file := filepath.Join(c.project.dir, queueDir, "1.1")
	c.Must(os.WriteFile(file, []byte("commit 12"), 0o600))
	c.expect("")
	c.Must(os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)))
	entries, err := c.project.Pending()
	c.Must(err)
	c.Expect(fmt.Sprint(len(entries), entries[0].Damaged), "1 true")
}

func FuzzQueueEntry(f *testing.F) {
	hash := strings.Repeat("a", 40)
	for _, seed := range []string{"", "commit " + hash + " " + hash + " refs/heads/main\n", "pick " + hash + " " + hash + " detached HEAD\n", "merge --all x y\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, ok := parseEntry(text)
		if !ok {
			return
		}
		if !git.IsHash(e.Commit) || !git.IsHash(e.Base) || !strings.HasPrefix(text, fmt.Sprintf("%s %s %s ", e.Kind, e.Commit, e.Base)) {
			t.Errorf("%q gives %+v", text, e)
		}
		if _, ok := parseEntry(text[:len(text)-1]); ok {
			t.Errorf("%q is taken before it is whole", text)
		}
	})
}
