package snapshot

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// A file that was there all along, and only now comes into view, is no
// addition: it joins the snapshot silently. That holds for every file on the
// first run, and later for those that other rules, or git, used to leave out.

// always is the oldUntil of the first run.
const always = math.MaxInt64

// rules is what decided which files were watched, and until when that is known to hold.
type rules struct {
	Globs       selection.Globs `json:"globs"`
	MaxFileSize int64           `json:"max_file_size"`
	Until       time.Time       `json:"until"`
}

type previousRun struct {
	rules
	selection *selection.Selection
}

func (t *Tree) currentRules() rules {
	return rules{Globs: t.opts.Selection.Globs(), MaxFileSize: t.opts.MaxFileSize, Until: time.Now()}
}

// loadRules reports whether there were any. An imported snapshot has none, and follows today's.
func (t *Tree) loadRules() (bool, error) {
	t.previous = previousRun{rules: t.currentRules(), selection: t.opts.Selection}
	stored, err := t.store.SnapshotRules(t.opts.Scope)
	if err != nil || stored == nil {
		return false, err
	}
	if err = json.Unmarshal(stored, &t.previous.rules); err == nil {
		t.previous.selection, err = t.opts.Selection.With(t.previous.Globs)
	}
	if err != nil {
		return false, fmt.Errorf("read the rules of the last run: %w", err)
	}
	return true, nil
}

// rulesToSave keeps the previous rules in force while a folder has yet to be listed under today's. It needs mu.
func (t *Tree) rulesToSave() rules {
	for d := range t.root.subtree() {
		if d.firstListed && d.fault != "" {
			return t.previous.rules
		}
	}
	return t.currentRules()
}

// baselineText returns the text to store if the file is to join the snapshot silently.
func (t *Tree) baselineText(l *look) *store.PackedText {
	f := l.file
	t.mu.Lock()
	oldUntil, firstListed, recorded := f.oldUntil, f.firstListed, f.recorded.exists
	t.mu.Unlock()
	if firstListed {
		if selected, _ := t.previous.selection.Selects(f.path); !selected || l.info.size > t.previous.MaxFileSize {
			oldUntil = max(oldUntil, t.previous.Until.UnixNano())
		}
	}
	if recorded || oldUntil == 0 || l.info.mtime >= oldUntil {
		return nil
	}
	return new(packText(l.version))
}
