package finding

import (
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/store"
)

// maxBriefed bounds each list in a message. Dismissals past it wait for the next one.
const maxBriefed = 30

// Brief is what a message to route says of findings: the open ones in the files that changed, those that
// a deletion has closed, and the dismissals that the route has not heard of. Their lines are those of the
// changes' new versions. Run told once the route has taken the message. In a review it is the whole ledger instead.
func (tr *Tracker) Brief(route string, tree Tree) (text string, told func(*store.Tx) error, err error) {
	all, err := tr.store.Findings()
	if err != nil {
		return "", nil, err
	}
	if tr.review != "" {
		return tr.briefReview(all, tree)
	}
	v := tr.view(tree)
	var open, closed, dismissed []store.Finding
	for i := range all {
		f := &all[i]
		touched := slices.ContainsFunc(pathsOf(f), v.touches)
		switch {
		case f.State == store.FindingDismissed && (f.Route == route || touched) && !slices.Contains(f.Told, route):
			if !tree.closes(f) {
				dismissed = append(dismissed, *f)
			}
		case touched && (f.State == store.FindingOpen || f.Deleted):
			if l := v.located(f); l.IsOpen() {
				open = append(open, l.Finding)
			} else if f.Deleted && v.lacks(f.Path) && v.had(f) {
				closed = append(closed, *f)
			}
		}
	}
	slices.SortStableFunc(open, func(x, y store.Finding) int { return Rank(y.Severity) - Rank(x.Severity) })
	dismissed = dismissed[:min(len(dismissed), maxBriefed)]
	text = list("Open findings in these files; call ResolveFinding for each that is fixed:", open) +
		list("These findings closed because their file was deleted; report again any whose problem has only moved:", closed) +
		list("A person dismissed these findings; do not raise them again:", dismissed)
	return text, func(tx *store.Tx) error { return markTold(tx, route, dismissed) }, nil
}

func list(heading string, findings []store.Finding) string {
	if len(findings) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(heading + "\n")
	for _, f := range findings[:min(len(findings), maxBriefed)] {
		fmt.Fprintf(&text, "* %s %s %s: %q", f.ID, f.Severity, describePlace(f), f.Message)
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

// describePlace words a finding's place for the model.
func describePlace(f store.Finding) string {
	switch {
	case f.Removed && isWhole(&f):
		return fmt.Sprintf("the deleted file %q", f.Path)
	case f.Removed:
		return fmt.Sprintf("%q, lines removed at line %d", f.Path, f.Line)
	case isWhole(&f):
		return fmt.Sprintf("%q as a whole", f.Path)
	case f.EndLine > 0:
		return fmt.Sprintf("%q lines %d-%d", f.Path, f.Line, f.EndLine)
	}
	return fmt.Sprintf("%q line %d", f.Path, f.Line)
}

func markTold(tx *store.Tx, route string, briefed []store.Finding) error {
	return amend(tx, briefed, func(f *store.Finding, was store.Finding) bool {
		f.Told = append(f.Told, route)
		return f.State == was.State && f.Why == was.Why // a reason that changed during the turn is still news
	})
}

// amend edits the findings that a message has listed, as they stand now that it was taken.
func amend(tx *store.Tx, listed []store.Finding, edit func(f *store.Finding, was store.Finding) (changed bool)) error {
	if len(listed) == 0 {
		return nil
	}
	all, err := tx.Findings()
	if err != nil {
		return err
	}
	var changed []store.Finding
	for _, was := range listed {
		if i := indexOf(all, was.ID); i >= 0 && edit(&all[i], was) {
			changed = append(changed, all[i])
		}
	}
	return tx.PutFindings(changed...)
}
