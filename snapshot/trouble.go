package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

var errHung = errors.New("the drive does not answer; changes are kept until it does")

// trouble is a kind of failure that polling outlasts. Each spell of it is reported once.
type trouble uint8

const (
	troubleDrive trouble = iota
	troubleLooking
	troubleChanges
	troubleStore
)

// report warns of the first failure in a row. A nil error ends the row.
func (t *Tree) report(kind trouble, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil && !t.troubles[kind] {
		if cure := problem.Cure(err); cure != "" {
			err = fmt.Errorf("%w. %s", err, cure)
		}
		t.warn("%v", err)
	}
	t.troubles[kind] = err != nil
}

// warn queues a warning, which is emitted outside the lock.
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

// setFault stops looking below d. A drive that fails is named at its top, not by each folder on it.
func (t *Tree) setFault(d *folder, err error) {
	if !d.faulty() {
		t.warn("cannot look into %s: %s; nothing in it counts as deleted", t.describeFolder(d), cause(err))
	} else if d.fault == "" {
		return
	}
	d.fault, d.oldUntil = cause(err), min(d.oldUntil, time.Now().UnixNano())
	d.stamp.Store(0)
}

// clearFault announces again what was pending below d, since Changes has been passing over it.
func (t *Tree) clearFault(d *folder) {
	if d.fault == "" {
		return
	}
	d.fault = ""
	t.notices = append(t.notices, event.Event{Kind: event.Recovered, Text: t.describeFolder(d) + " is back"})
	t.announcePending()
	signal(t.news)
}

func (t *Tree) describeFolder(d *folder) string { return cmp.Or(d.prefix, t.opts.Root) }
