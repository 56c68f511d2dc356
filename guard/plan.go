package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/excerpt"
	"hypervigilant/internal/secret"
)

var (
	errUnseen    = errors.New("exists, and you have not read all of it in this turn; Read it first, or use Edit")
	errSaved     = errors.New("the person has saved it since you saw it, so nothing was written; Read it again")
	errVanished  = errors.New("the person has deleted or moved it since you saw it, so nothing was written; leave it so")
	errNoMatch   = errors.New("old_string is not in it; Read the file, and copy the text exactly, without line numbers")
	errNoChange  = errors.New("already has this text, so there is nothing to write")
	errNotText   = errors.New("this would make it binary or change its encoding; write plain text")
	errOverLimit = fmt.Errorf("this would take it past %d MiB; write less", maxFile>>20)
)

// plan is a write that every rule allows, worked out from the file as it is now.
type plan struct {
	path          string
	before, after *change.Version
	newFolders    int
	patch         string // masked
	excerpt       string // the same for a reader, with the words of long lines marked
	prompt        string // the excerpt that a person is asked about
	replaces      bool   // the agent supplied all of the file's text
	masks         maskChange
}

func (t *Tools) planEdit(ctx context.Context, args arguments) (*plan, error) {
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
	file, err := t.view.target(ctx, args.FilePath, false)
	if err != nil {
		return nil, err
	}
	after, masks, err := t.guard.edited(file, old, replacement, args.ReplaceAll)
	if err != nil {
		return nil, about(file.path, err)
	}
	return t.guard.plan(file, after, masks, false)
}

func (g *Guard) edited(file *target, old, replacement string, all bool) (after []byte, masks maskChange, err error) {
	l, err := newLayout(file.version.Text, file.text)
	if err != nil {
		return nil, masks, err
	}
	matches := file.matches(old, !all, l.fits)
	switch n := len(matches); {
	case n == 0:
		err = noMatch(file.masked, old)
	case n > 1 && !all:
		err = fmt.Errorf("old_string matches at least %d times; add the text around the one you mean, or set replace_all", n)
	case int64(n)*int64(len(replacement)-len(old)) > maxFile:
		err = errOverLimit
	default:
		masks, err = g.checkMasks(file, matches, replacement)
	}
	if err == nil {
		after, err = l.splice(matches, replacement)
	}
	return after, masks, err
}

func (t *Tools) planWrite(ctx context.Context, args arguments) (*plan, error) {
	if secret.HoldsMask(args.Content) {
		return nil, errHoldsMask
	}
	file, err := t.view.target(ctx, args.FilePath, true)
	if err != nil {
		return nil, err
	}
	if err := t.hasSeen(file); err != nil {
		return nil, about(file.path, err)
	}
	after, masks, err := t.guard.rewritten(file, args.Content)
	if err != nil {
		return nil, about(file.path, err)
	}
	return t.guard.plan(file, after, masks, true)
}

func (t *Tools) hasSeen(file *target) error {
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

func (g *Guard) rewritten(file *target, content string) (after []byte, masks maskChange, err error) {
	if len(content) > maxFile {
		return nil, masks, errOverLimit
	}
	whole, text := []match{{0, len(file.text)}}, diff.WithLF(strings.TrimPrefix(content, byteOrderMark))
	if masks, err = g.checkMasks(file, whole, text); err != nil {
		return nil, masks, err
	}
	if file.version == nil || file.version.Size == 0 {
		return []byte(content), masks, nil
	}
	l, err := newLayout(file.version.Text, file.text)
	if err == nil {
		after, err = l.splice(whole, text)
	}
	return after, masks, err
}

// plan applies the rules that depend on the result.
func (g *Guard) plan(file *target, data []byte, masks maskChange, replaces bool) (*plan, error) {
	p := &plan{path: file.path, before: file.version, after: change.NewVersion(data), newFolders: file.newFolders, replaces: replaces, masks: masks}
	var err error
	switch {
	case change.Same(p.before, p.after) && !masks.removes: // or this answer would confirm a guess
		err = errNoChange
	case p.after.Size > maxFile:
		err = errOverLimit
	case p.after.Binary || strings.Count(plainText(data), "\x00") > strings.Count(file.text, "\x00") ||
		p.before != nil && change.UTF16Order(p.before.Text) != change.UTF16Order(data):
		err = errNotText
	default:
		err = g.protectedText(p.path, file.text, plainText(data))
	}
	if err != nil {
		return nil, about(p.path, err)
	}
	p.patch = diff.Patch(p.change(), g.opts.Secrets.Mask).Text
	p.excerpt = excerpt.Exact(p.change(), g.opts.Secrets.Mask)
	p.prompt = p.excerpt
	if masks.adds || masks.removes {
		p.prompt = excerpt.Exact(p.change(), g.opts.Secrets.MaskShapes)
	}
	return p, nil
}

func (p *plan) change() change.Change {
	return change.Change{Path: p.path, Old: p.before, New: p.after}
}
