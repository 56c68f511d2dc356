package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"hypervigilant/internal/diff"
	"hypervigilant/internal/event"
)

// What the person is told about two versions of a file. Each takes the file's path, and that of the other version.
const (
	savedInTheInstant = "%s was saved in the instant of a write by the agent; the version before that save is kept as %s, so compare the two"
	savedTooLate      = "%s was saved by a program that had it open since before the agent's write; that save is kept as %s, so compare the two"
)

// outcome tells from the disk whether an interrupted write happened, and puts back a save that it displaced.
func (s *swap) outcome() (happened bool, err error) {
	if err := s.mendExchange(); err != nil {
		return false, s.stranded(err)
	}
	s.exposed = s.Before != nil
	switch {
	case !s.dir.exists(s.Temp):
		return s.After != nil && !s.holds(s.name, s.Before), nil
	case s.Before == nil:
		return s.holds(s.name, s.After), nil // a link has both names for a moment
	case s.holds(s.Temp, s.After):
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
		err = s.keepBeside(s.dir, s.Temp, savedInTheInstant)
	}
	if err != nil && !errors.Is(err, errStranded) {
		return s.stranded(err)
	}
	return err
}

// restore reports false when the real name holds a later save, and the temporary file the earlier one.
func (s *swap) restore() (restored bool, err error) {
	if s.After == nil {
		if err = s.takeName(s.Temp); errors.Is(err, fs.ErrExist) {
			return false, nil
		}
		return true, err
	}
	if !s.holds(s.name, s.After) {
		return false, nil
	}
	if err = s.exchange(); err == nil {
		time.Sleep(linger)
		if s.holds(s.Temp, s.After) {
			return true, nil
		}
		err = s.exchange() // the agent's version was saved over, too
	}
	if errors.Is(err, errSaved) {
		err = nil
	}
	return false, err
}

// keepBeside gives a version a name of its own beside the file, and tells the person.
// It is renamed and not copied, so a program that has it open goes on writing to it.
func (s *swap) keepBeside(from *diskFolder, name, warning string) error {
	kept := fmt.Sprintf("%.*s.saved-%s", maxKeptName, s.name, randomName())
	if err := from.renameInto(name, s.dir, kept); err != nil {
		return err
	}
	s.events(event.Event{Kind: event.Warning, Text: fmt.Sprintf(warning, diff.Quote(s.Path), diff.Quote(path.Join(path.Dir(s.Path), kept)))})
	return nil
}

// maxKeptName is how many characters of any script leave room for the suffix in a name of 255 bytes.
const maxKeptName = 59
