// Package problem pairs an error with its cure.
package problem

import (
	"errors"
	"fmt"
	"strings"
)

// Problem is a failure that a person can put right.
type Problem struct {
	Err   error
	Cure  string // what to do next, in one sentence
	Setup bool   // wrong usage or configuration: trying again cannot help, and the exit code is 2
}

func (p *Problem) Error() string { return p.Err.Error() }
func (p *Problem) Unwrap() error { return p.Err }

// New formats a failure like fmt.Errorf and adds its cure.
func New(cure, format string, args ...any) error {
	return &Problem{Err: fmt.Errorf(format, args...), Cure: cure}
}

// Setup is New for wrong usage or configuration.
func Setup(cure, format string, args ...any) error {
	return &Problem{Err: fmt.Errorf(format, args...), Cure: cure, Setup: true}
}

// Cure returns the cure that err carries, if any.
func Cure(err error) string {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Cure
	}
	return ""
}

// Sentences is a failure followed by its cure.
func Sentences(err error) string {
	return strings.TrimSpace(strings.TrimSuffix(err.Error(), ".") + ". " + Cure(err))
}

// Lines is a failure with its cure on a line of its own.
func Lines(err error) string { return strings.TrimSpace(err.Error() + "\n" + Cure(err)) }

// IsSetup reports whether err comes from wrong usage or configuration.
func IsSetup(err error) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && p.Setup
}
