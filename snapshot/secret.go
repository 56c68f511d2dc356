package snapshot

import (
	"path/filepath"
	"time"
)

// renamedSecret is why a file that used to have a secret's name is skipped.
const renamedSecret = "renamed from a secret file; name it in [secrets] allow to watch it"

// secrets follows secret files through renames by their metadata, since they are never read.
type secrets struct {
	byIdentity map[uint64]string    // the path that each was last seen at
	vanished   map[string]time.Time // an editor's save takes a file away for a moment
}

// followSecret reports whether the file is a secret, by its name or by one that it had, and notes its identity.
func (t *Tree) followSecret(l *look) bool {
	f := l.file
	id, exact := l.info.identity(t.opts.Network)
	t.mu.Lock()
	isSecret := f.state == secret
	origin, inherited := t.secrets.byIdentity[id]
	inherited = inherited && id != f.identity
	t.mu.Unlock()
	if !isSecret && (!inherited || t.opts.Selection.IsAllowed(f.path) || !exact && t.stillAt(origin, id)) {
		return false
	}
	t.locked(func() {
		if !f.attached() {
			return
		}
		if f.state != secret {
			t.warn("%s is skipped: %s", f.path, renamedSecret)
			t.withhold(f, secret)
		}
		if id != f.identity {
			t.unsaved.note(f.path)
		}
		t.noteSecret(f, id)
		f.stamp.Store(l.info.stamp(t.opts.Network))
	})
	return true
}

func (t *Tree) noteSecret(f *file, id uint64) {
	if f.identity = id; id != 0 {
		t.secrets.byIdentity[id] = f.path
	}
}

// stillAt tells a secret's chance twin in size and time from the secret itself.
func (t *Tree) stillAt(path string, id uint64) bool {
	i, err := anywhere.stat(filepath.Join(t.opts.Root, path))
	now, _ := i.identity(t.opts.Network)
	return err == nil && now == id
}

// becameSecret reports whether a file that is gone lives on under a secret's name.
func (t *Tree) becameSecret(f *file) bool {
	_, ok := t.secrets.byIdentity[f.identity]
	return ok
}

func (t *Tree) rememberVanished(f *file) {
	if f.state == secret {
		t.secrets.vanished[f.path] = time.Now()
	}
}

// wasSecret reports whether a secret was at path until a moment ago.
func (t *Tree) wasSecret(path string) bool {
	when, ok := t.secrets.vanished[path]
	delete(t.secrets.vanished, path)
	return ok && time.Since(when) < coarseTick
}
