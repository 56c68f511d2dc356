package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/zeebo/xxh3"

	"hypervigilant/internal/config"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/store"
)

// What the user's folder for a root holds, once for each configuration.
const (
	personalFile = "personal.toml"
	trustFile    = "trust.json"
	runningFile  = "running.json" // what a delivery that waits for trust runs under
)

var errNoUserDir = problem.Setup("Set HOME or XDG_STATE_HOME.", "this user has no folder for settings and state")

// userDir is the user's own folder, or "" on a system account that has none.
func userDir() string {
	dir := os.Getenv("XDG_STATE_HOME")
	switch {
	case filepath.IsAbs(dir):
	case runtime.GOOS == "darwin":
		dir, _ = os.UserConfigDir()
	case runtime.GOOS == "windows":
		dir, _ = os.UserCacheDir() // the local, not the roaming, application data
	default:
		dir, _ = os.UserHomeDir()
		dir = below(dir, ".local", "state")
	}
	return below(dir, "hypervigilant")
}

// settingsDir holds a folder for each root. Its name closes it to the agent, even in a watched home folder.
func settingsDir() string { return below(userDir(), config.DefaultStateDir) }

// UserFolder is a folder for what concerns all of this user's projects, closed to the agent as their settings are.
func UserFolder(name string) (string, error) {
	if settingsDir() == "" {
		return "", errNoUserDir
	}
	return below(settingsDir(), name), nil
}

func settingsOf(root string) string { return below(settingsDir(), folderName(root)) }

// below is filepath.Join, except that nothing lies below "".
func below(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}

// folderName is readable, and differs for each path.
func folderName(path string) string {
	return fmt.Sprintf("%s-%016x", filepath.Base(path), xxh3.HashString(path))
}

// ownFile is where this configuration's file of that name is written.
func (p *Project) ownFile(name string) string {
	if p.configFile != "" {
		file := filepath.Join(drive.RealPath(filepath.Dir(p.configFile)), filepath.Base(p.configFile))
		name = folderName(strings.TrimPrefix(file, p.Root+string(filepath.Separator))) + "." + name
	}
	return below(settingsOf(p.Root), name)
}

// userFile is where it is read. Until a move or copy is recorded, that may be under the former root.
func (p *Project) userFile(name string) string {
	own := p.ownFile(name)
	if former := below(settingsOf(p.formerRoot), filepath.Base(own)); p.formerRoot != "" && isNewer(former, own) {
		return former
	}
	return own
}

// inheritSettings brings the personal settings and the trust of every configuration from another root.
func (p *Project) inheritSettings(root string) error {
	entries, _ := os.ReadDir(settingsOf(root)) // there may be none
	for _, entry := range entries {
		name := entry.Name()
		from, to := below(settingsOf(root), name), below(settingsOf(p.Root), name)
		if !strings.HasSuffix(name, personalFile) && !strings.HasSuffix(name, trustFile) || !isNewer(from, to) {
			continue
		}
		text, err := os.ReadFile(from)
		if err == nil {
			err = writePrivate(to, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isNewer is also true when only a exists.
func isNewer(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && (errB != nil || infoA.ModTime().After(infoB.ModTime()))
}

// PersonalFile is the file that holds the personal settings, or would.
func (p *Project) PersonalFile() string { return p.userFile(personalFile) }

// Personal reads the personal settings. Without any, the file is empty.
func (p *Project) Personal() (*config.File, error) {
	name := p.PersonalFile()
	if _, err := os.Stat(name); err != nil {
		return config.Parse(p.Root, name, nil)
	}
	return config.Read(p.Root, name)
}

// SavePersonal replaces the personal settings.
func (p *Project) SavePersonal(file *config.File) error {
	return writePrivate(p.ownFile(personalFile), file.Text())
}

// readJSON reports whether the file is there. One that this user cannot reach is not.
func readJSON(file string, into any) (found bool, err error) {
	if _, err := os.Stat(file); err != nil {
		return false, nil //nolint:nilerr // a service account's home folder may be closed or missing
	}
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	return err == nil, err
}

func writeJSON(file string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writePrivate(file, append(text, '\n'))
}

func writePrivate(file string, text []byte) error {
	if file == "" {
		return errNoUserDir
	}
	err := os.MkdirAll(filepath.Dir(file), 0o700)
	if err == nil {
		err = store.Replace(file, bytes.NewReader(text), 0o600)
	}
	if errors.Is(err, fs.ErrPermission) {
		return problem.New("Make that folder writable.", "%w", err)
	}
	return err
}
