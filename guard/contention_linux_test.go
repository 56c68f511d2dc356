//go:build full

package guard

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
	"hypervigilant/internal/testkit/netdrive"
	"hypervigilant/snapshot"
)

var (
	contendedWrites = flag.Int("writes", 10, "contended writes for each way of saving")
	roundTrip       = flag.Duration("round-trip", 2*time.Millisecond, "the delay of the contended drive")
)

// A long run uses several mounts at once.
const writesPerMount = 125

// saver is one way in which the far side saves. It gets ready before the write, and save adds a line.
type saver func(far *project) (save func(line string))

var savers = map[string]saver{
	"append": func(far *project) func(string) {
		return func(line string) { far.addAndClose(far.openToAppend("a.md"), line) }
	},
	"truncate": func(far *project) func(string) {
		text := far.text("a.md")
		return func(line string) { far.save("a.md", text+line) }
	},
	"rename": func(far *project) func(string) {
		text := far.text("a.md")
		return func(line string) { far.saveByRename("a.md", text+line) }
	},
	"earlier handle": func(far *project) func(string) {
		file := far.openToAppend("a.md")
		return func(line string) { far.addAndClose(file, line) }
	},
}

func (p *project) addAndClose(file *os.File, line string) {
	p.add(file, line)
	p.check(file.Close())
}

// The far side saves once during each of the agent's writes, while a poller looks on.
//
//	go test ./guard -tags full -run Contended -v -writes 500 -round-trip 20ms -parallel 32
func TestContendedWritesLoseNoSave(t *testing.T) {
	holdingFor(t, 0)
	for name, way := range savers {
		contend(t, name, way)
	}
	contend(t, "append without links", savers["append"], "disable_hardlink")
}

// tally counts where the saves were found.
type tally struct {
	sync.Mutex
	written, collided, inFile, beside, lost int
}

func contend(t *testing.T, name string, way saver, mountOptions ...string) {
	var n tally
	t.Cleanup(func() {
		t.Logf("%s: %d saves in the file, %d beside it, %d lost; %d writes took place, %d left two versions",
			name, n.inFile, n.beside, n.lost, n.written, n.collided)
	})
	for first := 0; first < *contendedWrites; first += writesPerMount {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			far, p := newProject(t, files{"a.md": "start\n"}), newProject(t, nil)
			p.root = drive.RealPath(t.TempDir())
			netdrive.ForTest(t, far.root, p.root, *roundTrip, mountOptions...)
			defer p.pollForDeletions()()
			random := rand.New(rand.NewPCG(1, uint64(first)))
			span := p.timeAWrite(far) * 5 / 4
			for round := first; round < min(first+writesPerMount, *contendedWrites); round++ {
				p.contendOnce(far, way, round, time.Duration(random.Float64()*float64(span)), &n)
			}
		})
	}
}

// timeAWrite is how long a write takes once its temporary file has appeared. The saves are spread over that time.
func (p *project) timeAWrite(far *project) time.Duration {
	appeared := make(chan time.Time, 1)
	go func() {
		far.awaitTemporaryFile(p.Context())
		appeared <- time.Now()
	}()
	p.agent().does("Edit", edit("a.md", "start", "timed"))
	return time.Since(<-appeared)
}

func (p *project) contendOnce(far *project, way saver, round int, delay time.Duration, n *tally) {
	earlier, line := fmt.Sprintf("earlier %d\n", round), fmt.Sprintf("saved %d\n", round)
	far.saveByRename("a.md", "teh\n"+earlier)
	save, saved := way(far), make(chan struct{})
	writing, ended := context.WithCancel(p.Context())
	go func() {
		defer close(saved)
		far.awaitTemporaryFile(writing)
		time.Sleep(delay)
		save(line)
	}()
	result := p.agent().call("Edit", edit("a.md", "teh", "the"))
	ended()
	<-saved
	// The mount's cache may still show the agent the text of the last round.
	if result.IsError && !strings.Contains(result.Text, "saved it since") && !strings.Contains(result.Text, "is not in it") {
		p.Errorf("round %d: %s", round, result.Text)
	}
	p.checkReplaced()
	inFile, beside := far.text("a.md"), strings.Join(p.keptBeside(far.path("a.md")), "")

	n.Lock()
	defer n.Unlock()
	switch {
	case !strings.Contains(inFile+beside, line) || !strings.Contains(inFile+beside, earlier):
		n.lost++
		p.Errorf("round %d lost a line: the file holds %q, and beside it is %q", round, inFile, beside)
	case strings.Contains(inFile, line):
		n.inFile++
	default:
		n.beside++
	}
	if !result.IsError {
		n.written++
	}
	kept, _ := filepath.Glob(far.path("a.md.saved-*"))
	if len(kept) > 0 {
		n.collided++
	}
	for _, name := range kept {
		p.check(os.Remove(name))
	}
}

func (p *project) awaitTemporaryFile(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(*roundTrip / 2) {
		if names, _ := filepath.Glob(p.path(selection.TempPrefix + "????????????")); len(names) > 0 {
			return
		}
	}
}

// pollForDeletions reads batches as a watcher does, and fails the test if a file is ever reported gone.
func (p *project) pollForDeletions() (stop func()) {
	tree, err := snapshot.Open(p.store, snapshot.Options{Root: p.root, Selection: p.guard().opts.Selection, MaxFileSize: 1 << 20,
		Network: true, Interval: 200 * time.Millisecond, MaxCPUPercent: 6, Events: p.emit})
	p.check(err)
	p.check(tree.Sweep(p.Context()))
	ctx, cancel := context.WithCancel(p.Context())
	news := make(chan struct{}, 1)
	var running sync.WaitGroup
	running.Go(func() {
		defer close(news)
		_ = tree.Poll(ctx, func([]string) {
			select {
			case news <- struct{}{}:
			default:
			}
		})
	})
	running.Go(func() {
		for range news {
			if err := p.takeBatch(ctx, tree); err != nil && ctx.Err() == nil {
				p.Error(err)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func (p *project) takeBatch(ctx context.Context, tree *snapshot.Tree) error {
	unlock, err := p.store.Lock(ctx, store.WritesLock)
	if err != nil {
		return err
	}
	defer unlock()
	changes, err := tree.Changes(ctx, nil)
	if err != nil {
		return err
	}
	for _, c := range changes {
		if c.New == nil {
			return fmt.Errorf("%s was reported as deleted", c.Path)
		}
	}
	return tree.Advance(changes, func(*store.Tx) error { return nil })
}
