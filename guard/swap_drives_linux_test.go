package guard

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"hypervigilant/internal/event"
	"hypervigilant/internal/git"
)

// The kinds of drive that a local disk can act as. The tests under the tag "full" use real ones.
const (
	localDisk  = "local"
	noExchange = "no exchange"
	noLinks    = "no links"
)

// actAs also holds replaced files for no time, so that checkReplaced removes them.
func actAs(t *testing.T, kind string) {
	t.Cleanup(func() { flaggedRename, link, takeLease = renameWithFlag, unix.Linkat, lease })
	holdingFor(t, 0)
	if kind != localDisk {
		flaggedRename = func(int, string, string, uint32) error { return unix.EINVAL }
		takeLease = func(*os.File) (func() bool, error) { return nil, errors.ErrUnsupported }
	}
	if kind == noLinks {
		link = func(int, string, int, string, int) error { return unix.EPERM }
	}
}

func onEachDrive(t *testing.T, test func(t *testing.T, kind string)) {
	for _, kind := range []string{localDisk, noExchange, noLinks} {
		t.Run(kind, func(t *testing.T) {
			actAs(t, kind)
			test(t, kind)
		})
	}
}

func holdingFor(t *testing.T, d time.Duration) {
	usual := holdFor
	t.Cleanup(func() { holdFor = usual })
	holdFor = d
}

func (p *project) checkReplaced() {
	p.Helper()
	p.check(CheckReplaced(p.Context(), p.store, p.emit))
}

// keptBeside returns the texts that are kept beside a file, and checks that a warning has named each.
func (p *project) keptBeside(file string) (texts []string) {
	p.Helper()
	kept, _ := filepath.Glob(file + ".saved-*")
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range kept {
		if !slices.ContainsFunc(p.events, func(e event.Event) bool {
			return e.Kind == event.Warning && strings.Contains(e.Text, filepath.Base(name))
		}) {
			p.Errorf("nobody was told of %s", name)
		}
		text, err := os.ReadFile(name)
		p.check(err)
		texts = append(texts, string(text))
	}
	return texts
}

func (p *project) expectKept(name string, want ...string) {
	p.Helper()
	if got := p.keptBeside(p.path(name)); !slices.Equal(got, want) {
		p.Fatalf("beside %s are %q, want %q", name, got, want)
	}
}

func (p *project) openToAppend(name string) *os.File {
	p.Helper()
	file, err := os.OpenFile(p.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	p.check(err)
	p.Cleanup(func() { _ = file.Close() })
	return file
}

func (p *project) add(file *os.File, text string) {
	p.Helper()
	_, err := file.WriteString(text)
	p.check(err)
}

func TestAnAppendWhileTheNameIsFreeLosesNeitherVersion(t *testing.T) {
	for _, kind := range []string{noExchange, noLinks} {
		t.Run(kind, func(t *testing.T) {
			actAs(t, kind)
			p := newProject(t, files{"a.md": "old\n"})
			at(t, "aside", func() { p.add(p.openToAppend("a.md"), "appended\n") })
			p.agent().isRefused("saved it since", "Edit", edit("a.md", "old", "agent"))
			p.expect("a.md", "appended\n")
			p.expectKept("a.md", "old\n")
			p.expectJournal(0)
		})
	}
}

func TestASaveThroughAnEarlierHandleIsKept(t *testing.T) {
	actAs(t, noExchange)
	holdingFor(t, time.Hour)
	p := newProject(t, files{"sub/a.md": "old\n", "gone/b.md": "old\n"})
	editor, other := p.openToAppend("sub/a.md"), p.openToAppend("gone/b.md")
	a := p.agent()
	a.does("Edit", edit("sub/a.md", "old", "agent"))
	a.does("Edit", edit("gone/b.md", "old", "agent"))
	p.checkReplaced()
	p.expectKept("sub/a.md")

	p.add(editor, "late\n")
	p.checkReplaced()
	p.add(editor, "later\n")
	p.expect("sub/a.md", "agent\n")
	p.expectKept("sub/a.md", "old\nlate\nlater\n")

	p.check(os.RemoveAll(p.path("gone")))
	p.add(other, "late\n")
	p.checkReplaced()
	p.expectKept("b.md", "old\nlate\n")
	p.expectJournal(2)
}

func TestAHeldFileIsHiddenFromGitAndTheAgent(t *testing.T) {
	actAs(t, noExchange)
	p := newProject(t, files{"a.md": "old\n"})
	p.git("init")
	a := p.agent()
	a.does("Edit", edit("a.md", "old", "agent"))
	if held, _ := filepath.Glob(p.path(holdingFolder() + "/.hyper*")); len(held) != 1 {
		t.Fatalf("held: %v", held)
	}
	if status, err := git.Line(t.Context(), p.root, "status", "--porcelain"); err != nil || status != "?? a.md" {
		t.Errorf("git sees %q, %v", status, err)
	}
	a.gets("No line matches.", "Grep", args{"pattern": "old"})
	p.checkReplaced()
	p.expectKept("a.md")
	p.expectJournal(1)
}
