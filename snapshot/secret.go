package snapshot

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/selection"
)

// secrets follows secret files through renames by their metadata, since they are never read.
type secrets struct {
	byIdentity map[uint64]string    // the path that each was last seen at
	vanished   map[string]time.Time // an editor's save takes a file away for a moment
	lost       map[uint64]bool      // the identities of secrets that have vanished and not been searched for
	unstored   map[string]bool      // renamed secrets that the store has yet to learn of; until then tools can read them
}

// secrecy says why a file with an ordinary name is a secret.
func (f *file) secrecy() string {
	reason := selection.RenamedSecret
	if f.encrypted {
		reason = selection.Encrypted
	}
	return string(reason) + "; name it in [secrets] allow to watch it"
}

// followSecret reports whether the file is a secret, by its name or by one that it had, and notes its identity.
func (p *pass) followSecret(l *look) bool {
	f := l.file
	id, exact := l.info.identity(p.opts.Network)
	p.mu.Lock()
	isSecret := f.state == secret
	origin, inherited := p.secrets.byIdentity[id]
	inherited = inherited && id != f.identity
	p.mu.Unlock()
	if !isSecret && (!inherited || p.opts.Selection.IsAllowed(f.path) || !exact && p.stillAt(origin, id)) {
		return false
	}
	if !isSecret {
		p.rememberSecret(f.path)
	}
	p.locked(func() {
		if !f.attached() {
			return
		}
		if f.state != secret {
			p.warn("%s is skipped: %s", f.path, f.secrecy())
			p.withhold(f, secret)
		}
		if id != f.identity {
			p.unsaved.note(f.path)
		}
		p.noteSecret(f, id)
		f.stamp.Store(l.info.stamp(p.opts.Network))
	})
	return true
}

// rememberSecret tells the store at once, since a turn that is under way may ask for the file.
func (p *pass) rememberSecret(path string) {
	p.locked(func() { p.secrets.unstored[path] = true })
	if err := p.storeSecrets(); err != nil {
		p.locked(func() { p.err = err })
	}
}

// storeSecrets keeps what it cannot store, and the next save tries again.
func (t *Tree) storeSecrets() error {
	var paths []string
	t.locked(func() { paths = slices.Collect(maps.Keys(t.secrets.unstored)) })
	if err := t.access.RememberSecrets(paths...); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, path := range paths {
		delete(t.secrets.unstored, path)
	}
	return nil
}

// noteSecret needs mu.
func (t *Tree) noteSecret(f *file, id uint64) {
	if f.identity = id; id != 0 {
		t.secrets.byIdentity[id] = f.path
		delete(t.secrets.lost, id)
	}
}

// stillAt tells a secret's chance twin in size and time from the secret itself.
func (t *Tree) stillAt(path string, id uint64) bool {
	i, err := anywhere.stat(filepath.Join(t.opts.Root, path))
	now, _ := i.identity(t.opts.Network)
	return err == nil && now == id
}

// becameSecret reports whether a file that is gone lives on under a secret's name. It needs mu.
func (t *Tree) becameSecret(f *file) bool {
	_, ok := t.secrets.byIdentity[f.identity]
	return ok
}

// rememberVanished needs mu.
func (t *Tree) rememberVanished(f *file) {
	if f.state == secret {
		t.secrets.vanished[f.path] = time.Now()
		if f.identity != 0 && t.secrets.byIdentity[f.identity] == f.path {
			t.secrets.lost[f.identity] = true
		}
	}
}

// searchLost looks for vanished secrets among the files that are not watched. Tools can read those too.
func (p *pass) searchLost() {
	var lost map[uint64]bool
	p.locked(func() {
		if len(p.secrets.lost) > 0 {
			lost, p.secrets.lost = p.secrets.lost, map[uint64]bool{}
		}
	})
	if lost == nil {
		return
	}
	for _, v := range p.currentPlan().folders {
		if len(lost) > 0 && p.ctx.Err() == nil {
			p.searchFolder(v.folder, lost)
		}
	}
}

func (p *pass) searchFolder(d *folder, lost map[uint64]bool) {
	h, ok := p.enter(d)
	if !ok {
		return
	}
	defer h.close()
	entries, _ := h.list() // a visit reports a folder that cannot be listed
	for _, e := range entries {
		path := d.prefix + e.Name()
		// Visits find the files that are selected.
		if selected, _ := p.access.Selects(path); selected || !drive.IsRegularEntry(e) {
			continue
		}
		i, err := h.stat(e.Name())
		id, _ := i.identity(p.opts.Network)
		if err != nil || !lost[id] || p.access.IsAllowed(path) {
			continue
		}
		delete(lost, id)
		p.rememberSecret(path)
		p.locked(func() {
			if d.open() {
				f := p.addFile(d, path)
				f.listed = p.tickets.Add(1)
				p.withhold(f, secret)
				p.noteSecret(f, id)
			}
		})
	}
	p.progress.Add(1)
}

// wasSecret reports whether a secret was at path until a moment ago. It needs mu.
func (t *Tree) wasSecret(path string) bool {
	when, ok := t.secrets.vanished[path]
	delete(t.secrets.vanished, path)
	return ok && time.Since(when) < coarseTick
}
