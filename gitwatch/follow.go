package gitwatch

import (
	"bytes"
	"context"
	"slices"

	"hypervigilant/internal/change"
)

// trail is one file on its way through a history, from the snapshot's version to the one on disk.
type trail struct {
	*history
	filter Filter
	path   string
	known  *change.Version // the last version that the agent has been given
	base   *change.Version // what the person's next edit starts from: known, or what git has put there since
	unsent *event          // the person's latest commit or stash, until git replaces it

	replaced []change.Change // edits that git has taken out of the folder
	own      *change.Change  // an edit that is still there
	byGit    bool            // git gave the file its present text
}

// follow explains c, in which Old and New are the same if the file is as the snapshot has it.
func (h *history) follow(ctx context.Context, c change.Change, filter Filter) (*trail, error) {
	t := &trail{history: h, filter: filter, path: c.Path, known: c.Old, base: c.Old}
	events, wrote := h.events[c.Path], h.wrote(c.Path, c.New)
	if wrote && !slices.ContainsFunc(events, event.byPerson) { // nearly all the files of a checkout
		t.byGit = true
		return t, nil
	}
	for _, e := range events {
		if err := t.pass(ctx, e, c.New); err != nil {
			return nil, err
		}
	}
	differs := func(v *change.Version) bool { return !change.Same(v, c.New) }
	if wrote {
		if err := t.readUnsent(ctx); err != nil {
			return nil, err
		}
		t.byGit = differs(c.Old) && differs(t.known)
	} else if differs(c.Old) && differs(t.known) && differs(t.base) {
		t.own = &change.Change{Path: c.Path, Old: t.base, New: c.New}
	}
	// After a switch away and back, the last edit is in the folder again.
	if last := len(t.replaced) - 1; last >= 0 && !differs(t.known) {
		t.own, t.replaced = &t.replaced[last], t.replaced[:last]
	}
	return t, nil
}

func (t *trail) pass(ctx context.Context, e event, onDisk *change.Version) error {
	switch e.kind {
	case resolved: // it holds the person's earlier work too, which the agent has had
		t.base, t.unsent = t.known, &e
	case committed:
		t.unsent = &e
	case stashed, partly:
		if e.kind == stashed || t.isAtHead(t.path, onDisk) {
			t.unsent = &e
			return t.replace(ctx, e.to, e.from)
		}
	case moved:
		return t.replace(ctx, e.from, e.to)
	case reset: // only the file on disk tells what it did
	}
	return nil
}

// replace notes that git has put another version in a file's place.
func (t *trail) replace(ctx context.Context, from, to node) error {
	if err := t.readUnsent(ctx); err != nil {
		return err
	}
	// Git may have carried an uncommitted change along, and then its result is not known.
	if !t.repo.holds(from, t.base) {
		return nil
	}
	if v, err := readVersion(t.repo.objects, to, t.filter.MaxFileSize); err == nil {
		t.base = withLineEndsOf(t.base, v)
	}
	return nil
}

// readUnsent reads the person's unsent edit out of its commit or stash.
func (t *trail) readUnsent(ctx context.Context) error {
	e := t.unsent
	t.unsent = nil
	if e == nil || t.repo.holds(e.to, t.base) {
		return nil
	}
	if e.work.versions == nil {
		// The whole commit is read, so that a secret file is recognised under a new name.
		var d Diff
		if err := t.repo.load(ctx, &d, e.work.edits, t.filter); err != nil {
			return unlessMissing(err)
		}
		e.work.versions = change.Halves(d.Changes)
	}
	if c, selected := e.work.versions[t.path]; selected {
		t.known = withLineEndsOf(t.base, c.New)
		t.replaced = append(t.replaced, change.Change{Path: t.path, Old: t.base, New: t.known})
		t.base = t.known
	}
	return nil
}

var lf, crlf = []byte("\n"), []byte("\r\n")

// withLineEndsOf undoes git's conversion of CRLF in a stored version, if the file on disk had CRLF.
func withLineEndsOf(onDisk, stored *change.Version) *change.Version {
	if onDisk == nil || stored == nil || stored.Binary || !bytes.Contains(onDisk.Text, crlf) || bytes.Contains(stored.Text, crlf) {
		return stored
	}
	return change.NewVersion(bytes.ReplaceAll(stored.Text, lf, crlf))
}

// holds reports whether checking n out gives v, allowing for line endings and LFS.
func (r *Repo) holds(n node, v *change.Version) bool {
	if v == nil {
		return !n.isBlob()
	}
	stored, err := readVersion(r.objects, n, v.Size+maxPointerSize)
	switch {
	case err != nil || stored == nil:
		return false
	case stored.Hash == v.Hash:
		return true
	case stored.Binary:
		pointer, _ := r.objects.read(n.id, maxPointerSize)
		size, isPointer := lfsSize(pointer.data)
		return isPointer && size == v.Size
	}
	return !v.Binary && bytes.Equal(stored.Text, bytes.ReplaceAll(v.Text, crlf, lf))
}
