package guard

import (
	"errors"
	"path"
	"time"

	"hypervigilant/internal/drive"
)

// takeLease is replaced by tests, to make a local disk lack leases.
var takeLease = lease

// isUntouched reports that the old file is as it was, and that nobody is seen to have it open for writing.
func (s *swap) isUntouched(name string) bool {
	release, err := s.leaseIfPossible(name)
	if err != nil {
		return false
	}
	same := s.holds(name, s.Before)
	return !release() && same
}

// mayStillBeWritten reports a temporary file that a program could have open from when it had the real name.
func (s *swap) mayStillBeWritten() bool {
	if !s.exposed || !s.dir.exists(s.Temp) {
		return false
	}
	release, err := s.lease(s.Temp)
	return err != nil || release()
}

// leaseWhenFree waits out a program that is just closing the file.
func (s *swap) leaseWhenFree(name string) (release func() (wanted bool), err error) {
	const tries, pause = 20, 5 * time.Millisecond
	for range tries {
		if release, err = s.leaseIfPossible(name); !errors.Is(err, errBusy) {
			break
		}
		time.Sleep(pause)
	}
	return release, err
}

func (s *swap) leaseIfPossible(name string) (release func() (wanted bool), err error) {
	if release, err = s.lease(name); errors.Is(err, errors.ErrUnsupported) {
		return func() bool { return false }, nil
	}
	return release, err
}

// lease fails with errBusy while a program has the file open for writing,
// and with errors.ErrUnsupported where that cannot be seen.
func (s *swap) lease(name string) (release func() (wanted bool), err error) {
	// A network drive refuses a lease with the same error as a busy file does.
	if drive.IsNetwork(path.Join(s.Root, path.Dir(s.Path))) {
		return nil, errors.ErrUnsupported
	}
	file, err := s.dir.open(name)
	if err != nil {
		return nil, errSaved
	}
	unlease, err := takeLease(file)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return func() bool {
		defer func() { _ = file.Close() }()
		return unlease()
	}, nil
}
