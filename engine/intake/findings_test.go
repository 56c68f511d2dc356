package intake

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"hypervigilant/engine/project"
	"hypervigilant/gitwatch"
	"hypervigilant/guard"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/gittest"
	"hypervigilant/internal/tool"
)

// fault is the line that the finding is about. Nothing edits it, and no other line is like it.
const fault = "the fault"

// A history is a real repository in which random things happen around one finding.
type history struct {
	gittest.Repo
	t       *testing.T
	random  *rand.Rand
	opts    Options
	folder  *Folder
	made    int      // lines, files and branches so far
	commits bool     // the hook tells of them, and no watcher runs
	log     []string // for a failure
}

// TestAFindingSurvivesWhatHappensAroundIt checks after each step that the finding is
// open exactly where its text is, and that it is hidden, never closed, where that is not.
func TestAFindingSurvivesWhatHappensAroundIt(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := newHistory(t, seed)
			steps := []func(){h.edit, h.edit, h.move, h.rename, h.branch, h.switchBranch, h.switchBranch, h.merge, h.merge}
			for range 30 {
				steps[h.random.IntN(len(steps))]()
				h.check()
			}
		})
	}
}

func newHistory(t *testing.T, seed uint64) *history {
	t.Helper()
	h := &history{Repo: gittest.New(t, "-b", "main"), t: t, random: rand.New(rand.NewPCG(seed, 1)), commits: seed%2 == 1}
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	h.Commit("first", "hypervigilant.toml", "version = 1\nproject = \"test\"\nagent_id = \"agent-1\"\n", "a.md", h.text(12), "b.md", h.text(12))
	p, err := project.Load(h.Dir, "")
	h.Must(err)
	st, err := store.Open(t.TempDir())
	h.Must(err)
	repo, err := gitwatch.Open(t.Context(), p.Root)
	h.Must(err)
	t.Cleanup(func() { repo.Close(); _ = st.Close() })
	h.opts = Options{Config: p.Config, Store: st, Findings: finding.NewTracker(st, "", p.Secrets()), Events: func(event.Event) {}}
	h.folder = &Folder{Root: p.Root, Repo: repo, Selection: p.Selection(p.Root)}
	h.folder.Guard = guard.New(guard.Options{Root: p.Root, Config: p.Config, Store: st, Secrets: p.Secrets(), Selection: h.folder.Selection, Events: h.opts.Events})
	h.watchOnce()

	h.Git("switch", "-qc", "topic")
	h.write("a.md", slices.Insert(h.lines("a.md"), 6, fault+"\n"))
	h.commit("add the fault")
	tools := h.opts.Findings.Tools(finding.ToolOptions{Turn: 1, Branch: "topic", Files: os.DirFS(h.Dir)})
	report := json.RawMessage(`{"path":"a.md","quote":"` + fault + `","severity":"error","message":"Wrong."}`)
	if result := tools.Run(t.Context(), tool.Call{Name: finding.ReportTool, Input: report}); result.IsError {
		t.Fatal(result.Text)
	}
	return h
}

// text is lines of which some are common, as in code.
func (h *history) text(lines int) (text string) {
	for range lines {
		h.made++
		text += h.pick([]string{"\n", "}\n", fmt.Sprintf("line number %d\n", h.made), fmt.Sprintf("another line, %d\n", h.made)})
	}
	return text
}

func (h *history) pick(among []string) string        { return among[h.random.IntN(len(among))] }
func (h *history) files() []string                   { return strings.Fields(h.Git("ls-files", "*.md")) }
func (h *history) lines(name string) []string        { return slices.Collect(strings.Lines(h.Read(name))) }
func (h *history) write(name string, lines []string) { h.Write(name, strings.Join(lines, "")) }

func (h *history) anyBranch() string {
	return h.pick(strings.Fields(h.Git("branch", "--format=%(refname:short)")))
}

// faults lists where the text is, as path:line.
func (h *history) faults() (places []string) {
	for _, name := range h.files() {
		for i, line := range h.lines(name) {
			if line == fault+"\n" {
				places = append(places, fmt.Sprint(name, ":", i+1))
			}
		}
	}
	return places
}

func (h *history) edit() {
	name := h.pick(h.files())
	lines := h.lines(name)
	at := h.random.IntN(len(lines) + 1)
	if at < len(lines) && lines[at] != fault+"\n" {
		lines = slices.Delete(lines, at, at+1)
	}
	h.write(name, slices.Insert(lines, at, h.text(h.random.IntN(4))))
	h.commit("edit " + name)
}

// move cuts a few lines, which may hold the text, and pastes them in any file.
func (h *history) move() {
	from, to := h.pick(h.files()), h.pick(h.files())
	lines := h.lines(from)
	start := max(0, slices.Index(lines, fault+"\n")-h.random.IntN(3))
	end := min(len(lines), start+3)
	h.write(from, slices.Concat(lines[:start], lines[end:]))
	target := h.lines(to)
	h.write(to, slices.Insert(target, h.random.IntN(len(target)+1), lines[start:end]...))
	h.commit("move from " + from + " to " + to)
}

func (h *history) rename() {
	h.made++
	from, to := h.pick(h.files()), fmt.Sprint(h.made, ".md")
	h.Git("mv", from, to)
	h.commit("rename " + from + " to " + to)
}

func (h *history) branch() {
	h.made++
	h.git("switch", "-qc", fmt.Sprint("branch-", h.made), h.anyBranch())
}

func (h *history) switchBranch() { h.git("switch", "-q", h.anyBranch()) }

// merge gives up at a conflict, and where git would lose the text.
func (h *history) merge() {
	base, other, had := strings.TrimSpace(h.Git("rev-parse", "HEAD")), h.anyBranch(), len(h.faults())
	if _, err := h.Try("", "merge", "-q", "--no-edit", other); err != nil || len(h.faults()) < had {
		h.Git("reset", "-q", "--hard", base)
		return
	}
	h.log = append(h.log, "merge "+other)
	h.notice(gitwatch.KindMerge, base)
}

func (h *history) git(args ...string) {
	h.log = append(h.log, strings.Join(args, " "))
	if h.Git(args...); !h.commits {
		h.watchOnce()
	}
}

// commit lets a watcher see the change before the commit, or only after it.
func (h *history) commit(message string) {
	if h.log = append(h.log, message); !h.commits && h.random.IntN(2) == 0 {
		h.watchOnce()
	}
	h.Git("add", "-A")
	h.Git("commit", "-q", "--allow-empty", "-m", message)
	h.notice(gitwatch.KindCommit, "")
}

func (h *history) notice(kind gitwatch.Kind, base string) {
	if !h.commits {
		h.watchOnce()
		return
	}
	branch, err := h.folder.Repo.Branch(h.t.Context())
	h.Must(err)
	entry := gitwatch.Queued{Kind: kind, Commit: strings.TrimSpace(h.Git("rev-parse", "HEAD")), Base: base, Branch: branch}
	h.Must((&Commits{Options: h.opts, Checkout: h.folder}).follow(h.t.Context(), entry, nil))
}

func (h *history) watchOnce() {
	saves, err := OpenSaves(h.t.Context(), h.opts, h.folder, false)
	h.Must(err)
	_, err = saves.Recheck(h.t.Context())
	h.Must(err)
	for saves.behind {
		_, err = saves.Take(h.t.Context())
		h.Must(err)
	}
}

func (h *history) check() {
	tree, err := h.folder.Tree(h.t.Context())
	h.Must(err)
	all, err := h.opts.Findings.All(tree)
	h.Must(err)
	l, want := all[0], h.faults()
	if l.State != store.FindingOpen || l.Hidden != (len(want) == 0) || !l.Hidden && (l.Changed || !slices.Contains(want, l.Place())) {
		h.t.Fatalf("the text is at %q, and the finding is %+v\nafter:\n%s", want, l, strings.Join(h.log, "\n"))
	}
}
