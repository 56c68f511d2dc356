package selection

import (
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Checker answers many questions from one reading of the rules. It is for one goroutine and one short task.
type Checker struct {
	*Access
	ctx     context.Context
	ignores bool // ignore rules apply
	listed  Listed
	asked   []string          // all the paths that will be asked about; nil when that is not known
	probed  map[string]probe  // by folder
	folders map[string]*rules // by folder
	renamed map[string]bool   // nil until it is needed
}

// Checker starts a reading of the rules. Listed may be nil.
func (a *Access) Checker(ctx context.Context, listed Listed) *Checker {
	return &Checker{Access: a, ctx: ctx, ignores: a.respectGitignore, listed: listed, probed: map[string]probe{}, folders: map[string]*rules{}}
}

// All is Check for a list, and must be the only question to c. With an error, all are Unknown.
func (c *Checker) All(paths []string) ([]Reason, error) {
	c.asked = paths
	c.probeAbove(paths)
	reasons := make([]Reason, len(paths))
	for i, name := range paths {
		var err error
		if reasons[i], err = c.Check(name); err != nil {
			return slices.Repeat([]Reason{Unknown}, len(paths)), err
		}
	}
	return reasons, nil
}

// Check says why a file or, with a final slash, a folder is closed. With an error it is Unknown.
func (c *Checker) Check(given string) (Reason, error) {
	name, isFolder := strings.CutSuffix(given, "/")
	if reason := c.private(name); reason != Open {
		return reason, nil
	}
	if c.IsSecret(given) {
		return Secret, nil
	}
	r, err := c.rulesIn(parentOf(name))
	if err != nil {
		return Unknown, err
	}
	if name == "." {
		return Open, nil
	}
	if r.closed != Open && (r.closed != Secret || !c.IsAllowed(name)) {
		return r.closed, nil
	}
	if !isFolder {
		if reason, err := c.hiddenSecret(r, name); reason != Open {
			return reason, err
		}
	}
	if ignored, err := c.isIgnored(r, name, isFolder); err != nil {
		return Unknown, err
	} else if ignored {
		return Ignored, nil
	}
	if c.Excludes(given) {
		return Excluded, nil
	}
	return Open, nil
}

// hiddenSecret recognises the secret files that have an ordinary name.
func (c *Checker) hiddenSecret(r *rules, name string) (Reason, error) {
	if err := c.loadRenamed(); err != nil {
		return Unknown, err
	}
	reason := Open
	if len(c.renamed) > 0 && c.renamed[norm.NFC.String(name)] {
		reason = RenamedSecret
	} else if r.encrypts(name) {
		reason = Encrypted
	}
	if reason != Open && c.IsAllowed(name) {
		return Open, nil
	}
	return reason, nil
}

func (c *Checker) loadRenamed() error {
	if c.renamed != nil {
		return nil
	}
	paths, err := c.store.RenamedSecrets()
	if err != nil {
		return err
	}
	c.renamed = make(map[string]bool, len(paths))
	for _, name := range paths {
		c.renamed[norm.NFC.String(name)] = true
	}
	return nil
}

// parentOf is path.Dir for a path that is already clean.
func parentOf(name string) string {
	if dir, _ := path.Split(name); dir != "" {
		return dir[:len(dir)-1]
	}
	return "."
}
