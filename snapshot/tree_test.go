package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

func version(text string) *change.Version { return change.NewVersion([]byte(text)) }

func TestOnlyTheFirstRunIsFresh(t *testing.T) {
	p := newProject(t).start()
	first := p.Fresh()
	p.write("a.md", "a")
	if p.start(); !first || p.Fresh() {
		t.Errorf("fresh: %v, then %v", first, p.Fresh())
	}
	p.expect("add a.md")
}

func TestInterruptedFirstRunStartsAgain(t *testing.T) {
	p := newProject(t, "a.md", "b.md")
	p.open()
	p.must(p.newPass(t.Context(), 1).sweep())
	p.must(p.saveIfUrgent())
	p.expectStored("b.md", true)
	p.remove("b.md")
	if p.start(); !p.Fresh() {
		t.Error("half a baseline was taken for a snapshot")
	}
	p.expect()
	p.expectStored("b.md", false)
}

func TestFirstRunNeedsItsRoot(t *testing.T) {
	p := newProject(t)
	p.remove(".")
	p.open()
	if err := p.Sweep(t.Context()); err == nil || !strings.Contains(err.Error(), p.root) {
		t.Fatalf("Sweep: %v", err)
	}
	p.write("a.md", "a")
	p.start().expect()
}

func TestFailedAdvanceMovesNothing(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "a.md").start()
		p.write("a.md", "new")
		p.must(p.Sweep(t.Context()))
		changes, err := p.Changes(t.Context(), nil)
		p.must(err)
		refusal := errors.New("no")
		if err := p.Advance(changes, func(*store.Tx) error { return refusal }); !errors.Is(err, refusal) {
			t.Fatalf("Advance: %v", err)
		}
		next(p)
		p.expectTexts(p.expect("change a.md")[0], textOf("a.md"), "new")
	})
}

func TestAgentsWritesDoNotComeBack(t *testing.T) {
	bothWays(t, func(t *testing.T, next func(*project)) {
		p := newProject(t, "a.md", "b.md")
		p.include("**/*.md")
		p.start()
		var writes []change.Change
		for _, path := range []string{"a.md", "b.md", "new/c.md", "unwatched.log"} {
			p.write(path, "agent")
			writes = append(writes, change.Change{Path: path, New: version("agent")})
		}
		p.write("b.md", "person")
		p.must(p.Advance(writes, nil))
		next(p)
		p.expectTexts(p.expectDelivered("change b.md")[0], "agent", "person")
		p.expect()
		p.expectStored("unwatched.log", false)
	})
}

func TestPollAnnouncesASaveBehindAnAgentsWrite(t *testing.T) {
	p := newProject(t, "a.md").watch()
	p.must(p.Advance([]change.Change{{Path: "a.md", New: version("agent")}}, nil))
	p.expectTexts(p.expectPolled("a.md", textOf("a.md"), "change a.md")[0], "agent", textOf("a.md"))
}

func TestPollAnnouncesWhatSweepFound(t *testing.T) {
	p := newProject(t, "a.md").start()
	p.write("a.md", "while stopped")
	p.watch().expectPolled("a.md", "while stopped", "change a.md")
}

func TestHotFilesAndFolderTimesNeedNoSweep(t *testing.T) {
	p := newProject(t, "hot/a.md", "hot/b.md", "cold/c.md")
	p.options.Interval = time.Hour
	p.watch()
	for _, step := range []struct{ path, want string }{
		{"cold/new/d.md", "add"}, {"cold/new/d.md", "change"}, {"hot/e.md", "add"}, {"hot/b.md", "change"},
	} {
		p.write(step.path, step.want+step.path)
		p.expectPolled(step.path, step.want+step.path, step.want+" "+step.path)
	}
}

func TestUnreadyPathsStayPending(t *testing.T) {
	p := newProject(t, "a.md", "b.md").start()
	p.write("a.md", "1")
	p.write("b.md", "2")
	p.must(p.Sweep(t.Context()))
	changes, err := p.Changes(t.Context(), func(path string) bool { return path == "a.md" })
	p.must(errors.Join(err, p.Advance(changes, nil)))
	if len(changes) != 1 || !p.Pending() {
		t.Fatalf("took %q; pending: %v", describeChanges(changes), p.Pending())
	}
	p.expectDelivered("change b.md")
}

func TestBatchesAreBoundedAndKeepRenamesWhole(t *testing.T) {
	p := newProject(t)
	p.open()
	var files []*file
	for i := range 3 {
		c := content{hash: change.Hash{Lo: uint64(i)}, size: change.MaxBatchText / 3, exists: true}
		files = append(files, &file{seen: c}, &file{recorded: c})
	}
	if got := p.withinBudget(files); len(got) != 2 || got[0].seen.hash != got[1].recorded.hash {
		t.Errorf("took %d files", len(got))
	}
	if got := p.withinBudget([]*file{{seen: content{size: 2 * change.MaxBatchText}}}); len(got) != 1 {
		t.Error("a file over the budget would wait for ever")
	}
}

func TestSummary(t *testing.T) {
	p := newProject(t, "same.md", "edited.md", "gone.md", ".env", "id_rsa")
	p.write("image.png", "\x00\x01")
	p.start().write("edited.md", "12")
	p.write("new.md", "123")
	p.remove("gone.md")
	p.options.ReadOnly = true
	want := Summary{
		Text: Tally{3, int64(len(textOf("same.md"))) + 5}, Binary: Tally{1, 2},
		New: []string{"new.md"}, Changed: []string{"edited.md"}, Deleted: []string{"gone.md"}, Ignored: []string{},
		Skipped: []change.Skip{{Path: ".env", Reason: "secret file"}, {Path: "id_rsa", Reason: "secret file"}},
	}
	if got := p.start().Summary(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestReadOnlyMovesInMemory(t *testing.T) {
	p := newProject(t, "a.md")
	p.options.ReadOnly = true
	p.start().expect("add a.md")
	p.write("a.md", "new")
	p.expectTexts(p.expect("change a.md")[0], textOf("a.md"), "new")
	if _, err := os.Stat(p.stateDir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the state folder: %v", err)
	}
}

func TestEverything(t *testing.T) {
	p := newProject(t, "a.md", "b/c.md", "gone.md", ".env").start()
	p.remove("gone.md")
	adds, stale, err := p.start().Everything(t.Context(), ".")
	p.must(err)
	if got := fmt.Sprint(describeChanges(adds), describeChanges(stale)); got != "[add a.md add b/c.md] [delete gone.md]" {
		t.Fatal(got)
	}
	p.must(p.Advance(append(adds, stale...), nil))
	p.start().expect()
}

func TestImportedSnapshotsAndScopes(t *testing.T) {
	p := newProject(t, "same.md", "edited.md", "new.md")
	p.start()
	p.must(p.store.Update(func(tx *store.Tx) error {
		return errors.Join(tx.PutSnapshot("branch", "same.md", version(textOf("same.md"))), tx.PutSnapshot("branch", "edited.md", version("old")))
	}))
	p.options.Scope = "branch"
	p.expectTexts(p.start().expect("change edited.md", "add new.md")[0], "old", textOf("edited.md"))
	p.must(p.store.Update(func(tx *store.Tx) error { return tx.DropSnapshots("branch") }))
	if !p.start().Fresh() {
		t.Error("the dropped scope is still there")
	}
	p.options.Scope = ""
	if p.start().Fresh() {
		t.Error("the other scope was dropped too")
	}
}

func TestSweepStopsWhenCancelled(t *testing.T) {
	p := newProject(t, "a.md")
	p.open()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.Sweep(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Sweep: %v", err)
	}
}

func TestPollerKeepsToItsShare(t *testing.T) {
	const ms = time.Millisecond
	l := &poller{}
	for i, step := range []struct{ cost, want time.Duration }{
		{10 * ms, time.Second}, {900 * ms, time.Second}, {100 * ms, time.Second}, {100 * ms, 5 * time.Second}, {10 * ms, time.Second},
	} {
		if got := max(time.Second, l.shortestPeriod(step.cost, 0.02)); got != step.want {
			t.Errorf("step %d: %v, want %v", i, got, step.want)
		}
	}
}
