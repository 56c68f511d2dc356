package guard

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"hypervigilant/internal/selection"
)

func TestAFIFONeverBlocks(t *testing.T) {
	p := newProject(t, nil)
	p.check(unix.Mkfifo(p.path("p.md"), 0o644))
	a := p.agent()
	a.isRefused("special file", "Read", file("p.md"))
	a.isRefused("special file", "Write", write("p.md", "x"))
	a.gets("No line matches.", "Grep", args{"pattern": "x"})

	// It may also take a file's place after the listing.
	dir, err := openRoot(p.root)
	p.check(err)
	defer dir.close()
	p.check(os.Symlink("state/.gitignore", p.path("link.md")))
	for _, name := range []string{"p.md", "link.md"} {
		if _, err := dir.read(name, nil, maxFile); !errors.Is(err, errNotRegular) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestModeOwnerAndAttributesAreKept(t *testing.T) {
	p := newProject(t, files{"run.sh": "x", "locked.md": "x"})
	name, owner := p.path("run.sh"), os.Getuid()
	if owner == 0 {
		owner = 4321
	}
	p.check(os.Chown(name, owner, -1))
	p.check(os.Chmod(name, 0o751))
	p.check(os.Chmod(p.path("locked.md"), 0o444))
	hasAttributes := unix.Setxattr(name, "user.tag", []byte("red"), 0) == nil
	a := p.agent()
	a.does("Edit", edit("run.sh", "x", "y"))
	a.isRefused("read-only on disk", "Edit", edit("locked.md", "x", "y"))

	var info unix.Stat_t
	p.check(unix.Stat(name, &info))
	tag := attribute(func(into []byte) (int, error) { return unix.Getxattr(name, "user.tag", into) })
	if info.Mode&0o7777 != 0o751 || int(info.Uid) != owner || hasAttributes && string(tag) != "red" {
		t.Fatalf("mode %o, owner %d, tag %q", info.Mode, info.Uid, tag)
	}
	p.expectJournal(1)
}

func TestASaveAtAnyStepWins(t *testing.T) { onEachDrive(t, aSaveAtAnyStepWins) }

func aSaveAtAnyStepWins(t *testing.T, _ string) {
	for _, step := range []string{"journalled", "created", "staged", "checked"} {
		t.Run(step, func(t *testing.T) {
			p := newProject(t, files{"a.md": "old\n", "deleted.md": "old\n"})
			a := p.agent()
			at(t, step, func() { p.saveByRename("a.md", "saved\n") })
			a.isRefused("saved it since", "Edit", edit("a.md", "old", "agent"))
			at(t, step, func() { p.saveByRename("new.md", "saved\n") })
			a.isRefused("saved it since", "Write", write("new.md", "agent"))
			at(t, step, func() { p.check(os.Remove(p.path("deleted.md"))) })
			a.isRefused("saved it since", "Edit", edit("deleted.md", "old", "agent"))
			p.expect("a.md", "saved\n")
			p.expect("new.md", "saved\n")
			p.expectGone("deleted.md")
			p.checkReplaced()
			p.expectJournal(0)
		})
	}
}

func TestAnEditorThatHasTheFileOpenWins(t *testing.T) {
	p := newProject(t, files{"a.md": "old\n"})
	a := p.agent()
	var editor *os.File
	open := func(name string) (err error) {
		editor, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}
	finishSave := func() {
		_, err := editor.WriteString("saved\n")
		p.check(errors.Join(err, editor.Close()))
	}

	p.check(open(p.path("a.md")))
	a.isRefused("open for writing", "Edit", edit("a.md", "old", "agent"))
	finishSave()

	// It asks for the file after the last check.
	opened := make(chan error)
	at(t, "checked", func() {
		var info unix.Stat_t
		p.check(unix.Stat(p.path("a.md"), &info))
		go func() { opened <- open(p.path("a.md")) }()
		waitForLeaseBreak(t, info.Ino)
	})
	a.isRefused("saved it since", "Edit", edit("a.md", "old", "agent"))
	p.check(<-opened)
	finishSave()

	// It had found the old file by name, and opens it only after the exchange.
	at(t, "lingering", func() {
		old, _ := filepath.Glob(p.path(selection.TempPrefix + "*"))
		p.check(open(old[0]))
	})
	a.isRefused("saved it since", "Edit", edit("a.md", "old", "agent"))
	finishSave()

	p.expect("a.md", "old\nsaved\nsaved\nsaved\n")
	p.expectJournal(0)
}

func waitForLeaseBreak(t *testing.T, inode uint64) {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		locks, _ := os.ReadFile("/proc/locks")
		for line := range strings.Lines(string(locks)) {
			if strings.Contains(line, "BREAKING") && strings.Contains(line, fmt.Sprintf(":%d ", inode)) {
				return
			}
		}
	}
	t.Fatal("nobody waits for the lease")
}

func TestTwoSavesInOneInstantAreBothKept(t *testing.T) {
	p := newProject(t, files{"a.md": "old\n"})
	at(t, "checked", func() { p.saveByRename("a.md", "first\n") })
	at(t, "putting back", func() { p.saveByRename("a.md", "second\n") })
	p.agent().isRefused("saved it since", "Edit", edit("a.md", "old", "agent"))
	p.expect("a.md", "second\n")
	kept, _ := filepath.Glob(p.path("a.md.saved-*"))
	if len(kept) != 1 || !strings.Contains(p.events[0].Text, filepath.Base(kept[0])) {
		t.Fatalf("kept %v, and said %+v", kept, p.events)
	}
	p.expect(filepath.Base(kept[0]), "first\n")
	p.expectJournal(0)
}

const victimVariable = "GUARD_TEST_VICTIM"

// dieWriting runs in a process of its own, which it kills at a step of a write.
func dieWriting(t *testing.T, root, kind, job, step string) {
	actAs(t, kind)
	p := openProject(t, root)
	if job == "undo" {
		p.agent().does("Write", write("sub/new.md", "agent\n"))
	}
	if job == "race" {
		at(t, "checked", func() { p.saveByRename("a.md", "saved\n") })
	}
	die := func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) }
	if again, ok := strings.CutPrefix(step, "back "); ok {
		at(t, "putting back", func() { at(t, again, die) })
	} else {
		at(t, step, die)
	}
	switch job {
	case "create":
		p.agent().call("Write", write("sub/new.md", "agent\n"))
	case "undo":
		_, _ = p.undo(0)
	default:
		p.agent().call("Edit", edit("a.md", "old", "agent"))
	}
}

// killPoints has, for each job, the steps before its write is in place and those after.
type killPoints map[string][2][]string

func TestRecoveryAfterAKill(t *testing.T) {
	if order := strings.Split(os.Getenv(victimVariable), "\n"); len(order) == 4 {
		dieWriting(t, order[0], order[1], order[2], order[3])
		return
	}
	for kind, points := range map[string]killPoints{
		localDisk: {
			"edit":   {{"journalled", "created", "staged", "checked"}, {"moved", "lingering", "decided", "done", "cleaned"}},
			"create": {{"journalled", "created", "staged", "checked"}, {"moved", "decided", "done", "cleaned"}},
			"undo":   {{"journalled", "staged", "checked"}, {"moved", "lingering", "decided", "done", "cleaned"}},
			"race":   {{"checked", "moved", "putting back", "decided", "planned", "cleaned"}},
		},
		noExchange: {
			"edit":   {{"checked", "aside"}, {"linked", "placed", "moved", "decided", "done"}},
			"create": {{"checked"}, {"linked", "moved", "done"}},
			"undo":   {{"checked"}, {"moved", "done"}},
			"race":   {{"aside", "linked", "placed", "moved", "back aside", "back linked", "back placed", "decided", "planned"}},
		},
		noLinks: {
			"edit": {{"aside"}, {"placed"}},
			"race": {{"aside", "placed", "back aside", "back placed"}},
		},
	} {
		for job, steps := range points {
			for writes, steps := range steps {
				for _, step := range steps {
					t.Run(kind+" "+job+" "+step, func(t *testing.T) { killAndRecover(t, kind, job, step, writes) })
				}
			}
		}
	}
}

func killAndRecover(t *testing.T, kind, job, step string, writes int) {
	actAs(t, kind)
	p := newProject(t, files{"a.md": "old\n"})
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRecoveryAfterAKill$")
	victim.Env = append(os.Environ(), victimVariable+"="+strings.Join([]string{p.root, kind, job, step}, "\n"))
	if out, err := victim.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("the process was not killed: %v\n%s", err, out)
	}
	p.check(p.guard().Recover())
	p.checkReplaced()
	switch {
	case job == "race":
		p.expect("a.md", "saved\n")
	case job == "edit":
		p.expect("a.md", []string{"old\n", "agent\n"}[writes])
	case (job == "create") == (writes == 1):
		p.expect("sub/new.md", "agent\n")
	default:
		p.expectGone("sub")
	}
	if job == "undo" {
		writes++
	}
	p.expectJournal(writes)
}
