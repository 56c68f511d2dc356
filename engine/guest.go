package engine

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"hypervigilant/engine/project"
	"hypervigilant/engine/review"
	"hypervigilant/internal/event"
	"hypervigilant/internal/finding"
	"hypervigilant/internal/problem"
	"hypervigilant/internal/report"
	"hypervigilant/internal/selection"
)

// Guest is all that a coding agent may do with a project: read findings, have changes reviewed, and talk.
// It gets no text or finding of a file that is closed to the reviewer. See deliver.GuestRoute for what its words count for.
// A Guest serves one request.
type Guest struct {
	engine *Engine

	mu    sync.Mutex
	reply strings.Builder
}

// NewGuest opens nothing yet.
func NewGuest(p *project.Project) *Guest {
	g := &Guest{}
	g.engine = New(p, Options{Events: g.hear})
	g.engine.guest = true
	return g
}

func (g *Guest) hear(e event.Event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch said := g.reply.String(); {
	case e.Kind == event.Reply:
		g.reply.WriteString(e.Text)
	case e.Kind == event.ToolCall && said != "" && !strings.HasSuffix(said, "\n"):
		g.reply.WriteString("\n")
	}
}

// Pending is Engine.Pending.
func (g *Guest) Pending(ctx context.Context) (Pending, error) { return g.engine.Pending(ctx) }

// AwaitReviews is Engine.AwaitReviews.
func (g *Guest) AwaitReviews(ctx context.Context) error { return g.engine.AwaitReviews(ctx) }

// Reviewing is Engine.Reviewing.
func (g *Guest) Reviewing() Reviewing { return g.engine.Reviewing() }

// Findings lists the open findings, and counts those that it leaves out because their files are closed.
func (g *Guest) Findings(ctx context.Context, file, severity string) (found []finding.Located, withheld int, err error) {
	if file != "" {
		file = g.absolute(file)
	}
	all, err := g.engine.Findings(ctx, FindingFilter{File: file, Severity: severity})
	if err != nil {
		return nil, 0, err
	}
	found, err = dropClosed(ctx, g.engine, all, func(l finding.Located) string { return l.Path })
	return found, len(all) - len(found), err
}

// Review reviews a range, or with none the working tree. The report's paths are from the project's root.
// It also counts the findings that it leaves out because their files are closed.
func (g *Guest) Review(ctx context.Context, spec, about string) (result *report.Report, withheld int, err error) {
	result = new(report.Report)
	result.Conclude(g.engine.Review(ctx, review.Options{Range: spec, Dirty: spec == "", About: about, FailOn: finding.Error}, result))
	if repo, _ := g.engine.repository(); repo != nil && repo.Prefix != "" {
		fromRoot := func(path string) string {
			path, _ = filepath.Rel(repo.Prefix, path) // both are relative to the top
			return filepath.ToSlash(path)
		}
		for i, f := range result.Findings {
			result.Findings[i].Path = fromRoot(f.Path)
		}
		for i, s := range result.Skipped {
			result.Skipped[i].Path = fromRoot(s.Path)
		}
	}
	all := len(result.Findings)
	result.Findings, err = dropClosed(ctx, g.engine, result.Findings, func(f report.Finding) string { return f.Path })
	return result, all - len(result.Findings), err
}

// Ask sends a message, about a file unless that is "", and returns the answer.
func (g *Guest) Ask(ctx context.Context, text, file string) (answer string, err error) {
	q := Question{Text: text}
	if file != "" {
		if q.File, err = g.engine.Project().Path(g.absolute(file)); err != nil {
			return "", err
		}
	}
	return g.ask(ctx, q)
}

// Reply argues with a finding, and returns the answer and the finding as it then stands.
func (g *Guest) Reply(ctx context.Context, id, text string) (answer string, after finding.Located, err error) {
	if after, err = g.finding(ctx, id); err != nil {
		return "", after, err
	}
	if answer, err = g.ask(ctx, Question{Text: text, Finding: after.ID}); err != nil {
		return "", after, err
	}
	after, err = g.finding(ctx, id)
	return answer, after, err
}

func (g *Guest) finding(ctx context.Context, id string) (finding.Located, error) {
	l, err := g.engine.Finding(ctx, id)
	if errors.Is(err, finding.ErrUnknown) {
		return l, problem.Setup("List the findings for their ids.", "%s", err)
	} else if err != nil {
		return l, err
	}
	open, err := dropClosed(ctx, g.engine, []string{l.Path}, func(path string) string { return path })
	if err == nil && len(open) == 0 {
		err = problem.Setup("Leave it to the person.", "finding %s is in a file that is closed to agents", l.ID)
	}
	return l, err
}

func (g *Guest) ask(ctx context.Context, q Question) (string, error) {
	if strings.TrimSpace(q.Text) == "" {
		return "", problem.Setup("Say what you want to know.", "the message is empty")
	}
	err := g.engine.Ask(ctx, q)
	g.mu.Lock()
	defer g.mu.Unlock()
	return strings.TrimSpace(g.reply.String()), err
}

// absolute starts a path at the root, as those of findings do, wherever the guest's program was started.
func (g *Guest) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(g.engine.Project().Root, path)
}

// dropClosed keeps what is in files that the reviewer may read. A file may have been closed since its review.
func dropClosed[T any](ctx context.Context, e *Engine, all []T, pathOf func(T) string) (kept []T, err error) {
	if len(all) == 0 {
		return nil, nil
	}
	paths := make([]string, len(all))
	for i, one := range all {
		paths[i] = pathOf(one)
	}
	err = e.viewing(ctx, func(v *viewer) error {
		reasons, err := v.checkout.Guard.Access().Check(ctx, paths)
		for i, one := range all {
			if reasons[i] == selection.Open {
				kept = append(kept, one)
			}
		}
		return err
	})
	return kept, err
}
