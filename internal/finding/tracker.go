// Package finding keeps the problems that the agent reports, until it resolves them or a person dismisses them.
package finding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"hypervigilant/internal/display"
	"hypervigilant/internal/event"
	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// The severities of a finding.
const (
	Error   = "error"
	Warning = "warning"
	Note    = "note"
)

const maxMessageBytes = 600

// ErrUnknown says that no finding has the given id.
var ErrUnknown = errors.New("there is no finding")

// Rank orders severities from 1 for a note upwards. Any other word is 0.
func Rank(severity string) int { return slices.Index([]string{Note, Warning, Error}, severity) + 1 }

func graver(a, b string) string {
	if Rank(a) > Rank(b) {
		return a
	}
	return b
}

// Tracker is the findings of one scope. It is safe for concurrent use.
type Tracker struct {
	store   *store.Store
	scope   string
	secrets *secret.Filter
	serial  atomic.Int64 // of the last ledger of a review
}

// NewTracker opens the findings of saves and commits, or with a scope those of the review of that name.
func NewTracker(st *store.Store, scope string, secrets *secret.Filter) *Tracker {
	return &Tracker{store: st, scope: scope, secrets: secrets}
}

// Open lists the open findings by place.
func (tr *Tracker) Open() ([]event.Issue, error) {
	all, err := tr.store.Findings(tr.scope)
	var open []event.Issue
	for _, f := range inState(all, store.FindingOpen) {
		open = append(open, f.Issue)
	}
	slices.SortFunc(open, func(x, y event.Issue) int {
		return cmp.Or(strings.Compare(x.Path, y.Path), x.Line-y.Line, strings.Compare(x.ID, y.ID))
	})
	return open, err
}

// Dismiss closes a finding for good. The agent learns why from its next message.
func (tr *Tracker) Dismiss(id, why string) (store.Finding, error) {
	return tr.change(id, func(f *store.Finding) {
		f.State, f.Why, f.Told = store.FindingDismissed, tr.clean(why), nil
	})
}

func (tr *Tracker) change(id string, edit func(*store.Finding)) (changed store.Finding, err error) {
	err = tr.update(func(all []store.Finding) ([]store.Finding, error) {
		i := indexOf(all, id)
		if i < 0 {
			return nil, fmt.Errorf("%w %q", ErrUnknown, id)
		}
		edit(&all[i])
		changed = all[i]
		return all[i : i+1], nil
	})
	return changed, err
}

// update stores the findings that edit returns, in one transaction with reading them all.
func (tr *Tracker) update(edit func(all []store.Finding) (changed []store.Finding, err error)) error {
	return tr.store.Update(func(tx *store.Tx) error {
		all, err := tx.Findings(tr.scope)
		if err != nil {
			return err
		}
		changed, err := edit(all)
		if err != nil {
			return err
		}
		return tx.PutFindings(tr.scope, changed...)
	})
}

// clean masks before it cuts, as half a secret has no shape.
func (tr *Tracker) clean(text string) string {
	return display.Clip(strings.ToValidUTF8(strings.TrimSpace(tr.secrets.Mask("", text)), ""), maxMessageBytes)
}

func indexOf(all []store.Finding, id string) int {
	return slices.IndexFunc(all, func(f store.Finding) bool { return f.ID == id })
}

func inState(all []store.Finding, state store.FindingState) []store.Finding {
	return slices.DeleteFunc(slices.Clone(all), func(f store.Finding) bool { return f.State != state })
}
