// Package memory is what outlasts a conversation: the lessons that a person has taught, and the search of the past.
//
// A Memory adds and forgets lessons. Its Tools serves one attempt at a job: it words the lessons that the
// conversation lacks for the brief, and offers the tools Recall and Remember. Only a person makes a lesson,
// so nothing here takes one from a file, a commit or a reply.
package memory

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/glob"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// Bounds on the parts of a lesson, in bytes.
const (
	MaxText  = 1000
	maxGlob  = 200
	maxAbout = 200
)

// Memory is a project's lessons. It is safe for concurrent use.
type Memory struct {
	store   *store.Store
	secrets *secret.Filter
	events  event.Sink
}

// New returns the memory in a store. Events hears of each lesson that is added or forgotten.
func New(st *store.Store, secrets *secret.Filter, events event.Sink) *Memory {
	return &Memory{store: st, secrets: secrets, events: events}
}

// Add keeps a sentence that was meant as a lesson, for the files that a glob matches or, with "", for all.
func (m *Memory) Add(text, pattern string, source event.Source) (event.Lesson, bool, error) {
	return m.add(event.Lesson{Source: source}, text, pattern)
}

// Reword replaces a lesson by one on the same occasion. The old one goes only once the new one is kept.
func (m *Memory) Reword(id, text, pattern string) (event.Lesson, error) {
	all, err := m.store.Lessons()
	if err != nil {
		return event.Lesson{}, err
	}
	i := slices.IndexFunc(all, func(l event.Lesson) bool { return l.ID == id })
	if i < 0 {
		return event.Lesson{}, problem.Setup("Add the text as a new lesson.", "there is no lesson %q", id)
	}
	old := all[i]
	l, _, err := m.add(event.Lesson{Source: old.Source, Path: old.Path, About: old.About, Finding: old.Finding}, text, pattern)
	if err == nil && l.ID != id {
		_, err = m.Forget(id)
	}
	return l, err
}

func (m *Memory) add(l event.Lesson, text, pattern string) (_ event.Lesson, isNew bool, _ error) {
	l.For = strings.TrimSpace(pattern)
	if size := len(strings.TrimSpace(text)); size > MaxText {
		return l, false, problem.Setup("Say it in a sentence or two, or put a longer text in REVIEW.md.",
			"a lesson has at most %d bytes, and this one has %d", MaxText, size)
	}
	if l.Text = m.oneLine("", text, MaxText); l.Text == "" {
		return l, false, problem.Setup("Say what should hold from now on, in a sentence.", "the lesson is empty")
	}
	if err := m.checkGlob(l.For); err != nil {
		return l, false, problem.Setup("Give a glob from the project's root, such as 'docs/**' or '**/*.go'.", "%w", err)
	}
	return m.save(l)
}

func (m *Memory) checkGlob(pattern string) error {
	switch {
	case pattern == "":
		return nil
	case len(pattern) > maxGlob:
		return fmt.Errorf("the glob is longer than %d bytes", maxGlob)
	case display.Escape(m.secrets.Mask("", pattern)) != pattern:
		return errors.New("the glob holds a secret or a control character")
	}
	_, err := glob.Compile([]string{pattern})
	return err
}

// LearnFromDismissal keeps the reason for which findings were dismissed, if one was given.
func (m *Memory) LearnFromDismissal(reason string, dismissed []event.Issue) {
	if len(dismissed) == 0 {
		return
	}
	first := dismissed[0]
	l := event.Lesson{Source: event.FromDismissal, Path: first.Path, About: m.oneLine("", first.Message, maxAbout)}
	if len(dismissed) == 1 {
		l.Finding = first.ID
	}
	m.learn(l, reason)
}

// LearnFromRefusal keeps the reason for which a write was declined. The patch is masked.
func (m *Memory) LearnFromRefusal(reason, path, patch string) {
	// Each side gets half of the room, or a long removal would hide what was to replace it.
	var sides [2]strings.Builder
	_, hunks, _ := strings.Cut(patch, "\n@@")
	for line := range strings.Lines(hunks) {
		if side := strings.IndexByte("-+", line[0]); side >= 0 {
			sides[side].WriteString(line)
		}
	}
	about := m.oneLine(path, sides[0].String(), maxAbout/2) + " " + m.oneLine(path, sides[1].String(), maxAbout/2)
	m.learn(event.Lesson{Source: event.FromRefusal, Path: path, About: strings.TrimSpace(about)}, reason)
}

// learn only warns of a failure, since the dismissal or the refusal stands without its lesson.
func (m *Memory) learn(l event.Lesson, reason string) {
	if l.Text = m.oneLine("", reason, MaxText); l.Text == "" {
		return
	}
	if _, _, err := m.save(l); err != nil {
		m.events(event.Event{Kind: event.Warning, Text: fmt.Sprintf("%q was not kept as a lesson: %s", l.Text, problem.Lines(err))})
	}
}

func (m *Memory) save(l event.Lesson) (stored event.Lesson, isNew bool, err error) {
	l.Time = time.Now().Truncate(time.Millisecond)
	err = m.store.UpdateDurably(func(tx *store.Tx) error {
		stored, isNew, err = tx.AddLesson(l)
		return err
	})
	if errors.Is(err, store.ErrMemoryFull) {
		err = problem.New("Run `hypervigilant memory`, and `memory forget ID` for those that no longer matter.",
			"%w: it holds %d lessons, and none is dropped to make room", err, store.MaxLessons)
	}
	if err == nil && isNew {
		m.events(event.Event{Kind: event.Learned, Lesson: &stored})
	}
	return stored, isNew, err
}

// oneLine masks first, because a mask may depend on the lines, and a cut may split a secret.
func (m *Memory) oneLine(path, text string, maxBytes int) string {
	text = m.secrets.Mask(path, strings.ToValidUTF8(strings.TrimPrefix(text, "\uFEFF"), "\uFFFD"))
	return display.Clip(display.Escape(strings.Join(strings.Fields(text), " ")), maxBytes)
}

// Forget takes a lesson out of force. Each conversation that had it is told with its next message.
func (m *Memory) Forget(id string) (event.Lesson, error) {
	id = strings.ToLower(strings.Trim(id, "[] "))
	forgotten, err := m.forget(func(l event.Lesson) bool { return l.ID == id })
	if err != nil {
		return event.Lesson{}, err
	} else if len(forgotten) == 0 {
		return event.Lesson{}, problem.Setup("Run `hypervigilant memory` for the ids.", "there is no lesson %q", id)
	}
	return forgotten[0], nil
}

// ForgetDismissals forgets the reasons for which findings were dismissed, now that they are open again.
func (m *Memory) ForgetDismissals(reopened []event.Issue) error {
	_, err := m.forget(func(l event.Lesson) bool {
		return slices.ContainsFunc(reopened, func(f event.Issue) bool { return f.ID == l.Finding })
	})
	return err
}

func (m *Memory) forget(chosen func(event.Lesson) bool) (forgotten []event.Lesson, err error) {
	all, err := m.store.Lessons()
	for _, l := range all {
		if !chosen(l) {
			continue
		}
		if err := m.store.UpdateDurably(func(tx *store.Tx) error { return tx.ForgetLesson(l.ID) }); err != nil {
			return forgotten, err
		}
		m.events(event.Event{Kind: event.Forgotten, Lesson: &l})
		forgotten = append(forgotten, l)
	}
	return forgotten, err
}
