//go:build linux

package soak

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"hypervigilant/engine"
	"hypervigilant/engine/project"
	"hypervigilant/guard"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

const (
	notes        = 100 // each with a conversation of its own
	perRound     = 10
	restartEvery = 250
	typoEvery    = 3
	// logBytes is SQLite's write-ahead log, which is emptied once it passes 4 MiB.
	logBytes = 5 << 20
)

// usage is what the process holds between turns.
type usage struct {
	heap, resident, state int64
	goroutines, files     int
}

// TestManyTurns runs the watcher in this process, where its heap and goroutines can be counted.
func TestManyTurns(t *testing.T) {
	if *turns == 0 {
		t.Skip("-turns is 0")
	}
	s, dir := startServer(t), t.TempDir()
	s.configure(t, dir, `routing = "per-file"`)
	p, err := project.Load(dir, "")
	must(t, err)
	next := startWatching(t, p)

	var samples []usage
	for done, tenth := 0, max(*turns/10, perRound); done < *turns; {
		for n := done; n < done+perRound; n++ {
			must(t, replace(filepath.Join(dir, fmt.Sprintf("%d.md", n%notes)), noteText(n)))
		}
		for range perRound {
			next(event.TurnEnd)
			done++
		}
		if done >= (len(samples)+1)*tenth {
			u := measure(t, p.StateDir)
			t.Logf("%5d turns: heap %d kB, resident %d kB, %d goroutines, %d open files, state %d kB",
				done, u.heap>>10, u.resident>>10, u.goroutines, u.files, u.state>>10)
			samples = append(samples, u)
		}
		if done%restartEvery == 0 {
			s.restartAfresh(t)
		}
	}
	checkFlat(t, samples)
}

// restartAfresh shows that a connection leaves nothing behind. It also drops the server's record of
// the last hour's message ids, which it rewrites at each turn and which would take most of the time.
func (s *server) restartAfresh(t *testing.T) {
	s.rig.Stop()
	must(t, os.RemoveAll(filepath.Join(s.rig.Dir, ".letta", "state")))
	must(t, s.rig.Start(t.Context()))
}

func checkFlat(t *testing.T, samples []usage) {
	first, half, last := samples[0], samples[len(samples)/2], samples[len(samples)-1]
	// The slack is for a sweep under way, and the model's idle connections.
	if last.heap > first.heap+2<<20 || last.resident > first.resident+16<<20 ||
		last.goroutines > first.goroutines+8 || last.files > first.files+8 {
		t.Errorf("the process grew from %+v to %+v", first, last)
	}
	if last.state > store.MaxHistoryBytes+store.MaxJournalBytes+logBytes {
		t.Errorf("the state has %d bytes", last.state)
	}
	isFull := *turns/2 > max(store.MaxTurns, store.MaxWrites*typoEvery)
	if isFull && last.state > half.state+256<<10 {
		t.Errorf("with history and journal full, the state still grew from %d to %d bytes", half.state, last.state)
	}
}

func noteText(n int) string {
	word := "the"
	if n%typoEvery == 0 {
		word = "teh"
	}
	return strings.Repeat("line same the\n", 20) + fmt.Sprintf("line %d %s\n", n, word)
}

// startWatching returns a function that waits for the next event of a kind.
func startWatching(t *testing.T, p *project.Project) (next func(event.Kind)) {
	st, err := p.OpenStore(t.Context())
	must(t, err)
	must(t, guard.SetPolicy(st, guard.Yolo))
	must(t, st.Close())

	events, ended := make(chan event.Kind, 4*perRound), make(chan error, 1)
	ctx := t.Context()
	go func() {
		defer close(ended)
		ended <- engine.New(p, engine.Options{Events: func(e event.Event) {
			if e.Kind == event.Watching || e.Kind == event.TurnEnd {
				events <- e.Kind
			}
		}}).Run(ctx, engine.Watch)
	}()
	t.Cleanup(func() { t.Log("the watcher ended:", <-ended) })
	next = func(want event.Kind) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		select {
		case got := <-events:
			if got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		case err := <-ended:
			t.Fatalf("the watcher ended: %v", err)
		case <-ctx.Done():
			t.Fatalf("no %s within %s", want, patience)
		}
	}
	next(event.Watching)
	return next
}

func measure(t *testing.T, stateDir string) (u usage) {
	time.Sleep(100 * time.Millisecond) // lets the last turn's goroutines end
	runtime.GC()
	debug.FreeOSMemory() // a second collection, which empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	u = usage{heap: int64(memory.HeapAlloc), goroutines: runtime.NumGoroutine(), files: len(open)}
	// SQLite's memory is outside the heap.
	statm, err := os.ReadFile("/proc/self/statm")
	must(t, err)
	_, err = fmt.Sscan(string(statm), new(int64), &u.resident)
	must(t, err)
	u.resident *= int64(os.Getpagesize())
	entries, err := os.ReadDir(stateDir)
	must(t, err)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			u.state += info.Size()
		}
	}
	return u
}
