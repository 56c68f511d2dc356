package snapshot

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// pass carries out visits, and then the visits that those call for.
type pass struct {
	*Tree
	ctx       context.Context
	width     int          // visits at once
	progress  atomic.Int64 // counts answers from the drive
	readSince int64        // files with a later access time are collected in read; 0 collects none

	// Guarded by the tree's lock.
	next     []visit
	listings []listing
	relisted map[*folder]bool
	versions reading         // if not nil, receives what is read, which is then not announced
	newest   map[*file]int64 // if not nil, receives the mtime of each visit's newest file
	read     []string
	err      error
}

func (t *Tree) newPass(ctx context.Context, width int) *pass {
	return &pass{Tree: t, ctx: ctx, width: width}
}

// run goes down one level of new folders a round, so that the rules are read once a level.
func (p *pass) run(visits []visit) (err error) {
	for len(visits) > 0 && err == nil {
		p.visitAll(visits)
		if err := p.ctx.Err(); err != nil {
			return err
		}
		if err = p.admitNewcomers(); err == nil && !p.hasNext() {
			p.searchLost()
		}
		p.locked(func() {
			visits, p.next = p.next, nil
			if err == nil {
				err = p.err
			}
		})
	}
	return err
}

func (p *pass) hasNext() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.next) > 0
}

func (p *pass) visitAll(visits []visit) {
	var taken atomic.Int64
	work := func() {
		for i := taken.Add(1); i <= int64(len(visits)) && p.ctx.Err() == nil; i = taken.Add(1) {
			p.visit(visits[i-1])
			p.progress.Add(1)
		}
	}
	var others sync.WaitGroup
	for range min(p.width, len(visits)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// await runs work and returns when it does, or when the pass's context ends: a
// call to a hung drive cannot be interrupted, only left behind. Each time the
// drive has been silent too long, giveUp says whether to return errHung.
func (p *pass) await(work func() error, giveUp func() bool) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	silence := time.NewTicker(patience)
	defer silence.Stop()
	for answers := int64(0); ; answers = p.progress.Load() {
		select {
		case err := <-done:
			return err
		case <-p.ctx.Done():
			return p.ctx.Err()
		case <-silence.C:
			if p.progress.Load() == answers && giveUp() {
				return errHung
			}
		}
	}
}

// keepWaiting is the giveUp of a caller that waits for the drive however long it takes.
func (p *pass) keepWaiting() bool {
	p.report(troubleDrive, errHung)
	p.emitNotices()
	return false
}
