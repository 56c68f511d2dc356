package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"hypervigilant/internal/problem"
)

const asideSuffix = ".damaged-"

// afresh is the cure once the state is gone.
const afresh = "Run the command again to start from the files as they are now; `hypervigilant scan` sends them to the agent."

// ErrRemoved means that the open file is no longer the one in the state folder.
var ErrRemoved = errors.New("was removed")

var errDamaged = errors.New("stored data is unreadable")

// Explain adds cause and cure to a failure to use the state in dir.
func Explain(dir string, err error) error {
	if err == nil || problem.Cure(err) != "" {
		return err
	}
	switch code := sqliteCode(err); {
	case IsDamaged(err):
		return problem.New("Run `hypervigilant watch`: it sets the file aside once it meets the damage. "+
			"To start afresh now, stop any watcher and rename the file to "+FileName+asideSuffix+"old.",
			"%s is damaged: %w", filepath.Join(dir, FileName), err)
	case code == codes.SQLITE_FULL || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return problem.New("Free some space there; no change is lost meanwhile.", "the disk that holds %s is full: %w", dir, err)
	case code == codes.SQLITE_IOERR:
		return problem.New("Check that its disk is mounted and not full; no change is lost meanwhile.",
			"cannot write the state in %s: %w", dir, err)
	case code == codes.SQLITE_READONLY || code == codes.SQLITE_CANTOPEN ||
		errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS):
		return problem.New("Make it writable, or set state_dir to a folder that is.", "the state folder %s is read-only: %w", dir, err)
	}
	return err
}

// ExplainDatabase explains only SQLite's own failures, where others may concern a watched file.
func ExplainDatabase(dir string, err error) error {
	if sqliteCode(err) == 0 && !IsDamaged(err) {
		return err
	}
	return Explain(dir, err)
}

// SetAsideIfDamaged renames the closed state file when err shows that it is
// corrupt, and says so. It passes on any other error, explained.
func SetAsideIfDamaged(dir string, err error) error {
	if !IsDamaged(err) {
		return ExplainDatabase(dir, err)
	}
	file := filepath.Join(dir, FileName)
	aside := file + asideSuffix + time.Now().UTC().Format("20060102T150405.000Z")
	for _, suffix := range []string{"", "-wal", "-journal", "-shm"} {
		if err := os.Rename(file+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Explain(dir, err)
		}
	}
	return problem.New(afresh, "the state file was damaged and is set aside as %s", aside)
}

// CheckInPlace returns ErrRemoved after the likes of `git clean -x`. A project that is away as a whole may come back.
func (s *Store) CheckInPlace() error {
	now, err := os.Stat(filepath.Join(s.dir, FileName))
	if isGone := errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(s.file, now); s.file == nil || !isGone {
		return nil
	}
	if beside, _ := os.ReadDir(filepath.Dir(s.dir)); len(beside) == 0 {
		return nil
	}
	return problem.New(afresh, "the state in %s %w", s.dir, ErrRemoved)
}

// WasSetAside reports whether dir holds a damaged state file.
func WasSetAside(dir string) bool {
	aside, _ := fs.Glob(os.DirFS(dir), FileName+asideSuffix+"*") // the pattern is valid
	return len(aside) > 0
}

// IsDamaged reports whether err shows that the state file is corrupt.
func IsDamaged(err error) bool {
	code := sqliteCode(err)
	return code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB || errors.Is(err, errDamaged)
}

// sqliteCode is the primary result code, or 0 for an error from elsewhere.
func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}
