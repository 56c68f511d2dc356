package gitwatch

import (
	"os"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/testkit/gittest"
)

func TestSortTellsGitsChangesFromThePersons(t *testing.T) {
	names := []string{"a.md", "b.md", "new.md"}
	for name, c := range map[string]struct {
		delivered, then func(r gittest.Repo)
		own, byGit      string
	}{
		"checkout": {
			then:  func(r gittest.Repo) { r.Git("switch", "topic") },
			byGit: "change b.md; add new.md",
		},
		"checkout with CRLF": {
			then:  func(r gittest.Repo) { r.Git("-c", "core.autocrlf=true", "switch", "topic") },
			byGit: "change b.md; add new.md",
		},
		"checkout, then an edit": {
			then: func(r gittest.Repo) { r.Git("switch", "topic"); r.Write("b.md", "mine\n") },
			own:  "change b.md", byGit: "add new.md",
		},
		"commit": {
			then: func(r gittest.Repo) { r.Commit("mine", "a.md", "mine\n") },
			own:  "change a.md",
		},
		"commit, then rebase": {
			then: func(r gittest.Repo) { r.Commit("mine", "a.md", "mine\n"); r.Git("rebase", "topic") },
			own:  "change a.md", byGit: "change b.md; add new.md",
		},
		"commit of delivered work, then checkout": {
			delivered: func(r gittest.Repo) { r.Write("a.md", "mine\n") },
			then:      func(r gittest.Repo) { r.Commit("mine"); r.Git("switch", "topic") },
			byGit:     "change a.md; change b.md; add new.md",
		},
		"merge with a conflict settled": {
			delivered: func(r gittest.Repo) { r.Commit("mine", "b.md", "mine\n") },
			then: func(r gittest.Repo) {
				_, _ = r.Try("", "merge", "topic")
				r.Commit("merge", "b.md", "both\n")
			},
			own: "change b.md", byGit: "add new.md",
		},
		"hard reset": {
			delivered: func(r gittest.Repo) { r.Write("a.md", "mine\n") },
			then:      func(r gittest.Repo) { r.Git("reset", "--hard") },
			byGit:     "change a.md",
		},
		"an edit undone by hand, long after a reset": {
			delivered: func(r gittest.Repo) { r.Write("a.md", "mine\n") },
			then: func(r gittest.Repo) {
				r.Git("reset")
				r.Write("a.md", "a\n")
				r.Must(os.Chtimes(r.Path("a.md"), time.Time{}, time.Now().Add(time.Minute)))
			},
			own: "change a.md",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := gittest.New(t)
			r.Commit("first", "a.md", "a\n", "b.md", "b\n")
			r.Git("switch", "-c", "topic")
			r.Commit("topic", "b.md", "topic\n", "new.md", "new\n")
			r.Git("switch", "main")
			if c.delivered != nil {
				c.delivered(r)
			}
			version := func(name string) *change.Version {
				if text := r.Read(name); text != "" {
					return change.NewVersion([]byte(text))
				}
				return nil
			}
			before := map[string]*change.Version{}
			for _, name := range names {
				before[name] = version(name)
			}
			repo := open(t, r)
			cursor, err := repo.Cursor(t.Context())
			r.Must(err)
			c.then(r)
			var changes []change.Change
			for _, name := range names {
				if now := version(name); !change.Same(before[name], now) {
					changes = append(changes, change.Change{Path: name, Old: before[name], New: now})
				}
			}
			own, byGit, summary, next, err := repo.Sort(t.Context(), cursor, changes)
			r.Must(err)
			r.Expect(outline(own)+" | "+outline(byGit), c.own+" | "+c.byGit)
			if (summary != "") != (c.byGit != "") || repo.Moved(next) {
				t.Errorf("summary %q, cursor %q", summary, next)
			}
		})
	}
}

func TestSortBeforeTheFirstCommit(t *testing.T) {
	r := gittest.New(t)
	repo := open(t, r)
	cursor, err := repo.Cursor(t.Context())
	r.Must(err)
	r.Commit("first", "a.md", "a\n")
	own, _, _, _, err := repo.Sort(t.Context(), cursor, []change.Change{{Path: "a.md", New: change.NewVersion([]byte("a\n"))}})
	r.Must(err)
	r.Expect(outline(own), "add a.md")
}

func TestWritingHeedsOnlyALiveCheckout(t *testing.T) {
	r := gittest.New(t)
	repo := open(t, r)
	for _, lock := range []struct {
		text string
		age  time.Duration
		want bool
	}{{"", 10 * time.Second, true}, {"", time.Hour, false}, {"DIRC", 10 * time.Second, false}} {
		r.Write(".git/index.lock", lock.text)
		r.Must(os.Chtimes(r.Path(".git/index.lock"), time.Time{}, time.Now().Add(-lock.age)))
		if repo.Writing() != lock.want {
			t.Errorf("%+v", lock)
		}
	}
}

func TestSummarizeIsShort(t *testing.T) {
	got := Summarize(strings.Split("a\nb c d e f g h i j k l m", " "))
	if want := `"a\nb", "c", "d", "e", "f", "g", "h", "i", "j", "k" and 2 more.`; got != want {
		t.Errorf("got %s", got)
	}
}
