package review

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/event"
	"hypervigilant/internal/problem"
)

// This file accounts for every changed file: it is reviewed, or named with the reason why not.

const notReached = "the review failed before it was done with this file"

// describeSubject lists the selected files, and names those that will not be shown to the agent.
func (r *Review) describeSubject() {
	r.report.Changed = r.subject.Total
	for _, f := range event.Files(r.subject.Changes) {
		f.Path, f.OldPath = r.shownPath(f.Path), r.shownPath(f.OldPath)
		r.report.Files = append(r.report.Files, f)
	}
	for _, s := range r.subject.Skipped {
		r.skip(s.Path, s.Reason)
	}
	for _, path := range r.subject.Unselected {
		r.skip(path, r.subject.scope.whyNot(path))
	}
	for _, c := range r.subject.Changes {
		if cmp.Or(c.New, c.Old).Binary {
			r.skip(c.Path, "a binary file")
		}
	}
}

func (r *Review) shownPath(path string) string { return r.secrets.Mask("", r.fromTop(path)) }

// skip keeps the first reason that a file is given.
func (r *Review) skip(path, reason string) {
	if !r.skipped[path] {
		r.skipped[path] = true
		r.report.Skipped = append(r.report.Skipped, change.Skip{Path: r.shownPath(path), Reason: reason})
	}
}

// checkReadable fails if selected text cannot be shown, since a review that went on would pass it unread.
func (r *Review) checkReadable() error {
	s := r.subject
	if s.Truncated {
		return problem.New(narrow, "the range is too large: its files hold more than %d MiB of text", change.MaxBatchText>>20)
	}
	var failure error
	if hidden := slices.DeleteFunc(slices.Clone(s.Unselected), func(path string) bool { return !s.scope.hides(path) }); len(hidden) > 0 {
		failure = problem.New("Commit the exclusion on its own, ahead of these changes. To send them after all, give the earlier configuration as --config.",
			"these changes both exclude and change %s, which was selected before", r.nameFirst(hidden))
	}
	if unsure := slices.DeleteFunc(slices.Clone(s.Unselected), func(path string) bool { return !s.scope.mayHide(path) }); len(unsure) > 0 {
		failure = problem.New("Commit the repair of the configuration on its own, ahead of these changes.",
			"the configuration before these changes is invalid, so there is no telling whether it selected %s: %v", r.nameFirst(unsure), s.scope.unreadable)
	}
	var turned []string
	for _, c := range s.Changes {
		if c.Old != nil && c.New != nil && !c.Old.Binary && c.Old.Size > 0 && c.New.Binary {
			turned = append(turned, c.Path)
		}
	}
	if len(turned) > 0 {
		failure = errors.Join(failure, problem.New("Make it text again. If it is meant to be binary, add it to exclude in a change of its own.",
			"%s was text and is now binary, so its change cannot be shown", r.nameFirst(turned)))
	}
	return failure
}

func (r *Review) nameFirst(paths []string) string {
	text := diff.Quote(r.shownPath(paths[0]))
	if len(paths) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(paths)-1)
	}
	return text
}

// skipUnfinished names the files that a failed review did not get through.
func (r *Review) skipUnfinished(changes []change.Change) {
	for _, c := range changes {
		r.skip(c.Path, notReached)
	}
}
