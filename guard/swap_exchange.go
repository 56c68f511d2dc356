package guard

import (
	"errors"
	"io"
	"io/fs"
)

// exchange makes the file and the temporary file change places. A drive that cannot
// do that at once gets three steps, none of which can replace a save:
//
//  1. The file moves aside.
//  2. The temporary file takes its name, unless a save has taken it.
//  3. The file that is aside takes the temporary name.
//
// The name is free between the first two. No deletion is reported, because a
// batch is read under the writes lock, and only after recovery.
func (s *swap) exchange() error {
	err := s.dir.exchange(s.Temp, s.name)
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if err = s.dir.rename(s.name, s.aside()); err == nil {
		checkpoint("aside")
		err = s.takeName(s.Temp)
	}
	if err != nil {
		if failed := s.returnAside(); failed != nil {
			return s.stranded(failed)
		} else if errors.Is(err, fs.ErrExist) {
			return errSaved
		}
		return err
	}
	checkpoint("placed")
	if err := s.dir.rename(s.aside(), s.Temp); err != nil {
		return s.stranded(err)
	}
	return nil
}

func (s *swap) aside() string { return s.Temp + "-aside" }

// mendExchange completes an interrupted exchange that got past its second step, and takes back any other.
func (s *swap) mendExchange() error {
	if !s.dir.exists(s.aside()) {
		return nil
	}
	if s.dir.exists(s.Temp) {
		if !s.dir.areAlike(s.Temp, s.name) {
			return s.returnAside()
		}
		// The second step made a link, and was stopped before it removed the first name.
		if err := s.dir.remove(s.Temp); err != nil {
			return err
		}
	}
	return s.dir.rename(s.aside(), s.Temp)
}

// returnAside takes back the first step. A save that found the name free stays. It may
// be just a line that was meant to be appended, so the file is then kept beside it.
func (s *swap) returnAside() error {
	if !s.dir.exists(s.aside()) {
		return nil
	}
	err := s.takeName(s.aside())
	if errors.Is(err, fs.ErrExist) {
		return s.keepBeside(s.dir, s.aside(), savedInTheInstant)
	}
	return err
}

// takeName gives a file the real name, or fails with fs.ErrExist if that is taken.
func (s *swap) takeName(from string) error {
	err := s.dir.renameExclusive(from, s.name)
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if err := s.copyToName(from); err != nil {
		if s.dir.exists(s.name) {
			return fs.ErrExist
		}
		return err
	}
	if s.holds(from, s.After) {
		return s.dir.remove(from)
	}
	return s.keepBeside(s.dir, from, savedInTheInstant) // a program that has it open does not write to the copy
}

// copyToName is for drives that have no hard links either.
func (s *swap) copyToName(from string) error {
	source, err := s.dir.open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	dropCache(source)
	target, err := s.dir.create(s.name, 0o600)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(source)
	if err == nil {
		_, err = target.Write(data)
	}
	if err = errors.Join(err, s.copyMetadata(source, target), target.Sync(), target.Close()); err != nil {
		return err
	}
	if !s.dir.areAlike(from, s.name) {
		return fs.ErrExist // one of the two was saved meanwhile
	}
	return nil
}
