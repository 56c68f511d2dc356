package mcp

import (
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/secret"
)

const (
	// Only the end of a thread is shown.
	threadReplies = 2
	maxNoteBytes  = 2000
)

// answer is what every tool returns.
type answer struct {
	Outcome     string        `json:"outcome,omitempty" jsonschema:"of a review: clean, findings, empty or failed"`
	Pending     bool          `json:"pending,omitempty" jsonschema:"changes have not been reviewed yet, so more findings may come"`
	Note        string        `json:"note,omitempty" jsonschema:"what this answer does not cover, and what to do next"`
	Text        string        `json:"text,omitempty" jsonschema:"the reviewer's words"`
	Total       int           `json:"total,omitempty" jsonschema:"the number of findings on all pages"`
	Findings    []issue       `json:"findings,omitzero"`
	NotReviewed []change.Skip `json:"not_reviewed,omitempty"`
	NextCursor  string        `json:"next_cursor,omitempty" jsonschema:"there is more: give this to the findings tool as cursor"`

	failed bool
	isPage bool // it has been masked and cut already
}

// issue is a finding. Its path is from the project's root.
type issue struct {
	event.Issue
	State   string  `json:"state"`
	Changed bool    `json:"lines_changed,omitempty"`
	Thread  []reply `json:"thread,omitempty"`
}

type reply struct {
	From string `json:"from"`
	Text string `json:"text"`
}

func issueOf(l finding.Located) issue {
	f := issue{Issue: l.Issue, State: string(l.State), Changed: l.Changed}
	for _, r := range l.Thread[max(0, len(l.Thread)-threadReplies):] {
		f.Thread = append(f.Thread, reply{string(r.From), r.Text})
	}
	return f
}

func (a *answer) note(text string) { a.Note = strings.TrimSpace(a.Note + " " + text) }

func (a *answer) noteWithheld(findings int) {
	if findings > 0 {
		a.note("Left out, in files that are now closed to agents: " + display.Count(findings, "finding") + ".")
	}
}

// masked goes by today's rules, which may know a secret that those of a stored text did not. It comes
// before any cut, since half a secret would not be recognised.
func (a answer) masked(secrets *secret.Filter) answer {
	mask := func(path string, texts ...*string) {
		for _, text := range texts {
			*text = secrets.Mask(path, *text)
		}
	}
	mask("", &a.Text, &a.Note)
	a.Note = clip(a.Note)
	for i := range a.Findings {
		f := &a.Findings[i]
		if mask(f.Path, &f.Quote, &f.Fix); secret.HoldsMask(f.Fix) {
			f.Fix = "" // it would write the mask into the file
		}
		mask("", &f.Path, &f.Message)
		for j := range f.Thread {
			mask("", &f.Thread[j].Text)
		}
	}
	for i := range a.NotReviewed {
		mask("", &a.NotReviewed[i].Path, &a.NotReviewed[i].Reason)
	}
	return a
}

func clip(note string) string { return display.Clip(note, maxNoteBytes) }
