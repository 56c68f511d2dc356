package guard

import (
	"errors"

	"hypervigilant/internal/secret"
)

var (
	errHoldsMask  = errors.New("a write cannot hold " + secret.Placeholder + ", which stands for text that you cannot see; use Edit on the text around it")
	errHasToken   = errors.New("this would lose a masked token or private key; use Edit on the text around it")
	errMovesMask  = errors.New("this would add, hide or uncover text that looks like a secret; use a placeholder such as YOUR_TOKEN, and leave masked text and its label alone")
	errNoOneToAsk = errors.New("this would remove a masked value, which needs the person's approval, and there is no terminal to ask on; " +
		"use Edit on the text around it, or describe the change in your reply")
)

// A maskChange says what a write does to the values that only their key marks as secret.
type maskChange struct{ adds, removes bool }

// checkMasks applies the rules on secrets to putting replacement in the place of each match. A write may add
// a value that only its key marks, and may remove one if a person can be asked. Every other secret must
// stay as it is, and stay masked.
func (g *Guard) checkMasks(file *target, matches []match, replacement string) (maskChange, error) {
	kept, removed := file.secretsAfter(matches, len(replacement))
	switch {
	case holdsToken(removed):
		return maskChange{}, errHasToken
	case len(removed) > 0 && g.opts.Asker == nil:
		return maskChange{}, errNoOneToAsk
	}
	var added []secret.Span
	for _, s := range g.opts.Secrets.Find(file.path, file.replaced(matches, replacement)) {
		if len(kept) > 0 && s == kept[0] {
			kept = kept[1:]
		} else {
			added = append(added, s)
		}
	}
	if len(kept) > 0 || holdsToken(added) {
		return maskChange{}, errMovesMask
	}
	return maskChange{adds: len(added) > 0, removes: len(removed) > 0}, nil
}
