package snapshot

import "slices"

// announce queues a call of saved. It needs mu.
func (t *Tree) announce(f *file) {
	t.unannounced[f] = struct{}{}
	t.heat(f)
	signal(t.news)
}

// announcePending needs mu.
func (t *Tree) announcePending() {
	for f := range t.pending {
		if f.state != unread && !f.folder.faulty() {
			t.unannounced[f] = struct{}{}
		}
	}
}

// releaseHeld has the caller try again for the changes that were kept back.
func (t *Tree) releaseHeld() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held && t.stuck.Load() == 0 {
		t.held = false
		t.announcePending()
		signal(t.news)
	}
}

func (t *Tree) takeAnnounced() (paths []string) {
	t.locked(func() {
		for f := range t.unannounced {
			if !f.withheld() && !f.folder.faulty() { // the end of a fault announces them again
				paths = append(paths, f.path)
			}
		}
		if len(t.unannounced) > 0 {
			t.unannounced = map[*file]struct{}{}
		}
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}
