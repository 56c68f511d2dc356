package finding

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"hypervigilant/internal/store"
)

// Located is a finding as it stands in one tree. Its path, lines and state are that tree's.
// It has a Fix only while its lines are unchanged, and then Fix is exactly what replaces them.
type Located struct {
	store.Finding
	Hidden  bool // the tree never had its text; the path and lines are where it was last seen
	Changed bool // its lines are no longer those that were reported
}

// IsOpen reports whether the finding counts in its tree.
func (l Located) IsOpen() bool { return l.State == store.FindingOpen && !l.Hidden }

// Open lists the findings that are open in any of the trees, by place. Each is placed in the first tree that has it.
func (tr *Tracker) Open(trees ...Tree) ([]Located, error) {
	unsettled, err := tr.store.UnsettledFindings()
	open := slices.DeleteFunc(tr.locateAll(unsettled, trees), func(l Located) bool { return !l.IsOpen() })
	if tr.stagedOn != "" {
		open = slices.DeleteFunc(open, tr.view(trees[0]).isBesideStaged)
	}
	return open, err
}

// All is Open with the closed and the hidden findings too.
func (tr *Tracker) All(trees ...Tree) ([]Located, error) {
	all, err := tr.store.Findings()
	return tr.locateAll(all, trees), err
}

// Get finds one finding, in whatever state.
func (tr *Tracker) Get(id string, trees ...Tree) (Located, error) {
	stored, err := tr.store.FindingsWith(id)
	if err != nil {
		return Located{}, err
	}
	found := tr.locateAll(stored, trees)
	if len(found) == 0 {
		return Located{}, fmt.Errorf("%w %q", ErrUnknown, id)
	}
	return found[0], nil
}

// locateAll shares a long list between processors, since each finding may be in a file of its own.
func (tr *Tracker) locateAll(findings []store.Finding, trees []Tree) []Located {
	const leastShare = 100
	located := make([]Located, 0, len(findings))
	for i := range findings {
		if tr.holds(&findings[i]) {
			located = append(located, Located{Finding: findings[i]})
		}
	}
	var all sync.WaitGroup
	for share := range slices.Chunk(located, max(leastShare, len(located)/runtime.GOMAXPROCS(0)+1)) {
		all.Go(func() {
			views := make([]*view, len(trees))
			for i, tree := range trees {
				views[i] = tr.view(tree)
			}
			for i := range share {
				share[i] = locateAmong(views, &share[i].Finding)
				for _, v := range views {
					v.forgetFiles()
				}
			}
		})
	}
	all.Wait()
	slices.SortFunc(located, func(x, y Located) int {
		return cmp.Or(strings.Compare(x.Path, y.Path), x.Line-y.Line, strings.Compare(x.ID, y.ID))
	})
	return located
}

// locateAmong prefers a tree in which the finding is open: a fix in one of them does nothing for the others.
func locateAmong(views []*view, f *store.Finding) Located {
	best := Located{Finding: *f, Hidden: true}
	for _, v := range views {
		l := v.located(f)
		if l.IsOpen() {
			return l
		} else if best.Hidden {
			best = l
		}
	}
	return best
}

func (v *view) located(f *store.Finding) Located {
	l := Located{Finding: *f}
	p, is := v.locate(f)
	if l.Hidden = !is.shows(); !l.Hidden {
		moveTo(&l.Finding, p, v.file(p.Path))
		l.Changed = is == guessed && !f.Removed || !isUnchanged(f, p)
	}
	if l.Hidden || l.Changed {
		l.Fix = ""
	}
	switch {
	case f.Deleted && !l.Hidden:
		l.State, l.Deleted = store.FindingOpen, false
	case v.hasFix(f):
		l.State = store.FindingResolved
	}
	return l
}

// moveTo gives a finding the path and lines of a place in text, which is nil for a file that cannot be read.
func moveTo(f *store.Finding, p store.Place, text *fileText) {
	if f.Path = p.Path; isWhole(f) || text == nil {
		return
	}
	if f.Line, f.EndLine = min(p.Line, strings.Count(text.text, "\n")+1), 0; p.Lines > 1 {
		f.EndLine = linesOf(p).Last()
	}
}

// isUnchanged reports whether the lines at p are those that were reported.
func isUnchanged(f *store.Finding, p store.Place) bool {
	switch first := f.Places[0]; {
	case f.Removed:
		return true
	case isWhole(f):
		return sameHash(first.File, p.File)
	case first.Exact == "": // as the first release stored it
		return sameHash(first.Text, p.Text)
	default:
		return first.Exact == p.Exact
	}
}
