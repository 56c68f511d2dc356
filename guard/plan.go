package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/secret"
)

var (
	errHoldsMask = errors.New("a write cannot hold " + secret.Placeholder + ", which stands for text that you cannot see; use Edit on the text around it")
	errHasSecret = errors.New("holds masked secrets, which Write would lose; use Edit on the text around them")
	errMovesMask = errors.New("this would add, hide or uncover text that looks like a secret; use a placeholder such as YOUR_TOKEN, and leave masked text and its label alone")
	errUnseen    = errors.New("exists, and you have not read all of it in this turn; Read it first, or use Edit")
	errSaved     = errors.New("the person has saved it since you saw it, so nothing was written; Read it again")
	errVanished  = errors.New("the person has deleted or moved it since you saw it, so nothing was written; leave it so")
	errNoMatch   = errors.New("old_string is not in it; Read the file, and copy the text exactly, without line numbers or masked text")
	errNoChange  = errors.New("already has this text, so there is nothing to write")
	errNotText   = errors.New("this would make it binary or change its encoding; write plain text")
	errOverLimit = fmt.Errorf("this would take it past %d MiB; write less", maxFile>>20)
	errLocked    = errors.New("is read-only on disk; describe the change in your reply")
	errBadName   = errors.New("a new file's name cannot hold control characters; choose a plain one")
)

// plan is a write that every rule allows, worked out from the file as it is now.
type plan struct {
	path          string
	before, after *change.Version
	newFolders    int
	patch         string // masked
	replaces      bool   // the agent supplied all of the file's text
}

// target is a file that may be written.
type target struct {
	*document
	path       string
	newFolders int
}

func (t *Turn) target(ctx context.Context, given string, mayCreate bool) (*target, error) {
	at, err := t.view.locate(ctx, given)
	if err != nil {
		return nil, err
	}
	defer at.dir.close()
	if err := t.guard.protected(ctx, at.path); err != nil {
		return nil, about(at.path, err)
	}
	if at.isLocked() {
		return nil, about(at.path, errLocked)
	}
	if at.missing == 0 || !mayCreate {
		doc, err := t.guard.load(at)
		return &target{document: doc, path: at.path}, err
	}
	if strings.ContainsFunc(at.path, unicode.IsControl) {
		return nil, about(at.path, errBadName)
	}
	if strings.HasSuffix(given, "/") {
		return nil, about(given, errors.New("names a folder; give the path of a file"))
	}
	return &target{document: &document{}, path: at.path, newFolders: at.missing - 1}, nil
}

// isLocked respects a mode that a rename would get around.
func (at *place) isLocked() bool {
	if at.entry == nil {
		return false
	}
	info, err := at.entry.Info()
	return err == nil && info.Mode()&0o222 == 0
}

func (t *Turn) planEdit(ctx context.Context, args arguments) (*plan, error) {
	old, replacement := diff.WithLF(args.OldString), diff.WithLF(args.NewString)
	if unmarked, ok := strings.CutPrefix(old, byteOrderMark); ok && unmarked != "" { // a patch shows the mark
		old, replacement = unmarked, strings.TrimPrefix(replacement, byteOrderMark)
	}
	switch {
	case old == "":
		return nil, errors.New("old_string is empty; to add text, repeat a neighbouring line in both strings, and to create a file, use Write")
	case secret.HoldsMask(replacement):
		return nil, errHoldsMask
	}
	file, err := t.target(ctx, args.FilePath, false)
	if err != nil {
		return nil, err
	}
	after, err := t.guard.edited(file, old, replacement, args.ReplaceAll)
	if err != nil {
		return nil, about(file.path, err)
	}
	return t.guard.plan(file, after, false)
}

func (g *Guard) edited(file *target, old, replacement string, all bool) ([]byte, error) {
	l, err := newLayout(file.version.Text, file.text)
	if err != nil {
		return nil, err
	}
	inText, inMasked := file.occurrences(old, !all, l.fits)
	switch n := len(inText); {
	case n == 0:
		return nil, errNoMatch
	case n > 1 && !all:
		return nil, fmt.Errorf("old_string matches at least %d times; add the text around the one you mean, or set replace_all", n)
	case int64(n)*int64(len(replacement)-len(old)) > maxFile:
		return nil, errOverLimit
	}
	if g.opts.Secrets.Mask(file.path, replaceAt(file.text, inText, len(old), replacement)) != replaceAt(file.masked, inMasked, len(old), replacement) {
		return nil, errMovesMask
	}
	return l.splice(inText, diff.Splices(old, replacement))
}

func (t *Turn) planWrite(ctx context.Context, args arguments) (*plan, error) {
	if secret.HoldsMask(args.Content) {
		return nil, errHoldsMask
	}
	file, err := t.target(ctx, args.FilePath, true)
	if err != nil {
		return nil, err
	}
	if err := t.hasSeen(file); err != nil {
		return nil, about(file.path, err)
	}
	after, err := t.guard.rewritten(file, args.Content)
	if err != nil {
		return nil, about(file.path, err)
	}
	return t.guard.plan(file, after, true)
}

func (t *Turn) hasSeen(file *target) error {
	seen, known := t.seen[file.path]
	switch {
	case file.version == nil && known:
		return errVanished
	case file.version == nil:
		return nil
	case known && seen.hash != file.version.Hash:
		return errSaved
	case !seen.whole:
		return errUnseen
	}
	return nil
}

func (g *Guard) rewritten(file *target, content string) ([]byte, error) {
	switch {
	case len(content) > maxFile:
		return nil, errOverLimit
	case file.masked != file.text:
		return nil, errHasSecret
	case g.opts.Secrets.Mask(file.path, content) != content:
		return nil, errMovesMask
	case file.version == nil || file.version.Size == 0:
		return []byte(content), nil
	}
	l, err := newLayout(file.version.Text, file.text)
	if err != nil {
		return nil, err
	}
	return l.splice([]int{0}, diff.Splices(file.text, diff.WithLF(strings.TrimPrefix(content, byteOrderMark))))
}

// plan applies the rules that depend on the result.
func (g *Guard) plan(file *target, data []byte, replaces bool) (*plan, error) {
	p := &plan{path: file.path, before: file.version, after: change.NewVersion(data), newFolders: file.newFolders, replaces: replaces}
	var err error
	switch {
	case change.Same(p.before, p.after):
		err = errNoChange
	case p.after.Size > maxFile:
		err = errOverLimit
	case p.after.Binary || p.before != nil && change.UTF16Order(p.before.Text) != change.UTF16Order(data):
		err = errNotText
	default:
		err = g.protectedText(p.path, file.text, plainText(data))
	}
	if err != nil {
		return nil, about(p.path, err)
	}
	p.patch = diff.Patch(p.change(), g.opts.Secrets.Mask).Text
	return p, nil
}

func (p *plan) change() change.Change {
	return change.Change{Path: p.path, Old: p.before, New: p.after}
}
