package finding

import (
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/store"
)

// maxBriefed bounds each list in a message. Dismissals past it wait for the next one.
const maxBriefed = 30

// Brief is what a message to route says of findings: the open ones in the files that changed, and
// the dismissals that the route has not heard of. Run told once the route has taken the message.
// In a review it is the whole ledger instead.
func (tr *Tracker) Brief(route string, changes []change.Change) (text string, told func(*store.Tx) error, err error) {
	all, err := tr.store.Findings(tr.scope)
	if err != nil {
		return "", nil, err
	}
	if tr.scope != "" {
		return tr.ledgerText(all), func(*store.Tx) error { return nil }, nil
	}
	touched := make(map[string]bool, len(changes))
	for _, c := range changes {
		touched[c.Path], touched[c.From()] = true, true
	}
	var open, dismissed []store.Finding
	for _, f := range all {
		switch {
		case f.State == store.FindingOpen && touched[f.Path]:
			open = append(open, f)
		case f.State == store.FindingDismissed && (f.Route == route || touched[f.Path]) && !slices.Contains(f.Told, route):
			dismissed = append(dismissed, f)
		}
	}
	slices.SortStableFunc(open, func(x, y store.Finding) int { return Rank(y.Severity) - Rank(x.Severity) })
	dismissed = dismissed[:min(len(dismissed), maxBriefed)]
	text = list("Open findings in these files; call ResolveFinding for each that is fixed:", open) +
		list("A person dismissed these findings; do not raise them again:", dismissed)
	return text, func(tx *store.Tx) error { return tr.markTold(tx, route, dismissed) }, nil
}

func list(heading string, findings []store.Finding) string {
	if len(findings) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(heading + "\n")
	for _, f := range findings[:min(len(findings), maxBriefed)] {
		fmt.Fprintf(&text, "* %s %s %q line %d: %q", f.ID, f.Severity, f.Path, f.Line, f.Message)
		if f.Why != "" {
			fmt.Fprintf(&text, " Reason: %q", f.Why)
		}
		text.WriteByte('\n')
	}
	if more := len(findings) - maxBriefed; more > 0 {
		fmt.Fprintf(&text, "* and %d more\n", more)
	}
	return text.String()
}

func (tr *Tracker) markTold(tx *store.Tx, route string, briefed []store.Finding) error {
	if len(briefed) == 0 {
		return nil
	}
	all, err := tx.Findings(tr.scope)
	if err != nil {
		return err
	}
	var changed []store.Finding
	for _, f := range all {
		// A reason that changed during the turn is still news.
		if i := indexOf(briefed, f.ID); i >= 0 && briefed[i].Why == f.Why {
			f.Told = append(f.Told, route)
			changed = append(changed, f)
		}
	}
	return tx.PutFindings(tr.scope, changed...)
}
