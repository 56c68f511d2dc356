package review

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"hypervigilant/engine/intake"
	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/display"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/git"
	"hypervigilant/internal/report"
	"hypervigilant/internal/selection"
)

const (
	excerptContext = 1
	excerptWidth   = 200
)

func (r *Review) fromTop(name string) string {
	if name == "" {
		return ""
	}
	return path.Join(r.prefix, name)
}

// tree is what is under review, as findings are looked for in it. It is the checkout's branch only if it ends at HEAD.
func (r *Review) tree(ctx context.Context, checkout *intake.Folder) (finding.Tree, error) {
	tree, err := checkout.Tree(ctx)
	tree.Files, tree.Changes, tree.Commit = r.subject.files, r.subject.Changes, r.subject.Hash
	if err != nil || tree.Commit == "" {
		return tree, err
	}
	tree.Precedes = git.Precedes(ctx, checkout.Root, tree.Commit)
	head, err := checkout.Repo.Head(ctx)
	if head != tree.Commit {
		tree.Branch = finding.Detached
	}
	return tree, err
}

// describeFindings adds what is open in the tree to the report. The conversation also keeps
// those whose file is gone, in case it comes back.
func (r *Review) describeFindings(ctx context.Context, tree finding.Tree) error {
	open, err := r.Findings.Open(tree)
	var file string
	var lines []string
	for _, f := range open {
		if f.Path != file {
			file, lines = f.Path, r.readLines(ctx, f.Path)
		}
		described := report.Finding{Issue: f.Issue}
		if described.Path = r.fromTop(f.Path); f.Line > 0 && !f.Removed {
			described.Excerpt = excerpt(lines, f.Line)
		}
		r.report.Findings = append(r.report.Findings, described)
	}
	return err
}

// readLines gives none of a file that is closed or cannot be read. Its findings still count.
func (r *Review) readLines(ctx context.Context, name string) []string {
	raw, err := fs.ReadFile(r.subject.files, name)
	if err != nil || change.IsBinary(raw) {
		return nil
	}
	if reasons, _ := r.access.CheckCommitted(ctx, []string{name}); reasons[0] != selection.Open {
		return nil
	}
	return slices.Collect(strings.Lines(r.Secrets.Mask(name, diff.Decode(raw))))
}

func excerpt(lines []string, line int) (shown []report.Line) {
	for n := max(1, line-excerptContext); n <= min(len(lines), line+excerptContext); n++ {
		shown = append(shown, report.Line{Number: n, Text: display.Clip(lines[n-1], excerptWidth)})
	}
	return shown
}
