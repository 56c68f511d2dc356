package finding

import (
	"cmp"
	"slices"

	"hypervigilant/internal/store"
)

// Bounds on a ledger, which each message of a review carries.
const (
	maxDismissedInLedger = 100    // the newest are kept
	maxLedgerExtras      = 10_000 // bytes of quotes and fixes; the later findings go without
)

// ledgerState is the state that a finding has in a ledger, where a deletion closes nothing.
func ledgerState(f *store.Finding) store.FindingState {
	if f.Deleted {
		return store.FindingOpen
	}
	return f.State
}

// briefReview writes the next ledger.
func (tr *Tracker) briefReview(all []store.Finding, tree Tree) (text string, told func(*store.Tx) error, _ error) {
	ledger := Ledger{Serial: int(tr.serial.Add(1)), Format: ledgerFormat}
	var news []store.Finding // whose state the conversation does not have yet
	for _, f := range all {
		if !tr.holds(&f) {
			continue
		}
		state := ledgerState(&f)
		if state != f.Reviews[tr.review] {
			news = append(news, f)
		}
		if state == store.FindingOpen && f.Quote+f.Fix != "" && tree.closes(&f) {
			f.Quote, f.Fix = "", ""
		}
		switch state {
		case store.FindingOpen:
			ledger.Open = append(ledger.Open, tr.entry(f))
		case store.FindingDismissed:
			ledger.Dismissed = append(ledger.Dismissed, tr.entry(f))
		case store.FindingResolved:
		}
	}
	extras := 0
	for i := range ledger.Open {
		e := &ledger.Open[i]
		if extras += len(e.Quote) + len(e.Fix); extras > maxLedgerExtras {
			e.Quote, e.Fix = "", ""
		}
	}
	ledger.Dismissed = ledger.Dismissed[max(0, len(ledger.Dismissed)-maxDismissedInLedger):]
	text = ledgerMark + encode(ledger) + "\n"
	if len(ledger.Open) > 0 {
		text += "Call ResolveFinding for each open one that is fixed; the others stay open without being reported again. " +
			"One whose file is gone does not count: report it again if the problem has only moved.\n"
	}
	if len(ledger.Dismissed) > 0 {
		text += "A person declined the dismissed ones: do not raise them again.\n"
	}
	return text, func(tx *store.Tx) error {
		return amend(tx, news, func(f *store.Finding, was store.Finding) bool {
			if f.Reviews[tr.review] != was.Reviews[tr.review] {
				return false // a tool call has told the conversation something newer
			}
			tr.join(f, ledgerState(&was))
			return true
		})
	}, nil
}

// join makes a finding one of this tracker's. A review's conversation has it in the given state.
func (tr *Tracker) join(f *store.Finding, state store.FindingState) {
	if tr.review == "" {
		f.Watched = true
		return
	}
	if f.Reviews == nil {
		f.Reviews = map[string]store.FindingState{}
	}
	f.Reviews[tr.review] = state
}

// Restore takes in a review's ledger. A state that has changed in the ledger since this machine last
// saw it wins. Otherwise the state here does, and reaches the conversation with the next ledger.
func (tr *Tracker) Restore(ledger Ledger) error {
	tr.serial.Store(int64(max(ledger.Serial, ledger.lastReceipt)))
	if tr.serial.Load() == 0 {
		return tr.Forget()
	}
	return tr.update(func(all []store.Finding) (changed []store.Finding, _ error) {
		entries := slices.Concat(ledger.Open, ledger.Dismissed)
		for _, f := range all {
			if f.Reviews[tr.review] == store.FindingOpen && !slices.ContainsFunc(entries, func(e Entry) bool { return e.ID == f.ID }) {
				if tr.join(&f, store.FindingResolved); f.State != store.FindingDismissed {
					setState(&f, store.FindingResolved)
				}
				changed = append(changed, f)
			}
		}
		for i, e := range entries {
			state := store.FindingOpen
			if i >= len(ledger.Open) {
				state = store.FindingDismissed
			}
			f := store.Finding{Issue: e.Issue, State: state, Time: e.Time, Commit: e.Commit, Route: e.Route, Why: e.Why, Places: e.places()}
			if known := indexOf(all, e.ID); known >= 0 {
				f = tr.merge(all[known], f)
			}
			tr.join(&f, state)
			changed = append(changed, f)
		}
		return changed, nil
	})
}

// merge adds to a finding of this machine what a ledger says of it.
func (tr *Tracker) merge(ours, theirs store.Finding) store.Finding {
	lastSeen := cmp.Or(ours.Reviews[tr.review], store.FindingOpen)
	if theirs.State != lastSeen || !tr.holds(&ours) && ours.State == store.FindingResolved {
		setState(&ours, theirs.State)
		ours.Why = theirs.Why
	}
	if ours.State == store.FindingOpen && theirs.Places[0].Exact != "" && theirs.Places[0].Exact != ours.Places[0].Exact && tr.holds(&ours) {
		ours.Issue, ours.Places[0] = theirs.Issue, theirs.Places[0] // it was reported again elsewhere
	}
	ours.Severity = graver(ours.Severity, theirs.Severity)
	ours.Places = withPlace(ours.Places, theirs.Places[len(theirs.Places)-1])
	return ours
}

// Forget ends a review. The findings that nothing else has raised go with it.
func (tr *Tracker) Forget() error {
	return tr.store.Update(func(tx *store.Tx) error {
		all, err := tx.Findings()
		for _, f := range all {
			if err != nil || f.Reviews[tr.review] == "" {
				continue
			}
			if delete(f.Reviews, tr.review); f.Watched || len(f.Reviews) > 0 {
				err = tx.PutFindings(f)
			} else {
				err = tx.DropFinding(f.ID)
			}
		}
		return err
	})
}
