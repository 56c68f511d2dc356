// Package finding keeps the problems that the agent reports, until it resolves them or a person dismisses them.
//
// A finding belongs to its text, and not to a trigger or a branch. It remembers the places where that
// text has been seen (text.go), and one function says where it is in any tree of files, or that the
// tree never had it (locate.go). Everything else is built on that: listing what is open here (list.go),
// remembering new places as changes come in (follow.go), and the agent's two tools (tools.go).
// A review also keeps its findings in its conversation, as a ledger (ledger.go).
package finding

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"hypervigilant/internal/display"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

const (
	maxMessageBytes = 600
	maxReplyBytes   = 4000
	maxThread       = 20 // the newest replies are kept
)

// ErrUnknown says that no finding has the given id.
var ErrUnknown = errors.New("there is no finding")

// Tracker is a project's findings, or those of one review among them. It is safe for concurrent use.
type Tracker struct {
	store   *store.Store
	review  string
	secrets *secret.Filter

	serial   atomic.Int64 // of the review's last ledger
	stagedOn string       // see JudgeStaged
}

// NewTracker opens all findings or, given the name of a review, those that it has raised.
func NewTracker(st *store.Store, review string, secrets *secret.Filter) *Tracker {
	return &Tracker{store: st, review: review, secrets: secrets}
}

// Dismiss closes a finding for good. The agent learns why from its next message.
func (tr *Tracker) Dismiss(id, why string) (store.Finding, error) {
	return tr.change(id, func(f *store.Finding) {
		reason := tr.clean(why, maxMessageBytes)
		if f.State == store.FindingDismissed && f.Why == reason {
			return
		}
		setState(f, store.FindingDismissed)
		f.Why = reason
		addReply(f, store.Person, reason)
	})
}

// Reopen takes back a dismissal or a resolution.
func (tr *Tracker) Reopen(id string) (store.Finding, error) {
	return tr.change(id, func(f *store.Finding) { setState(f, store.FindingOpen) })
}

// Resolve closes a finding that a turn of the history has fixed without the agent. Undoing that turn reopens it.
func (tr *Tracker) Resolve(id string, turn int64) (store.Finding, error) {
	return tr.change(id, func(f *store.Finding) {
		setState(f, store.FindingResolved)
		f.ResolvedBy = turn
	})
}

// ReopenResolvedBy takes back the resolutions of a turn, and returns those findings.
func (tr *Tracker) ReopenResolvedBy(turn int64) ([]store.Finding, error) {
	return tr.changeEach(func(f *store.Finding) bool {
		if f.ResolvedBy != turn || turn == 0 {
			return false
		}
		setState(f, store.FindingOpen)
		return true
	})
}

// Reply adds to a finding's thread. The text is masked and bounded.
func (tr *Tracker) Reply(id string, from store.Author, text string) (store.Finding, error) {
	return tr.change(id, func(f *store.Finding) {
		addReply(f, from, tr.clean(text, maxReplyBytes))
	})
}

func addReply(f *store.Finding, from store.Author, text string) {
	if text != "" {
		f.Thread = append(f.Thread[max(0, len(f.Thread)+1-maxThread):], store.Reply{Time: now(), From: from, Text: text})
	}
}

func now() time.Time { return time.Now().Truncate(time.Second) }

// setState also forgets what went with the state before.
func setState(f *store.Finding, state store.FindingState) {
	f.State, f.Why, f.Told, f.ResolvedBy, f.Deleted, f.Unmerged = state, "", nil, 0, false, nil
}

// holds reports whether a finding is one of this tracker's.
func (tr *Tracker) holds(f *store.Finding) bool { return tr.review == "" || f.Reviews[tr.review] != "" }

// change edits the finding with that id.
func (tr *Tracker) change(id string, edit func(*store.Finding)) (changed store.Finding, err error) {
	err = tr.store.Update(func(tx *store.Tx) error {
		found, err := tx.FindingsWith(id)
		if err != nil {
			return err
		} else if len(found) == 0 || !tr.holds(&found[0]) {
			return fmt.Errorf("%w %q", ErrUnknown, id)
		}
		changed = found[0]
		edit(&changed)
		return tx.PutFindings(changed)
	})
	return changed, err
}

// changeEach stores and returns those of the tracker's findings that edit says it has changed.
func (tr *Tracker) changeEach(edit func(*store.Finding) bool) (changed []store.Finding, err error) {
	err = tr.update(func(all []store.Finding) ([]store.Finding, error) {
		for i := range all {
			if tr.holds(&all[i]) && edit(&all[i]) {
				changed = append(changed, all[i])
			}
		}
		return changed, nil
	})
	return changed, err
}

// update stores the findings that edit returns, in one transaction with reading them all.
func (tr *Tracker) update(edit func(all []store.Finding) (changed []store.Finding, err error)) error {
	return tr.store.Update(func(tx *store.Tx) error {
		all, err := tx.Findings()
		if err != nil {
			return err
		}
		changed, err := edit(all)
		if err != nil {
			return err
		}
		return tx.PutFindings(changed...)
	})
}

// clean masks before it cuts, as half a secret would not be recognised.
func (tr *Tracker) clean(text string, maxBytes int) string {
	return display.Clip(strings.ToValidUTF8(strings.TrimSpace(tr.secrets.Mask("", text)), ""), maxBytes)
}

func indexOf(all []store.Finding, id string) int {
	return slices.IndexFunc(all, func(f store.Finding) bool { return f.ID == id })
}
