package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hypervigilant/engine/intake"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/selection"
	"hypervigilant/internal/store"
)

// FixOutcome is what came of asking for a finding's fix.
type FixOutcome int

// Only Fixed and Resolved leave nothing to do.
const (
	NeedsAgent FixOutcome = iota // there is no stored fix that fits
	Refused                      // nor could the agent help
	Unchecked                    // the fix is written, but the check has not passed
	Fixed
	Resolved // it was already
)

// Fixing is one finding on its way to being fixed.
type Fixing struct {
	Finding finding.Located // as it stood before
	Outcome FixOutcome
	Why     string // it is not Fixed
	Patch   string // masked; "" if nothing was written
	Turn    int64  // that wrote Patch
	Root    string // where it was written

	inWorktree bool
}

func (f *Fixing) end(outcome FixOutcome, why string) { f.Outcome, f.Why = outcome, why }

// ApplyFixes writes the stored fixes of the findings with these ids, or with none of all that are open. It calls
// no model, and needs no policy: asking for it is the approval. An unknown id stops it before any change.
// What it leaves as NeedsAgent is for AskToFix.
func (e *Engine) ApplyFixes(ctx context.Context, ids []string) (all []*Fixing, err error) {
	if !store.Exists(e.Project().StateDir) { // then there is no finding, and no state is made to say so
		if len(ids) > 0 {
			_, err = e.Finding(ctx, ids[0])
		}
		return nil, err
	}
	err = e.writing(ctx, func(st *store.Store) error {
		p := e.partsOf(st)
		defer p.close()
		checkout, err := p.openFolder(ctx, p.project.Root, "")
		if err != nil {
			return err
		}
		if all, err = p.chooseFixes(ctx, checkout, ids); err != nil {
			return err
		}
		defer e.refreshHookLine(ctx, st)
		var here, there []*Fixing
		for _, f := range all {
			switch {
			case f.Outcome != NeedsAgent || f.Finding.Fix == "":
			case f.inWorktree:
				there = append(there, f)
			default:
				here = append(here, f)
			}
		}
		inCheckout := &inPlace{parts: p, checkout: checkout, folder: checkout}
		if err := p.fixIn(ctx, inCheckout, here); err != nil {
			return err
		}
		return p.fixIn(ctx, &inWorktree{inPlace: inCheckout}, there)
	})
	return all, err
}

// chooseFixes finds each finding where its fix belongs, and says why a stored one will not do.
func (p *parts) chooseFixes(ctx context.Context, checkout *intake.Folder, ids []string) (all []*Fixing, _ error) {
	trees, err := p.findingTrees(ctx, p.store, checkout.Git())
	if err != nil {
		return nil, err
	}
	found, err := p.findAmong(ids, trees)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(found))
	for i, l := range found {
		f := &Fixing{Finding: l}
		if len(trees) > 1 && l.IsOpen() {
			if err := p.chooseTree(f, trees[0], trees[1]); err != nil {
				return nil, err
			}
		}
		all, paths[i] = append(all, f), f.Finding.Path
	}
	reasons, err := checkout.Guard.Access().Check(ctx, paths)
	for i, f := range all {
		f.end(judgeFix(f.Finding, reasons[i], len(ids) > 0))
	}
	return all, err
}

// chooseTree has a finding of a save in the worktree fixed there. For any other, the person is working in the checkout.
func (p *parts) chooseTree(f *Fixing, worktree, checkout finding.Tree) error {
	there, errThere := p.findings.Get(f.Finding.ID, worktree)
	here, err := p.findings.Get(f.Finding.ID, checkout)
	if f.Finding, f.inWorktree = here, there.IsOpen() && (there.Branch == worktree.Branch || !here.IsOpen()); f.inWorktree {
		f.Finding = there
	}
	return cmp.Or(errThere, err)
}

func (p *parts) findAmong(ids []string, trees []finding.Tree) (found []finding.Located, _ error) {
	if len(ids) == 0 {
		return p.findings.Open(trees...)
	}
	for _, id := range ids {
		l, err := p.findings.Get(finding.ID(id), trees...)
		if errors.Is(err, finding.ErrUnknown) {
			return nil, problem.Setup("Run `hypervigilant findings` for the ids. Nothing was changed.", "%w", err)
		} else if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(found, func(other finding.Located) bool { return other.ID == l.ID }) {
			found = append(found, l)
		}
	}
	return found, nil
}

// judgeFix leaves a finding whose stored fix can be tried as NeedsAgent, until that is done.
func judgeFix(l finding.Located, closed selection.Reason, named bool) (FixOutcome, string) {
	switch {
	case l.State == store.FindingResolved:
		return Resolved, "it is already resolved"
	case l.State == store.FindingDismissed:
		return Refused, fmt.Sprintf("it was dismissed; `hypervigilant findings reopen %s` takes that back", l.ID)
	case l.Hidden:
		return Refused, "its text is not in the files that are checked out; it was raised on " + cmp.Or(l.Branch, "another version")
	case l.Unmerged != nil:
		return Refused, "its fix waits in the worktree; `hypervigilant worktree merge` brings it here"
	case closed != selection.Open:
		return Refused, fmt.Sprintf("its file is closed to the agent (%s)", closed)
	case l.Changed:
		return NeedsAgent, "its lines have changed"
	case l.Fix == "":
		return NeedsAgent, "it has no stored fix"
	case selection.IsConvention(l.Path) && !named: // or a pull request could plant a rule that nobody has read
		return Refused, fmt.Sprintf("this file tells the agent how to review; read `hypervigilant findings show %s`, and then give fix that id", l.ID)
	}
	return NeedsAgent, ""
}
