package event

import "time"

// Source says where a lesson came from.
type Source string

// Each source is something that the person did.
const (
	FromCommand   Source = "command"   // `memory add`
	FromDismissal Source = "dismissal" // the reason for dismissing a finding
	FromRefusal   Source = "refusal"   // the reason for declining a write
	FromMessage   Source = "message"   // the agent's Remember, in a turn on the person's message
)

// Lesson is something that the person has said once, and that holds in every later conversation.
type Lesson struct {
	ID     string    `json:"id"`
	Text   string    `json:"text"`
	For    string    `json:"for"` // a glob; "" is the whole project
	Source Source    `json:"source"`
	Time   time.Time `json:"time"`

	Path    string `json:"path,omitempty"`    // of the dismissed finding or the declined write
	About   string `json:"about,omitempty"`   // that finding's message, or that write's changed lines: not the person's words
	Finding string `json:"finding,omitempty"` // the dismissed finding's id, if there was just one
	Shared  bool   `json:"shared,omitempty"`  // it was appended to REVIEW.md
}

// Occasion words what the person was doing, or is "" for a lesson that stands alone.
func (l Lesson) Occasion() string {
	switch l.Source {
	case FromDismissal:
		return "dismissing a finding on"
	case FromRefusal:
		return "declining a write to"
	default:
		return ""
	}
}
