package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

var errHung = errors.New("the drive does not answer; changes are kept until it does")

// trouble is a kind of failure that does not stop polling. It is reported once until it ends.
type trouble uint8

const (
	troubleDrive trouble = iota
	troubleLooking
	troubleChanges
	troubleStore
	troubleKinds
)

// report warns of the first failure in a row. A nil error ends the row.
func (t *Tree) report(kind trouble, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		t.troubles[kind] = ""
		return
	}
	text := err.Error()
	if cure := problem.Cure(err); cure != "" {
		text += ". " + cure
	}
	if t.troubles[kind] == "" && !slices.Contains(t.troubles[:], text) {
		t.warn("%s", text)
	}
	t.troubles[kind] = text
}

// warn queues a warning, which is emitted outside the lock. It needs mu.
func (t *Tree) warn(format string, args ...any) {
	t.notices = append(t.notices, event.Event{Kind: event.Warning, Text: fmt.Sprintf(format, args...)})
	signal(t.news)
}

func (t *Tree) emitNotices() {
	var notices []event.Event
	t.locked(func() { notices, t.notices = t.notices, nil })
	for _, notice := range notices {
		if t.opts.Events != nil {
			t.opts.Events(notice)
		}
	}
}

// setFault stops looking below d. A drive that fails is named at its top, not by each folder on it. It needs mu.
func (t *Tree) setFault(d *folder, err error) {
	if !d.faulty() {
		t.warn("cannot look into %s: %s; nothing in it counts as deleted", t.describeFolder(d), cause(err))
	} else if d.fault == "" {
		return
	}
	d.fault, d.oldUntil = cause(err), min(d.oldUntil, time.Now().UnixNano())
	d.failed = t.tickets.Load()
	d.stamp.Store(0)
}

// clearFault catches up on what lies below d, which visits and Changes have been passing over. It needs mu.
func (p *pass) clearFault(d *folder) {
	if d.fault == "" {
		return
	}
	d.fault = ""
	p.notices = append(p.notices, event.Event{Kind: event.Recovered, Text: p.describeFolder(d) + " is back"})
	p.visitSubtree(d)
	p.announcePending()
	signal(p.news)
}

func (t *Tree) describeFolder(d *folder) string { return cmp.Or(d.prefix, t.opts.Root) }

// cause drops the operation and path from an error, for a message that names the path itself.
func cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return err.Error()
}
