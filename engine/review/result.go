package review

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"hypervigilant/internal/change"
	"hypervigilant/internal/diff"
	"hypervigilant/internal/display"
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

// describeFindings passes over those whose file is not in this tree. They are closed on this
// machine only: the conversation keeps them, in case the file comes back.
func (r *Review) describeFindings(ctx context.Context) error {
	open, err := r.Findings.Open()
	if err != nil {
		return err
	}
	var file string
	var lines []string
	var absent []change.Change
	for _, issue := range open {
		if issue.Path != file {
			if lines, err = r.readLines(ctx, issue.Path); errors.Is(err, fs.ErrNotExist) {
				file, absent = "", append(absent, change.Change{Path: issue.Path})
				continue
			}
			file = issue.Path // one that cannot be read has no excerpt, and still counts
		}
		issue.Path = r.fromTop(issue.Path)
		r.report.Findings = append(r.report.Findings, report.Finding{Issue: issue, Excerpt: excerpt(lines, issue.Line)})
	}
	return r.Findings.Follow(absent)
}

func (r *Review) readLines(ctx context.Context, name string) ([]string, error) {
	raw, err := fs.ReadFile(r.subject.files, name)
	if err != nil || change.IsBinary(raw) {
		return nil, err
	}
	if reasons, err := r.access.CheckCommitted(ctx, []string{name}); reasons[0] != selection.Open {
		return nil, err
	}
	return slices.Collect(strings.Lines(r.Secrets.Mask(name, diff.Decode(raw)))), nil
}

func excerpt(lines []string, line int) (shown []report.Line) {
	for n := max(1, line-excerptContext); n <= min(len(lines), line+excerptContext); n++ {
		shown = append(shown, report.Line{Number: n, Text: display.Clip(lines[n-1], excerptWidth)})
	}
	return shown
}
