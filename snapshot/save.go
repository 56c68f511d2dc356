package snapshot

import (
	"encoding/json"
	"maps"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

const (
	// maxUnsavedText bounds the packed text that waits for a transaction.
	maxUnsavedText = 256 << 10
	// manyEntries is the number of single entries past which all are packed anew.
	manyEntries = 1000
	// rulesEvery is how often a watcher that writes anyway notes that its rules still hold.
	rulesEvery = time.Minute
)

// unsaved is what the tree knows and the store does not yet.
type unsaved struct {
	entries   map[string]struct{} // by key
	texts     map[string]store.PackedText
	textBytes int
	urgent    bool // worth a transaction of its own, as a mere stamp is not
	baseline  bool // no entry is written until the first sweep ends, so that a kill leaves no half of it
	updates   int  // single entries in the store
	rulesAt   time.Time
}

func (u *unsaved) note(key string) {
	u.noteQuietly(key)
	u.urgent = true
}

func (u *unsaved) noteQuietly(key string) {
	if !u.baseline {
		u.entries[key] = struct{}{}
	}
}

// putText queues a file's text; nil removes it.
func (u *unsaved) putText(path string, text store.PackedText) {
	u.texts[path] = text
	u.textBytes += len(text)
	u.note(path)
}

// packText is nil for a binary or absent file.
func packText(v *change.Version) store.PackedText {
	if v == nil || v.Binary {
		return nil
	}
	return store.PackText(v.Text)
}

// forget drops what is recorded of a file, with no deletion to deliver. It needs mu.
func (t *Tree) forget(f *file) {
	if f.recorded.exists {
		f.recorded = content{}
		t.unsaved.putText(f.path, nil)
	}
}

// batch is one transaction's worth of the unsaved.
type batch struct {
	entries []store.SnapshotEntry
	whole   bool // the entries are all there are
	texts   map[string]store.PackedText
	rules   *rules
}

// occasion is why the tree is saved.
type occasion uint8

const (
	meanwhile  occasion = iota
	afterSweep          // the rules are noted, and start-up's reading is kept short
	atExit              // the rules are noted
)

// saveIfFull makes the reader that fills the queue empty it, which keeps the others from running far ahead.
func (t *Tree) saveIfFull() error {
	return t.saveIf(func() bool { return t.unsaved.textBytes >= maxUnsavedText })
}

func (t *Tree) saveIfUrgent() error {
	return t.saveIf(func() bool {
		return t.unsaved.urgent || len(t.unsaved.entries) > manyEntries || len(t.secrets.unstored) > 0
	})
}

func (t *Tree) saveIf(due func() bool) error {
	isDue := func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return due()
	}
	if t.opts.ReadOnly || !isDue() {
		return nil
	}
	t.writeMu.Lock()
	defer t.writeMu.Unlock()
	if !isDue() { // whoever held the lock has done it
		return nil
	}
	return t.write(meanwhile, nil)
}

func (t *Tree) save(when occasion) error {
	t.writeMu.Lock()
	defer t.writeMu.Unlock()
	return t.write(when, nil)
}

// write empties the queue in one transaction, followed by also. It needs writeMu.
func (t *Tree) write(when occasion, also func(*store.Tx) error) error {
	if t.opts.ReadOnly {
		return nil
	}
	if err := t.storeSecrets(); err != nil {
		return err
	}
	t.mu.Lock()
	before := t.unsaved
	b := t.takeBatch(when)
	t.mu.Unlock()
	err := t.store.Update(func(tx *store.Tx) error {
		if err := b.writeTo(tx, t.opts.Scope); err != nil || also == nil {
			return err
		}
		return also(tx)
	})
	if err != nil {
		t.locked(func() {
			maps.Copy(before.entries, t.unsaved.entries)
			maps.Copy(before.texts, t.unsaved.texts)
			before.urgent = before.urgent || t.unsaved.urgent
			t.unsaved = before
		})
	}
	return err
}

// takeBatch needs mu.
func (t *Tree) takeBatch(when occasion) batch {
	u := &t.unsaved
	b := batch{texts: u.texts}
	b.whole = len(u.entries) > manyEntries || when == afterSweep && (u.baseline || u.updates+len(u.entries) > manyEntries)
	if b.whole {
		b.entries, u.updates, u.baseline = t.allEntries(), 0, false
	} else {
		for key := range u.entries {
			b.entries = append(b.entries, t.entryAt(key))
		}
		u.updates += len(b.entries)
	}
	if when != meanwhile || t.swept.Load() && time.Since(u.rulesAt) > rulesEvery {
		b.rules, u.rulesAt = new(t.rulesToSave()), time.Now()
	}
	u.entries, u.texts, u.textBytes, u.urgent = map[string]struct{}{}, map[string]store.PackedText{}, 0, false
	return b
}

func (b batch) writeTo(tx *store.Tx, scope string) error {
	putEntries := tx.PutSnapshotEntries
	if b.whole {
		putEntries = tx.ReplaceSnapshot
	}
	if err := putEntries(scope, b.entries); err != nil {
		return err
	}
	if err := tx.PutSnapshotTexts(scope, b.texts); err != nil || b.rules == nil {
		return err
	}
	encoded, err := json.Marshal(b.rules)
	if err != nil {
		return err
	}
	return tx.SetSnapshotRules(scope, encoded)
}
