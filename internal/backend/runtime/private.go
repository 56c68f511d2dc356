package runtime

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// noReflection keeps the server from starting subagents, which have its built-in tools.
const noReflection = `{"reflectionTrigger":"off","memoryReminderInterval":null}`

// ownerFile is locked by the program that started the server.
const ownerFile = "owner"

// privateDir holds a server's settings and its empty working directory. Being fresh, it has none of
// the user's allow rules or mods, and no record of an interrupted turn to run again.
type privateDir struct {
	path  string
	owner *flock.Flock
}

func (d privateDir) config() string { return filepath.Join(d.path, "config") }
func (d privateDir) work() string   { return filepath.Join(d.path, "empty") }

// newPrivateDir also clears away the folders of programs that were killed.
func newPrivateDir(ctx context.Context) (privateDir, error) {
	parent, err := cacheDir("servers")
	if err != nil {
		return privateDir{}, err
	}
	unlock, err := lock(ctx, parent+".lock") // a folder is never seen before it has its owner
	if err != nil {
		return privateDir{}, err
	}
	defer unlock()
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if stale, ok := own(filepath.Join(parent, entry.Name())); ok {
			stale.remove()
		}
	}

	if err := os.MkdirAll(parent, 0o700); err != nil {
		return privateDir{}, err
	}
	path, err := os.MkdirTemp(parent, "")
	if err != nil {
		return privateDir{}, err
	}
	d, _ := own(path)
	err = errors.Join(os.Mkdir(d.work(), 0o700), os.Mkdir(d.config(), 0o700),
		os.WriteFile(filepath.Join(d.config(), "settings.json"), []byte(noReflection), 0o600))
	if err != nil {
		d.remove()
	}
	return d, err
}

func own(path string) (privateDir, bool) {
	d := privateDir{path, flock.New(filepath.Join(path, ownerFile))}
	ok, _ := d.owner.TryLock()
	return d, ok
}

func (d privateDir) remove() {
	_ = d.owner.Unlock()
	_ = os.RemoveAll(d.path) // the next start takes what is left
}
