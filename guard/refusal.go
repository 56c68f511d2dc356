package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"hypervigilant/internal/diff"
)

// A refusal is worded for the model: the cause, then a semicolon and what to do instead.

const (
	maxNameShown = 500
	maxRefusal   = 2000
)

// savedMeanwhile is errSaved for a person.
const savedMeanwhile = "was saved at that very moment"

// about names the subject of an error.
func about(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err // the path on this machine is none of the model's business
	}
	return fmt.Errorf("%s: %w", diff.Quote(clip(name, maxNameShown)), err)
}

// forModel masks and bounds an error, which may repeat a file's name or the model's own arguments.
func (g *Guard) forModel(err error) error {
	return errors.New(clip(g.opts.Secrets.Mask("", err.Error()), maxRefusal))
}

// forPerson keeps the cause of a refusal, and drops the advice.
func (g *Guard) forPerson(err error) error {
	switch {
	case err == nil, errors.Is(err, ErrLinesChanged), errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, errSaved):
		return errors.New("the file " + savedMeanwhile)
	}
	cause, _, _ := strings.Cut(g.forModel(err).Error(), "; ")
	return errors.New(strings.Replace(cause, "closed to you", "closed to the agent", 1))
}
