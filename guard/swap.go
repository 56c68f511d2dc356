package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"hypervigilant/internal/change"
	"hypervigilant/internal/drive"
	"hypervigilant/internal/event"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

var (
	errBusy     = errors.New("another program has it open for writing, so nothing was written; try once more, or describe the change in your reply")
	errStranded = errors.New("a save that came in the instant of the write could not be put back yet")
)

// linger is how long the old file is watched for a save that was already on its way to it.
var linger = 20 * time.Millisecond

// swap moves one write into place. Where the drive can exchange two files, the
// old one is looked at afterwards, so that no instant is left in which a save is lost.
type swap struct {
	store.Write
	dir    *diskFolder
	name   string
	events event.Sink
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
		err = s.copyMetadata(temp)
	}
	if err == nil {
		err = temp.Sync()
	}
	return errors.Join(err, temp.Close())
}

func (s *swap) copyMetadata(temp *os.File) error {
	old, err := s.dir.open(s.name)
	if err != nil {
		return errSaved
	}
	defer func() { _ = old.Close() }()
	info, err := old.Stat()
	if err != nil {
		return err
	}
	copyOwnership(old, temp)
	if now, err := temp.Stat(); err == nil && now.Mode() == info.Mode() {
		return nil // a drive without modes may refuse to set any
	}
	return temp.Chmod(info.Mode())
}

// move reports whether the write is in place, and otherwise why not.
func (s *swap) move() (happened bool, err error) {
	if s.Before == nil {
		if err = s.renameToNew(s.Temp, s.name); errors.Is(err, fs.ErrExist) {
			err = errSaved
		}
		return err == nil, err
	}
	wanted, err := s.moveAside()
	if errors.Is(err, errors.ErrUnsupported) {
		return s.overwrite()
	} else if err != nil {
		return false, err
	}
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

// moveAside gives the old file the temporary name. It reports whether a program asked to write to it meanwhile.
func (s *swap) moveAside() (wanted bool, err error) {
	release, err := s.leaseWhenFree(s.name)
	if err != nil {
		return false, err
	}
	defer func() { wanted = release() }()
	if !s.holds(s.name, s.Before) {
		return false, errSaved
	}
	checkpoint("checked")
	if s.After == nil {
		err = s.dir.rename(s.name, s.Temp)
	} else {
		err = s.dir.exchange(s.Temp, s.name)
	}
	checkpoint("moved")
	if errors.Is(err, fs.ErrNotExist) {
		err = errSaved
	}
	return false, err
}

// overwrite is for drives that cannot exchange: a save between its two steps is lost.
func (s *swap) overwrite() (happened bool, err error) {
	if !s.holds(s.name, s.Before) {
		return false, errSaved
	}
	err = s.dir.rename(s.Temp, s.name)
	return err == nil, err
}

// outcome tells from the disk whether an interrupted write happened.
func (s *swap) outcome() (happened bool, err error) {
	switch {
	case !s.dir.exists(s.Temp):
		return s.After != nil && !s.holds(s.name, s.Before), nil
	case s.Before == nil || s.holds(s.Temp, s.After):
		return false, nil
	case s.holds(s.Temp, s.Before):
		return true, nil
	}
	return false, s.putBack()
}

// putBack returns the person's file from the temporary name. If they have saved
// again since, that later save stays, and the earlier one is kept beside it.
func (s *swap) putBack() error {
	checkpoint("putting back")
	restored, err := s.restore()
	if err == nil && !restored {
		kept := s.name + ".saved-" + strings.TrimPrefix(s.Temp, selection.TempPrefix)
		if err = s.dir.rename(s.Temp, kept); err == nil {
			s.events(event.Event{Kind: event.Warning, Text: fmt.Sprintf(
				"%s was saved twice in the instant of a write; the earlier save is kept beside it as %s", s.Path, kept)})
		}
	}
	if err != nil {
		return fmt.Errorf("%w, and is in %s: %w", errStranded, s.tempPath(), err)
	}
	return nil
}

func (s *swap) restore() (restored bool, err error) {
	if s.After == nil {
		if err = s.renameToNew(s.Temp, s.name); errors.Is(err, fs.ErrExist) {
			return false, nil
		}
		return true, err
	}
	if !s.holds(s.name, s.After) {
		return false, nil
	}
	if err := s.dir.exchange(s.Temp, s.name); err != nil {
		return false, err
	}
	time.Sleep(linger)
	if s.holds(s.Temp, s.After) {
		return true, nil
	}
	return false, s.dir.exchange(s.Temp, s.name)
}

// renameToNew fails with fs.ErrExist rather than replace a file.
func (s *swap) renameToNew(from, to string) error {
	checkpoint("checked")
	defer checkpoint("moved")
	if err := s.dir.renameExclusive(from, to); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if s.dir.exists(to) {
		return fs.ErrExist
	}
	return s.dir.rename(from, to)
}

// holds reports whether a file is exactly a version. Nil is an absent file.
func (s *swap) holds(name string, version *change.Version) bool {
	if version == nil {
		return !s.dir.exists(name)
	}
	data, err := s.dir.read(name, nil, version.Size)
	return err == nil && change.Same(change.NewVersion(data), version)
}

// isUntouched reports that the old file is as it was, and that nobody has it open for writing.
func (s *swap) isUntouched(name string) bool {
	release, err := s.lease(name)
	if err != nil {
		return false
	}
	same := s.holds(name, s.Before)
	return !release() && same
}

// leaseWhenFree waits out a program that is just closing the file.
func (s *swap) leaseWhenFree(name string) (release func() (wanted bool), err error) {
	const tries, pause = 20, 5 * time.Millisecond
	for range tries {
		if release, err = s.lease(name); !errors.Is(err, errBusy) {
			break
		}
		time.Sleep(pause)
	}
	return release, err
}

func (s *swap) lease(name string) (release func() (wanted bool), err error) {
	// A network drive refuses leases in the words for a busy file.
	if drive.IsNetwork(path.Join(s.Root, path.Dir(s.Path))) {
		return noLease, nil
	}
	file, err := s.dir.open(name)
	if err != nil {
		return nil, errSaved
	}
	unlease, err := lease(file)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return func() bool {
		defer func() { _ = file.Close() }()
		return unlease()
	}, nil
}

func noLease() (wanted bool) { return false }

func (s *swap) tempPath() string { return path.Join(path.Dir(s.Path), s.Temp) }
