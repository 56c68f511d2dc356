package finding

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hypervigilant/internal/event"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// ledgerMark starts the line of a review's message that holds its ledger. Nothing else can
// start a line of our messages that way: patches, listings and quotes all have a prefix.
const ledgerMark = "Findings of this review so far: "

// ledgerFormat is what this build writes. The first release wrote no number.
const ledgerFormat = 2

// ErrNewerLedger means that a later release has written the review's findings.
var ErrNewerLedger = errors.New("a newer hypervigilant has written its findings")

// A Ledger is the findings of a review as its conversation holds them. Every message carries
// all of it, so the last message and the tool results after it are enough to rebuild them.
type Ledger struct {
	Serial    int     `json:"n"` // the highest is the newest, across a review's conversations
	Format    int     `json:"format,omitempty"`
	Open      []Entry `json:"open,omitempty"`
	Dismissed []Entry `json:"dismissed,omitempty"`

	lastReceipt int // may pass Serial: an attempt that is carried on takes a number and sends no ledger
}

// An Entry is a finding in a ledger.
type Entry struct {
	event.Issue
	Route  string        `json:"route"`
	Why    string        `json:"why,omitempty"`
	Time   time.Time     `json:"time,omitzero"`
	Commit string        `json:"commit,omitempty"`
	Places []store.Place `json:"places,omitempty"` // the first and the latest

	// Format 1 had these two hashes instead of Places.
	File string `json:"file,omitempty"`
	Text string `json:"text,omitempty"`
}

func (tr *Tracker) entry(f store.Finding) Entry {
	e := Entry{Issue: f.Issue, Route: tr.secrets.Mask("", f.Route), Why: f.Why, Time: f.Time, Commit: f.Commit}
	e.Path, e.Places = tr.secrets.Mask("", f.Path), slices.Compact([]store.Place{f.Places[0], f.Places[len(f.Places)-1]})
	for i := range e.Places {
		e.Places[i].Path = tr.secrets.Mask("", e.Places[i].Path)
		if e.Places[i].Path == e.Path {
			e.Places[i].Path = "" // the model pays for each word of a ledger
		}
	}
	if f.State == store.FindingDismissed {
		e.Fix, e.Quote = "", ""
	}
	return e
}

func (e Entry) places() []store.Place {
	if len(e.Places) == 0 {
		return []store.Place{{Path: e.Path, Line: e.Line, Lines: 1, File: e.File, Text: e.Text, Unique: true}}
	}
	places := slices.Clone(e.Places)
	for i := range places {
		if places[i].Path == "" {
			places[i].Path = e.Path
		}
	}
	return places
}

// encode gives one line of JSON, which stays readable when the finished message is masked.
func encode(value any) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and numbers always encode
	return secret.EscapeKeys(strings.TrimSpace(line.String()))
}

// decode reads the JSON at the start of text. It looks at the format first, as a newer one may differ in any way.
func decode(text string, into any) error {
	var head struct{ Format int }
	if json.NewDecoder(strings.NewReader(text)).Decode(&head) == nil && head.Format > ledgerFormat {
		return fmt.Errorf("%w: they have format %d, and this one reads up to %d", ErrNewerLedger, head.Format, ledgerFormat)
	}
	if err := json.NewDecoder(strings.NewReader(text)).Decode(into); err != nil {
		return fmt.Errorf("its findings are unreadable: %w", err)
	}
	return nil
}

// ReadLedger finds the ledger in a message that this program sent. Without one, Serial is 0.
func ReadLedger(message string) (ledger Ledger, err error) {
	for line := range strings.Lines(message) {
		if encoded, ok := strings.CutPrefix(line, ledgerMark); ok {
			err = decode(encoded, &ledger)
			break
		}
	}
	return ledger, err
}

// A receipt is the result of a review's tool call: what it did, and after which ledger.
type receipt struct {
	Serial    int  `json:"n"`
	Dismissed bool `json:"dismissed,omitempty"` // the report was taken for a finding that a person had dismissed
	Entry
}

// receipt starts the result of a call that took effect.
func (tr *Tracker) receipt(verb string, f store.Finding) string {
	if tr.review == "" {
		return verb + f.ID
	}
	e := tr.entry(f)
	if verb == resolved {
		e = Entry{Issue: event.Issue{ID: e.ID, Path: e.Path, Line: e.Line, Severity: e.Severity, Message: e.Message}, Route: e.Route}
	}
	return verb + encode(receipt{int(tr.serial.Load()), f.State == store.FindingDismissed, e})
}

// Replay applies the result that this program gave to a call of the named tool, unless the ledger holds it already.
func (l *Ledger) Replay(toolName, result string) error {
	verb, ours := map[string]string{ReportTool: recorded, ResolveTool: resolved}[toolName]
	encoded, done := strings.CutPrefix(result, verb)
	if !ours || !done {
		return nil
	}
	var r receipt
	if err := decode(encoded, &r); err != nil {
		return err
	}
	isIt := func(e Entry) bool { return e.ID == r.ID }
	if l.lastReceipt = max(l.lastReceipt, r.Serial); r.Serial < l.Serial || slices.ContainsFunc(l.Dismissed, isIt) {
		return nil
	}
	// The results of one step are listed in the model's order, which need not be the order they ran in.
	if i := slices.IndexFunc(l.Open, isIt); i >= 0 {
		r.Severity = graver(l.Open[i].Severity, r.Severity)
		l.Open = slices.Delete(l.Open, i, i+1)
	}
	if r.Dismissed {
		l.Dismissed = append(l.Dismissed, r.Entry)
	} else if verb == recorded {
		l.Open = append(l.Open, r.Entry)
	}
	return nil
}
