package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/config"
	"hypervigilant/internal/event"
	"hypervigilant/internal/git"
	"hypervigilant/internal/glob"
	secretfilter "hypervigilant/internal/secret"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// tester is what testing.T, testing.B and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	Context() context.Context
}

// project is a folder with a tree on it, which can be stopped and started.
type project struct {
	*Tree
	t        tester
	root     string // what is watched
	disk     string // where the test writes: the root, or the far side of a mount
	stateDir string
	config   *config.Config
	options  Options
	stopPoll func()

	heard struct {
		sync.Mutex
		warnings, saved []string
	}
}

func newProject(t tester, files ...string) *project {
	dir, err := os.MkdirTemp("", "snapshot")
	p := &project{t: t, root: filepath.Join(dir, "root"), stateDir: filepath.Join(dir, "state"), config: config.Default()}
	p.must(err)
	t.Cleanup(func() {
		p.stop()
		_ = os.RemoveAll(dir)
	})
	p.disk = p.root
	p.options = Options{MaxFileSize: 1 << 20, Interval: 20 * time.Millisecond, MaxCPUPercent: 100}
	p.include("**/*")
	p.must(os.Mkdir(p.root, 0o755))
	for _, path := range files {
		p.write(path, textOf(path))
	}
	return p
}

// textOf is like no other path's text, so that no rename is found by chance.
func textOf(path string) string { return fmt.Sprintf("text of %s\n", path) }

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%v", err)
	}
}

func (p *project) include(globs ...string) { p.config.Include = glob.MustCompile(globs...) }

func (p *project) open() {
	p.t.Helper()
	p.stop()
	openStore := store.Open
	if p.options.ReadOnly {
		openStore = store.OpenReadOnly
	}
	st, err := openStore(p.stateDir)
	p.must(err)
	opts := p.options
	opts.Root = p.root
	opts.Selection = selection.New(p.root, p.config, p.stateDir, secretfilter.New(p.config.Secrets.Allow, ""))
	opts.Events = func(e event.Event) {
		if e.Kind == event.Warning {
			p.heard.Lock()
			defer p.heard.Unlock()
			p.heard.warnings = append(p.heard.warnings, e.Text)
		}
	}
	p.Tree, err = Open(st, opts)
	p.must(err)
}

// start begins a new run, and ends the one before.
func (p *project) start() *project {
	p.t.Helper()
	p.open()
	p.must(p.Sweep(p.t.Context()))
	return p
}

// watch is start with polling.
func (p *project) watch() *project {
	p.t.Helper()
	p.start()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() {
		done <- p.Poll(ctx, func(paths []string) {
			p.heard.Lock()
			defer p.heard.Unlock()
			p.heard.saved = append(p.heard.saved, paths...)
		})
	}()
	p.stopPoll = func() {
		cancel()
		p.must(<-done)
	}
	p.until("polling starts", p.polling.Load)
	return p
}

func (p *project) stop() {
	if p.stopPoll != nil {
		p.stopPoll()
		p.stopPoll = nil
	}
	if p.Tree != nil {
		p.must(p.store.Close())
		p.Tree = nil
	}
}

func (p *project) at(path string) string { return filepath.Join(p.disk, path) }

func (p *project) write(path, text string) {
	p.t.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.at(path)), 0o755))
	p.must(os.WriteFile(p.at(path), []byte(text), 0o644))
}

// writeOld writes a file that has been there for an hour.
func (p *project) writeOld(path, text string) {
	p.write(path, text)
	p.must(os.Chtimes(p.at(path), time.Time{}, time.Now().Add(-time.Hour)))
}

// writeLater writes a file whose mtime is past this moment on the coarsest clock.
func (p *project) writeLater(path, text string) {
	p.write(path, text)
	p.must(os.Chtimes(p.at(path), time.Time{}, time.Now().Add(5*time.Second)))
}

// writeUnseen replaces text of the same length and restores the mtime.
func (p *project) writeUnseen(path, text string) {
	before, err := os.Stat(p.at(path))
	p.must(err)
	f, err := os.OpenFile(p.at(path), os.O_WRONLY, 0)
	p.must(err)
	_, err = f.WriteString(text)
	p.must(err)
	p.must(f.Close())
	p.must(os.Chtimes(p.at(path), time.Time{}, before.ModTime()))
}

func (p *project) move(from, to string) {
	p.t.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.at(to)), 0o755))
	p.must(os.Rename(p.at(from), p.at(to)))
}

func (p *project) remove(path string) { p.must(os.RemoveAll(p.at(path))) }

func (p *project) git(args ...string) {
	p.t.Helper()
	_, err := git.Run(p.t.Context(), p.disk, args...)
	p.must(err)
}

// deliver takes the changes and advances the snapshot.
func (p *project) deliver() []change.Change {
	p.t.Helper()
	changes, err := p.Changes(p.t.Context(), nil)
	p.must(err)
	p.must(p.Advance(changes, nil))
	return changes
}

// expect sweeps and delivers exactly these changes, as in "add a.md" or "rename a.md b.md".
func (p *project) expect(want ...string) []change.Change {
	p.t.Helper()
	p.must(p.Sweep(p.t.Context()))
	return p.expectDelivered(want...)
}

func (p *project) expectDelivered(want ...string) []change.Change {
	p.t.Helper()
	changes := p.deliver()
	if got := describeChanges(changes); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		p.t.Fatalf("delivered %q, want %q; warnings: %q", got, want, p.warnings())
	}
	return changes
}

// expectPolled waits for polling to announce path and to have seen text there, and delivers.
func (p *project) expectPolled(path, text string, want ...string) []change.Change {
	p.t.Helper()
	p.until(path+" is seen", func() (seen bool) {
		p.locked(func() {
			f, _ := p.find(path)
			seen = f != nil && f.seen == contentOf(change.NewVersion([]byte(text)))
		})
		return seen
	})
	p.awaitSaved(path)
	return p.expectDelivered(want...)
}

func describeChanges(changes []change.Change) (lines []string) {
	for _, c := range changes {
		lines = append(lines, strings.Join(strings.Fields(string(c.Event())+" "+c.OldPath+" "+c.Path), " "))
	}
	slices.Sort(lines)
	return lines
}

func (p *project) until(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting until %s; warnings: %q", what, p.warnings())
		}
	}
}

func (p *project) awaitSaved(path string) {
	p.t.Helper()
	p.until(path+" is announced", func() bool {
		p.heard.Lock()
		defer p.heard.Unlock()
		before := len(p.heard.saved)
		p.heard.saved = slices.DeleteFunc(p.heard.saved, func(saved string) bool { return saved == path })
		return len(p.heard.saved) < before
	})
}

func (p *project) warnings() []string {
	p.heard.Lock()
	defer p.heard.Unlock()
	return slices.Clone(p.heard.warnings)
}

// expectWarnings wants one warning for each part, in order, and forgets them.
func (p *project) expectWarnings(parts ...string) {
	p.t.Helper()
	p.until("the warnings are out", func() bool { return len(p.warnings()) >= len(parts) })
	if got := p.warnings(); !slices.EqualFunc(got, parts, strings.Contains) {
		p.t.Fatalf("warnings %q, want %q", got, parts)
	}
	p.heard.Lock()
	defer p.heard.Unlock()
	p.heard.warnings = nil
}

func (p *project) expectTexts(c change.Change, before, after string) {
	p.t.Helper()
	if string(c.Old.Text) != before || string(c.New.Text) != after {
		p.t.Fatalf("%s went from %q to %q, want %q to %q", c.Path, c.Old.Text, c.New.Text, before, after)
	}
}

func (p *project) expectSkipped(want ...string) {
	p.t.Helper()
	var got []string
	for _, skip := range p.Summary().Skipped {
		got = append(got, skip.Path+": "+skip.Reason)
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		p.t.Fatalf("skipped %q, want %q", got, want)
	}
}

func (p *project) expectStored(path string, want bool) {
	p.t.Helper()
	text, err := p.store.SnapshotText("", path)
	p.must(err)
	if got := text != nil; got != want {
		p.t.Fatalf("the text of %s is stored: %v, want %v", path, got, want)
	}
}

// bothWays runs a case with the change made while the tree is open, and while it is stopped.
// The case makes its change and then calls next.
func bothWays(t *testing.T, run func(t *testing.T, next func(*project))) {
	t.Run("running", func(t *testing.T) { t.Parallel(); run(t, func(*project) {}) })
	t.Run("stopped", func(t *testing.T) { t.Parallel(); run(t, func(p *project) { p.start() }) })
}

// isRecent reports whether the stamp of path would still be in doubt.
func (p *project) isRecent(path string) bool {
	i, err := anywhere.stat(p.at(path))
	p.must(err)
	return i.recent(time.Now(), false)
}
