// Package display shapes text for a reader: it counts, shortens, and spells out what a terminal would obey.
package display

import (
	"fmt"
	"strings"
)

// Count is "1 file" or "2 files", for a noun whose plural adds an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// CutMark follows a text that Clip has cut. It comes on top of maxBytes.
const CutMark = " […]"

// Clip cuts text that is longer than maxBytes, between two characters, and marks the cut.
func Clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + CutMark
}

// ClipLine is Clip for a text that must stand on one line. Each run of white space becomes one space.
func ClipLine(text string, maxBytes int) string {
	return Clip(strings.Join(strings.Fields(text), " "), maxBytes)
}
