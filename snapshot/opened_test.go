package snapshot

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

// newRestingProject has files that nobody has touched for two days, and no sweep but those that the test makes.
func newRestingProject(t *testing.T, files int) *project {
	p := newProject(t)
	then := time.Now().Add(-48 * time.Hour)
	for i := range files {
		p.write(notePath(i), textOf(notePath(i)))
		p.must(os.Chtimes(p.at(notePath(i)), then, then.Add(-time.Duration(i)*time.Minute)))
	}
	p.options.Interval, p.options.Background = time.Hour, true
	return p
}

// notePath gives each file a folder of its own, so that none is hot as a neighbour. The first ones are the newest.
func notePath(i int) string { return fmt.Sprintf("folder%d/note.md", i) }

// markRead does not count on the mount's options, as a real reading would.
func (p *project) markRead(path string, at time.Time) {
	p.must(os.Chtimes(p.at(path), at, time.Time{}))
}

func (p *project) expectOpen(want ...string) {
	p.t.Helper()
	var got []string
	for _, v := range p.openVisits() {
		for _, f := range v.files {
			got = append(got, f.path)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		p.t.Fatalf("open: %q, want %q", got, want)
	}
}

func TestFileThatWasReadNeedsNoSweepForItsSave(t *testing.T) {
	p, path := newRestingProject(t, 100).watch(), notePath(99)
	p.markRead(path, time.Now())
	p.pollEverything(t.Context())
	p.expectOpen(path)
	p.write(path, "saved in place")
	p.expectPolled(path, "saved in place", "change "+path)
}

func TestFileInAnEditorNeedsNoSweepForItsSave(t *testing.T) {
	p, path := newRestingProject(t, 100).watch(), notePath(99)
	p.SetOpenFiles([]string{"not/yet/saved.md", path})
	p.expectOpen(path)
	p.write(path, "saved in place")
	p.expectPolled(path, "saved in place", "change "+path)
	p.SetOpenFiles(nil)
	p.expectOpen()
}

func TestSearchOrWrongClockOpensNothing(t *testing.T) {
	p := newRestingProject(t, 2*maxRead).start()
	p.markRead(notePath(0), time.Now().Add(time.Hour))
	p.pollEverything(t.Context())
	p.expectOpen()

	p.markRead(notePath(1), time.Now())
	p.pollEverything(t.Context())
	for i := range maxRead + 1 {
		p.markRead(notePath(2+i), time.Now())
	}
	p.pollEverything(t.Context())
	p.expectOpen(notePath(1))
}

func TestPaceFollowsActivity(t *testing.T) {
	p := newRestingProject(t, 1)
	p.options.Interval, p.options.MaxCPUPercent = 3*time.Second, 2
	expect := func(when string, want pace) {
		t.Helper()
		if got := p.pollEverything(t.Context()); got != want {
			t.Errorf("%s: %v, want %v", when, got, want)
		}
	}
	p.start()
	expect("in the background", pace{9 * time.Second, 0.02})
	p.markRead(notePath(0), time.Now())
	expect("after a reading", pace{3 * time.Second, 0.02})
	p.write(notePath(0), "saved")
	expect("after a save", pace{time.Second, 0.2})

	p.options.Background = false
	p.start().locked(func() { p.hot.lastSave = time.Time{} })
	expect("long after a save, in a terminal", pace{3 * time.Second, 0.02})
}
