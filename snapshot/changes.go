package snapshot

import (
	"context"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
)

// Changes returns the net changes against the snapshot, with the files read now
// and renames paired. It takes the paths that ready accepts (all, if it is nil)
// up to change.MaxBatchText; the rest stay pending.
//
// Beside Poll, a drive that hangs or a git that fails is a warning and no
// changes, and the files are announced again once it is worth another try.
func (t *Tree) Changes(ctx context.Context, ready func(path string) bool) ([]change.Change, error) {
	if err := t.sweepOnce(ctx); err != nil {
		return nil, err
	}
	defer t.emitNotices()
	found, err := t.gatherPatiently(ctx, ready)
	if t.polling.Load() && ctx.Err() == nil {
		t.report(troubleChanges, err)
		if err != nil {
			t.locked(func() { t.held = true })
			return nil, nil
		}
	}
	if err != nil {
		return nil, err
	}
	changes, err := t.against(found)
	if err != nil {
		return nil, err
	}
	return diff.FindRenames(changes), t.saveIfUrgent()
}

// Pending reports whether Changes may have something to say.
func (t *Tree) Pending() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for f := range t.pending {
		if !f.folder.faulty() && !t.held {
			return true
		}
	}
	return false
}

// against compares what was found with the snapshot.
func (t *Tree) against(found reading) (changes []change.Change, err error) {
	t.writeMu.Lock()
	defer t.writeMu.Unlock()
	for f, now := range found {
		var differs, secretNow bool
		t.locked(func() {
			differs = f.attached() && !f.withheld() && contentOf(now) != f.recorded
			secretNow = t.becameSecret(f)
			if contentOf(now) == f.seen {
				delete(t.unannounced, f)
			}
		})
		if !differs {
			continue
		}
		c := change.Change{Path: f.path, New: now}
		if c.Old, err = t.recordedVersion(f); err != nil {
			return nil, err
		}
		if secretNow && c.Old != nil {
			c.Old = c.Old.Withheld()
		}
		if !change.Same(c.Old, c.New) {
			changes = append(changes, c)
		}
	}
	slices.SortFunc(changes, func(a, b change.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}
