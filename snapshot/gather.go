package snapshot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/selection"
)

// reading holds the present version of files; nil is a deleted one.
type reading map[*file]*change.Version

// gatherPatiently calls ready on the caller's goroutine, and touches the drive only on others, since it may hang.
func (t *Tree) gatherPatiently(ctx context.Context, ready func(string) bool) (reading, error) {
	if t.stuck.Load() > 0 {
		return nil, errHung
	}
	if candidates := t.candidates(ready); len(candidates) == 0 {
		return reading{}, nil
	} else if t.comesOrGoes(candidates) {
		// The other half of a rename may be in a folder that polling has not reached yet.
		if err := t.consult(ctx, (*pass).listChangedFolders); err != nil {
			return nil, err
		}
	}
	for again := true; ; again = false {
		found, candidates := reading{}, t.withinBudget(t.candidates(ready))
		if err := t.consult(ctx, func(p *pass) error { return p.gather(candidates, found) }); err != nil {
			return nil, err
		}
		wait := t.midSave(found)
		if wait <= 0 || !again {
			return found, nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if err := t.consult(ctx, (*pass).listChangedFolders); err != nil {
			return nil, err
		}
	}
}

// consult runs a pass. While Poll runs it gives up on a hung drive, so that the caller can go on with other work.
func (t *Tree) consult(ctx context.Context, work func(*pass) error) error {
	p := t.newPass(ctx, t.tuning.burstWidth)
	finished := make(chan struct{})
	err := p.await(func() error {
		defer close(finished)
		return work(p)
	}, func() bool { return t.polling.Load() || p.keepWaiting() })
	if errors.Is(err, errHung) {
		t.stuck.Add(1)
		go func() {
			<-finished
			t.stuck.Add(-1)
		}()
	}
	return err
}

func (p *pass) listChangedFolders() error { return p.run(p.currentPlan().folders) }

func (t *Tree) candidates(ready func(string) bool) (files []*file) {
	t.locked(func() {
		for f := range t.pending {
			if !f.folder.faulty() {
				files = append(files, f)
			}
		}
	})
	return slices.DeleteFunc(files, func(f *file) bool { return ready != nil && !ready(f.path) })
}

func (t *Tree) comesOrGoes(files []*file) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(files, func(f *file) bool { return f.seen.exists != f.recorded.exists })
}

// withinBudget keeps at least one file, and the two halves of a rename together. The rest is announced again.
func (t *Tree) withinBudget(files []*file) []*file {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := func(f *file) uint64 { return cmp.Or(f.seen, f.recorded).hash.Lo }
	slices.SortFunc(files, func(a, b *file) int { return cmp.Compare(key(a), key(b)) })
	var total int64
	for i, f := range files {
		if total += f.seen.textSize() + f.recorded.textSize(); total <= change.MaxBatchText || i == 0 {
			continue
		}
		if i > 1 && key(files[i-1]) == key(f) {
			i--
		}
		for _, left := range files[i:] {
			t.unannounced[left] = struct{}{}
		}
		signal(t.news)
		return files[:i]
	}
	return files
}

// gather reads files, and leaves in found those that are there or certainly
// gone. The rules are read once more, since they may have changed this instant.
func (p *pass) gather(files []*file, found reading) error {
	p.versions = reading{}
	p.locked(func() {
		for _, f := range files {
			if f.state == absent && p.opts.Network { // the folder's time may not show that the file is back
				p.listAgain(f.folder)
			}
		}
	})
	if err := p.run(p.visitsTo(files, byContent)); err != nil {
		return err
	}
	q := &inquiry{}
	p.locked(func() {
		for _, f := range files {
			if (f.state == absent || p.versions[f] != nil) && !f.folder.faulty() {
				q.files = append(q.files, f)
			} else if f.state == present && f.attached() { // whoever reads it next announces it again
				p.setState(f, unread)
				p.tryLater(f)
			}
		}
	})
	if err := p.ask(q, nil); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, f := range q.files {
		if q.verdicts[i] != selection.Open && f.attached() {
			p.closeFile(f, q.verdicts[i])
		} else if f.state == absent {
			found[f] = nil
		} else if v := p.versions[f]; v != nil {
			found[f] = v
		}
		delete(p.versions, f)
	}
	for f := range p.versions { // met on the way, and not asked for
		if _, pending := p.pending[f]; pending {
			p.announce(f)
		}
	}
	return nil
}

// midSave is how long to wait for an editor that has just moved away or truncated one of the files.
func (t *Tree) midSave(found reading) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, v := range found {
		if v == nil || v.Size == 0 {
			return t.tuning.saveGap - time.Since(t.lastLoss)
		}
	}
	return 0
}
