package ui

import (
	"fmt"

	"hypervigilant/internal/event"
)

// Lesson words a lesson on one line, with its id and where it came from.
func Lesson(l event.Lesson) string {
	line := "[" + l.ID + "] " + l.Text
	if l.For != "" {
		line += " (for " + l.For + ")"
	}
	if l.Path != "" {
		line += fmt.Sprintf(" (said when %s %s: %q)", l.Occasion(), l.Path, l.About)
	}
	if l.Source == event.FromMessage {
		line += " (the agent's words for your message)"
	}
	if l.Shared {
		line += " (shared)"
	}
	return line
}
