package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/event"
	"hypervigilant/internal/store"
)

var (
	errBusy     = errors.New("another program has it open for writing, so nothing was written; try once more, or describe the change in your reply")
	errStranded = errors.New("the write was cut short, and is settled as soon as the drive allows")
)

// linger is how long the old file is watched for a save that was already on its way to it.
var linger = 20 * time.Millisecond

// swap moves one write into place. It never renames over a file: the old and the new one change
// places, and the old one is looked at afterwards. So there is no instant in which a save is lost.
type swap struct {
	store.Write
	dir    *diskFolder
	name   string
	events event.Sink

	// exposed means that the temporary file may have had the real name, so a program may have it open.
	exposed bool
}

func (w writer) newSwap(write store.Write, dir *diskFolder) *swap {
	return &swap{Write: write, dir: dir, name: path.Base(write.Path), events: w.events}
}

// stage writes the temporary file, with the mode and owner of the file that it will replace.
func (s *swap) stage() error {
	if s.After == nil {
		return nil
	}
	perm := fs.FileMode(0o600)
	if s.Before == nil {
		perm = 0o666
	}
	temp, err := s.dir.create(s.Temp, perm)
	if err != nil {
		return err
	}
	checkpoint("created")
	_, err = temp.Write(s.After.Text)
	if err == nil && s.Before != nil {
		err = s.matchOldFile(temp)
	}
	if err == nil {
		err = temp.Sync()
	}
	return errors.Join(err, temp.Close())
}

func (s *swap) matchOldFile(temp *os.File) error {
	old, err := s.dir.open(s.name)
	if err != nil {
		return errSaved
	}
	defer func() { _ = old.Close() }()
	if err = s.copyMetadata(old, temp); errors.Is(err, syscall.ESTALE) {
		return errSaved // the far side has replaced it
	}
	return err
}

// copyMetadata may close old.
func (s *swap) copyMetadata(old, temp *os.File) error {
	info, err := old.Stat()
	if err != nil {
		return err
	}
	s.dir.copyOwnership(old, temp)
	if now, err := temp.Stat(); err == nil && now.Mode() == info.Mode() {
		return nil // a drive without modes may refuse to set any
	}
	return temp.Chmod(info.Mode())
}

// move reports whether the write is in place, and otherwise why not.
func (s *swap) move() (happened bool, err error) {
	if s.Before == nil {
		checkpoint("checked")
		if err = s.takeName(s.Temp); errors.Is(err, fs.ErrExist) {
			err = errSaved
		}
		checkpoint("moved")
		return err == nil, err
	}
	wanted, err := s.displace()
	if err != nil {
		return false, err
	}
	s.exposed = true
	if !wanted && s.holds(s.Temp, s.Before) {
		checkpoint("lingering")
		time.Sleep(linger)
		if s.isUntouched(s.Temp) {
			return true, nil
		}
	}
	if err := s.putBack(); err != nil {
		return false, err
	}
	return false, errSaved
}

// displace gives the old file the temporary name, and the new one the real name.
// It reports whether a program asked to write to the old one meanwhile.
func (s *swap) displace() (wanted bool, err error) {
	release, err := s.leaseWhenFree(s.name)
	if err != nil {
		return false, err
	}
	defer func() { wanted = release() }()
	if !s.holds(s.name, s.Before) {
		return false, errSaved
	}
	checkpoint("checked")
	if s.After != nil {
		err = s.exchange()
	} else if err = s.dir.rename(s.name, s.Temp); err != nil && s.dir.exists(s.Temp) {
		err = s.stranded(err) // a drive that went away may have done it all the same
	}
	checkpoint("moved")
	switch {
	case errors.Is(err, errStranded):
	case errors.Is(err, fs.ErrNotExist):
		err = errSaved
	case errors.Is(err, syscall.EBUSY): // on SMB, a program can forbid the renaming of a file that it has open
		err = errBusy
	}
	return false, err
}

// holds reports whether a file is exactly a version. Nil is an absent file.
func (s *swap) holds(name string, version *change.Version) bool {
	if version == nil {
		return !s.dir.exists(name)
	}
	now, err := s.dir.version(name, version.Size)
	return err == nil && change.Same(now, version)
}

func (s *swap) tempPath() string { return path.Join(path.Dir(s.Path), s.Temp) }

// stranded leaves the write in the journal, for recovery.
func (s *swap) stranded(err error) error {
	return fmt.Errorf("%w; until then keep the files %s*: %w", errStranded, s.tempPath(), err)
}
