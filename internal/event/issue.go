package event

import "fmt"

// Issue is a finding as it is shown.
type Issue struct {
	ID       string `json:"id"`
	Path     string `json:"path"`
	Line     int    `json:"line"`               // 0 for the whole file
	EndLine  int    `json:"end_line,omitempty"` // 0 for a single line
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Quote    string `json:"quote,omitempty"` // the start of the lines, as they were when it was reported
	// Fix is whole lines, without a final line break, to put in the place of Line to LastLine.
	// It is empty when there is none, and once those lines have changed.
	Fix string `json:"fix,omitempty"`
	// Removed says that it is about lines which stood at Line, or with Line 0 about a deleted file.
	Removed bool `json:"removed,omitempty"`
	// Repeated is set in the event of a report whose finding was open already, and as grave.
	Repeated bool `json:"-"`
}

// LastLine is where the finding's lines end.
func (i Issue) LastLine() int { return max(i.Line, i.EndLine) }

// Place is the path with the first line, as editors and terminals link it.
func (i Issue) Place() string {
	if i.Line == 0 {
		return i.Path
	}
	return fmt.Sprintf("%s:%d", i.Path, i.Line)
}
