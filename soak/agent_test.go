//go:build linux

package soak

import (
	"regexp"
	"slices"
	"strings"

	"hypervigilant/internal/testkit/standin"
)

// Every line of every file is "line ID WORD", and no ID is written twice.
var (
	anyLine   = regexp.MustCompile(`line (\S+) (?:the|teh)`)
	addedTypo = regexp.MustCompile(`(?m)^\+\+\+ b/(\S+)\n(?:[-+ @].*\n)*?\+(line \S*(\d) teh)$`)
)

// fixTypos is the scripted agent. It corrects the first typo that a patch adds: with Edit, or, where the
// line's ID is odd, by reading the file and writing all of it, which must fail if a save came between.
func fixTypos(r standin.Request) standin.Step {
	typo, results := addedTypo.FindStringSubmatch(r.Prompt()), r.Results()
	if typo == nil || !slices.Contains(r.ToolNames(), "Edit") {
		return standin.Say("Nothing to fix.")
	}
	path, line, rewrite := typo[1], typo[2], strings.ContainsAny(typo[3], "13579")
	switch {
	case len(results) == 0 && rewrite:
		return standin.Use("Read", map[string]string{"file_path": path})
	case len(results) == 0:
		return standin.Use("Edit", map[string]string{"file_path": path, "old_string": line, "new_string": corrected(line)})
	case len(results) == 1 && rewrite && strings.Contains(results[0], line):
		lines := anyLine.FindAllString(results[0], -1)
		return standin.Use("Write", map[string]string{"file_path": path, "content": corrected(strings.Join(lines, "\n") + "\n")})
	}
	return standin.Say("Done.")
}

func corrected(text string) string { return strings.ReplaceAll(text, " teh", " the") }
