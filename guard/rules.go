package guard

import (
	"context"

	"hypervigilant/internal/selection"
)

// closedError is the selection's refusal, in words for the model.
type closedError selection.Reason

const errExcluded = closedError(selection.Excluded)

func (e closedError) Error() string {
	const goOn = "closed to you; go on without it"
	switch selection.Reason(e) {
	case selection.VersionControl:
		return "is git's metadata or that of another version control system, which is " + goOn
	case selection.State:
		return "is Hypervigilant's state, which is " + goOn
	case selection.Secret, selection.RenamedSecret, selection.Encrypted:
		return "may hold secrets, and so is " + goOn
	case selection.Excluded:
		return "is excluded by the person, and so is " + goOn
	case selection.Control:
		return "configures Hypervigilant, Letta or git, so only the person changes it; describe the change in your reply"
	case selection.Unignores:
		return "decides what you may read, so you can only append patterns without '!'; describe other changes in your reply"
	case selection.Sparse:
		return "exists in git, and a sparse checkout hides it, so it cannot be written; describe the change in your reply"
	default:
		return "is " + string(e) + ", and so is " + goOn
	}
}

// refuse is nil for an open path.
func refuse(reason selection.Reason, err error) error {
	if err != nil || reason == selection.Open {
		return err
	}
	return closedError(reason)
}

// protected says why a file that may be read may not be written.
func (g *Guard) protected(ctx context.Context, name string) error {
	return refuse(g.access.CheckWrite(ctx, name))
}

// protectedText says why a file may not go from one text to another.
func (g *Guard) protectedText(name, before, after string) error {
	return refuse(g.access.CheckText(name, before, after), nil)
}
