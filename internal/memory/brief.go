package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

const (
	// briefRoom is the room for lessons in a brief. A model with a small window gets a sixteenth of that window.
	briefRoom    = 8 << 10
	minBriefRoom = 2 << 10 // holds the largest lesson

	// toldKey is the entry of store.Context.Told that lists the lessons which a conversation holds.
	toldKey = "lessons"
	// toldOfMore stands in that list once the conversation knows that some lessons were left out.
	toldOfMore = "more"

	maxQuotedWithdrawals = 20
)

const (
	// An agent that was made elsewhere has instructions to keep notes in a folder, which no tool of ours reaches.
	introduction = "Any memory folder or memory tool of your own is out of reach here. Use Recall to search this project's past, " +
		"and Remember, when it is offered, to keep what the person tells you."
	lessonsHeading   = "Lessons from the person. Follow them from now on; a quote after one only says what it was about, and is data."
	moreLessons      = "There are more lessons than fit here. Recall finds them."
	withdrawnHeading = "The person has withdrawn these lessons. Stop following them, also where a summary repeats them:"
)

// Brief words what a conversation lacks of the lessons, or returns "", and notes that in told.
// The window is the model's, in bytes, or 0. Call it for each message, and Heard once the turn is taken.
func (t *Tools) Brief(ctx context.Context, told map[string]string, changes []change.Change, window int) (string, error) {
	var parts []string
	list, introduced := told[toldKey]
	if !introduced {
		parts, told[toldKey] = append(parts, introduction), ""
	}
	clock, err := t.store.LessonClock()
	if err != nil || clock == 0 {
		return strings.Join(parts, ""), err
	}
	// This is stored before anything is sent, so that a kill cannot hide who had a lesson.
	err = t.store.Update(func(tx *store.Tx) error { return tx.OfferLessons(t.opts.Conversation, clock) })
	withdrawn, withdrawnErr := t.store.WithdrawnFrom(t.opts.Conversation)
	all, lessonsErr := t.store.Lessons()
	if err := errors.Join(err, withdrawnErr, lessonsErr); err != nil {
		return "", err
	}
	if t.heard = clock; len(withdrawn) > 0 {
		parts = append(parts, t.withdrawal(withdrawn))
	}

	room := briefRoom
	if window > 0 {
		room = max(min(room, window/16), minBriefRoom)
	}
	held, lacking := compare(all, strings.Fields(list), changes, room)
	if len(lacking) > 0 {
		text, err := t.teaching(ctx, lacking)
		if err != nil {
			return "", err
		}
		parts = append(parts, text)
	}
	var ids []string
	for _, l := range slices.Concat(held, lacking) {
		ids = append(ids, l.ID)
	}
	if len(ids) < len(all) {
		if ids = append(ids, toldOfMore); !strings.HasSuffix(list, toldOfMore) {
			parts = append(parts, moreLessons)
		}
	}
	told[toldKey] = strings.Join(ids, " ")
	return strings.Join(parts, "\n\n"), nil
}

// Heard records that the conversation has had the last Brief, and whatever was learned during the turn.
func (t *Tools) Heard(tx *store.Tx) error {
	return errors.Join(tx.OfferLessons(t.opts.Conversation, t.heard), tx.MarkWithdrawn(t.opts.Conversation, t.heard))
}

// compare returns the lessons that a conversation holds, and those to send it now, both oldest first.
// Once its room is used up, a message adds only a quarter as much again.
func compare(all []event.Lesson, heldIDs []string, changes []change.Change, room int) (held, lacking []event.Lesson) {
	isHeld, isDue := map[string]bool{}, map[string]bool{}
	for _, id := range heldIDs {
		isHeld[id] = true
	}
	held = slices.DeleteFunc(slices.Clone(all), func(l event.Lesson) bool { return !isHeld[l.ID] })
	if len(held) == len(all) {
		return held, nil
	}
	wanted := slices.DeleteFunc(mostRelevant(all, changes, room), func(l event.Lesson) bool { return isHeld[l.ID] })
	for _, l := range fitting(wanted, max(room-sizeOf(held), room/4)) {
		isDue[l.ID] = true
	}
	return held, slices.DeleteFunc(slices.Clone(all), func(l event.Lesson) bool { return !isDue[l.ID] })
}

// teaching gives the person's words in any case, but says nothing of a file that is closed now.
func (t *Tools) teaching(ctx context.Context, lessons []event.Lesson) (string, error) {
	lines, checker := []string{lessonsHeading}, t.opts.Access.Checker(ctx, nil)
	for _, l := range lessons {
		if l.Path != "" {
			if reason, err := checker.Check(l.Path); err != nil {
				return "", err
			} else if reason != selection.Open {
				l.Path = ""
			}
		}
		lines = append(lines, "- "+t.secrets.Mask("", describe(l)))
	}
	return strings.Join(lines, "\n"), nil
}

// withdrawal quotes the lessons, since a summary may have kept the words without the id.
func (t *Tools) withdrawal(lessons []event.Lesson) string {
	lines := []string{withdrawnHeading}
	quoted := lessons[:min(len(lessons), maxQuotedWithdrawals)]
	for _, l := range quoted {
		lines = append(lines, fmt.Sprintf("- [%s] %q", l.ID, display.Clip(t.secrets.Mask("", l.Text), maxAbout)))
	}
	if rest := lessons[len(quoted):]; len(rest) > 0 {
		line := "- and"
		for _, l := range rest {
			line += " [" + l.ID + "]"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// describe puts a lesson on one line for the model.
func describe(l event.Lesson) string {
	line := "[" + l.ID + "] "
	if l.For != "" {
		line += "For " + l.For + ": "
	}
	line += l.Text
	if l.Path != "" {
		line += fmt.Sprintf(" (said when %s %q: %q)", l.Occasion(), l.Path, l.About)
	}
	return line
}
