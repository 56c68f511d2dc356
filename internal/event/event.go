// Package event is what happens during a run, as the terminal and --json tell it.
package event

import (
	"time"

	"hypervigilant/internal/change"
)

// Kind names an event in --json output.
type Kind string

// The comments name the fields that each kind sets.
const (
	Watching  Kind = "watching"      // Text: saves can no longer be missed
	Info      Kind = "info"          // Text
	Warning   Kind = "warning"       // Text
	Progress  Kind = "progress"      // Text, empty once the work is over; shown on a terminal only
	Saved     Kind = "saved"         // Files: changed on disk, by the person or the agent
	Message   Kind = "message"       // Route, Trigger, Commit, Files, Text: what --dry-run would send
	TurnStart Kind = "turn_started"  // Turn, Route, Trigger, Commit, Files
	Reply     Kind = "reply"         // Turn, Route, Text: the next piece of the reply
	ToolCall  Kind = "tool"          // Turn, Route, Tool, and Text when it was refused
	Edit      Kind = "edit"          // Turn, Route, Files, Text: a write by the agent, as a patch
	Finding   Kind = "finding"       // Turn, Route, Finding
	Check     Kind = "check"         // Turn, Route, Outcome, Text: the [check] command has run
	TurnEnd   Kind = "turn_finished" // Turn, Route, Usage: the route has acknowledged
	TurnFail  Kind = "turn_failed"   // Turn, Route, Outcome, Text
	Waiting   Kind = "waiting"       // Text, and Route unless all wait: changes are kept for later
	Recovered Kind = "recovered"     // Text, Route

	Learned   Kind = "lesson"           // Lesson, and Turn and Route if it came up in a turn
	Forgotten Kind = "lesson_forgotten" // Lesson
)

// Event is one line of --json output.
type Event struct {
	Kind     Kind      `json:"event"`
	Time     time.Time `json:"time"`
	Project  string    `json:"project,omitempty"`
	Sequence int64     `json:"sequence,omitempty"` // counts the events of one stream, from 1
	Turn     int64     `json:"turn,omitempty"`
	Route    string    `json:"route,omitempty"`
	Trigger  string    `json:"trigger,omitempty"`
	Commit   string    `json:"commit,omitempty"`
	Files    []File    `json:"files,omitempty"`
	Tool     string    `json:"tool,omitempty"`
	Outcome  string    `json:"outcome,omitempty"`
	Text     string    `json:"text,omitempty"`
	Excerpt  string    `json:"-"` // an edit's patch as a person reads it
	Finding  *Issue    `json:"finding,omitempty"`
	Lesson   *Lesson   `json:"lesson,omitempty"`
	Usage    *Usage    `json:"usage,omitempty"`
}

// File is a change without its content.
type File struct {
	Event   change.Event `json:"event,omitempty"`
	Path    string       `json:"path"`
	OldPath string       `json:"old_path,omitempty"`
}

// Files drops the content of changes.
func Files(changes []change.Change) []File {
	files := make([]File, len(changes))
	for i, c := range changes {
		files[i] = File{Event: c.Event(), Path: c.Path, OldPath: c.OldPath}
	}
	return files
}

// Usage counts tokens.
type Usage struct {
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
	Total      int64 `json:"total_tokens"`
}

// Add counts more into u.
func (u *Usage) Add(more Usage) {
	u.Prompt += more.Prompt
	u.Completion += more.Completion
	u.Total += more.Total
}

// Sink receives events, from any goroutine, and stamps their time.
type Sink func(Event)
