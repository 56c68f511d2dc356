package snapshot

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// unprivileged makes permissions count for the rest of the test: root reads anything.
func unprivileged(t *testing.T) {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return
	}
	if err := syscall.Seteuid(nobody); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := syscall.Seteuid(0); err != nil {
			t.Fatal(err)
		}
	})
}

func (p *project) chmod(mode os.FileMode, paths ...string) {
	for _, path := range paths {
		p.must(os.Chmod(p.at(path), mode))
	}
}

func TestUnreadableFolderAndFile(t *testing.T) {
	unprivileged(t)
	p := newProject(t, "locked/a.md", "locked/deep/b.md", "open/c.md", "open/d.md").start()
	p.write("locked/a.md", "pending")
	p.must(p.Sweep(t.Context()))
	p.chmod(0, "locked")
	p.expect()
	p.chmod(0, "open/d.md")
	p.write("open/c.md", "sibling")
	p.expect("change open/c.md")
	p.expect()
	p.expectWarnings("locked/: permission denied", "open/d.md cannot be read: permission denied")
	p.watch().expectDelivered()
	p.expectSkipped("locked/: permission denied", "open/d.md: cannot be read")
	p.chmod(0o755, "locked", "open/d.md")
	p.expectPolled("locked/a.md", "pending", "change locked/a.md")
}

func TestWhatTheBaselineCouldNotReadIsNoAddition(t *testing.T) {
	unprivileged(t)
	p := newProject(t)
	p.writeOld("locked/deep/a.md", "a")
	p.writeOld("b.md", "b")
	p.chmod(0, "locked", "b.md")
	p.start().stop()
	p.chmod(0o755, "locked", "b.md")
	p.writeLater("locked/new.md", "new")
	p.start().expect("add locked/new.md")
	p.expectStored("locked/deep/a.md", true)
	p.expectStored("b.md", true)
}

func TestVanishedRootIsNoDeletion(t *testing.T) {
	p := newProject(t, "a.md", "docs/b.md").watch()
	away := filepath.Join(p.root, "..", "away")
	p.must(os.Rename(p.root, away))
	p.expectWarnings("cannot look into " + p.root)
	p.expect()
	p.must(os.WriteFile(filepath.Join(away, "docs", "b.md"), []byte("edited"), 0o644))
	p.must(os.Rename(away, p.root))
	p.expectPolled("docs/b.md", "edited", "change docs/b.md")
	p.expectWarnings()
}

func TestLinksAndPipesAreSkipped(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "a.md", "b.md", "docs/c.md", "../outside/c.md").start()
		p.must(syscall.Mkfifo(p.at("p.md"), 0o644))
		p.must(os.Symlink("..", p.at("up")))
		p.remove("b.md")
		p.must(os.Symlink("a.md", p.at("b.md")))
		p.remove("docs")
		p.must(os.Symlink("../outside", p.at("docs")))
		next(p)
		p.expect()
		p.expectSkipped("b.md: symbolic link", "docs/: it has become a link", "p.md: not a regular file", "up: symbolic link")
		p.remove("b.md")
		p.remove("docs")
		p.expect("delete b.md", "delete docs/c.md")
	})
}

func TestQuietSweepOpensNoFileAndWritesNothing(t *testing.T) {
	p := newProject(t).fillWithNotes(1000, 20)
	time.Sleep(2 * fineTick)
	p.start()
	log := filepath.Join(p.stateDir, "state.db-wal")
	before, err := anywhere.stat(log)
	p.must(err)
	// A look takes a ticket before it lists a folder or opens a file.
	tickets := p.tickets.Load()
	if allocations := testing.AllocsPerRun(3, func() { p.pollEverything(t.Context()) }); allocations > 120 {
		t.Errorf("%v allocations for 1,000 files", allocations)
	}
	if after, _ := anywhere.stat(log); after != before || p.tickets.Load() != tickets {
		t.Errorf("%d looks; the log went from %+v to %+v", p.tickets.Load()-tickets, before, after)
	}
	if p.start(); p.tickets.Load() > uint64(len(p.currentPlan().folders)) {
		t.Errorf("a restart took %d looks", p.tickets.Load())
	}
}

func TestOneSaveWritesLittle(t *testing.T) {
	p := newProject(t).fillWithNotes(3000, 20)
	time.Sleep(2 * fineTick)
	p.start().start()
	const path = "area0/topic0/note0.md"
	text, err := os.ReadFile(p.at(path))
	p.must(err)
	log := filepath.Join(p.stateDir, "state.db-wal")
	before, _ := anywhere.stat(log)
	p.write(path, string(text)+" and more")
	p.pollEverything(t.Context())
	p.expectDelivered("change " + path)
	p.pollEverything(t.Context())
	after, _ := anywhere.stat(log)
	if written := after.size - before.size; written <= 0 || written > 30_000 {
		t.Errorf("one save wrote %d bytes", written)
	}
}

func TestOurReadingLeavesAccessTimes(t *testing.T) {
	p := newRestingProject(t, 1).start()
	p.poll(t.Context(), p.nextRehash())
	i, err := anywhere.stat(p.at(notePath(0)))
	if p.must(err); time.Since(time.Unix(0, i.atime)) < time.Hour {
		t.Error("the access time is spent, so an editor's reading would not show for a day")
	}
}
