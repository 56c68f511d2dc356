package gitwatch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/git"

	"hypervigilant/internal/change"
	"hypervigilant/internal/testkit/gittest"
)

// watched is a checkout with a snapshot, on branch main. Branch topic changes b.md and adds new.md.
type watched struct {
	gittest.Repo
	t        testing.TB
	repo     *Repo
	filter   Filter
	cursor   string
	recorded map[string]*change.Version
}

var watchedNames = []string{"a.md", "b.md", "c.md", "new.md"}

func newWatched(t testing.TB) *watched {
	r := gittest.New(t)
	r.Commit("first", "a.md", "a\n", "b.md", "b\n")
	r.Git("switch", "-c", "topic")
	r.Commit("topic", "b.md", "topic\n", "new.md", "new\n")
	r.Git("switch", "main")
	w := &watched{Repo: r, t: t, repo: open(t, r), filter: everything, recorded: map[string]*change.Version{}}
	w.take(watchedNames...)
	return w
}

func (w *watched) add(name, line string) { w.Write(name, w.Read(name)+line+"\n") }

// take moves the snapshot past some files, and outlines what would be sent.
func (w *watched) take(names ...string) string {
	folder := Folder{Filter: w.filter, Recorded: func(path string) (*change.Version, error) { return w.recorded[path], nil }}
	for _, name := range names {
		var now *change.Version
		if text := w.Read(name); text != "" {
			now = change.NewVersion([]byte(text))
		}
		if !change.Same(w.recorded[name], now) {
			folder.Changes = append(folder.Changes, change.Change{Path: name, Old: w.recorded[name], New: now})
		}
	}
	a, err := w.repo.Attribute(w.t.Context(), w.cursor, folder)
	w.Must(err)
	w.cursor = a.Cursor
	for _, c := range folder.Changes {
		w.recorded[c.Path] = c.New
	}
	var parts []string
	if _, files, ok := strings.Cut(a.Summary, "no diff: "); ok {
		parts = append(parts, "git "+strings.NewReplacer(`"`, "", ",", "").Replace(strings.TrimSuffix(files, ".")))
	}
	for _, c := range slices.Concat(a.Replaced...) {
		parts = append(parts, "replaced "+changedLines(c))
	}
	for _, c := range a.Own {
		parts = append(parts, changedLines(c))
	}
	return strings.Join(parts, "; ")
}

func changedLines(c change.Change) string {
	words := []string{c.Path}
	_, hunks, _ := strings.Cut(diff.Patch(c, nil).Text, "\n@@")
	for line := range strings.Lines(hunks) {
		if line[0] == '+' || line[0] == '-' {
			words = append(words, strings.TrimSpace(line))
		}
	}
	return strings.Join(words, " ")
}

func TestAttributeTellsGitsChangesFromThePersons(t *testing.T) {
	// Each line of a script is a git command, "add FILE LINE", "set FILE LINE" or "sent".
	for name, c := range map[string]struct{ script, want string }{
		"checkout":                           {"switch topic", "git b.md new.md"},
		"checkout with CRLF":                 {"-c core.autocrlf=true switch topic", "git b.md new.md"},
		"checkout, then an edit":             {"switch topic; add b.md mine", "git new.md; b.md +mine"},
		"commit":                             {"add a.md mine; commit -am m", "a.md +mine"},
		"commit, then rebase":                {"add a.md mine; commit -am m; rebase topic", "git b.md new.md; a.md +mine"},
		"commit of sent work, then checkout": {"add a.md mine; sent; commit -am m; switch topic", "git a.md b.md new.md"},
		"commit of partly sent work, then checkout": {"add b.md 1; sent; add b.md 2; commit -am m; switch topic",
			"git b.md new.md; replaced b.md +2"},
		"commit, then a checkout that restores the snapshot's text": {"add a.md mine; commit -am m; switch topic",
			"git b.md new.md; replaced a.md +mine"},
		"commit, away and back":       {"add b.md mine; commit -am m; switch topic; switch main", "b.md +mine"},
		"and another edit":            {"add b.md 1; commit -am m; switch topic; switch main; add b.md 2", "replaced b.md +1; b.md +2"},
		"commits on two branches":     {"add b.md 1; commit -am m; switch topic; add b.md 2; commit -am m; switch main", "git b.md; replaced b.md +1; replaced b.md +2"},
		"a new file, switched away":   {"add c.md mine; stage c.md; commit -m m; switch topic", "git b.md new.md; replaced c.md +mine"},
		"a deletion, switched away":   {"rm a.md; commit -m m; switch topic", "git b.md new.md; replaced a.md -a"},
		"commit, then a soft reset":   {"add a.md mine; commit -am m; reset --soft HEAD^", "a.md +mine"},
		"commit, then a hard reset":   {"add a.md mine; commit -am m; reset --hard HEAD^", "replaced a.md +mine"},
		"commit of a part":            {"add a.md 1; stage a.md; add a.md 2; sent; commit -m m; switch -c other", ""},
		"stash":                       {"add a.md 1; sent; add a.md 2; stash", "git a.md; replaced a.md +2"},
		"stash of one file":           {"add a.md 1; sent; add a.md 2; add b.md 1; stash push a.md", "git a.md; replaced a.md +2; b.md +1"},
		"stash beside a staged file":  {"add b.md 1; stage b.md; add b.md 2; sent; add a.md 1; stash push a.md", "replaced a.md +1"},
		"stash of a new file":         {"add c.md 1; sent; add c.md 2; stash -u", "git c.md; replaced c.md +2"},
		"stash and checkout":          {"add b.md 1; stash; switch topic", "git b.md new.md; replaced b.md +1"},
		"stash and pop":               {"add a.md 1; sent; add a.md 2; stash; stash pop", "a.md +2"},
		"stash and apply":             {"add a.md 1; sent; add a.md 2; stash; stash apply", "a.md +2"},
		"an old stash":                {"add a.md 1; stash; sent; switch topic", "git b.md new.md"},
		"a stash in another checkout": {"worktree add ../other; add ../other/a.md theirs; -C ../other stash", ""},
		"rebase with autostash":       {"add a.md 1; sent; add a.md 2; rebase --autostash topic", "git b.md new.md; a.md +2"},
		"merge with a conflict settled": {"set b.md mine; commit -am m; sent; merge topic; set b.md both; commit -am m",
			"git new.md; b.md -mine +both"},
		"sparse checkout":          {"add a.md mine; sparse-checkout set --no-cone /a.md", "git b.md; a.md +mine"},
		"sparse checkout, widened": {"sparse-checkout set --no-cone /a.md; sent; sparse-checkout add /b.md", "git b.md"},
		"hard reset":               {"add a.md mine; sent; reset --hard", "git a.md"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWatched(t)
			for line := range strings.SplitSeq(c.script, "; ") {
				switch f := strings.Fields(line); f[0] {
				case "add":
					w.add(f[1], f[2])
				case "set":
					w.Write(f[1], f[2]+"\n")
				case "sent":
					w.take(watchedNames...)
				case "merge":
					_, _ = w.Try("", f...)
				default:
					w.Git(f...)
				}
			}
			w.Expect(w.take(watchedNames...), c.want)
			if w.repo.Moved(w.cursor) {
				t.Errorf("the cursor %q is behind", w.cursor)
			}
		})
	}
}

func TestAnEditUndoneByHandLongAfterAResetIsThePersons(t *testing.T) {
	w := newWatched(t)
	w.add("a.md", "mine")
	w.take("a.md")
	w.Git("reset")
	w.Write("a.md", "a\n")
	w.Must(os.Chtimes(w.Path("a.md"), time.Time{}, time.Now().Add(time.Minute)))
	w.Expect(w.take("a.md"), "a.md -mine")
}

func TestOldCommitsAreNotReplayedWhenTheCursorsEntryHasExpired(t *testing.T) {
	t.Setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
	w := newWatched(t)
	w.Git("reflog", "delete", "HEAD@{0}")
	w.add("a.md", "mine")
	w.Expect(w.take(watchedNames...), "a.md +mine")
}

func TestTheAgentsCommitsDoNotComeBack(t *testing.T) {
	w := newWatched(t)
	for _, text := range []string{"first fix\n", "second fix\n"} {
		w.Git("switch", "main")
		w.Commit("Fix\n\n"+git.AgentTrailer, "a.md", text)
		w.recorded["a.md"] = change.NewVersion([]byte(text))
		w.Git("switch", "topic")
	}
	w.Expect(w.take("a.md"), "git a.md")
}

func TestACommitIsRememberedUntilItsFilesAreRead(t *testing.T) {
	w := newWatched(t)
	w.add("b.md", "held back")
	w.Commit("mine")
	w.add("c.md", "another file")
	w.Expect(w.take("c.md"), "c.md +another file")
	w.Git("switch", "topic")
	w.Expect(w.take(watchedNames...), "git b.md new.md; replaced b.md +held back")
}

func TestAReplacedEditKeepsItsLineEnds(t *testing.T) {
	w := newWatched(t)
	w.Git("config", "core.autocrlf", "true")
	w.Write("a.md", "a\r\n")
	w.take("a.md")
	w.Commit("mine", "a.md", "a\r\nmine\r\n")
	w.Git("switch", "topic")
	w.Expect(w.take("a.md"), "replaced a.md +mine")
}

func TestARenamedSecretIsNotReadOutOfACommit(t *testing.T) {
	w := newWatched(t)
	w.filter = notesIn(t, w.Repo)
	w.Commit("secret", ".env", "KEY=value\n")
	w.Git("mv", ".env", "c.md")
	w.Commit("renamed")
	w.Git("switch", "topic")
	w.Expect(w.take(watchedNames...), "git b.md new.md")
}

// Whatever the order of edits, commits, stashes, switches and batches, each line arrives once and none as deleted.
func TestNoLineIsLostOrInverted(t *testing.T) {
	for seed := range uint64(12) {
		w, random := newWatched(t), rand.New(rand.NewPCG(seed, 0))
		var script, sent, written []string
		dirty, branch := false, 0
		for i := range 16 {
			// Entries of the reflog that share their second and their text cannot be told apart.
			t.Setenv("GIT_COMMITTER_DATE", time.Now().Add(time.Duration(2*i)*time.Second).Format(time.RFC3339))
			switch n := random.IntN(8); {
			case n < 3:
				name, line := watchedNames[random.IntN(3)], fmt.Sprintf("line%d.", i)
				w.add(name, line)
				script, written, dirty = append(script, name+" "+line), append(written, line), true
			case n == 3:
				script, sent = append(script, "batch"), append(sent, w.take(watchedNames...))
			case dirty && n == 4:
				w.Git("stash", "-u")
				script, dirty = append(script, "stash"), false
			case dirty:
				w.Commit("work")
				script, dirty = append(script, "commit"), false
			default:
				branch++
				w.Git("switch", []string{"main", "topic"}[branch%2])
				script = append(script, "switch")
			}
		}
		all := strings.Join(append(sent, w.take(watchedNames...)), " | ")
		for _, line := range written {
			if strings.Count(all, "+"+line) != 1 || strings.Contains(all, " -") {
				t.Fatalf("seed %d, %s\n%q\n%s", seed, line, script, all)
			}
		}
	}
}

func TestAttributeBeforeTheFirstCommit(t *testing.T) {
	r := gittest.New(t)
	w := &watched{Repo: r, t: t, repo: open(t, r), filter: everything, recorded: map[string]*change.Version{}}
	w.take()
	r.Commit("first", "a.md", "a\n")
	r.Expect(w.take("a.md"), "a.md +a")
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
