package hooks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hypervigilant/internal/drive"
	"hypervigilant/internal/problem"
)

// folder is a hooks folder that we may change.
type folder string

func (f folder) path(name string) string  { return filepath.Join(string(f), name) }
func (f folder) saved(name string) string { return filepath.Join(string(f)+savedSuffix, name) }
func (f folder) handOver() string         { return handOver(filepath.Base(string(f))) }

func isExecutable(info fs.FileInfo) bool {
	return info.Mode().Perm()&0o100 != 0 || runtime.GOOS == "windows"
}

// runnable returns the text of a hook that git would run, or "".
func runnable(path string) string {
	if info, err := os.Stat(path); err != nil || !drive.IsRegular(info) || !isExecutable(info) {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

// plan checks one hook and returns the step that installs it.
func (f folder) plan(name string) (install func() error, err error) {
	path := f.path(name)
	info, err := os.Lstat(path)
	switch text := runnable(path); {
	case errors.Is(err, fs.ErrNotExist):
		return func() error { return replace(path, withLine(newHook), 0o755) }, nil
	case err != nil:
		return nil, err
	case strings.Contains(text, mention):
		return func() error { return nil }, nil
	case drive.IsRegular(info) && takesLine(text):
		return func() error { return replace(path, withLine(text), info.Mode().Perm()) }, nil
	case f.isOurs(name):
		return func() error { return os.Chmod(path, 0o755) }, nil
	case exists(f.saved(name)):
		return nil, problem.New("Delete the one that you no longer need, and install again.",
			"%s has replaced our hook, and the one before it is still kept as %s", path, f.saved(name))
	}
	return func() error { return f.wrap(name) }, nil
}

func (f folder) isLink(name string) bool {
	_, err := os.Readlink(f.path(name))
	return err == nil
}

func (f folder) isOurs(name string) bool {
	if f.isLink(name) {
		return false
	}
	text, _ := os.ReadFile(f.path(name))
	return string(text) == withLine(newHook) || string(text) == withLine(f.handOver())
}

// wrap moves a hook aside, under its own name and at the same depth, because hooks look at their path.
func (f folder) wrap(name string) error {
	if err := os.MkdirAll(f.saved(""), 0o755); err != nil {
		return err
	}
	if err := os.Rename(f.path(name), f.saved(name)); err != nil {
		return err
	}
	if err := replace(f.path(name), withLine(f.handOver()), 0o755); err != nil {
		return errors.Join(err, os.Rename(f.saved(name), f.path(name)))
	}
	return nil
}

// neighbours returns a link target for each file in the hooks folder. A hook that was moved
// aside gets these links beside it, so that it still finds the files that it uses.
func (f folder) neighbours() map[string]string {
	links := map[string]string{}
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		target, err := os.Readlink(f.path(entry.Name()))
		if err != nil {
			target = filepath.Join("..", filepath.Base(string(f)), entry.Name())
		}
		links[entry.Name()] = target
	}
	return links
}

func (f folder) install() error {
	var order []string // links come last: what they point at may get our line first
	for _, name := range names {
		if _, err := f.plan(name); err != nil {
			return err
		}
		if f.isLink(name) {
			order = append(order, name)
		} else {
			order = slices.Insert(order, 0, name)
		}
	}
	if err := os.MkdirAll(string(f), 0o755); err != nil {
		return err
	}
	for _, name := range order {
		step, err := f.plan(name)
		if err == nil {
			err = step()
		}
		if err != nil {
			return err
		}
	}
	for name, target := range f.neighbours() {
		if !f.isOurs(name) {
			_ = os.Symlink(target, f.saved(name)) // there is no such folder unless a hook was moved
		}
	}
	return nil
}

func (f folder) uninstall() error {
	for _, name := range names {
		if err := f.restore(name); err != nil {
			return err
		}
	}
	for _, name := range names {
		if strings.Contains(runnable(f.path(name)), savedSuffix) {
			return nil // the person has edited our hook, and it still hands over
		}
	}
	for name, target := range f.neighbours() {
		if link, _ := os.Readlink(f.saved(name)); link == target {
			_ = os.Remove(f.saved(name))
		}
	}
	_ = os.Remove(f.saved("")) // unless something of the person's is left in it
	return nil
}

func (f folder) restore(name string) error {
	path := f.path(name)
	info, err := os.Lstat(path)
	if err != nil || !drive.IsRegular(info) {
		return ignoreMissing(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	switch text := withoutLine(string(data)); {
	case text == string(data):
		return nil
	case text == f.handOver() && exists(f.saved(name)):
		return os.Rename(f.saved(name), path)
	case text == newHook, text == f.handOver():
		return os.Remove(path)
	default:
		return replace(path, text, info.Mode().Perm())
	}
}
