package finding

import (
	"slices"
	"strings"
	"unicode"
)

// The severities of a finding.
const (
	Error   = "error"
	Warning = "warning"
	Note    = "note"
)

// Severities lists them, the gravest first.
func Severities() []string { return []string{Error, Warning, Note} }

// Rank orders severities from 1 for a note upwards. Any other word is 0.
func Rank(severity string) int { return slices.Index([]string{Note, Warning, Error}, severity) + 1 }

func graver(a, b string) string {
	if Rank(a) > Rank(b) {
		return a
	}
	return b
}

// severityOf takes the words that other review tools use too. What it does not know is a warning.
func severityOf(given string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' }
	for word := range strings.FieldsFuncSeq(strings.ToLower(given), isSeparator) {
		switch word {
		case Error, "errors", "err", "critical", "crit", "fatal", "blocker", "blocking", "severe", "serious", "high", "major",
			"bug", "security", "vulnerability", "failure", "must-fix", "p0", "p1":
			return Error
		case Warning, "warn", "medium", "moderate":
			return Warning
		case Note, "notice", "info", "information", "informational", "low", "minor", "nit", "nitpick", "trivial", "style",
			"suggestion", "hint", "comment", "question", "p3", "p4":
			return Note
		}
	}
	return Warning
}
