//go:build linux

package soak

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"hypervigilant/deliver/prompt"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/standin"
)

const (
	// A fault strikes at a random frame, about two turns ahead at most, or else after a random time.
	maxFrames = 120
	maxWait   = 900 * time.Millisecond
	maxPause  = 120 * time.Millisecond // before a save or a commit

	tidyEvery = 3 // decks
)

type fault string

const (
	watcherKill fault = "watcher"
	workerKill  fault = "worker"
	serverKill  fault = "server"
	socketCut   fault = "socket"
)

// deck is shuffled and dealt again and again, so that a short run meets each fault too.
var deck = slices.Concat(slices.Repeat([]fault{watcherKill}, 8), slices.Repeat([]fault{workerKill}, 3),
	[]fault{serverKill}, slices.Repeat([]fault{socketCut}, 3))

type chaos struct {
	*stage
	random  *rand.Rand
	people  []*person
	saving  sync.RWMutex // nobody saves during their own `git add`
	commits int
	faults  map[fault]int
	journal map[int64]store.Write
}

func TestKills(t *testing.T) { soakWithKills(t, newStage) }

// TestKillsOfTheService has one service in the place of both the watcher and the worker.
func TestKillsOfTheService(t *testing.T) { soakWithKills(t, newServiceStage) }

func soakWithKills(t *testing.T, newStage func(*testing.T) *stage) {
	if *kills == 0 {
		t.Skip("-kills is 0")
	}
	c := &chaos{stage: newStage(t), random: rand.New(rand.NewPCG(*seed, 0)), faults: map[fault]int{}, journal: map[int64]store.Write{}}
	for i, dir := range []string{notesDir, notesDir, codeDir} {
		c.people = append(c.people, &person{name: string(rune('a' + i)), dir: c.path(dir),
			random: rand.New(rand.NewPCG(*seed, uint64(i+1))), lines: map[string]bool{}})
	}
	for hand := 1; c.killed() < *kills && !t.Failed(); hand++ {
		for _, i := range c.random.Perm(len(deck)) {
			if c.killed() < *kills {
				c.round(deck[i])
			}
		}
		c.catchUp()
		if hand%tidyEvery == 0 {
			c.readJournal(notesDir, c.journal)
			c.run(c.program, "worktree", "cleanup", "--discard", codeDir) // its fixes have come to conflict
			t.Log(c.killed(), "kills")
		}
	}
	c.readJournal(notesDir, c.journal)
	c.check()
}

func (c *chaos) killed() int {
	return c.faults[watcherKill] + c.faults[workerKill] + c.faults[serverKill]
}

// catchUp keeps the backlog short, so that the agent edits files that are still being saved.
// Its commit starts a worker for whatever killed ones have left.
func (c *chaos) catchUp() {
	c.startWatcher()
	c.save(c.people[len(c.people)-1])
	c.commit()
	c.awaitDelivery(notesDir)
	if s := c.awaitDelivery(codeDir); s.Hold != "" || s.Worktree == nil || len(s.Worktree.Uncommitted) > 0 {
		c.t.Errorf("the worktree is stuck: %s %+v", s.Hold, s.Worktree)
	}
}

// round is one fault amid saves and perhaps a commit. Now and then the watcher stays down for it.
func (c *chaos) round(f fault) {
	if f == watcherKill || c.random.IntN(4) > 0 {
		c.startWatcher()
	}
	var work sync.WaitGroup
	defer work.Wait()
	for _, p := range c.people {
		work.Go(func() {
			for range 1 + p.random.IntN(2) {
				time.Sleep(within(p.random, maxPause))
				c.save(p)
			}
		})
	}
	pause := within(c.random, maxPause)
	commit := func() {
		time.Sleep(pause)
		c.commit()
	}
	if f == workerKill {
		commit()
	} else if c.random.IntN(10) == 0 {
		work.Go(commit)
	}
	if c.strike(f) {
		c.faults[f]++
	}
}

// strike reports whether there was anything to hit.
func (c *chaos) strike(f fault) bool {
	frames, reached := c.random.IntN(maxFrames), make(chan struct{})
	c.proxy.CutAt(func(standin.Frame) bool {
		if frames--; frames == -1 {
			close(reached)
		}
		return frames == -1 && f == socketCut
	})
	defer c.proxy.CutAt(nil)
	cut := false
	select {
	case <-reached:
		cut = true
	case <-time.After(within(c.random, maxWait)):
	}
	switch f {
	case watcherKill:
		return c.killWatcher()
	case workerKill:
		return c.killWorker()
	case serverKill:
		c.rig.Kill()
		must(c.t, c.rig.Start(c.t.Context()))
		return true
	}
	return cut
}

func within(random *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(limit)))
}

func (c *chaos) save(p *person) {
	c.saving.RLock()
	defer c.saving.RUnlock()
	if err := p.save(); err != nil {
		c.t.Error(err)
	}
}

func (c *chaos) commit() {
	c.commits++
	c.saving.Lock()
	c.run("git", "add", "--all", "--", "*.md", "*.toml")
	c.saving.Unlock()
	c.run("git", "commit", "-q", "--allow-empty", "-m", fmt.Sprint("Commit ", c.commits))
}

func (c *chaos) check() {
	t := c.t
	conversations, err := transcripts(c.rig.Store)
	must(t, err)
	writes := slices.SortedFunc(maps.Values(c.journal), func(a, b store.Write) int { return cmp.Compare(a.ID, b.ID) })
	c.run("git", "clone", "-q", ".", "../head")
	type route struct{ dir, name string }
	routes := []route{{notesDir, "project"}, {codeDir, "project"}}
	for _, name := range namedRoutes {
		routes = append(routes, route{notesDir, "named:" + name})
	}
	if most := c.mostAtOnce(); most < 1+len(namedRoutes) {
		t.Errorf("at most %d turns ran at once", most)
	}
	for _, route := range routes {
		messages := conversations[fmt.Sprintf("Hypervigilant: %s (%s)", route.dir, route.name)]
		written, saved := writes, c.read(route.dir, "*.md")
		if route.dir != notesDir { // only its commits are watched
			written, saved = nil, nil
		}
		if err := rebuild(messages, written, saved, c.read("../head/"+route.dir, "*.md")); err != nil {
			t.Errorf("%v: %v", route, err)
		}
	}
	saves := 0
	for _, p := range c.people {
		// A save that came in the instant of a write may be kept beside its file.
		files, err := readTree(p.dir, "*.md*")
		if lost := overwritten(p.lines, files); len(lost) > 0 || err != nil {
			t.Errorf("overwritten lines: %v %v", lost, err)
		}
		saves += p.saves
	}
	c.run("git", "fsck", "--full", "--strict", "--no-dangling")

	all, inWorktree := slices.Concat(slices.Collect(maps.Values(conversations))...), map[int64]store.Write{}
	c.readJournal(codeDir, inWorktree)
	ours := withoutRepeats(all)
	t.Logf("seed %d: faults %v; %d saves (%d kept beside their file), %d commits, %d+%d writes by the agent; "+
		"%d messages with patches, %d requests to carry on, %d sent again after a summary, %d repeats by the server",
		*seed, c.faults, saves, len(c.read(notesDir, "*.saved-*")), c.commits, len(writes), len(inWorktree),
		len(saying("diff --git", ours)), len(saying("Carry on", ours)), len(saying(prompt.Again, ours)), len(all)-len(ours))
}

func (c *chaos) read(dir, pattern string) tree {
	files, err := readTree(c.path(dir), pattern)
	must(c.t, err)
	return files
}
